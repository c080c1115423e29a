// Package number holds the floating-point type of loopcheck's JSON documents.
package number

import (
	"encoding/json"
	"math"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A Float is a float64 that may be undefined. NaN and the infinities, which
// JSON cannot hold, are written as null, and null is read as NaN.
type Float float64

// Undefined returns the Float that stands for no value.
func Undefined() Float { return Float(math.NaN()) }

// Defined reports whether f is finite.
func (f Float) Defined() bool { return numeric.Finite(float64(f)) }

// MarshalJSON implements [json.Marshaler].
func (f Float) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Float) UnmarshalJSON(data []byte) error {
	*f = Undefined() // decoding null leaves its target alone
	return json.Unmarshal(data, (*float64)(f))
}

// Floats converts a vector.
func Floats(values []float64) []Float {
	converted := make([]Float, len(values))
	for i, v := range values {
		converted[i] = Float(v)
	}
	return converted
}

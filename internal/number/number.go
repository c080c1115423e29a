// Package number holds the floating-point type of loopcheck's JSON documents.
package number

import (
	"encoding/json"
	"math"
	"strconv"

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
func (f Float) MarshalJSON() ([]byte, error) { return f.Append(nil), nil }

// Append appends f's JSON, spelled as encoding/json spells a float64.
func (f Float) Append(text []byte) []byte {
	size := math.Abs(float64(f))
	switch {
	case !f.Defined():
		return append(text, "null"...)
	case size == 0 || 1e-6 <= size && size < 1e21:
		return strconv.AppendFloat(text, float64(f), 'f', -1, 64)
	}
	text = strconv.AppendFloat(text, float64(f), 'e', -1, 64)
	if n := len(text); string(text[n-4:n-1]) == "e-0" {
		text = append(text[:n-2], text[n-1])
	}
	return text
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

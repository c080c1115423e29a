// Package numeric tests, rounds and searches single floating-point numbers.
package numeric

import (
	"math"
	"strconv"
)

// Finite reports whether v is neither NaN nor an infinity.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// AllFinite reports whether every one of the values is [Finite].
func AllFinite(values ...float64) bool {
	for _, v := range values {
		if !Finite(v) {
			return false
		}
	}
	return true
}

// Round returns the number nearest to v that has so many significant decimal
// digits, or an infinity if that is beyond the range of a float64.
func Round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // only the range can be wrong
	return rounded
}

// Bisect halves, so many times, the way from inside, where holds is true, to
// outside, where it is false. It returns the two ends of what is left.
func Bisect(inside, outside float64, halvings int, holds func(float64) bool) (last, first float64) {
	for range halvings {
		if middle := float64(inside/2) + float64(outside/2); holds(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return inside, outside
}

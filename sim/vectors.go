package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Arithmetic on single vectors. Each product is rounded by a conversion, so that
// processors which fuse it with the next addition give the same bits.

func product(a, b float64) float64 { return float64(a * b) }

func square(v float64) float64 { return product(v, v) }

func norm(x []float64) float64 { return math.Sqrt(dense.Dot(x, x)) }

func distance2(x, y []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += square(v - y[i])
	}
	return sum
}

// dotDifference returns ⟨a, x − y⟩.
func dotDifference(a, x, y []float64) float64 {
	x, y = x[:len(a)], y[:len(a)]
	if len(a) >= dense.Long {
		return vec.DotDifference(a, x, y)
	}
	sum := 0.0
	for i, c := range a {
		sum += float64(c * (x[i] - y[i]))
	}
	return sum
}

// entry reads a vector that may be empty, standing for zero.
func entry(v []float64, i int) float64 {
	if len(v) == 0 {
		return 0
	}
	return v[i]
}

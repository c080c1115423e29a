package stiff

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func never([]float64) bool { return false }

// The first coordinate is logistic, and the second keeps to its square.
func slaved(dst, x []float64) { dst[0], dst[1] = x[0]*(1-x[0]), 1e9*(x[0]*x[0]-x[1]) }

func logistic(start, t float64) float64 { return 1 / (1 + (1/start-1)*math.Exp(-t)) }

func TestFollowsAStiffFlow(t *testing.T) {
	x := []float64{0.1, 0.01}
	assert.InDelta(t, 4, NewSolver(slaved, []float64{1, 1}, never).Advance(x, 1, 4), 1e-12)
	want := logistic(0.1, 3)
	assert.InDeltaSlice(t, []float64{want, want * want}, x, 1e-3)
}

func TestStepHasOrderTwo(t *testing.T) {
	s := NewSolver(func(dst, x []float64) { dst[0] = x[0] * (1 - x[0]) }, []float64{1}, never)
	miss := func(h float64) float64 {
		estimate := s.step([]float64{0.1}, h)
		actual := math.Abs(s.next[0] - logistic(0.1, h))
		assert.InEpsilon(t, actual, estimate, 0.1)
		return actual
	}
	assert.InDelta(t, 3, math.Log2(miss(0.02)/miss(0.01)), 0.05)
}

func TestStops(t *testing.T) {
	x := []float64{0.1, 0.01}
	NewSolver(slaved, []float64{1, 1}, func(x []float64) bool { return x[0] > 0.5 }).Advance(x, 1, 1e300)
	assert.InDelta(t, 0.55, x[0], 0.05, "when asked")

	x = []float64{1}
	NewSolver(func(dst, x []float64) { dst[0] = -1 - math.Sqrt(x[0]) }, []float64{1}, never).Advance(x, 1, 1e300)
	assert.True(t, 0 <= x[0] && x[0] < 1e-6, "where the field ends, but is at %v", x)
}

package region

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/interval"
)

// A tube must hold the exact trajectories of its cell, at every step.
func TestTubeHoldsExactSolutions(t *testing.T) {
	for name, test := range map[string]struct {
		field [2]string
		flow  func(a, b, t float64) []float64
	}{
		"rotation": {[2]string{"-b", "a"}, func(a, b, t float64) []float64 {
			return []float64{a*math.Cos(t) - b*math.Sin(t), a*math.Sin(t) + b*math.Cos(t)}
		}},
		"hahn": {[2]string{"2*a^2*b - a", "-b"}, func(a, b, t float64) []float64 {
			return []float64{a * math.Exp(t) / (a*b + (1-a*b)*math.Exp(2*t)), b * math.Exp(-t)}
		}},
		"bend": {[2]string{"-(b - 0.8)^2", "0"}, func(a, b, t float64) []float64 { return []float64{a - t*(b-0.8)*(b-0.8), b} }},
		"jump": {[2]string{"1", "a < 1.05 ? 1 : -1"}, func(a, b, t float64) []float64 {
			before := min(max(1.05-a, 0), t)
			return []float64{a + t, b + before - (t - before)}
		}},
	} {
		for _, half := range []float64{1e-6, 0.1} {
			tube := newTube(fieldOf(t, test.field[:]...), interval.Box{{Hi: 1}, {Hi: 1}})
			require.True(t, tube.start(interval.Box{interval.Around(0.9, half), interval.Around(0.8, half)}))
			const h = 0.02
			for step := 1.0; step <= 25; step++ {
				if !tube.confine(h) { // a failed try widens the next
					require.True(t, tube.confine(h), "%s, step %v", name, step)
				}
				tube.step(h)
				for k := range 9 {
					x := test.flow(0.9+half*float64(k%3-1), 0.8+half*float64(k/3-1), step*h)
					require.False(t, tube.box.Disjoint(interval.Box{interval.Around(x[0], 1e-14), interval.Around(x[1], 1e-14)}),
						"%s, step %v: %v is outside %v", name, step, x, tube.box)
				}
			}
		}
	}
}

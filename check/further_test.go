package check_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

func resultOf[I any](t *testing.T, seed uint64, family check.Family[I], run func(*check.Pass, I)) check.ClaimResult {
	t.Helper()
	claim := &check.Claim[I]{
		Info: check.Info{ID: "c", Evidence: check.Exact}, Family: family,
		Run: func(p *check.Pass, instance I) error { run(p, instance); return nil },
	}
	result, err := check.Verify(t.Context(), []check.Checker{claim}, check.Config{Seed: seed})
	require.NoError(t, err)
	return result.Claims[0]
}

func TestOnlyARisingCaseIsFollowedFurther(t *testing.T) {
	depth := func(d *check.Draw) int { return d.Depth(5) }
	rising := resultOf(t, 1, depth, func(p *check.Pass, depth int) { p.Bound("b", 0).AtMost(1, 1+float64(depth), 3.5) })
	require.Equal(t, check.Violated, rising.Status)
	assert.JSONEq(t, "3", string(rising.Failure.Instance))

	level := resultOf(t, 1, depth, func(p *check.Pass, depth int) {
		p.Reached(2+depth, 10*depth, "flat", "")
		p.Bound("b", 0).AtMost(1, 1, 2)
	})
	assert.Equal(t, check.Reach{FewestDimensions: 2, MostDimensions: 3, Steps: 10, Losses: []string{"flat"}}, level.Reach)
}

// The ratio is 1 wherever the first number is 0, and above 1 only near one shape.
func TestAnAttainedCornerDoesNotStopTheClimb(t *testing.T) {
	family := func(d *check.Draw) []float64 {
		weight := d.Range("weight", 0, 1)
		d.Shape()
		return append([]float64{weight}, d.Vector("shape", 4, 0, 1)...)
	}
	for seed := range uint64(10) {
		result := resultOf(t, seed, family, func(p *check.Pass, x []float64) {
			miss := math.Hypot(math.Hypot(x[1]-0.3, x[2]-0.7), math.Hypot(x[3]-0.6, x[4]-0.2))
			p.Bound("b", 0).AtMost(1, 1+x[0]*(0.05-miss)/2, 1)
		})
		assert.Equal(t, check.Violated, result.Status, "seed %d", seed)
	}
}

func TestOneUndecidedCaseWithholdsTheVerdict(t *testing.T) {
	result := resultOf(t, 1, func(d *check.Draw) float64 { return d.Range("x", 0, 1) }, func(p *check.Pass, x float64) {
		if p.Bound("b", 0).AtMost(1, x, 1); x == 1 {
			p.Undecided("a tie")
		}
	})
	assert.Equal(t, check.Inconclusive, result.Status)
	assert.Equal(t, "a tie", result.WhyInconclusive())
}

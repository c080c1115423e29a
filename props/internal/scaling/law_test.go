package scaling

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/check"
)

func TestLawsTellGrowthApart(t *testing.T) {
	along := axis{values: []float64{10, 20, 30, 40, 50}}
	for name, tc := range map[string]struct {
		law   law
		count func(x float64) float64
		holds bool
	}{
		"square":              {powerLaw(along, 2), func(x float64) float64 { return 7 * x * x }, true},
		"square for a line":   {powerLaw(along, 1), func(x float64) float64 { return 7 * x * x }, false},
		"line for a square":   {powerLaw(along, 2), func(x float64) float64 { return 7 * x }, false},
		"right slope, no fit": {powerLaw(along, 1), func(x float64) float64 { return 100 * x * (1 + math.Mod(x, 20)/20) }, false},
		"line with intercept": {linearLaw(along), func(x float64) float64 { return 3*x - 25 }, true},
		"bent line":           {linearLaw(along), func(x float64) float64 { return x * x }, false},
		"no samples":          {powerLaw(along, 1), func(float64) float64 { return 0 }, false},
	} {
		var costs []bench.Cost
		for _, x := range along.values {
			costs = append(costs, bench.Cost{Samples: int(tc.count(x)), Deployments: int(tc.count(x))})
		}
		claim := &check.Claim[int]{
			Info: check.Info{ID: "law", Evidence: check.Exact}, Worked: []int{0},
			Run: func(p *check.Pass, _ int) error { tc.law.judge(p, costs); return nil },
		}
		result, err := check.Verify(t.Context(), []check.Checker{claim}, check.Config{Seed: 1})
		require.NoError(t, err)
		assert.Equal(t, tc.holds, result.Claims[0].Status == check.Held, name)
	}
}

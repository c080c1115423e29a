package check_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
)

func TestMeanEqual(t *testing.T) {
	for _, test := range []struct {
		mean, spread float64
		want         check.Status
	}{
		{1, 2, check.Held},
		{0.5, 2, check.Violated},
		{2, 2, check.Violated},
		{2, math.Inf(1), check.Held},
	} {
		claim := &check.Claim[float64]{
			Info: check.Info{ID: "coin", Evidence: check.Sampled}, Worked: []float64{test.mean},
			Run: func(p *check.Pass, mean float64) error {
				p.Bound("mean", 0).MeanEqual(check.NoStep, slices.Repeat([]float64{0, 2}, 1000), mean, test.spread)
				return nil
			},
		}
		result, err := check.Verify(t.Context(), []check.Checker{claim}, check.Config{Seed: 1})
		require.NoError(t, err)
		assert.Equal(t, test.want, result.Claims[0].Status, "%+v", test)
		assert.False(t, result.Claims[0].WorstRatio.Defined())
	}
}

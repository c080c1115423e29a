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

func TestMeanEqualNamesTheSideAtEveryStep(t *testing.T) {
	ones := slices.Repeat([]float64{1}, 500)
	for mean, want := range map[float64]string{0.1: "1 (mean of 500 samples) exceeds 0.1", 10: "1 (mean of 500 samples) is below 10"} {
		r := once(t, 1, func(p *check.Pass) {
			p.Bound("mean", 0).MeanEqual(1, ones, 1, 1)
			p.Bound("mean", 0).MeanEqual(2, ones, mean, 1)
		})
		assert.Equal(t, "mean at t = 2: "+want, r.Failure.Message)
	}
}

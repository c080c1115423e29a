package online

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
)

func TestRegretWithoutARidgeGrowsLikeASquareRoot(t *testing.T) {
	for rounds, want := range map[int]float64{100: 12.6, 10_000: 104.4} {
		scored, err := chase{Alpha: 1, Radius: 1, Rounds: rounds}.score()
		require.NoError(t, err)
		assert.InDelta(t, want, scored.regret, 0.05)
	}
}

// verify runs one instance through a claim.
func verify[I any](t *testing.T, claim *check.Claim[I], instance I) check.ClaimResult {
	t.Helper()
	worked := &check.Claim[I]{Info: claim.Info, Worked: []I{instance}, Run: claim.Run}
	result, err := check.Verify(t.Context(), []check.Checker{worked}, check.Config{Seed: 1})
	require.NoError(t, err)
	return result.Claims[0]
}

var scalar = gen.Instance{Family: gen.Quadratic, Dim: 1, Scalars: gen.Scalars{Alpha: 2, Kappa: 1, Distance: 1}}

func TestBoundsAreAttained(t *testing.T) {
	alternation := game{Instance: scalar, Rounds: 100, Adversary: alternating, Push: []float64{1}}
	for _, claim := range []*check.Claim[game]{proxGradientRegret, ftrlRegret} {
		assert.InDelta(t, 1, float64(verify(t, claim, alternation).WorstRatio), 1e-9, claim.ID)
	}
	alternation.Ridge = 2e3
	assert.InDelta(t, 1, float64(verify(t, dualAveragingRegret, alternation).WorstRatio), 2e-3)
	assert.InDelta(t, 1, float64(verify(t, reduction, loop{Instance: scalar, Method: "ftrl", Rounds: 1}).WorstRatio), 1e-9)
}

func TestEditedInstancesAreNeverPassed(t *testing.T) {
	unbounded := loop{Instance: scalar, Method: "ftrl", Rounds: 2}
	for name, result := range map[string]check.ClaimResult{
		"no rounds":         verify(t, ftrlRegret, game{Instance: scalar, Adversary: greedy}),
		"unknown adversary": verify(t, ftrlRegret, game{Instance: scalar, Rounds: 1, Adversary: "sly"}),
		"no push":           verify(t, ftrlRegret, game{Instance: scalar, Rounds: 1, Adversary: alternating}),
		"no ridge":          verify(t, dualAveragingRegret, game{Instance: scalar, Rounds: 1, Adversary: greedy}),
		"unknown method":    verify(t, reduction, loop{Instance: scalar, Method: "adam", Rounds: 1}),
		"no box or ball":    verify(t, sampledReduction, unbounded),
	} {
		assert.NotEqual(t, check.Held, result.Status, name)
	}
}

func TestTightBoundsFailWhenTightened(t *testing.T) {
	tight := []check.Checker{proxGradientRegret, ftrlRegret, dualAveragingRegret, reduction}
	result, err := check.Verify(t.Context(), tight, check.Config{Seed: 1, Tighten: 0.9})
	require.NoError(t, err)
	for _, r := range result.Claims {
		assert.Equal(t, check.Violated, r.Status, r.ID)
	}
}

// From the minimizer, the gradients are rounding alone, and G may be exactly 0.
func TestAGameThatStartsAtRestRaisesNoAlarm(t *testing.T) {
	claim := *dualAveragingRegret
	claim.Family, claim.Worked = nil, []game{{Rounds: 100, Adversary: greedy, Instance: gen.Instance{
		Family: gen.NonQuadratic, Dim: 1, Sharpness: 1, Bend: []float64{0.4},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 100, Distance: 1, Regularizer: gen.Regularizer{Ridge: 60}},
	}}}
	result, err := check.Verify(t.Context(), []check.Checker{&claim}, check.Config{Seed: 1})
	require.NoError(t, err)
	assert.Equal(t, check.Held, result.Claims[0].Status, "%+v", result.Claims[0].Failure)
}

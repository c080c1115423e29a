package attraction

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

func verify(t *testing.T, config check.Config, claims ...check.Checker) []check.ClaimResult {
	t.Helper()
	config.Seed = check.NewSeed()
	t.Logf("seed %d", config.Seed)
	result, err := check.Verify(t.Context(), claims, config)
	require.NoError(t, err)
	return result.Claims
}

func TestWorkedCounterexamples(t *testing.T) {
	for _, tc := range []struct {
		claim           check.Checker
		lhs, rhs, delta float64
	}{
		{uniquenessAsPrinted, 0.399576400893728, 0, 1e-8},
		{riskBoundsAsPrinted, 4, 2.4, 1e-12},
		{corollary1AsPrinted, 0.184, 0.0086, 1e-4},
		{bernoulliRadiusAsPrinted, 3.820331, 0, 1e-5},
	} {
		r := verify(t, check.Config{}, tc.claim)[0]
		require.Equal(t, check.Refuted, r.Status, r.ID)
		assert.InDeltaSlice(t, []float64{tc.lhs, tc.rhs}, []float64{float64(r.Failure.Violation.LHS), float64(r.Failure.Violation.RHS)}, tc.delta, r.ID)
	}
}

func TestStalledFlowsNameTheEquilibriumInTheirWay(t *testing.T) {
	results := verify(t, check.Config{}, convergenceAsPrinted, alignmentAsPrinted)
	assert.Equal(t, "convergence to 0: from 2 the flow stalls at 1.00099, behind the equilibrium 1", results[0].Failure.Message)
	assert.Equal(t, "convergence to 0: from 0.1 the flow stalls at 0.0795776, behind the equilibrium 0.0795775", results[1].Failure.Message)

	// A flow that has merely not arrived yet refutes nothing.
	early := *convergenceAsPrinted
	early.Worked = []journey{{Start: 0.5, Time: 1}}
	assert.NotEqual(t, check.Refuted, verify(t, check.Config{}, &early)[0].Status)
}

// The counterexample to Theorem 1 in docs/corrections.md.
func TestFlowLeavesThePrintedUltimateBound(t *testing.T) {
	const risk = "0.05*x^2 + 0.25*(y - x) + 0.05*(max(y - 1, 0)^2 - max(x - 1, 0)^2)"
	end, err := journey{Start: 0, Time: 100}.typedEnd(risk, flow.RGD)
	require.NoError(t, err)
	assert.InDelta(t, 15.233761564351, end, 1e-8)
}

// The counterexample to Appendix B.2 in docs/corrections.md.
func TestBernoulliIsAlignedOnlyBetweenItsRidgeAndOneHalf(t *testing.T) {
	for x, want := range map[float64]bool{0.1: false, 0.3989: false, 0.399: true, 0.4999: true, 0.5001: false, 0.75: false} {
		p, slope := flow.Bernoulli{}.Response(x)
		assert.Equal(t, want, attraction.Alignment(gradients(flow.Bernoulli{}, []float64{x})) >= 0, x)
		assert.Equal(t, !want, attraction.BernoulliAlignedAsPrinted(x, p, slope), x)
	}
}

func TestSharpTheorem1AppliesWhereverTheorem1Does(t *testing.T) {
	for seed := range uint64(1000) {
		l := theorem1.Family.Example(seed)
		envelope, err := attraction.Theorem1(l.Constants(), l.Theta, l.Start.Length)
		require.NoError(t, err)
		sharp, err := attraction.SharpTheorem1(l.Constants(), l.Start.Length)
		require.NoError(t, err, "%+v", l)
		require.LessOrEqual(t, sharp.Ultimate, envelope.Ultimate, "%+v", l)
	}
}

func TestTightBoundsFailWhenTightened(t *testing.T) {
	tight := slices.DeleteFunc(Claims(), func(c check.Checker) bool { return len(c.Describe().Tight) == 0 })
	require.Len(t, tight, 8)
	for _, r := range verify(t, check.Config{Tighten: 0.9}, tight...) {
		assert.Equal(t, check.Violated, r.Status, r.ID)
	}
}

func TestEveryClaimIsBackedOrCorrected(t *testing.T) {
	holds := map[string]bool{}
	for _, c := range Claims() {
		info := c.Describe()
		if info.False {
			assert.True(t, holds[info.CorrectedBy], info.ID)
			assert.Equal(t, info.CorrectedBy+"/as-printed", info.ID)
			continue
		}
		holds[info.ID] = true
		assert.NotEmpty(t, c.PlantedFaults(), info.ID)
	}
}

// An instance edited to miss a hypothesis must be discarded, not judged.
func TestUnmetHypothesesAreNotJudged(t *testing.T) {
	far := flows.Arrow{Length: 1e6}
	landscape, shift := theorem1.Family.Example(1), riskBounds.Family.Example(1)
	landscape.Start, shift.Start = far, far
	pair, aligned, update := uniqueness.Family.Example(1), alignment.Family.Example(1), noisyUpdate.Family.Example(1)
	pair.Gap.Length, aligned.Boost, update.Step = -1, -1, 0
	var p check.Pass
	for i, err := range []error{
		uniqueness.Run(&p, pair),
		uniquenessAsPrinted.Run(&p, journey{Start: 1, Time: 1}),
		convergence.Run(&p, landscape.Landscape),
		curvature.Run(&p, landscape.Landscape),
		riskBounds.Run(&p, shift),
		riskBoundsAsPrinted.Run(&p, probe{X: 2}),
		gradientBounds.Run(&p, shift),
		theorem1.Run(&p, landscape),
		equalityRemark.Run(&p, parabola{Curvature: 1, Slope: -0.5}),
		equalityRemarkAsPrinted.Run(&p, parabola{Curvature: 1, Slope: 2}),
		corollary1.Run(&p, tunedShift{shift, 1}),
		corollary1AsPrinted.Run(&p, journey{Start: 2}),
		alignment.Run(&p, aligned),
		noisyUpdate.Run(&p, update),
		tightExample.Run(&p, journey{Start: 3}),
		bernoulliRadius.Run(&p, probe{X: 0.3}),
		bernoulliAlignment.Run(&p, response{Slope: -1}),
		sharpTheorem1.Run(&p, landscape.Landscape),
		sharpCorollary1.Run(&p, shift),
	} {
		require.ErrorIs(t, err, theory.ErrHypothesis, "case %d", i)
	}
}

// L − a is 4e-9 here, so the last bit of L decides the eighth digit of the bound.
func TestASlightSwirlIsNoViolation(t *testing.T) {
	claim, err := check.Find(Claims(), "eq3-noisy-rgd")
	require.NoError(t, err)
	replayed, err := check.Replay(claim, check.Counterexample{Instance: []byte(`{"center": [0, 0], "radius": 1, "modulus": 1, "bend": 0,
		"swirl": [0.00009], "step": 1, "start": {"length": 1, "heading": [0, 0]}, "noise": {"length": 0, "heading": [0, 0]}}`)})
	require.NoError(t, err)
	assert.Nil(t, replayed.Failure)
}

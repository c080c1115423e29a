package analysis_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/props"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

func applies(t analysis.Theorem) bool { return t.Applies }

func TestAnalyzeALine(t *testing.T) {
	a := analyze(t, parse(t, "[quadratic]\nhessian = 1\nmean = 1\nfeedback = 0.5\ncovariance = 4\n[regularizer]\nridge = 1"), analysis.AnalyzeOptions{})
	assert.Equal(t, analysis.Unique, a.Search)
	require.Len(t, a.Equilibria, 1)
	e := a.Equilibria[0]
	// The performative risk is (x/2 − 1)²/2 + x²/2 + 2.
	assert.InDeltaSlice(t, []float64{0.5, 4, 2.0 / 3, 0.4, 2.4, 2.0 / 45, 0.25},
		[]float64{float64(a.Constants.Rho), float64(a.Constants.Sigma2), e.X[0], a.Optimum.X[0], float64(a.Optimum.Risk), float64(e.ExcessRisk), float64(a.Retraining.Radius)}, 1e-9)
	assert.Equal(t, analysis.Always, a.Retraining.Converges)
}

func TestTheoremsAreTheCatalogs(t *testing.T) {
	a := analyze(t, parse(t, weakFeedback), analysis.AnalyzeOptions{})
	for _, theorem := range a.Theorems {
		assert.True(t, slices.ContainsFunc(props.All(), func(c check.Checker) bool { return c.Describe().ID == theorem.ID }), theorem.ID)
	}
}

func TestRetrainingVerdicts(t *testing.T) {
	for name, test := range map[string]struct {
		problem *problem.Problem
		want    analysis.Convergence
		radius  float64
		remedy  bool
	}{
		"rho above 1, but nilpotent": {parse(t, "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[0.5, 3], [0, 0.25]]"), analysis.Always, 0.5, false},
		"overshoots":                 {line(t, -2), analysis.No, 2, true},
		"runs away":                  {line(t, 1.25), analysis.No, 1.25, false},
		"two wells":                  {parse(t, twoWells), analysis.Locally, 0.166372, false},
		"contracting formula":        {parse(t, "[formula]\nrisk = '(x - sin(y)/2)^2/2'\ndomain = [-1, 1]"), analysis.Always, 0.5, false},
		"pinned to a corner":         {parse(t, "[quadratic]\nhessian = 1\nfeedback = 2\nmean = 5\n[regularizer]\nbox = 1"), analysis.Observed, 0, false},
		"repelled to the box's ends": {parse(t, "[quadratic]\nhessian = 1\nfeedback = 2\n[regularizer]\nbox = 1"), analysis.Locally, 0, false},
		"alternates for ever":        {line(t, -1), analysis.No, 1, true},
		"a line of equilibria":       {parse(t, "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[1, 0], [0, 0.5]]"), analysis.Marginal, 1, false},
		// On the unit circle, retraining turns by 0.5/(3 + 0.5) of the angle.
		"on a ball": {parse(t, "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[0.5, 0], [0, 0.5]]\nmean = [3, 0]\n[regularizer]\nball = 1"), analysis.Always, 1.0 / 7, false},
	} {
		r := analyze(t, test.problem, analysis.AnalyzeOptions{}).Retraining
		assert.Equal(t, test.want, r.Converges, name)
		assert.InDelta(t, test.radius, float64(r.Radius), 1e-5, name)
		assert.Equal(t, test.remedy, r.Instead != nil, name)
	}
}

func TestAnEquilibriumThatRetrainingReachesIsFound(t *testing.T) {
	p := parse(t, `[quadratic]
hessian = [[100, 30, 30], [30, 115.5, 30], [30, 30, 384.5]]
feedback = [[0.4145, 0.4363, -0.5453], [-0.2334, 0.9558, -0.958], [-0.04757, -1.914, 1.214]]
mean = [-1689, -446.4, -281.1]
[regularizer]
l1 = 33330
ridge = 50`)
	require.Equal(t, analysis.Converged, simulate(t, p, analysis.SimulateOptions{Setup: retrain, Steps: 500}).Stop)
	assert.Equal(t, analysis.Locally, analyze(t, p, analysis.AnalyzeOptions{}).Retraining.Converges)
}

func TestARemedyIsNotTriedFromTheEquilibrium(t *testing.T) {
	instead := analyze(t, parse(t, "[quadratic]\nhessian = 1\nfeedback = -2"), analysis.AnalyzeOptions{}).Retraining.Instead
	require.NotNil(t, instead)
	assert.Equal(t, []float64{0.01}, instead.Start)
	assert.Less(t, float64(instead.Remaining), 1e-6)
}

func TestNoEquilibriumWhereTheRiskHasNoValue(t *testing.T) {
	assert.Empty(t, analyze(t, parse(t, "[formula]\nrisk = 'log(-1 - x^2)'\ndomain = [-1, 1]"), analysis.AnalyzeOptions{}).Equilibria)
}

func TestEstimatedVariance(t *testing.T) {
	p := parse(t, "[formula]\nloss = '(x - z)^2/2'\noutcome = 'normal(y/4, 3)'\ndomain = [-5, 5]")
	c := analyze(t, p, analysis.AnalyzeOptions{}).Constants
	assert.InEpsilon(t, 9, float64(c.Sigma2), 0.05)
	assert.Equal(t, analysis.Estimate, c.Basis["sigma2"])
}

func TestUnmetHypothesesAreNamed(t *testing.T) {
	free := syntheticCredit(t)
	free.Loss = sim.Logistic{Ridge: 0.05, FreeIntercept: true}
	for want, p := range map[string]*problem.Problem{
		"alpha = 0":           parse(t, "[quadratic]\nhessian = [[1, 0], [0, 0]]\nfeedback = [[0, 0], [0, 0]]"),
		"alpha = -1":          parse(t, "[quadratic]\nhessian = -1\nfeedback = 0"),
		"gamma_beta = 1,":     line(t, 1),
		"penalized intercept": free,
		// The second derivative is 1 wherever it exists, but the gradient jumps.
		"not estimates": parse(t, "[formula]\nrisk = 'x^2/2 - abs(x)'\ndomain = [-2, 2]"),
	} {
		a := analyze(t, p, analysis.AnalyzeOptions{Target: 0.1})
		assert.Contains(t, a.Theorems[0].Why, want)
		assert.False(t, slices.ContainsFunc(a.Theorems, func(t analysis.Theorem) bool {
			return applies(t) && t.Basis != analysis.Estimate
		}), want)
		assert.Empty(t, a.Plans, want)
	}
}

func TestFormulaEquilibria(t *testing.T) {
	for source, want := range map[string]analysis.Search{twoWells: analysis.Exhaustive, twoWells + "[regularizer]\nbox = 3": analysis.Partial} {
		a := analyze(t, parse(t, source), analysis.AnalyzeOptions{})
		assert.Equal(t, want, a.Search)
		require.Len(t, a.Equilibria, 3)
		for i, x := range []float64{-1.915008048, 0, 1.915008048} {
			assert.InDelta(t, x, a.Equilibria[i].X[0], 1e-8)
			assert.Equal(t, x != 0, a.Equilibria[i].Attracting)
		}
		assert.InDelta(t, 2, float64(a.Constants.Rho), 1e-9)
	}
}

func TestEveryPlanReachesItsTarget(t *testing.T) {
	const target = 0.05
	p := parse(t, weakFeedback)
	plans := analyze(t, p, analysis.AnalyzeOptions{Target: target}).Plans
	require.Len(t, plans, 11)
	for _, plan := range plans {
		setup := analysis.Setup{Method: plan.Method, Inner: plan.Inner, Average: plan.Average, Target: target}
		s := simulate(t, p, analysis.SimulateOptions{Setup: setup, Exact: true})
		last := s.Steps[len(s.Steps)-1]
		reached, promised := last.Dist2, last.Dist2Bound
		if plan.Of == theory.Gap {
			reached, promised = last.Gap, last.GapBound
		}
		assert.Equal(t, plan.Deployments, last.T)
		assert.InDelta(t, target, float64(promised), 0)
		assert.LessOrEqual(t, float64(reached), target, "%+v", setup)
	}
}

func TestAStartAtTheEquilibriumNeedsNoSample(t *testing.T) {
	plans := analyze(t, line(t, 0.25), analysis.AnalyzeOptions{Target: 1e-6, Start: []float64{4.0 / 3}}).Plans
	require.NotEmpty(t, plans)
	for _, plan := range plans {
		assert.Zero(t, plan.Samples+plan.Deployments, plan.Theorem)
	}
}

func TestAnalyzeRefusesABadTarget(t *testing.T) {
	_, err := analysis.Analyze(t.Context(), line(t, 0), analysis.AnalyzeOptions{Target: math.Inf(1)})
	assert.ErrorContains(t, err, "the target is +Inf")
}

package analysis_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/problem"
)

func formula(tb testing.TB, risk, domain string) *problem.Problem {
	tb.Helper()
	return parse(tb, "[formula]\nrisk = '"+risk+"'\ndomain = "+domain)
}

func stabilityOf(e analysis.Equilibrium, method string) analysis.Stability {
	return e.Stability[slices.IndexFunc(e.Stability, func(s analysis.Stability) bool { return s.Method == method })]
}

func TestOneDerivativeDoesNotDecideAtAKink(t *testing.T) {
	for _, test := range []struct {
		problem *problem.Problem
		want    analysis.Convergence
		stop    analysis.Stop
		stable  bool
	}{
		{formula(t, "(x - 2*abs(y))^2/2", "[-1, 1]"), analysis.No, analysis.Diverged, false},
		{formula(t, "(x + sign(y))^2/2", "[-2, 2]"), analysis.No, analysis.Cycle, false},
		{formula(t, "(x + 2*max(y, 0))^2/2", "[-1, 1]"), analysis.Observed, analysis.Converged, true},
		{formula(t, "(x - 2*max(y, 0))^2/2", "[-1, 1]"), analysis.Sometimes, analysis.Diverged, false},
		{parse(t, "[quadratic]\nhessian = 1\nfeedback = -2\n[regularizer]\nbox = [0, 1]"), analysis.Observed, analysis.Converged, true},
	} {
		a := analyze(t, test.problem, analysis.AnalyzeOptions{})
		require.Len(t, a.Equilibria, 1)
		s := stabilityOf(a.Equilibria[0], retrain.Method)
		assert.Equal(t, []any{test.want, test.stop, test.stable, analysis.Tried}, []any{a.Retraining.Converges, a.Retraining.Trial.Stop, s.Stable, s.Evidence})
	}
}

func TestEquilibriaWhateverTheDomain(t *testing.T) {
	for _, test := range []struct {
		problem *problem.Problem
		outer   float64
	}{
		{formula(t, "(x - 3*tanh(y))^2/2", "[-1, 1]"), 2.984705},
		{formula(t, "(x - 2*tanh(y))^2/2", "[-1e21, 1e21]"), 1.915008},
	} {
		a := analyze(t, test.problem, analysis.AnalyzeOptions{})
		require.Len(t, a.Equilibria, 3)
		assert.InDeltaSlice(t, []float64{-test.outer, 0, test.outer}, slices.Concat(a.Equilibria[0].X, a.Equilibria[1].X, a.Equilibria[2].X), 1e-6)
		assert.Equal(t, analysis.Locally, a.Retraining.Converges)
		assert.True(t, a.Retraining.Safe())
	}
}

func TestRoundingBringsNoRunBack(t *testing.T) {
	p := formula(t, "(x - 3.3*y^2 - 3.3*y*(1 - y))^2/2", "[-1, 1]") // which is 3.3y
	assert.Equal(t, analysis.No, analyze(t, p, analysis.AnalyzeOptions{}).Retraining.Converges)
}

func TestASlowlyRefinedRootHasAllItsDigits(t *testing.T) {
	x := analyze(t, formula(t, "(x - 0.5 + 0.8*sin(y + 0.3) + 0.8*y)^2", "[-1e21, 1e21]"), analysis.AnalyzeOptions{}).Equilibria[0].X[0]
	assert.InDelta(t, 0.5, 1.8*x+0.8*math.Sin(x+0.3), 1e-12)

	a := analyze(t, formula(t, "(x - sigmoid(0.2*abs(y - 1) - 0.8*abs(y + 1)))^2", "[-1e21, 1e21]"), analysis.AnalyzeOptions{})
	require.Equal(t, analysis.Exhaustive, a.Search)
	x = a.Equilibria[0].X[0]
	assert.InDelta(t, 1/(1+math.Exp(0.6+x)), x, 1e-12)
}

func TestNoOtherNeedsAProof(t *testing.T) {
	for _, risk := range []string{
		"(x - 2e-30*tanh(1e30*y))^2",     // three, closer than the search can tell apart
		"(x - y/2)^2 + (x < 1 ? 10 : 0)", // the flow does not see the foot of the cliff
	} {
		assert.Equal(t, analysis.Partial, analyze(t, formula(t, risk, "[-2, 2]"), analysis.AnalyzeOptions{}).Search, risk)
	}
}

func TestRetrainingTakesTheDeeperWell(t *testing.T) {
	p := formula(t, "(x^2 - 1)^2 + 0.5*x*y", "[-2, 2]")
	r := analyze(t, p, analysis.AnalyzeOptions{}).Retraining
	assert.Equal(t, []any{analysis.No, 2, false}, []any{r.Converges, r.Trial.Period, r.LocalMinimizer})
	s := simulate(t, p, analysis.SimulateOptions{Setup: retrain, Steps: 30, Start: []float64{1}})
	assert.Equal(t, analysis.Cycle, s.Stop)
	assert.InDelta(t, 1.06066, math.Abs(s.Steps[30].Mean[0]), 1e-5)

	bottomless := formula(t, "(x - y/2)^2 - x^3/100", "[-2, 2]")
	assert.True(t, analyze(t, bottomless, analysis.AnalyzeOptions{}).Retraining.LocalMinimizer)
	assert.True(t, simulate(t, bottomless, analysis.SimulateOptions{Setup: retrain, Steps: 3}).LocalMinimizer)
}

func TestAProbabilityStaysOne(t *testing.T) {
	coin := func(outcome string) *problem.Problem {
		return parse(t, "[formula]\nloss = '(x - z)^2/2'\noutcome = '"+outcome+"'\ndomain = [0, 0.8]")
	}
	_, err := analysis.Analyze(t.Context(), coin("bernoulli(0.6 + 0.5*y)"), analysis.AnalyzeOptions{})
	require.ErrorContains(t, err, "the probability is 1.2")
	for _, outcome := range []string{"bernoulli(0.6 + 0.5*y)", "mixture(0.6 + 0.5*y, normal(1, 0.01), normal(0, 0.01))"} {
		for _, method := range []string{"repeated-minimization", "sg"} {
			_, err = analysis.Simulate(t.Context(), coin(outcome), analysis.SimulateOptions{Setup: analysis.Setup{Method: method}, Steps: 50})
			assert.ErrorContains(t, err, "the probability is 1.", method)
		}
	}
	for outcome, confined := range map[string]bool{"bernoulli(0.2 + 0.5*y)": true, "bernoulli(sigmoid(y))": false} {
		r := analyze(t, coin(outcome), analysis.AnalyzeOptions{}).Retraining
		assert.Equal(t, []any{analysis.Always, confined}, []any{r.Converges, r.WithinDomain}, outcome)
	}
}

func TestAPoleIsNoEquilibrium(t *testing.T) {
	p := formula(t, "x1*(log(y2/y1) + 2*y1) + x2*(y2 - 3*y1) + ((x1 - y1)^2 + (x2 - y2)^2)/2", "[[-100, 100], [-100, 100]]")
	found := analyze(t, p, analysis.AnalyzeOptions{}).Equilibria
	require.Len(t, found, 1)
	assert.InDeltaSlice(t, []float64{-0.549306, -1.647918}, found[0].X, 1e-6)
}

func TestNoValueIsNotDivergence(t *testing.T) {
	for _, setup := range []analysis.Setup{{Method: "rgd", Step: 1}, retrain} {
		_, err := analysis.Simulate(t.Context(), formula(t, "(x - (sqrt(y) - 0.5))^2/2", "[0, 4]"), analysis.SimulateOptions{Setup: setup, Steps: 20, Start: []float64{1}})
		assert.ErrorContains(t, err, "the formula has no value at -0.0449")
	}
}

func TestARemedySaysWhatItCosts(t *testing.T) {
	p := formula(t, "-100*(x1*exp(2 - 0.1*y1) + x2*exp(1.5 - 0.08*y2))/(1 + exp(2 - 0.1*y1) + exp(1.5 - 0.08*y2)) + 0.25*(x1^2 + x2^2)", "[[0, 100], [0, 100]]")
	remedies := analyze(t, p, analysis.AnalyzeOptions{}).Retraining.Remedies
	require.Len(t, remedies, 2)
	for _, remedy := range remedies {
		assert.InDeltaSlice(t, []float64{-592, -1114}, []float64{float64(remedy.Cost.Risk), float64(remedy.Cost.Risk - remedy.Cost.ExcessRisk)}, 0.5)
	}
	assert.Greater(t, remedies[1].Window, 3)
}

func TestMemoryOrAWindowReversesTheVerdict(t *testing.T) {
	const overshoots = `[quadratic]
hessian = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
feedback = [[-1.5, 0.3, 0.1], [0.2, -1.2, 0.1], [0.1, 0.1, -0.6]]
mean = [100, 80, 50]
[regularizer]
box = [0, 200]
`
	assert.Equal(t, analysis.No, analyze(t, parse(t, overshoots), analysis.AnalyzeOptions{}).Retraining.Converges)
	for window, source := range map[int]string{2: overshoots, 1: overshoots + "[population]\nmemory = 0.7"} {
		p := parse(t, source)
		assert.Equal(t, analysis.Observed, analyze(t, p, analysis.AnalyzeOptions{Window: window}).Retraining.Converges)
		s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: retrain.Method, Window: window}, Steps: 300})
		assert.InDeltaSlice(t, []float64{46.544, 42.268, 36.801}, s.Steps[300].Mean, 1e-3)
	}
}

func TestNoRateIsPromisedForAWindow(t *testing.T) {
	for window, promised := range map[int]bool{1: true, 5: false} {
		a := analyze(t, line(t, 0.5), analysis.AnalyzeOptions{Window: window, Target: 1e-6})
		assert.Equal(t, analysis.Always, a.Retraining.Converges)
		assert.Equal(t, promised, slices.ContainsFunc(a.Plans, func(p analysis.Plan) bool { return p.Method == retrain.Method }))
		assert.Equal(t, promised, slices.ContainsFunc(a.Theorems, func(t analysis.Theorem) bool { return t.ID == "repeated-minimization-rate" && t.Applies }))
	}
}

func TestAMethodFileIsStableOnlyWhereItSettles(t *testing.T) {
	for update, stable := range map[string]bool{
		"x = x - eta*grad(x)":     true,
		"x = 0.9*x - eta*grad(x)": false, // it settles short of the equilibrium
		"x = x - 0.3*t*grad(x)":   false, // its own steps grow
		"x = x - 3*grad(x)/t":     true,
	} {
		path := filepath.Join(t.TempDir(), "method.toml")
		require.NoError(t, os.WriteFile(path, []byte("[method]\nstate = {x = 'x0'}\nupdate = ['"+update+"']"), 0o600))
		a := analyze(t, line(t, 0.5), analysis.AnalyzeOptions{Method: path})
		assert.Equal(t, []bool{stable, true}, []bool{a.Method.Stable, a.Method.Evidence.Decides()}, update)
	}
}

func TestAChosenMethodIsJudgedAndTried(t *testing.T) {
	for beta, stop := range map[string]analysis.Stop{"0.25": analysis.Converged, "1.5": analysis.Diverged} {
		a := analyze(t, line(t, 0.5), analysis.AnalyzeOptions{Method: "heavy-ball", Set: map[string]string{"beta": beta}, Step: 1.5})
		assert.Equal(t, stop, a.Method.Stop)
		assert.InDelta(t, map[string]float64{"0.25": 0.5, "1.5": math.Sqrt(1.5)}[beta], float64(a.Equilibria[0].Stability[0].Radius), 1e-9)
	}
}

func TestAWindowTooLongForARadiusIsJudgedByItsTrial(t *testing.T) {
	const dim = 11
	diagonal := func(v float64) string {
		rows, err := json.Marshal(dense.Scalar(dim, v).ToRows())
		require.NoError(t, err)
		return string(rows)
	}
	for feedback, want := range map[float64]analysis.Convergence{-1.5: analysis.Observed, 3: analysis.No} {
		p := parse(t, "[quadratic]\nhessian = "+diagonal(1)+"\nfeedback = "+diagonal(feedback))
		r := analyze(t, p, analysis.AnalyzeOptions{Window: 100}).Retraining
		require.False(t, r.Radius.Defined())
		assert.Equal(t, want, r.Converges)
	}
}

func TestAJumpThatThrowsARunOutIsNotStable(t *testing.T) {
	a, err := analysis.Analyze(t.Context(), parse(t, "[formula]\nrisk = '(x^2 - 1)^2 + x*(0.5 + 0.5*floor(y))'\ndomain = [-2, 2]"), analysis.AnalyzeOptions{})
	require.NoError(t, err)
	assert.Equal(t, []float64{-1}, a.Equilibria[0].X)
	assert.False(t, stabilityOf(a.Equilibria[0], "rgd").Stable)
}

// From 1, retraining converges to a point outside the domain.
func TestARunWithoutAValueDoesNotShowThatNoneConverges(t *testing.T) {
	a, err := analysis.Analyze(t.Context(), parse(t, `[formula]
risk = '(x1 - 0.5 - sqrt(y1) - 2*sin(y1 - 1))^2 + (x2 - 2*y2/(1 + y2^2))^2/2'
domain = [[-1, 1], [-1, 1]]
[regularizer]
ridge = 0.5`), analysis.AnalyzeOptions{})
	require.NoError(t, err)
	assert.NotEqual(t, analysis.No, a.Retraining.Converges)
}

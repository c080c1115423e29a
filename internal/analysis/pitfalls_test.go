package analysis_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

// These inputs are known to break tools of this kind.

func TestTheResponseIsAppliedOnce(t *testing.T) {
	for _, p := range []*problem.Problem{line(t, 0.5), parse(t, "[formula]\nrisk = '(x - 1 - y/2)^2/2'\ndomain = [-5, 5]")} {
		p.Regularizer = parse(t, "[quadratic]\nhessian = 1\nfeedback = 0\n[regularizer]\nbox = 1").Regularizer
		e := analyze(t, p, analysis.AnalyzeOptions{}).Equilibria[0] // which the box holds at 1
		assert.InDeltaSlice(t, []float64{1, 0.125}, []float64{e.X[0], float64(e.Risk)}, 1e-12)
	}
}

func TestOneRetrainingReachesTheMinimizer(t *testing.T) {
	for _, source := range []string{"[quadratic]\nhessian = 1\nfeedback = 0\nmean = 1", "[formula]\nrisk = '(x - 1)^2/2'\ndomain = [-5, 5]"} {
		s := simulate(t, parse(t, source+"\n[regularizer]\nbox = 5"), analysis.SimulateOptions{Setup: retrain, Steps: 1})
		assert.InDeltaSlice(t, []float64{0, 1}, []float64{s.Steps[0].Mean[0], s.Steps[1].Mean[0]}, 1e-12)
	}
}

func TestAMovedProblemHasTheSameErrors(t *testing.T) {
	const regularizer = "\n[regularizer]\nl1 = 0.1\nridge = 1\nball = 2\n"
	here := parse(t, "[quadratic]\nhessian = [[2, 0], [0, 1]]\nfeedback = [[0, 0.25], [0, 0]]\nmean = [1, 5]"+regularizer)
	for _, moved := range []string{
		// Moving x and z by (3, -7) adds (I − A)(3, -7) to the mean.
		"[quadratic]\nhessian = [[2, 0], [0, 1]]\nfeedback = [[0, 0.25], [0, 0]]\nmean = [5.75, -2]",
		"[formula]\nrisk = '(x1 - 5.75 - y2/4)^2 + (x2 + 2)^2/2 + 100'\ndomain = [[0, 6], [-10, -4]]",
	} {
		there := parse(t, moved+regularizer+"center = [3, -7]")
		for _, method := range []string{"repeated-minimization", "prox-point", "rgd"} {
			setup := analysis.Setup{Method: method}
			a := simulate(t, here, analysis.SimulateOptions{Setup: setup, Steps: 40, Start: []float64{1, 0}})
			b := simulate(t, there, analysis.SimulateOptions{Setup: setup, Steps: 40, Start: []float64{4, -7}})
			assert.Equal(t, a.Stop, b.Stop)
			for i, step := range a.Steps {
				assert.InDeltaSlice(t, errorsOf(step), errorsOf(b.Steps[i]), 1e-9, method)
			}
		}
	}
}

func errorsOf(s analysis.Step) []float64 {
	return []float64{float64(s.Dist2), float64(s.Gap), float64(s.Dist2Bound)}
}

func TestAJumpInTheResponseIsNoEquilibrium(t *testing.T) {
	for risk, want := range map[string]int{
		"(x - (y < 0.3 ? 1 : -1))^2":       0, // retraining alternates between 1 and -1
		"(x - (y < 0.3 ? 0.31 : 0.29))^2":  0,
		"(x - y + (y - 0.3)^3)^2":          1,
		"x * (y - pi/10)^3":                1,
		"abs(x - 0.3) + (x - y)^2":         1,
		"(x - 0.3 - abs(y - 0.3)/2)^2 / 2": 1,
	} {
		a := analyze(t, parse(t, "[formula]\ndomain = [-2, 2]\nrisk = '"+risk+"'"), analysis.AnalyzeOptions{})
		assert.Len(t, a.Equilibria, want, risk)
		if want == 0 {
			assert.Equal(t, analysis.No, a.Retraining.Converges, risk)
		}
	}
	flat := parse(t, "[formula]\ndomain = [-2, 2]\nrisk = 'x * ((y - 0.5)^3 - y + 1)'\n[regularizer]\nridge = 1\ncenter = 1")
	assert.Len(t, analyze(t, flat, analysis.AnalyzeOptions{}).Equilibria, 1, "the ridge counts toward the slope")
}

func TestABoxMayBeOpenOnOneSide(t *testing.T) {
	const nonnegative = "[regularizer]\nbox = [0, inf]\n"
	a := analyze(t, parse(t, "[quadratic]\nhessian = [[1, 0], [0, 1]]\nfeedback = [[0.5, 0], [0, 0.5]]\nmean = [1, -1]\n"+nonnegative), analysis.AnalyzeOptions{})
	assert.InDeltaSlice(t, []float64{2, 0}, a.Equilibria[0].X, 1e-9)

	a = analyze(t, parse(t, "[formula]\nrisk = '(x - tanh(y)/2 - 1)^2'\ndomain = [-1, 3]\n"+nonnegative), analysis.AnalyzeOptions{})
	assert.Equal(t, analysis.Always, a.Retraining.Converges)

	// The response's slope has no bound on a half-line.
	a = analyze(t, parse(t, "[formula]\nrisk = '(x - y^2/100)^2'\ndomain = [0, 1]\n"+nonnegative), analysis.AnalyzeOptions{})
	assert.Equal(t, analysis.Observed, a.Retraining.Converges)
}

func TestEquilibriaInATinyDomainStayApart(t *testing.T) {
	p := parse(t, "[formula]\nrisk = '(x - 2e-9*tanh(1e9*y))^2'\ndomain = [-4e-9, 5e-9]\n[regularizer]\nbox = 1")
	assert.Len(t, analyze(t, p, analysis.AnalyzeOptions{}).Equilibria, 3)
}

package analysis_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

func parse(tb testing.TB, source string) *problem.Problem {
	tb.Helper()
	p, err := problem.Parse("test.toml", []byte(source))
	require.NoError(tb, err)
	return p
}

func analyze(tb testing.TB, p *problem.Problem, options analysis.AnalyzeOptions) *analysis.Analysis {
	tb.Helper()
	a, err := analysis.Analyze(tb.Context(), p, options)
	require.NoError(tb, err)
	return a
}

func simulate(tb testing.TB, p *problem.Problem, options analysis.SimulateOptions) *analysis.Simulation {
	tb.Helper()
	s, err := analysis.Simulate(tb.Context(), p, options)
	require.NoError(tb, err)
	return s
}

// Problems of each kind. The first has rho < 1/3, so that most theorems apply.
const (
	weakFeedback = `[quadratic]
hessian = [[2, 0.5], [0.5, 1]]
feedback = [[0, 0.1], [-0.1, 0.05]]
mean = [1, -2]
covariance = [[1, 0.3], [0.3, 0.5]]
`
	silentFeedback = "[quadratic]\nhessian = [[2, 0.5], [0.5, 1]]\nfeedback = [[0, 0.1], [-0.1, 0.05]]\nmean = [1, -2]\n"
	ridge          = "[regularizer]\nridge = 0.5\n"
	corners        = "[regularizer]\nridge = 0.5\nl1 = 0.1\nbox = 1\n"
	twoWells       = "[formula]\nrisk = '(x - 2*tanh(y))^2/2'\ndomain = [-4, 4]\n"
	coinFlips      = "[formula]\nloss = '(x - z)^2/2'\noutcome = 'bernoulli(sigmoid(y))'\ndomain = [-2, 2]\n"
)

// line returns the problem with loss (x − z)²/2 and z = 1 + feedback·x.
func line(tb testing.TB, feedback float64) *problem.Problem {
	tb.Helper()
	return parse(tb, fmt.Sprintf("[quadratic]\nhessian = 1\nmean = 1\nfeedback = %v", feedback))
}

func syntheticCredit(tb testing.TB) *problem.Problem {
	tb.Helper()
	p, err := problem.Load("../../examples/credit.toml")
	require.NoError(tb, err)
	return p
}

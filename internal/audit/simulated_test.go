package audit

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var seed = flag.Uint64("seed", 0, "of the noisy traces")

// Problems of each kind. The first has rho < 1/3, so that most theorems apply.
const (
	silentFeedback = "[quadratic]\nhessian = [[2, 0.5], [0.5, 1]]\nfeedback = [[0, 0.1], [-0.1, 0.05]]\nmean = [1, -2]\n"
	weakFeedback   = silentFeedback + "covariance = [[1, 0.3], [0.3, 0.5]]\n"
	ridge          = "[regularizer]\nridge = 0.5\n"
	corners        = ridge + "l1 = 0.1\nbox = 1\n"
	coinFlips      = "[formula]\nloss = '(x - z)^2/2'\noutcome = 'bernoulli(sigmoid(y))'\ndomain = [-2, 2]\n"
	halving        = "[quadratic]\nhessian = 1\nmean = 1\nfeedback = 0.5"
)

func load(tb testing.TB, name string) *problem.Problem {
	tb.Helper()
	p, err := problem.Load(name)
	require.NoError(tb, err)
	return p
}

func simulate(t *testing.T, p *problem.Problem, options analysis.SimulateOptions) *analysis.Simulation {
	t.Helper()
	s, err := analysis.Simulate(t.Context(), p, options)
	require.NoError(t, err)
	return s
}

func audit(t *testing.T, p *problem.Problem, content []byte, setup analysis.Setup) *Result {
	t.Helper()
	return auditText(t, p, string(content), Options{Setup: setup})
}

func traceOf(t *testing.T, s *analysis.Simulation) []byte {
	t.Helper()
	var content bytes.Buffer
	require.NoError(t, s.WriteTrace(t.Context(), &content))
	return content.Bytes()
}

// reprint rewrites the coordinates, which alone have exponents.
func reprint(trace []byte, format string) []byte {
	var reprinted []byte
	for row := range strings.Lines(string(trace)) {
		for cell := range strings.SplitSeq(strings.TrimSpace(row), ",") {
			if value, err := strconv.ParseFloat(cell, 64); err == nil && strings.Contains(cell, "e") {
				cell = fmt.Sprintf(format, value)
			}
			reprinted = append(append(reprinted, cell...), ',')
		}
		reprinted[len(reprinted)-1] = '\n'
	}
	return reprinted
}

func TestPassesWhatSimulateWrites(t *testing.T) {
	setups := []analysis.Setup{
		{Method: "sg", Schedule: analysis.Decaying},
		{Method: "sg", Average: true},
		{Method: "sg", Batch: "t + 1", Schedule: "0.2/t"},
		{Method: "../../examples/momentum.toml", Step: 0.1},
		{Method: "inexact-rm", Inner: "asg", InnerSteps: "3"},
		{Method: "inexact-rm", Inner: "rgd", InnerSteps: "3"},
	}
	for _, method := range sim.MethodNames()[:slices.Index(sim.MethodNames(), "perfgd")] { // the rest seek the optimum
		setups = append(setups, analysis.Setup{Method: method})
	}
	problems := map[string]*problem.Problem{
		"linear": parse(t, weakFeedback+ridge), "corners": parse(t, weakFeedback+corners), "noiseless": parse(t, silentFeedback+corners),
		"singular noise": parse(t, silentFeedback+"covariance = [[1, 1], [1, 1]]"), "unstable": parse(t, "[quadratic]\nhessian = 1\nmean = 1\nfeedback = -3.14159"),
		"formula": parse(t, coinFlips+ridge+"center = 0.5"), "strategic": load(t, "../../examples/credit.toml"),
	}
	for name, p := range problems {
		for _, setup := range setups {
			s, err := analysis.Simulate(t.Context(), p, analysis.SimulateOptions{Setup: setup, Steps: 3, Seed: *seed})
			if err != nil {
				require.ErrorIs(t, err, theory.ErrHypothesis, "%s %+v", name, setup)
				continue
			}
			trace, formats := traceOf(t, s), []string{"%.6g"}
			if !s.Sampled || *seed > 0 {
				formats = append(formats, "%v", "%.4f")
			}
			for _, format := range formats {
				result := audit(t, p, reprint(trace, format), setup)
				assert.Equal(t, Held, result.Status, "%s %+v %s: %s", name, setup, format, result.Why)
			}
		}
	}
}

func TestFollowsAStagedSchedule(t *testing.T) {
	p, setup := parse(t, weakFeedback), analysis.Setup{Method: "sg", Target: 3}
	result := audit(t, p, traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup})), setup)
	assert.Equal(t, Held, checkOf(t, result, "sg-distance-rate").Status)
	assert.Equal(t, Held, result.Status)
}

func TestSeesNoiseThroughAHiddenState(t *testing.T) {
	louder := strings.Replace(weakFeedback, "[[1, 0.3], [0.3, 0.5]]", "[[4, 1.2], [1.2, 2]]", 1)
	for _, setup := range []analysis.Setup{{Method: "ftrl"}, {Method: "dual-averaging"}, {Method: "inexact-rm", Inner: "asg", Step: 0.1}} {
		s := simulate(t, parse(t, louder+corners), analysis.SimulateOptions{Setup: setup, Steps: 3})
		result := audit(t, parse(t, weakFeedback+corners), traceOf(t, s), setup)
		assert.Equal(t, Violated, result.Status, setup.Method)
	}
}

// With a fixed number of significant digits, long steps are rounded more than short ones.
func TestRoundingThatGrowsWithAStepIsNoBias(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = [[1, 0.3], [0.3, 14]]\nfeedback = [[0, 0], [0, 0]]\nmean = [0, -0.8]\ncovariance = [[0, 0], [0, 2]]\n[regularizer]\nl1 = 0.1")
	setup := analysis.Setup{Method: "sg", Step: 0.035}
	trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 1, Replicas: 5000}))
	result := audit(t, p, reprint(trace, "%.2e"), setup)
	assert.Equal(t, Held, result.Status, result.Why)
}

func TestOfIteratesRoundedBeforeTheyWereSaved(t *testing.T) {
	p, setup := parse(t, silentFeedback), analysis.Setup{Method: "rgd", Step: 0.123}
	content := []byte("x1,x2\n")
	for _, step := range simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 20}).Steps {
		content = fmt.Appendf(content, "%.18e,%.18e\n", math.Round(step.Mean[0]*1e4)/1e4, math.Round(step.Mean[1]*1e4)/1e4)
	}
	assert.Equal(t, Held, audit(t, p, content, setup).Status)
	assert.Equal(t, Violated, audit(t, p, content, analysis.Setup{Method: "rgd", Step: 0.124}).Status)
}

func TestOfASolverFarFromTheOrigin(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = 1\nfeedback = 0.5\nmean = 5e7\ncovariance = 1")
	for _, method := range []string{"prox-point", "stochastic-prox-point"} {
		setup := analysis.Setup{Method: method, Step: 0.3}
		trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 3, Start: []float64{1e8 + 5}}))
		assert.Equal(t, Held, audit(t, p, trace, setup).Status, method)

		wrong := audit(t, p, trace, analysis.Setup{Method: method, Step: 0.6})
		assert.Equal(t, Inconclusive, wrong.Status, method)
		assert.Contains(t, wrong.Why, "a solver that is off by 1e-06", method)
	}
}

func TestUnderflowIsNoViolation(t *testing.T) {
	const shrinking = "[quadratic]\nfeedback = 0.5\nhessian = "
	retrain := analysis.Setup{Method: "repeated-minimization"}
	trace := traceOf(t, simulate(t, parse(t, shrinking+"1"), analysis.SimulateOptions{Setup: retrain, Steps: 1200, Start: []float64{1}}))
	for _, hessian := range []string{"1", "1e-100"} {
		result := audit(t, parse(t, shrinking+hessian), trace, retrain)
		assert.Equal(t, Held, result.Status, "%s: %s", hessian, result.Why)
	}
}

func TestAChaoticPathIsNoViolation(t *testing.T) {
	p, setup := parse(t, "[formula]\nrisk = '(x - 3.9*y*(1 - y))^2/2'\ndomain = [0, 1]"), analysis.Setup{Method: "rgd", Step: 1}
	trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 500, Start: []float64{0.123456}}))
	for _, format := range []string{"%.3f", "%.5f", "%.8f"} {
		result := audit(t, p, reprint(trace, format), setup)
		assert.Equal(t, Held, result.Status, "%s: %s", format, result.Why)
	}
}

func TestALongSimulationKeepsEnoughRunsForAVerdict(t *testing.T) {
	s := simulate(t, parse(t, weakFeedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 600})
	trace, err := read(t, string(traceOf(t, s)), "x1", "x2")
	require.NoError(t, err)
	require.Len(t, trace.runs, analysis.EnoughRuns)
	assert.Equal(t, 600, trace.runs[0].steps())
	assert.Equal(t, 499, trace.runs[1].steps())
}

func TestMemoryAndWindowsAreFollowed(t *testing.T) {
	const loop = "[quadratic]\nhessian = 1\nmean = 1\nfeedback = -0.8\ncovariance = 0.01\n[population]\nmemory = "
	for _, setup := range []analysis.Setup{
		{Method: "repeated-minimization"}, {Method: "repeated-minimization", Window: 3}, {Method: "prox-point", Window: 100},
		{Method: "sg"}, {Method: "nesterov", Set: map[string]string{"beta": "0.5"}}, {Method: "extragradient"}, {Method: "inexact-rm"},
	} {
		p := parse(t, loop+"0.7")
		trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 8, Start: []float64{5}, Seed: *seed}))
		for _, format := range []string{"%v", "%.4f"} {
			result := audit(t, p, reprint(trace, format), setup)
			assert.Equal(t, Held, result.Status, "%+v %s: %s", setup, format, result.Why)
		}
		setup.Step = 0.5 // the default, which a violation would otherwise ask for
		assert.Equal(t, Violated, audit(t, parse(t, loop+"0.6"), trace, setup).Status, "%+v", setup)
		if setup.Window == 3 {
			setup.Window = 4
			assert.InDelta(t, 4, float64(audit(t, p, trace, setup).First.Step), 0)
		}
	}
}

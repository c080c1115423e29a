package analysis_test

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds the audits of noisy traces are tried on")

func loadTrace(t *testing.T, content []byte, dim int) *problem.Trace {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.csv")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	trace, err := problem.LoadTrace(path, dim)
	require.NoError(t, err)
	return trace
}

func audit(t *testing.T, p *problem.Problem, content []byte, setup analysis.Setup) *analysis.AuditResult {
	t.Helper()
	result, err := analysis.Audit(t.Context(), p, loadTrace(t, content, p.Dim()), analysis.AuditOptions{Setup: setup})
	require.NoError(t, err)
	return result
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

func TestAuditPassesWhatSimulateWrites(t *testing.T) {
	setups := []analysis.Setup{
		{Method: "sg", Schedule: analysis.Decaying},
		{Method: "sg", Average: true},
		{Method: "inexact-rm", Inner: "asg", InnerSteps: "3"},
		{Method: "inexact-rm", Inner: "rgd", InnerSteps: "3"},
	}
	for _, method := range sim.MethodNames() {
		setups = append(setups, analysis.Setup{Method: method})
	}
	problems := map[string]*problem.Problem{
		"linear": parse(t, weakFeedback+ridge), "corners": parse(t, weakFeedback+corners), "noiseless": parse(t, silentFeedback+corners),
		"singular noise": parse(t, silentFeedback+"covariance = [[1, 1], [1, 1]]"), "unstable": line(t, -math.Pi),
		"formula": parse(t, coinFlips+ridge+"center = 0.5"), "strategic": load(t, syntheticCredit),
	}
	for name, p := range problems {
		for _, setup := range setups {
			for seed := range *seeds {
				s, err := analysis.Simulate(t.Context(), p, analysis.SimulateOptions{Setup: setup, Steps: 3, Seed: seed})
				if err != nil {
					require.ErrorIs(t, err, theory.ErrHypothesis, "%s %+v", name, setup)
					continue
				}
				trace := traceOf(t, s)
				formats := []string{"%.6g"}
				if !s.Sampled || *seeds > 1 || name == "corners" {
					formats = append(formats, "%v", "%.4f")
				}
				for _, format := range formats {
					result := audit(t, p, reprint(trace, format), setup)
					want := analysis.Held
					if name == "unstable" && setup.Inner == "asg" {
						want = analysis.Inconclusive // no bound applies, and the state is hidden
					}
					assert.Equal(t, want, result.Status, "%s %+v %s: %s", name, setup, format, result.Why)
				}
			}
		}
	}
}

// An optimizer is stochastic gradient on example:chasing-the-mean, written
// without package sim, with room for bugs.
type optimizer struct {
	step, noise, bias          float64
	staleGradient, staleSample bool
	box                        float64 // 0 for none
	single                     bool    // compute in float32
	runs                       int
}

func (o optimizer) trace(seed uint64) []byte {
	random, content := rand.New(rand.NewPCG(seed, 0)), []byte("run,x1,x2\n")
	for run := range o.runs {
		x := [2]float64{3, -2}
		before := x
		for range 16 {
			content = fmt.Appendf(content, "%d,%v,%v\n", run, x[0], x[1])
			at, deployed := x, x
			if o.staleGradient {
				at = before
			}
			if o.staleGradient || o.staleSample {
				deployed = before
			}
			before = x
			for i := range x {
				x[i] -= o.step * 2 * (at[i] - deployed[1-i]/2 - o.noise*random.NormFloat64() - o.bias)
				if o.box > 0 {
					x[i] = min(max(x[i], -o.box), o.box)
				}
				if o.single {
					x[i] = float64(float32(x[i]))
				}
			}
		}
	}
	return content
}

func TestAuditCatchesBugsThatBoundsMiss(t *testing.T) {
	free := load(t, "example:chasing-the-mean")
	boxed := load(t, "example:chasing-the-mean")
	boxed.Regularizer = sim.Penalty{Lower: []float64{-3, -3}, Upper: []float64{3, 3}}
	for name, test := range map[string]struct {
		optimizer
		caughtBy string
	}{
		"correct":          {optimizer{step: 0.1, noise: 1}, ""},
		"single precision": {optimizer{step: 0.1, noise: 1, single: true}, ""},
		"stale gradient":   {optimizer{step: 0.1, noise: 1, staleGradient: true}, "step-mean"},
		"stale sample":     {optimizer{step: 0.1, noise: 1, staleSample: true}, "step-mean"},
		"biased sample":    {optimizer{step: 0.1, noise: 1, bias: 0.1}, "step-mean"},
		"twice the noise":  {optimizer{step: 0.1, noise: 2}, "step-noise"},
		"twice a variance": {optimizer{step: 0.1, noise: 1.414}, "step-noise"},
		"half the noise":   {optimizer{step: 0.1, noise: 0.5}, "step-noise"},
	} {
		for box, p := range map[float64]*problem.Problem{0: free, 3: boxed} {
			for seed := range *seeds {
				test.runs, test.box = analysis.EnoughRuns, box
				result := audit(t, p, test.trace(seed), analysis.Setup{Method: "sg", Step: 0.1})
				if test.caughtBy == "" {
					assert.Equal(t, analysis.Held, result.Status, "%s, box %v: %s", name, box, result.Why)
					continue
				}
				assert.Equal(t, analysis.Violated, checkOf(t, result, test.caughtBy).Status, "%s, box %v, seed %d", name, box, seed)
			}
		}
	}
}

func checkOf(t *testing.T, result *analysis.AuditResult, id string) analysis.Check {
	t.Helper()
	for _, c := range result.Checks {
		if c.ID == id {
			return c
		}
	}
	require.Failf(t, "missing check", "no %s among %+v", id, result.Checks)
	return analysis.Check{}
}

func TestAuditFindsTheFirstBadStep(t *testing.T) {
	p, rgd := load(t, "example:chasing-the-mean"), analysis.Setup{Method: "rgd", Step: 0.1}
	assert.Equal(t, analysis.Held, audit(t, p, optimizer{step: 0.1, runs: 1, single: true}.trace(0), rgd).Status)

	stale := audit(t, p, optimizer{step: 0.1, runs: 1, staleGradient: true}.trace(0), rgd)
	require.Equal(t, analysis.Violated, stale.Status)
	assert.InDelta(t, 2, float64(stale.First.Step), 0)
	assert.Equal(t, analysis.Held, checkOf(t, stale, "sg-contraction").Status, "the bound alone misses this bug")

	slow := audit(t, p, optimizer{step: 0.01, runs: 1}.trace(0), rgd)
	assert.InDelta(t, 1, float64(checkOf(t, slow, "sg-contraction").Step), 0)

	noisy := audit(t, p, optimizer{step: 0.1, noise: 3, runs: 1000}.trace(0), analysis.Setup{Method: "sg", Step: 0.1})
	assert.Equal(t, analysis.Violated, checkOf(t, noisy, "sg-contraction").Status)

	p.Regularizer = sim.Penalty{Radius: 1}
	assert.Equal(t, analysis.Violated, checkOf(t, audit(t, p, optimizer{step: 0.1, runs: 1}.trace(0), rgd), "feasible").Status)
}

func TestAuditGivesNoVerdictWithoutEvidence(t *testing.T) {
	p := load(t, "example:chasing-the-mean")
	for want, test := range map[string]struct {
		trace []byte
		setup analysis.Setup
	}{
		"a noisy method takes":    {optimizer{step: 0.1, noise: 1, runs: 3}.trace(0), analysis.Setup{Method: "sg", Step: 0.1}},
		"bound is in expectation": {optimizer{step: 0.1, noise: 1, runs: 100}.trace(0), analysis.Setup{Method: "sg", Step: 0.1}},
		"log more digits":         {[]byte("x1,x2\n3,2\n3,2\n3,2\n"), analysis.Setup{Method: "rgd", Step: 0.01}},
	} {
		result := audit(t, p, test.trace, test.setup)
		assert.Equal(t, analysis.Inconclusive, result.Status, want)
		assert.Contains(t, result.Why, want)
	}
}

func TestAuditTolerance(t *testing.T) {
	trace := loadTrace(t, []byte("x\n0.000000000\n1.000100000\n1.500000000\n"), 1)
	for tolerance, want := range map[float64]analysis.Status{0: analysis.Violated, 1e-3: analysis.Held} {
		result, err := analysis.Audit(t.Context(), line(t, 0.5), trace, analysis.AuditOptions{Setup: analysis.Setup{Method: "repeated-minimization"}, Tolerance: tolerance})
		require.NoError(t, err)
		assert.Equal(t, want, result.Status)
	}
}

func TestAuditFollowsAStagedSchedule(t *testing.T) {
	p, setup := parse(t, weakFeedback), analysis.Setup{Method: "sg", Target: 3}
	result := audit(t, p, traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup})), setup)
	assert.Equal(t, analysis.Held, checkOf(t, result, "sg-distance-rate").Status)
	assert.Equal(t, analysis.Held, result.Status)
}

func TestALongSimulationKeepsEnoughRunsForAVerdict(t *testing.T) {
	s := simulate(t, parse(t, weakFeedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 600})
	runs := loadTrace(t, traceOf(t, s), 2).Runs
	require.Len(t, runs, analysis.EnoughRuns)
	assert.Len(t, runs[0].Iterates, 2*601)
	assert.Len(t, runs[1].Iterates, 2*500)
}

func TestAuditSeesNoiseThroughAHiddenState(t *testing.T) {
	louder := strings.Replace(weakFeedback, "[[1, 0.3], [0.3, 0.5]]", "[[4, 1.2], [1.2, 2]]", 1)
	for _, setup := range []analysis.Setup{{Method: "ftrl"}, {Method: "dual-averaging"}, {Method: "inexact-rm", Inner: "asg", Step: 0.1}} {
		s := simulate(t, parse(t, louder+corners), analysis.SimulateOptions{Setup: setup, Steps: 3})
		result := audit(t, parse(t, weakFeedback+corners), traceOf(t, s), setup)
		assert.Equal(t, analysis.Violated, result.Status, setup.Method)
	}
}

// With a fixed number of significant digits, long steps are rounded more than short ones.
func TestRoundingThatGrowsWithAStepIsNoBias(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = [[1, 0.3], [0.3, 14]]\nfeedback = [[0, 0], [0, 0]]\nmean = [0, -0.8]\ncovariance = [[0, 0], [0, 2]]\n[regularizer]\nl1 = 0.1")
	setup := analysis.Setup{Method: "sg", Step: 0.035}
	trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 1, Replicas: 5000}))
	result := audit(t, p, reprint(trace, "%.2e"), setup)
	assert.Equal(t, analysis.Held, result.Status, result.Why)
}

func TestAuditRefuses(t *testing.T) {
	for want, content := range map[string]string{"give the step size": "x\n0.0000\n0.1000\n", "no step to check": "x\n0\n"} {
		_, err := analysis.Audit(t.Context(), line(t, 0.5), loadTrace(t, []byte(content), 1), analysis.AuditOptions{Setup: analysis.Setup{Method: "rgd"}})
		assert.ErrorContains(t, err, want)
	}
}

func TestAuditOfIteratesRoundedBeforeTheyWereSaved(t *testing.T) {
	p, setup := parse(t, silentFeedback), analysis.Setup{Method: "rgd", Step: 0.123}
	content := []byte("x1,x2\n")
	for _, step := range simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 20}).Steps {
		content = fmt.Appendf(content, "%.18e,%.18e\n", math.Round(step.Mean[0]*1e4)/1e4, math.Round(step.Mean[1]*1e4)/1e4)
	}
	assert.Equal(t, analysis.Held, audit(t, p, content, setup).Status)
	assert.Equal(t, analysis.Violated, audit(t, p, content, analysis.Setup{Method: "rgd", Step: 0.124}).Status)
}

func TestAuditOfASolverFarFromTheOrigin(t *testing.T) {
	p := parse(t, "[quadratic]\nhessian = 1\nfeedback = 0.5\nmean = 5e7\ncovariance = 1")
	for _, method := range []string{"prox-point", "stochastic-prox-point"} {
		setup := analysis.Setup{Method: method, Step: 0.3}
		trace := traceOf(t, simulate(t, p, analysis.SimulateOptions{Setup: setup, Steps: 3, Start: []float64{1e8 + 5}}))
		assert.Equal(t, analysis.Held, audit(t, p, trace, setup).Status, method)

		wrong := audit(t, p, trace, analysis.Setup{Method: method, Step: 0.6})
		assert.Equal(t, analysis.Inconclusive, wrong.Status, method)
		assert.Contains(t, wrong.Why, "a solver that is off by 1e-06", method)
	}
}

func TestAuditTellsALooseSolverFromABug(t *testing.T) {
	p, setup := line(t, 0.5), analysis.Setup{Method: "repeated-minimization"}
	assert.Contains(t, audit(t, p, []byte("x\n0\n1.00012345\n"), setup).Why, "a solver that stops early")
	wrong := audit(t, p, []byte("x\n0\n1.23456789\n"), setup)
	assert.Equal(t, analysis.Violated, wrong.Status)
	assert.NotContains(t, wrong.Why, "solver")
}

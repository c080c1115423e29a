package analysis_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
)

// Responses of the data to a deployed decision Y, with a number C.
var (
	smoothResponses = []string{"Y", "tanh(Y)", "tanh(3*Y - C)", "sin(Y + C)", "Y^2", "Y*(1 - Y)", "exp(-Y^2)", "sigmoid(4*Y)", "Y/(1 + Y^2)", "Y^3"}
	roughResponses  = []string{
		"abs(Y - C)", "max(Y, C)", "clamp(Y, -1, C + 2)", "sign(Y - C)", "floor(Y)", "(Y < C ? Y : 1 - Y)", "1/(Y - C)", "sqrt(Y + C)", "log(Y + 2)",
	}
)

// formulaFiles generates problem files. Rough ones have kinks, jumps and poles.
func formulaFiles(rough bool) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		choose := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
		responses := smoothResponses
		if rough {
			responses = slices.Concat(roughResponses, smoothResponses)
		}
		response := func(ys ...string) string {
			text := choose("0", "0", "0.5", "-1", "0.3")
			for range rapid.IntRange(1, 2).Draw(t, "terms") {
				term := strings.NewReplacer("Y", choose(ys...), "C", choose("0", "0", "0.3", "(-1)", "1")).Replace(choose(responses...))
				text += " + " + choose("0.5", "2", "-2", "-0.8", "1", "-1", "3.3", "0.2") + "*" + term
			}
			return "(" + text + ")"
		}
		domain := choose("[-2, 2]", "[-1, 1]", "[0, 4]", "[-10, 7]", "[-1e6, 1e6]", "[-1e21, 1e21]")
		var model string
		switch shape := rapid.IntRange(0, 7).Draw(t, "shape"); {
		case shape == 4:
			model = "risk = '(x^2 - 1)^2 + x*" + response("y") + "'"
		case shape == 5:
			model = "loss = '(x - z)^2/2'\noutcome = 'bernoulli(sigmoid" + response("y") + ")'"
		case shape == 6:
			model = "risk = '(x1 - " + response("y1", "y2") + ")^2 + (x2 - " + response("y1", "y2") + ")^2/2'"
			domain = "[" + domain + ", " + domain + "]"
		case shape == 7 && rough:
			model = "risk = 'abs(x - 0.3) + (x - " + response("y") + ")^2'"
		default:
			model = "risk = '(x - " + response("y") + ")^2/2'"
		}
		extra := choose("", "", "", "[regularizer]\nridge = 0.5")
		if rough {
			extra = choose(extra, extra, extra, "[regularizer]\nbox = [0, 3]", "[regularizer]\nl1 = 0.25", "[population]\nmemory = 0.5")
		}
		return "[formula]\n" + model + "\ndomain = " + domain + "\n" + extra
	})
}

// A crossExamination holds an analysis against runs that it did not make.
type crossExamination struct {
	*analysis.Analysis
	ctx     context.Context
	problem *problem.Problem
	tally   map[analysis.Convergence]int
}

// run returns nil if the run cannot be made, as where the formula has no value.
func (c crossExamination) run(s analysis.Stability, start []float64, steps int) *analysis.Simulation {
	setup := analysis.Setup{Method: s.Method, Window: s.Window}
	if s.Step.Defined() {
		setup.Step = float64(s.Step)
	}
	result, _ := analysis.Simulate(c.ctx, c.problem, analysis.SimulateOptions{Setup: setup, Start: c.problem.Project(start), Steps: steps})
	return result
}

func end(s *analysis.Simulation) []float64 { return s.Steps[len(s.Steps)-1].Mean }

func failed(s *analysis.Simulation) bool {
	return s == nil || s.Stop == analysis.Cycle || s.Stop == analysis.Diverged
}

// equilibrium checks that e is one, and is as stable as it is said to be.
func (c crossExamination) equilibrium(e analysis.Equilibrium) error {
	scale := max(floats.Norm(e.X, 2), 1)
	if err := c.problem.Model.Check(e.X); err != nil {
		return err
	}
	if s := c.run(c.Retraining.Trial.Stability, e.X, 1); s != nil && e.Retrained == nil && floats.Distance(end(s), e.X, 2) > 1e-6*scale {
		return fmt.Errorf("retraining leaves it for %v", end(s))
	}
	for _, s := range e.Stability { // a problem with no default step has no entry for rgd
		if s.Method != retrain.Method && s.Method != "rgd" {
			continue
		}
		const offset = 1e-8
		returned, tried := 0, 0
		far := func(step analysis.Step) bool { return floats.Distance(step.Mean, e.X, 2) > 0.01*scale } // and so it has left
		for _, side := range []float64{offset, -offset} {
			start := slices.Clone(e.X)
			for i := range start {
				start[i] += side * scale / float64(2*i+1)
			}
			if start = c.problem.Project(start); !s.Evidence.Decides() || slices.Equal(start, e.X) || c.problem.Model.Check(start) != nil {
				continue
			}
			run := c.run(s, start, 80)
			if tried++; s.Stable && (run == nil || floats.Distance(end(run), e.X, 2) > 100*offset*scale) {
				return fmt.Errorf("%s is called stable, but leaves from %v", s.Method, start)
			} else if run != nil && run.Stop == analysis.Converged && floats.Distance(end(run), e.X, 2) < 1e-4*offset*scale && !slices.ContainsFunc(run.Steps, far) {
				returned++
			}
		}
		if !s.Stable && len(e.X) == 1 && returned == tried && tried > 0 {
			return fmt.Errorf("%s is called unstable, but returns from every side", s.Method)
		}
	}
	return nil
}

// trial checks that simulate repeats a trial.
func (c crossExamination) trial(t *analysis.Trial) error {
	start := c.Start
	if t.Start != nil {
		start = t.Start
	}
	steps := t.Rounds + 5
	if t.Stop == analysis.Converged { // as the report's command has it: a spiral may cross the line again
		steps = max(t.Rounds, 1)
	}
	run := c.run(t.Stability, start, steps)
	converged := run != nil && run.Stop == analysis.Converged
	// A run that hits an unstable point rests there until its rounding has grown.
	pauses := converged && slices.ContainsFunc(c.Equilibria, func(e analysis.Equilibrium) bool {
		return floats.Distance(e.X, end(run), 2) < 1e-6 && !stabilityOf(e, t.Method).Stable
	})
	if converged != (t.Stop == analysis.Converged) && t.Stop != analysis.Budget && !pauses {
		return fmt.Errorf("the trial of %s ended as %s, but not so in simulate", t.Method, t.Stop)
	}
	return nil
}

// from checks the verdict, and the list of equilibria, against a run from a start.
func (c crossExamination) from(start []float64) error {
	run := c.run(c.Retraining.Trial.Stability, start, 200)
	converged := run != nil && run.Stop == analysis.Converged
	listed := func(e analysis.Equilibrium) bool {
		return floats.Distance(e.X, run.Equilibrium, 2) <= 1e-6*max(floats.Norm(e.X, 2), 1)
	}
	outside := func(v float64) bool { return v < c.problem.Domain()[0][0] || v > c.problem.Domain()[0][1] }
	// A tent map sheds one bit a round, and so in floating point ends on an unstable equilibrium.
	repels := func(e analysis.Equilibrium) bool { return listed(e) && stabilityOf(e, retrain.Method).Radius > 1 }
	switch verdict := c.Retraining.Converges; {
	case verdict == analysis.No && converged && slices.ContainsFunc(c.Equilibria, repels):
		c.tally["runs that hit an unstable point"]++
	case verdict == analysis.Always && failed(run), verdict == analysis.No && converged && run.Steps[0].Dist2 > 0:
		return fmt.Errorf("the verdict is %q", verdict)
	case !converged, c.Search == analysis.Partial, slices.ContainsFunc(c.Equilibria, listed):
	case c.Search == analysis.Unique, !slices.ContainsFunc(run.Equilibrium, outside):
		return fmt.Errorf("there is said to be no other, but %v is an equilibrium", run.Equilibrium)
	}
	return nil
}

// For a long search: go test ./internal/analysis -run NoVerdictIsContradicted -rapid.checks 10000 -v
func TestNoVerdictIsContradictedBySimulate(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("1"))
	}
	verdicts, ctx := map[analysis.Convergence]int{}, t.Context()
	rapid.Check(t, func(t *rapid.T) {
		p, err := problem.Parse("drawn.toml", []byte(formulaFiles(true).Draw(t, "file")))
		if err != nil {
			verdicts["refused"]++
			return
		}
		a, err := analysis.Analyze(ctx, p, analysis.AnalyzeOptions{})
		if err != nil {
			t.Fatal(err)
		}
		verdicts[a.Retraining.Converges]++
		c := crossExamination{a, ctx, p, verdicts}
		for _, e := range a.Equilibria[:min(len(a.Equilibria), 4)] {
			if err := c.equilibrium(e); err != nil {
				t.Fatalf("at %v: %v", e.X, err)
			}
		}
		for _, trial := range append(a.Retraining.Remedies, a.Retraining.Trial) {
			if err := c.trial(trial); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			var start []float64
			for _, side := range p.Domain() { // at no round number, which may lead exactly to an unstable point
				_, share := math.Modf(float64(rapid.IntRange(1, 1000).Draw(t, "position")) * math.Phi)
				start = append(start, side[0]+share*(side[1]-side[0]))
			}
			if err := c.from(start); err != nil {
				t.Fatalf("from %v: %v", start, err)
			}
		}
	})
	t.Log(verdicts)
}

package conjecture

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// A trial is a case of a conjecture about iterates, ready to run.
type trial struct {
	*judge
	conjecture *iterates
	instance   iterateCase
	setup      *gen.Setup
	run        sim.Run
	initial    theory.Start

	precision float64 // the relative error of the constants, and of one step
	drift     float64 // the absolute error that one step adds to the iterate
	lost      float64 // the share of the distance that is rounding left over from larger ones
	peak      float64 // the largest squared distance so far, if later ones inherit its rounding error
}

func (it *iterates) run(p *check.Pass, c iterateCase) error {
	c = c.plain()
	tr, err := it.newTrial(p, c)
	if err != nil {
		return err
	}
	p.Regime(it.regime(c))
	switch {
	case it.linear(c):
		err = tr.follow(exact.Simulate)
	case it.sampled(c):
		var known int
		if known, err = tr.enumerate(); err == nil {
			err = tr.sample(known)
		}
	default:
		err = tr.follow(sim.Simulate)
	}
	switch {
	case err == nil || tr.done():
		return tr.outcome(float64(c.Steps))
	case errors.Is(err, sim.ErrNoConvergence):
		return unjudged("steps that the solver can take", err)
	}
	return err
}

// unjudged discards a case that is beyond loopcheck's numerical methods.
func unjudged(need string, cause error) error {
	return fmt.Errorf("%w: %w", theory.Require(false, need), cause)
}

// prepare builds a case, and refuses one that the conjecture does not speak of.
func (it *iterates) prepare(c iterateCase) (*gen.Setup, sim.Run, error) {
	allowed := func(term string, size float64) bool { return size == 0 || it.allows(term) }
	longest := it.maxSteps(it.linear(c))
	err := errors.Join(
		c.Validate(),
		theory.Require(it.is(c.Family) || it.is(gen.NonQuadratic) && c.Family == gen.Quadratic, "the "+it.Family+" family"),
		theory.Require(0 <= c.Steps && c.Steps <= longest, fmt.Sprint("steps from 0 to ", longest)),
		theory.Require(allowed("ridge", c.Ridge) && allowed("l1", c.L1) && allowed("box", c.Box) && (allowed("ball", c.Ball) || it.is(gen.Logistic)),
			"only the regularizers that the claim lists"),
	)
	if err != nil {
		return nil, sim.Run{}, err
	}
	setup, err := c.Build()
	if err != nil {
		return nil, sim.Run{}, unjudged("an instance with a known equilibrium", err)
	}
	method, err := sim.NewMethod(it.Method, setup.Problem, sim.Options{Average: it.Average, Constants: &setup.Constants})
	run := setup.Run(method, sim.Constant(c.Eta), c.Steps)
	run.At, run.Gap = it.checkpoints(c.Steps), it.statement.mentions(gap)
	return setup, run, err
}

// checkpoints returns the steps at which a run is compared: all the early ones,
// then one in every 6%.
func (it *iterates) checkpoints(steps int) []int {
	dense := shortRun
	if it.statement.jumps { // such a bound may fail at a single step, like the first of a stage
		dense = longRun
	}
	at := make([]int, 0, min(steps, 256))
	for t := 1; t < steps; t++ {
		at = append(at, t)
		if t >= dense {
			t += t / 16
		}
	}
	return at
}

func (it *iterates) newTrial(p *check.Pass, c iterateCase) (*trial, error) {
	setup, run, err := it.prepare(c)
	if err != nil {
		return nil, err
	}
	tr := &trial{
		judge: it.statement.newJudge(p), conjecture: it, instance: c, setup: setup, run: run, initial: setup.Initial(),
		precision: 1e-14,
	}
	// A turned Hessian has its small eigenvalues only to within rounding of the large.
	conditioning, k := 1.0, setup.Constants
	if len(c.Axes) > 0 {
		conditioning = c.Kappa
	}
	tr.precision *= conditioning
	if !it.linear(c) {
		tr.drift = setup.DistanceFloor()
		if it.takesSteps() && !it.solves(c) {
			tr.drift = setup.GradientFloor() * (c.Eta + 1/k.L)
		}
	}
	if tr.drift > 0 && !it.sampled(c) && math.Sqrt(tr.initial.Distance2) <= tr.drift {
		// An unstable method would leave the equilibrium on rounding errors alone.
		tr.run.Steps = min(tr.run.Steps, 1)
	}
	for name, value := range map[string]float64{
		"eta": c.Eta, "alpha": k.Alpha, "L": k.L, "kappa": c.Kappa, "gamma_beta": k.GammaBeta, "rho": c.Rho, "ridge": c.Ridge, "l1": c.L1,
	} {
		tr.set(name, value, tr.precision*value)
	}
	tr.set("sigma2", k.Sigma2, tr.precision*conditioning*k.Sigma2)
	tr.move(sim.Point{Dist2: tr.initial.Distance2, Gap: tr.initial.Gap}, 0)
	return tr, tr.admit(c.Parameters)
}

// follow compares a run whose points are the expectations themselves. A run
// that diverges is compared for as long as its numbers fit.
func (tr *trial) follow(simulate func(context.Context, sim.Run) (*sim.Result, error)) error {
	result, err := simulate(context.Background(), tr.run)
	if err != nil {
		return err
	}
	previous := 0.0
	for _, point := range result.Points {
		if tr.done() {
			break
		}
		if tr.conjecture.online() {
			// The long first steps swell a steep direction, which later shrinks again.
			// Its rounding errors stay behind in the flat ones.
			tr.peak = max(tr.peak, point.Dist2)
		}
		tr.move(point, previous)
		tr.compare()
		previous = point.Dist2
	}
	return nil
}

// move sets the measured names, given the squared distance at the point before.
// Errors made along the way grow or shrink as the start's distance does, so they
// are charged to that too.
func (tr *trial) move(point sim.Point, previous float64) {
	if !tr.run.Gap {
		point.Gap = 0
	}
	steps := float64(max(point.T, point.Samples))
	tr.set(step, float64(point.T), 0)
	tr.measure("dist2_0", "gap_0", tr.initial, 0, steps*tr.drift)
	cancellation := tr.precision * (1 + tr.instance.Rho) * math.Sqrt(previous)
	distance := math.Sqrt(point.Dist2)
	tr.measure(dist2, gap, theory.Start{Distance2: point.Dist2, Gap: point.Gap}, steps, steps*tr.drift+cancellation+tr.lost*distance)
	if cancellation > 0 {
		tr.lost = min(tr.lost+cancellation/distance, 1)
	}
}

// measure sets a squared distance and a gap, reached in so many steps by an
// iterate that may be off by the given distance.
func (tr *trial) measure(distanceName, gapName string, at theory.Start, steps, off float64) {
	const underflow = 1e-290
	k, relative := tr.setup.Constants, 10*tr.precision*(1+steps)
	squared := off*(2*math.Sqrt(at.Distance2)+off) + tr.precision*steps*tr.peak + underflow
	tr.set(distanceName, at.Distance2, relative*at.Distance2+squared)
	gapError := relative*at.Gap + (k.L+k.Lambda)*squared + underflow
	if tr.drift > 0 { // the equilibrium may sit on a kink, where the gap has a slope
		gapError += tr.setup.GapFloor(at.Distance2) * (1 + off/tr.setup.DistanceFloor())
	}
	tr.set(gapName, at.Gap, gapError)
}

// maxBranches bounds the states of one step of a finite sum.
const maxBranches = 64

// enumerate compares the first steps by summing over every sequence of samples,
// and returns the last step that it covered.
func (tr *trial) enumerate() (int, error) {
	tr.move(sim.Point{Dist2: tr.initial.Distance2, Gap: tr.initial.Gap}, 0)
	tr.compare()
	if _, deploys := tr.run.Method.(sim.Inexact); deploys || tr.instance.Noise == gen.Gaussian {
		return 0, nil
	}
	level, previous := []sim.Outcome{{State: sim.State{X: tr.setup.Start}, Probability: 1}}, tr.initial.Distance2
	t := 0
	for branching := 1; t < min(tr.run.Steps, maxBranches) && len(level)*branching <= maxBranches && !tr.done(); {
		var next []sim.Outcome
		for _, from := range level {
			outcomes, err := sim.Outcomes(tr.run.Problem, tr.run.Method, from.State, tr.instance.Eta)
			if err != nil {
				return t, err
			}
			for _, to := range outcomes {
				to.Probability *= from.Probability
				next = append(next, to)
			}
		}
		point := sim.Point{
			T:     t + 1,
			Dist2: sim.Expect(next, func(s sim.State) float64 { return tr.setup.Distance2(s.Output()) }),
			Gap:   sim.Expect(next, func(s sim.State) float64 { return tr.setup.Gap(s.Output()) }),
		}
		if !(point.Dist2 <= sim.DivergenceLimit*sim.DivergenceLimit) {
			return tr.run.Steps, nil
		}
		tr.move(point, previous)
		tr.compare()
		t, branching, level, previous = t+1, len(next)/len(level), next, point.Dist2
	}
	return t, nil
}

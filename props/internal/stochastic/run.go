package stochastic

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Names of the bounds on whole runs.
const (
	distance    = "distance"
	noiseFloor  = "noise floor"
	finalError  = "final error"
	samples     = "samples"
	deployments = "deployments"
)

const exactRuns = "Runs use the moment recursion on quadratics with at most a ridge, and the method itself where there is no noise."

const (
	// A run is simulated only up to these many samples. They are what a case can afford.
	noiselessBudget, sampledBudget = 512, 256
	// A step that calls a solver costs as much as this many that do not.
	solverCost = 16
	// An exact run is read up to this many samples.
	farthest = 1 << 40
)

// roundings returns how many times a run adds up the rounding that a floor allows for.
func roundings(steps int) float64 { return 1 + float64(steps)/256 }

// linear reports whether the trial's moments follow a linear recursion.
func (t *trial) linear() bool {
	return t.Family == gen.Quadratic && t.Regularizer == gen.Regularizer{Ridge: t.Ridge} && t.stepper() != clipped
}

// affords reports whether a run with the given number of samples is simulated.
func (t *trial) affords(samples int) bool {
	if t.stepper() == stochasticProxPoint && !t.linear() {
		samples *= solverCost
		if t.sampling { // and the solver takes one replica at a time
			samples *= 4
		}
	}
	if t.sampling {
		return samples <= sampledBudget
	}
	return (t.noiseless() || sim.Deterministic(t.method)) && samples <= noiselessBudget
}

// checkGuarantee holds the claim's entry in the table of guarantees to its curve
// and to its plan.
func checkGuarantee(p *check.Pass, t *trial) error {
	name := distance
	if t.guarantee.Of == theory.Gap {
		name = string(theory.Gap)
	}
	if t.guarantee.HasCurve() {
		curve, err := t.guarantee.Curve(t.setting())
		if err == nil {
			err = t.checkCurve(p, curve, name, noiseFloor)
		}
		if err != nil || !t.guarantee.HasPlan() {
			return err
		}
	}
	plan, err := t.guarantee.Plan(t.setting(), t.Target)
	if err != nil {
		return err
	}
	return t.checkPlan(p, plan)
}

// reporting returns the method, with the average that the guarantee is about.
func (t *trial) reporting(schedule theory.Schedule) sim.Method {
	weight := guarantee.Weight(t.guarantee, t.setting(), schedule)
	if weight != nil && t.reweigh != nil {
		weight = t.reweigh(weight)
	}
	return guarantee.Averaged(t.method, weight)
}

// checkCurve compares the expected error along a run with a curve. The bound has
// one name while it falls, and another once it has settled.
func (t *trial) checkCurve(p *check.Pass, curve theory.Curve, falling, settled string) error {
	last, skips := farthest/max(t.Inner, 1), t.schedule == nil && t.Memory == 0
	if !skips { // the curve may be a recursion
		last = t.Steps
	}
	start, floor := curve(0), curve(last)
	claim := expect.Curve{Setup: t.Setup, Of: expect.Named(string(t.guarantee.Of)), At: func(step int) (float64, func(float64) *check.Bound) {
		limit, name := curve(step), falling
		if limit <= 1.001*floor {
			name = settled
		}
		return limit, func(rounding float64) *check.Bound { return p.Decaying(name, rounding, start, floor) }
	}}
	run := t.run(t.reporting(nil))
	if t.affords(t.Steps * max(t.Inner, 1)) {
		if err := t.simulate(p, claim, run); err != nil {
			return err
		}
	}
	if t.sampling || !t.linear() {
		return nil
	}
	if skips && sim.UsesStepSize(t.method) {
		// The first steps, the middle of the decay, and long after it.
		decay := sort.Search(last, func(step int) bool { return curve(step)-floor <= (start-floor)/math.E })
		run.At = slices.Compact([]int{1, 2, 2 + decay, 2 + min(4*decay, last), 2 + min(48*decay, last)})
		run.Steps = slices.Max(run.At)
		if p.Plotting() {
			const points = 48
			for i := range points {
				run.At = append(run.At, 1+(run.Steps-1)/points*i, 1+min(4*decay, last)/points*i)
			}
			run.At = slices.Compact(slices.Sorted(slices.Values(run.At)))
		}
	}
	return t.recur(p, claim, run)
}

// checkPlan compares a plan's cost with its bounds, and the expected error at
// its end with the target.
func (t *trial) checkPlan(p *check.Pass, plan theory.Plan) error {
	method := t.reporting(plan.Schedule)
	if t.revise != nil {
		t.revise(&plan)
	}
	if !t.sampling {
		p.Bound(samples, 0).AtMost(check.NoStep, float64(plan.Schedule.Samples()), plan.SampleBound)
		if t.described.Inner != "" {
			p.Bound(deployments, 0).AtMost(check.NoStep, float64(plan.Schedule.Deployments()), plan.DeploymentBound)
		}
	}
	of := expect.Named(string(t.guarantee.Of))
	claim := expect.Curve{Setup: t.Setup, Of: of, At: func(int) (float64, func(float64) *check.Bound) {
		return t.Target, func(rounding float64) *check.Bound { return p.Bound(finalError, rounding) }
	}}
	run := t.Run(method, guarantee.Steps(plan), plan.Schedule.Deployments())
	run.Every = run.Steps
	switch {
	case run.Steps == 0: // the start is good enough
		p.Bound(finalError, of.FloorAt(t.Setup, t.Target)).AtMost(0, of.At(t.Setup)(t.Start), t.Target)
	case t.affords(cmp.Or(plan.Schedule.Samples(), solverCost*run.Steps)):
		return t.simulate(p, claim, run)
	case t.linear() && !t.sampling:
		return t.recur(p, claim, run)
	}
	return nil
}

// run describes a run on the scenario's own steps and batches.
func (t *trial) run(method sim.Method) sim.Run {
	run := t.Run(method, cmp.Or[sim.Schedule](t.schedule, sim.Constant(t.Step)), t.Steps)
	if t.call != nil {
		run.Batch = t.call.Batch
	}
	return run
}

// recur takes the expected errors of a linear run from its moments.
func (t *trial) recur(p *check.Pass, claim expect.Curve, run sim.Run) error {
	last := run.Schedule.From(run.Steps - 1).Step
	if err := theory.Require(last*t.Alpha >= 1e-12, "steps long enough to tell from rounding", theory.Is("eta", last)); err != nil {
		return err
	}
	return claim.Judge(p, expect.Exact, run, 0)
}

// simulate runs the method itself: once if there is no noise, and otherwise on replicas.
func (t *trial) simulate(p *check.Pass, claim expect.Curve, run sim.Run) error {
	if !t.sampling {
		return claim.Judge(p, expect.Noiseless, run, 0)
	}
	t.streams++
	return claim.Judge(p, expect.Sampled, run, t.streams)
}

// path returns the iterates x₀, x₁, … of a deterministic run.
func (t *trial) path(p *check.Pass) ([][]float64, error) {
	run := t.Run(t.method, sim.Constant(t.Step), t.Steps)
	run.Mean = true
	result, err := sim.Simulate(context.Background(), run)
	if err != nil {
		return nil, err
	}
	if result.Diverged {
		p.Holds("iterates", false, "they overflow")
	}
	iterates := make([][]float64, len(result.Points))
	for i, point := range result.Points {
		iterates[i] = point.Mean
	}
	return iterates, nil
}

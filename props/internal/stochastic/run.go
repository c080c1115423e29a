package stochastic

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// Names of the bounds on whole runs.
const (
	noiseFloor  = "noise floor"
	finalError  = "final error"
	samples     = "samples"
	deployments = "deployments"
)

const exactRuns = "Runs use the moment recursion on quadratics with at most a ridge, and the method itself where there is no noise."

const (
	fewestReplicas, mostReplicas = 32, 1 << 14
	// A run is simulated only up to these many samples. They are what a case can afford.
	noiselessBudget, sampledBudget = 512, 64
	// A step that calls a solver costs as much as this many that do not.
	solverCost = 16
)

// A metric is the error that a rate is about.
type metric string

const (
	distance metric = "distance"
	gap      metric = "gap"
)

func (t *trial) errorAt(m metric, x []float64) float64 {
	if m == gap {
		return t.Gap(x)
	}
	return t.Distance2(x)
}

// floor returns the absolute error of a metric of about the given value.
func (t *trial) floor(m metric, value float64) float64 {
	if m == gap {
		return t.GapFloor(2 * value / (t.Alpha + t.Ridge))
	}
	return t.Distance2Floor(value)
}

// roundings returns how many times a run adds up the rounding that a floor allows for.
func roundings(steps int) float64 { return 1 + float64(steps)/256 }

// linear reports whether the trial's moments follow a linear recursion.
func (t *trial) linear() bool {
	return t.Family == gen.Quadratic && t.Regularizer == gen.Regularizer{Ridge: t.Ridge} && t.Model != clippedModel
}

// affords reports whether a run with the given number of samples is simulated.
func (t *trial) affords(samples int) bool {
	if t.Model == proxPointModel && !t.linear() {
		samples *= solverCost
	}
	if t.sampling {
		return samples <= sampledBudget
	}
	return t.noiseless() && samples <= noiselessBudget
}

// A comparison gives the right side after some deployments, and its bound.
type comparison func(deployments int) (rhs float64, bound boundAt)

// boundAt returns a bound once its floor is known, which depends on how the left
// side is computed.
type boundAt func(floor float64) *check.Bound

// checkRate compares the expected error at a constant step with a rate.
func (t *trial) checkRate(p *check.Pass, m metric, rate theory.Rate) error {
	compare := func(deployments int) (float64, boundAt) {
		rhs, name := rate.At(deployments), string(m)
		if rhs <= 1.001*rate.Floor {
			name = noiseFloor
		}
		return rhs, func(floor float64) *check.Bound { return p.Decaying(name, floor, rate.At(0), rate.Floor) }
	}
	run := t.Run(t.method, sim.Constant(t.Step), t.Steps)
	if t.affords(t.Steps * max(t.Inner, 1)) {
		if err := t.simulate(p, m, run, compare); err != nil {
			return err
		}
	}
	if t.sampling || !t.linear() {
		return nil
	}
	// The first steps, the middle of the decay, and long after it.
	run.At = []int{1, 2}
	for _, decays := range []float64{1, 4, 48} {
		run.At = append(run.At, 2+int(min(decays/rate.Contraction, 1e12/float64(max(t.Inner, 1)))))
	}
	run.At = slices.Compact(run.At)
	run.Steps = slices.Max(run.At)
	return t.recur(m, run, compare)
}

// checkPlan compares a plan's cost with its bounds, and the expected error at
// its end with the target.
func (t *trial) checkPlan(p *check.Pass, m metric, plan theory.Plan) error {
	if t.revise != nil {
		t.revise(&plan)
	}
	if !t.sampling {
		p.Bound(samples, 0).AtMost(check.NoStep, float64(plan.Schedule.Samples()), plan.SampleBound)
		if _, inexact := t.method.(sim.Inexact); inexact {
			p.Bound(deployments, 0).AtMost(check.NoStep, float64(plan.Schedule.Deployments()), plan.DeploymentBound)
		}
	}
	compare := func(int) (float64, boundAt) {
		return t.Target, func(floor float64) *check.Bound { return p.Bound(finalError, floor) }
	}
	run := t.Run(t.method, sim.Staged(plan.Schedule), plan.Schedule.Deployments())
	run.Every = run.Steps
	switch {
	case run.Steps == 0: // the start is good enough
		p.Bound(finalError, t.floor(m, t.Target)).AtMost(0, t.errorAt(m, t.Start), t.Target)
	case t.affords(plan.Schedule.Samples()):
		return t.simulate(p, m, run, compare)
	case t.linear() && !t.sampling:
		return t.recur(m, run, compare)
	}
	return nil
}

// recur takes the expected errors of a linear run from its moments.
func (t *trial) recur(m metric, run sim.Run, compare comparison) error {
	last := run.Schedule.From(run.Steps - 1).Step
	if err := theory.Require(last*t.Alpha >= 1e-12, "steps long enough to tell from rounding", theory.Is("eta", last)); err != nil {
		return err
	}
	run.Gap = m == gap
	result, err := exact.Simulate(context.Background(), run)
	if err != nil {
		return err
	}
	for _, point := range result.Points[1:] {
		lhs := point.Dist2
		if m == gap {
			lhs = point.Gap
		}
		rhs, bound := compare(point.T)
		bound(t.floor(m, rhs)+check.Rounding(rhs)*roundings(point.Samples)).AtMost(float64(point.T), lhs, rhs)
	}
	reportDivergence(result, run, compare)
	return nil
}

// simulate runs the method itself: once if there is no noise, and otherwise on replicas.
func (t *trial) simulate(p *check.Pass, m metric, run sim.Run, compare comparison) error {
	if t.sampling {
		return t.sample(p, m, run, compare)
	}
	run.Mean = true
	result, err := sim.Simulate(context.Background(), run)
	if err != nil {
		return err
	}
	for _, point := range result.Points[1:] {
		rhs, bound := compare(point.T)
		bound(t.floor(m, rhs)*roundings(point.Samples)).AtMost(float64(point.T), t.errorAt(m, point.Mean), rhs)
	}
	reportDivergence(result, run, compare)
	return nil
}

// sample puts the last errors of replicas to the betting test. That test is valid
// under any stopping rule, so a case draws more for as long as it looks like a
// violation: most cases are cheap, and the suspect ones get the power.
func (t *trial) sample(p *check.Pass, m metric, run sim.Run, compare comparison) error {
	rhs, bound := compare(run.Steps)
	run.Finals, run.Every = true, run.Steps
	var finals []float64
	for len(finals) == 0 || len(finals) < mostReplicas && stat.Mean(finals, nil) > rhs {
		run.Replicas, run.Seed = max(len(finals), fewestReplicas), random.Derive(p.Seed(), t.batches)
		t.batches++
		result, err := sim.Simulate(context.Background(), run)
		if err != nil {
			return err
		}
		if result.Diverged {
			reportDivergence(result, run, compare)
			return nil
		}
		for _, replica := range result.Replicas {
			finals = append(finals, t.errorAt(m, replica.X))
		}
	}
	bound(t.floor(m, rhs)).MeanAtMost(float64(run.Steps), finals, rhs)
	return nil
}

// reportDivergence fails a run that ended early, whose last points are missing.
func reportDivergence(result *sim.Result, run sim.Run, compare comparison) {
	if result.Diverged {
		rhs, bound := compare(run.Steps)
		bound(0).AtMost(float64(run.Steps), math.Inf(1), rhs)
	}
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

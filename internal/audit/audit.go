// Package audit holds the iterates that another program logged against the method
// that it was meant to run.
//
// It names no method. From the linear form it recovers the registers that a trace
// does not show, and from each such state it runs the method itself: once if there
// is no noise, to compare the iterates, and otherwise many times, to bet that the
// logged step stands out. It also holds the trace to every bound that applies.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// falseAlarmRate bounds the chance of finding fault with a correct trace. Half of
// it goes to the steps, and half to the bounds.
const falseAlarmRate = check.FalseAlarmRate

// Options name the method that a trace is meant to follow.
type Options struct {
	analysis.Setup

	// Tolerance is a distance by which each iterate may be off, beyond rounding,
	// as when a solver stops early on purpose.
	Tolerance float64
}

// guessesStep reports whether the first step size is left to its default.
func (o Options) guessesStep() bool {
	if o.Schedule == analysis.Constant || o.Schedule == analysis.Decaying {
		o.Schedule = ""
	}
	open, _ := o.LeavesStepOpen()
	return open
}

// An auditor holds a trace against what is expected of it.
type auditor struct {
	*trace
	*analysis.Prospect

	problem *problem.Problem
	penalty sim.Penalty
	traits  sim.Traits
	form    *linear.Evaluator
	scale   float64 // of the numbers that a step computes with, besides the iterates

	tolerance float64
	allowed   allowance
	underWay  bool // the first rows come after the start, so only the iterate is known

	lastStage sim.Stage // which holds from stageFrom on
	stageFrom int
}

// Run audits the trace in a file.
func Run(ctx context.Context, p *problem.Problem, path string, options Options) (*Result, error) {
	if !(options.Tolerance >= 0 && numeric.Finite(options.Tolerance)) {
		return nil, fmt.Errorf("the tolerance is %g, but must be a finite number, 0 or more", options.Tolerance)
	}
	open, invalid := options.LeavesStepOpen()
	spec, err := sim.FindMethod(options.Method)
	if err := cmp.Or(invalid, err); err != nil {
		return nil, err
	}
	t, err := readTrace(path, p.Coordinates(), open && (spec.HasInner() || spec.Traits().UsesStepSize))
	if err != nil {
		return nil, err
	}
	a, err := newAuditor(ctx, p, t, options)
	if err != nil {
		return nil, err
	}
	result := a.describe(options)
	steps, err := a.checkSteps(ctx)
	if err != nil {
		return nil, err
	}
	if a.traits.UsesStepSize && t.runs[0].sizes == nil && options.guessesStep() && statusOf(steps) == Violated {
		return nil, fmt.Errorf("%s does not follow %s at the default step size, %.6g; give the step size that it used", path, options.Method, result.Step)
	}
	others, err := a.checkPromises(ctx)
	if err != nil {
		return nil, err
	}
	result.conclude(steps, others)
	if result.Curve, err = a.curve(ctx); err != nil || result.First == nil {
		return result, err
	}
	result.Advice, err = a.advise(ctx, result.Checks)
	return result, err
}

func newAuditor(ctx context.Context, p *problem.Problem, t *trace, options Options) (*auditor, error) {
	prospect, err := options.Prospect(ctx, p, p.Project(t.at(t.runs[0], 0)), t.longest().sizes)
	if err != nil {
		return nil, err
	}
	a := &auditor{
		trace: t, Prospect: prospect, problem: p, traits: sim.Describe(prospect.Run.Method),
		scale: norm(prospect.Run.Equilibrium), tolerance: options.Tolerance,
	}
	a.penalty, _ = p.Penalty()
	// A step that is not linear keeps no register, and passes on errors as a gradient step does.
	a.form = cmp.Or(a.traits.Linear, sim.Describe(sim.SG{}).Linear).NewEvaluator()
	return a, nil
}

func (a *auditor) describe(options Options) *Result {
	r := &Result{
		Format: 1, Problem: a.problem.Name, Data: a.problem.Data, Trace: a.path, Method: options.Method, Set: options.Set,
		Step: number.Undefined(), Batch: a.Run.Batch, Stored: a.narrow.Name, Runs: len(a.runs), Steps: a.longest().steps(),
	}
	if r.Data != nil {
		r.Sensitivity = &a.problem.Sensitivity
	}
	if stage, err := a.stage(a.longest(), 1); err == nil && a.traits.UsesStepSize {
		r.Step, r.Sizes = number.Float(stage.Step), string(a.Schedule)
	}
	return r
}

// checkSteps first allows only for the rounding of the log. If that fails, it also
// allows for the program's own errors, which may leave too little to tell by.
func (a *auditor) checkSteps(ctx context.Context) ([]Check, error) {
	examine := a.resample
	if a.Noiseless {
		examine = a.replay
	}
	strict, lenient := a.allowances()
	a.allowed = strict
	first, err := examine(ctx)
	a.allowed = lenient
	fault := slices.IndexFunc(first, func(c Check) bool { return c.violated() || c.suspect })
	if err != nil || fault < 0 || lenient == strict {
		return first, err
	}
	second, err := examine(ctx)
	if c := first[fault]; err == nil && c.violated() && statusOf(second) == Inconclusive {
		second[0].Why = fmt.Sprintf("%s could explain why, at step %.0f, %s", lenient.cause, c.Step, c.Why)
		second[0].Status, second[0].suspect = Inconclusive, true
	}
	return second, err
}

func (t *trace) longest() *run {
	return slices.MaxFunc(t.runs, func(a, b *run) int { return a.steps() - b.steps() })
}

// shortest returns the number of steps that all runs reach.
func (t *trace) shortest() int {
	steps := math.MaxInt
	for _, r := range t.runs {
		steps = min(steps, r.steps())
	}
	return steps
}

// inOrder yields each step ≥ 1, in order, with the index of each run that reaches it.
func (t *trace) inOrder(yield func(step, k int) bool) {
	alive := make([]int, len(t.runs))
	for k := range alive {
		alive[k] = k
	}
	for step := 1; len(alive) > 0; step++ {
		alive = slices.DeleteFunc(alive, func(k int) bool { return step > t.runs[k].steps() })
		for _, k := range alive {
			if !yield(step, k) {
				return
			}
		}
	}
}

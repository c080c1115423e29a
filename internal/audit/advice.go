package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// advise looks for a slip in how the audit was asked for. It names a flag's value
// only after the trace has passed with it.
func (a *auditor) advise(ctx context.Context, checks []Check) (string, error) {
	for _, try := range []func(context.Context, []Check) (string, error){a.tryLateRows, a.tryBatch, a.tryTolerance} {
		if advice, err := try(ctx, checks); advice != "" || err != nil {
			return advice, err
		}
	}
	if a.problem.Data != nil && !a.Noiseless && statusOf(checks[:2]) == Violated {
		return "If the program shuffles the rows for each epoch, its batches depend on one another; draw them with replacement for the audit.", nil
	}
	return "", nil
}

// tryLateRows supposes that each row was logged after its step. The start is then
// missing, and a row may have the size of the step that reached it.
func (a *auditor) tryLateRows(ctx context.Context, _ []Check) (string, error) {
	var trials []*auditor
	if len(a.startOf(a.runs[0]).registers) > 1 {
		trials = append(trials, a.withRuns(func(r run) *run { return &r }))
	}
	if sizes := a.longest().sizes; sizes != nil && slices.Min(sizes) < slices.Max(sizes) {
		trials = append(trials, a.withRuns(func(r run) *run {
			if r.steps() < 2 {
				return nil
			}
			r.sizes, r.rounding = r.sizes[1:], r.rounding[:r.steps()]
			return &r
		}))
	}
	for _, trial := range trials {
		trial.underWay = true
		if checks, err := trial.checkSteps(ctx); err != nil {
			return "", err
		} else if statusOf(checks) == Held {
			return "The steps hold if each row was logged after its step. Log a row before each step, so that the first is the start and each has the size of the step that leaves the row.", nil
		}
	}
	return "", nil
}

// withRuns returns an auditor of edited runs, without those that become nil.
func (a *auditor) withRuns(edit func(run) *run) *auditor {
	trial, edited := *a, *a.trace
	trial.trace, edited.runs = &edited, nil
	for _, r := range a.runs {
		if r := edit(*r); r != nil {
			edited.runs = append(edited.runs, r)
		}
	}
	return &trial
}

// tryBatch looks for the batch size that gives the logged variance. Each trial
// measures what is left more closely than the last.
func (a *auditor) tryBatch(ctx context.Context, checks []Check) (string, error) {
	const trials, farthest, largest = 4, 64, 4096
	if !a.traits.Batches || a.Noiseless {
		return "", nil
	}
	prospect, advice := *a.Prospect, ""
	for range trials {
		mean, noise, last := checks[0], checks[1], max(prospect.Run.Batch, 1)
		estimate := float64(last) / max(noise.scatter, 1.0/farthest)
		if power := math.Exp2(math.Round(math.Log2(estimate))); math.Abs(estimate/power-1) < 0.04 {
			estimate = power
		}
		batch := int(math.Round(min(estimate, largest)))
		if noise.violated() && batch == largest && !mean.violated() {
			return "The steps have almost no noise. If the program takes the gradient on all the data, audit it as rgd, or with mean_grad in a method file; otherwise give its --batch.", nil
		} else if !noise.violated() && advice == "" || batch < 1 || batch == last || batch == largest {
			break
		}
		left := min(max(2_000_000/batch, 2*enoughSteps), 20*enoughSteps) // steps, as a large batch is slow to draw
		trial := a.withRuns(func(r run) *run {
			steps := min(r.steps(), left)
			if r.rounding, left = r.rounding[:steps+1], left-steps; steps == 0 {
				return nil
			}
			return &r
		})
		prospect.Run.Batch, trial.Prospect, trial.lastStage.Deployments = batch, &prospect, 0
		var err error
		if checks, err = trial.checkSteps(ctx); err != nil {
			return "", err
		} else if statusOf(checks) == Held {
			advice = fmt.Sprintf("The noise is that of a batch of about %d samples. If the program drew so many for each gradient, give --batch %[1]d.", batch)
		}
	}
	return advice, nil
}

// tryTolerance looks for the least round tolerance at which the trace holds, up
// to the share of the iterates' size that few digits or a default stopping rule may leave.
func (a *auditor) tryTolerance(ctx context.Context, checks []Check) (string, error) {
	loosest, cause := 1e-3, "the program computes or stores its iterates with few digits"
	if a.traits.Solves {
		loosest, cause = 1e-2, "the program's solver stops early on purpose"
	}
	trial, size := *a, 0.0
	for _, r := range a.runs {
		size = max(size, floats.Norm(r.iterates, math.Inf(1))*math.Sqrt(float64(a.dim)))
	}
	for statusOf(checks) == Violated {
		miss := slices.MaxFunc(checks, func(a, b Check) int { return cmp.Compare(a.miss, b.miss) }).miss
		trial.tolerance = roundAbove(max(trial.tolerance, miss/2))
		if !(miss > 0 && trial.tolerance <= loosest*size) {
			return "", nil
		}
		var err error
		if checks, err = trial.checkSteps(ctx); err != nil {
			return "", err
		}
		if feasible := trial.checkFeasible(); feasible.violated() {
			checks = append(checks, feasible)
		}
	}
	if statusOf(checks) != Held {
		return "", nil
	}
	return fmt.Sprintf("Each step is close to the method's. If %s, give --tolerance %.1g.", cause, trial.tolerance), nil
}

// roundAbove returns the least of 1, 2 or 5 times a power of ten that exceeds v.
func roundAbove(v float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{2, 5, 10} {
		if factor*decade > 1.001*v {
			return factor * decade
		}
	}
	return 20 * decade
}

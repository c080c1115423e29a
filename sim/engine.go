package sim

import (
	"context"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Simulate runs a method on independent replicas of a problem, on all
// processors, and averages what it records. The result does not depend on the
// number of workers, and memory does not grow with the number of replicas unless
// the run asks for each one.
//
// Divergence is a result, not an error. A deterministic method runs one replica.
func Simulate(ctx context.Context, run Run) (*Result, error) {
	if err := run.Validate(); err != nil {
		return nil, err
	}
	if run.Replicas == 0 || Deterministic(run.Method) {
		run.Replicas = 1
	}
	width := blockWidth(len(run.Start))
	var total *record
	err := parallel.Fold(ctx, (run.Replicas-1)/width+1, run.Workers,
		func(ctx context.Context, _, index int) (*record, error) {
			return runBlock(ctx, &run, index, min(width, run.Replicas-index*width))
		},
		func(_ int, block *record) error {
			if total == nil {
				total = block
			} else {
				total.add(block)
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return total.result(), nil
}

// blockWidth returns how many replicas advance together: enough to fill the
// vector units, and few enough that a block stays near the first-level cache. It
// depends on the dimension alone, as the random streams must.
func blockWidth(dim int) int { return min(max(2048/dim/32*32, 32), 512) }

// runBlock takes one block of replicas through the whole run.
func runBlock(ctx context.Context, run *Run, index, width int) (*record, error) {
	state := &State{Width: width, X: broadcast(run.Start, width)}
	runner, err := NewRunner(run.Problem, run.Method, state, NewStream(run.Seed, uint64(index)))
	if err != nil {
		return nil, err
	}
	escaped := func() bool { return beyondLimit(vec.SquaredDistance(state.X, run.Start)) }
	rec, err := newRecord(run, width)
	if err != nil {
		return nil, err
	}
	rec.note(0, 0, state.Output())
	var stage Stage
	for t, due := 0, run.NextRecorded(0); t < run.Steps && !rec.diverged; {
		if stage.Deployments == 0 {
			if stage, err = run.StageFrom(t); err != nil {
				return nil, err
			}
		}
		t++
		stage.Deployments--
		if err := runner.Advance(ctx, &stage); err != nil {
			if ctx.Err() != nil || !escaped() {
				return nil, fmt.Errorf("step %d: %w", t, err)
			}
			rec.diverged = true
		} else if t == due {
			rec.note(t, runner.Samples, state.Output())
			due = run.NextRecorded(t)
		} else if t%checkInterval == 0 {
			rec.diverged = escaped()
		}
	}
	rec.finish(state.Output())
	return rec, nil
}

// checkInterval is how many steps may pass between looks for divergence.
const checkInterval = 16

func beyondLimit(distance2 float64) bool { return !(distance2 <= DivergenceLimit*DivergenceLimit) }

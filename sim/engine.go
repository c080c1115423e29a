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
	// Between legs every block is kept, so a leg has as many steps as there are replicas.
	width, leg := blockWidth(len(run.Start)), run.Steps
	var kept []*block
	if shortest := max(drainInterval, run.Replicas); run.Drain != nil && shortest < run.Steps {
		leg, kept = shortest, make([]*block, (run.Replicas-1)/width+1)
	}
	for from := 0; ; from += leg {
		var total *record
		err := parallel.Fold(ctx, (run.Replicas-1)/width+1, run.Workers,
			func(ctx context.Context, _, index int) (_ *record, err error) {
				var b *block
				if from > 0 {
					b = kept[index]
				} else if b, err = newBlock(&run, index, min(width, run.Replicas-index*width)); err != nil {
					return nil, err
				} else if kept != nil {
					kept[index] = b
				}
				return b.advance(ctx, from, min(from+leg, run.Steps))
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
		result := total.result()
		if run.Drain != nil {
			err, result.Points = run.Drain(result.Points), nil
		}
		if err != nil || result.Diverged || from+leg >= run.Steps {
			return result, err
		}
	}
}

// drainInterval is about how many steps pass between calls to a run's Drain.
const drainInterval = 4096

// blockWidth returns how many replicas advance together: enough to fill the
// vector units, and few enough that a block stays near the first-level cache. It
// depends on the dimension alone, as the random streams must.
func blockWidth(dim int) int { return min(max(2048/dim/32*32, 32), 512) }

// A block is some replicas that advance together.
type block struct {
	run    *Run
	state  State
	runner *Runner
	stage  Stage
}

func newBlock(run *Run, index, width int) (b *block, err error) {
	b = &block{run: run, state: State{Width: width, X: broadcast(run.Start, width)}}
	b.runner, err = NewRunner(run.Problem, run.Method, &b.state, NewStream(run.Seed, uint64(index)))
	return b, err
}

// advance takes the block from one step to another, and records the way.
func (b *block) advance(ctx context.Context, from, to int) (*record, error) {
	run, state := b.run, &b.state
	escaped := func() bool { return beyondLimit(vec.SquaredDistance(state.X, run.Start)) }
	rec, err := newRecord(run, state.Width, to-from)
	if err != nil {
		return nil, err
	}
	if from == 0 {
		rec.note(0, 0, state.Output())
	}
	for t, due := from, run.NextRecorded(from); t < to && !rec.diverged; {
		if b.stage.Deployments == 0 {
			if err := run.setStage(&b.stage, t); err != nil {
				return nil, err
			}
		}
		t++
		b.stage.Deployments--
		if err := b.runner.Advance(ctx, &b.stage); err != nil {
			if ctx.Err() != nil || !escaped() {
				return nil, fmt.Errorf("step %d: %w", t, err)
			}
			rec.diverged = true
		} else if t == due {
			rec.note(t, b.runner.Samples, state.Output())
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

package sim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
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

// A blockRun is one block of replicas in progress.
type blockRun struct {
	run     *Run
	state   State
	stepper Stepper
	sample  func(z, y []float64, random *Stream)
	random  *Stream
	z       []float64
	samples int
}

// runBlock takes one block of replicas through the whole run.
func runBlock(ctx context.Context, run *Run, index, width int) (*record, error) {
	_, outcome := run.Problem.Map.Dims()
	b := &blockRun{
		run: run, state: State{Width: width, X: broadcast(run.Start, width)},
		sample: Sampler(run.Problem.Map, width), random: NewStream(run.Seed, uint64(index)),
		z: make([]float64, outcome*width),
	}
	var err error
	if b.stepper, err = run.Method.Start(run.Problem, &b.state); err != nil {
		return nil, err
	}
	rec, err := newRecord(run, width)
	if err != nil {
		return nil, err
	}
	rec.note(0, 0, b.state.Output())
	var stage theory.Stage
	for t, due := 0, run.NextRecorded(0); t < run.Steps && !rec.diverged; {
		if stage.Deployments == 0 {
			if stage, err = run.StageFrom(t); err != nil {
				return nil, err
			}
		}
		t++
		stage.Deployments--
		if err := b.deploy(ctx, stage); err != nil {
			if ctx.Err() != nil || !b.escaped() {
				return nil, fmt.Errorf("step %d: %w", t, err)
			}
			rec.diverged = true
		} else if t == due {
			rec.note(t, b.samples, b.state.Output())
			due = run.NextRecorded(t)
		} else if t%checkInterval == 0 {
			rec.diverged = b.escaped()
		}
	}
	rec.finish(b.state.Output())
	return rec, nil
}

// checkInterval is how many steps may pass between looks for divergence.
const checkInterval = 16

// deploy takes the steps of one deployment.
func (b *blockRun) deploy(ctx context.Context, stage theory.Stage) error {
	steps := 1
	if deployer, ok := b.stepper.(Deployer); ok {
		steps = cmp.Or(stage.Inner, deployer.Deploy())
	}
	for range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if at := b.stepper.Query(stage.Step); at != nil {
			b.sample(b.z, at, b.random)
			b.samples++
		}
		if err := b.stepper.Update(ctx, b.z, stage.Step); err != nil {
			return err
		}
		b.state.Steps++
	}
	return nil
}

func (b *blockRun) escaped() bool { return beyondLimit(vec.SquaredDistance(b.state.X, b.run.Start)) }

func beyondLimit(distance2 float64) bool { return !(distance2 <= DivergenceLimit*DivergenceLimit) }

// Package parallel runs indexed jobs on several goroutines, with an outcome
// that does not depend on how many.
package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// lookahead is how many results per worker may wait for an earlier one.
const lookahead = 4

var errExited = errors.New("parallel: a job ended its goroutine")

// Workers returns how many workers [Fold] and [For] use for n jobs when asked
// for the given number. Zero or less asks for one per processor.
func Workers(n, workers int) int {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return max(1, min(n, workers))
}

// For runs job for each index below n. It is [Fold] without results.
func For(ctx context.Context, n, workers int, job func(ctx context.Context, worker, index int) error) error {
	return Fold(ctx, n, workers,
		func(ctx context.Context, worker, index int) (struct{}, error) {
			return struct{}{}, job(ctx, worker, index)
		},
		func(int, struct{}) error { return nil })
}

// Fold runs job for each index below n, and passes the results to fold in
// index order, on the calling goroutine. Only a few results per worker exist
// at a time, however large n is.
//
// Jobs that run at the same time have different worker numbers, all below
// Workers(n, workers), so a job may use scratch memory kept per worker. Its
// result must not point into that memory.
//
// Fold stops as a plain loop would: at the lowest index whose job or fold
// fails, or when ctx ends. It cancels the remaining jobs, waits for them and
// returns that error. If a job panics, Fold panics with the same value; run
// with one worker to see the job's own stack.
func Fold[T any](ctx context.Context, n, workers int,
	job func(ctx context.Context, worker, index int) (T, error),
	fold func(index int, result T) error,
) error {
	result := func(index int) (T, error) { return job(ctx, 0, index) }
	if workers = Workers(n, workers); workers > 1 {
		p := startPool(ctx, n, workers, job)
		defer p.stop()
		result = p.result
	}
	for index := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		value, err := result(index)
		if err != nil {
			return err
		}
		if err := fold(index, value); err != nil {
			return err
		}
	}
	return nil
}

// A pool runs jobs a bounded distance ahead of the results taken from it.
type pool[T any] struct {
	n, issued int
	indices   chan int
	outcomes  []chan outcome[T] // job i reports to element i mod len(outcomes)
	cancel    context.CancelFunc
	running   sync.WaitGroup
}

type outcome[T any] struct {
	value    T
	err      error
	panicked any
}

func startPool[T any](ctx context.Context, n, workers int, job func(context.Context, int, int) (T, error)) *pool[T] {
	window := min(n, lookahead*workers)
	p := &pool[T]{n: n, indices: make(chan int, window), outcomes: make([]chan outcome[T], window)}
	for i := range p.outcomes {
		p.outcomes[i] = make(chan outcome[T], 1)
	}
	ctx, p.cancel = context.WithCancel(ctx)
	run := func(worker, index int) {
		o := outcome[T]{err: errExited}
		defer func() {
			o.panicked = recover()
			p.outcomes[index%window] <- o
		}()
		if err := ctx.Err(); err != nil {
			o.err = err
			return
		}
		o.value, o.err = job(ctx, worker, index)
	}
	for worker := range workers {
		p.running.Go(func() {
			for index := range p.indices {
				run(worker, index)
			}
		})
	}
	return p
}

// result waits for a job. It must be called with each index in turn.
func (p *pool[T]) result(index int) (T, error) {
	for ; p.issued < p.n && p.issued-index < len(p.outcomes); p.issued++ {
		p.indices <- p.issued
	}
	o := <-p.outcomes[index%len(p.outcomes)]
	if o.panicked != nil {
		panic(o.panicked)
	}
	return o.value, o.err
}

func (p *pool[T]) stop() {
	p.cancel()
	close(p.indices)
	p.running.Wait()
}

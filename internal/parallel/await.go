package parallel

import (
	"context"
	"time"
)

// grace is how long work may go on after its context has ended.
const grace = time.Second

// Await returns the outcome of work that may not heed ctx, such as a user's code.
// Once ctx ends it waits only briefly, and then returns ctx's error and leaves the
// work running, so the work must write no file and share nothing unguarded.
func Await[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan outcome[T], 1)
	go func() {
		o := outcome[T]{err: errExited}
		defer func() { done <- o }()
		o.value, o.err = work()
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
	}
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(grace):
		return none, ctx.Err()
	}
}

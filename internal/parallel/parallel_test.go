package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/parallel"
)

// forEachWorkerCount runs test on a fake clock, and fails if it leaves a
// goroutine behind.
func forEachWorkerCount(t *testing.T, test func(t *testing.T, workers int)) {
	for _, workers := range []int{1, 2, 7} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, workers) })
		})
	}
}

func TestFoldsInOrderWithFewResultsWaiting(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		const n = 500
		var started atomic.Int64
		busy, folded := make([]atomic.Bool, workers), 0
		err := parallel.Fold(t.Context(), n, workers,
			func(_ context.Context, worker, index int) (int, error) {
				started.Add(1)
				assert.False(t, busy[worker].Swap(true), "two jobs share a worker number")
				defer busy[worker].Store(false)
				time.Sleep(time.Second << (index * 7 % 13))
				return index * index, nil
			},
			func(index, square int) error {
				assert.Equal(t, []int{folded, folded * folded}, []int{index, square})
				assert.LessOrEqual(t, int(started.Load())-folded, 4*workers)
				folded++
				return nil
			})
		require.NoError(t, err)
		assert.Equal(t, n, folded)
	})
}

func TestWorkersRunAtTheSameTime(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		start := time.Now()
		require.NoError(t, parallel.For(t.Context(), 70, workers, func(context.Context, int, int) error {
			time.Sleep(time.Second)
			return nil
		}))
		assert.Equal(t, time.Duration(70/workers)*time.Second, time.Since(start))
	})
}

func TestLowestIndexErrorWins(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		err := parallel.For(t.Context(), 100, workers, func(_ context.Context, _, index int) error {
			time.Sleep(time.Duration(100-index) * time.Second)
			if index < 3 {
				return nil
			}
			return fmt.Errorf("job %d", index)
		})
		assert.EqualError(t, err, "job 3")
	})
}

func TestFoldErrorCancelsJobs(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		enough := errors.New("enough")
		err := parallel.Fold(t.Context(), 100, workers,
			func(ctx context.Context, _, index int) (int, error) {
				if index > 0 {
					<-ctx.Done()
				}
				return 0, nil
			},
			func(int, int) error { return enough })
		assert.ErrorIs(t, err, enough)
	})
}

func TestStopsWithItsContext(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := parallel.For(ctx, 1<<30, workers, func(context.Context, int, int) error {
			time.Sleep(time.Second)
			return nil
		})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestPanicReachesTheCaller(t *testing.T) {
	forEachWorkerCount(t, func(t *testing.T, workers int) {
		assert.PanicsWithValue(t, 5, func() {
			_ = parallel.For(t.Context(), 100, workers, func(_ context.Context, _, index int) error {
				if index >= 5 {
					panic(index)
				}
				return nil
			})
		})
	})
}

func TestJobThatEndsItsGoroutineIsAnError(t *testing.T) {
	err := parallel.For(t.Context(), 100, 2, func(context.Context, int, int) error {
		runtime.Goexit()
		return nil
	})
	assert.ErrorContains(t, err, "ended its goroutine")
}

func TestWorkers(t *testing.T) {
	assert.Equal(t, runtime.GOMAXPROCS(0), parallel.Workers(1<<20, 0))
	assert.Equal(t, 3, parallel.Workers(3, 8))
	assert.Equal(t, 1, parallel.Workers(0, 8))
}

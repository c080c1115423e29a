package bench_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Each regularizer binds near the equilibrium of driftingMean.
var scaleRegularizers = []struct {
	name    string
	penalty func(dim int) sim.Penalty
}{
	{"none", func(int) sim.Penalty { return sim.Penalty{} }},
	{"l1", func(int) sim.Penalty { return sim.Penalty{L1: 0.1} }},
	{"ridge", func(int) sim.Penalty { return sim.Penalty{Ridge: 0.1} }},
	{"box", func(dim int) sim.Penalty {
		return sim.Penalty{Lower: slices.Repeat([]float64{-0.5}, dim), Upper: slices.Repeat([]float64{0.5}, dim)}
	}},
	{"ball", func(dim int) sim.Penalty { return sim.Penalty{Radius: math.Sqrt(float64(dim)) / 2} }},
}

// scaleRun returns a run of the named method on one worker. Unlike in the peer
// workloads, the Hessian is dense.
func scaleRun(tb testing.TB, method string, penalty sim.Penalty, dim int) sim.Run {
	problem := driftingMean(dim)
	problem.Loss = sim.Quadratic{Hessian: tabulate(dim, dim, func(i, j float64) float64 { return math.Exp2(-2 * min(math.Abs(i-j), 20)) })}
	if method == "dual-averaging" { // it is undefined without a ridge
		penalty.Ridge = 1
	}
	problem.Regularizer = penalty
	// These only tune the methods, so estimates serve.
	m, err := sim.NewMethod(method, problem, sim.Options{Constants: &theory.Constants{Alpha: 0.59, L: 1.7, GammaBeta: 0.01}})
	if errors.Is(err, theory.ErrHypothesis) {
		tb.Skip(err)
	}
	require.NoError(tb, err)
	return sim.Run{Problem: problem, Method: m, Schedule: sim.Constant(0.1), Start: make([]float64, dim), Workers: 1}
}

// timeSteps reports the time of one step of one replica, set-up included.
func timeSteps(b *testing.B, run sim.Run) {
	var last sim.Point
	for b.Loop() {
		result, err := sim.Simulate(b.Context(), run)
		require.NoError(b, err)
		require.False(b, result.Diverged)
		last = result.Last()
	}
	steps := max(last.Samples, last.T) * run.Replicas
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/step")
}

// BenchmarkScale runs every method with every regularizer, on small and large
// problems.
func BenchmarkScale(b *testing.B) {
	for _, method := range sim.MethodNames() {
		b.Run("method="+method, func(b *testing.B) {
			for _, regularizer := range scaleRegularizers {
				for _, dim := range []int{1, 3, 17, 100, 1000} {
					b.Run(fmt.Sprintf("regularizer=%s/d=%d", regularizer.name, dim), func(b *testing.B) {
						timeReplicas(b, scaleRun(b, method, regularizer.penalty(dim), dim))
					})
				}
			}
		})
	}
}

func timeReplicas(b *testing.B, run sim.Run) {
	for _, run.Replicas = range []int{1, 100, 100_000} {
		if run.Replicas > 1 && sim.Deterministic(run.Method) {
			return
		}
		run.Steps = min(max(2_000_000/(run.Replicas*len(run.Start)), 4), 200)
		b.Run(fmt.Sprint("replicas=", run.Replicas), func(b *testing.B) { timeSteps(b, run) })
	}
}

// BenchmarkGrowth shows that the time of a step depends on neither the length
// of a run nor its number of replicas.
func BenchmarkGrowth(b *testing.B) {
	run := scaleRun(b, "sg", sim.Penalty{L1: 0.1}, 8)
	for _, size := range [][2]int{{500, 4096}, {5000, 4096}, {500, 40960}} {
		run.Steps, run.Replicas = size[0], size[1]
		b.Run(fmt.Sprintf("steps=%d/replicas=%d", run.Steps, run.Replicas), func(b *testing.B) { timeSteps(b, run) })
	}
}

func TestMemoryDoesNotGrowWithReplicas(t *testing.T) {
	const steps, dim = 20, 8
	// The schedule is called from inside the run, so it can look at the heap
	// whenever the number of blocks has doubled.
	liveBytes := func(replicas int) float64 {
		run := scaleRun(t, "sg", sim.Penalty{}, dim)
		run.Steps, run.Replicas, run.Mean = steps, replicas, true
		var stats runtime.MemStats
		blocks := 0
		run.Schedule = sim.ScheduleFunc(func(step int) float64 {
			if step == 0 {
				if blocks++; blocks&(blocks-1) == 0 {
					runtime.GC()
					runtime.ReadMemStats(&stats)
				}
			}
			return 0.1
		})
		_, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		return float64(stats.HeapAlloc)
	}
	few, many := liveBytes(1<<10), liveBytes(1<<19)
	t.Logf("live heap: %.0f bytes with 2¹⁰ replicas, %.0f with 2¹⁹", few, many)
	assert.Less(t, many-few, 100_000.0)
}

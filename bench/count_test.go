package bench_test

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

var everyCount = sync.OnceValues(func() ([]bench.Count, error) { return bench.Measure(context.Background(), bench.Workloads()) })

func TestBaselineIsCurrent(t *testing.T) {
	counts, err := everyCount()
	require.NoError(t, err)
	var got strings.Builder
	require.NoError(t, bench.Write(&got, counts))
	want, err := os.ReadFile("testdata/baseline.txt")
	require.NoError(t, err)
	const hint = "if the change is intended, run make baseline"
	wantLines, gotLines := strings.Split(strings.ReplaceAll(string(want), "\r", ""), "\n"), strings.Split(got.String(), "\n")
	for i := range min(len(wantLines), len(gotLines)) {
		require.Equal(t, wantLines[i], gotLines[i], hint)
	}
	require.Equal(t, len(wantLines), len(gotLines), hint)
}

func TestEveryMethodIsCountedWithinItsBound(t *testing.T) {
	counts, err := everyCount()
	require.NoError(t, err)
	var sampled []string
	for _, c := range counts {
		assert.LessOrEqual(t, c.Ratio, 1.0, c.Name())
		assert.Equal(t, !c.Regularized, c.Exact, c.Name())
		if !c.Exact {
			sampled = append(sampled, c.Method)
		}
	}
	assert.Equal(t, sim.MethodNames(), slices.Compact(sampled))
}

func TestEquilibriaArePlanted(t *testing.T) {
	for _, w := range bench.Workloads() {
		e := experiment(t, w)
		find := e.Run.Problem.Retrain
		if _, seeks := e.Run.Method.(sim.Seeker); seeks {
			find = e.Run.Problem.Optimum
		}
		x, err := find(t.Context(), e.Run.Equilibrium)
		require.NoError(t, err)
		require.InDeltaSlice(t, e.Run.Equilibrium, x, 1e-12, w.Name())
	}
}

func experiment(t *testing.T, w bench.Workload) bench.Experiment {
	t.Helper()
	e, err := w.Experiment()
	require.NoError(t, err)
	return e
}

func cost(t *testing.T, e bench.Experiment) bench.Cost {
	t.Helper()
	c, err := e.Measure(t.Context())
	require.NoError(t, err)
	return c
}

func TestCountInClosedForm(t *testing.T) {
	// The squared distance is 2·0.81ᵗ, which is under 1e-4 from t = 47.
	e := experiment(t, bench.Workload{Method: "repeated-minimization", Kappa: 1, Rho: 0.9, Epsilon: 1e-4})
	assert.Equal(t, bench.Cost{Deployments: 47, Exact: true, Ratio: 1}, cost(t, e))

	e.Run.Start = e.Run.Equilibrium
	assert.Equal(t, bench.Cost{Exact: true}, cost(t, e), "a start at the equilibrium costs nothing")
}

// The accelerated method's gap oscillates, so the first crossing is not the last.
func TestThinnedReadingFindsTheLastCrossing(t *testing.T) {
	workloads, err := bench.Select("none/*sg/kappa=100/rho=0.3")
	require.NoError(t, err)
	for _, w := range workloads {
		e := experiment(t, w)
		got := cost(t, e)
		e.Run.Steps *= 2
		result, err := exact.Simulate(t.Context(), e.Run)
		require.NoError(t, err)
		want := 0
		for _, p := range result.Points {
			if e.Run.Gap && p.Gap > e.Target || !e.Run.Gap && p.Dist2 > e.Target {
				want = p.T + 1
			}
		}
		assert.Equal(t, want, got.Samples, w.Name())
	}
}

func TestHalvingTheStepOfSGRaisesCounts(t *testing.T) {
	workloads, err := bench.Select("sg/sigma=0")
	require.NoError(t, err)
	for _, w := range workloads {
		e := experiment(t, w)
		before := cost(t, e)
		halved := slices.Clone(e.Run.Schedule.(sim.Staged))
		for i := range halved {
			halved[i].Step /= 2
		}
		e.Run.Schedule = halved
		assert.Greater(t, cost(t, e).Samples, before.Samples, w.Name())
	}
}

func TestNoCountWithoutConvergence(t *testing.T) {
	e := experiment(t, bench.Workload{Method: "sg", Kappa: 1, Rho: 0.1, Sigma: 1, Epsilon: 1e-3})
	for step, want := range map[sim.Constant]string{0.5: "did not stay under 0.001", 3: "diverged"} {
		e.Run.Schedule = step
		_, err := e.Measure(t.Context())
		require.ErrorContains(t, err, want)
	}
}

func TestBadWorkloads(t *testing.T) {
	for want, w := range map[string]bench.Workload{
		"unknown method": {Method: "adam", Kappa: 1, Epsilon: 1},
		"kappa >= 1":     {Method: "sg", Kappa: math.NaN(), Epsilon: 1},
		"rho <":          {Method: "asg", Kappa: 1, Rho: 0.9, Epsilon: 1},
		"a box":          {Method: "ftrl", Kappa: 1, Epsilon: 1},
		"not met":        {Method: "rgd", Kappa: 1, Rho: 2, Epsilon: 1},
	} {
		counts, err := bench.Measure(t.Context(), []bench.Workload{w, {Method: "sg", Kappa: 1, Epsilon: 0.1}})
		assert.Len(t, counts, 1, "the sound workload is still counted")
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, w.Name())
	}
}

func TestCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := bench.Measure(ctx, bench.Workloads())
	require.ErrorIs(t, err, context.Canceled)
}

func TestSelect(t *testing.T) {
	all := bench.Workloads()
	for pattern, want := range map[string]int{
		"": len(all), "*": len(all), "BenchmarkSampleComplexity/": len(all),
		"ftrl": 16, "method=ftrl/kappa=1": 8, "eps=0.01/ftrl/kappa=1*": 8, all[7].Name(): 1,
	} {
		selected, err := bench.Select(pattern)
		require.NoError(t, err)
		assert.Len(t, selected, want, pattern)
	}
	for pattern, want := range map[string]string{"sgd": "no workload matches", "asg/rho=0.9": "no workload matches", "[": "syntax error"} {
		_, err := bench.Select(pattern)
		require.ErrorContains(t, err, want)
	}
}

func TestWrittenCountsKeepEveryDigit(t *testing.T) {
	for _, samples := range []int{0, 7, 999, 1000, 123_456_789_012} {
		var text bytes.Buffer
		require.NoError(t, bench.Write(&text, []bench.Count{{Workload: bench.Workloads()[0], Cost: bench.Cost{Samples: samples}}}))
		reader := benchfmt.NewReader(&text, "counts")
		var got []float64
		for reader.Scan() {
			if result, ok := reader.Result().(*benchfmt.Result); ok {
				value, _ := result.Value("samples")
				got = append(got, value)
			}
		}
		assert.Equal(t, []float64{float64(samples)}, got)
		assert.Equal(t, "exact", reader.Units().Get("samples", "assume").Value)
	}
}

func TestAMethodFileIsCounted(t *testing.T) {
	write := func(name, update string) string {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte("[method]\nname = 'sg'\nstate = { x = 'x0' }\nupdate = ['"+update+"']"), 0o666))
		return path
	}
	count := func(pattern, method string) ([]bench.Count, error) {
		workloads, err := bench.Select(pattern, method)
		require.NoError(t, err)
		return bench.Measure(t.Context(), workloads)
	}
	builtIn, err := count("none/kappa=10", "sg")
	require.NoError(t, err)
	typed, err := count("kappa=10", write("my sg.toml", "x = x - eta*grad(x)"))
	require.NoError(t, err)
	require.Len(t, typed, len(builtIn), "without a proximal step, it has no regularized workload")
	for i, c := range typed {
		builtIn[i].Ratio = 0 // no guarantee names it, whatever it calls itself
		assert.Equal(t, builtIn[i].Cost, c.Cost, c.Name())
		assert.Contains(t, c.Name(), "method=my_sg/")
	}

	_, err = count("none/kappa=1/rho=0.1/sigma=0/eps=0.01", write("idle.toml", "x = x - 0*eta*grad(x)"))
	require.ErrorContains(t, err, "did not stay under")
	_, err = bench.Select("", write("bad.toml", "x = x*x"))
	require.ErrorContains(t, err, "bad.toml:4:")
}

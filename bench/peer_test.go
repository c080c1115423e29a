package bench_test

import (
	"fmt"
	"math"
	"path"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// A peerWorkload is a job that tuned Python programs also run. All its data is
// synthetic. docs/performance.md compares the times.
type peerWorkload struct {
	name, unit string
	prepare    func(testing.TB) peerJob

	// The peers' checksum, and how far Monte Carlo scatter or a solver may move it.
	checksum, tolerance float64
}

// A peerJob does a workload once, and says how many units of work that was.
type peerJob func(workers int) (checksum float64, units int)

var peerWorkloads = []peerWorkload{
	{"sg-gaussian/d=2", "step", peerGaussian(2, "sg", nil), 0.0315, 0.03},
	{"sg-gaussian/d=8", "step", peerGaussian(8, "sg", nil), 0.1053, 0.02},
	{"sg-gaussian/d=32", "step", peerGaussian(32, "sg", nil), 0.4217, 0.01},
	{"heavy-ball/d=2", "step", peerGaussian(2, "heavy-ball", halfMomentum), 0.0540, 0.03},
	{"heavy-ball/d=8", "step", peerGaussian(8, "heavy-ball", halfMomentum), 0.1856, 0.02},
	{"heavy-ball/d=32", "step", peerGaussian(32, "heavy-ball", halfMomentum), 0.7417, 0.01},
	{"derivative-free/d=2", "step", peerPricing(2), 0.1917, 0.03},
	{"derivative-free/d=8", "step", peerPricing(8), 5.188, 0.02},
	{"derivative-free/d=32", "step", peerPricing(32), 37.15, 0.01},
	{"sg-logistic/d=11", "step", peerLogisticSG, 0.1064, 0.02},
	{"rrm-logistic/d=11", "round", peerRetraining, 1.771497333, 1e-9},
	{"basins/d=2", "trajectory", peerBasins, 5.483503686, 1e-9},
	{"fuzz/d=4", "instance", peerFuzz, 1, 0},
}

var halfMomentum = map[string]float64{"beta": 0.5}

// BenchmarkPeer times each workload on one worker, as the peers are timed.
func BenchmarkPeer(b *testing.B) {
	for _, w := range peerWorkloads {
		b.Run("work="+w.name+"/impl=loopcheck", func(b *testing.B) { w.measure(b, 1) })
	}
}

// BenchmarkTyped times sg-gaussian with the method read from a file.
func BenchmarkTyped(b *testing.B) {
	for _, dim := range []int{2, 8, 32} {
		for _, method := range []string{"sg", "testdata/sg.toml"} {
			w := peerWorkload{unit: "step", prepare: peerGaussian(dim, method, nil)}
			b.Run(fmt.Sprintf("d=%d/method=%s", dim, path.Base(method)), func(b *testing.B) { w.measure(b, 1) })
		}
	}
}

// BenchmarkWorkers shows what a second worker gains.
func BenchmarkWorkers(b *testing.B) {
	for _, w := range peerWorkloads {
		if w.unit == "round" { // each round needs the one before
			continue
		}
		for _, workers := range []int{1, 2} {
			b.Run(fmt.Sprintf("work=%s/workers=%d", w.name, workers), func(b *testing.B) { w.measure(b, workers) })
		}
	}
}

func (w peerWorkload) measure(b *testing.B, workers int) {
	job, checksum, units := w.prepare(b), 0.0, 0
	for b.Loop() {
		checksum, units = job(workers)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*units), "ns/"+w.unit)
	b.ReportMetric(checksum, "checksum")
}

func TestChecksumsAgreeWithThePeers(t *testing.T) {
	for _, w := range peerWorkloads {
		t.Run(w.name, func(t *testing.T) {
			checksum, _ := w.prepare(t)(0)
			t.Logf("checksum %.10g", checksum)
			assert.InEpsilon(t, w.checksum, checksum, w.tolerance)
		})
	}
}

func tabulate(rows, columns int, entry func(i, j float64) float64) [][]float64 {
	table := make([][]float64, rows)
	for i := range table {
		table[i] = make([]float64, columns)
		for j := range table[i] {
			table[i][j] = entry(float64(i), float64(j))
		}
	}
	return table
}

// driftingMean is the loss |x − z|²/2 on a Gaussian whose mean follows the
// decision through a dense matrix.
func driftingMean(dim int) sim.Problem {
	identity := tabulate(dim, dim, func(i, j float64) float64 { return max(1-math.Abs(i-j), 0) })
	return sim.Problem{
		Loss: sim.Quadratic{Hessian: identity},
		Map: sim.Location{
			Mean:     tabulate(1, dim, func(_, j float64) float64 { return math.Sin(1 + j) })[0],
			Feedback: tabulate(dim, dim, func(i, j float64) float64 { return math.Cos(1+i+2*j+i*j) / float64(2*dim) }),
			Scale:    identity,
		},
	}
}

func peerGaussian(dim int, name string, set map[string]float64) func(testing.TB) peerJob {
	return func(tb testing.TB) peerJob {
		problem := driftingMean(dim)
		problem.Regularizer = sim.Penalty{L1: 0.1}
		method, err := sim.NewMethod(name, problem, sim.Options{Set: set})
		require.NoError(tb, err)
		return meanSquaredDistance(tb, sim.Run{
			Problem: problem, Method: method, Schedule: sim.Decaying{Scale: 2, Offset: 4},
			Start: slices.Repeat([]float64{1}, dim), Steps: 500, Replicas: 4096,
		})
	}
}

// peerPricing sets prices in [0, 3] against a demand that falls with each.
func peerPricing(dim int) func(testing.TB) peerJob {
	return func(tb testing.TB) peerJob {
		problem := driftingMean(dim)
		loss, demand := problem.Loss.(sim.Quadratic), problem.Map.(sim.Location)
		for i := range dim {
			demand.Mean[i] += 4
			demand.Feedback[i][i]--
		}
		loss.OutcomeHessian = tabulate(dim, dim, func(_, _ float64) float64 { return 0 })
		problem.Loss, problem.Regularizer = loss, sim.Penalty{Lower: make([]float64, dim), Upper: slices.Repeat([]float64{3}, dim)}
		method, start := sim.DerivativeFree{Delta: 1}, slices.Repeat([]float64{1}, dim)
		optimum, err := problem.Optimum(tb.Context(), start)
		require.NoError(tb, err)
		return meanSquaredDistance(tb, sim.Run{
			Problem: problem, Method: method, Schedule: method.Steps(2, 4), Start: start, Equilibrium: optimum, Steps: 500, Replicas: 4096,
		})
	}
}

// meanSquaredDistance returns the job whose checksum is the squared distance to
// the run's Equilibrium, by default the problem's, averaged over steps and replicas.
func meanSquaredDistance(tb testing.TB, run sim.Run) peerJob {
	if run.Equilibrium == nil {
		var err error
		run.Equilibrium, err = run.Problem.Equilibrium(tb.Context(), nil)
		require.NoError(tb, err)
	}
	return func(workers int) (float64, int) {
		run.Workers = workers
		result, err := sim.Simulate(tb.Context(), run)
		require.NoError(tb, err)
		sum := 0.0
		for _, point := range result.Points[1:] {
			sum += point.Dist2
		}
		return sum / float64(run.Steps), run.Steps * run.Replicas
	}
}

const (
	peerExamples = 18357
	peerFeatures = 11
	peerRidge    = 1000.0 / peerExamples
)

// peerClassification is strategic classification of quasi-random examples.
func peerClassification(tb testing.TB) sim.Problem {
	primes := [peerFeatures]float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31}
	features := tabulate(peerExamples, peerFeatures, func(i, j float64) float64 {
		return math.Mod((i+1)*math.Sqrt(primes[int(j)]), 1)
	})
	truth := tabulate(1, peerFeatures, func(_, j float64) float64 { return math.Cos(j + 1) })[0]
	labels := make([]float64, peerExamples)
	for i, example := range features {
		const intercept = peerFeatures - 1
		threshold := example[intercept]
		for j, u := range example {
			example[j] = math.Sqrt(3) * (2*u - 1)
		}
		example[intercept] = 1
		if threshold < 1/(1+math.Exp(-floats.Dot(example, truth))) {
			labels[i] = 1
		}
	}
	data, err := sim.NewStrategic(features, labels, []float64{0: 2, 5: 2, 7: 2, peerFeatures - 1: 0})
	require.NoError(tb, err)
	return sim.Problem{Loss: sim.Logistic{Ridge: peerRidge}, Map: data}
}

func peerLogisticSG(tb testing.TB) peerJob {
	return meanSquaredDistance(tb, sim.Run{
		Problem: peerClassification(tb), Method: sim.SG{}, Schedule: sim.Decaying{Scale: 1 / peerRidge, Offset: 200},
		Start: make([]float64, peerFeatures), Steps: 2000, Replicas: 1024,
	})
}

func peerRetraining(tb testing.TB) peerJob {
	origin := make([]float64, peerFeatures)
	run := sim.Run{Problem: peerClassification(tb), Method: sim.RepeatedMinimization{}, Start: origin, Steps: 20, Finals: true}
	return func(int) (float64, int) {
		result, err := sim.Simulate(tb.Context(), run)
		require.NoError(tb, err)
		x := result.Replicas[0].X
		return floats.Dot(x, x), run.Steps
	}
}

func peerBasins(tb testing.TB) peerJob {
	model, err := symbolic.New(symbolic.Definition{
		Risk:   "(x1 - tanh(2*y1 + y2/2))^2/2 + (x2 - tanh(2.2*y2 - 0.3*y1) - 0.1)^2/2",
		Domain: [][2]float64{{-2, 2}, {-2, 2}},
	})
	require.NoError(tb, err)
	const side = 128
	starts := make([][]float64, side*side)
	for cell := range starts {
		starts[cell] = []float64{(float64(cell/side)+0.5)/32 - 2, (float64(cell%side)+0.5)/32 - 2}
	}
	return func(workers int) (float64, int) {
		ends, err := flow.Flow{Risk: model, FirstStep: 0.01, Workers: workers}.Ends(tb.Context(), starts, 20)
		require.NoError(tb, err)
		sum := 0.0
		for i := 8; i < side; i += 16 {
			for j := 8; j < side; j += 16 {
				end := ends[i*side+j]
				require.NoError(tb, end.Err)
				height := end.X[0] + 2*end.X[1]
				sum += height * height
			}
		}
		return sum / 64, len(starts)
	}
}

// A deviation is an instance of |G(X) − G(Y)| ≤ |B| |A| |X − Y| for G(x) = W − BAx.
type deviation struct {
	A, B, W, X, Y []float64
}

func peerFuzz(tb testing.TB) peerJob {
	const dim = 4
	// The climb that follows the random cases builds and checks instances too.
	var instances atomic.Int64
	claim := &check.Claim[deviation]{
		Info: check.Info{ID: "deviation", Evidence: check.Exact},
		Family: func(d *check.Draw) deviation {
			draw := func(name string, n int) []float64 { return d.Vector(name, n, -1, 1) }
			return deviation{draw("A", dim*dim), draw("B", dim*dim), draw("w", dim), draw("x", dim), draw("y", dim)}
		},
		Run: func(p *check.Pass, c deviation) error {
			instances.Add(1)
			a, b := mat.NewDense(dim, dim, c.A), mat.NewDense(dim, dim, c.B)
			gradient := func(x []float64) []float64 {
				g := times(c.B, times(c.A, x))
				return floats.SubTo(g, c.W, g)
			}
			p.Bound("deviation", 1e-12).AtMost(0,
				floats.Distance(gradient(c.X), gradient(c.Y), 2), spectralNorm(b)*spectralNorm(a)*floats.Distance(c.X, c.Y, 2))
			return nil
		},
	}
	return func(workers int) (float64, int) {
		report, err := check.Verify(tb.Context(), []check.Checker{claim}, check.Config{Cases: 5000, Workers: workers})
		require.NoError(tb, err)
		require.Equal(tb, check.Held, report.Claims[0].Status)
		return 1, int(instances.Swap(0))
	}
}

// times multiplies x by a square matrix stored row by row.
func times(a, x []float64) []float64 {
	product := make([]float64, len(x))
	for i := range product {
		product[i] = floats.Dot(a[i*len(x):][:len(x)], x)
	}
	return product
}

// spectralNorm uses an SVD, as the same property does in Python.
func spectralNorm(a *mat.Dense) float64 {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDNone) {
		return math.NaN()
	}
	return svd.Values(nil)[0]
}

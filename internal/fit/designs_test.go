package fit

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
)

var logs = flag.Int("logs", 40, "simulated logs for each design")

// A design says how a loop of 30 deployments, of 100 rows with unit noise, is run.
type design struct {
	name    string
	decided float64 // the share that the independent prototype decided

	dim           int      // 0 is 2
	slope         *float64 // G is this multiple of I; nil draws it
	atRest        bool     // the start is the equilibrium, and not of deviation 3
	dither        float64
	probes, pairs int // pairs at ±1, after the retraining or in its place

	student               bool
	shocks, memory, curve float64
	drift                 func(level float64, t int, random *sim.Stream) float64
}

func randomWalk(level float64, _ int, random *sim.Stream) float64 {
	return level + 0.1*random.NormFloat64()
}

func exponential(_ float64, t int, _ *sim.Stream) float64 { return 0.1 * math.Pow(1.15, float64(t)) }

var designs = []design{
	{name: "retraining", decided: 0.50},
	{name: "retraining in 5 dimensions", decided: 0.05, dim: 5},
	{name: "retraining from rest", decided: 0.15, atRest: true},
	{name: "retraining, then four probes", decided: 0.82, probes: 2},
	{name: "dither", decided: 0.89, dither: 0.5},
	{name: "dither, Student noise", decided: 0.92, dither: 0.5, student: true},
	{name: "dither in 5 dimensions", decided: 0.36, dither: 0.5, dim: 5},
	{name: "dither, shocks", decided: 0.17, dither: 0.5, shocks: 0.2},
	{name: "unit root", dim: 1, slope: new(1.0), atRest: true},
	{name: "linear drift", slope: new(0.0), atRest: true, drift: func(level float64, _ int, _ *sim.Stream) float64 { return level + 0.3 }},
	{name: "random walk, 30 pairs", decided: 1, slope: new(0.0), pairs: 30, drift: randomWalk},
	{name: "exponential drift, 15 pairs", decided: 0.49, dim: 1, slope: new(0.0), pairs: 15, drift: exponential},
}

// A world answers deployments, and logs them.
type world struct {
	design
	*Log

	g            dense.Matrix
	level, state []float64
	random       *sim.Stream
}

func (d design) newWorld(seed uint64) *world {
	n := cmp.Or(d.dim, 2)
	w := &world{d, newLog(n), dense.New(n, n), make([]float64, n), make([]float64, n), sim.NewStream(seed, 0)}
	if d.slope != nil {
		w.g.AddDiagonal(*d.slope)
		return w
	}
	w.random.Normals(w.g.Data)
	radius := 0.2 + 0.7*w.random.Float64()
	if w.random.IntN(2) == 0 {
		radius = 1.1 + 0.3*w.random.Float64()
	}
	w.g = w.g.Scaled(radius / spectrum.Radius(w.g))
	return w
}

func (w *world) normals(deviation float64) []float64 {
	v := make([]float64, w.g.Rows)
	w.random.Normals(v)
	floats.Scale(deviation, v)
	return v
}

func (w *world) answer(y []float64) []float64 {
	mean, rows := w.normals(w.shocks), dense.New(100, len(y))
	for i := range mean {
		if w.drift != nil {
			w.level[i] = w.drift(w.level[i], w.decisions.Rows, w.random)
		}
		w.state[i] = w.memory*w.state[i] + (1-w.memory)*(dense.Dot(w.g.Row(i), y)+w.curve*math.Hypot(1, y[i]))
		mean[i] += w.level[i] + w.state[i]
	}
	w.random.Normals(rows.Data)
	if w.student {
		sim.Student{Degrees: 3}.Fill(rows.Data, 1, w.random)
	}
	for _, row := range rows.ToRows() {
		floats.Add(row, mean)
	}
	return w.deploy(y, rows.ToRows()...)
}

// answerPair deploys two decisions in random order, and returns the mean outcome.
func (w *world) answerPair(pair ...[]float64) []float64 {
	first := w.random.IntN(2)
	mean := w.answer(pair[first])
	floats.Add(mean, w.answer(pair[1-first]))
	floats.Scale(0.5, mean)
	return mean
}

func (w *world) probe(center, v []float64) []float64 {
	return w.answerPair(floats.AddTo(slices.Clone(v), center, v), floats.SubTo(slices.Clone(v), center, v))
}

func (d design) simulate(seed uint64) *world {
	w := d.newWorld(seed)
	y := w.normals(3)
	if d.atRest {
		clear(y)
	}
	if w.paired = d.pairs > 0; w.paired {
		for k := range d.pairs {
			y = w.probe(y, dense.Scalar(len(y), 1).Row(k%len(y)))
		}
		return w
	}
	for range 30 {
		floats.Add(y, w.normals(d.dither))
		y = w.answer(y)
	}
	for range d.probes {
		w.probe(y, w.estimate(dense.Scalar(len(y), 1)).leastVaried()[0])
	}
	return w
}

func (w *world) fit(t *testing.T) *Result {
	r, err := Fit(w.Log, nil)
	require.NoError(t, err)
	return r
}

// covers reports whether the confidence set holds the true G.
func (w *world) covers(r *Result) bool {
	if r.Feedback == nil {
		return true
	}
	set := r.estimate.confidenceSet()
	errors := set.center.Clone()
	errors.AddBlock(0, 0, -1, w.g)
	solved := errors.Transposed()
	if !set.shape.Solve(solved) {
		return false
	}
	for i, row := range solved.Transposed().ToRows() {
		if dense.Dot(row, errors.Row(i)) > set.deviations[i]*set.deviations[i] {
			return false
		}
	}
	return true
}

func TestCoverageAndPower(t *testing.T) {
	for _, d := range designs {
		t.Run(d.name, func(t *testing.T) {
			var covered, decided, wrong float64
			count := float64(*logs)
			for seed := range uint64(*logs) {
				w := d.simulate(seed)
				r, radius := w.fit(t), spectrum.Radius(w.g)
				if w.covers(r) {
					covered++
					assert.True(t, float64(r.Radius[0]) <= radius && radius <= float64(r.Radius[1]), "seed %d: %g is not in %v", seed, radius, r.Radius)
				}
				if r.Verdict != CannotTell {
					decided++
				}
				if r.Verdict == Converges && radius >= 1 || r.Verdict == DoesNotConverge && radius <= 1 {
					wrong++
				}
			}
			t.Logf("covered %.1f%%, decided %.1f%%, wrong %.1f%%", 100*covered/count, 100*decided/count, 100*wrong/count)
			assert.GreaterOrEqual(t, covered/count, 0.95)
			assert.LessOrEqual(t, wrong/count, 0.01)
			// Five points, or three standard errors where the logs are few.
			assert.GreaterOrEqual(t, decided/count, d.decided-max(0.05, 1.5/math.Sqrt(count)))
		})
	}
}

func TestAWrongModelGetsNoVerdict(t *testing.T) {
	for why, d := range map[string]design{
		"memory":   {dither: 0.5, memory: 0.5},
		"curved":   {slope: new(0.0), dither: 2, curve: 0.3},
		"memory o": {dim: 1, slope: new(1.5), pairs: 15, memory: 0.5},
	} {
		found := 0
		for seed := range uint64(20) {
			if r := d.simulate(seed).fit(t); r.Verdict == CannotTell && strings.Contains(r.Why, why) {
				found++
			}
		}
		assert.GreaterOrEqual(t, found, 16, why)
	}
}

// From rest, retraining hides its own response. The advised pairs must reveal it, drift or no drift.
func TestFollowingTheAdviceDecides(t *testing.T) {
	decided := 0
	for seed := range uint64(*logs) {
		w := design{atRest: true}.simulate(seed)
		r := w.fit(t)
		w.Log, w.drift = newLog(2), randomWalk
		w.paired = true
		for range 2 { // the second advice knows how near 1 the radius is
			for range min(r.Repeats, 50) {
				for pair := range slices.Chunk(r.Next, 2) {
					w.answerPair(pair...)
				}
			}
			r = w.fit(t)
		}
		if r.Verdict != CannotTell {
			decided++
			assert.Equal(t, spectrum.Radius(w.g) < 1, r.Verdict == Converges, "seed %d", seed)
		}
	}
	t.Log("decided", decided)
	assert.Greater(t, decided, *logs*2/3)
}

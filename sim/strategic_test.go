package sim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/sim"
)

// applicants returns rows with an intercept, under each kind of response.
func (m maker) applicants(n int, shift float64) []*sim.Strategic {
	truth, features, labels := m.vector(1), make([][]float64, n), make([]float64, n)
	shifts := slices.Repeat([]float64{shift}, m.dim)
	shifts[m.dim-1] = 0
	for i := range features {
		features[i] = m.vector(1)
		features[i][m.dim-1] = 1
		labels[i] = floats.Dot(truth, features[i]) + 2*m.NormFloat64()
	}
	labels[0], labels[1] = 0, 1
	rows, err := sim.NewStrategic(features, labels, shifts)
	if err != nil {
		panic(err)
	}
	return []*sim.Strategic{rows, rows.ByScore(0), rows.ByScore(1)}
}

func TestStrategicDerivativesMatchDifferences(t *testing.T) {
	for seed := range 10 {
		m := newMaker(seed)
		for _, rows := range m.applicants(300, 0.7) {
			p := sim.Problem{Loss: sim.Logistic{Ridge: 0.1, FreeIntercept: true}, Map: rows}
			closed, err := p.Population()
			require.NoError(t, err)
			sum, err := plain(p).Population()
			require.NoError(t, err)
			x, y := m.vector(1), m.vector(1)
			want, got := make([]float64, m.dim*m.dim), make([]float64, m.dim*m.dim)
			sim.Sensitivity(want, sum, x, y)
			sim.Sensitivity(got, closed, x, y)
			assert.InDeltaSlice(t, want, got, 1e-7)

			optimum, err := p.Optimum(t.Context(), x)
			require.NoError(t, err)
			slope := fd.Gradient(nil, func(x []float64) float64 { return sum.Value(x, x) }, optimum, &fd.Settings{Formula: fd.Central})
			assert.Less(t, floats.Norm(slope, 2), 1e-7)
		}
	}
}

func TestStrategicSamplesComeFromTheSupport(t *testing.T) {
	const width = 40
	m := newMaker(3)
	for _, rows := range m.applicants(10, 0.7) {
		y, z := m.vector(1), make([]float64, (m.dim+1)*width)
		var block []float64
		for _, v := range y {
			block = append(block, slices.Repeat([]float64{v}, width)...)
		}
		rows.Sampler(width)(z, block, sim.NewStream(1, 0))
		for k := range width {
			drawn := make([]float64, m.dim+1)
			for i := range drawn {
				drawn[i] = z[i*width+k]
			}
			assert.True(t, slices.ContainsFunc(rows.Support(y), func(a sim.Atom) bool { return floats.EqualApprox(a.Outcome, drawn, 1e-14) }))
		}
	}
}

func TestRetrainingWithAFreeInterceptFromAFarStart(t *testing.T) {
	for seed := range 60 {
		m := newMaker(seed)
		for _, rows := range m.applicants(20+m.IntN(400), m.decades(-2, 2)) {
			p := sim.Problem{Loss: sim.Logistic{Ridge: m.decades(-4, 0), FreeIntercept: true}, Map: rows}
			y := m.vector(m.decades(-1, 2))
			x, err := p.Retrain(t.Context(), y)
			require.NoError(t, err, "seed %d", seed)
			sum, err := plain(p).Population()
			require.NoError(t, err)
			g := make([]float64, m.dim)
			sum.Gradient(g, x, y)
			require.Less(t, floats.Norm(g, math.Inf(1)), 1e-7, "seed %d", seed)
		}
	}
}

func TestProxPointOnASampleWithAFreeIntercept(t *testing.T) {
	for seed := range 20 {
		m := newMaker(seed)
		p := sim.Problem{Loss: sim.Logistic{Ridge: 0.5, FreeIntercept: true}, Map: m.applicants(30, 0.5)[2], Regularizer: m.penalty(1, 0.5)}
		start := m.vector(1)
		p.Prox(start, 1)
		last := func(p sim.Problem) []float64 {
			result, err := sim.Simulate(t.Context(), sim.Run{
				Problem: p, Method: sim.StochasticProxPoint{}, Schedule: sim.Constant(0.7), Start: start, Steps: 5, Mean: true,
			})
			require.NoError(t, err)
			return result.Last().Mean
		}
		general := p
		general.Loss = plainLoss{p.Loss}
		assert.InDeltaSlice(t, last(general), last(p), 1e-8, "seed %d", seed)
	}
}

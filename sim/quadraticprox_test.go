package sim_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
)

func manyCoordinates(seed, dim int, condition float64) sim.Problem {
	m := newMaker(seed)
	m.dim = dim
	return sim.Problem{
		Loss:        m.quadratic(1, condition),
		Map:         sim.Location{Mean: m.vector(1), Feedback: m.rows(dim, 0.1/float64(dim)), Scale: m.rows(dim, 0.3)},
		Regularizer: m.penalty(1, 1),
	}
}

func TestSweepsOverABlockAgreeWithNewtonsMethod(t *testing.T) {
	for seed := range 40 {
		m := newMaker(seed)
		p := manyCoordinates(seed, 2+m.IntN(20), m.decades(0, 3))
		run := sim.Run{Problem: p, Method: sim.StochasticProxPoint{}, Schedule: sim.Constant(m.decades(-3, 1)), Start: make([]float64, p.Dim()), Steps: 3, Replicas: 32, Mean: true}
		p.Prox(run.Start, 1)
		swept, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		run.Problem.Loss = plainLoss{p.Loss}
		solved, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		require.InDeltaSlice(t, solved.Last().Mean, swept.Last().Mean, 1e-11, "seed %d", seed)
	}
}

func BenchmarkProxPointWithL1(b *testing.B) {
	p := manyCoordinates(1, 200, 10)
	p.Regularizer = sim.Penalty{L1: 0.1}
	run := sim.Run{Problem: p, Method: sim.StochasticProxPoint{}, Schedule: sim.Constant(0.05), Start: make([]float64, 200), Steps: 10, Replicas: 1000, Workers: 1}
	for b.Loop() {
		_, err := sim.Simulate(b.Context(), run)
		require.NoError(b, err)
	}
}

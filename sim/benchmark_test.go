package sim_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
)

// Claims make thousands of tiny runs, so these measure little but set-up.
func BenchmarkSetUp(b *testing.B) {
	m := maker{rand.New(rand.NewPCG(1, 1)), 4}
	p := m.finiteProblems()[0]
	p.Regularizer = sim.Penalty{L1: 0.1}
	x, z := m.vector(1), m.vector(1)
	run := sim.Run{Problem: p, Method: sim.SG{}, Schedule: sim.Constant(0.1), Start: x, Steps: 1, Equilibrium: z}
	for _, bench := range []struct {
		name string
		call func() error
	}{
		{"Simulate", func() error { _, err := sim.Simulate(b.Context(), run); return err }},
		{"Step", func() error { _, err := sim.Step(p, sim.SG{}, sim.State{X: x}, z, 0.1); return err }},
		{"Outcomes", func() error { _, err := sim.Outcomes(p, sim.SG{}, sim.State{X: x}, 0.1); return err }},
		{"Retrain", func() error { _, err := p.Retrain(b.Context(), x); return err }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				if err := bench.call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRetrainLargeData(b *testing.B) {
	m := maker{rand.New(rand.NewPCG(1, 1)), 11}
	p := sim.Problem{Loss: sim.Logistic{Ridge: 0.01}, Map: m.strategic(120_000, 0.5)}
	for b.Loop() {
		_, err := sim.Simulate(b.Context(), sim.Run{Problem: p, Method: sim.RepeatedMinimization{}, Start: make([]float64, m.dim), Steps: 25})
		require.NoError(b, err)
	}
}

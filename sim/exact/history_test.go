package exact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

func slowLine(memory float64) sim.Problem {
	return sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1}}}, Map: sim.Location{Mean: []float64{3}, Feedback: [][]float64{{-2}}}, Memory: memory,
	}
}

func TestMemoryAndWindowByHand(t *testing.T) {
	for _, test := range []struct {
		memory float64
		window int
		want   []float64
	}{
		{0.5, 1, []float64{0, 3, 0, 1.5, 0.75}}, // p is 0, 1.5, 0.75, 1.125
		{0, 3, []float64{0, 3, 0, 1, 1.0 / 3}},  // the means are 0, 1.5, 1, 4/3
		{0.5, 2, []float64{0, 3, 1.5, 0, 0.75}}, // p is 0, 1.5, 1.5, 0.75
	} {
		run := sim.Run{Problem: slowLine(test.memory), Method: sim.Pooled{Method: sim.RepeatedMinimization{}, Window: test.window}, Start: []float64{0}, Steps: 4, Mean: true}
		result, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		for i, point := range result.Points {
			assert.InDelta(t, test.want[i], point.Mean[0], 1e-12, "%+v", test)
		}
	}
}

func TestHistoryHasTheSameMeansByBothRoutes(t *testing.T) {
	p := slowLine(0.7)
	p.Regularizer = sim.Penalty{Ridge: 0.5}
	for _, method := range []sim.Method{
		sim.SG{}, sim.RGD{}, sim.ASG{Modulus: 0.5}, sim.FTRL{Alpha: 1}, sim.StochasticProxPoint{},
		sim.Inexact{Inner: sim.ASG{Modulus: 1}, Steps: 3}, sim.Inexact{Inner: sim.RGD{}, Steps: 2},
		sim.Pooled{Method: sim.ProxPoint{}, Window: 4}, sim.Averaged{Method: sim.Pooled{Method: sim.RepeatedMinimization{}, Window: 3}},
	} {
		run := sim.Run{Problem: p, Method: method, Schedule: sim.Constant(0.3), Start: []float64{5}, Equilibrium: []float64{6.0 / 7}, Steps: 12, Every: 6, Replicas: 3, Mean: true}
		sampled, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		moments, err := exact.Simulate(t.Context(), run)
		require.NoError(t, err)
		for i, point := range moments.Points {
			assert.InDelta(t, point.Mean[0], sampled.Points[i].Mean[0], 1e-10, "%#v", method)
		}
	}
}

// Feedback −ρ is stable exactly while ρ < (1 + w)/(1 − w).
func TestMemoryStabilizesAnOvershoot(t *testing.T) {
	step, err := exact.StepOf(slowLine(1.0/3), sim.RepeatedMinimization{}, 0, 1)
	require.NoError(t, err)
	assert.InDelta(t, 1, step.Radius(), 1e-12)
}

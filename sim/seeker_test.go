package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// byHand starts a method on one replica, whose outcomes the test supplies.
func byHand(t *testing.T, p sim.Problem, m sim.Method, start []float64) (*sim.State, sim.Stepper) {
	state := &sim.State{Width: 1, X: slices.Clone(start), Random: sim.NewStream(0, 0)}
	stepper, err := m.Start(p, state)
	require.NoError(t, err)
	return state, stepper
}

func outcomeAt(p sim.Problem, y, noise []float64) []float64 {
	z := make([]float64, len(noise))
	p.Map.(sim.Location).MeanAt(z, y)
	return floats.AddTo(z, z, noise)
}

func TestSeekersMatchTheReference(t *testing.T) {
	compared := 0
	for _, in := range fieldInstances(t) {
		if in.Optimum == nil {
			continue
		}
		compared++
		p, n := in.problem(t), len(in.X0)

		descent := in.PerfGD
		state, stepper := byHand(t, p, sim.PerfGD{Delta: descent.First[0][0] - in.X0[0]}, in.X0)
		for i, iterate := range slices.Concat(slices.Repeat([][]float64{in.X0}, n), descent.Iterates) {
			require.NoError(t, stepper.Update(t.Context(), outcomeAt(p, stepper.Query(descent.Eta), descent.Errors[i]), descent.Eta))
			assertReference(t, iterate, state.X, in.Name+": perfgd")
		}

		staged := in.TwoStage
		state, stepper = byHand(t, p, sim.TwoStage{Delta: staged.Deployments[0][0]}, make([]float64, n))
		for i, y := range staged.Deployments {
			assertReference(t, y, stepper.Query(1), in.Name+": a probe")
			require.NoError(t, stepper.Update(t.Context(), staged.Rows[i], 1))
		}
		assertReference(t, staged.X, state.X, in.Name+": two-stage")

		free := in.DerivativeFree
		p.Regularizer = sim.Penalty{Lower: slices.Repeat([]float64{-free.Box}, n), Upper: slices.Repeat([]float64{free.Box}, n)}
		method := sim.DerivativeFree{Delta: free.Delta}
		steps := method.Steps(spectrum.Extremes(dense.FromRows(in.RiskHessian)))
		state, stepper = byHand(t, p, method, in.X0)
		for i, u := range free.Directions {
			eta := steps.From(free.First + i - 1).Step
			y := floats.AddScaledTo(stepper.Query(eta), state.X, free.Delta, u)
			require.NoError(t, stepper.Update(t.Context(), outcomeAt(p, y, free.Noise[i]), eta))
			assertReference(t, free.Iterates[i], state.X, in.Name+": derivative-free")
		}
	}
	assert.Equal(t, 5, compared)
}

// pricing has the loss |x|²/2 − xᵀz. Its optimum is (1.6, 2).
func pricing(deviation float64) sim.Problem {
	return sim.Problem{
		Loss:        sim.Quadratic{Hessian: [][]float64{{1, 0}, {0, 1}}, OutcomeHessian: [][]float64{{0, 0}, {0, 0}}},
		Map:         sim.Location{Mean: []float64{7, 4.4}, Feedback: [][]float64{{-2, 0.5}, {0, -0.8}}, Scale: [][]float64{{deviation, 0}, {0, deviation}}},
		Regularizer: sim.Penalty{Lower: []float64{0, 0}, Upper: []float64{5, 5}},
	}
}

func TestSeekersReachTheOptimumInBatches(t *testing.T) {
	p := pricing(0.3)
	hessian, _ := p.RiskHessian()
	for _, name := range seekers {
		m, err := sim.NewMethod(name, p, sim.Options{})
		require.NoError(t, err)
		result, err := sim.Simulate(t.Context(), sim.Run{
			Problem: p, Method: m, Schedule: m.(sim.Seeker).Steps(spectrum.Extremes(dense.FromRows(hessian))),
			Start: []float64{0, 0}, Equilibrium: []float64{1.6, 2}, Steps: 1000, Every: 1000, Batch: 4, Replicas: 100, Mean: true,
		})
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{1.6, 2}, result.Last().Mean, 0.05, name)
		assert.Less(t, result.Last().Dist2, 0.2, name)
		assert.Equal(t, []int{1000, 4000}, []int{result.Last().Deployments, result.Last().Samples}, name)
	}
}

func TestSeekersAreRefusedWhereTheyAreNotDefined(t *testing.T) {
	free, echo := pricing(0), pricing(0)
	free.Regularizer, echo.Map = nil, sim.Echo{Dim: 2}
	for want, c := range map[string]struct {
		name    string
		problem sim.Problem
		options sim.Options
	}{
		"box or a ball": {"derivative-free", free, sim.Options{}},
		"an outcome":    {"perfgd", echo, sim.Options{}},
		"delta > 0":     {"two-stage", free, sim.Options{Set: map[string]float64{"delta": 0}}},
		"inner method":  {"inexact-rm", free, sim.Options{Inner: "perfgd"}},
	} {
		_, err := sim.NewMethod(c.name, c.problem, c.options)
		require.ErrorIs(t, err, theory.ErrHypothesis)
		assert.ErrorContains(t, err, want)
	}
	for _, m := range []sim.Method{sim.PerfGD{Delta: 1}, sim.DerivativeFree{Delta: 1}, sim.TwoStage{Delta: 1}} {
		_, err := sim.Step(pricing(0), m, sim.State{X: []float64{1, 1}, Steps: 3}, []float64{1, 1}, 0.1)
		assert.ErrorIs(t, err, theory.ErrHypothesis, "%T", m)
	}
}

// equilibriumMethods names the built-in methods that seek an equilibrium.
func equilibriumMethods() []string {
	return slices.DeleteFunc(sim.MethodNames(), func(name string) bool { return slices.Contains(seekers, name) })
}

var seekers = []string{"perfgd", "derivative-free", "two-stage"}

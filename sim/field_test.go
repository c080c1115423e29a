package sim_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A fieldInstance is a general quadratic with values that were computed independently.
type fieldInstance struct {
	Name          string
	Game          bool
	H, B, Q, A, C [][]float64
	Slope         []float64 `json:"c"`
	SmallQ        float64   `json:"q"` // or it would be read as Q
	Mu, X0        []float64

	Eta, Alpha, L, Gb, Sigma2 float64
	Equilibrium               []float64
	RiskHessian               [][]float64 `json:"risk_hessian"`
	Optimum                   *struct {
		X    []float64
		Risk float64
	}
	Minibatch *struct {
		B     float64
		Dist2 map[int]float64
	}
	PerfGD *struct {
		Eta      float64
		First    [][]float64 `json:"first_deployments"`
		Errors   [][]float64 `json:"mean_errors"`
		Iterates [][]float64
	}
	DerivativeFree *struct {
		Box, Delta                  float64
		Directions, Noise, Iterates [][]float64
		First                       int `json:"first_t"`
	} `json:"derivative_free"`
	TwoStage *struct {
		Deployments, Rows [][]float64
		X                 []float64
	} `json:"two_stage"`
}

func fieldInstances(t *testing.T) []fieldInstance {
	var file struct{ Instances []fieldInstance }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "reference/field.json"), &file))
	return slices.DeleteFunc(file.Instances, func(in fieldInstance) bool { return in.Game })
}

func (in fieldInstance) problem(t *testing.T) sim.Problem {
	scale, err := sim.Root(in.C)
	require.NoError(t, err)
	return sim.Problem{
		Loss: sim.Quadratic{Hessian: in.H, Coupling: in.B, OutcomeHessian: in.Q, OutcomeSlope: in.Slope},
		Map:  sim.Location{Mean: in.Mu, Feedback: in.A, Scale: scale},
	}
}

func assertReference(t *testing.T, want, got []float64, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	for i := range want {
		assert.InDelta(t, want[i], got[i], 1e-9*math.Abs(want[i])+1e-12, name)
	}
}

func TestGeneralQuadraticMatchesTheReference(t *testing.T) {
	for _, in := range fieldInstances(t) {
		p := in.problem(t)
		c, err := p.Constants()
		require.NoError(t, err)
		assertReference(t, []float64{in.Alpha, in.L, in.Gb, in.Sigma2}, []float64{c.Alpha, c.L, c.GammaBeta, c.Sigma2}, in.Name)
		equilibrium, err := exact.Equilibrium(p)
		require.NoError(t, err)
		assertReference(t, in.Equilibrium, equilibrium, in.Name)
		hessian, _ := p.RiskHessian()
		assertReference(t, slices.Concat(in.RiskHessian...), slices.Concat(hessian...), in.Name)
		if in.Optimum != nil {
			x, err := p.Optimum(t.Context(), in.X0)
			require.NoError(t, err)
			risk, err := p.Population()
			require.NoError(t, err)
			assertReference(t, append(in.Optimum.X, in.Optimum.Risk), append(x, risk.Value(x, x)), in.Name)
		}
	}
}

// A batch of b divides the covariance by b.
func TestGeneralQuadraticHasExactMoments(t *testing.T) {
	for _, in := range fieldInstances(t) {
		if in.Minibatch == nil {
			continue
		}
		for _, row := range in.C {
			for j := range row {
				row[j] /= in.Minibatch.B
			}
		}
		run := sim.Run{Problem: in.problem(t), Method: sim.SG{}, Schedule: sim.Constant(in.Eta), Start: in.X0, Equilibrium: in.Equilibrium, Steps: 100}
		result, err := exact.Simulate(t.Context(), run)
		require.NoError(t, err)
		for _, step := range []int{1, 10, 100} {
			assertReference(t, []float64{in.Minibatch.Dist2[step]}, []float64{result.Points[step].Dist2}, in.Name)
		}

		run.Replicas, run.Steps = 20_000, 10
		for _, run.Method = range []sim.Method{sim.SG{}, sim.StochasticProxPoint{}} {
			expected, err := exact.Simulate(t.Context(), run)
			require.NoError(t, err)
			sampled, err := sim.Simulate(t.Context(), run)
			require.NoError(t, err)
			assert.InEpsilon(t, expected.Last().Dist2, sampled.Last().Dist2, 0.05, in.Name)
		}
	}
}

func TestGeneralQuadraticOnBlocks(t *testing.T) {
	for _, in := range fieldInstances(t) {
		loss := in.problem(t).Loss.(sim.Quadratic)
		loss.Offset = 3
		value, block, single := make([]float64, 1), make([]float64, len(in.X0)), make([]float64, len(in.X0))
		loss.Values(1)(value, in.X0, in.Mu)
		loss.Gradients(1)(block, in.X0, in.Mu)
		loss.Gradient(single, in.X0, in.Mu)
		assertReference(t, append(single, loss.Value(in.X0, in.Mu)), append(block, value...), in.Name)
	}
}

package field

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

type (
	matrix = [][]float64
	// errorsAndBounds are keyed by the step.
	errorsAndBounds struct{ Dist2, Bound map[int]float64 }
)

// A reference is a general quadratic with values that were computed independently.
// Package sim matches its constants, optimum and iterates.
type reference struct {
	Name                string
	Game                bool
	H, B, Q, A, C       matrix
	Slope               []float64 `json:"c"`
	Factor              float64   `json:"q"`
	Mu, X0, Equilibrium []float64
	Eta                 float64

	RetrainingRadius float64                             `json:"retraining_radius"`
	RGDLipschitz     float64                             `json:"rgd_lipschitz"`
	Retraining       *struct{ W, Radius, Bound float64 } `json:"memory_retraining"`
	Minibatch        *struct {
		B int
		errorsAndBounds
	}
	Greedy, Lazy *struct {
		K0, J0 float64
		errorsAndBounds
	}
	Averaged *struct {
		V                  matrix
		Constant, Decaying map[int]matrix
	}
	State []struct {
		W, C         float64
		Drift, Mean0 []float64
		errorsAndBounds
	}
	Optimum *struct{ Lz, Gamma, Distance float64 }

	problem   sim.Problem
	constants theory.Constants
}

func eachReference(t *testing.T, test func(*testing.T, reference)) {
	var file struct{ Instances []reference }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "reference/field.json"), &file))
	for _, r := range slices.DeleteFunc(file.Instances, func(r reference) bool { return r.Game }) {
		scale, err := sim.Root(r.C)
		require.NoError(t, err)
		r.problem = sim.Problem{
			Loss: sim.Quadratic{Hessian: r.H, Coupling: r.B, OutcomeHessian: r.Q, OutcomeSlope: r.Slope},
			Map:  sim.Location{Mean: r.Mu, Feedback: r.A, Scale: scale},
		}
		r.constants, err = r.problem.Constants()
		require.NoError(t, err)
		t.Run(r.Name, func(t *testing.T) { test(t, r) })
	}
}

func near(t *testing.T, want, got float64, what ...any) {
	t.Helper()
	assert.InDelta(t, want, got, 1e-9*math.Abs(want)+1e-12, what...)
}

func (r reference) run(method sim.Method, schedule sim.Schedule, steps int) sim.Run {
	return sim.Run{Problem: r.problem, Method: method, Schedule: schedule, Steps: steps, Start: r.X0, Equilibrium: r.Equilibrium}
}

// curve returns the table's bound on a run.
func (r reference) curve(t *testing.T, id string, run sim.Run) (theory.Curve, error) {
	facts := theory.ExactFacts(r.constants)
	facts.Memory = run.Problem.Memory
	s, distance := guarantee.Setting(facts, run), floats.Distance(run.Start, r.Equilibrium, 2)
	s.Start.Distance2 = distance * distance
	i := slices.IndexFunc(s.Guarantees(), func(g theory.Guarantee) bool { return g.ID == id })
	require.GreaterOrEqual(t, i, 0, id)
	return s.Guarantees()[i].Curve(s)
}

func TestRunsAndBoundsMatchTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.Greedy == nil {
			return
		}
		c := r.constants
		batched, h := r.run(sim.SG{}, sim.Constant(r.Eta), 1000), c.Alpha-c.GammaBeta
		batched.Batch = r.Minibatch.B
		lazy := r.run(sim.Inexact{Inner: sim.SG{}, Steps: 1}, sim.Varying{
			Within: func(_, j int) float64 { return 1 / (c.Alpha * (float64(j+1) + r.Lazy.J0)) }, Inner: func(t int) int { return t + 1 },
		}, 50)
		for id, test := range map[string]struct {
			run  sim.Run
			want errorsAndBounds
		}{
			"sg-contraction": {batched, r.Minibatch.errorsAndBounds},
			"greedy-deploy":  {r.run(sim.SG{}, sim.Decaying{Scale: 1 / h, Offset: 1 + r.Greedy.K0}, 1000), r.Greedy.errorsAndBounds},
			"lazy-deploy":    {lazy, r.Lazy.errorsAndBounds},
		} {
			result, err := exact.Simulate(t.Context(), test.run)
			require.NoError(t, err)
			curve, err := r.curve(t, id, test.run)
			require.NoError(t, err)
			require.NotEmpty(t, test.want.Dist2)
			for step, want := range test.want.Dist2 {
				near(t, want, result.Points[step].Dist2, id)
				if id == "lazy-deploy" { // the reference has the sharper form for quadratics
					assert.GreaterOrEqual(t, curve(step), test.want.Bound[step]*(1-1e-9))
				} else {
					near(t, test.want.Bound[step], curve(step), id)
				}
			}
		}

		// That form adds, as squares, the table's bounds without noise and from the equilibrium.
		bound, noiseless, settled := math.Pow(floats.Distance(r.X0, r.Equilibrium, 2), 2), r, lazy
		noiseless.constants.Sigma2, settled.Start = 0, r.Equilibrium
		for k := 1; k <= 50; k++ {
			round := sim.Varying{Within: lazy.Schedule.(sim.Varying).Within, Inner: func(int) int { return k }}
			lazy.Schedule, settled.Schedule = round, round
			shrink, _ := noiseless.curve(t, "lazy-deploy", lazy)
			noise, _ := r.curve(t, "lazy-deploy", settled)
			bound = shrink(1)/shrink(0)*bound + noise(1)
			if want, listed := r.Lazy.Bound[k]; listed {
				near(t, want, bound, "lazy")
			}
		}
	})
}

func TestContractionsMatchTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		step, err := exact.StepOf(r.problem, sim.RGD{}, 0, r.Eta)
		require.NoError(t, err)
		near(t, r.RGDLipschitz, spectrum.Norm(dense.FromRows(step.Matrix)))
		r.constants.Sigma2 = 0
		lag, err := theory.StateOneStep(r.constants, 0, r.Eta, theory.Lag{Decision: 1})
		require.NoError(t, err)
		near(t, r.Factor, lag.Decision)

		for memory, want := range map[float64]float64{0: r.RetrainingRadius, r.Retraining.W: r.Retraining.Radius} {
			r.problem.Memory = memory
			step, err = exact.StepOf(r.problem, sim.RepeatedMinimization{}, 0, 1)
			require.NoError(t, err)
			near(t, want, step.Radius(), memory)
		}
		r.problem.Memory = r.Retraining.W
		curve, err := r.curve(t, "memory-retraining", r.run(sim.RepeatedMinimization{}, nil, 2))
		if r.Retraining.Bound >= 1 {
			require.ErrorIs(t, err, theory.ErrHypothesis)
			return
		}
		near(t, r.Retraining.Bound, math.Sqrt(curve(2)/curve(1)))
	})
}

func TestMemoryMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		for _, state := range r.State {
			if floats.Norm(state.Drift, 1) > 0 {
				continue
			}
			// The population starts as if it had responded to the p with μ + Ap = mean0.
			a, n := dense.FromRows(r.A), len(r.X0)
			gram, _ := a.Times(a.Transposed()).Inverse()
			lagged, lead := make([]float64, n), make([]float64, n)
			a.Transposed().Times(gram).Apply(lagged, floats.SubTo(make([]float64, len(r.Mu)), state.Mean0, r.Mu))
			dense.FromRows(r.B).Times(a).Apply(lead, floats.SubTo(make([]float64, n), lagged, r.Equilibrium))
			lag := theory.Lag{Decision: floats.Distance(r.X0, r.Equilibrium, 2), Population: floats.Norm(lead, 2)}

			r.problem.Memory = state.W
			step, err := exact.StepOf(r.problem, sim.SG{}, 0, r.Eta)
			require.NoError(t, err)
			size := len(step.Offset) // without memory, the state is the decision alone
			transition, mean, covariance := dense.FromRows(step.Matrix), slices.Concat(r.X0, lagged)[:size], dense.New(size, size)
			for k := 1; k <= 100; k++ {
				transition.Apply(mean, slices.Clone(mean))
				floats.Add(mean, step.Offset)
				covariance = transition.Times(covariance).Times(transition.Transposed())
				covariance.AddBlock(0, 0, 1, dense.FromRows(step.Covariance))
				lag, err = theory.StateOneStep(r.constants, state.W, r.Eta, lag)
				require.NoError(t, err)
				if want, listed := state.Dist2[k]; listed { // the lagged decision is random too
					got := math.Pow(floats.Distance(mean[:n], r.Equilibrium, 2), 2)
					for i := range n {
						got += covariance.Row(i)[i]
					}
					near(t, want, got, k)
					near(t, state.Bound[k], lag.Decision*lag.Decision, k)
				}
			}

			if state.W == 0 {
				continue
			}
			noiseless := r
			noiseless.constants.Sigma2 = 0
			curve, err := noiseless.curve(t, "memory-sg", r.run(sim.SG{}, sim.Constant(r.Eta), 1))
			require.NoError(t, err)
			near(t, state.C, 1-math.Sqrt(curve(1)/curve(0)))
		}
	})
}

func TestAveragedCovarianceMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.Averaged == nil {
			return
		}
		// The directions e_i + e_j determine a symmetric matrix.
		for pair := range len(r.X0) * len(r.X0) {
			u, i, j := make([]float64, len(r.X0)), pair/len(r.X0), pair%len(r.X0)
			u[i]++
			u[j]++
			along := func(v matrix) float64 { return v[i][i] + 2*v[i][j] + v[j][j] }
			limit, _ := limitingSpread(r.problem, u, mistake{})
			near(t, along(r.Averaged.V), limit*limit)
			for power, wants := range map[float64]map[int]matrix{0: r.Averaged.Constant, 0.75: r.Averaged.Decaying} {
				spreads, err := averagedSpreads(r.run(sim.SG{}, powerSteps(r.Eta, power), 1000), u)
				require.NoError(t, err)
				for step, want := range wants {
					near(t, along(want), spreads[step-1]*spreads[step-1], power)
				}
			}
		}
	})
}

func TestOptimumMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.Optimum == nil {
			return
		}
		optimum, err := r.problem.Optimum(t.Context(), r.X0)
		require.NoError(t, err)
		near(t, r.Optimum.Lz*r.Optimum.Gamma, lzGamma(r.problem, r.Equilibrium, optimum))
		near(t, r.Optimum.Distance, floats.Distance(optimum, r.Equilibrium, 2))
	})
}

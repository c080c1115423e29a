package field

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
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
	Eta, Rho, Ell       float64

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
	Optimum *struct {
		Lz, Gamma, Distance float64
		RiskAtEquilibrium   float64 `json:"risk_at_equilibrium"`
		DistanceBound       float64 `json:"distance_bound"`
		ExcessBound         float64 `json:"excess_bound"`
	}
	TwoStage *struct {
		Deployments, Rows matrix
		MuHat             []float64 `json:"mu_hat"`
		AHat              matrix    `json:"A_hat"`
		Excess, Bound     float64
	} `json:"two_stage"`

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
		frozen := r.constants
		frozen.GammaBeta = 0
		lag, err = theory.StateOneStep(frozen, 0, r.Eta, theory.Lag{Decision: 1})
		require.NoError(t, err)
		near(t, r.Ell, lag.Decision)
		near(t, r.Rho, r.constants.Rho())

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

// stated returns the right side of the bound in one of the catalog's claim files, at
// the reference's constants and any others.
func (r reference) stated(t *testing.T, name string, others map[string]float64) float64 {
	text, err := files.ReadFile("claims/" + name + ".toml")
	require.NoError(t, err)
	var file struct{ Claim struct{ Bound string } }
	require.NoError(t, toml.Unmarshal(text, &file))
	c := r.constants
	values := map[string]float64{
		"alpha": c.Alpha, "gamma_beta": c.GammaBeta, "rho": c.Rho(), "sigma2": c.Sigma2, "ridge": 0, "eta": r.Eta,
		"dist2_0": vec.SquaredDistance(r.X0, r.Equilibrium), "dist2": 0, "dist2_opt": 0, "excess_risk": 0,
	}
	maps.Copy(values, others)
	bound, err := formula.ParseCondition(file.Claim.Bound, formula.NewScope(slices.Collect(maps.Keys(values))...))
	require.NoError(t, err)
	return bound.Operands()[1].At(values)
}

func TestClaimFilesMatchTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.Greedy == nil {
			return
		}
		for step, want := range r.Minibatch.Bound {
			near(t, want, r.stated(t, "minibatch", map[string]float64{"t": float64(step), "b": float64(r.Minibatch.B)}), "minibatch")
		}
		for step, want := range r.Greedy.Bound {
			near(t, want, r.stated(t, "greedy-deploy", map[string]float64{"t": float64(step), "k0": r.Greedy.K0}), "greedy")
		}
		bound := vec.SquaredDistance(r.X0, r.Equilibrium)
		for k := 1; k <= 50; k++ {
			bound = r.stated(t, "lazy-deploy-quadratic", map[string]float64{"t": float64(k), "K": 1, "j0": r.Lazy.J0, "dist2_prev": bound})
			if want, listed := r.Lazy.Bound[k]; listed {
				near(t, want, bound, "lazy")
			}
		}
	})
}

// optimum returns the performative optimum, and the risk as the claims measure it.
func (r reference) optimum(t *testing.T) (x []float64, risk func([]float64) float64) {
	x, err := r.problem.Optimum(t.Context(), r.X0)
	require.NoError(t, err)
	setup := gen.Setup{Problem: r.problem}
	setup.Risk, err = r.problem.Population()
	require.NoError(t, err)
	return x, performativeRisk(&setup)
}

func TestOptimumMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.Optimum == nil {
			return
		}
		want := r.Optimum
		optimum, risk := r.optimum(t)
		near(t, want.Distance, floats.Distance(optimum, r.Equilibrium, 2))
		near(t, want.RiskAtEquilibrium, risk(r.Equilibrium))

		force := gen.LzGamma(r.problem, r.Equilibrium, optimum)
		near(t, want.Gamma, spectrum.Norm(dense.FromRows(r.A)))
		near(t, want.Lz, force/want.Gamma)
		given := map[string]float64{"Lz_gamma": force}
		near(t, want.DistanceBound, math.Sqrt(r.stated(t, "optimum-distance", given)))
		near(t, want.ExcessBound, r.stated(t, "optimum-excess-risk", given))
	})
}

func TestTwoStageMatchesTheReference(t *testing.T) {
	eachReference(t, func(t *testing.T, r reference) {
		if r.TwoStage == nil {
			return
		}
		want, responds, origin := r.TwoStage, responseOf(r.problem), make([]float64, len(r.X0))
		delta := want.Deployments[0][0]
		w, err := startWalker(r.problem, sim.TwoStage{Delta: delta}, origin)
		require.NoError(t, err)
		var misses matrix
		for k, row := range want.Rows {
			require.InDeltaSlice(t, want.Deployments[k], w.Query(1), 0)
			require.NoError(t, w.Update(t.Context(), row, 1))
			misses = append(misses, floats.SubTo(make([]float64, len(row)), row, responds.meanAt(want.Deployments[k])))
		}
		fit := misfitOf(misses, origin, delta)
		for i, mean := range want.MuHat {
			near(t, mean, r.Mu[i]+fit.mean[i], "mean")
			for j, slope := range want.AHat[i] {
				near(t, slope, r.A[i][j]+fit.slope.Row(i)[j], "slope")
			}
		}

		optimum, risk := r.optimum(t)
		hessian, _ := r.problem.RiskHessian()
		least, _ := spectrum.Extremes(dense.FromRows(hessian))
		near(t, want.Excess, risk(w.X)-risk(optimum), "excess")
		near(t, want.Bound, responds.excessBound(fit, w.X, least, mistake{}), "bound")
	})
}

package exact_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

var routes = []func(context.Context, sim.Run) (*sim.Result, error){sim.Simulate, exact.Simulate}

// skewed has every feature that the recursion must handle, and finite noise.
var skewed = sim.Problem{
	Loss: sim.Quadratic{Hessian: [][]float64{{3, 1}, {1, 2}}, Offset: 100},
	Map: sim.Location{
		Mean: []float64{1, -2}, Feedback: [][]float64{{0.1, -0.08}, {0.05, 0.12}}, Scale: [][]float64{{0.5}, {-1}},
		Noise: sim.Discrete{Atoms: [][]float64{{0}, {3}}, Weights: []float64{0.7, 0.3}},
	},
	Regularizer: sim.Penalty{Ridge: 0.5, Origin: []float64{3, -7}},
}

type halving struct{}

func (halving) At(t int, _ float64) float64 { return math.Ldexp(1, -t) }

// paths returns the moments of the output over every path of a run.
func paths(t *testing.T, run sim.Run) sim.Point {
	outcomes := []sim.Outcome{{State: sim.State{X: run.Start}, Probability: 1}}
	inexact, _ := run.Method.(sim.Inexact)
	inner := max(inexact.Steps, 1)
	for step := range run.Steps * inner {
		var next []sim.Outcome
		for _, from := range outcomes {
			if step%inner == 0 {
				from.Deployed = nil
			}
			branches, err := sim.Outcomes(run.Problem, run.Method, from.State, run.Schedule.From(step/inner).Step)
			require.NoError(t, err)
			for _, branch := range branches {
				branch.Probability *= from.Probability
				next = append(next, branch)
			}
		}
		outcomes = next
	}
	gap, err := run.Problem.Gap(run.Equilibrium)
	require.NoError(t, err)
	point := sim.Point{Gap: sim.Expect(outcomes, func(s sim.State) float64 { return gap(s.Output()) })}
	for i, center := range run.Equilibrium {
		point.Mean = append(point.Mean, sim.Expect(outcomes, func(s sim.State) float64 { return s.Output()[i] }))
		point.Dist2 += sim.Expect(outcomes, func(s sim.State) float64 { return (s.Output()[i] - center) * (s.Output()[i] - center) })
	}
	return point
}

func TestMomentsEqualTheSumOverAllPaths(t *testing.T) {
	equilibrium, err := exact.Equilibrium(skewed)
	require.NoError(t, err)
	basic := []sim.Method{
		sim.RepeatedMinimization{}, sim.ProxPoint{}, sim.RGD{}, sim.SG{}, sim.ASG{Modulus: 0.6}, sim.StochasticProxPoint{},
		sim.OnlineProxGradient{Alpha: 1.3}, sim.FTRL{Alpha: 1.3}, sim.DualAveraging{},
	}
	weights := []sim.Weight{nil, sim.RunningMean{From: 3}, sim.Geometric(math.Sqrt), halving{}}
	for _, method := range basic {
		variants := []sim.Method{method}
		for _, weight := range weights {
			variants = append(variants, sim.Averaged{Method: method, Weight: weight})
		}
		for _, variant := range variants {
			for steps, m := range map[int]sim.Method{6: variant, 3: sim.Inexact{Inner: variant, Steps: 2}} {
				run := sim.Run{
					Problem: skewed, Method: m, Start: []float64{-2, 3}, Steps: steps, Every: steps,
					Schedule:    sim.Staged{{Step: 0.2, Deployments: 1}, {Step: 0.1, Deployments: 1}},
					Equilibrium: equilibrium, Mean: true, Gap: true,
				}
				result, err := exact.Simulate(t.Context(), run)
				require.NoError(t, err)
				want, got := paths(t, run), result.Last()
				assertClose(t, append(want.Mean, want.Dist2, want.Gap), append(got.Mean, got.Dist2, got.Gap), "%#v", m)
			}
		}
	}
}

func TestLongStageReachesTheStationaryError(t *testing.T) {
	const rho, eta, steps = 0.25, 1e-4, 1 << 40
	result, err := exact.Simulate(t.Context(), sim.Run{
		Problem: sim.ChasingTheMean(rho), Method: sim.SG{}, Schedule: sim.Constant(eta),
		Start: []float64{3, -1}, Steps: steps, Every: steps, Equilibrium: []float64{0, 0},
	})
	require.NoError(t, err)
	want, err := theory.ChasingTheMeanLimit(rho, eta)
	require.NoError(t, err)
	assert.InEpsilon(t, want, result.Last().Dist2, 1e-9)
	assert.Equal(t, steps, result.Last().Samples)
}

func TestTinyStepsAddUp(t *testing.T) {
	// After time ηt = 1 the mean has followed the flow x′ = −2(1 − ρ)x.
	result, err := exact.Simulate(t.Context(), sim.Run{
		Problem: sim.ChasingTheMean(0.25), Method: sim.SG{}, Schedule: sim.Constant(0x1p-60),
		Start: []float64{1, 1}, Steps: 1 << 60, Every: 1 << 60, Mean: true,
	})
	require.NoError(t, err)
	assert.InEpsilon(t, math.Exp(-1.5), result.Last().Mean[0], 1e-13)

	// This plan ends with steps near 1e-25.
	const target = 1e-12
	p := sim.ChasingTheMean(0.3)
	plan, err := theory.AcceleratedPlan(theory.ChasingTheMean(0.3), theory.Start{Distance2: 2, Gap: 2}, target)
	require.NoError(t, err)
	method, err := sim.NewMethod("asg", p, sim.Options{})
	require.NoError(t, err)
	result, err = exact.Simulate(t.Context(), sim.Run{
		Problem: p, Method: method, Schedule: sim.Staged(plan.Schedule), Start: []float64{1, 1},
		Steps: plan.Schedule.Deployments(), At: []int{}, Equilibrium: []float64{0, 0}, Gap: true,
	})
	require.NoError(t, err)
	assert.False(t, result.Diverged)
	assert.InDelta(t, target/2, result.Last().Gap, 0.499*target)
}

func TestWithoutAnEquilibriumTheMeanDrifts(t *testing.T) {
	p := sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1}}},
		Map:  sim.Location{Mean: []float64{2}, Feedback: [][]float64{{1}}},
	}
	_, err := exact.Equilibrium(p)
	require.ErrorIs(t, err, theory.ErrHypothesis)
	for _, simulate := range routes {
		result, err := simulate(t.Context(), sim.Run{
			Problem: p, Method: sim.RepeatedMinimization{}, Start: []float64{1}, Steps: 50, Mean: true, Gap: true,
		})
		require.NoError(t, err)
		assert.InDelta(t, 101, result.Last().Mean[0], 1e-12)
		assert.True(t, math.IsNaN(result.Last().Dist2) && math.IsNaN(result.Last().Gap))
	}
}

func TestDivergenceEndsTheRecord(t *testing.T) {
	for _, simulate := range routes {
		result, err := simulate(t.Context(), sim.Run{
			Problem: sim.ChasingTheMean(10), Method: sim.RepeatedMinimization{},
			Start: []float64{2, 0}, Steps: 1000, Equilibrium: []float64{0, 0},
		})
		require.NoError(t, err)
		assert.True(t, result.Diverged)
		assert.Equal(t, 99, result.Last().T)
	}
}

func TestNonlinearRunsAreRefused(t *testing.T) {
	for name, change := range map[string]func(*sim.Run){
		"a linear method":  func(r *sim.Run) { r.Method = sim.Clipped{} },
		"built in or from": func(r *sim.Run) { r.Method = sim.RuleFunc(func(sim.Problem, *sim.State, []float64, float64) {}) },
		"at most a ridge":  func(r *sim.Run) { r.Problem.Regularizer = sim.Penalty{L1: 1} },
		"linear feedback":  func(r *sim.Run) { r.Problem.Map = sim.Echo{Dim: 2} },
		"ridge > 0":        func(r *sim.Run) { r.Method = sim.DualAveraging{} },
		"eta > 0":          func(r *sim.Run) { r.Schedule = sim.Constant(0) },
		"averaging weight": func(r *sim.Run) { r.Method = sim.Averaged{Method: sim.SG{}, Weight: sim.Geometric(math.Exp)} },
		"unique minimizer": func(r *sim.Run) {
			r.Method, r.Problem.Loss = sim.RepeatedMinimization{}, sim.Quadratic{Hessian: [][]float64{{1, 1}, {1, 1}}}
		},
	} {
		run := sim.Run{Problem: sim.ChasingTheMean(0.5), Method: sim.SG{}, Schedule: sim.Constant(0.1), Start: []float64{1, 1}, Steps: 2}
		change(&run)
		_, err := exact.Simulate(t.Context(), run)
		require.ErrorIs(t, err, theory.ErrHypothesis, name)
		assert.ErrorContains(t, err, name)
	}
	_, err := exact.Simulate(t.Context(), sim.Run{Paths: true})
	assert.ErrorContains(t, err, "no replicas")
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, simulate := range routes {
		_, err := simulate(ctx, sim.Run{Problem: skewed, Method: sim.FTRL{Alpha: 1}, Start: []float64{1, 1}, Steps: 1 << 40, Every: 1 << 40})
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestStepOf(t *testing.T) {
	p := sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1}}},
		Map:  sim.Location{Mean: []float64{2}, Feedback: [][]float64{{-0.48}}, Scale: [][]float64{{3}}},
	}
	step, err := exact.StepOf(p, sim.SG{}, 0, 0.5)
	require.NoError(t, err)
	assertClose(t, []float64{0.26, 1, 2.25}, []float64{step.Matrix[0][0], step.Offset[0], step.Covariance[0][0]})

	step, err = exact.StepOf(p, sim.ASG{Modulus: 0.04}, 0, 1)
	require.NoError(t, err)
	assert.InDelta(t, 1.0928, step.Radius(), 1e-4)

	step, err = exact.StepOf(p, sim.Inexact{Inner: sim.RGD{}, Steps: 100}, 0, 0.5)
	require.NoError(t, err)
	assert.InDelta(t, 0.48, step.Radius(), 1e-12)
	for _, matrix := range [][][]float64{{{math.NaN()}}, nil, {{1, 2}, {3}}} {
		assert.True(t, math.IsNaN(exact.Step{Matrix: matrix}.Radius()))
	}
}

func TestStepsThatCannotBeCountedAreRefused(t *testing.T) {
	run := sim.Run{
		Problem: sim.ChasingTheMean(0.5), Method: sim.Inexact{Inner: sim.SG{}, Steps: 10}, Schedule: sim.Constant(0.1),
		Start: []float64{1, 1}, Steps: math.MaxInt, Every: math.MaxInt,
	}
	_, err := exact.Simulate(t.Context(), run)
	require.ErrorContains(t, err, "steps, over the limit")
	_, err = exact.StepOf(run.Problem, run.Method, math.MaxInt/10, 0.1)
	require.ErrorContains(t, err, "steps, over the limit")
}

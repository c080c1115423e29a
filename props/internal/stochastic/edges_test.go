package stochastic

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// general lists the statements that are about any problem.
var general = []statement[scenario]{
	equilibriumContraction, repeatedMinimizationRate, proxPointRate,
	gradientDeviation, biasBound, gapDeviation, gapDeviationEquilibrium, innerProduct,
	stagedSchedule, sgContraction, sgOneStep, sgDistanceRate, sgGapRate, asgOneStep, asgGapRate,
	modelOneStep, modelOneStepEquilibrium, modelDistanceRate, modelGapRate, clippedInactive,
	irmOneStep, irmDistanceRate, irmGapRate, irmAcceleratedRate,
}

// ordinary meets the hypotheses of every general statement.
func ordinary() scenario {
	return scenario{Step: 0.2, Steps: 8, Inner: 2, Target: 0.01, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 2, Anchor: []float64{0.3, 0.1}, Axes: []float64{20}, Turns: []float64{70}, Noise: gen.Rademacher,
		Scalars: gen.Scalars{Alpha: 1, Kappa: 2, Rho: 0.3, Sigma2: 0.5, Distance: 1},
	}}
}

// judge runs a statement on the given cases alone.
func judge(t *testing.T, s statement[scenario], cases ...scenario) check.ClaimResult {
	t.Helper()
	s.family, s.worked = nil, cases
	return verify(t, check.Config{Seed: 1}, s.claim()).Claims[0]
}

// moved puts a planar instance's equilibrium at (3, −7) and adds 100 to its loss.
func moved(t *testing.T, s scenario) scenario {
	t.Helper()
	setup, err := s.Build()
	require.NoError(t, err)
	s.Origin, s.Offset = []float64{3 - setup.Equilibrium[0], -7 - setup.Equilibrium[1]}, 100
	return s
}

func TestMovingAProblemKeepsTheVerdicts(t *testing.T) {
	for _, s := range general {
		var cases []scenario
		for seed := uint64(0); len(cases) < 20; seed++ {
			if drawn := s.family.Example(seed); drawn.Dim == 2 && drawn.Family != gen.Logistic {
				cases = append(cases, moved(t, drawn))
			}
		}
		result := judge(t, s, cases...)
		assert.Equal(t, check.Held, result.Status, "%s: %+v", s.ID, result.Failure)
		assert.Zero(t, result.Discarded, s.ID)
	}
}

func TestMovingAProblemKeepsDistancesAndGaps(t *testing.T) {
	last := func(s scenario, method sim.Method) sim.Point {
		setup, err := s.Build()
		require.NoError(t, err)
		if s.Origin != nil {
			require.InDeltaSlice(t, []float64{3, -7}, setup.Equilibrium, 1e-12)
		}
		run := setup.Run(method, sim.Constant(0.45), 3)
		run.Gap, run.Replicas = true, 16
		result, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		return result.Last()
	}
	methods := []sim.Method{
		sim.RepeatedMinimization{}, sim.ProxPoint{}, sim.SG{}, sim.StochasticProxPoint{}, sim.ASG{Modulus: 0.4}, sim.Inexact{Inner: sim.SG{}, Steps: 2},
	}
	for _, family := range unconstrainedFamilies {
		for _, r := range []gen.Regularizer{{}, {L1: 0.05, Ridge: 0.5}, {Box: 0.5}, {Ball: 0.6}} {
			s := ordinary()
			s.Family, s.Regularizer, s.Sharpness = family, r, 2
			s.Atoms, s.Weights, s.Reweights, s.Share = [][]float64{{0, 1}, {1, 0}}, []float64{1, 0}, []float64{0, 1}, 0.4
			for _, method := range methods {
				here, there := last(s, method), last(moved(t, s), method)
				assert.InDelta(t, here.Dist2, there.Dist2, 1e-9*here.Dist2+1e-20, "%s, %+v, %T", family, r, method)
				assert.InDelta(t, here.Gap, there.Gap, 1e-9*here.Gap+1e-20, "%s, %+v, %T", family, r, method)
			}
		}
	}

	// A loss of at least 100 is never clipped.
	there := last(moved(t, ordinary()), sim.Clipped{})
	assert.InEpsilon(t, last(ordinary(), sim.SG{}).Dist2, there.Dist2, 1e-9)
	assert.Greater(t, math.Abs(last(ordinary(), sim.Clipped{}).Dist2-there.Dist2), 1e-6)
}

func TestUnmetHypothesesAreNeverAPass(t *testing.T) {
	for want, edit := range map[string]func(*scenario){
		"alpha > 0":        func(s *scenario) { s.Alpha = 0 },
		"L >= alpha":       func(s *scenario) { s.Kappa = 0.5 },
		"gamma_beta >= 0":  func(s *scenario) { s.Rho = math.NaN() },
		"do not overflow":  func(s *scenario) { s.Alpha = 5e-324 },
		"L to be finite":   func(s *scenario) { s.Kappa = math.Inf(1) },
		"sigma2 to be fin": func(s *scenario) { s.Sigma2 = math.Inf(1) },
	} {
		s := ordinary()
		edit(&s)
		for _, statement := range general {
			result := judge(t, statement, s)
			assert.Equal(t, check.Inconclusive, result.Status, statement.ID)
			assert.Contains(t, result.DiscardReason, want, statement.ID)
		}
	}
}

func TestMalformedScenariosAreErrors(t *testing.T) {
	for want, edit := range map[string]func(*scenario){
		`"model-cubic"`:   func(s *scenario) { s.Model = "model-cubic" },
		"has length 1":    func(s *scenario) { s.Other = []float64{1} },
		"steps is -1":     func(s *scenario) { s.Steps = -1 },
		"steps is 999999": func(s *scenario) { s.Steps = 999999 },
	} {
		s := ordinary()
		edit(&s)
		result := judge(t, modelDistanceRate, s)
		require.Equal(t, check.Errored, result.Status, want)
		assert.Contains(t, result.Failure.Message, want)
	}
}

func TestStartAtTheEquilibriumWithoutNoise(t *testing.T) {
	s := ordinary()
	s.Distance, s.Sigma2 = 0, 0
	for _, statement := range general {
		result := judge(t, statement, s)
		assert.Equal(t, check.Held, result.Status, "%s: %+v", statement.ID, result.Failure)
		for _, bound := range result.Bounds {
			assert.Zero(t, bound.WorstRatio, "%s: %s", statement.ID, bound.Name) // zero samples among them
		}
	}
}

func TestUnderflowIsNoViolation(t *testing.T) {
	long, centered, tiny := ordinary(), ordinary(), ordinary()
	long.Sigma2, long.Steps = 0, 5000
	centered.Sigma2, centered.Steps, centered.Anchor = 0, 5000, nil
	tiny.Sigma2, tiny.Distance, tiny.Anchor = 0, 1e-170, nil
	for _, statement := range general {
		result := judge(t, statement, long, centered, tiny)
		assert.Equal(t, check.Held, result.Status, "%s: %+v", statement.ID, result.Failure)
		assert.False(t, result.WorstRatio > 1.002, statement.ID)
	}
}

func TestARateOnePercentTooFastIsRefuted(t *testing.T) {
	tooFast := repeatedMinimizationRate.claim()
	tooFast.Run = repeatedMinimizationRate.run(weakerFeedback.plant)
	for seed := range uint64(20) {
		assert.Equal(t, check.Violated, verify(t, check.Config{Seed: seed + 1}, tooFast).Claims[0].Status)
	}
}

// Where x and y are the same point of the ball's edge, both sides are rounding
// alone, magnified by the slope that presses them against it.
func TestRoundingOnTheEdgeOfABallIsNoViolation(t *testing.T) {
	s := scenario{Step: 0.27560830534220476, Other: []float64{1}, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 1,
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Rho: 2, Distance: 1, Regularizer: gen.Regularizer{Ball: 1}},
	}}
	assert.Equal(t, check.Held, judge(t, modelOneStep, s).Status)
}

// The equilibrium is at the l1 term's corner, with a slope that just balances it.
func TestSolverSettlesOnABalancedCorner(t *testing.T) {
	s := scenario{Model: proxPointModel, Target: 1, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 4, Heading: slices.Repeat([]float64{-0.9926727618026389}, 4), Spectrum: []float64{1, 1},
		Scalars: gen.Scalars{
			Alpha: 0.0015338427294798395, Kappa: 10, Distance: 60,
			Regularizer: gen.Regularizer{L1: 0.9203056376879037, Ridge: 0.15338427294798396, Ball: 200},
		},
	}}
	assert.Equal(t, check.Held, judge(t, irmGapRate, s).Status)
}

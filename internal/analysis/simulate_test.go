package analysis_test

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var retrain = analysis.Setup{Method: "repeated-minimization"}

func TestStopReasons(t *testing.T) {
	for name, test := range map[string]struct {
		problem *problem.Problem
		options analysis.SimulateOptions
		want    analysis.Stop
	}{
		"arrives":                   {line(t, 0.5), analysis.SimulateOptions{Setup: retrain, Steps: 30}, analysis.Converged},
		"starts there":              {line(t, 0.5), analysis.SimulateOptions{Setup: retrain, Steps: 3, Start: []float64{2}}, analysis.Converged},
		"too few steps":             {line(t, 0.5), analysis.SimulateOptions{Setup: retrain, Steps: 5}, analysis.Budget},
		"tiny steps":                {line(t, 0.5), analysis.SimulateOptions{Setup: analysis.Setup{Method: "rgd", Step: 1e-14}, Steps: 50}, analysis.Budget},
		"no equilibrium":            {line(t, 1), analysis.SimulateOptions{Setup: retrain, Steps: 50}, analysis.Budget},
		"slowly alternates":         {line(t, -0.9999), analysis.SimulateOptions{Setup: retrain, Steps: 50}, analysis.Budget},
		"alternates":                {line(t, -1), analysis.SimulateOptions{Setup: retrain, Steps: 50}, analysis.Cycle},
		"grows":                     {line(t, 1.25), analysis.SimulateOptions{Setup: retrain, Steps: 20}, analysis.Diverged},
		"overflows":                 {line(t, 1e10), analysis.SimulateOptions{Setup: retrain, Steps: 100}, analysis.Diverged},
		"noise floor":               {parse(t, weakFeedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 500, Exact: true}, analysis.Budget},
		"thrown out by early steps": {parse(t, "[quadratic]\nhessian = [[1, 0], [0, 99.5]]\nfeedback = [[0, 0], [0, 0]]\nmean = [1, 1]"), analysis.SimulateOptions{Setup: analysis.Setup{Method: "online-prox-gradient"}, Steps: 50}, analysis.Budget},
		"other well":                {parse(t, twoWells), analysis.SimulateOptions{Setup: retrain, Steps: 50, Start: []float64{-0.01}}, analysis.Converged},
		"nonlinear cycle":           {syntheticCredit(t), analysis.SimulateOptions{Setup: retrain, Steps: 200}, analysis.Cycle},
	} {
		assert.Equal(t, test.want, simulate(t, test.problem, test.options).Stop, name)
	}
}

func TestRetrainingMeetsItsBoundExactly(t *testing.T) {
	s := simulate(t, line(t, 0.5), analysis.SimulateOptions{Setup: retrain, Steps: 10})
	require.Len(t, s.Steps, 11)
	for i, step := range s.Steps {
		want := 4 * math.Pow(0.25, float64(i))
		assert.InDeltaSlice(t, []float64{want, want, want / 2}, []float64{float64(step.Dist2), float64(step.Dist2Bound), float64(step.Gap)}, 1e-12)
	}
}

func TestEveryBoundDrawnLiesAboveTheErrors(t *testing.T) {
	bounded := map[string]bool{}
	for _, source := range []string{weakFeedback, weakFeedback + corners} {
		for _, method := range sim.MethodNames() {
			for _, average := range []bool{false, true} {
				options := analysis.SimulateOptions{Setup: analysis.Setup{Method: method, Average: average}, Steps: 40}
				s, err := analysis.Simulate(t.Context(), parse(t, source), options)
				if method == "dual-averaging" && source == weakFeedback {
					require.ErrorContains(t, err, "need ridge > 0")
					continue
				}
				if method == "derivative-free" && source == weakFeedback {
					require.ErrorContains(t, err, "box or a ball")
					continue
				}
				require.NoError(t, err)
				for _, step := range s.Steps[1:] {
					assert.False(t, step.Dist2 > step.Dist2Bound*1.0001+1e-28 || step.Gap > step.GapBound, "%+v at %+v", options.Setup, step)
					bounded[method] = bounded[method] || step.Dist2Bound.Defined() || step.GapBound.Defined()
				}
			}
		}
	}
	for _, method := range sim.MethodNames() {
		covered := slices.ContainsFunc(theory.Guarantees(), func(g theory.Guarantee) bool { return g.HasCurve() && slices.Contains(g.Methods, method) })
		assert.Equal(t, covered, bounded[method], method)
	}
}

func TestNoBoundIsDrawnFromEstimates(t *testing.T) {
	for _, p := range []*problem.Problem{parse(t, coinFlips), syntheticCredit(t)} {
		s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 2, Replicas: 2})
		assert.False(t, s.Steps[2].Dist2Bound.Defined())
	}
}

func TestWriteJSONWritesTheDocument(t *testing.T) {
	s := simulate(t, parse(t, weakFeedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 3})
	whole, err := json.Marshal(s)
	require.NoError(t, err)
	var streamed strings.Builder
	require.NoError(t, s.WriteJSON(&streamed))
	var read analysis.Simulation
	require.NoError(t, json.Unmarshal([]byte(streamed.String()), &read))
	again, err := json.Marshal(&read)
	require.NoError(t, err)
	assert.JSONEq(t, string(whole), string(again))
}

func TestSimulateRefuses(t *testing.T) {
	sg := analysis.Setup{Method: "sg"}
	for want, options := range map[string]analysis.SimulateOptions{
		"the methods are":        {Setup: analysis.Setup{Method: "sgd"}},
		"nor a formula in t":     {Setup: analysis.Setup{Method: "sg", Schedule: "cosine"}},
		"needs a target":         {Setup: analysis.Setup{Method: "sg", Schedule: analysis.Staged}},
		"sets its own steps":     {Setup: analysis.Setup{Method: "sg", Target: 1, Step: 1}},
		"only inexact-rm":        {Setup: analysis.Setup{Method: "sg", InnerSteps: "2"}},
		"1 or more inner steps":  {Setup: analysis.Setup{Method: "inexact-rm", InnerSteps: "-1"}},
		"the step is NaN":        {Setup: analysis.Setup{Method: "sg", Step: math.NaN()}},
		"need an average, not":   {Setup: analysis.Setup{Method: "ftrl", Target: 1}},
		"limit is 2000000 steps": {Setup: analysis.Setup{Method: "sg", Target: 1e-9}},
		"limit is 0 to 2000000":  {Setup: sg, Steps: analysis.MaxSteps + 1},
		"replicas, but":          {Setup: sg, Replicas: analysis.MaxReplicas + 1},
		"has 1 coordinates":      {Setup: sg, Start: []float64{1}},
		"must be finite":         {Setup: sg, Start: []float64{1, math.NaN()}},
		"outside the box":        {Setup: sg, Start: []float64{1, 5}},
		"no exact moments":       {Setup: sg, Exact: true},
	} {
		_, err := analysis.Simulate(t.Context(), parse(t, weakFeedback+corners), options)
		assert.ErrorContains(t, err, want)
	}
}

func TestSimulateStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := analysis.Simulate(ctx, parse(t, weakFeedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg"}, Steps: 1000})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestADecayingStepGetsItsBound(t *testing.T) {
	options := analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg", Schedule: analysis.Decaying}, Steps: 2000, Exact: true}
	s := simulate(t, parse(t, weakFeedback), options)
	for _, step := range s.Steps {
		require.LessOrEqual(t, float64(step.Dist2), float64(step.Dist2Bound)*(1+1e-9), step.T)
	}
	assert.InDelta(t, 2, float64(s.Steps[1000].Dist2Bound/s.Steps[2000].Dist2Bound), 0.05, "it falls as 1/t")
}

func TestARunThatEndsJustBesideAKinkHasConverged(t *testing.T) {
	p := parse(t, "[formula]\nrisk = 'abs(x - 0.3) + (x - 0.5 + 2*abs(y))^2'\ndomain = [0, 4]\n")
	s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "prox-point", Step: 0.2}, Steps: 1})
	assert.Equal(t, analysis.Converged, s.Stop)
	assert.InDeltaSlice(t, []float64{0.3}, s.Equilibrium, 1e-9)
}

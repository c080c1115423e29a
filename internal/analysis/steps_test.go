package analysis_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/sim"
)

func TestALongRunKeepsASampleAndWritesEveryStep(t *testing.T) {
	const steps = 40_000
	p := parse(t, weakFeedback)
	s := simulate(t, p, analysis.SimulateOptions{Setup: analysis.Setup{Method: "sg", Step: 0.1}, Steps: steps, Replicas: 520, Seed: 3})
	defer s.Close()
	assert.Less(t, len(s.Steps), 11_000)

	var content bytes.Buffer
	var stored analysis.Simulation
	require.NoError(t, s.WriteJSON(&content))
	require.NoError(t, json.Unmarshal(content.Bytes(), &stored))
	whole, err := sim.Simulate(t.Context(), sim.Run{
		Problem: p.Problem, Method: sim.SG{}, Schedule: sim.Constant(0.1), Start: []float64{0, 0}, Steps: steps, Replicas: 520, Seed: 3, Mean: true, Every: 1000,
	})
	require.NoError(t, err)
	require.Len(t, stored.Steps, steps+1)
	for _, point := range whole.Points {
		assert.Equal(t, point.Mean, stored.Steps[point.T].Mean, point.T)
	}
	for _, step := range s.Steps {
		require.InDelta(t, float64(step.Dist2Bound), float64(stored.Steps[step.T].Dist2Bound), 0)
	}
}

func TestALongRunStillShowsHowItEnded(t *testing.T) {
	for feedback, want := range map[float64]analysis.Stop{-1: analysis.Cycle, -1.01: analysis.Diverged} {
		s := simulate(t, line(t, feedback), analysis.SimulateOptions{Setup: analysis.Setup{Method: "rgd", Step: 1}, Steps: 60_000})
		assert.Equal(t, want, s.Stop)
		s.Close()
	}
}

package basin_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func analyze(t *testing.T, d symbolic.Definition, options basin.Options) *basin.Result {
	t.Helper()
	s := system(t, d)
	s.Effort = 0.1
	result, err := basin.Analyze(t.Context(), s, options)
	require.NoError(t, err)
	return result
}

func TestBernoulliTheorems(t *testing.T) {
	r := analyze(t, bernoulli, basin.Options{})
	require.Len(t, r.Minimizers, 2)
	first := r.Minimizers[0]
	assert.InDelta(t, 0.0579759438804814, float64(r.Attractors[0].Theorem1Radius), 1e-9)
	assert.InDelta(t, 0.0613499254131425, float64(r.Attractors[0].SharpRadius), 1e-9)
	assert.InDelta(t, 0.0623059747910132, float64(first.Theorem1.BallRadius), 1e-9)
	assert.InDelta(t, 0.0693485562405017, float64(first.Sharp.BallRadius), 1e-9)
	assert.False(t, r.Attractors[1].Theorem1Radius.Defined() || r.Attractors[1].SharpRadius.Defined())
	assert.Contains(t, r.Minimizers[1].Sharp.Why, "eps < c3")
	assert.Zero(t, first.AlignedRadius, "g is positive just right of 0, though it underflows")
	require.Len(t, r.Aligned, 3)
	assert.InDeltaSlice(t, []float64{0.39896593224191, 0.5}, r.Aligned[1][:], 1e-8)

	prm := analyze(t, bernoulli, basin.Options{Flow: flow.PRM})
	assert.InDelta(t, 0.39896593224191, float64(prm.Attractors[0].Radius), 1e-7)
	assert.Less(t, prm.Attractors[0].Theorem1Radius, prm.Attractors[0].Radius)
	assert.True(t, prm.Minimizers[1].Theorem1.Applies, "without g, Assumption 1 is enough")
}

// With PR = x²/2 + 10⁶ and g = x/4 + 0.1, the constants are the same on every ball.
func TestGuaranteesWithAnOffset(t *testing.T) {
	r := analyze(t, symbolic.Definition{Risk: "1e6 + x^2/2 + (y/4 + 0.1)*(y - x)", Domain: basin.Box{{-2, 2}}}, basin.Options{})
	m := r.Minimizers[0]
	assert.InDeltaSlice(t, []float64{2, 0.75, 0.1 * 3.25 / 0.75, 0.1 / 0.75}, []float64{
		float64(m.Theorem1.Radius), float64(m.Sharp.Rate), float64(m.Theorem1.UltimateBound), float64(m.Sharp.UltimateBound),
	}, 1e-7)
	assert.InDelta(t, 2-0.1/0.75, float64(r.Attractors[0].Theorem1Radius), 1e-7, "the attractor is not the minimizer")
}

func TestPlanarTheorems(t *testing.T) {
	for _, test := range []struct {
		model           symbolic.Definition
		theorem1, sharp float64
	}{{ring, 0.279, 0.376}, {hahn, 0.312, 0.351}} {
		a := analyze(t, test.model, basin.Options{Resolution: 1}).Attractors[0]
		assert.InDeltaSlice(t, []float64{test.theorem1, test.sharp}, []float64{float64(a.Theorem1Radius), float64(a.SharpRadius)}, 1e-3)
	}
}

func TestMinimizersThatAreNotAnalyzed(t *testing.T) {
	flat := analyze(t, symbolic.Definition{Risk: "x^4", Domain: basin.Box{{-1, 2}}}, basin.Options{})
	assert.Contains(t, flat.Minimizers[0].Theorem1.Why, "hypothesis not met")

	many := analyze(t, symbolic.Definition{Risk: "x/100 - cos(x)", Domain: basin.Box{{-1, 250}}}, basin.Options{})
	require.Len(t, many.Minimizers, 40)
	assert.InDelta(t, 1.25*math.Pi, float64(many.Minimizers[1].AlignedRadius), 0.03, "g is zero")
	assert.True(t, many.Minimizers[basin.MaxAnalyzed-1].Theorem1.Applies)
	assert.Contains(t, many.Minimizers[basin.MaxAnalyzed].Theorem1.Why, "least risk")
}

func TestObservedMap(t *testing.T) {
	r := analyze(t, ring, basin.Options{Resolution: 40})
	for i, fate := range r.Observed.Fates {
		x, want := r.Observed.Start(r.Domain, i), basin.Departed
		if math.Hypot(x[0], x[1]) < 1 {
			want = 0
		}
		require.Equal(t, want, fate, x)
	}
	stored, err := json.Marshal(r)
	require.NoError(t, err)
	var read basin.Result
	require.NoError(t, json.Unmarshal(stored, &read))
	assert.Equal(t, r.Observed, read.Observed)
	require.Error(t, json.Unmarshal([]byte("[[0, -1]]"), new(basin.Fates)))

	const radial = "*(y1^2 + y2^2 - 1)*(4 - y1^2 - y2^2)/4"
	cycle := analyze(t, planar("y1"+radial+" - y2", "y2"+radial+" + y1", 2), basin.Options{Resolution: 20})
	assert.InDelta(t, 1-math.Pi/16, cycle.Observed.Fates.Shares()[basin.Unsettled], 0.02, "they circle at radius 2")

	hole := analyze(t, symbolic.Definition{Risk: "x - log(x)", Domain: basin.Box{{-3, 3}}}, basin.Options{})
	assert.Equal(t, map[int]float64{0: 0.5, basin.Unsettled: 0.5}, hole.Observed.Fates.Shares())

	steep := analyze(t, line("-tanh(1e4*y)*tanh(1e4*(y + 0.01))", -0.01, 9), basin.Options{})
	assert.Equal(t, map[int]float64{0: 1}, steep.Observed.Fates.Shares(), "no step may carry a start across the well")
}

func TestStiffMap(t *testing.T) {
	s := system(t, planar("y1 - y1^3", "1e6*(y1 - y2)", 2))
	s.Effort = 0.02
	observed, err := s.Observe(t.Context(), flow.RGD, certify(t, s), 16)
	require.NoError(t, err)
	for i, fate := range observed.Fates {
		require.Equal(t, i%16/8, fate, "the sign of x1 decides, at %v", observed.Start(s.Domain(), i))
	}
}

func TestEscape(t *testing.T) {
	escape := func(d symbolic.Definition, start float64, update basin.Update) basin.Escape {
		return analyze(t, d, basin.Options{Update: &update, Start: []float64{start}}).Escapes[0]
	}
	// After one step of size 1, the iterate is the outcome, which is 1 with chance p(0.2).
	sampled := escape(bernoulli, 0.2, basin.Update{Step: 1, Steps: 1, Replicas: 40_000})
	assert.Equal(t, basin.SamplingNoise, sampled.Noise)
	assert.InDelta(t, math.Exp(1-1/0.36), float64(sampled.Probability), 0.01)
	assert.InDelta(t, 0.0073, float64(sampled.Interval[1]-sampled.Interval[0]), 0.0003)

	// Here it is normal about 0, and the basin is x < 1.
	normal := escape(line("y^2 - y", -3, 3), 0, basin.Update{Step: 1, Deviation: 1, Steps: 1})
	assert.InDelta(t, 0.1587, float64(normal.Probability), 0.02)

	never := escape(bernoulli, 0, basin.Update{Step: 0.1, Steps: 10, Replicas: 100})
	assert.InDelta(t, 1-math.Pow(0.025, 0.01), float64(never.Interval[1]), 1e-9)

	overshoot := escape(line("-y", -1, 1), 0.5, basin.Update{Step: 4})
	assert.Equal(t, basin.NoNoise, overshoot.Noise)
	assert.EqualValues(t, 1, overshoot.Probability)

	assert.False(t, escape(line("y^2 - y", -3, 3), 2, basin.Update{Step: 0.1}).Probability.Defined(), "the start is in no basin")
	assert.Len(t, analyze(t, bernoulli, basin.Options{Update: &basin.Update{Step: 0.1, Replicas: 1}}).Escapes, 2)
}

func TestBadOptions(t *testing.T) {
	s := system(t, bernoulli)
	for want, options := range map[string]basin.Options{
		"resolution":   {Resolution: -1},
		"unknown flow": {Flow: 7},
		"with a step":  {Start: []float64{0}},
		"of length 1":  {Start: []float64{0, 0}, Update: &basin.Update{Step: 1}},
		"step must":    {Update: &basin.Update{Step: math.NaN()}},
		"noise":        {Update: &basin.Update{Step: 1, Deviation: -1}},
		"steps":        {Update: &basin.Update{Step: 1, Steps: -1}},
		"replicas":     {Update: &basin.Update{Step: 1, Replicas: basin.MaxReplicas + 1}},
	} {
		_, err := basin.Analyze(t.Context(), s, options)
		assert.ErrorContains(t, err, want)
	}
	_, err := s.Constants(t.Context(), []float64{0}, []float64{0})
	assert.ErrorContains(t, err, "radii")
}

func BenchmarkObserve(b *testing.B) {
	s := system(b, hahn)
	attractors := certify(b, s)
	for b.Loop() {
		_, err := s.Observe(b.Context(), flow.RGD, attractors, basin.DefaultResolution)
		require.NoError(b, err)
	}
}

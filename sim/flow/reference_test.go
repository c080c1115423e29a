package flow_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim/flow"
)

const referenceTolerance = 1e-8

type referenceBasin struct {
	Attractor float64
	Hi        *float64
}

type referenceExample struct {
	Points []struct {
		X, PR, F, G float64
	} `json:"point_values"`
	Flows []struct {
		X0, T, RGD, PRM float64
	}
	RGDBasins []referenceBasin `json:"rgd_basins"`
	PRMBasins []referenceBasin `json:"prm_basins"`
}

func TestReferenceValues(t *testing.T) {
	data := sharedtest.Read(t, "reference/attraction.json")
	var reference map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &reference))
	for name, risk := range map[string]flow.Risk{
		"bernoulli":           flow.Bernoulli{},
		"adversarial_printed": flow.Adversarial{},
		"adversarial_flipped": flow.Adversarial{Flipped: true},
	} {
		t.Run(name, func(t *testing.T) {
			var want referenceExample
			require.NoError(t, json.Unmarshal(reference[name], &want))
			require.NotEmpty(t, want.Points)
			require.NotEmpty(t, want.Flows)
			for _, p := range want.Points {
				x, got := []float64{p.X}, make([]float64, 3)
				got[0] = risk.Value(x, x)
				risk.Gradient(got[1:2], x)
				risk.Perturbation(got[2:], x)
				assert.InDeltaSlice(t, []float64{p.PR, p.F, p.G}, got, 1e-12, "at %v", x)
			}
			for _, f := range want.Flows {
				assert.InDelta(t, f.RGD, end(t, risk, flow.RGD, f.X0, f.T), referenceTolerance)
				assert.InDelta(t, f.PRM, end(t, risk, flow.PRM, f.X0, f.T), referenceTolerance)
			}
			checkBasins(t, risk, flow.RGD, want.RGDBasins)
			checkBasins(t, risk, flow.PRM, want.PRMBasins)
		})
	}
}

func TestBernoulliBasins(t *testing.T) {
	checkBasins(t, flow.Bernoulli{}, flow.RGD, []referenceBasin{{0, new(0.227360015)}, {1, nil}})
	checkBasins(t, flow.Bernoulli{}, flow.PRM, []referenceBasin{{0, new(0.398965932)}, {1, nil}})
}

// checkBasins pins every equilibrium: starts just either side of a boundary must
// end at the attractors next to it.
func checkBasins(t *testing.T, risk flow.Risk, kind flow.Kind, basins []referenceBasin) {
	t.Helper()
	require.NotEmpty(t, basins)
	const horizon = 600
	for i, b := range basins {
		assert.InDelta(t, b.Attractor, end(t, risk, kind, b.Attractor+0.1, horizon), referenceTolerance)
		if b.Hi != nil {
			assert.InDelta(t, b.Attractor, end(t, risk, kind, *b.Hi-referenceTolerance, horizon), referenceTolerance)
			assert.InDelta(t, basins[i+1].Attractor, end(t, risk, kind, *b.Hi+referenceTolerance, horizon), referenceTolerance)
		}
	}
}

func end(t *testing.T, risk flow.Risk, kind flow.Kind, start, horizon float64) float64 {
	t.Helper()
	f := flow.Flow{Risk: risk, Kind: kind, Relative: 1e-11, Absolute: 1e-13}
	trajectory, err := f.Trajectory(t.Context(), []float64{start}, horizon)
	require.NoError(t, err)
	return trajectory.End()[0]
}

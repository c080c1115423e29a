package regions

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/symbolic"
	"github.com/loopcheck/loopcheck/theory"
)

// The claim's truth on the line rests on the typed field having the planted signs.
func TestCrossingsAlternate(t *testing.T) {
	for seed := range uint64(200) {
		w := certificate.Family.Example(seed)
		require.NoError(t, w.validate())
		model, err := symbolic.New(w.definition())
		require.NoError(t, err)
		gradient := make([]float64, 1)
		for i, u := range w.crossings() {
			for side, offset := range []float64{-1e-4, 1e-4} {
				model.Gradient(gradient, []float64{w.place(0, u+offset)})
				require.Equal(t, (i+side)%2 == 0, gradient[0] < 0, "%+v", w)
			}
		}
	}
}

func TestEditedInstancesAreRefused(t *testing.T) {
	for _, edit := range []func(*wells){
		func(w *wells) { w.Scales = nil },
		func(w *wells) { w.Line[0].Shape = "square" },
		func(w *wells) { w.Space = make([]axis, 2) },
		func(w *wells) { w.Effort = 0 },
	} {
		w := wells{Line: []crossing{{1, "linear"}}, Scales: []float64{1}, Speed: 1, Below: 1, Above: 1, Effort: 1}
		edit(&w)
		assert.ErrorIs(t, w.validate(), theory.ErrHypothesis)
	}
}

// The fuzzed cases in space are given little effort. This one gets enough to
// reach the finest cells, on a basin that a kink bends.
func TestFullEffortInThePlane(t *testing.T) {
	claim := *certificate
	claim.Family, claim.Tight, claim.Faults = nil, nil, slices.Delete(slices.Clone(claim.Faults), 1, 2)
	claim.Worked = []wells{{
		Space:  []axis{{Gain: 2, Coupling: 0.5, Kink: 0.2}, {Gain: 0.5, Coupling: -0.4, Product: 0.2}},
		Scales: []float64{100, 0.01}, Shift: 3, Speed: 1, Below: 3, Above: 3, Effort: 0.5,
	}}
	result, err := check.Verify(t.Context(), []check.Checker{&claim}, check.Config{Faults: true})
	require.NoError(t, err)
	assert.Equal(t, check.Held, result.Claims[0].Status)
	require.Len(t, result.Faults, 2)
	for _, fault := range result.Faults {
		assert.NotEmpty(t, fault.CaughtBy, fault.ID)
	}
}

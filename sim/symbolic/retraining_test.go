package symbolic_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func TestRetrainingFindsTheGlobalMinimizer(t *testing.T) {
	for name, test := range map[string]struct {
		risk     string
		penalty  sim.Penalty
		y, want  []float64
		unproved bool
	}{
		"the other well":            {risk: "(x^2 - 1)^2 + x*y", y: []float64{24}, want: []float64{-2}},
		"a narrow well":             {risk: "x^2/100 - exp(-1e8*(x - 1.25)^2)", y: []float64{0}, want: []float64{1.25}},
		"a well outside the domain": {risk: "min(x^2, (x - 40)^2 - 1)", y: []float64{0}, want: []float64{40}},
		"a tie keeps the nearer":    {risk: "(x^2 - 2)^2", y: []float64{-1}, want: []float64{-math.Sqrt2}},
		"from a summit":             {risk: "(x^2 - 1)^2 + x^3*y", y: []float64{0}, want: []float64{-1}},
		"a kink":                    {risk: "abs(x - 0.3) + (x - y)^2", y: []float64{0.5}, want: []float64{0.3}},
		"the foot of a cliff":       {risk: "x^2 + (x < 1 ? 10 : 0)", y: []float64{0}, want: []float64{1}},
		"the far end of a box":      {risk: "-x^2", penalty: sim.Penalty{Lower: []float64{-3}, Upper: []float64{1}}, y: []float64{1}, want: []float64{-3}},
		"a corner of l1":            {risk: "(x^2 - 1)^2", penalty: sim.Penalty{L1: 1.4}, y: []float64{1}, want: []float64{0}},
		"in the plane":              {risk: "(x1^2 - 1)^2 + x1*y1 + (x2 - x1)^2", y: []float64{24, 2}, want: []float64{-2, -2}, unproved: true},
		"on a ball":                 {risk: "x1 - x1^2 + x2^2", penalty: sim.Penalty{Radius: 2}, y: []float64{2, 0}, want: []float64{-2, 0}},
		"no lowest value":           {risk: "x^2 - x^3/100", y: []float64{1}, want: []float64{0}, unproved: true},
	} {
		domain := [][2]float64{{-2, 2}, {-2, 2}}[:len(test.y)]
		model, err := symbolic.New(symbolic.Definition{Risk: test.risk, Domain: domain})
		require.NoError(t, err, name)
		p := model.Problem()
		p.Regularizer = test.penalty
		x, doubt, err := p.Best(t.Context(), test.y)
		require.NoError(t, err, name)
		assert.InDeltaSlice(t, test.want, x, 1e-9, name)
		assert.Equal(t, test.unproved, doubt, name)
	}
}

func TestASummitIsNoMinimizer(t *testing.T) {
	model, err := symbolic.New(symbolic.Definition{Risk: "-x^2", Domain: [][2]float64{{-1, 1}}})
	require.NoError(t, err)
	_, err = model.Problem().Retrain(t.Context(), []float64{0})
	assert.ErrorIs(t, err, sim.ErrNoConvergence)
}

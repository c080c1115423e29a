package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/sim"
)

// anyLoss hides a loss's type, and with it every closed form.
type anyLoss struct{ sim.Loss }

// With z = 1 + x/2 ± 1 and a ridge of 1/4, the performative risk is
// (x/2 − 1)²/2 + x²/8 + 1/2, least at 1. The equilibrium is 4/3.
func TestOptimum(t *testing.T) {
	quadratic := sim.Quadratic{Hessian: [][]float64{{1}}}
	for name, loss := range map[string]sim.Loss{"closed form": quadratic, "differences": anyLoss{quadratic}} {
		p := sim.Problem{
			Loss:        loss,
			Map:         sim.Location{Mean: []float64{1}, Feedback: [][]float64{{0.5}}, Scale: [][]float64{{1}}, Noise: sim.Rademacher{}},
			Regularizer: sim.Penalty{Ridge: 0.25},
		}
		x, err := p.Optimum(t.Context(), []float64{-30})
		require.NoError(t, err, name)
		assert.InDelta(t, 1, x[0], 1e-9, name)

		p.Regularizer = sim.Penalty{Ridge: 0.25, Upper: []float64{0.5}}
		x, err = p.Optimum(t.Context(), []float64{0})
		require.NoError(t, err, name)
		assert.Equal(t, []float64{0.5}, x, name)

		_, err = p.Optimum(t.Context(), []float64{0, 0})
		assert.ErrorContains(t, err, "the start", name)
	}
}

func TestNoOptimumOfARiskWithoutAFloor(t *testing.T) {
	p := sim.Problem{Loss: sim.Quadratic{Hessian: [][]float64{{-1}}}, Map: sim.Location{Feedback: [][]float64{{0.5}}}}
	_, err := p.Optimum(t.Context(), []float64{1})
	assert.ErrorIs(t, err, sim.ErrNoConvergence)
}

package sim

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// Clipped is the model-based method for losses that are never negative:
//
//	x⁺ = argmin_y max(ℓ(x, z) + ⟨∇ℓ(x, z), y − x⟩, 0) + r(y) + |y − x|²/(2η).
//
// It shortens a gradient step that would drive the model below zero.
type Clipped struct{}

// Start implements [Method].
func (Clipped) Start(p Problem, s *State) (Stepper, error) {
	width, dim := s.Width, p.Dim()
	gradients, values, descend := p.gradients(width), p.values(width), p.descents(width)
	g, next, move := make([]float64, len(s.X)), make([]float64, len(s.X)), make([]float64, len(s.X))
	losses, changes := make([]float64, width), make([]float64, width)
	xs, gs, ys := newLane(dim, width), newLane(dim, width), newLane(dim, width)
	return stepper{s.X, func(_ context.Context, z []float64, eta float64) error {
		values(losses, s.X, z)
		gradients(g, s.X, z)
		descend(next, s.X, g, eta)
		vec.Sub(move, next, s.X)
		vec.ColumnDots(changes, g, move)
		for k, loss := range losses {
			if loss < 0 {
				return theory.Require(false, "loss >= 0", theory.Is("loss", loss))
			}
			if overshoot := loss + changes[k]; overshoot < 0 {
				clipStep(p, ys.vector, xs.read(s.X, k), gs.read(g, k), loss, overshoot, eta)
				ys.write(next, k)
			}
		}
		copy(s.X, next)
		return nil
	}}, nil
}

// clipStep sets y = prox_{ηr}(x − ηsg) for the s in [0, 1) at which the linear
// model reaches zero. At s = 1 the model is overshoot < 0.
func clipStep(p Problem, y, x, g []float64, loss, overshoot, eta float64) {
	model := func(s float64) float64 {
		vec.AddScaled(y, x, -eta*s, g)
		p.Prox(y, eta)
		return loss + dotDifference(g, y, x)
	}
	if atZero := model(0); atZero > 0 {
		findRoot(model, 0, 1, atZero, overshoot, 0x1p-50*(atZero+float64(norm(g)*norm(x))))
	}
}

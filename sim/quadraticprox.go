package sim

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// A blockUpdate takes a step of size eta, given a block of outcomes.
type blockUpdate = func(ctx context.Context, z []float64, eta float64) error

// quadraticProxPoint returns the step of [StochasticProxPoint] on a quadratic.
// It solves for a whole block at once wherever the problem allows.
func quadraticProxPoint(loss Quadratic, r Penalty, s *State) blockUpdate {
	lowest, highest, diagonal := gershgorin(loss.Hessian)
	dim := len(loss.Hessian)
	var (
		direct blockUpdate
		budget int // how many sweeps cost about as much as direct
	)
	switch {
	case diagonal && loss.Coupling == nil && lowest >= 0 && r.Radius == 0 && s.Width > 1:
		return diagonalProxPoint(loss, r, s)
	case r.Linear():
		direct, budget = linearProxPoint(loss, r, s), 8*dim/max(s.Width, 8)
	default:
		direct, budget = eachReplica(s, columns(loss.coupling()), newMinimizer(loss, r, dim).minimize), min(10*max(s.Width, dim/4), 200)
	}

	gradients, descend := loss.Gradients(s.Width), Problem{Map: Echo{dim}, Regularizer: r}.descents(s.Width)
	anchor, g, pull := make([]float64, len(s.X)), make([]float64, len(s.X)), make([]float64, len(s.X))
	lastEta := 0.0
	return func(ctx context.Context, z []float64, eta float64) error {
		// A linear solve is slow only when a new step size changes its matrix.
		if r.Linear() && eta == lastEta {
			return direct(ctx, z, eta)
		}
		lastEta = eta

		// Each proximal gradient sweep of this length shrinks the error by rate.
		length := 1 / (1/eta + float64((lowest+highest)/2))
		rate := length * (highest - lowest) / 2
		sweeps := max(math.Ceil(-53*math.Ln2/vec.LogOf(rate)), 1)
		if !(length > 0 && rate < 1 && sweeps <= float64(budget)) {
			return direct(ctx, z, eta)
		}
		copy(anchor, s.X)
		for range int(sweeps) {
			if err := ctx.Err(); err != nil {
				return err
			}
			gradients(g, s.X, z)
			vec.Sub(pull, s.X, anchor)
			vec.AddScaled(g, g, 1/eta, pull)
			descend(s.X, s.X, g, length)
		}
		return nil
	}
}

// gershgorin bounds the eigenvalues of a symmetric matrix, and reports whether
// it is diagonal.
func gershgorin(h [][]float64) (lowest, highest float64, diagonal bool) {
	lowest, highest, diagonal = math.Inf(1), math.Inf(-1), true
	sizes := make([]float64, len(h))
	for i, row := range h {
		vec.Abs(sizes, row)
		sizes[i] = 0
		radius := vec.Sum(sizes)
		lowest, highest, diagonal = min(lowest, row[i]-radius), max(highest, row[i]+radius), diagonal && radius == 0
	}
	return lowest, highest, diagonal
}

// diagonalProxPoint solves for each coordinate apart: with curvature h, the
// answer is a proximal gradient step of length 1/(h + 1/η).
func diagonalProxPoint(loss Quadratic, r Penalty, s *State) blockUpdate {
	return func(_ context.Context, z []float64, eta float64) error {
		for i, h := range loss.Hessian {
			x, length := row(s.X, s.Width, i), 1/(h[i]+1/eta)
			vec.StepToward(x, x, row(z, s.Width, i), length*h[i], 0, 1)
			r.coordinateProx(i, x, length)
		}
		return nil
	}
}

// linearProxPoint takes the one Newton step that is exact when r is a ridge.
func linearProxPoint(loss Quadratic, r Penalty, s *State) blockUpdate {
	gradients, origin := loss.Gradients(s.Width), broadcast(r.Origin, s.Width)
	g := make([]float64, len(s.X))
	var (
		newton    *vec.Affine
		newtonEta float64
	)
	return func(_ context.Context, z []float64, eta float64) error {
		if eta != newtonEta {
			h := dense.FromRows(loss.Hessian)
			h.AddDiagonal(r.Ridge + 1/eta)
			inverse, invertible := h.Inverse()
			if !invertible || !h.Cholesky() {
				return theory.Require(false, "alpha + ridge + 1/eta > 0", theory.Is("eta", eta))
			}
			newton, newtonEta = vec.NewAffine(h.Rows, inverse.Scaled(-1).Data, nil), eta
		}
		gradients(g, s.X, z)
		if r.Ridge > 0 {
			vec.AddScaled(g, g, r.Ridge, s.X)
		}
		if origin != nil {
			vec.AddScaled(g, g, -r.Ridge, origin)
		}
		newton.Add(s.X, s.X, g)
		return nil
	}
}

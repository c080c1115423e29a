package sim

import (
	"context"
	"math"
	"sync"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// A blockUpdate takes a step of size eta, given a block of outcomes.
type blockUpdate = func(ctx context.Context, z []float64, eta float64) error

// quadraticProxPoint returns the step of [StochasticProxPoint] on a quadratic.
// It solves for a whole block at once wherever the problem allows.
func quadraticProxPoint(loss Quadratic, r Penalty, s *State) blockUpdate {
	dim := len(loss.Hessian)
	var (
		direct blockUpdate
		budget int // how many sweeps cost about as much as direct
	)
	switch {
	case separates(loss) && r.Radius == 0 && s.Width > 1:
		return diagonalProxPoint(loss, r, s)
	case r.Linear():
		direct, budget = linearProxPoint(loss, r, s), 8*dim/max(s.Width, 8)
	default:
		direct, budget = eachReplica(s, columns(loss.coupling()), newMinimizer(loss, r, dim).minimize), min(10*max(s.Width, dim/4), 500)
	}
	sweep, lastEta := sweptProxPoint(loss, r, s, budget), 0.0
	return func(ctx context.Context, z []float64, eta float64) error {
		// A linear solve is slow only when a new step size changes its matrix.
		repeated := r.Linear() && eta == lastEta
		if lastEta = eta; !repeated && sweep(ctx, z, eta) {
			return nil
		}
		return direct(ctx, z, eta)
	}
}

// separates reports whether a loss is a sum of convex ones in one coordinate each.
func separates(loss Quadratic) bool {
	for i, row := range loss.Hessian {
		for j, v := range row {
			if v < 0 || i != j && v != 0 {
				return false
			}
		}
	}
	return loss.Coupling == nil
}

// sweptProxPoint solves by proximal gradient sweeps over the whole block, with
// Polyak's momentum. That is sure to converge only once the corners of r are found,
// so it checks the result. If the budget does not suffice, it changes nothing and
// reports false.
func sweptProxPoint(loss Quadratic, r Penalty, s *State, budget int) func(ctx context.Context, z []float64, eta float64) bool {
	const accuracy = 0x1p-50
	curvature := sync.OnceValues(func() (float64, float64) { return spectrum.Extremes(dense.FromRows(loss.Hessian)) })
	gradients, descend := loss.Gradients(s.Width), Problem{Map: Echo{len(loss.Hessian)}, Regularizer: r}.descents(s.Width)
	blocks, sizes := dense.New(5, len(s.X)), dense.New(3, s.Width)
	x, next, g, move, pull := blocks.Row(0), blocks.Row(1), blocks.Row(2), blocks.Row(3), blocks.Row(4)

	// settled reports whether the last sweep moved every replica by little more than rounding.
	settled := func(tolerance float64) bool {
		moves, scales := sizes.Row(0), sizes.Row(1)
		vec.ColumnDots(moves, move, move)
		vec.ColumnDots(scales, x, x)
		vec.ColumnDots(sizes.Row(2), s.X, s.X)
		for k, size := range sizes.Row(2) {
			if moves[k] > square(tolerance)*(scales[k]+size) {
				return false
			}
		}
		return true
	}
	return func(ctx context.Context, z []float64, eta float64) bool {
		if budget < 4 {
			return false
		}
		lowest, highest := curvature()
		low, high := math.Sqrt(lowest+1/eta), math.Sqrt(highest+1/eta)
		rate, length := (high-low)/(high+low), square(2/(high+low))
		needed := max(math.Ceil(vec.LogOf(accuracy)/vec.LogOf(rate)), 1)
		if !(length > 0 && rate < 1 && needed <= float64(budget)) {
			return false
		}
		copy(x, s.X)
		clear(move)
		for sweeps := 1; sweeps <= budget && ctx.Err() == nil; sweeps++ {
			gradients(g, x, z)
			vec.Sub(pull, x, s.X)
			vec.AddScaled(g, g, 1/eta, pull)
			vec.AddScaled(g, g, -square(rate)/length, move)
			descend(next, x, g, length)
			vec.Sub(move, next, x)
			x, next = next, x
			if float64(sweeps) >= needed && settled(64*accuracy*high/low) {
				copy(s.X, x)
				return true
			}
		}
		return false
	}
}

// diagonalProxPoint solves for each coordinate apart: with curvature h, the
// answer is a proximal gradient step of length 1/(h + 1/η).
func diagonalProxPoint(loss Quadratic, r Penalty, s *State) blockUpdate {
	return func(_ context.Context, z []float64, eta float64) error {
		for i, h := range loss.Hessian {
			x, length := row(s.X, s.Width, i), 1/(h[i]+1/eta)
			vec.StepToward(x, x, x, row(z, s.Width, i), length*h[i], 0, 1)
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

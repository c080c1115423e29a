package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// An equilibriumSearch solves x = S(start + share·(x − start)). It finds a zero
// of the Newton step toward the right side, which costs one gradient, not a
// whole retraining.
type equilibriumSearch struct {
	m     *minimizer
	start []float64
	share float64

	deployed []float64
	best     []float64 // the point with the least residual at the full share
	least    float64
}

// deploy sets the minimizer's distribution and gradient to those of x.
func (s *equilibriumSearch) deploy(x []float64) {
	s.deployed = append(s.deployed[:0], x...)
	if s.share < 1 {
		vec.Combine(s.deployed, 1-s.share, s.start, s.share, x)
	}
	s.m.z = s.deployed
	s.m.gradient(s.m.g, x)
}

// residual returns the length of the Newton step at x under the Hessian of the
// last call to linearize, and leaves that step in the minimizer.
func (s *equilibriumSearch) residual(x []float64) float64 {
	s.deploy(x)
	s.m.model.nearLast = true
	return s.m.aim(x)
}

// linearize is residual with the Hessian taken at x.
func (s *equilibriumSearch) linearize(x []float64) (float64, error) {
	s.deploy(x)
	if err := s.m.refresh(x); err != nil {
		return 0, err
	}
	residual := s.m.aim(x)
	if !numeric.Finite(residual) {
		return 0, fmt.Errorf("%w: the Newton step at %.6g is not finite", ErrNoConvergence, x)
	}
	return residual, nil
}

// retraining returns a strategy that improves x by retraining, and tries Newton's
// method ever less often. It gives up after more than patience rounds that move
// no less than the one before, so it cannot fail where retraining is a
// contraction, unless by a hair. Such a round shortens the later moves if it
// turns back, and otherwise lengthens them.
func (s *equilibriumSearch) retraining(patience int) func(context.Context, []float64) error {
	return func(ctx context.Context, x []float64) error {
		retrained, move, last := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
		s.share = 1
		stride := 1.0
		for round, due := 1, 1; round <= 1<<12; round++ {
			copy(retrained, x)
			if err := s.m.minimize(ctx, retrained, x, math.Inf(1)); err != nil {
				return err
			}
			if vec.Sub(move, retrained, x); round > 1 && !(norm(move) < norm(last)) {
				if patience--; patience < 0 {
					break
				}
				if dense.Dot(move, last) < 0 {
					stride /= 2
				} else {
					stride *= 1.1
				}
			}
			vec.Combine(x, 1-stride, x, stride, retrained)
			if copy(last, move); round == due {
				if err := s.try(ctx, x); !errors.Is(err, ErrNoConvergence) {
					return err
				}
				due *= 2
			}
		}
		return ErrNoConvergence
	}
}

// settle accepts the best point so far if its residual is tiny in absolute terms.
// Near the origin no relative test can pass: rounding comes from the terms of the
// gradient, however small their sum is.
func (s *equilibriumSearch) settle(_ context.Context, x []float64) error {
	if s.least > 1e-9+float64(1e-11*norm(s.start)) {
		return ErrNoConvergence
	}
	copy(x, s.best)
	return nil
}

// follow tracks the solution as the share of the feedback grows from 0 to 1.
func (s *equilibriumSearch) follow(ctx context.Context, x []float64) error {
	if err := s.m.minimize(ctx, x, s.start, math.Inf(1)); err != nil {
		return err
	}
	reached, stride := 0.0, 0.25
	for range 100 {
		s.share = min(reached+stride, 1)
		switch err := s.try(ctx, x); {
		case errors.Is(err, ErrNoConvergence):
			stride /= 4
		case err != nil || s.share == 1:
			return err
		default:
			reached, stride = s.share, 2*stride
		}
		if stride < 1e-7 {
			break
		}
	}
	return ErrNoConvergence
}

// try is solve, but changes x only if it succeeds.
func (s *equilibriumSearch) try(ctx context.Context, x []float64) error {
	trial := slices.Clone(x)
	err := s.solve(ctx, trial)
	if err == nil {
		copy(x, trial)
	}
	return err
}

// solve applies Newton's method to x.
func (s *equilibriumSearch) solve(ctx context.Context, x []float64) error {
	direction, previous := dense.New(len(x), 1), math.Inf(1)
	for range 40 {
		if err := ctx.Err(); err != nil {
			return err
		}
		residual, err := s.linearize(x)
		if err != nil {
			return err
		}
		if s.share == 1 && residual < s.least {
			s.best, s.least = append(s.best[:0], x...), residual
		}
		// Newton's step, not the residual, estimates the error: near ρ = 1 it is
		// far longer, and without an equilibrium it never becomes short.
		size, invertible := norm(x), s.newtonStep(ctx, direction, x)
		length := norm(direction.Data)
		if invertible && settled(length, previous, size) || !invertible && residual <= 0x1p-51*size {
			s.finish(x, direction.Data)
			return nil
		}
		if previous = length; !s.backtrack(x, direction.Data, residual) {
			if invertible && length <= stallTolerance*size {
				s.finish(x, direction.Data)
				return nil
			}
			break
		}
	}
	return ErrNoConvergence
}

// newtonStep sets direction to Newton's step for the residual at x, just
// linearized. If the Jacobian is singular it reports false, and the direction
// is that of retraining.
func (s *equilibriumSearch) newtonStep(ctx context.Context, direction dense.Matrix, x []float64) bool {
	n := len(x)
	step, jacobian := slices.Clone(s.m.step), dense.New(n, n)
	h := product(0x1p-26, max(norm(x), norm(s.m.target), max(norm(s.start), 1)/1024))
	jacobian.SetJacobian(func(dst, moved []float64) {
		if ctx.Err() == nil {
			s.residual(moved)
		}
		copy(dst, s.m.step)
	}, x, step, func(int) float64 { return h })
	vec.Scale(jacobian.Data, -1, jacobian.Data)
	copy(direction.Data, step)
	if jacobian.Solve(direction) && numeric.Finite(norm(direction.Data)) {
		return true
	}
	copy(direction.Data, step)
	return false
}

// backtrack moves x along direction until the residual falls, and reports
// whether it did.
func (s *equilibriumSearch) backtrack(x, direction []float64, residual float64) bool {
	trial := make([]float64, len(x))
	for t := 1.0; t > 1e-3; t /= 2 {
		vec.AddScaled(trial, x, t, direction)
		if s.residual(trial) <= (1-float64(t/4))*residual {
			copy(x, trial)
			return true
		}
	}
	return false
}

// finish takes the last step, and puts x exactly on the corners of the
// regularizer that it has reached.
func (s *equilibriumSearch) finish(x, direction []float64) {
	vec.Add(x, x, direction)
	if r := s.m.model; (r.other != nil || !r.penalty.Linear()) && numeric.Finite(s.residual(x)) {
		copy(x, s.m.target)
	}
}

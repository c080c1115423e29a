package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// populationMinimizer returns a solver for the population risk of a problem,
// after checking both it and a decision x.
func (p Problem) populationMinimizer(name string, x []float64) (*minimizer, error) {
	if err := p.validateAt(name, x); err != nil {
		return nil, err
	}
	risk, err := p.population()
	if err != nil {
		return nil, err
	}
	return newMinimizer(risk, p.Regularizer, len(x)), nil
}

// Residual returns the length of one Newton step from x toward S(x). It is zero
// exactly at an equilibrium, and near one it is about |S(x) − x|.
func (p Problem) Residual(x []float64) (float64, error) {
	m, err := p.populationMinimizer("the decision", x)
	if err != nil {
		return 0, err
	}
	search := equilibriumSearch{m: m, share: 1, start: x}
	return search.linearize(x)
}

// Equilibrium returns a solution of x = S(x), stable or not, searching from
// start; nil is the origin. If the risk is not convex, the result may be any
// stationary point of f_x + r.
//
// It tries Newton's method; then the same after retraining for as long as that
// contracts; then following the solution while the feedback is turned up from
// zero; then retraining by shorter or longer strides. An error matches
// [ErrNoConvergence] when none finds an equilibrium.
func (p Problem) Equilibrium(ctx context.Context, start []float64) ([]float64, error) {
	if start == nil {
		start = make([]float64, max(p.Dim(), 0))
	}
	m, err := p.populationMinimizer("the start", start)
	if err != nil {
		return nil, err
	}
	search := &equilibriumSearch{m: m, start: start, share: 1, least: math.Inf(1)}
	for _, strategy := range []func(context.Context, []float64) error{
		search.solve, search.retraining(0), search.settle, search.follow, search.retraining(200), search.settle,
	} {
		x := slices.Clone(start)
		if err = strategy(ctx, x); err == nil && p.rests(m.f, x) {
			return x, nil
		}
		if err != nil && !errors.Is(err, ErrNoConvergence) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w: found no equilibrium; the least residual was %.3g", ErrNoConvergence, search.least)
}

// Stationary reports whether the gradient of f_x + r vanishes at x, as it does at
// an equilibrium unless that lies on a kink of the risk.
func (p Problem) Stationary(x []float64) bool {
	risk, err := p.Population()
	return err == nil && len(x) == p.Dim() && p.rests(risk, x)
}

// rests compares a gradient step from x with those a little way off, which
// suits any scale. A short Newton step is not enough: it is short beside a pole
// too, and relative to a point that has run far away.
func (p Problem) rests(risk Risk, x []float64) bool {
	size := max(norm(x), 1)
	g, near, other := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	risk.Gradient(g, x, x)
	var changes [2]float64
	for k, side := range []float64{1, -1} {
		for i, v := range x {
			near[i] = v + float64(side*1e-3*size)/float64(i+1)
		}
		for _, at := range [][2][]float64{{near, x}, {x, near}} {
			if risk.Gradient(other, at[0], at[1]); numeric.Finite(norm(other)) {
				vec.Sub(other, other, g)
				changes[k] = max(changes[k], norm(other))
			}
		}
	}
	// The lesser, since the gradient may jump on one side.
	change := cmp.Or(min(changes[0], changes[1]), max(changes[0], changes[1]))
	penalty, _ := p.Penalty()
	eta := 1e-3 * size / max(change, 1e-3*size*penalty.Ridge, 1e-6*norm(g), 1e-300)
	vec.AddScaled(near, x, -eta, g)
	p.Prox(near, eta)
	vec.Sub(near, near, x)
	return norm(near) <= 1e-7*size
}

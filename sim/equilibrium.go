package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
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

// Retrain returns S(y), the best decision for the distribution that y induces.
// If the risk is not convex, it is the local minimizer downhill from y.
func (p Problem) Retrain(ctx context.Context, y []float64) ([]float64, error) {
	m, err := p.populationMinimizer("the deployed decision", y)
	if err != nil {
		return nil, err
	}
	x := slices.Clone(y)
	if err := m.minimize(ctx, x, y, math.Inf(1)); err != nil {
		return nil, err
	}
	return x, nil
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
		if err = strategy(ctx, x); err == nil {
			return x, nil
		}
		if !errors.Is(err, ErrNoConvergence) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w: found no equilibrium; the least residual was %.3g", ErrNoConvergence, search.least)
}

package sim

import (
	"context"
	"math"
)

// RepeatedMinimization retrains to optimality, x⁺ = S(x). It ignores the step
// size.
type RepeatedMinimization struct{}

// Start implements [Method].
func (RepeatedMinimization) Start(p Problem, s *State) (Stepper, error) {
	prox, err := ProxPoint{}.Start(p, s)
	if err != nil {
		return nil, err
	}
	return stepper{update: func(ctx context.Context, _ []float64, _ float64) error {
		return prox.Update(ctx, nil, math.Inf(1))
	}}, nil
}

// ProxPoint is the proximal point method,
//
//	x⁺ = argmin_y f_x(y) + r(y) + |y − x|²/(2η).
type ProxPoint struct{}

// Start implements [Method].
func (ProxPoint) Start(p Problem, s *State) (Stepper, error) {
	risk, err := p.population()
	if err != nil {
		return nil, err
	}
	return onPopulation(s, newMinimizer(risk, p.Regularizer, p.Dim()).minimize), nil
}

// RGD is repeated gradient descent, x⁺ = prox_{ηr}(x − η∇f_x(x)).
type RGD struct{}

// Start implements [Method].
func (RGD) Start(p Problem, s *State) (Stepper, error) {
	risk, err := p.population()
	if err != nil {
		return nil, err
	}
	g, descend := make([]float64, p.Dim()), p.descents(1)
	return onPopulation(s, func(_ context.Context, x, y []float64, eta float64) error {
		risk.Gradient(g, x, y)
		descend(x, x, g, eta)
		return nil
	}), nil
}

// A solve updates one replica's iterate x, given its outcome or the decision
// that it has deployed.
type solve func(ctx context.Context, x, z []float64, eta float64) error

// onPopulation returns a stepper that draws no samples. It passes update the
// deployed decision, which outside [Inexact] is the iterate.
func onPopulation(s *State, update solve) Stepper {
	each := eachReplica(s, len(s.X)/s.Width, update)
	return stepper{update: func(ctx context.Context, _ []float64, eta float64) error {
		if s.Deployed != nil {
			return each(ctx, s.Deployed, eta)
		}
		return each(ctx, s.X, eta)
	}}
}

// eachReplica applies update to a block, whose outcomes have the given length.
func eachReplica(s *State, outcome int, update solve) func(ctx context.Context, z []float64, eta float64) error {
	xs, zs := newLane(len(s.X)/s.Width, s.Width), newLane(outcome, s.Width)
	return func(ctx context.Context, z []float64, eta float64) error {
		for k := range s.Width {
			if err := update(ctx, xs.read(s.X, k), zs.read(z, k), eta); err != nil {
				return err
			}
			xs.write(s.X, k)
		}
		return nil
	}
}

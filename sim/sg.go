package sim

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// SG is proximal stochastic gradient, x⁺ = prox_{ηr}(x − η∇ℓ(x, z)) with
// z ~ D(x).
type SG struct{}

// Start implements [Method].
func (SG) Start(p Problem, s *State) (Stepper, error) {
	step := p.gradientSteps(s.Width)
	return closedForm(s, func(z []float64, eta float64) { step(s.X, s.X, z, eta) }), nil
}

// ASG is accelerated proximal stochastic gradient. With q = √(η·Modulus), and v
// starting at x,
//
//	y  = (x + qv)/(1 + q),  z ~ D(y)
//	x⁺ = prox_{ηr}(y − η∇ℓ(y, z))
//	v⁺ = x + (x⁺ − x)/q.
//
// At a constant step this is momentum with coefficient (1 − q)/(1 + q).
type ASG struct {
	// Modulus is [theory.AcceleratedModulus], or α inside [Inexact].
	Modulus float64
}

// Start implements [Method].
func (m ASG) Start(p Problem, s *State) (Stepper, error) {
	if err := theory.RequirePositive("modulus", m.Modulus); err != nil {
		return nil, err
	}
	s.orStart(&s.V)
	return &accelerated{modulus: m.Modulus, state: s, step: p.gradientSteps(s.Width), y: make([]float64, len(s.X))}, nil
}

type accelerated struct {
	modulus float64
	state   *State
	step    func(dst, x, z []float64, eta float64)
	y       []float64
}

func (a *accelerated) Query(eta float64) []float64 {
	q := math.Sqrt(eta * a.modulus)
	vec.Sub(a.y, a.state.V, a.state.X)
	vec.AddScaled(a.y, a.state.X, q/(1+q), a.y)
	return a.y
}

func (a *accelerated) Update(_ context.Context, z []float64, eta float64) error {
	s, next := a.state, a.y
	a.step(next, a.y, z, eta)
	vec.Sub(s.V, next, s.X)
	vec.AddScaled(s.V, s.X, 1/math.Sqrt(eta*a.modulus), s.V)
	copy(s.X, next)
	return nil
}

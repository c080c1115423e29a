package sim

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/theory"
)

// A typed method is a linear form with values for its parameters.
type typed struct {
	*linear.Bound

	builtIn  string // its name in the registry, if it is that method
	midpoint bool   // as in [Traits]
}

// Start implements [Method].
func (m typed) Start(p Problem, s *State) (Stepper, error) {
	if m.midpoint {
		return m.start(p, s, &s.V)
	}
	return m.start(p, s, nil)
}

// asTyped returns the form of one of the types below.
func asTyped(m Method) typed {
	name, values := identify(m)
	bound, err := builtIn[name].form().Bind(values)
	if err != nil {
		panic("sim: " + name + ": " + err.Error())
	}
	return typed{bound, name, builtIn[name].traits.Midpoint}
}

// RepeatedMinimization retrains to optimality, x⁺ = S(x). It ignores the step
// size.
type RepeatedMinimization struct{}

// Start implements [Method].
func (m RepeatedMinimization) Start(p Problem, s *State) (Stepper, error) {
	return asTyped(m).Start(p, s)
}

// ProxPoint is the proximal point method,
//
//	x⁺ = argmin_y f_x(y) + r(y) + |y − x|²/(2η).
type ProxPoint struct{}

// Start implements [Method].
func (m ProxPoint) Start(p Problem, s *State) (Stepper, error) { return asTyped(m).Start(p, s) }

// RGD is repeated gradient descent, x⁺ = prox_{ηr}(x − η∇f_x(x)).
type RGD struct{}

// Start implements [Method].
func (m RGD) Start(p Problem, s *State) (Stepper, error) { return asTyped(m).Start(p, s) }

// SG is proximal stochastic gradient, x⁺ = prox_{ηr}(x − η∇ℓ(x, z)) with
// z ~ D(x).
type SG struct{}

// Start implements [Method].
func (m SG) Start(p Problem, s *State) (Stepper, error) {
	stepper, err := asTyped(m).Start(p, s)
	if err != nil {
		return nil, err
	}
	return shortcut{stepper.(*pass)}, nil
}

// A shortcut calls the one kernel that the form of [SG] comes to. Reading the form
// instead would add a tenth to a step in two dimensions.
type shortcut struct{ *pass }

func (c shortcut) Query(float64) []float64 { return c.state.X }

func (c shortcut) Update(ctx context.Context, z []float64, eta float64) error {
	if c.state.Batch > 1 {
		return c.pass.Update(ctx, z, eta)
	}
	c.gradientStep(c.state.X, c.state.X, c.state.X, z, eta)
	return nil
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
	return asTyped(m).Start(p, s)
}

// StochasticProxPoint is the model-based method whose model is the sampled loss
// itself:
//
//	x⁺ = argmin_y ℓ(y, z) + r(y) + |y − x|²/(2η),  z ~ D(x).
type StochasticProxPoint struct{}

// Start implements [Method].
func (m StochasticProxPoint) Start(p Problem, s *State) (Stepper, error) {
	return asTyped(m).Start(p, s)
}

// OnlineProxGradient is [SG] with the step 1/(αt) in round t, whatever the
// schedule (Duchi and Singer, 2009).
type OnlineProxGradient struct {
	Alpha float64 // the strong convexity of the loss
}

// Start implements [Method].
func (m OnlineProxGradient) Start(p Problem, s *State) (Stepper, error) {
	if err := theory.RequirePositive("alpha", m.Alpha); err != nil {
		return nil, err
	}
	return asTyped(m).Start(p, s)
}

// FTRL follows the regularized leader of the losses' quadratic lower models
// (McMahan, 2011). With gᵢ the gradient in round i, and whatever the schedule,
//
//	x⁺ = prox_{r/α}(mean of xᵢ − gᵢ/α).
type FTRL struct {
	Alpha float64 // the strong convexity of the loss
}

// Start implements [Method].
func (m FTRL) Start(p Problem, s *State) (Stepper, error) {
	if err := theory.RequirePositive("alpha", m.Alpha); err != nil {
		return nil, err
	}
	return asTyped(m).start(p, s, &s.Memory)
}

// DualAveraging is regularized dual averaging (Xiao, 2010). With ḡ the mean of
// the gradients so far, and whatever the schedule,
//
//	x⁺ = argmin ⟨ḡ, x⟩ + r(x).
//
// The regularizer must be a [Penalty] with a ridge, or a [StrongRegularizer].
// The regret bound assumes a start at the minimizer of r.
type DualAveraging struct{}

// Start implements [Method].
func (m DualAveraging) Start(p Problem, s *State) (Stepper, error) {
	return asTyped(m).start(p, s, &s.Memory)
}

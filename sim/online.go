package sim

import (
	"context"
	"errors"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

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
	sg, err := SG{}.Start(p, s)
	return stepper{s.X, func(ctx context.Context, z []float64, _ float64) error {
		return sg.Update(ctx, z, 1/(m.Alpha*float64(s.Steps+1)))
	}}, err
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
	if err := errors.Join(theory.RequirePositive("alpha", m.Alpha), startMemory(s)); err != nil {
		return nil, err
	}
	gradients, prox, g := p.gradients(s.Width), p.proxes(s.Width), make([]float64, len(s.X))
	return closedForm(s, func(z []float64, _ float64) {
		gradients(g, s.X, z)
		vec.AddScaled(g, s.X, -1/m.Alpha, g)
		remember(s, g)
		copy(s.X, s.Memory)
		prox(s.X, 1/m.Alpha)
	}), nil
}

// DualAveraging is regularized dual averaging (Xiao, 2010). With ḡ the mean of
// the gradients so far, and whatever the schedule,
//
//	x⁺ = argmin ⟨ḡ, x⟩ + r(x).
//
// The regularizer must be a [Penalty] with a ridge, or a [StrongRegularizer].
// The regret bound assumes a start at the minimizer of r.
type DualAveraging struct{}

// A StrongRegularizer is strongly convex, and can serve [DualAveraging].
type StrongRegularizer interface {
	Regularizer
	// MinimizeLinear replaces g by the minimizer over x of ⟨g, x⟩ + r(x).
	MinimizeLinear(g []float64)
}

// Start implements [Method].
func (DualAveraging) Start(p Problem, s *State) (Stepper, error) {
	minimize, err := p.linearMinimizers(s.Width)
	if err = errors.Join(err, startMemory(s)); err != nil {
		return nil, err
	}
	gradients, g := p.gradients(s.Width), make([]float64, len(s.X))
	return closedForm(s, func(z []float64, _ float64) {
		gradients(g, s.X, z)
		remember(s, g)
		copy(s.X, s.Memory)
		minimize(s.X)
	}), nil
}

// linearMinimizers returns MinimizeLinear for blocks of the given width.
func (p Problem) linearMinimizers(width int) (func(g []float64), error) {
	if r, ok := p.Regularizer.(*Penalty); ok { // a StrongRegularizer even with no ridge
		p.Regularizer = *r
	}
	if r, ok := p.Penalty(); ok {
		return r.linearMinimizers(width), theory.RequirePositive("ridge", r.Ridge)
	}
	r, ok := p.Regularizer.(StrongRegularizer)
	gs := newLane(p.Dim(), width)
	return func(g []float64) {
		for k := range width {
			r.MinimizeLinear(gs.read(g, k))
			gs.write(g, k)
		}
	}, theory.Require(ok, "a strongly convex regularizer with a MinimizeLinear method")
}

func startMemory(s *State) error {
	if s.Memory == nil {
		s.Memory = make([]float64, len(s.X))
	}
	return checkLength("the state's memory", len(s.Memory)/s.Width, len(s.X)/s.Width)
}

// remember adds this round's term to the running mean.
func remember(s *State, term []float64) {
	weight := 1 / float64(s.Steps+1)
	vec.Combine(s.Memory, 1-weight, s.Memory, weight, term)
}

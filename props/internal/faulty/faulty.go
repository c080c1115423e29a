// Package faulty breaks methods from outside, in the ways that real
// implementations go wrong, so that claims can show that they would notice.
package faulty

import (
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/sim"
)

// A MethodFunc is a function that serves as a [sim.Method].
type MethodFunc func(p sim.Problem, s *sim.State) (sim.Stepper, error)

// Start implements [sim.Method].
func (f MethodFunc) Start(p sim.Problem, s *sim.State) (sim.Stepper, error) { return f(p, s) }

// SkipProx returns m without its proximal step.
func SkipProx(m sim.Method) sim.Method {
	return MethodFunc(func(p sim.Problem, s *sim.State) (sim.Stepper, error) {
		p.Regularizer = nil
		return m.Start(p, s)
	})
}

// StaleSample returns m sampling where it should have one step earlier.
func StaleSample(m sim.Method) sim.Method {
	return MethodFunc(func(p sim.Problem, s *sim.State) (sim.Stepper, error) {
		inner, err := m.Start(p, s)
		return &stale{inner, slices.Clone(s.X), slices.Clone(s.X)}, err
	})
}

type stale struct {
	sim.Stepper

	previous, current []float64
}

func (s *stale) Query(eta float64) []float64 {
	s.previous, s.current = s.current, s.previous
	copy(s.current, s.Stepper.Query(eta))
	return s.previous
}

// Motionless returns a method that never moves.
func Motionless() sim.Method {
	return MethodFunc(func(_ sim.Problem, s *sim.State) (sim.Stepper, error) { return motionless{s}, nil })
}

type motionless struct{ state *sim.State }

func (m motionless) Query(float64) []float64 { return m.state.X }

func (motionless) Update(context.Context, []float64, float64) error { return nil }

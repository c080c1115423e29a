package sim

import (
	"context"
	"errors"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// Averaged runs a method unchanged and reports a running average of its
// iterates, x̂⁺ = (1 − c)x̂ + c·x⁺. To average inexact repeated minimization,
// average its inner method.
type Averaged struct {
	Method Method
	Weight Weight // nil is the [RunningMean] of all iterates
}

// A Weight gives the share c of the newest iterate in an average.
type Weight interface {
	// At returns the share of x_t, reached by step t ≥ 1 of size eta.
	At(t int, eta float64) float64
}

// RunningMean is the plain mean of the iterates x_From, …, x_t, where x₀ is the
// start. Until then it is the iterate.
type RunningMean struct {
	From int
}

// At implements [Weight].
func (w RunningMean) At(t int, _ float64) float64 {
	return 1 / float64(max(t-max(w.From, 0)+1, 1))
}

// Geometric is a weight that depends on the step size alone, as that of
// [theory.AveragingWeight] does.
type Geometric func(eta float64) float64

// At implements [Weight].
func (w Geometric) At(_ int, eta float64) float64 { return w(eta) }

// Start implements [Method].
func (m Averaged) Start(p Problem, s *State) (Stepper, error) {
	inner, err := startInner(m.Method, p, s)
	if err != nil {
		return nil, err
	}
	if f, isFunc := m.Weight.(Geometric); isFunc && f == nil {
		return nil, errors.New("the averaging weight is a nil function")
	}
	if m.Weight == nil {
		m.Weight = RunningMean{}
	}
	s.orStart(&s.Average)
	return averager{inner, s, m.Weight, make([]float64, len(s.X))}, nil
}

type averager struct {
	Stepper

	state  *State
	weight Weight
	change []float64
}

func (a averager) Update(ctx context.Context, z []float64, eta float64) error {
	if err := a.Stepper.Update(ctx, z, eta); err != nil || a.state.Midway {
		return err
	}
	s := a.state
	c, err := WeightAt(a.weight, s.Steps+1, eta)
	if err != nil {
		return err
	}
	// In this form the average of a constant sequence is that constant exactly.
	vec.Sub(a.change, s.X, s.Average)
	vec.AddScaled(s.Average, s.Average, c, a.change)
	return nil
}

// WeightAt returns w.At(t, eta), and an error that matches [theory.ErrHypothesis]
// if that is not in [0, 1].
func WeightAt(w Weight, t int, eta float64) (float64, error) {
	c := w.At(t, eta)
	return c, theory.Require(0 <= c && c <= 1, "an averaging weight in [0, 1]", theory.Is("weight", c), theory.Is("eta", eta))
}

package sim

import (
	"cmp"
	"context"
	"errors"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/theory"
)

// Step returns the state after one step of size eta from any state of a single
// replica, reachable or not, when the sample is z. Deterministic methods ignore
// z. For [Inexact] it is one inner step, with no new deployment.
func Step(p Problem, m Method, from State, z []float64, eta float64) (State, error) {
	s, stepper, err := resume(p, m, from, eta)
	if err != nil {
		return State{}, err
	}
	if stepper.Query(eta) != nil {
		_, outcome := p.Map.Dims()
		if err := checkVector("the sample", z, outcome); err != nil {
			return State{}, err
		}
	}
	if err := finish(s, stepper, z, eta); err != nil {
		return State{}, err
	}
	return *s, nil
}

// An Outcome is one way that a step can end.
type Outcome struct {
	State

	Probability float64
	Sample      []float64 // nil for a deterministic method
}

// Outcomes lists every result of [Step] with its probability, for a map with
// finite support. The expectation of anything after the step is then a sum; see
// [Expect].
func Outcomes(p Problem, m Method, from State, eta float64) ([]Outcome, error) {
	_, probe, err := resume(p, m, from, eta)
	if err != nil {
		return nil, err
	}
	atoms := []Atom{{Probability: 1}}
	if at := probe.Query(eta); at != nil {
		atoms = nil
		if listed, ok := p.Map.(FiniteMap); ok {
			atoms = listed.Support(at)
		}
		if len(atoms) == 0 {
			return nil, theory.Require(false, "a distribution with finite support")
		}
	}

	// Each atom is one replica of a block.
	s := from.widened(len(atoms))
	stepper, err := m.Start(p, &s)
	if err != nil {
		return nil, err
	}
	z := make([]float64, len(atoms[0].Outcome)*s.Width)
	for k, atom := range atoms {
		lane{atom.Outcome, s.Width}.write(z, k)
	}
	stepper.Query(eta)
	if err := finish(&s, stepper, z, eta); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(atoms))
	for k, atom := range atoms {
		outcomes[k] = Outcome{s.replica(k), atom.Probability, atom.Outcome}
	}
	return outcomes, nil
}

// Expect returns the expectation of f over the outcomes of a step.
func Expect(outcomes []Outcome, f func(State) float64) float64 {
	sum := 0.0
	for _, outcome := range outcomes {
		if outcome.Probability != 0 {
			sum += float64(outcome.Probability * f(outcome.State))
		}
	}
	return sum
}

// resume starts a method on a copy of a state that the caller supplied.
func resume(p Problem, m Method, from State, eta float64) (*State, Stepper, error) {
	if m == nil {
		return nil, nil, errors.New("the method is missing")
	}
	if err := cmp.Or(from.validate(p), checkStepSize(m, eta)); err != nil {
		return nil, nil, err
	}
	if p.Memory != 0 || Describe(m).Window > 1 {
		return nil, nil, theory.Require(false, "no memory or window, which a single step cannot recall")
	}
	s := from.widened(1)
	stepper, err := m.Start(p, &s)
	return &s, stepper, err
}

// finish takes the step that has been queried.
func finish(s *State, stepper Stepper, z []float64, eta float64) error {
	if err := stepper.Update(context.Background(), z, eta); err != nil {
		return err
	}
	s.Steps++
	return theory.Require(!s.Midway, "a method that draws at most one sample a step")
}

func validStep(eta float64) bool { return eta > 0 && numeric.Finite(eta) }

func checkStepSize(m Method, eta float64) error {
	if validStep(eta) || !UsesStepSize(m) {
		return nil
	}
	return theory.RequirePositive("eta", eta)
}

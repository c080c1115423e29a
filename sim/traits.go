package sim

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/linear"
)

// Traits are what other packages need to know of a method, so that none of them
// names one. A method written in Go is taken to sample and to use its step size.
type Traits struct {
	// Name is that of the built-in method that takes the steps, and within
	// [Inexact] of the inner one. It is "" for any other method, whatever that
	// calls itself, and for one whose parameters were set.
	Name string
	// Linear is the step with its coefficients, or nil if the method is not linear.
	// From [Spec.Traits] it is always nil; see [Spec.Form].
	Linear *linear.Bound

	Deterministic bool // it draws no samples
	UsesStepSize  bool // it reads the step size that it is given
	OwnSteps      bool // its coefficients change with t
	Solves        bool // a step may call an iterative solver
	Random        bool // its steps are random even where the data is not
	Batches       bool // it can draw a batch for each call

	Weight     Weight // of its average, or nil if it reports the iterate
	InnerSteps int    // in a deployment of [Inexact]; otherwise 0
	Window     int    // of [Pooled]; otherwise 0
	Midpoint   bool   // [Inexact] deploys the mean of its first two registers
}

// Traits returns those of the method with its default options. For one that
// [Spec.HasInner], ask the inner method.
func (s Spec) Traits() Traits {
	t := s.traits
	if form := s.Form(); form != nil {
		inputs := form.Needs(nil)
		t = linearTraits(form, slices.Contains(inputs, "eta"), slices.Contains(inputs, "t"))
		t.Midpoint = s.traits.Midpoint
	}
	if !s.users {
		t.Name = s.Name
	}
	return t
}

func linearTraits(form *linear.Form, usesStepSize, ownSteps bool) Traits {
	return Traits{
		Deterministic: form.Draws() == 0, UsesStepSize: usesStepSize, OwnSteps: ownSteps,
		Solves: form.Calls(linear.Retrain), Batches: form.Draws() > 0,
	}
}

// Describe returns the traits of any method.
func Describe(m Method) Traits {
	switch m := m.(type) {
	case Inexact:
		t := Describe(m.Inner)
		t.InnerSteps = max(m.Steps, 1)
		return t
	case Pooled:
		t := Describe(m.Method)
		t.Window = m.Window
		return t
	case Averaged:
		t := Describe(m.Method)
		if t.Weight != nil || t.InnerSteps > 0 { // one weight does not describe it
			t.Name, t.Linear = "", nil
		}
		if t.Weight = m.Weight; m.Weight == nil {
			t.Weight = RunningMean{}
		}
		_, plain := t.Weight.(RunningMean)
		t.UsesStepSize = t.UsesStepSize || !plain
		return t
	case typed:
		t := linearTraits(m.Form, m.UsesStepSize(), !m.Stationary())
		t.Name, t.Linear, t.Midpoint = m.builtIn, m.Bound, m.midpoint
		return t
	}
	name, _ := identify(m)
	if name == "" {
		return Traits{UsesStepSize: true}
	}
	if spec := builtIn[name]; spec.form == nil {
		return spec.Traits()
	}
	return Describe(asTyped(m))
}

// Deterministic reports whether m is known to draw no samples.
func Deterministic(m Method) bool { return Describe(m).Deterministic }

// UsesStepSize reports whether m reads the step size that it is given.
// Repeated minimization and the online methods do not.
func UsesStepSize(m Method) bool { return Describe(m).UsesStepSize }

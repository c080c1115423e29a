// Package schedule turns typed formulas for the step size, the inner steps and
// the batch into the schedule of a run.
package schedule

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// maxCount is the largest batch, and the most inner steps, that a formula may ask for.
const maxCount = 1 << 40

// Formulas are in t = 1, 2, …, which counts deployments, and in any other names.
// That of the step may also use j = 1, 2, …, which counts the steps within one.
type Formulas struct{ step, inner, batch *sequence }

// New compiles the formulas. Any may be nil.
func New(step, inner, batch *formula.Expr) *Formulas {
	return &Formulas{newSequence(step), newSequence(inner), newSequence(batch)}
}

// Apply gives a run the steps and batches that have a formula, and leaves the
// rest as it is. Counts are rounded up. What does not depend on t stays a
// constant, whose exact moments take logarithmic time.
func (f *Formulas) Apply(run *sim.Run, values map[string]float64) error {
	step, noStep := f.step.bind(values)
	inner, noInner := f.inner.bind(values)
	batch, noBatch := f.batch.bind(values)
	if err := cmp.Or(noStep, noInner, noBatch); err != nil {
		return err
	}
	varying := sim.Varying{Schedule: run.Schedule}
	switch {
	case f.step.uses("j"):
		varying.Within = step
	case f.step.uses("t"):
		varying.Schedule = sim.ScheduleFunc(func(t int) float64 { return step(t, 0) })
	case step != nil:
		varying.Schedule = sim.Constant(step(0, 0))
	}
	var err error
	if f.batch.uses("t") {
		varying.Batch = counts(batch)
	} else if batch != nil {
		run.Batch = counts(batch)(0)
		err = theory.Require(run.Batch > 0, "a batch of 1 or more", theory.Is("batch", batch(0, 0)))
	}
	if inexact, ok := run.Method.(sim.Inexact); ok && inner != nil {
		inexact.Steps = counts(inner)(0)
		run.Method = inexact
		err = cmp.Or(err, theory.Require(inexact.Steps > 0, "1 or more inner steps", theory.Is("inner_steps", inner(0, 0))))
		if f.inner.uses("t") {
			varying.Inner = counts(inner)
		}
	}
	if run.Schedule = varying.Schedule; varying.Within != nil || varying.Inner != nil || varying.Batch != nil {
		run.Schedule = varying
	}
	return err
}

// counts rounds up, forgiving the last digit of a whole number. It gives 0, which
// runs refuse, for a value that is out of range.
func counts(at func(t, j int) float64) func(t int) int {
	return func(t int) int {
		if count := math.Ceil(at(t, 0) * (1 - 0x1p-50)); 0 < count && count <= maxCount {
			return int(count)
		}
		return 0
	}
}

type sequence struct {
	program    *formula.Program // of t, j and the other names
	variables  []string
	evaluators sync.Pool
}

// A workspace is one goroutine's means of evaluating a sequence.
type workspace struct {
	*formula.Evaluator
	inputs []float64
	output [1]float64
}

func newSequence(e *formula.Expr) *sequence {
	if e == nil {
		return nil
	}
	s := &sequence{variables: e.Variables()}
	others := slices.DeleteFunc(slices.Clone(s.variables), func(name string) bool { return name == "t" || name == "j" })
	s.program = formula.Compile(append([]string{"t", "j"}, others...), e)
	s.evaluators.New = func() any { return &workspace{Evaluator: s.program.NewEvaluator()} }
	return s
}

func (s *sequence) uses(name string) bool { return s != nil && slices.Contains(s.variables, name) }

// bind returns the sequence's value at t and j, counted from 0 as sim has them.
func (s *sequence) bind(values map[string]float64) (func(t, j int) float64, error) {
	if s == nil {
		return nil, nil
	}
	var others []float64
	for _, name := range s.program.Inputs[2:] {
		value, known := values[name]
		if !known || math.IsNaN(value) {
			return nil, theory.Require(false, "a known "+name)
		}
		others = append(others, value)
	}
	return func(t, j int) float64 {
		w := s.evaluators.Get().(*workspace)
		defer s.evaluators.Put(w)
		w.inputs = append(append(w.inputs[:0], float64(t+1), float64(j+1)), others...)
		w.At(w.output[:], w.inputs)
		return w.output[0]
	}, nil
}

// Package symbolic runs a model that is typed as formulas.
//
// A [Model] is a risk for package flow, and gives a problem for package sim.
// Its derivatives are symbolic, and it evaluates whole blocks of replicas on the
// same kernels as the built-in problems.
//
// Formulas have + - * / ^, comparisons, and, or, c ? a : b, and the usual
// functions; docs/conjectures.md defines the language.
package symbolic

import (
	"errors"
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// A Definition is a model as typed. It has a Risk, or a Loss and an Outcome.
//
// The decision is x, the deployed decision y and the outcome z, which is one
// number. Above one dimension, coordinates are x1, x2, … and y1, y2, ….
type Definition struct {
	Risk string // R(x, y), the expected loss of x while y is deployed
	Loss string // a formula of x and z
	// Outcome is bernoulli(p), normal(mean, sd), or mixture(p, A, B), which is
	// the outcome A with probability p and otherwise B. Arguments are formulas of y.
	Outcome string

	Parameters map[string]float64 // named numbers that the formulas may use
	Domain     [][2]float64       // the range of interest of each coordinate; at most 32
}

func (d Definition) clone() Definition {
	d.Parameters, d.Domain = maps.Clone(d.Parameters), slices.Clone(d.Domain)
	return d
}

// A FieldError is a fault in one field of a [Definition].
type FieldError struct {
	Field string // "risk", "loss", "outcome", "domain" or "parameters.NAME"
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// A Model is a compiled [Definition]. It implements [flow.BlockRisk], and is
// safe for concurrent use. Where a formula is undefined, results are NaN or infinite.
type Model struct {
	definition Definition
	typed      *typedrisk.Model

	risk         cost
	mixed        *function // of x and y
	perturbation *function // of x
	velocity     [flow.PRM + 1]*function
	problem      sim.Problem
}

// New compiles a definition. Every error is a [*FieldError].
func New(d Definition) (*Model, error) {
	typed, err := typedrisk.Parse(typedrisk.Definition(d))
	if field, ok := errors.AsType[*typedrisk.FieldError](err); ok {
		return nil, (*FieldError)(field)
	}
	m := &Model{definition: d.clone(), typed: typed}
	risk, x, y := typed.Risk, typed.X, typed.Y
	m.risk = newCost(risk, x, y)
	m.mixed = newFunction(slices.Concat(x, y), func() formulas { return secondDerivatives(risk, x, y) })
	m.perturbation = newFunction(x, func() formulas { return each(typedrisk.Gradient(risk, y), typed.Diagonal) })
	m.problem = newProblem(typed, reactingCost{m.risk, m.perturbation})
	m.velocity[flow.RGD] = newFunction(x, func() formulas {
		return each(each(typedrisk.Gradient(risk, x), typed.Diagonal), negate)
	})
	m.velocity[flow.PRM] = newFunction(x, func() formulas { return each(typedrisk.Gradient(typed.Diagonal(risk), x), negate) })
	return m, nil
}

// Definition returns what the model was compiled from.
func (m *Model) Definition() Definition { return m.definition.clone() }

// Problem returns the model as a problem with no regularizer. If it was typed
// as a risk, the outcome is the deployed decision itself and there is no noise.
func (m *Model) Problem() sim.Problem { return m.problem }

// Dim returns the length of a decision.
func (m *Model) Dim() int { return len(m.typed.X) }

// Numeric reports whether the risk is a quadrature, as it is for a normal
// outcome. Its error is then estimated, at 1e-10 of the risk's size on the
// domain, but not bounded.
func (m *Model) Numeric() bool { return m.typed.Numeric }

// Value returns R(x, y).
func (m *Model) Value(x, y []float64) float64 { return m.risk.Value(x, y) }

// Gradient stores in dst the gradient of R in its first argument, at y = x.
func (m *Model) Gradient(dst, x []float64) { m.risk.Gradient(dst, x, x) }

// Perturbation stores in dst the gradient of R in its second argument, at y = x.
func (m *Model) Perturbation(dst, x []float64) { m.perturbation.at(dst, x, nil) }

// Velocity implements [flow.BlockRisk].
func (m *Model) Velocity(kind flow.Kind) func(dst, x []float64) {
	block := m.velocity[kind].overBlocks()
	return func(dst, x []float64) { block(dst, x, nil) }
}

// Hessians returns the second derivatives of R at (x, y): xx[i][j] in xᵢ and
// xⱼ, and xy[i][j] in xᵢ and yⱼ.
func (m *Model) Hessians(x, y []float64) (xx, xy [][]float64) {
	matrix := func(f *function) [][]float64 {
		entries := make([]float64, len(x)*len(x))
		f.at(entries, x, y)
		return slices.Collect(slices.Chunk(entries, len(x)))
	}
	return matrix(m.risk.hessian), matrix(m.mixed)
}

func secondDerivatives(e *formula.Expr, rows, columns []string) formulas {
	var entries formulas
	for _, partial := range typedrisk.Gradient(e, rows) {
		entries = append(entries, typedrisk.Gradient(partial, columns)...)
	}
	return entries
}

func each(list formulas, change func(*formula.Expr) *formula.Expr) formulas {
	for i, e := range list {
		list[i] = change(e)
	}
	return list
}

func negate(e *formula.Expr) *formula.Expr { return formula.Apply(formula.Neg, e) }

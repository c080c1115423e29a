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
	"maps"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// A Definition is a model as typed, with the fields
//
//	Risk       string             // R(x, y), the expected loss of x while y is deployed
//	Loss       string             // or else a formula of x and z,
//	Outcome    string             // and the distribution of z
//	Parameters map[string]float64 // named numbers that the formulas may use
//	Domain     [][2]float64       // the range of interest of each coordinate; at most 32
//
// The decision is x, the deployed decision y and the outcome z, which is one
// number. Above one dimension, coordinates are x1, x2, … and y1, y2, ….
//
// An outcome is bernoulli(p), normal(mean, sd), or mixture(p, A, B), which is
// the outcome A with probability p and otherwise B. Arguments are formulas of y.
type Definition = typedrisk.Definition

// A FieldError is the fault Err in the Field of a [Definition] that is called
// "risk", "loss", "outcome", "domain" or "parameters.NAME".
type FieldError = typedrisk.FieldError

func clone(d Definition) Definition {
	d.Parameters, d.Domain = maps.Clone(d.Parameters), slices.Clone(d.Domain)
	return d
}

// A Model is a compiled [Definition]. It implements [flow.BlockRisk], and is
// safe for concurrent use. Where a formula is undefined, results are NaN or infinite.
type Model struct {
	definition Definition
	typed      *typedrisk.Model

	risk         cost
	mixed        *function // of x and y
	perturbation *function // of x
	ranges       *function // of y: the parameters of the outcome
	velocity     [flow.PRM + 1]*function
	problem      sim.Problem
}

// New compiles a definition. Every error is a [*FieldError].
func New(d Definition) (*Model, error) {
	typed, err := typedrisk.Parse(d)
	if err != nil {
		return nil, err
	}
	return FromFormulas(typed, clone(d)), nil
}

// FromFormulas is [New] for a definition that is already parsed. It serves
// loopcheck's own packages, as does [Model.Formulas].
func FromFormulas(typed *typedrisk.Model, d Definition) *Model {
	m := &Model{definition: d, typed: typed}
	risk, x, y := typed.Risk, typed.X, typed.Y
	m.risk = newCost(risk, x, y)
	m.mixed = newFunction(slices.Concat(x, y), func() formulas { return typedrisk.Hessian(risk, x, y) })
	m.perturbation = newFunction(x, func() formulas { return typed.OnDiagonal(y) })
	m.ranges = newFunction(y, func() (parameters formulas) {
		for _, r := range typed.Ranges {
			parameters = append(parameters, r.Of)
		}
		return parameters
	})
	for kind := range m.velocity {
		m.velocity[kind] = newFunction(x, func() formulas { return typed.Velocity(flow.Kind(kind) == flow.PRM) })
	}
	m.problem = newProblem(typed, population{m.risk, m, sync.OnceValue(func() func() *typedrisk.Landscape { return typed.Landscapes(d.Domain) })})
	return m
}

// Formulas returns the parsed definition, which must not be changed.
func (m *Model) Formulas() *typedrisk.Model { return m.typed }

// Definition returns what the model was compiled from.
func (m *Model) Definition() Definition { return clone(m.definition) }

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

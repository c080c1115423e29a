// Package linear describes a method whose step is a few linear combinations of
// points and of calls to the problem. The description knows no problem, so the
// simulator, exact moments, stability, the audit and the prover all derive from it.
//
// A [Definition] is the text of a method file, and compiles to a [Form]: a
// straight-line program on vectors. [Form.Bind] gives its coefficients in floating
// point, and [Form.Exact] as rationals. Either also flattens a pass to a [Tableau].
package linear

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// An Op makes a vector. Below, x is the vector At, y the vector Deployed and e
// the coefficient Step.
type Op uint8

// The operations.
const (
	Sum      Op = iota // of the Terms; zero if there are none
	Gradient           // ∇f_y(x)
	Prox               // argmin r + |· − x|²/(2e)
	Retrain            // argmin f_y + r + |· − x|²/(2e), without the last term if x is None
	Leader             // argmin ⟨x, ·⟩ + r
)

// None stands for a vector or coefficient that an instruction does not have.
const None = -1

// A Term is the vector numbered Vector times the coefficient numbered Weight.
type Term struct{ Weight, Vector int }

// An Instruction makes a vector from earlier ones. The registers are vectors
// 0, 1, …, and the results of the instructions follow them.
type Instruction struct {
	Op                 Op
	Terms              []Term
	At, Deployed, Step int
	Sampled            bool // a fresh batch of D(y) stands in for f_y
}

// Operands returns the vectors that the instruction reads.
func (in Instruction) Operands() []int {
	operands := []int{in.At, in.Deployed}
	for _, term := range in.Terms {
		operands = append(operands, term.Vector)
	}
	return slices.DeleteFunc(operands, func(vector int) bool { return vector == None })
}

// A Register is a vector that a method keeps from one pass to the next.
type Register struct {
	Name string
	Zero bool // it starts at 0 rather than at x₀
}

// A Form is a compiled method. It must not be changed.
type Form struct {
	Definition
	Further []string // the names given to [Definition.Compile]

	Registers []Register // the first is the output
	Code      []Instruction
	Next      []int // for each register, the vector that it holds after the pass
	Layout    Layout

	// Coefficients are formulas in t, eta, the [Constants], the parameters and
	// the further names.
	Coefficients []*formula.Expr

	parameters []parameter // each after those that it uses
	steps      []int       // the coefficients that must be positive
	programs   programCache
}

type parameter struct {
	name  string
	value *formula.Expr
}

// Constants are the names of a problem's constants in a coefficient. Ridge is
// the strong convexity of the regularizer.
var Constants = []string{"alpha", "L", "kappa", "rho", "gamma_beta", "sigma2", "ridge"}

// Calls reports whether a pass has one of the operations.
func (f *Form) Calls(ops ...Op) bool {
	return slices.ContainsFunc(f.Code, func(in Instruction) bool { return slices.Contains(ops, in.Op) })
}

// Regularizes reports whether the method is defined on a problem with a regularizer.
func (f *Form) Regularizes() bool { return f.Calls(Prox, Retrain, Leader) }

// Draws returns the number of batches that a pass draws.
func (f *Form) Draws() int {
	draws := 0
	for _, in := range f.Code {
		if in.Sampled {
			draws++
		}
	}
	return draws
}

// Resolved returns the coefficients with each parameter replaced by its formula,
// except those for which given is true.
func (f *Form) Resolved(given func(parameter string) bool) []*formula.Expr {
	replacements := formula.Scope{}
	for _, p := range f.parameters {
		if !given(p.name) {
			replacements[p.name] = p.value.Substitute(replacements)
		}
	}
	resolved := make([]*formula.Expr, len(f.Coefficients))
	for i, coefficient := range f.Coefficients {
		resolved[i] = coefficient.Substitute(replacements)
	}
	return resolved
}

package conjecture

import (
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/sim"
)

// A Statement is a conjecture about iterates as it was parsed. Its formulas have
// the variables of docs/conjectures.md, with aliases and fixed parameters resolved.
// A finite sum is a variable whose name no file can spell.
type Statement struct {
	ID, Family   string
	Regularizers []string

	Method  sim.Spec
	Set     []string // the method's parameters that take the claim's values of those names
	Average string   // "", "true" for theory's, or "mean"

	Schedule, Batch, InnerSteps *formula.Expr // nil if not given

	Parameters  map[string][2]float64 // closed ranges
	Assumptions []*formula.Expr       // conditions, split at each outermost "and"
	Comparisons []Comparison
	AtEnd       bool // the claim mentions T, so only t = T is compared
}

// A Comparison says that Left is at most Right or, if Strict, below it.
type Comparison struct {
	Left, Right *formula.Expr
	Strict      bool
}

// Statement returns what the conjecture says, and false if it is about a flow.
func (c *Conjecture) Statement() (Statement, bool) {
	it := c.iterates
	if it == nil {
		return Statement{}, false
	}
	s := Statement{
		ID: it.ID, Family: it.Family, Regularizers: it.Regularizers, Method: it.spec, Set: it.settable, Average: it.Average,
		Schedule: it.steps, Batch: it.batch, InnerSteps: it.inner, Parameters: it.Parameters, AtEnd: it.atEnd,
	}
	for _, a := range it.statement.assumptions {
		s.Assumptions = append(s.Assumptions, a.condition)
	}
	for _, c := range it.statement.comparisons {
		s.Comparisons = append(s.Comparisons, c.Comparison)
	}
	return s, true
}

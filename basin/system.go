package basin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/basin/internal/curvature"
	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// MaxDim is the most coordinates that a system may have. Only linear flows are
// cheap near the limit: the cost of the rest grows exponentially.
const MaxDim = 16

// MaxEffort limits [System.Effort].
const MaxEffort = 100

// ErrUnsupported matches the error for a problem whose flows cannot be enclosed.
var ErrUnsupported = errors.New("cannot find the basins")

// A System is a problem prepared for analysis. It remembers the equilibria that
// it has found, so only one goroutine may use it.
type System struct {
	// Effort multiplies the budget of every search; zero means 1. Budgets count
	// operations, not time, so results do not depend on the machine's speed.
	Effort float64

	risk    flow.Risk // includes any ridge
	problem sim.Problem
	noisy   bool // the problem has outcomes to sample
	numeric bool // the risk is a quadrature
	domain  interval.Box

	flows        [flow.PRM + 1]compiledFlow
	perturbation func() *enclose.Formulas // g
}

type compiledFlow struct {
	velocity  func() *enclose.Formulas
	landscape func() *curvature.Landscape
	found     *roots.Result
}

// FromModel prepares a typed model without a regularizer.
func FromModel(model *symbolic.Model) (*System, error) { return New(model.Problem(), model) }

// New prepares a problem. A typed problem comes with its model. Otherwise model
// is nil, and the problem must have a [sim.Quadratic] loss and a [sim.Location]
// map; its domain is then a cube about the origin that holds its equilibrium.
//
// A ridge becomes part of the risk. Any other regularizer, like any other kind
// of problem, gives an error that matches [ErrUnsupported].
func New(problem sim.Problem, model *symbolic.Model) (*System, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	penalty, ok := problem.Penalty()
	if !ok || !penalty.Linear() {
		return nil, fmt.Errorf("%w under l1, box or ball, where the flow is not a differential equation; only a ridge is allowed", ErrUnsupported)
	}
	if dim := problem.Dim(); dim > MaxDim {
		return nil, fmt.Errorf("%w in %d dimensions; the limit is %d", ErrUnsupported, dim, MaxDim)
	}
	if model == nil {
		q, err := newQuadratic(problem, penalty)
		if err != nil {
			return nil, err
		}
		s := &System{risk: q, problem: problem, noisy: true, domain: q.domain()}
		s.compile(q.typed)
		return s, nil
	}
	model, err := withRidge(model, penalty)
	if err != nil {
		return nil, err
	}
	definition := model.Definition()
	typed, err := typedrisk.Parse(typedrisk.Definition(definition))
	if err != nil {
		return nil, err
	}
	s := &System{risk: model, problem: problem, noisy: definition.Outcome != "", domain: Box(definition.Domain).intervals()}
	s.compile(typed)
	return s, nil
}

// withRidge adds a ridge to a model's risk or loss.
func withRidge(model *symbolic.Model, penalty sim.Penalty) (*symbolic.Model, error) {
	if penalty.Ridge == 0 {
		return model, nil
	}
	definition := model.Definition()
	text := &definition.Risk
	if definition.Loss != "" {
		text = &definition.Loss
	}
	origin := make([]float64, model.Dim())
	copy(origin, penalty.Origin)
	*text = "(" + *text + ")"
	for i, center := range origin {
		*text += fmt.Sprintf(" + (%v)*(x%d - (%v))^2/2", penalty.Ridge, i+1, center)
	}
	return symbolic.New(definition)
}

// compile sets up the formulas of both flows, each to be built when first needed.
func (s *System) compile(typed *typedrisk.Model) {
	s.numeric = typed.Numeric
	onDiagonal := func(variables []string) []*formula.Expr {
		gradient := typedrisk.Gradient(typed.Risk, variables)
		for i, component := range gradient {
			gradient[i] = typed.Diagonal(component)
		}
		return gradient
	}
	risk := typed.Diagonal(typed.Risk)
	descend := func(gradient []*formula.Expr) *enclose.Formulas {
		for i, component := range gradient {
			gradient[i] = formula.Apply(formula.Neg, component)
		}
		return enclose.Compile(typed.X, gradient, risk)
	}
	s.perturbation = sync.OnceValue(func() *enclose.Formulas { return enclose.Compile(typed.X, onDiagonal(typed.Y), risk) })
	s.flows[flow.RGD] = compiledFlow{
		velocity:  sync.OnceValue(func() *enclose.Formulas { return descend(onDiagonal(typed.X)) }),
		landscape: sync.OnceValue(func() *curvature.Landscape { return curvature.NewLandscape(typed.X, risk, onDiagonal(typed.Y)) }),
	}
	s.flows[flow.PRM] = compiledFlow{
		velocity: sync.OnceValue(func() *enclose.Formulas { return descend(typedrisk.Gradient(risk, typed.X)) }),
		landscape: sync.OnceValue(func() *curvature.Landscape { // this flow is not perturbed
			return curvature.NewLandscape(typed.X, risk, slices.Repeat([]*formula.Expr{formula.Number(0)}, len(typed.X)))
		}),
	}
}

// Dim returns the length of a decision.
func (s *System) Dim() int { return len(s.domain) }

// Domain returns the box in which equilibria are sought.
func (s *System) Domain() Box { return boxOf(s.domain) }

// Evidence says what stands behind a system's equilibria and regions.
type Evidence string

// The kinds of evidence.
const (
	Proved  Evidence = "proved"
	Numeric Evidence = "numeric" // proved of a quadrature whose own error is only estimated
)

// Evidence returns what stands behind the system's equilibria and regions.
func (s *System) Evidence() Evidence {
	if s.numeric {
		return Numeric
	}
	return Proved
}

// budget returns the work allowed to one search on a field: on a small formula,
// about a fifth of a second on the line and in the plane, and ten times that
// above. A large formula gets enough for a few thousand boxes.
func (s *System) budget(velocity *enclose.Formulas) int {
	work := 2e7 + 2e3*float64(velocity.Cost())
	if s.Dim() > 2 {
		work *= 10
	}
	return int(work * min(cmp.Or(s.Effort, 1), MaxEffort))
}

// search finds the equilibria of a flow, once.
func (s *System) search(ctx context.Context, kind flow.Kind) (roots.Result, error) {
	if kind != flow.RGD && kind != flow.PRM {
		return roots.Result{}, fmt.Errorf("unknown flow %v", kind)
	}
	f := &s.flows[kind]
	if f.found == nil {
		found, err := roots.Find(ctx, f.velocity().NewField(), s.domain, s.budget(f.velocity()))
		if err != nil {
			return roots.Result{}, err
		}
		f.found = &found
	}
	return *f.found, nil
}

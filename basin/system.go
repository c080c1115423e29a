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

	risk    *symbolic.Model // includes any ridge
	problem sim.Problem
	noisy   bool // the problem has outcomes to sample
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
	noisy := model == nil || model.Formulas().Loss != nil
	if model == nil {
		var err error
		if model, err = quadraticModel(problem); err != nil {
			return nil, err
		}
	}
	if penalty.Ridge > 0 {
		model = symbolic.FromFormulas(model.Formulas().WithRidge(penalty.Ridge, penalty.Origin), model.Definition())
	}
	s := &System{risk: model, problem: problem, noisy: noisy, domain: interval.BoxOf(model.Definition().Domain)}
	s.compile()
	return s, nil
}

// compile sets up the formulas of both flows, each to be built when first needed.
func (s *System) compile() {
	typed := s.risk.Formulas()
	risk := typed.Diagonal(typed.Risk)
	s.perturbation = sync.OnceValue(func() *enclose.Formulas { return enclose.Compile(typed.X, typed.OnDiagonal(typed.Y), risk) })
	for kind := range s.flows {
		heedsResponse := flow.Kind(kind) == flow.PRM
		s.flows[kind] = compiledFlow{
			velocity: sync.OnceValue(func() *enclose.Formulas { return enclose.Compile(typed.X, typed.Velocity(heedsResponse), risk) }),
			landscape: sync.OnceValue(func() *curvature.Landscape {
				if heedsResponse { // this flow is not perturbed
					return curvature.NewLandscape(typed.X, risk, slices.Repeat([]*formula.Expr{formula.Number(0)}, len(typed.X)))
				}
				return curvature.NewLandscape(typed.X, risk, typed.OnDiagonal(typed.Y))
			}),
		}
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
	if s.risk.Numeric() {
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

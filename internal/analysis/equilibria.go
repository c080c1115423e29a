package analysis

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// An Equilibrium is a decision that is best for the distribution it induces or,
// if the risk is not convex, stationary for it.
type Equilibrium struct {
	X []float64 `json:"x"`
	// Attracting reports whether the gradient flow, and so any method with short
	// enough steps, returns to X from nearby.
	Attracting bool     `json:"attracting"`
	Evidence   Evidence `json:"evidence,omitempty"` // for that
	// Retrained is set if X is only stationary, and retraining leaves it for this decision.
	Retrained []float64   `json:"retrained,omitempty"`
	Stability []Stability `json:"stability"`

	Risk       number.Float `json:"risk"`        // performative, with the regularizer
	ExcessRisk number.Float `json:"excess_risk"` // over the optimum's

	local      linearization
	retraining Stability
	scale      float64 // a length over which its surroundings may change
	doubt      bool    // retraining from it may have found only a local minimizer
	untried    bool    // there are too many to run trials about each
}

// open reports whether retraining might be stable at the equilibrium, for all that is known.
func (e Equilibrium) open() bool { return !e.retraining.Evidence.Decides() }

// A Search says whether a list of equilibria is complete.
type Search string

// The extents of a search.
const (
	Unique     Search = "unique"     // there is provably no other
	Exhaustive Search = "exhaustive" // there is no other in the domain
	Partial    Search = "partial"    // there may be others
)

// A survey holds what the searches of a problem's domain found.
type survey struct {
	equilibria []Equilibrium
	search     Search
	minimizers []basin.Minimizer // of the performative risk
	local      bool              // the minimizers were sought
	open       bool              // trials may add to the equilibria
}

// maxSurveyed is the largest dimension in which the local theorems are judged;
// their cost grows exponentially.
const maxSurveyed = 3

func (s *subject) survey(ctx context.Context) (survey, error) {
	found := survey{search: Partial, open: true, equilibria: []Equilibrium{}}
	system, err := basin.New(s.Problem.Problem, s.Model)
	if err != nil && !errors.Is(err, basin.ErrUnsupported) && s.Domain() != nil {
		return found, err
	}
	if found.local = err == nil && s.Dim() <= maxSurveyed; found.local {
		if found.minimizers, err = system.Minimizers(ctx, flow.RGD); err != nil {
			return found, err
		}
	}
	switch {
	case s.unique():
		found.add(s, s.equilibrium)
		found.search, found.open = Unique, false
	case s.Data != nil:
		found.add(s, s.equilibrium)
		for _, find := range s.finders() {
			x, err := find(ctx, s.start)
			if err != nil {
				return found, err
			}
			found.add(s, x)
		}
	case s.linear(): // there is none, or a whole subspace of them
		found.add(s, s.equilibrium)
	case err == nil && s.Domain() != nil:
		if err := found.enclose(ctx, s, system); err != nil || found.search == Exhaustive {
			return found, err
		}
		fallthrough
	default:
		err := found.probe(ctx, s)
		return found, err
	}
	return found, nil
}

// index returns which equilibrium x is, or −1.
func (v *survey) index(s *subject, x []float64) int {
	if x == nil {
		return -1
	}
	within := 1e-7 * max(norm(x), s.scaleAt(x))
	return slices.IndexFunc(v.equilibria, func(e Equilibrium) bool { return distance(e.X, x) <= within })
}

// add ignores nil, and an equilibrium that it has already.
func (v *survey) add(s *subject, x []float64) {
	// Where the gradient is flat, searches end all about one equilibrium.
	same := func(e Equilibrium) bool {
		between := floats.AddTo(make([]float64, len(x)), x, e.X)
		floats.Scale(0.5, between)
		return distance(e.X, x) < 1e-3*s.scaleAt(x) && s.Stationary(between)
	}
	if x == nil || v.index(s, x) >= 0 || slices.ContainsFunc(v.equilibria, same) {
		return
	}
	v.equilibria = append(v.equilibria, Equilibrium{X: x, Evidence: Undecided, local: s.linearize(x)})
	if basin.Box(s.Domain()).Contains(x) {
		v.search = Partial
	}
}

// enclose adds the equilibria that interval arithmetic finds. A point that it
// doubts may stand for several, or for a jump of the response, which traps short
// steps but is not the best decision for its own distribution.
func (v *survey) enclose(ctx context.Context, s *subject, system *basin.System) error {
	enclosed, err := system.Equilibria(ctx, flow.RGD)
	complete := len(enclosed.Undecided) == 0 && s.Model.Continuous(interval.BoxOf(s.Domain()))
	for _, point := range enclosed.Points {
		rests := s.Stationary(point.X) || s.fixed(ctx, point.X)
		if complete = complete && point.Doubt == "" && rests; !rests || s.check(point.X) != nil {
			continue
		}
		e := Equilibrium{X: point.X, Attracting: point.Stability == basin.Attracting, Evidence: Enclosed, local: s.linearize(point.X)}
		if point.Stability == basin.Undetermined {
			e.Evidence = Undecided
		}
		v.equilibria = append(v.equilibria, e)
	}
	if complete {
		v.search = Exhaustive
	}
	return err
}

// close ends the search, and finds which of a formula's equilibria retraining leaves.
func (v *survey) close(ctx context.Context, s *subject) {
	if v.open = false; s.Data == nil {
		slices.SortStableFunc(v.equilibria, func(a, b Equilibrium) int { return slices.Compare(a.X, b.X) })
	}
	for i := range v.equilibria {
		e := &v.equilibria[i]
		x, doubt, err := s.best(ctx, e.X)
		if e.doubt = doubt; err == nil && distance(x, e.X) > nearby*s.scaleAt(e.X) {
			e.Retrained = x
		}
	}
}

// probe adds those that Newton's method finds from many starts.
func (v *survey) probe(ctx context.Context, s *subject) error {
	const budget = 320 // starts times the dimension
	region := s.searchRegion()
	for _, start := range random.Spread(region, min(max(budget/s.Dim(), 3), 32)) {
		x, err := s.equilibriumFrom(ctx, s.Project(start))
		if err != nil {
			return err
		}
		if x != nil && (s.Domain() == nil || region.Contains(x)) {
			v.add(s, x)
		}
	}
	return nil
}

// drift follows ever shorter steps until an equilibrium that attracts is known.
// Where one has just vanished, Newton's method is held by its ghost, and only
// many steps get past to the next.
func (v *survey) drift(ctx context.Context, s *subject) error {
	for _, factor := range []float64{200, 20, 2} {
		if slices.ContainsFunc(v.equilibria, func(e Equilibrium) bool { return e.local.attracting() }) {
			break
		}
		p, err := s.newProcedure(Setup{Method: proxPoint, Step: factor * s.defaultStep()}, s.start)
		if err == nil {
			_, err = s.try(ctx, p, s.start, trialRounds, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// searchRegion returns a formula's domain, or a cube about the default start
// that covers the regularizer's box or ball.
func (s *subject) searchRegion() basin.Box {
	if s.Domain() != nil {
		return s.Domain()
	}
	reach := s.penalty.Reach(s.Dim()) + norm(s.start)
	if !numeric.Finite(reach) {
		reach = 10 * (1 + norm(s.equilibrium))
	}
	region := make(basin.Box, s.Dim())
	for i, center := range s.start {
		region[i] = [2]float64{center - reach, center + reach}
	}
	return region
}

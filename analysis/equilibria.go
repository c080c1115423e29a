package analysis

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/basin"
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
	Attracting bool        `json:"attracting"`
	Stability  []Stability `json:"stability"`

	Risk       number.Float `json:"risk"`        // performative, with the regularizer
	ExcessRisk number.Float `json:"excess_risk"` // over the optimum's

	local linearization
}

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
}

// maxSurveyed is the largest dimension in which the local theorems are judged;
// their cost grows exponentially.
const maxSurveyed = 3

func (s *subject) survey(ctx context.Context) (survey, error) {
	found := survey{search: Partial, equilibria: []Equilibrium{}}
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
		found.search = Unique
		found.add(s, s.equilibrium)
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

// add ignores nil, and an equilibrium that it has already.
func (v *survey) add(s *subject, x []float64) {
	scale := 1.0
	for _, side := range s.searchRegion() {
		if side[0] < side[1] {
			scale = min(scale, side[1]-side[0])
		}
	}
	if x == nil || slices.ContainsFunc(v.equilibria, func(e Equilibrium) bool { return distance(e.X, x) <= 1e-7*max(norm(x), scale) }) {
		return
	}
	local := s.linearize(x)
	v.equilibria = append(v.equilibria, Equilibrium{X: x, Attracting: local.attracting(), local: local})
}

// enclose adds the equilibria that interval arithmetic finds.
func (v *survey) enclose(ctx context.Context, s *subject, system *basin.System) error {
	enclosed, err := system.Equilibria(ctx, flow.RGD)
	for _, point := range enclosed.Points {
		if point.Doubt != "" && s.jumpsAt(point) {
			continue
		}
		local := s.linearize(point.X)
		v.equilibria = append(v.equilibria, Equilibrium{X: point.X, Attracting: point.Stability == basin.Attracting, local: local})
	}
	if len(enclosed.Undecided) == 0 {
		v.search = Exhaustive
	}
	return err
}

// jumpsAt reports whether the flow on the line turns at a point only because the
// response jumps there, as at a threshold. Such a point traps short steps, but
// it is not the best decision for its own distribution.
func (s *subject) jumpsAt(point basin.Equilibrium) bool {
	slope := func(x, y float64) float64 {
		var g [1]float64
		s.risk.Gradient(g[:], []float64{x}, []float64{y})
		if s.penalty.Origin != nil {
			x -= s.penalty.Origin[0]
		}
		return g[0] + s.penalty.Ridge*x
	}
	x, low, high := point.X[0], point.Enclosure[0][0], point.Enclosure[0][1]
	domain := s.searchRegion()[0]
	near := max(high-low, 1e-9*(domain[1]-domain[0]), 1e-15*math.Abs(x))
	left, right := slope(x-near, x), slope(x+near, x)
	// A slope that is continuous in y is far smaller here than a little way off.
	around := max(math.Abs(slope(x, x-1000*near)), math.Abs(slope(x, x+1000*near)))
	return left*right > 0 && min(math.Abs(left), math.Abs(right)) > around/100
}

// probe adds those that Newton's method finds from many starts.
func (v *survey) probe(ctx context.Context, s *subject) error {
	const budget = 320 // starts times the dimension
	region := s.searchRegion()
	for _, start := range append(random.Spread(region, min(max(budget/s.Dim(), 3), 32)), s.retrained(ctx)) {
		x, err := s.equilibriumFrom(ctx, s.Project(start))
		if err != nil {
			return err
		}
		if x != nil && (s.Domain() == nil || region.Contains(x)) {
			v.add(s, x)
		}
	}
	slices.SortFunc(v.equilibria, func(a, b Equilibrium) int { return slices.Compare(a.X, b.X) })
	return nil
}

// retrained returns where some rounds of retraining lead from the default start.
// Newton's method alone may pass over an attracting equilibrium for another.
func (s *subject) retrained(ctx context.Context) []float64 {
	x := s.start
	for range 50 {
		next, err := s.Retrain(ctx, x)
		if err != nil || !numeric.Finite(square(norm(next))) {
			break
		}
		x = next
	}
	return x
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

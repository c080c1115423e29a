package analysis

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/sim"
)

// Evidence says how the stability of an equilibrium was decided.
type Evidence string

// The kinds of evidence.
const (
	Enclosed   Evidence = "proof"         // by interval arithmetic
	Linearized Evidence = "linearization" // by the derivative, where the problem is smooth
	Tried      Evidence = "trials"        // by runs from every side
	Conflict   Evidence = "conflict"      // the derivative and the runs disagree
	Undecided  Evidence = "none"          // neither decides
)

// Decides reports whether the evidence settles the matter, either way.
func (e Evidence) Decides() bool { return e != Conflict && e != Undecided }

// A Stability says whether a method returns to an equilibrium from nearby.
// For a method that samples, it describes the mean step.
type Stability struct {
	Method string       `json:"method"`
	Step   number.Float `json:"eta"`
	Window int          `json:"window,omitempty"`
	// Radius is the spectral radius of one linearized step. It is undefined where
	// the problem has a kink, and for methods whose steps change as they go.
	Radius   number.Float `json:"spectral_radius"`
	Stable   bool         `json:"stable"`
	Evidence Evidence     `json:"evidence,omitempty"`

	neutral  bool // the radius is 1, as far as can be told
	returned bool // some run from nearby did
}

// nearby is how far from an equilibrium, relative to its scale, its stability is judged.
const nearby = 1e-6

// maxTried is the most equilibria about which trials are run.
const maxTried = 32

// linearStability judges a procedure by the linearization alone.
func linearStability(p *procedure, l linearization) Stability {
	stability := Stability{Method: p.Method, Step: p.firstStep(), Radius: number.Undefined(), Evidence: Undecided}
	if traits := sim.Describe(p.plain); traits.Window > 1 {
		stability.Window = traits.Window
	}
	if !l.smooth || p.stepsVary() {
		return stability
	}
	eta := p.schedule.From(0).Step
	radius := l.radius(p.plain, eta)
	stability.Radius, stability.neutral = number.Float(radius), math.Abs(radius-1) <= l.margin
	if stability.Radius.Defined() && !stability.neutral {
		stability.Stable, stability.Evidence = stability.Radius < 1, Linearized
	}
	return stability
}

// stability judges a procedure at an equilibrium. A derivative cannot see that a
// minimizer jumps to another well, so on a formula a method that minimizes is
// also run.
func (s *subject) stability(ctx context.Context, p *procedure, e *Equilibrium) (Stability, error) {
	stability, traits := linearStability(p, e.local), sim.Describe(p.plain)
	switch {
	case traits.Name != "" && traits.OwnSteps && !traits.UsesStepSize: // its steps shrink, so it follows the gradient flow
		stability.Stable, stability.Evidence = e.Attracting, e.Evidence
		return stability, nil
	case e.Retrained != nil && traits.Solves && !traits.UsesStepSize:
		stability.Radius, stability.Stable, stability.Evidence = number.Undefined(), false, Tried
		return stability, nil
	case e.untried, e.local.smooth && !p.stepsVary() && (s.Model == nil || !traits.Solves):
		if traits.Name == "" && stability.Stable {
			return s.confirmRest(ctx, p, e, stability)
		}
		return stability, nil
	}
	tally, err := s.tryNearby(ctx, p, e)
	stability.returned = tally.returned > 0
	switch stable := tally.left == 0; {
	case stable && (tally.returned == 0 || tally.lingered > 0):
	case !stability.Evidence.Decides():
		stability.Stable, stability.Evidence = stable, Tried
	case stable != stability.Stable:
		stability.Stable, stability.Evidence = false, Conflict
	}
	return stability, err
}

// confirmRest runs a user's method from an equilibrium. Its step may contract
// toward another point, as with weight decay.
func (s *subject) confirmRest(ctx context.Context, p *procedure, e *Equilibrium, stability Stability) (Stability, error) {
	c, err := s.follow(ctx, p, e.X, trialRounds, []goal{{e.X, nearby * e.scale}})
	if err != nil || c.stop == Converged {
		return stability, err
	}
	if stability.Stable, stability.Evidence = false, Tried; math.Pow(float64(stability.Radius), float64(c.rounds)) > 1e-3*nearby {
		stability.Evidence = Conflict // it may yet be on its way back
	}
	return stability, nil
}

// A tally counts the runs from near an equilibrium by their fate.
type tally struct{ returned, left, lingered int }

// tryNearby runs a procedure from every side of an equilibrium.
func (s *subject) tryNearby(ctx context.Context, p *procedure, e *Equilibrium) (t tally, err error) {
	const share = 1e-3 // of its first distance, within which a run has returned
	rounds := trialRounds
	if e.local.smooth && !p.stepsVary() { // they only check what the derivative says
		rounds = 12
	}
	for _, direction := range sides(s.Dim()) {
		start := slices.Clone(e.X)
		for i, v := range direction {
			start[i] += float64(nearby * e.scale * v)
		}
		start = s.Project(start)
		first := distance(start, e.X)
		if first < 0.01*nearby*e.scale || s.check(start) != nil {
			continue
		}
		goals := []goal{{e.X, share * first}}
		if p.stepsVary() { // later steps may throw it out again, so only its end counts
			goals = nil
		}
		c, err := s.follow(ctx, p, start, rounds, goals)
		if err != nil {
			return t, err
		}
		switch last := distance(c.last(), e.X); {
		case c.stop == Converged, goals == nil && c.stop == Budget && last <= share*first:
			// One that was first thrown far out may owe its return to rounding, and a
			// jump throws it as far however near it starts.
			far := 0.01 * e.scale
			if !e.local.smooth {
				far = min(far, 1e3*first)
			}
			if t.returned++; slices.ContainsFunc(c.points, func(p sim.Point) bool { return distance(p.Mean, e.X) > far }) {
				t.lingered++
			}
		case c.stop == Undefined && len(c.points) == 1: // the method has no step here
		case c.stop == Cycle && !e.local.smooth, c.stop == Diverged, last > 1e3*first && !e.local.smooth, last > 0.01*e.scale:
			t.left++
		default:
			t.lingered++
		}
	}
	return t, nil
}

// sides returns unit vectors in opposite pairs, along no axis or diagonal.
func sides(dim int) (directions [][]float64) {
	pairs := min(4*dim-3, 8)
	for _, v := range scattered(slices.Repeat([][2]float64{{-1, 1}}, dim), pairs) {
		opposite, length := make([]float64, dim), norm(v)
		for i := range v {
			v[i] /= length
			opposite[i] = -v[i]
		}
		directions = append(directions, v, opposite)
	}
	return directions
}

// scattered returns points of a box at which no symmetry is likely to hold a run.
func scattered(box [][2]float64, count int) [][]float64 {
	const special = 3 // the middle and two corners
	return random.Spread(box, special+count)[special:]
}

// judgeFlow decides, where no proof has, whether an equilibrium attracts the gradient flow.
func (s *subject) judgeFlow(ctx context.Context, e *Equilibrium) error {
	l := e.local
	switch {
	case e.Evidence == Enclosed:
	case l.smooth && math.Abs(l.growth) > l.margin*l.scale:
		e.Attracting, e.Evidence = l.attracting(), Linearized
	case !l.smooth:
		eta := 0.2 / max(l.scale, s.constants().L)
		if !(eta > 0 && numeric.Finite(eta)) {
			return nil
		}
		p, err := s.newProcedure(Setup{Method: gradientDescent, Step: eta}, s.start)
		if err != nil {
			return err
		}
		short, err := s.stability(ctx, p, e)
		e.Attracting, e.Evidence = short.Stable, short.Evidence
		return err
	}
	return nil
}

// tabulated returns the procedures whose stability an analysis reports: the chosen
// one, if any, and each built-in linear method that is defined for the problem.
func (s *subject) tabulated(chosen *procedure, eta float64) (all []*procedure) {
	if chosen != nil {
		all = append(all, chosen)
	}
	for _, name := range sim.MethodNames() {
		p, err := s.newProcedure(Setup{Method: name, Step: eta}, s.start)
		if name == retraining {
			p, err = s.retrainer, nil
		}
		if err == nil && sim.Describe(p.plain).Linear != nil && (chosen == nil || chosen.Method != name) {
			all = append(all, p)
		}
	}
	return all
}

// judgeEquilibria fills in how each equilibrium fares under the flow and each procedure.
func (s *subject) judgeEquilibria(ctx context.Context, equilibria []Equilibrium, procedures []*procedure) error {
	for i := range equilibria {
		e := &equilibria[i]
		e.scale, e.untried = s.scaleAt(e.X), i >= maxTried
		for j := max(i-maxTried, 0); j < min(i+maxTried, len(equilibria)); j++ {
			if j != i {
				e.scale = min(e.scale, distance(e.X, equilibria[j].X))
			}
		}
		err := s.judgeFlow(ctx, e)
		if err == nil {
			e.retraining, err = s.stability(ctx, s.retrainer, e)
		}
		for k := 0; k < len(procedures) && err == nil; k++ {
			stability := e.retraining
			if procedures[k] != s.retrainer {
				stability, err = s.stability(ctx, procedures[k], e)
			}
			e.Stability = append(e.Stability, stability)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

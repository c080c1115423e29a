package check

import (
	"cmp"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A Pass records the comparisons of one case. It is not safe for concurrent use.
type Pass struct {
	settings
	tracing bool

	regime    string
	spent     float64
	reached   reached
	undecided string
	bounds    []*Bound
	compared  bool
	tests     int // sampled tests so far
	violation *Violation
	err       error // a comparison that could not be made
}

// settings is all that, with an instance, decides a case.
type settings struct {
	tolerance float64
	seed      uint64
	level     float64 // the false-alarm rate that the case's sampled tests share
	tighten   float64
	only      string // the one bound to tighten; empty for all
	replaying bool
}

// A Violation is the first comparison that failed in a case.
type Violation struct {
	Bound   string       `json:"bound"`
	Step    number.Float `json:"step"` // the iteration or time; null if the claim has none
	LHS     number.Float `json:"lhs"`
	RHS     number.Float `json:"rhs"`
	Message string       `json:"message"` // all of the above in one line
}

// Seed returns the seed for the case's randomness. Every case gets a new one,
// also during the climb, and a counterexample keeps its own.
func (p *Pass) Seed() uint64 { return p.seed }

// Replaying reports whether the case is a stored one, which deserves more effort
// than each of a search's thousands.
func (p *Pass) Replaying() bool { return p.replaying }

// Failed reports whether the case has failed already, so that a costly run can stop.
func (p *Pass) Failed() bool { return p.violation != nil || p.err != nil }

// Plotting reports whether the case is being run again for its plot. A claim that
// compares few steps, to save time, may then add those between them.
func (p *Pass) Plotting() bool { return p.tracing }

// Regime names the kind of case that this is, such as "no noise". Each regime
// gets a climb that stays within it. Name a few where a bound is a sum of terms:
// a single climb settles where one term is attained, and never tries the others.
func (p *Pass) Regime(name string) { p.regime = name }

// Spend says that the case took as long as so many usual ones. Climbs and the
// simplification then take fewer steps among such cases.
func (p *Pass) Spend(cases float64) { p.spent += cases }

// cost returns how many steps of a budget the case counts for, from 1 to most.
func (p *Pass) cost(most int) int { return int(min(max(p.spent, 1), float64(most))) }

// Undecided records that the case is too close to call. The search goes on, but
// unless it finds a violation the claim is [Inconclusive], for the given reason.
func (p *Pass) Undecided(reason string) { p.undecided = cmp.Or(p.undecided, reason) }

// Bound returns the inequality of the given name, such as "distance". The
// floor is the absolute error of its sides, from the instance's scale and the
// solver's accuracy; see [Rounding]. Asking again for a name continues that
// bound with the new floor.
func (p *Pass) Bound(name string, floor float64) *Bound {
	if !(floor >= 0) || math.IsInf(floor, 0) {
		p.fail(fmt.Errorf("%s: the floor is %v", name, floor))
	}
	b := p.find(name)
	if b == nil {
		b = &Bound{pass: p, name: name, worst: math.NaN()}
		p.bounds = append(p.bounds, b)
	}
	b.floor, b.countsBelow = floor, math.Inf(1)
	return b
}

// Decaying is [Pass.Bound] for a right side that falls from start toward limit.
// It is checked at every step, but enters the worst ratio, and is tightened,
// only once it has halved or reached its limit. Otherwise a rate ten times too
// slow would look tight just after the start.
func (p *Pass) Decaying(name string, floor, start, limit float64) *Bound {
	b := p.Bound(name, floor)
	b.countsBelow = max(start/2, 1.001*limit)
	return b
}

// Holds records a qualitative finding, such as "the flow reaches the minimizer".
// If it is false, the case fails with the given account of what happened instead.
func (p *Pass) Holds(name string, holds bool, otherwise string) {
	p.compared = true
	if !holds {
		none := number.Undefined()
		p.violate(Violation{Bound: name, Step: none, LHS: none, RHS: none, Message: name + ": " + otherwise})
	}
}

func (p *Pass) find(name string) *Bound {
	for _, b := range p.bounds {
		if b.name == name {
			return b
		}
	}
	return nil
}

// ratio returns the worst ratio of the named bound, or NaN.
func (p *Pass) ratio(name string) float64 {
	if b := p.find(name); b != nil {
		return b.worst
	}
	return math.NaN()
}

// violate and fail keep the first failure only: what follows one, such as a
// NaN after a divergence, is its consequence.
func (p *Pass) violate(v Violation) {
	if !p.Failed() {
		p.violation = &v
	}
}

func (p *Pass) fail(err error) {
	if !p.Failed() {
		p.err = err
	}
}

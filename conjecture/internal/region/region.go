// Package region draws points that satisfy typed conditions by construction,
// however thin the set that they leave.
//
// Parameters are drawn one after another. Each condition is solved for the last
// parameter that it mentions, which gives that parameter's range given the
// earlier ones: eta <= 1/L ends exactly at 1/L, and eta == 1/L is one point.
// Conditions can also restrict an earlier parameter without saying so, as
// 1/alpha <= eta <= 2/L restricts L/alpha. So a draw starts from a known point
// of the region, and narrows each range to the values that can still be completed.
package region

import (
	"math"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
)

// Conditions can move a parameter anywhere between these limits.
const (
	Smallest = 1e-18
	Largest  = 1e18
)

// A Parameter is a nonnegative coordinate of a region.
type Parameter struct {
	Name     string
	Min, Max float64 // what it can be at all: Min is 0, or from Smallest to Largest
	Whole    bool    // whether it is an integer

	// Half of the draws stay in the Usual range where they can. The others cover
	// all that the conditions allow, and reach the end of the Wide range on a side
	// that they leave open. Both ranges are positive, but reach down to a Min of 0.
	Usual, Wide [2]float64
	// Unit, if set, gives the unit of both ranges at a point of the region.
	Unit func(point []float64) float64
}

// A Region is the set of points that satisfy some conditions. It is safe for
// concurrent use.
type Region struct {
	parameters []Parameter
	anchors    [][]float64 // known points; none if the region seems empty
	solvers    sync.Pool
}

// New explores the region where the conditions, which are formulas of the
// parameters' names, all hold.
func New(parameters []Parameter, conditions []*formula.Expr) *Region {
	stages, anchors := explore(parameters, conditions)
	r := &Region{parameters: parameters, anchors: anchors}
	r.solvers.New = func() any { return newSolver(stages) }
	return r
}

// Settle moves a point's parameters, except the one named, to the nearest values
// that the conditions allow, as far as moving one at a time can.
func Settle(parameters []Parameter, conditions []*formula.Expr, point []float64, kept string) {
	var order []int
	for i, p := range parameters {
		if p.Name == kept {
			order = slices.Insert(order, 0, i)
		} else {
			order = append(order, i)
		}
	}
	newSolver(newStages(parameters, order, conditions))[1:].settle(point)
}

// Empty reports whether no point of the region was found.
func (r *Region) Empty() bool { return len(r.anchors) == 0 }

// Contains reports whether a point meets the conditions, within rounding.
func (r *Region) Contains(point []float64) bool {
	s, _ := r.solvers.Get().(solver)
	defer r.solvers.Put(s) //nolint:staticcheck // one small allocation a call
	return !slices.ContainsFunc(s, func(stage stageSolver) bool { return !stage.holds(point) })
}

// Draw returns a point of the region, with a value for each parameter. If the
// region is empty, it ignores the conditions.
func (r *Region) Draw(d *check.Draw) []float64 {
	if r.Empty() {
		point := usualPoint(r.parameters)
		for i, p := range r.parameters {
			point[i] = p.draw(d, span{p.Min, p.Max}, point, false, nil)
		}
		return point
	}
	s, _ := r.solvers.Get().(solver)
	defer r.solvers.Put(s) //nolint:staticcheck // one small allocation a draw
	point := slices.Clone(check.Pick(d, "anchor", r.anchors...))
	// Independent draws would seldom put several parameters near their edges at once.
	corner := d.Int("corner", 0, 3) == 3
	for k := range s {
		point = s.redraw(d, k, point, corner)
	}
	return point
}

// redraw draws the parameter of stage k again, and returns a point of the region
// that has the new value and agrees with the given one in the earlier stages.
func (s solver) redraw(d *check.Draw, k int, point []float64, corner bool) []float64 {
	stage := &s[k]
	with := func(value float64) ([]float64, bool) {
		moved := slices.Clone(point)
		moved[stage.index] = value
		return moved, stage.holds(moved) && s[k+1:].settle(moved)
	}
	spans := stage.allowed(point)
	if len(spans) == 0 {
		return point
	}
	allowed := check.Pick(d, stage.Name+" branch", spans...)
	if moved, ok := with(stage.draw(d, allowed, point, corner, nil)); ok {
		return moved
	}
	// The later conditions rule that value out, so find which they leave.
	completable := func(window span) span {
		return window.reachable(point[stage.index], func(value float64) bool {
			_, ok := with(stage.round(value))
			return ok
		})
	}
	if moved, ok := with(stage.draw(d, allowed, point, corner, completable)); ok {
		return moved
	}
	return point
}

// draw picks a value within the allowed span, whose part in use narrow may change.
// In a corner, a span that the conditions close is drawn from near one of its ends.
func (p *Parameter) draw(d *check.Draw, allowed span, point []float64, corner bool, narrow func(span) span) float64 {
	const usualUniform, usualLog, wideUniform, wideLog = 0, 1, 2, 3
	mode := check.Pick(d, p.Name+" scale", usualUniform, usualLog, wideUniform, wideLog)
	uniform, unit := mode == usualUniform || mode == wideUniform, 1.0
	if p.Unit != nil {
		unit = p.Unit(point)
	}
	window, openAbove := allowed, allowed.hi == p.Max
	if corner = corner && !openAbove; corner {
		mode, uniform = wideUniform, true
	}
	if openAbove {
		beyond := 30.0
		if p.Whole { // a count, whose cost grows with it
			beyond = 2
		}
		window.hi = min(max(p.Wide[1]*unit, beyond*allowed.lo), p.Max)
	}
	if allowed.lo <= Smallest {
		window.lo = max(min(p.Wide[0]*unit, window.hi/1000), allowed.lo)
	}
	usual := span{max(p.Usual[0]*unit, window.lo), min(p.Usual[1]*unit, window.hi)}
	if usual.lo < usual.hi && (mode < wideUniform || uniform && openAbove) {
		window = usual
	}
	if uniform && allowed.lo == 0 {
		window.lo = 0
	}
	if narrow != nil {
		window = narrow(window)
	}
	if rim := (window.hi - window.lo) / 100; corner {
		window = check.Pick(d, p.Name+" end", span{window.hi - rim, window.hi}, span{window.hi - rim, window.hi}, span{window.lo, window.lo + rim})
	}
	if uniform || window.lo == 0 {
		return p.round(d.Range(p.Name, window.lo, window.hi))
	}
	return p.round(d.Log(p.Name, window.lo, window.hi))
}

func (p *Parameter) round(value float64) float64 {
	if p.Whole {
		return math.Round(value)
	}
	return value
}

func usualPoint(parameters []Parameter) []float64 {
	point := make([]float64, len(parameters))
	for i, p := range parameters {
		point[i] = min(max(1, p.Usual[0]), p.Usual[1])
	}
	return point
}

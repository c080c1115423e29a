// Package globalmin finds the least value of a function that need not be convex,
// by branch and bound over intervals, with a local solver for the last digits.
package globalmin

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// An Objective is a function to minimize over a convex feasible set.
type Objective interface {
	// Value is NaN or +Inf where the function has none, or x is not feasible.
	Value(x []float64) float64
	// Enclose bounds the function and its slopes over a box. It returns an
	// undefined value if it cannot, and a value of +Inf if no point is feasible.
	// Slopes are unbounded where moving downhill might leave the feasible set
	// other than through a side of [Search.Bounds].
	Enclose(box interval.Box) (value interval.Interval, slopes interval.Box)
	// Convex reports whether the function is proved convex on a box.
	Convex(box interval.Box) bool
	// Descend moves x to a stationary point downhill, and reports whether it did.
	Descend(x []float64) bool
}

// A Search says where to look.
type Search struct {
	Bounds interval.Box // hold the feasible set; they may be infinite
	Focus  [][2]float64 // is searched most finely
	Boxes  int          // the most that may be examined
}

// A Result says what is known of the point that a search returns.
type Result int

// The results, weakest first.
const (
	None   Result = iota // no minimizer was found
	Local                // it is the lowest minimizer found
	Global               // no point is lower by more than rounding
)

// Minimize replaces x by the lowest minimizer that it finds. Of several that
// tie, it keeps the one downhill from x.
func (s Search) Minimize(f Objective, x []float64) Result {
	r := run{Search: s, f: f, least: math.Inf(1), leastMinimum: math.Inf(1)}
	r.descend(x)
	proved, queue := true, []interval.Box{slices.Clone(s.Bounds)}
	for n := 0; n < s.Boxes && len(queue) > 0; n++ {
		parts, decided := r.examine(queue[0])
		queue, proved = append(queue[1:], parts...), proved && decided
	}
	// What is left may hold wells that are deep, if hard to bound.
	const guesses = 8
	for i := 0; i < len(queue); i += len(queue)/guesses + 1 {
		r.descend(r.center(queue[i]))
	}
	switch {
	case proved && len(queue) == 0 && r.lowest != nil:
		copy(x, r.lowest) // at a kink, bisection has done the solver's work
		return Global
	case r.minimizer == nil, r.least < r.leastMinimum && r.bowl == nil: // a summit or a saddle
		return None
	}
	copy(x, r.minimizer)
	return Local
}

type run struct {
	Search
	f Objective

	// lowest is the best point so far, and minimizer the best at which a descent
	// ended. To beat one, a value must be below its least.
	lowest, minimizer   []float64
	least, leastMinimum float64
	bowl                interval.Box // about the minimizer, on which f is convex
	failures            int          // of descents
}

// below returns a value lower than that at x by more than rounding.
func (r *run) below(x []float64, value float64) float64 {
	if enclosed, _ := r.f.Enclose(interval.Points(x)); enclosed.Bounded() {
		value = min(value, enclosed.Lo)
	}
	return value - float64(1e-13*math.Abs(value))
}

// descend records the minimizer downhill from a point. It gives up on a function
// that keeps defeating the solver, as a kink or a fall without end does.
func (r *run) descend(from []float64) {
	const patience = 3
	if r.failures >= patience {
		return
	}
	x := slices.Clone(from)
	if !r.f.Descend(x) {
		r.failures++
		return
	}
	value := r.f.Value(x)
	if !(value < r.leastMinimum) {
		return
	}
	r.minimizer, r.leastMinimum, r.bowl = x, r.below(x, value), r.bowlAbout(x)
	if r.leastMinimum <= r.least {
		r.lowest, r.least = x, r.leastMinimum
	}
}

// bowlAbout returns a wide box about x on which f is convex, or nil.
func (r *run) bowlAbout(x []float64) interval.Box {
	box := make(interval.Box, len(x))
	for _, share := range []float64{math.Inf(1), 0x1p-2, 0x1p-4, 0x1p-7, 0x1p-12, 0x1p-24} {
		for i, v := range x {
			box[i] = interval.Around(v, share*min(r.reach(i), 4*max(math.Abs(v), 1))).Tighten(r.Bounds[i])
		}
		if r.f.Convex(box) {
			return box
		}
	}
	return nil
}

// examine returns the parts of a box that may hold a lower point. If there are
// none, it reports whether that is proved.
func (r *run) examine(box interval.Box) (parts []interval.Box, decided bool) {
	if r.bowl != nil && box.Within(r.bowl) {
		return nil, true
	}
	value, slopes := r.f.Enclose(box)
	if value.Lo >= r.least {
		return nil, true
	}
	if value.Defined() && !r.followSlopes(box, slopes) {
		return nil, true
	}
	center := r.center(box)
	atCenter := r.f.Value(center)
	if value.Defined() && atCenter+slopes.Dot(box.Offset(center)).Lo >= r.least && numeric.Finite(atCenter) {
		return nil, true
	}
	if atCenter < r.least && numeric.Finite(atCenter) {
		r.lowest, r.least = center, r.below(center, atCenter)
		r.descend(center)
	}
	axis, size := r.longest(box)
	switch side := box[axis]; {
	case !side.Bounded() && size < 0x1p-10, !value.Defined() && size < 0x1p-8:
		return nil, false
	case side.Bounded() && side.Width() <= max(0x1p-50*side.Mag(), 0x1p-60*min(r.reach(axis), 1)):
		return nil, value.Bounded()
	}
	lower, upper := box.Split(axis, center[axis])
	return []interval.Box{lower, upper}, true
}

// followSlopes shrinks a box to its lower face along each axis on which f is
// monotone. It reports false if that face belongs to a neighboring box.
func (r *run) followSlopes(box, slopes interval.Box) bool {
	for i, slope := range slopes {
		face, bound := box[i].Lo, r.Bounds[i].Lo
		if slope.Sign() < 0 {
			face, bound = box[i].Hi, r.Bounds[i].Hi
		}
		switch {
		case slope.Sign() == 0 || !numeric.Finite(face):
		case face != bound:
			return false
		default:
			box[i] = interval.Point(face)
		}
	}
	return true
}

// reach is half the width of the focus.
func (r *run) reach(axis int) float64 { return r.Focus[axis][1]/2 - r.Focus[axis][0]/2 }

func (r *run) middle(axis int) float64 { return r.Focus[axis][1]/2 + r.Focus[axis][0]/2 }

// center returns where to split each side. An endless side is cut ever farther out.
func (r *run) center(box interval.Box) []float64 {
	center := make([]float64, len(box))
	for i, side := range box {
		switch middle := r.middle(i); {
		case side.Bounded():
			center[i] = side.Mid()
		case side.Lo < middle && middle < side.Hi:
			center[i] = middle
		case side.Lo >= middle:
			center[i] = side.Lo + r.reach(i) + (side.Lo - middle)
		default:
			center[i] = side.Hi - r.reach(i) - (middle - side.Hi)
		}
	}
	return center
}

// longest returns the side that is longest as seen from the focus, and its
// apparent size: about 1 for the focus itself.
func (r *run) longest(box interval.Box) (axis int, size float64) {
	for i, side := range box {
		distance := r.reach(i) + side.Sub(interval.Point(r.middle(i))).Mig()
		if apparent := min(side.Width()/distance, 2) * r.reach(i) / distance; apparent > size {
			axis, size = i, apparent
		}
	}
	return axis, size
}

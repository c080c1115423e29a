// Package interval is outward-rounded interval arithmetic: the result of every
// operation holds the exact real result for all points of its operands.
//
// It relies only on what IEEE 754 and the Go specification promise: correctly
// rounded +, −, ×, ÷, [math.Sqrt] and [math.FMA]. The standard library's other
// functions state no error bound, so the elementary functions are computed
// here. Every product that a compiler could fuse into a sum is converted to
// float64, which forbids fusing, so results have the same bits everywhere.
//
// An operation that is not defined on the whole of its operands, such as a
// division by an interval that holds zero, gives [Undefined], and so does any
// operation on that. Every comparison with its ends is false, so a test
// written as the condition to be proved, such as x.Hi < 0, fails safely.
package interval

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// An Interval is the set of real numbers from Lo to Hi. An infinite end means
// that it is unbounded on that side; infinity itself is never a member.
type Interval struct{ Lo, Hi float64 }

// Point returns the interval that holds only x, or [Undefined] if x is not finite.
func Point(x float64) Interval {
	if !(math.Abs(x) <= math.MaxFloat64) {
		return Undefined()
	}
	return Interval{x, x}
}

// Rounded encloses the number that was rounded to v.
func Rounded(v float64) Interval { return Interval{-next(-v), next(v)} }

// Around returns an interval that holds all points within radius of center.
func Around(center, radius float64) Interval {
	return Point(center).Add(Interval{-radius, radius})
}

// Entire returns the whole real line.
func Entire() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Undefined returns the result of an operation that may have no value.
func Undefined() Interval { return Interval{math.NaN(), math.NaN()} }

// Defined reports whether x is not [Undefined].
func (x Interval) Defined() bool { return x.Lo <= x.Hi }

// Bounded reports whether x is defined and has finite ends.
func (x Interval) Bounded() bool { return x.Lo >= -math.MaxFloat64 && x.Hi <= math.MaxFloat64 }

// IsZero reports whether x holds zero and nothing else.
func (x Interval) IsZero() bool { return x.Lo == 0 && x.Hi == 0 }

// Sign returns 1 if all of x is positive, −1 if all is negative, and otherwise 0.
func (x Interval) Sign() int {
	switch {
	case x.Lo > 0:
		return 1
	case x.Hi < 0:
		return -1
	}
	return 0
}

// Contains reports whether x holds v.
func (x Interval) Contains(v float64) bool { return x.Lo <= v && v <= x.Hi }

// Within reports whether x is a subset of y.
func (x Interval) Within(y Interval) bool { return y.Lo <= x.Lo && x.Hi <= y.Hi }

// Inside reports whether x lies in the interior of y.
func (x Interval) Inside(y Interval) bool { return y.Lo < x.Lo && x.Hi < y.Hi }

// Disjoint reports whether x and y are defined and share no point.
func (x Interval) Disjoint(y Interval) bool { return x.Hi < y.Lo || y.Hi < x.Lo }

// Mid returns a point of x near its middle; x must be bounded.
func (x Interval) Mid() float64 {
	return min(max(float64(x.Lo/2)+float64(x.Hi/2), x.Lo), x.Hi)
}

// Simplest returns a point of x with few decimal digits; x must be bounded.
func (x Interval) Simplest() float64 {
	if x.Contains(0) {
		return 0
	}
	for digits := 1; ; digits++ { // seventeen digits give the midpoint itself
		if v := numeric.Round(x.Mid(), digits); x.Contains(v) {
			return v
		}
	}
}

// Width returns an upper bound on Hi − Lo.
func (x Interval) Width() float64 { return addUp(x.Hi, -x.Lo) }

// Mag returns the largest absolute value in x.
func (x Interval) Mag() float64 { return max(-x.Lo, x.Hi) }

// Mig returns the smallest absolute value in x.
func (x Interval) Mig() float64 { return max(x.Lo, -x.Hi, 0) }

// Hull returns the smallest interval that holds x and y.
func (x Interval) Hull(y Interval) Interval { return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Tighten combines two enclosures of one quantity: it returns their common
// part, or x if y is undefined.
func (x Interval) Tighten(y Interval) Interval {
	if !y.Defined() {
		return x
	}
	return Interval{max(x.Lo, y.Lo), min(x.Hi, y.Hi)}
}

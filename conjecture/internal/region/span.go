package region

import "math"

// A span is a closed range of nonnegative numbers.
type span struct{ lo, hi float64 }

func (s span) nearest(value float64) float64 { return min(max(value, s.lo), s.hi) }

// reachable returns the part of s that is possible, given one value that is.
// If that lies outside, and so does all that is possible, the result does too.
func (s span) reachable(known float64, possible func(float64) bool) span {
	if near := s.nearest(known); near == known || possible(near) {
		known = near
	}
	if known != s.nearest(known) {
		s = span{known / 30, known * 30}
	}
	toward := func(end float64) float64 {
		if possible(end) {
			return end
		}
		const digits = 16 // each trial is dear, and the edge of a range is not worth more
		last, _ := bisect(known, end, digits, possible)
		return last
	}
	return span{toward(s.lo), toward(s.hi)}
}

// Bisect returns two adjacent numbers between inside, where holds is true, and
// outside, where it is false, of which the same can be said. Nonnegative floats
// are ordered as their bits are, so it takes at most 63 steps.
func Bisect(inside, outside float64, holds func(float64) bool) (last, first float64) {
	return bisect(inside, outside, 64, holds)
}

// bisect stops once the way from inside to the edge is known to so many binary digits.
func bisect(inside, outside float64, digits int, holds func(float64) bool) (last, first float64) {
	apart := func(a, b uint64) uint64 { return max(a, b) - min(a, b) }
	start := math.Float64bits(inside)
	in, out := start, math.Float64bits(outside)
	for apart(in, out) > max(apart(start, in)>>digits, 1) {
		if middle := (in + out) / 2; holds(math.Float64frombits(middle)) {
			in = middle
		} else {
			out = middle
		}
	}
	return math.Float64frombits(in), math.Float64frombits(out)
}

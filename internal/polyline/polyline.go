// Package polyline evaluates continuous, piecewise linear functions through the origin.
package polyline

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Function has Slopes[j] between Knots[j−1] and Knots[j]. The knots ascend, and
// there is one slope more.
type Function struct{ Knots, Slopes []float64 }

// piece returns the range of slope j.
func (f Function) piece(j int) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if j > 0 {
		lo = f.Knots[j-1]
	}
	if j < len(f.Knots) {
		hi = f.Knots[j]
	}
	return lo, hi
}

func clip(u, lo, hi float64) float64 { return min(max(u, lo), hi) }

// At returns f(u).
func (f Function) At(u float64) (sum float64) {
	for j, slope := range f.Slopes {
		lo, hi := f.piece(j)
		sum += float64(slope * (clip(u, lo, hi) - clip(0, lo, hi)))
	}
	return sum
}

// Apply replaces each u by f(u). The scratch memory is twice as long.
func (f Function) Apply(u, scratch []float64) {
	given, part := scratch[:len(u)], scratch[len(u):]
	copy(given, u)
	clear(u)
	for j, slope := range f.Slopes {
		if slope == 0 {
			continue
		}
		lo, hi := f.piece(j)
		vec.Clip(part, given, lo, hi)
		if nearest := clip(0, lo, hi); nearest != 0 {
			vec.Linear(part, 1, part, -nearest)
		}
		vec.AddScaled(u, u, slope, part)
	}
}

// Slope returns f′(u), from the right.
func (f Function) Slope(u float64) float64 {
	j := 0
	for j < len(f.Knots) && f.Knots[j] <= u {
		j++
	}
	return f.Slopes[j]
}

// Bregman returns the integral of f − f(u) from u to u + h, without cancellation.
func (f Function) Bregman(u, h float64) (sum float64) {
	for j, slope := range f.Slopes {
		lo, hi := f.piece(j)
		a, b := clip(lo-u, min(h, 0), max(h, 0)), clip(hi-u, min(h, 0), max(h, 0))
		sum += float64(slope * (b - a) * math.Abs(h-(a+b)/2))
	}
	return sum
}

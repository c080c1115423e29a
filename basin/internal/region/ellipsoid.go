// Package region proves that sets of starts flow to an attractor: intervals on
// the line, ellipsoids in any dimension, and cells that flow into either.
//
// Floating point only proposes shapes. Every conclusion rests on intervals.
package region

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/interval"
)

// An Ellipsoid is the set of points Center + Axes·u with |u| ≤ Level.
type Ellipsoid struct {
	Center []float64
	Axes   *mat.Dense // lower triangular, with a positive diagonal
	Level  float64

	axes, inverse interval.Matrix
}

// newEllipsoid returns the ellipsoid of level zero with the given shape.
func newEllipsoid(center []float64, axes *mat.Dense) *Ellipsoid {
	e := &Ellipsoid{Center: center, Axes: axes, axes: interval.Exactly(axes), inverse: interval.NewMatrix(len(center))}
	for i, row := range e.axes {
		for j := range i + 1 {
			var rest interval.Interval
			if i == j {
				rest = interval.Point(1)
			}
			for k := j; k < i; k++ {
				rest = rest.Sub(row[k].Mul(e.inverse[k][j]))
			}
			e.inverse[i][j] = rest.Div(row[i])
		}
	}
	return e
}

// place stores in dst a box that holds Center + Axes·u, and returns it.
func (e *Ellipsoid) place(dst, u interval.Box) interval.Box {
	for i, row := range e.axes {
		dst[i] = interval.Point(e.Center[i]).Add(row[:i+1].Dot(u))
	}
	return dst
}

// bounds returns a box that holds the ellipsoid at the given level.
func (e *Ellipsoid) bounds(level float64) interval.Box {
	box := make(interval.Box, len(e.Center))
	for i, row := range e.axes {
		box[i] = interval.Around(e.Center[i], row.Norm().Scale(level).Hi)
	}
	return box
}

// levelOf returns a level at which the ellipsoid holds the box.
func (e *Ellipsoid) levelOf(box interval.Box) float64 {
	var squares interval.Interval
	for i, row := range e.inverse {
		var u interval.Interval
		for j, entry := range row[:i+1] {
			u = u.Add(entry.Mul(box[j].Sub(interval.Point(e.Center[j]))))
		}
		squares = squares.Add(u.Square())
	}
	return squares.Sqrt().Hi
}

// holds reports whether the box provably lies in the ellipsoid.
func (e *Ellipsoid) holds(box interval.Box) bool { return e.levelOf(box) <= e.Level }

// Radius returns the radius of a ball about the center that provably lies in
// the ellipsoid: one for which r² WᵀW − Level² I is negative definite, where W
// is the inverse of the axes.
func (e *Ellipsoid) Radius() float64 {
	dim := len(e.Center)
	estimate := e.Level * shortestAxis(e.Axes)
	for loss := margin; loss < 1; loss *= 10 {
		radius, test := estimate*(1-loss), interval.NewMatrix(dim)
		factor := interval.Point(radius).Div(interval.Point(e.Level))
		for i := range test {
			for j := range test {
				for _, row := range e.inverse {
					test[i][j] = test[i][j].Add(row[i].Mul(factor).Mul(row[j].Mul(factor)))
				}
			}
			test[i][i] = test[i][i].Sub(interval.Point(1))
		}
		if test.NegativeDefinite() {
			return radius
		}
	}
	return 0
}

// shortestAxis estimates the smallest singular value of a finite matrix.
func shortestAxis(axes *mat.Dense) float64 {
	if a := axes.RawMatrix(); a.Rows == 2 { // lower triangular, and often asked
		p, q, r := a.Data[0], a.Data[2], a.Data[3]
		return 2 * p * r / (math.Hypot(p+r, q) + math.Hypot(p-r, q))
	}
	var svd mat.SVD
	if !svd.Factorize(axes, mat.SVDNone) {
		return 0
	}
	return slices.Min(svd.Values(nil))
}

// Reach returns the distance from a point to the farthest corner of the domain.
func Reach(center []float64, domain interval.Box) float64 { return domain.Offset(center).Norm().Hi }

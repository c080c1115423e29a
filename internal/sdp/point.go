package sdp

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A point is a matrix for each block, and the scalars.
type point struct {
	all      []float64 // the storage of both
	matrices []dense.Matrix
	scalars  []float64
}

func newPoint(blocks []int, scalars int) point {
	size := scalars
	for _, n := range blocks {
		size += n * n
	}
	p := point{all: make([]float64, size), matrices: make([]dense.Matrix, len(blocks))}
	p.scalars = p.all
	for b, n := range blocks {
		p.matrices[b], p.scalars = dense.Matrix{Rows: n, Cols: n, Data: p.scalars[:n*n]}, p.scalars[n*n:]
	}
	return p
}

func (p point) addIdentity(c float64) {
	for _, m := range p.matrices {
		m.AddDiagonal(c)
	}
	for i := range p.scalars {
		p.scalars[i] += c
	}
}

func (p point) setProduct(a, b point) {
	for i, m := range p.matrices {
		multiply(m, a.matrices[i], b.matrices[i])
	}
	vec.Mul(p.scalars, a.scalars, b.scalars)
}

// setInverse sets p to the inverse of a, and reports whether a is positive
// definite. It overwrites work.
func (p point) setInverse(a, work point) bool {
	for b, m := range p.matrices {
		factor, n := work.matrices[b], m.Rows
		copy(factor.Data, a.matrices[b].Data)
		if !factor.Cholesky() {
			return false
		}
		// Row by row, the factor becomes its own inverse.
		for i := range n {
			row, inverse := factor.Row(i), m.Row(0)
			vec.Product(inverse, nil, row[:i], factor.Data[:i*n], n)
			inverse[i] = -1
			vec.Scale(row, -1/row[i], inverse)
		}
		multiply(m, factor.Transposed(), factor)
	}
	for i, v := range a.scalars {
		p.scalars[i] = 1 / v
	}
	return true
}

// reach returns how far p can move along d, up to a limit, and stay positive
// definite. It errs on the short side, by the given share, and overwrites work.
// A few Cholesky factorizations cost less than one least eigenvalue.
func (p point) reach(d, work point, limit, precision float64) float64 {
	for i, v := range d.scalars {
		if p.scalars[i]+limit*v < 0 {
			limit = -p.scalars[i] / v
		}
	}
	for b, m := range work.matrices {
		inside := func(step float64) bool {
			vec.AddScaled(m.Data, p.matrices[b].Data, step, d.matrices[b].Data)
			return m.Cholesky()
		}
		if inside(limit) {
			continue
		}
		low, high := 0.0, limit
		for next := 0.8 * high; high-low > precision*high && high > 1e-10; next = (low + high) / 2 {
			if inside(next) {
				low = next
			} else {
				high = next
			}
		}
		limit = low
	}
	return limit
}

func multiply(dst, a, b dense.Matrix) { vec.Product(dst.Data, nil, a.Data, b.Data, b.Cols) }

// symmetrize sets dst to the mean of a and its transpose. They must not overlap.
func symmetrize(dst, a dense.Matrix) {
	vec.Transpose(dst.Data, a.Data, a.Rows)
	vec.Combine(dst.Data, 0.5, dst.Data, 0.5, a.Data)
}

func rowsOf(m dense.Matrix, first, last int) dense.Matrix {
	return dense.Matrix{Rows: last - first, Cols: m.Cols, Data: m.Data[first*m.Cols : last*m.Cols]}
}

// largest returns the largest magnitude in x, or NaN if x has one.
func largest(x []float64) float64 {
	size := 0.0
	for _, v := range x {
		if a := math.Abs(v); a > size || math.IsNaN(a) {
			size = a
		}
	}
	return size
}

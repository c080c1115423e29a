package spectrum

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Extremes and Norm give a problem's constants, and through them its default
// steps. So they avoid gonum, and have the same bits on every machine.

// Extremes returns the least and greatest eigenvalues of a symmetric
// matrix. One that is zero to rounding is returned as zero, so that a singular
// Hessian does not pass for a strongly convex one.
func Extremes(m dense.Matrix) (least, greatest float64) {
	values := make([]float64, m.Rows)
	diagonal := true
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if !numeric.Finite(v) {
				return math.NaN(), math.NaN()
			}
			diagonal = diagonal && (i == j || v == 0)
		}
		values[i] = m.Row(i)[i]
	}
	if diagonal {
		return slices.Min(values), slices.Max(values)
	}
	scale := magnitude(m)
	t := tridiagonalize(m.Scaled(1 / scale))
	least, greatest = t.eigenvalue(1), t.eigenvalue(m.Rows)
	if rounding := 0x1p-50 * float64(m.Rows); math.Abs(least) <= rounding*greatest {
		least = 0
	}
	return float64(scale * least), float64(scale * greatest)
}

// Norm returns the largest singular value of m.
func Norm(m dense.Matrix) float64 {
	scale := magnitude(m)
	m = m.Scaled(1 / scale)
	_, greatest := Extremes(m.Transposed().Times(m))
	return float64(scale * math.Sqrt(greatest))
}

// magnitude returns a power of two near the largest entry. Dividing by it keeps
// squares in range and rounds nothing.
func magnitude(m dense.Matrix) float64 {
	_, exponent := math.Frexp(max(slices.Max(m.Data), -slices.Min(m.Data)))
	return math.Ldexp(1, min(max(exponent, -1000), 1000))
}

// A tridiagonal is a symmetric matrix. squares[i] is the square of the entry to
// the left of diagonal[i].
type tridiagonal struct{ diagonal, squares []float64 }

// tridiagonalize returns a matrix with the eigenvalues of m, which it destroys,
// by Householder reflections I − vvᵀ/h.
func tridiagonalize(m dense.Matrix) tridiagonal {
	t := tridiagonal{make([]float64, m.Rows), make([]float64, m.Rows)}
	scratch := make([]float64, m.Rows)
	for i := m.Rows - 1; i >= 0; i-- {
		v, w := m.Row(i)[:i], scratch[:i]
		t.diagonal[i], t.squares[i] = m.Row(i)[i], dense.Dot(v, v)
		if i < 2 || t.squares[i] < 0x1p-900 {
			continue
		}
		length := math.Copysign(math.Sqrt(t.squares[i]), v[i-1])
		v[i-1] += length
		h := length * v[i-1]
		for j := range w {
			w[j] = dense.Dot(v, m.Row(j)) / h
		}
		vec.AddScaled(w, w, -dense.Dot(v, w)/h/2, v)
		for j := range w {
			row := m.Row(j)[:i]
			vec.AddScaled(row, row, -v[j], w)
			vec.AddScaled(row, row, -w[j], v)
		}
	}
	return t
}

// eigenvalue returns the k-th least, by bisection. As many eigenvalues lie at or
// below x as there are pivots of t − xI that are not positive.
func (t tridiagonal) eigenvalue(k int) float64 {
	size := math.Sqrt(dense.Dot(t.diagonal, t.diagonal)) + math.Sqrt(4*slices.Max(t.squares))
	low, high := -size-size, size+size
	for {
		x := float64((low + high) / 2)
		if x == low || x == high || high-low < 0x1p-60*size {
			return high
		}
		below, pivot := 0, 1.0
		for i, d := range t.diagonal {
			if pivot = d - x - t.squares[i]/pivot; pivot <= 0 {
				below, pivot = below+1, min(pivot, -0x1p-900)
			}
		}
		if below >= k {
			high = x
		} else {
			low = x
		}
	}
}

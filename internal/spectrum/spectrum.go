// Package spectrum computes eigenvalues, and the norm that follows from them.
//
// gonum's factorizations may never return on a matrix that is not finite. These
// functions return NaN for it, as they do when a factorization fails.
package spectrum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// eigenvalues returns part of each eigenvalue of a square matrix, or one NaN.
func eigenvalues(m dense.Matrix, part func(complex128) float64) []float64 {
	var eigen mat.Eigen
	if !numeric.AllFinite(m.Data...) || !eigen.Factorize(mat.NewDense(m.Rows, m.Cols, m.Data), mat.EigenNone) {
		return []float64{math.NaN()}
	}
	parts := make([]float64, m.Rows)
	for i, value := range eigen.Values(nil) {
		parts[i] = part(value)
	}
	return parts
}

// RealParts returns the real parts of a square matrix's eigenvalues, or one NaN.
func RealParts(m dense.Matrix) []float64 {
	return eigenvalues(m, func(value complex128) float64 { return real(value) })
}

// Radius returns the largest modulus of a square matrix's eigenvalues.
func Radius(m dense.Matrix) float64 { return slices.Max(eigenvalues(m, cmplx.Abs)) }

// Symmetric returns the eigenvalues of a symmetric matrix in ascending order, and
// its orthonormal eigenvectors as rows. It reports whether it found them.
func Symmetric(m dense.Matrix) (values []float64, vectors dense.Matrix, ok bool) {
	var eigen mat.EigenSym
	if !numeric.AllFinite(m.Data...) || !eigen.Factorize(mat.NewSymDense(m.Rows, m.Data), true) {
		return nil, dense.Matrix{}, false
	}
	columns := dense.New(m.Rows, m.Rows)
	eigen.VectorsTo(mat.NewDense(m.Rows, m.Rows, columns.Data))
	return eigen.Values(nil), columns.Transposed(), true
}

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
	// Asked for values alone, gonum v0.17 panics in Dsterf when a block of the
	// matrix is below 1e-122 or above 1e153. With vectors it takes another path.
	values, _, ok := Symmetric(m)
	if !ok {
		return math.NaN(), math.NaN()
	}
	least, greatest = values[0], values[m.Rows-1]
	if math.Abs(least) <= 0x1p-50*float64(m.Rows)*greatest {
		least = 0
	}
	return least, greatest
}

// Norm returns the largest singular value of m.
func Norm(m dense.Matrix) float64 {
	// Scaling by a power of two keeps the squares in range and rounds nothing.
	_, exponent := math.Frexp(max(slices.Max(m.Data), -slices.Min(m.Data)))
	scale := math.Ldexp(1, min(max(exponent, -1000), 1000))
	m = m.Scaled(1 / scale)
	_, greatest := Extremes(m.Transposed().Times(m))
	return scale * math.Sqrt(greatest)
}

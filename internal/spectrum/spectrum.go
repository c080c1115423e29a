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

package dense

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// Cholesky overwrites the lower triangle of a symmetric matrix with the factor
// C of m = C·Cᵀ. It reports whether m is positive definite.
func (m Matrix) Cholesky() bool {
	for i := range m.Rows {
		row := m.Row(i)
		for j := range i {
			above := m.Row(j)
			row[j] = (row[j] - Dot(row[:j], above)) / above[j]
		}
		pivot := row[i] - Dot(row[:i], row)
		if !(pivot > 0) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// SolveCholesky overwrites b with the solution of C·Cᵀ·x = b, where m holds
// the factor C.
func (m Matrix) SolveCholesky(b []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		b[i] = (b[i] - Dot(row[:i], b)) / row[i]
	}
	for i := m.Rows - 1; i >= 0; i-- {
		row := m.Row(i)
		b[i] /= row[i]
		addScaled(b, -b[i], row[:i])
	}
}

// Solve overwrites b with m⁻¹·b, destroying m. It reports whether m is
// invertible to working precision.
func (m Matrix) Solve(b Matrix) bool {
	// A pivot is rounding when it is tiny beside the entries its row began with.
	sizes := make([]float64, m.Rows)
	for i := range sizes {
		for _, v := range m.Row(i) {
			sizes[i] = max(sizes[i], math.Abs(v))
		}
	}
	for k := range m.Rows {
		best, largest := k, 0.0
		for i := k; i < m.Rows; i++ {
			if size := math.Abs(m.Row(i)[k]) / sizes[i]; size > largest {
				best, largest = i, size
			}
		}
		if !(largest > 0x1p-50) {
			return false
		}
		m.swapRows(k, best)
		b.swapRows(k, best)
		sizes[k], sizes[best] = sizes[best], sizes[k]
		pivot := m.Row(k)
		for i := k + 1; i < m.Rows; i++ {
			c := -m.Row(i)[k] / pivot[k]
			addScaled(m.Row(i)[k:], c, pivot[k:])
			addScaled(b.Row(i), c, b.Row(k))
		}
	}
	for k := m.Rows - 1; k >= 0; k-- {
		row, x := m.Row(k), b.Row(k)
		for j := k + 1; j < m.Rows; j++ {
			addScaled(x, -row[j], b.Row(j))
		}
		for j := range x {
			x[j] /= row[k]
		}
	}
	return true
}

// Inverse returns m⁻¹ and reports whether it exists.
func (m Matrix) Inverse() (Matrix, bool) {
	inverse := Scalar(m.Rows, 1)
	return inverse, m.Clone().Solve(inverse)
}

func (m Matrix) swapRows(i, j int) {
	a, b := m.Row(i), m.Row(j)
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
}

// Root returns a square R with R·Rᵀ = m, by Cholesky's method with pivoting,
// which also serves singular matrices. It reports whether the symmetric matrix
// m is positive semidefinite, up to rounding.
func (m Matrix) Root() (Matrix, bool) {
	const rounding = 1e-12
	n := m.Rows
	rest, root := m.Clone(), New(n, n)
	column := make([]float64, n)
	diagonal := func(a Matrix, i int) float64 { return a.Data[i*(n+1)] }
	for range n {
		best, largest := -1, rounding
		for i := range n {
			if share := diagonal(rest, i) / diagonal(m, i); diagonal(m, i) > 0 && share > largest {
				best, largest = i, share
			}
		}
		if best < 0 {
			break
		}
		pivot := math.Sqrt(diagonal(rest, best))
		for i, v := range rest.Row(best) {
			column[i] = v / pivot
			root.Row(i)[best] = column[i]
		}
		rest.AddOuter(-1, column)
	}
	for i := range n {
		for j, v := range rest.Row(i) {
			if !(math.Abs(v) <= 10*rounding*math.Sqrt(diagonal(m, i))*math.Sqrt(diagonal(m, j))) {
				return Matrix{}, false
			}
		}
	}
	return root, true
}

// NullSpace returns, for each column of a positive semidefinite matrix that is a
// combination of earlier ones up to rounding, a unit vector that m maps to zero.
// Columns that play no part in it have the entry 0.
func (m Matrix) NullSpace() [][]float64 {
	const rounding, noPart = 1e-12, 1e-9
	var null, basis, images [][]float64 // the basis is orthonormal under m
	for j := range m.Rows {
		v, image := make([]float64, m.Rows), make([]float64, m.Rows)
		v[j] = 1
		for range 2 { // the second pass removes the rounding of the first
			for k, b := range basis {
				addScaled(v, -Dot(images[k], v), b)
			}
		}
		m.Apply(image, v)
		size2, length2 := Dot(v, image), Dot(v, v)
		if size2 > rounding*m.Row(j)[j]*length2 {
			vec.Scale(v, 1/math.Sqrt(size2), v)
			vec.Scale(image, 1/math.Sqrt(size2), image)
			basis, images = append(basis, v), append(images, image)
			continue
		}
		for i := range v {
			if v[i] /= math.Sqrt(length2); math.Abs(v[i]) < noPart {
				v[i] = 0
			}
		}
		null = append(null, v)
	}
	return null
}

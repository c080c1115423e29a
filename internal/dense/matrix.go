// Package dense is linear algebra for small matrices in inner loops.
//
// It stands in for gonum/mat where that package does not fit: it costs
// nanoseconds at 3×3, accepts NaN, and fixes how every product is rounded, so
// results have the same bits on every machine.
package dense

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Matrix is stored row by row.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// New returns a zero matrix.
func New(rows, cols int) Matrix { return Matrix{rows, cols, make([]float64, rows*cols)} }

// FromRows copies rows of equal length.
func FromRows(rows [][]float64) Matrix {
	if len(rows) == 0 {
		return Matrix{}
	}
	return Matrix{len(rows), len(rows[0]), slices.Concat(rows...)}
}

// Copy converts one of gonum's matrices.
func Copy(a mat.Matrix) Matrix {
	m := New(a.Dims())
	mat.NewDense(m.Rows, m.Cols, m.Data).Copy(a)
	return m
}

// Scalar returns c times the n×n identity.
func Scalar(n int, c float64) Matrix {
	m := New(n, n)
	m.AddDiagonal(c)
	return m
}

// Row returns row i, sharing its storage.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Cols:][:m.Cols:m.Cols] }

// ToRows returns every row, sharing their storage.
func (m Matrix) ToRows() [][]float64 {
	rows := make([][]float64, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}

// Clone returns a copy.
func (m Matrix) Clone() Matrix { return Matrix{m.Rows, m.Cols, slices.Clone(m.Data)} }

// AddDiagonal adds c to the diagonal of a square matrix, in place.
func (m Matrix) AddDiagonal(c float64) {
	for i := 0; i < len(m.Data); i += m.Cols + 1 {
		m.Data[i] += c
	}
}

// AddBlock adds c·b, in place, to the part of m whose first entry is (row, col).
func (m Matrix) AddBlock(row, col int, c float64, b Matrix) {
	for i := range b.Rows {
		addScaled(m.Row(row + i)[col:], c, b.Row(i))
	}
}

// AddOuter adds c·v·vᵀ to a square matrix, in place.
func (m Matrix) AddOuter(c float64, v []float64) {
	rest := m.Data
	for _, a := range v {
		addScaled(rest, c*a, v)
		rest = rest[len(v):]
	}
}

// Scaled returns c·m.
func (m Matrix) Scaled(c float64) Matrix {
	scaled := New(m.Rows, m.Cols)
	addScaled(scaled.Data, c, m.Data)
	return scaled
}

// Transposed returns mᵀ.
func (m Matrix) Transposed() Matrix {
	t := New(m.Cols, m.Rows)
	vec.Transpose(t.Data, m.Data, m.Rows)
	return t
}

// Times returns m·b.
func (m Matrix) Times(b Matrix) Matrix {
	product := New(m.Rows, b.Cols)
	product.AddProduct(m, b)
	return product
}

// AddProduct adds a·b to m, which must not share storage with either.
func (m Matrix) AddProduct(a, b Matrix) { vec.Product(m.Data, m.Data, a.Data, b.Data, b.Cols) }

// Apply sets dst to m·x.
func (m Matrix) Apply(dst, x []float64) {
	rest, cols := m.Data, m.Cols
	for i := range m.Rows {
		dst[i], rest = Dot(rest[:cols], x), rest[cols:]
	}
}

// Trace returns the sum of the diagonal of a square matrix.
func (m Matrix) Trace() float64 {
	sum := 0.0
	for i := 0; i < len(m.Data); i += m.Cols + 1 {
		sum += m.Data[i]
	}
	return sum
}

// AsScalar reports whether the rows are those of c times the identity, and
// returns c.
func AsScalar(rows [][]float64) (c float64, ok bool) {
	if len(rows) == 0 || len(rows[0]) != len(rows) {
		return 0, false
	}
	c = rows[0][0]
	for i, row := range rows {
		for j, v := range row {
			if i == j && v != c || i != j && v != 0 {
				return 0, false
			}
		}
	}
	return c, true
}

// Long is the length from which the vector kernels beat a plain loop.
const Long = 16

// Dot returns the inner product of a and the start of b.
func Dot(a, b []float64) float64 {
	b = b[:len(a)]
	if len(a) >= Long {
		return vec.Dot(a, b)
	}
	sum := 0.0
	for i, v := range a {
		sum += float64(v * b[i])
	}
	return sum
}

func addScaled(dst []float64, c float64, x []float64) {
	dst = dst[:len(x)]
	if len(x) >= Long {
		vec.AddScaled(dst, dst, c, x)
		return
	}
	for i, v := range x {
		dst[i] += float64(c * v)
	}
}

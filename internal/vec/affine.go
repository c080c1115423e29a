package vec

import (
	"math"
	"slices"
)

// Product sets dst = base + A x, for blocks of width w and a matrix A stored
// row by row in a. A nil base is zero. dst may be base, but must not overlap x.
func Product(dst, base, a, x []float64, w int) {
	rows, cols := quotient(len(dst), w), quotient(len(x), w)
	mustMatch(len(a) == rows*cols && (base == nil || len(base) == len(dst)))
	product(dst, base, nil, a, x, rows, cols, w)
}

// product sets dst = base + offset + A x, adding the terms in that order.
func product(dst, base, offset, a, x []float64, rows, cols, w int) {
	for i := range rows {
		for r := range w {
			var sum float64
			if base != nil {
				sum = base[i*w+r]
			}
			if offset != nil {
				sum += offset[i]
			}
			for j, c := range row(a, i, cols) {
				sum = math.FMA(c, x[j*w+r], sum)
			}
			dst[i*w+r] = sum
		}
	}
}

// An Affine is the map x ↦ b + A x, prepared for use on many blocks. A
// diagonal A costs only its nonzero entries. It is safe for concurrent use.
type Affine struct {
	rows, cols int
	a, offset  []float64
}

// NewAffine returns the map x ↦ b + A x, for a matrix A with the given number
// of rows, stored row by row in a. A nil b is zero. Both slices are copied.
func NewAffine(rows int, a, b []float64) *Affine {
	mustMatch(b == nil || len(b) == rows)
	return &Affine{rows: rows, cols: quotient(len(a), rows), a: slices.Clone(a), offset: slices.Clone(b)}
}

// Apply sets dst = b + A x, column by column. dst must not overlap x.
func (m *Affine) Apply(dst, x []float64) {
	m.Add(dst, nil, x)
}

// Add sets dst = base + b + A x, column by column. dst may be base, but must
// not overlap x.
func (m *Affine) Add(dst, base, x []float64) {
	w := quotient(len(dst), m.rows)
	mustMatch(len(x) == m.cols*w && (base == nil || len(base) == len(dst)))
	product(dst, base, m.offset, m.a, x, m.rows, m.cols, w)
}

package vec

import (
	"math"
	"sync"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Product sets dst = base + A x, for blocks of width w and a matrix A stored
// row by row in a. A nil base is zero. dst may be base, but must not overlap x.
func Product(dst, base, a, x []float64, w int) {
	rows, cols := quotient(len(dst), w), quotient(len(x), w)
	mustMatch((len(a) == rows*cols || w == 0) && (base == nil || len(base) == len(dst)))
	product(dst, base, nil, a, x, rows, cols, w)
}

// product sets dst = base + offset + A x, adding the terms in that order.
func product(dst, base, offset, a, x []float64, rows, cols, w int) {
	if cols > 0 && useSIMD(len(dst)) {
		productSIMD(simd.Wide, dst, base, offset, a, x, rows, cols, w)
		return
	}
	done := 0
	if rows >= 8 && cols <= longestPanel && w%4 == 0 {
		done = rows &^ 1
		productInTiles(dst, base, offset, a, x, done, cols, w)
	}
	for i := done; i < rows; i++ {
		combineRows(row(dst, i, w), optionalRow(base, i, w), offsetAt(offset, i), row(a, i, cols), x)
	}
}

func offsetAt(offset []float64, i int) float64 {
	if offset == nil {
		return math.Copysign(0, -1) // adding it changes nothing, not even a sign
	}
	return offset[i]
}

// longestPanel is the most rows of x that productInTiles copies to the stack.
const longestPanel = 256

// productInTiles is product for an even number of rows and a width that four
// divides. It sums two rows of four columns at a time, from a copy of those columns
// that stays in the cache, so that arithmetic and not loading sets the pace.
func productInTiles(dst, base, offset, a, x []float64, rows, cols, w int) {
	var buffer [longestPanel][4]float64
	panel := buffer[:cols]
	for r := 0; r < w; r += 4 {
		for j := range panel {
			panel[j] = *four(x, j*w+r)
		}
		for i := 0; i < rows; i += 2 {
			upper, lower := four(dst, i*w+r), four(dst, (i+1)*w+r)
			if base == nil {
				*upper, *lower = [4]float64{}, [4]float64{}
			} else {
				*upper, *lower = *four(base, i*w+r), *four(base, (i+1)*w+r)
			}
			addTile(upper, lower, offsetAt(offset, i), offsetAt(offset, i+1), a[i*cols:], panel)
		}
	}
}

// addTile adds b and c to two rows, and then the panel's rows, weighted by the two
// rows of a matrix that a begins with.
func addTile(upper, lower *[4]float64, b, c float64, a []float64, panel [][4]float64) {
	s0, s1, s2, s3 := upper[0]+b, upper[1]+b, upper[2]+b, upper[3]+b
	t0, t1, t2, t3 := lower[0]+c, lower[1]+c, lower[2]+c, lower[3]+c
	first, second := row(a, 0, len(panel)), row(a, 1, len(panel))
	for j := range panel {
		v, p, q := &panel[j], first[j], second[j]
		s0, s1, s2, s3 = math.FMA(p, v[0], s0), math.FMA(p, v[1], s1), math.FMA(p, v[2], s2), math.FMA(p, v[3], s3)
		t0, t1, t2, t3 = math.FMA(q, v[0], t0), math.FMA(q, v[1], t1), math.FMA(q, v[2], t2), math.FMA(q, v[3], t3)
	}
	upper[0], upper[1], upper[2], upper[3] = s0, s1, s2, s3
	lower[0], lower[1], lower[2], lower[3] = t0, t1, t2, t3
}

// combineRows sets dst to base + b + the rows of the block x, each times its
// weight. It reads up to four rows at a time, from end to end, as memory is prefetched.
func combineRows(dst, base []float64, b float64, weights, x []float64) {
	w, j := len(dst), 0
	if base == nil {
		Fill(dst, 0+b)
	} else {
		for r, v := range base[:w] {
			dst[r] = v + b
		}
	}
	for ; j+4 <= len(weights); j += 4 {
		c, x0, x1, x2, x3 := four(weights, j), row(x, j, w), row(x, j+1, w), row(x, j+2, w), row(x, j+3, w)
		c0, c1, c2, c3 := c[0], c[1], c[2], c[3]
		for r, sum := range dst {
			dst[r] = math.FMA(c3, x3[r], math.FMA(c2, x2[r], math.FMA(c1, x1[r], math.FMA(c0, x0[r], sum))))
		}
	}
	for ; j < len(weights); j++ {
		AddScaled(dst, dst, weights[j], row(x, j, w))
	}
}

// An Affine is the map x ↦ b + A x, prepared for use on many blocks. A
// diagonal A costs only its diagonal. It is safe for concurrent use.
type Affine struct {
	rows, cols int
	offset     []float64

	// Either diagonal is set, or the other two are.
	diagonal, entries []float64
	transposed        func() []float64 // only single columns need it
}

// NewAffine returns the map x ↦ b + A x, for a matrix A with the given number
// of rows, stored row by row in a. A nil b is zero. The map keeps both slices, so
// they must not change.
func NewAffine(rows int, a, b []float64) *Affine {
	mustMatch(b == nil || len(b) == rows)
	m := &Affine{rows: rows, cols: quotient(len(a), rows), offset: b}
	if m.diagonal = diagonalOf(a, m.rows, m.cols); m.diagonal != nil {
		return m
	}
	m.entries = a
	m.transposed = sync.OnceValue(func() []float64 {
		transposed := make([]float64, len(a))
		Transpose(transposed, a, rows)
		return transposed
	})
	return m
}

// Transpose sets dst to the transpose of a matrix with the given number of
// rows. They must not overlap.
func Transpose(dst, a []float64, rows int) {
	mustMatch(len(dst) == len(a))
	cols := quotient(len(a), rows)
	// Bands of rows make each write fill a cache line.
	const band = 8
	for first := 0; first < rows; first += band {
		for j := range cols {
			out := row(dst, j, rows)[first:min(first+band, rows)]
			for i := range out {
				out[i] = a[(first+i)*cols+j]
			}
		}
	}
}

// diagonalOf returns the diagonal of a diagonal matrix, and otherwise nil.
func diagonalOf(a []float64, rows, cols int) []float64 {
	if rows != cols {
		return nil
	}
	diagonal := make([]float64, rows)
	for i := range rows {
		for j, entry := range row(a, i, cols) {
			if i == j {
				diagonal[i] = entry
			} else if entry != 0 {
				return nil
			}
		}
	}
	return diagonal
}

// Apply sets dst = b + A x, column by column. dst must not overlap x.
func (m *Affine) Apply(dst, x []float64) {
	m.Add(dst, nil, x)
}

// Add sets dst = base + b + A x, column by column. A nil base is zero. dst
// may be base, but must not overlap x.
func (m *Affine) Add(dst, base, x []float64) {
	w := quotient(len(dst), m.rows)
	mustMatch(len(x) == m.cols*w && (base == nil || len(base) == len(dst)))
	switch {
	case w == 1 && m.rows < shortestSIMD:
		m.addToShortVector(dst, base, x)
	case w == 1:
		m.addToVector(dst, base, x)
	case m.diagonal != nil:
		for i := range m.rows {
			product(row(dst, i, w), optionalRow(base, i, w), optionalRow(m.offset, i, 1), m.diagonal[i:i+1], row(x, i, w), 1, 1, w)
		}
	default:
		product(dst, base, m.offset, m.entries, x, m.rows, m.cols, w)
	}
}

// addToShortVector is Add for a single column so short that calls would cost
// more than the arithmetic.
func (m *Affine) addToShortVector(dst, base, x []float64) {
	for i := range dst {
		sum := 0.0
		if base != nil {
			sum = base[i]
		}
		if m.offset != nil {
			sum += m.offset[i]
		}
		if m.diagonal != nil {
			sum = math.FMA(m.diagonal[i], x[i], sum)
		} else {
			for j, entry := range row(m.entries, i, len(x)) {
				sum = math.FMA(entry, x[j], sum)
			}
		}
		dst[i] = sum
	}
}

// addToVector is Add for a single column. It works along the rows instead, as
// dstᵀ = baseᵀ + bᵀ + xᵀ Aᵀ.
func (m *Affine) addToVector(dst, base, x []float64) {
	switch {
	case base == nil:
		base = m.offset
	case m.offset != nil:
		Add(dst, base, m.offset)
		base = dst
	}
	switch {
	case m.diagonal == nil:
		product(dst, base, nil, x, m.transposed(), 1, m.cols, m.rows)
	case base == nil:
		Mul(dst, m.diagonal, x)
	default:
		MulAdd(dst, m.diagonal, x, base)
	}
}

func optionalRow(x []float64, i, w int) []float64 {
	if x == nil {
		return nil
	}
	return row(x, i, w)
}

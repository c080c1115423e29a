package interval

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Box is a vector of intervals.
type Box []Interval

// BoxOf returns the box with the given ends.
func BoxOf(sides [][2]float64) Box {
	box := make(Box, len(sides))
	for i, side := range sides {
		box[i] = Interval{Lo: side[0], Hi: side[1]}
	}
	return box
}

// SetPoint makes b the box that holds only x, and returns it.
func (b Box) SetPoint(x []float64) Box {
	for i, v := range x {
		b[i] = Point(v)
	}
	return b
}

// Points returns the box that holds only x.
func Points(x []float64) Box { return make(Box, len(x)).SetPoint(x) }

// Mid returns a point near the middle of b.
func (b Box) Mid() []float64 {
	mid := make([]float64, len(b))
	for i, x := range b {
		mid[i] = x.Mid()
	}
	return mid
}

// Simplest returns a point of b whose coordinates have few decimal digits.
func (b Box) Simplest() []float64 {
	point := make([]float64, len(b))
	for i, x := range b {
		point[i] = x.Simplest()
	}
	return point
}

// Defined reports whether every side of b is defined.
func (b Box) Defined() bool {
	return !slices.ContainsFunc(b, func(x Interval) bool { return !x.Defined() })
}

// Bounded reports whether every side of b is defined and bounded.
func (b Box) Bounded() bool {
	return !slices.ContainsFunc(b, func(x Interval) bool { return !x.Bounded() })
}

// IsZero reports whether b holds the origin and nothing else.
func (b Box) IsZero() bool {
	return !slices.ContainsFunc(b, func(x Interval) bool { return !x.IsZero() })
}

// Within reports whether b is a subset of other.
func (b Box) Within(other Box) bool { return slices.EqualFunc(b, other, Interval.Within) }

// Inside reports whether b lies in the interior of other.
func (b Box) Inside(other Box) bool { return slices.EqualFunc(b, other, Interval.Inside) }

// Disjoint reports whether b and other provably share no point.
func (b Box) Disjoint(other Box) bool {
	for i, x := range b {
		if x.Disjoint(other[i]) {
			return true
		}
	}
	return false
}

// Split cuts b across the given axis at a point of that side.
func (b Box) Split(axis int, at float64) (lower, upper Box) {
	both := slices.Concat(b, b)
	lower, upper = both[:len(b):len(b)], both[len(b):]
	lower[axis].Hi, upper[axis].Lo = at, at
	return lower, upper
}

// Offset returns the vectors from a point to the points of b.
func (b Box) Offset(from []float64) Box {
	offset := make(Box, len(b))
	for i, side := range b {
		offset[i] = side.Sub(Point(from[i]))
	}
	return offset
}

// Dot returns the inner product of b and other.
func (b Box) Dot(other Box) Interval {
	sum := b[0].Mul(other[0])
	for i := 1; i < len(b); i++ {
		sum = sum.Add(b[i].Mul(other[i]))
	}
	return sum
}

// Norm returns the Euclidean length.
func (b Box) Norm() Interval {
	var sum Interval
	for _, x := range b {
		sum = sum.Add(x.Square())
	}
	return sum.Sqrt()
}

// A Matrix is a square matrix of intervals, by rows.
type Matrix []Box

// NewMatrix returns the n × n zero matrix.
func NewMatrix(n int) Matrix { return rows(make(Box, n*n), n) }

// rows views n² entries, listed row by row, as a matrix.
func rows(entries Box, n int) Matrix { return slices.Collect(slices.Chunk(entries, n)) }

// Bounded reports whether every entry of m is defined and bounded.
func (m Matrix) Bounded() bool {
	return !slices.ContainsFunc(m, func(row Box) bool { return !row.Bounded() })
}

// Mid returns a matrix near the middle of m, which must be bounded.
func (m Matrix) Mid() *mat.Dense { return mat.NewDense(len(m), len(m), slices.Concat(m...).Mid()) }

// Exactly returns the matrix that holds only a, which must be square.
func Exactly(a mat.Matrix) Matrix {
	n, _ := a.Dims()
	m := NewMatrix(n)
	for i, row := range m {
		for j := range row {
			row[j] = Point(a.At(i, j))
		}
	}
	return m
}

// Apply stores m × x in dst, which must not be x, and returns dst.
func (m Matrix) Apply(dst, x Box) Box {
	for i, row := range m {
		dst[i] = row.Dot(x)
	}
	return dst
}

// SetProduct stores a × b in m, which must be neither, and returns m.
func (m Matrix) SetProduct(a, b Matrix) Matrix {
	for i, row := range m {
		for j := range row {
			sum := a[i][0].Mul(b[0][j])
			for k := 1; k < len(m); k++ {
				sum = sum.Add(a[i][k].Mul(b[k][j]))
			}
			row[j] = sum
		}
	}
	return m
}

// NegativeDefinite reports whether vᵀAv < 0 is proved for every v ≠ 0 and
// every A in m, which need not be symmetric: eliminating A + Aᵀ must give
// only negative pivots.
func (m Matrix) NegativeDefinite() bool {
	sum := NewMatrix(len(m))
	for i := range m {
		for j := range i + 1 {
			sum[i][j] = m[i][j].Add(m[j][i])
		}
	}
	for k := range sum {
		pivot := sum[k][k]
		if !(pivot.Hi < 0) {
			return false
		}
		for i := k + 1; i < len(sum); i++ {
			for j := k + 1; j < i; j++ {
				sum[i][j] = sum[i][j].Sub(sum[i][k].Mul(sum[j][k]).Div(pivot))
			}
			sum[i][i] = sum[i][i].Sub(sum[i][k].Square().Div(pivot))
		}
	}
	return true
}

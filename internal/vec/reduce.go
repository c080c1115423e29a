package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// A long sum is kept as sumLanes partial sums, column r going to lane
// r mod sumLanes, so that its order does not depend on the vector width.
// Rows of fewer than shortSum columns are summed from left to right.
const (
	sumLanes = 32
	shortSum = 16
)

type partialSums [sumLanes]float64

// total adds the upper half of the lanes to the lower until one is left.
func (p *partialSums) total() float64 {
	quarter := func(i int) float64 {
		return ((p[i] + p[i+16]) + (p[i+8] + p[i+24])) + ((p[i+4] + p[i+20]) + (p[i+12] + p[i+28]))
	}
	return (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

// four returns the values of x from i on. Pure Go keeps that many sums in
// registers; with more, the compiler spills them on amd64.
func four(x []float64, i int) *[4]float64 { return (*[4]float64)(x[i : i+4 : i+4]) }

// Sum returns the sum of x.
func Sum(x []float64) (sum float64) {
	if len(x) < shortSum {
		for _, v := range x {
			sum += v
		}
		return sum
	}
	if simd.Enabled {
		return sumSIMD(simd.Wide, x)
	}
	var p partialSums
	whole := len(x) &^ (sumLanes - 1)
	for lane := 0; lane < sumLanes; lane += 4 {
		var s0, s1, s2, s3 float64
		for i := lane; i < whole; i += sumLanes {
			a := four(x, i)
			s0, s1, s2, s3 = s0+a[0], s1+a[1], s2+a[2], s3+a[3]
		}
		p[lane], p[lane+1], p[lane+2], p[lane+3] = s0, s1, s2, s3
	}
	for i, v := range x[whole:] {
		p[i] += v
	}
	return p.total()
}

// Dot returns the inner product of x and y.
func Dot(x, y []float64) (sum float64) {
	mustMatch(len(x) == len(y))
	if len(x) < shortSum {
		for i, v := range x {
			sum = math.FMA(v, y[i], sum)
		}
		return sum
	}
	if simd.Enabled {
		return dotSIMD(simd.Wide, x, y)
	}
	var p partialSums
	whole := len(x) &^ (sumLanes - 1)
	for lane := 0; lane < sumLanes; lane += 4 {
		var s0, s1, s2, s3 float64
		for i := lane; i < whole; i += sumLanes {
			a, b := four(x, i), four(y, i)
			s0, s1, s2, s3 = math.FMA(a[0], b[0], s0), math.FMA(a[1], b[1], s1), math.FMA(a[2], b[2], s2), math.FMA(a[3], b[3], s3)
		}
		p[lane], p[lane+1], p[lane+2], p[lane+3] = s0, s1, s2, s3
	}
	for i, v := range x[whole:] {
		p[i] = math.FMA(v, y[whole+i], p[i])
	}
	return p.total()
}

// DotDifference returns the inner product of a and x - y.
func DotDifference(a, x, y []float64) (sum float64) {
	mustMatch(len(x) == len(a) && len(y) == len(a))
	if len(a) < shortSum {
		for i, v := range a {
			sum = math.FMA(v, x[i]-y[i], sum)
		}
		return sum
	}
	if simd.Enabled {
		return dotDifferenceSIMD(simd.Wide, a, x, y)
	}
	var p partialSums
	for i, v := range a {
		p[i%sumLanes] = math.FMA(v, x[i]-y[i], p[i%sumLanes])
	}
	return p.total()
}

// SquaredDistance returns the squared distance from center to each column of
// the block x, summed over the columns.
func SquaredDistance(x, center []float64) (sum float64) {
	if len(x) == len(center) {
		return squaredDifference(x, center)
	}
	w := quotient(len(x), len(center))
	if w < shortSum {
		for i, c := range center {
			for _, v := range row(x, i, w) {
				sum = math.FMA(v-c, v-c, sum)
			}
		}
		return sum
	}
	if simd.Enabled {
		return squaredDistanceSIMD(simd.Wide, x, center, w)
	}
	var p partialSums
	for i, c := range center {
		for r, v := range row(x, i, w) {
			p[r%sumLanes] = math.FMA(v-c, v-c, p[r%sumLanes])
		}
	}
	return p.total()
}

func squaredDifference(x, y []float64) (sum float64) {
	y = y[:len(x)]
	if len(x) < shortSum {
		for i, v := range x {
			sum = math.FMA(v-y[i], v-y[i], sum)
		}
		return sum
	}
	if simd.Enabled {
		return squaredDifferenceSIMD(simd.Wide, x, y)
	}
	var p partialSums
	for i, v := range x {
		p[i%sumLanes] = math.FMA(v-y[i], v-y[i], p[i%sumLanes])
	}
	return p.total()
}

// RowSums sets dst[i] to the sum of row i of the block x.
func RowSums(dst, x []float64) {
	w := quotient(len(x), len(dst))
	for i := range dst {
		dst[i] = Sum(row(x, i, w))
	}
}

// RowDots sets dst[i] to the inner product of v and row i of the block x.
// dst must not overlap the inputs.
func RowDots(dst, x, v []float64) {
	mustMatch(len(x) == len(dst)*len(v))
	for i := range dst {
		dst[i] = Dot(row(x, i, len(v)), v)
	}
}

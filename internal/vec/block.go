package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Broadcast sets every column of the block dst to v.
func Broadcast(dst, v []float64) {
	if len(dst) == len(v) {
		copy(dst, v)
		return
	}
	w := quotient(len(dst), len(v))
	for i, c := range v {
		Fill(row(dst, i, w), c)
	}
}

// SubVector subtracts v from every column of the block x.
func SubVector(dst, x, v []float64) {
	if len(dst) == len(v) {
		Sub(dst, x, v)
		return
	}
	mustMatch(len(x) == len(dst))
	w := quotient(len(dst), len(v))
	if useSIMD(w) {
		subVectorSIMD(simd.Wide, dst, x, v, w)
		return
	}
	for i, c := range v {
		dst, x := row(dst, i, w), row(x, i, w)
		for r := range dst {
			dst[r] = x[r] - c
		}
	}
}

// ScaleColumns multiplies column r of the block x by s[r]. dst must not
// overlap s.
func ScaleColumns(dst, x, s []float64) {
	w := len(s)
	if w == 1 {
		Scale(dst, s[0], x)
		return
	}
	mustMatch(len(x) == len(dst))
	d := quotient(len(dst), w)
	if d > 0 && useSIMD(w) {
		scaleColumnsSIMD(simd.Wide, dst, x, s, d)
		return
	}
	for i := range d {
		Mul(row(dst, i, w), row(x, i, w), s)
	}
}

// CombineColumns sets column r of dst to s[r] times that of the block x, plus
// b times that of the block y. dst must not overlap s.
func CombineColumns(dst, s, x []float64, b float64, y []float64) {
	w := len(s)
	if w == 1 {
		Combine(dst, s[0], x, b, y)
		return
	}
	mustMatch(len(x) == len(dst) && len(y) == len(dst))
	d := quotient(len(dst), w)
	if d > 0 && useSIMD(w) {
		combineColumnsSIMD(simd.Wide, dst, s, x, b, y, d)
		return
	}
	for i := range d {
		dst, x, y := row(dst, i, w), row(x, i, w), row(y, i, w)
		for r, c := range s {
			dst[r] = math.FMA(c, x[r], b*y[r])
		}
	}
}

// ColumnDots sets dst[r] to the inner product of column r of the blocks x and
// y. dst must not overlap them.
func ColumnDots(dst, x, y []float64) {
	w := len(dst)
	if w == 1 {
		dst[0] = Dot(x, y)
		return
	}
	mustMatch(len(x) == len(y))
	d := quotient(len(x), w)
	if d > 0 && useSIMD(len(x)) {
		columnDotsSIMD(simd.Wide, dst, x, y, d)
		return
	}
	r := 0
	for ; r+4 <= w; r += 4 {
		var s0, s1, s2, s3 float64
		for at := r; at < len(x); at += w {
			a, b := four(x, at), four(y, at)
			s0, s1, s2, s3 = math.FMA(a[0], b[0], s0), math.FMA(a[1], b[1], s1), math.FMA(a[2], b[2], s2), math.FMA(a[3], b[3], s3)
		}
		dst[r], dst[r+1], dst[r+2], dst[r+3] = s0, s1, s2, s3
	}
	clear(dst[r:])
	for i := 0; i < d && r < w; i++ {
		MulAdd(dst[r:], row(x, i, w)[r:], row(y, i, w)[r:], dst[r:])
	}
}

// ColumnDistances sets dst[r] to the squared distance from center to column r
// of the block x. dst must not overlap them.
func ColumnDistances(dst, x, center []float64) {
	w := len(dst)
	mustMatch(len(x) == len(center)*w)
	if w == 1 {
		dst[0] = squaredDifference(x, center)
		return
	}
	if useSIMD(len(x)) {
		columnDistancesSIMD(simd.Wide, dst, x, center)
		return
	}
	clear(dst)
	for i, c := range center {
		for r, v := range row(x, i, w) {
			dst[r] = math.FMA(v-c, v-c, dst[r])
		}
	}
}

// Gather sets column r of the block dst to record indices[r] of table, which
// holds records of len(dst)/len(indices) values one after another. dst must
// not overlap table.
func Gather(dst, table []float64, indices []int) {
	w := len(indices)
	d := quotient(len(dst), w)
	if d == 0 {
		return
	}
	done, records := 0, len(table)/d
	if d >= 2 && useSIMD(w) {
		done = gatherSIMD(simd.Wide, dst, table, indices, d, records)
	}
	for r := done; r < w; r++ {
		if uint(indices[r]) >= uint(records) {
			panic("vec: record index out of range")
		}
		at := r
		for _, v := range row(table, indices[r], d) {
			dst[at] = v
			at += w
		}
	}
}

// row returns row i of a block of width w.
func row(x []float64, i, w int) []float64 {
	return x[i*w:][:w]
}

// quotient returns one side of a block, given its size and the other side.
func quotient(size, side int) int {
	switch size {
	case 0:
		return 0
	case side:
		return 1
	}
	mustMatch(side > 0 && size%side == 0)
	return size / side
}

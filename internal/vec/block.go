package vec

import "math"

// Broadcast sets every column of the block dst to v.
func Broadcast(dst, v []float64) {
	w := quotient(len(dst), len(v))
	for i, c := range v {
		Fill(row(dst, i, w), c)
	}
}

// SubVector subtracts v from every column of the block x.
func SubVector(dst, x, v []float64) {
	mustMatch(len(x) == len(dst))
	w := quotient(len(dst), len(v))
	for i, c := range v {
		Linear(row(dst, i, w), 1, row(x, i, w), -c)
	}
}

// ScaleColumns multiplies column r of the block x by s[r].
func ScaleColumns(dst, x, s []float64) {
	mustMatch(len(x) == len(dst))
	w := len(s)
	for i := range quotient(len(dst), w) {
		Mul(row(dst, i, w), row(x, i, w), s)
	}
}

// CombineColumns sets column r of dst to s[r] times that of the block x, plus
// b times that of the block y.
func CombineColumns(dst, s, x []float64, b float64, y []float64) {
	mustMatch(len(x) == len(dst) && len(y) == len(dst))
	w := len(s)
	for i := range quotient(len(dst), w) {
		dst, x, y := row(dst, i, w), row(x, i, w), row(y, i, w)
		for r, c := range s {
			dst[r] = math.FMA(c, x[r], b*y[r])
		}
	}
}

// ColumnDots sets dst[r] to the inner product of column r of the blocks x and
// y. dst must not overlap them.
func ColumnDots(dst, x, y []float64) {
	mustMatch(len(x) == len(y))
	w := len(dst)
	clear(dst)
	for i := range quotient(len(x), w) {
		MulAdd(dst, row(x, i, w), row(y, i, w), dst)
	}
}

// ColumnDistances sets dst[r] to the squared distance from center to column r
// of the block x. dst must not overlap them.
func ColumnDistances(dst, x, center []float64) {
	w := len(dst)
	mustMatch(len(x) == len(center)*w)
	clear(dst)
	for i, c := range center {
		for r, v := range row(x, i, w) {
			dst[r] = math.FMA(v-c, v-c, dst[r])
		}
	}
}

// Gather sets column r of the block dst to record indices[r] of table, which
// holds records of len(dst)/len(indices) values one after another.
func Gather(dst, table []float64, indices []int) {
	w := len(indices)
	d := quotient(len(dst), w)
	for r, index := range indices {
		for i, v := range row(table, index, d) {
			dst[i*w+r] = v
		}
	}
}

// row returns row i of a block of width w.
func row(x []float64, i, w int) []float64 {
	return x[i*w:][:w]
}

// quotient returns one side of a block, given its size and the other side.
func quotient(size, side int) int {
	if size == 0 {
		return 0
	}
	mustMatch(side > 0 && size%side == 0)
	return size / side
}

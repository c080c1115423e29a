package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Add sets dst = a + b.
func Add(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		addSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst = a - b.
func Sub(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		subSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst = a b.
func Mul(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		mulSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst = a / b.
func Div(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		divSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// Min sets dst = min(a, b), which is NaN if either is.
func Min(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		minSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

// Max sets dst = max(a, b), which is NaN if either is.
func Max(dst, a, b []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		maxSIMD(simd.Wide, dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// MulAdd sets dst = a b + c, rounded once.
func MulAdd(dst, a, b, c []float64) {
	mustMatch(len(a) == len(dst) && len(b) == len(dst) && len(c) == len(dst))
	if useSIMD(len(dst)) {
		mulAddSIMD(simd.Wide, dst, a, b, c)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a[i], b[i], c[i])
	}
}

// Abs sets dst = |x|.
func Abs(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		absSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		sqrtSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// Fill sets dst = c.
func Fill(dst []float64, c float64) {
	if useSIMD(len(dst)) {
		fillSIMD(simd.Wide, dst, c)
		return
	}
	for i := range dst {
		dst[i] = c
	}
}

// Scale sets dst = a x.
func Scale(dst []float64, a float64, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		scaleSIMD(simd.Wide, dst, a, x)
		return
	}
	for i := range dst {
		dst[i] = a * x[i]
	}
}

// Linear sets dst = a x + b, rounded once.
func Linear(dst []float64, a float64, x []float64, b float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		linearSIMD(simd.Wide, dst, a, x, b)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b)
	}
}

// AddScaled sets dst = y + a x, rounded once.
func AddScaled(dst, y []float64, a float64, x []float64) {
	mustMatch(len(y) == len(dst) && len(x) == len(dst))
	if useSIMD(len(dst)) {
		addScaledSIMD(simd.Wide, dst, y, a, x)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a, x[i], y[i])
	}
}

// Combine sets dst = a x + b y.
func Combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	mustMatch(len(x) == len(dst) && len(y) == len(dst))
	if useSIMD(len(dst)) {
		combineSIMD(simd.Wide, dst, a, x, b, y)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b*y[i])
	}
}

// Clip sets dst = the point of [lo, hi] nearest to x. NaN stays NaN.
func Clip(dst, x []float64, lo, hi float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		clipSIMD(simd.Wide, dst, x, lo, hi)
		return
	}
	for i, v := range x {
		if v < lo {
			v = lo
		}
		if v > hi {
			v = hi
		}
		dst[i] = v
	}
}

// SoftThreshold sets dst = x moved toward zero by c ≥ 0, stopping there.
func SoftThreshold(dst, x []float64, c float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) && c >= 0 {
		softThresholdSIMD(simd.Wide, dst, x, c)
		return
	}
	for i := range dst {
		dst[i] = SoftThresholdOf(x[i], c)
	}
}

// SoftThresholdOf is [SoftThreshold] for one value.
func SoftThresholdOf(x, c float64) float64 {
	return x - min(max(x, -c), c)
}

const shortestSIMD = 4

// useSIMD reports whether assembly is available and worth a call for n values.
func useSIMD(n int) bool {
	return n >= shortestSIMD && simd.Enabled
}

func mustMatch(lengthsAgree bool) {
	if !lengthsAgree {
		panic("vec: slice lengths do not match")
	}
}

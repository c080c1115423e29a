package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Step sets dst = shrink · SoftThreshold(x - h g, threshold) in one pass: a
// gradient step of length h, then the proximal map of an elastic net. With
// l1 and ridge weights, threshold = h l1 and shrink = 1/(1 + h ridge).
func Step(dst, x, g []float64, h, threshold, shrink float64) {
	mustMatch(len(x) == len(dst) && len(g) == len(dst))
	switch {
	case threshold == 0 && shrink == 1:
		AddScaled(dst, x, -h, g)
	case useSIMD(len(dst)) && threshold >= 0:
		stepSIMD(simd.Wide, dst, x, g, h, threshold, shrink)
	default:
		for i := range dst {
			dst[i] = shrink * SoftThresholdOf(math.FMA(-h, g[i], x[i]), threshold)
		}
	}
}

// StepToward is [Step] with the gradient g = a - b.
func StepToward(dst, x, a, b []float64, h, threshold, shrink float64) {
	mustMatch(len(x) == len(dst) && len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) && threshold >= 0 {
		stepTowardSIMD(simd.Wide, dst, x, a, b, h, threshold, shrink)
		return
	}
	if threshold == 0 {
		for i := range dst {
			dst[i] = shrink * (math.FMA(-h, a[i]-b[i], x[i]) + 0) // a threshold of 0 only turns −0 into 0
		}
		return
	}
	for i := range dst {
		dst[i] = shrink * SoftThresholdOf(math.FMA(-h, a[i]-b[i], x[i]), threshold)
	}
}

// Advance sets dst[i] = base[i] + scale[i] Σₘ weights[m] rows[m][i]: one stage
// of a Runge–Kutta step, each lane with its own step size.
func Advance(dst, base, scale, weights []float64, rows [][]float64) {
	mustMatch(len(base) == len(dst) && len(scale) == len(dst) && len(rows) == len(weights))
	for _, values := range rows {
		mustMatch(len(values) == len(dst))
	}
	if len(rows) > 0 && useSIMD(len(dst)) {
		advanceSIMD(simd.Wide, dst, base, scale, weights, rows)
		return
	}
	for i := range dst {
		sum := 0.0
		for m, weight := range weights {
			sum = math.FMA(weight, rows[m][i], sum)
		}
		dst[i] = math.FMA(scale[i], sum, base[i])
	}
}

// AddErrorSquares adds to dst the squares of errors, each measured against
// the tolerance absolute + relative max(|a|, |b|).
func AddErrorSquares(dst, errors, a, b []float64, absolute, relative float64) {
	mustMatch(len(errors) == len(dst) && len(a) == len(dst) && len(b) == len(dst))
	if useSIMD(len(dst)) {
		addErrorSquaresSIMD(simd.Wide, dst, errors, a, b, absolute, relative)
		return
	}
	for i := range dst {
		e := errors[i] / math.FMA(relative, max(math.Abs(a[i]), math.Abs(b[i])), absolute)
		dst[i] = math.FMA(e, e, dst[i])
	}
}

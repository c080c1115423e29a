package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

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

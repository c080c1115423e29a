package vec

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// Exp applies [ExpOf] to each element of x.
func Exp(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		expSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = ExpOf(x[i])
	}
}

// Log applies [LogOf] to each element of x.
func Log(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		logSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = LogOf(x[i])
	}
}

// Tanh applies [TanhOf] to each element of x.
func Tanh(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		tanhSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = TanhOf(x[i])
	}
}

// Sigmoid applies [SigmoidOf] to each element of x.
func Sigmoid(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		sigmoidSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = SigmoidOf(x[i])
	}
}

// Softplus applies [SoftplusOf] to each element of x.
func Softplus(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		softplusSIMD(simd.Wide, dst, x)
		return
	}
	for i := range dst {
		dst[i] = SoftplusOf(x[i])
	}
}

const (
	// ln 2 in two parts. The first is short, so its product with any exponent
	// is exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High

	// Adding rounder to a small number rounds it to an integer, which the low
	// bits of the sum then hold.
	rounder = 0x1.8p52

	mantissaBits = 52
	exponentBias = 1023
)

// ExpOf returns eˣ to within one unit in the last place (ulp).
func ExpOf(x float64) float64 {
	switch {
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	n, p := reduceExp(x)
	// 2ⁿ may be out of range where the result is not, so apply it in halves.
	half := n >> 1
	return float64((1 + p) * powerOfTwo(half) * powerOfTwo(n-half))
}

// reduceExp returns n and p such that eˣ = 2ⁿ (1 + p).
func reduceExp(x float64) (n int64, p float64) {
	rounded := math.FMA(x, math.Log2E, rounder)
	k := rounded - rounder
	r := math.FMA(k, -ln2Low, math.FMA(k, -ln2High, x))

	// Taylor's series for |r| ≤ ln(2)/2. Its even and odd terms are summed
	// apart, which halves the chain of dependent operations.
	s := r * r
	even := math.FMA(1.0/479001600, s, 1.0/3628800)
	odd := math.FMA(1.0/6227020800, s, 1.0/39916800)
	even, odd = math.FMA(even, s, 1.0/40320), math.FMA(odd, s, 1.0/362880)
	even, odd = math.FMA(even, s, 1.0/720), math.FMA(odd, s, 1.0/5040)
	even, odd = math.FMA(even, s, 1.0/24), math.FMA(odd, s, 1.0/120)
	even, odd = math.FMA(even, s, 1.0/2), math.FMA(odd, s, 1.0/6)
	return int64(int32(math.Float64bits(rounded))), math.FMA(math.FMA(odd, r, even), s, r)
}

func powerOfTwo(n int64) float64 {
	return math.Float64frombits(uint64(n+exponentBias) << mantissaBits)
}

// TanhOf returns tanh x to within three ulps.
func TanhOf(x float64) float64 {
	a := math.Abs(x)
	if a > 20 { // the result rounds to 1
		a = 20
	}
	n, p := reduceExp(a + a)
	scale := powerOfTwo(n)
	t := math.FMA(scale, p, scale-1) // e²ᵃ - 1, without cancellation
	return math.Copysign(t/(t+2), x)
}

// SigmoidOf returns 1/(1 + e⁻ˣ) to within three ulps, in both tails.
func SigmoidOf(x float64) float64 {
	e := ExpOf(-math.Abs(x))
	// The numerator is e for negative x and otherwise 1. A branch on the sign
	// would be mispredicted half the time.
	return max(e, math.Copysign(1, x)) / (1 + e)
}

// SoftplusOf returns ln(1 + eˣ) to within three ulps, in both tails.
func SoftplusOf(x float64) float64 {
	e := ExpOf(-math.Abs(x))
	u := 1 + e
	lost := e - (u - 1) // by rounding u
	return max(x, 0) + (LogOf(u) + lost/u)
}

// LogOf returns ln x to within one ulp, with the special cases of [math.Log].
func LogOf(x float64) float64 {
	var k float64
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case !(x <= math.MaxFloat64):
		return x
	case x < 0x1p-1022: // subnormal
		x, k = x*0x1p54, -54
	}

	// Write x = 2ⁿ (1 + f) with 1 + f in [1/√2, √2).
	n := int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> mantissaBits
	f := math.Float64frombits(math.Float64bits(x)-uint64(n)<<mantissaBits) - 1
	k += float64(n)

	// With s = f/(2 + f), ln(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …, which is
	// f - f²/2 + s (f²/2 + 2s²/3 + 2s⁴/5 + …).
	s := f / (2 + f)
	z := s * s
	zz := z * z
	even := math.FMA(2.0/19, zz, 2.0/15)
	odd := math.FMA(2.0/21, zz, 2.0/17)
	even, odd = math.FMA(even, zz, 2.0/11), math.FMA(odd, zz, 2.0/13)
	even, odd = math.FMA(even, zz, 2.0/7), math.FMA(odd, zz, 2.0/9)
	even, odd = math.FMA(even, zz, 2.0/3), math.FMA(odd, zz, 2.0/5)
	halfSquare := float64(0.5 * f * f)
	rest := math.FMA(s, math.FMA(math.FMA(odd, z, even), z, halfSquare), k*ln2Low)
	return math.FMA(k, ln2High, f-(halfSquare-rest))
}

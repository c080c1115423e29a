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
	for start := 0; start < len(dst); start += stage {
		n := min(stage, len(dst)-start)
		exps(dst[start:][:n], x[start:][:n])
	}
}

// Pure Go takes so many values through one stage of a function before the next.
// Short loops let the processor overlap their long chains of dependent operations.
const stage = 64

// exps is [Exp] for at most stage values.
func exps(dst, x []float64) {
	var exponents [stage]int64
	ns, x := exponents[:len(dst)], x[:len(dst)]
	for i, v := range x {
		ns[i], dst[i] = splitExp(clampExp(v))
	}
	for i, r := range dst {
		dst[i] = joinExp(ns[i], math.FMA(math.FMA(expOdd(r*r), r, expEven(r*r)), r*r, r))
	}
}

// tails sets dst = exp(−|x|), for at most stage values.
func tails(dst, x []float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = -math.Abs(v)
	}
	exps(dst, dst)
}

// Log applies [LogOf] to each element of x.
func Log(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		logSIMD(simd.Wide, dst, x)
		return
	}
	for start := 0; start < len(dst); start += stage {
		n := min(stage, len(dst)-start)
		logs(dst[start:][:n], x[start:][:n])
	}
}

// logs is [Log] for at most stage values.
func logs(dst, x []float64) {
	var k, f, s [stage]float64
	x = x[:min(len(x), stage)]
	for i, v := range x {
		k[i], f[i] = splitLog(v)
		s[i] = f[i] / (2 + f[i])
	}
	for i, v := range x {
		z := s[i] * s[i]
		if dst[i] = joinLog(k[i], f[i], s[i], z, math.FMA(logOdd(z*z), z, logEven(z*z))); !(0x1p-1022 <= v && v <= math.MaxFloat64) {
			dst[i] = LogOf(v)
		}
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
	var buffer [stage]float64
	for start := 0; start < len(dst); start += stage {
		es := buffer[:min(stage, len(dst)-start)]
		dst, x := dst[start:][:len(es)], x[start:][:len(es)]
		tails(es, x)
		for i, e := range es {
			dst[i] = sigmoidFrom(x[i], e)
		}
	}
}

// Softplus applies [SoftplusOf] to each element of x.
func Softplus(dst, x []float64) {
	mustMatch(len(x) == len(dst))
	if useSIMD(len(dst)) {
		softplusSIMD(simd.Wide, dst, x)
		return
	}
	var buffers [2][stage]float64
	for start := 0; start < len(dst); start += stage {
		n := min(stage, len(dst)-start)
		dst, x, es, ls := dst[start:][:n], x[start:][:n], buffers[0][:n], buffers[1][:n]
		tails(es, x)
		for i, e := range es {
			ls[i] = 1 + e
		}
		logs(ls, ls)
		for i, e := range es {
			dst[i] = softplusFrom(x[i], e, ls[i])
		}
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
func ExpOf(x float64) float64 { return joinExp(reduceExp(clampExp(x))) }

// clampExp stops x where eˣ has overflowed or vanished.
func clampExp(x float64) float64 {
	switch {
	case x > 710:
		return 710
	case x < -746:
		return -746
	}
	return x
}

// reduceExp returns n and p such that eˣ = 2ⁿ (1 + p).
func reduceExp(x float64) (n int64, p float64) {
	n, r := splitExp(x)
	return n, math.FMA(math.FMA(expOdd(r*r), r, expEven(r*r)), r*r, r)
}

// splitExp returns n and r such that x = n ln 2 + r, with |r| ≤ ln(2)/2.
func splitExp(x float64) (n int64, r float64) {
	rounded := math.FMA(x, math.Log2E, rounder)
	k := rounded - rounder
	return int64(int32(math.Float64bits(rounded))), math.FMA(k, -ln2Low, math.FMA(k, -ln2High, x))
}

// By Taylor's series, eʳ = 1 + r + r²(expEven(r²) + r expOdd(r²)). Summing the two
// apart halves the chain of dependent operations.
func expEven(s float64) float64 {
	high := math.FMA(math.FMA(1.0/479001600, s, 1.0/3628800), s, 1.0/40320)
	return math.FMA(math.FMA(math.FMA(high, s, 1.0/720), s, 1.0/24), s, 1.0/2)
}

func expOdd(s float64) float64 {
	high := math.FMA(math.FMA(1.0/6227020800, s, 1.0/39916800), s, 1.0/362880)
	return math.FMA(math.FMA(math.FMA(high, s, 1.0/5040), s, 1.0/120), s, 1.0/6)
}

// joinExp returns 2ⁿ (1 + p). As 2ⁿ may be out of range where that is not, it
// applies it in halves.
func joinExp(n int64, p float64) float64 {
	return float64((1 + p) * powerOfTwo(n>>1) * powerOfTwo(n-n>>1))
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
func SigmoidOf(x float64) float64 { return sigmoidFrom(x, ExpOf(-math.Abs(x))) }

// sigmoidFrom is given e = exp(−|x|).
func sigmoidFrom(x, e float64) float64 {
	// The numerator is e for negative x and otherwise 1. A branch on the sign
	// would be mispredicted half the time.
	negative := uint64(int64(math.Float64bits(x)) >> 63)
	return math.Float64frombits(math.Float64bits(e)&negative|math.Float64bits(1)&^negative) / (1 + e)
}

// SoftplusOf returns ln(1 + eˣ) to within three ulps, in both tails.
func SoftplusOf(x float64) float64 {
	e := ExpOf(-math.Abs(x))
	return softplusFrom(x, e, LogOf(1+e))
}

// softplusFrom is given e = exp(−|x|) and the logarithm of 1 + e.
func softplusFrom(x, e, log float64) float64 {
	u := 1 + e
	lost := e - (u - 1) // by rounding u
	return max(x, 0) + (log + lost/u)
}

// LogOf returns ln x to within one ulp, with the special cases of [math.Log].
func LogOf(x float64) float64 {
	var scaled float64
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case !(x <= math.MaxFloat64):
		return x
	case x < 0x1p-1022: // subnormal
		x, scaled = x*0x1p54, 54
	}
	k, f := splitLog(x)
	s := f / (2 + f)
	z := s * s
	return joinLog(k-scaled, f, s, z, math.FMA(logOdd(z*z), z, logEven(z*z)))
}

// splitLog returns k and f such that x = 2ᵏ (1 + f), with 1 + f in [1/√2, √2).
func splitLog(x float64) (k, f float64) {
	n := int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> mantissaBits
	return float64(n), math.Float64frombits(math.Float64bits(x)-uint64(n)<<mantissaBits) - 1
}

// With s = f/(2 + f) and z = s², ln(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …, which is
// f - f²/2 + s (f²/2 + z series), where series = logEven(z²) + z logOdd(z²).
func joinLog(k, f, s, z, series float64) float64 {
	halfSquare := float64(0.5 * f * f)
	rest := math.FMA(s, math.FMA(series, z, halfSquare), k*ln2Low)
	return math.FMA(k, ln2High, f-(halfSquare-rest))
}

func logEven(zz float64) float64 {
	return math.FMA(math.FMA(math.FMA(math.FMA(2.0/19, zz, 2.0/15), zz, 2.0/11), zz, 2.0/7), zz, 2.0/3)
}

func logOdd(zz float64) float64 {
	return math.FMA(math.FMA(math.FMA(math.FMA(2.0/21, zz, 2.0/17), zz, 2.0/13), zz, 2.0/9), zz, 2.0/5)
}

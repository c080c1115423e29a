package interval

import (
	"math"
	"slices"
)

// The error bounds in this package count in units of u = 2⁻⁵³, the relative
// error of one rounded operation. For Horner's rule, the term of degree k
// passes through at most 2k + 1 roundings, and one more in its coefficient.

// slack is the relative error allowed to a series: 32u, which is at least
// twice each of the bounds derived for them.
const slack = 0x1p-48

// ln2High has 32 significant bits, so its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

var (
	unit        = Interval{0, 1}
	symmetric   = Interval{-1, 1}
	nonnegative = Interval{0, math.Inf(1)}
)

// Taylor coefficients, lowest degree first.
var (
	// (eʳ − 1)/r
	expSeries = []float64{
		1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800,
		1. / 39916800, 1. / 479001600, 1. / 6227020800, 1. / 87178291200,
	}
	// atanh(s)/s in s², and atan(s)/s in −s²
	oddSeries = []float64{1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13, 1. / 15, 1. / 17, 1. / 19, 1. / 21, 1. / 23}
)

func horner(coefficients []float64, x float64) float64 {
	sum := 0.0
	for _, coefficient := range slices.Backward(coefficients) {
		sum = float64(sum*x) + coefficient
	}
	return sum
}

// approximately encloses a number of which v is within slack, relatively.
func approximately(v float64) Interval { return Interval{1 - slack, 1 + slack}.Scale(v) }

// Exp returns eˣ.
func (x Interval) Exp() Interval { return x.increasing(exp, nonnegative) }

// exp writes x = k ln 2 + r with |r| < 0.35. The first subtraction is exact,
// so r is off by less than u. The series is off by less than 4u, its tail by
// less than 0.01u, and eʳ > 0.7: with the last two roundings, under 6u in all.
func exp(x float64) Interval {
	switch {
	case x == 0:
		return Point(1)
	case x < -746:
		return Interval{0, math.SmallestNonzeroFloat64}
	case x > 710:
		return Interval{math.MaxFloat64, math.Inf(1)}
	}
	k := math.RoundToEven(x * math.Log2E)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	reduced := approximately(1 + float64(r*horner(expSeries, r)))
	if math.Abs(k) > 1000 { // 2ᵏ may not be a float64
		half := math.Trunc(k / 2)
		reduced, k = reduced.Scale(powerOfTwo(half)), k-half
	}
	return reduced.Scale(powerOfTwo(k))
}

func powerOfTwo(k float64) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

// Expm1 returns eˣ − 1.
func (x Interval) Expm1() Interval { return x.increasing(expm1, Interval{-1, math.Inf(1)}) }

// expm1 encloses eˣ − 1 without cancellation. The series exceeds 0.84, so its
// relative error is under 5u.
func expm1(x float64) Interval {
	if math.Abs(x) < 0.35 {
		return approximately(horner(expSeries, x)).Scale(x)
	}
	return exp(x).Sub(Point(1))
}

// Log returns the natural logarithm, which is undefined unless x is positive.
func (x Interval) Log() Interval {
	if !(x.Lo > 0) {
		return Undefined()
	}
	return x.increasing(log, Entire())
}

func log(x float64) Interval {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	return Rounded(math.Ln2).Scale(float64(exponent)).Add(smallLog1p(fraction - 1)) // the difference is exact
}

// Log1p returns ln(1 + x), which is undefined unless x > −1.
func (x Interval) Log1p() Interval {
	if !(x.Lo > -1) {
		return Undefined()
	}
	return x.increasing(func(t float64) Interval {
		if -0.3 < t && t < 0.42 {
			return smallLog1p(t)
		}
		return Point(t).Add(Point(1)).Log()
	}, Entire())
}

// smallLog1p encloses ln(1 + t) = 2 atanh s, s = t/(2 + t), for t in
// [−0.3, 0.42]. There s² < 0.032, so the series is off by less than 3u and its
// tail by less than 0.01u; the factor 2/(2 + t) adds 3u.
func smallLog1p(t float64) Interval {
	s := t / (2 + t)
	return approximately(2 / (2 + t) * horner(oddSeries, s*s)).Scale(t)
}

// Sigmoid returns 1/(1 + e⁻ˣ).
func (x Interval) Sigmoid() Interval { return Point(1).Div(Point(1).Add(x.Neg().Exp())) }

// Softplus returns ln(1 + eˣ).
func (x Interval) Softplus() Interval {
	return x.increasing(func(v float64) Interval {
		return exp(-math.Abs(v)).Log1p().Add(Point(max(v, 0)))
	}, nonnegative)
}

// Tanh returns the hyperbolic tangent.
func (x Interval) Tanh() Interval {
	return x.increasing(func(v float64) Interval {
		if math.Abs(v) > 20 { // 1 − tanh 20 < 10⁻¹⁷
			return Interval{1 - 0x1p-53, 1}.Scale(math.Copysign(1, v))
		}
		e := expm1(-2 * math.Abs(v))
		return e.Div(e.Add(Point(2))).Scale(math.Copysign(1, -v))
	}, symmetric)
}

// Erf returns the error function.
func (x Interval) Erf() Interval { return x.increasing(erf, symmetric) }

// erf sums (2/√π) x exp(−x²) Σ (2x²)ⁿ/(2n+1)!!, whose terms are positive. Once
// each is under half of the one before, the tail is less than the last.
func erf(x float64) Interval {
	if math.Abs(x) > 6 { // 1 − erf 6 < 3·10⁻¹⁷
		return Interval{1 - 0x1p-53, 1}.Scale(math.Copysign(1, x))
	}
	square := Point(x).Square()
	term, sum := Point(1), Point(1)
	for odd := 3.0; odd < 4*square.Hi || term.Hi > 0x1p-54*sum.Lo; odd += 2 {
		term = term.Mul(square).Div(Point(odd / 2))
		sum = sum.Add(term)
	}
	return sum.Add(Interval{0, term.Hi}).Mul(square.Neg().Exp()).Mul(Rounded(2 / math.SqrtPi)).Scale(x)
}

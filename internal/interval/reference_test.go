package interval

import (
	"math"
	"math/big"
)

// Reference values in math/big. Sums and products of float64 values are exact
// at exactBits; series are summed at seriesBits, far past any enclosure's width.
const (
	exactBits  = 2200
	seriesBits = 256
)

func exact(x float64) *big.Float  { return new(big.Float).SetPrec(exactBits).SetFloat64(x) }
func number(x float64) *big.Float { return new(big.Float).SetPrec(seriesBits).SetFloat64(x) }

func add(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }
func neg(a *big.Float) *big.Float    { return new(big.Float).Neg(a) }

var (
	one    = number(1)
	bigPi  = mul(number(4), bigAtan(one))
	bigLn2 = bigLog1p(one)
)

// series sums terms from first on, each being ratio(n) × x times the one before.
func series(first, x *big.Float, ratio func(n float64) (numerator, denominator float64)) *big.Float {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-seriesBits; n++ {
		numerator, denominator := ratio(n)
		term = quo(mul(mul(term, x), number(numerator)), number(denominator))
		sum = add(sum, term)
	}
	return sum
}

func whole(x *big.Float) int64 {
	n, _ := x.Int64()
	return n
}

func bigExpm1(x *big.Float) *big.Float {
	if k := whole(quo(x, bigLn2)); k != 0 {
		return sub(bigExp(x), one)
	}
	return series(x, x, func(n float64) (float64, float64) { return 1, n + 1 })
}

func bigExp(x *big.Float) *big.Float {
	k := whole(quo(x, bigLn2))
	reduced := series(one, sub(x, mul(number(float64(k)), bigLn2)), func(n float64) (float64, float64) { return 1, n })
	return new(big.Float).SetMantExp(reduced, int(k))
}

func oddRatio(n float64) (numerator, denominator float64) { return 2*n - 1, 2*n + 1 }

func bigLog1p(t *big.Float) *big.Float {
	s := quo(t, add(number(2), t))
	return series(add(s, s), mul(s, s), oddRatio)
}

func bigLog(x *big.Float) *big.Float {
	fraction := new(big.Float)
	k := x.MantExp(fraction) - 1
	return add(bigLog1p(sub(add(fraction, fraction), one)), mul(number(float64(k)), bigLn2))
}

func bigAtan(x *big.Float) *big.Float {
	for range 3 {
		x = quo(x, add(one, new(big.Float).Sqrt(add(one, mul(x, x)))))
	}
	return series(mul(number(8), x), neg(mul(x, x)), oddRatio)
}

func bigSin(x *big.Float) *big.Float {
	turn := add(bigPi, bigPi)
	x = sub(x, mul(number(float64(whole(quo(x, turn)))), turn))
	return series(x, neg(mul(x, x)), func(n float64) (float64, float64) { return 1, 2 * n * (2*n + 1) })
}

func bigCos(x *big.Float) *big.Float {
	half := bigSin(quo(x, number(2)))
	return sub(one, mul(number(2), mul(half, half)))
}

func bigErf(x *big.Float) *big.Float {
	sum := series(x, neg(mul(x, x)), func(n float64) (float64, float64) { return 2*n - 1, n * (2*n + 1) })
	return quo(add(sum, sum), new(big.Float).Sqrt(bigPi))
}

func bigSoftplus(x *big.Float) *big.Float {
	if x.Sign() > 0 {
		return add(x, bigSoftplus(neg(x)))
	}
	return bigLog1p(bigExp(x))
}

func bigSmoothstep(y *big.Float) *big.Float {
	switch {
	case y.Cmp(number(1e-6)) < 0: // smaller than any float64
		return number(0)
	case y.Cmp(one) >= 0:
		return one
	}
	return bigExp(sub(one, quo(one, mul(y, sub(number(2), y)))))
}

// derivative is a central difference, so that it shares no formula with the code under test.
func derivative(f func(*big.Float) *big.Float) func(*big.Float) *big.Float {
	h := number(0x1p-70)
	return func(x *big.Float) *big.Float { return quo(sub(f(add(x, h)), f(sub(x, h))), add(h, h)) }
}

func holds(x Interval, v *big.Float) bool {
	return !math.IsNaN(x.Lo) && !math.IsNaN(x.Hi) && exact(x.Lo).Cmp(v) <= 0 && v.Cmp(exact(x.Hi)) <= 0
}

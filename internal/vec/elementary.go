package vec

import "math"

// These functions have no kernel. They stand in for those of package math, whose
// last bit depends on the machine, and have the same special cases.

// Expm1Of returns eˣ − 1 to within three ulps.
func Expm1Of(x float64) float64 {
	if !(math.Abs(x) < 40) || x == 0 {
		return math.Copysign(ExpOf(x)-1, x)
	}
	n, p := reduceExp(x)
	return math.FMA(powerOfTwo(n), p, powerOfTwo(n)-1)
}

// Log1pOf returns ln(1 + x) to within three ulps.
func Log1pOf(x float64) float64 {
	switch u := 1 + x; {
	case u == 1:
		return x
	case u == 0 || u > 0x1p53:
		return LogOf(u)
	default:
		return LogOf(u) + (x-(u-1))/u
	}
}

// PowOf returns xʸ. Like [math.Pow], it loses digits in proportion to |y ln x|.
func PowOf(x, y float64) float64 {
	whole := math.Trunc(y)
	if y == whole || math.Abs(y) == 0.5 || !(0 < x && x <= math.MaxFloat64) || x == 1 {
		return math.Pow(x, y) // products and square roots alone
	}
	return float64(math.Pow(x, whole) * ExpOf(float64((y-whole)*LogOf(x))))
}

// SinOf returns sin x to within three ulps. Past 2⁴⁰ it is [math.Sin].
func SinOf(x float64) float64 {
	if !(math.Abs(x) < 0x1p40) || x == 0 {
		return math.Sin(x)
	}
	return sinQuarters(x, 0)
}

// CosOf returns cos x to within three ulps. Past 2⁴⁰ it is [math.Cos].
func CosOf(x float64) float64 {
	if !(math.Abs(x) < 0x1p40) {
		return math.Cos(x)
	}
	return sinQuarters(x, 1)
}

// sinQuarters returns sin(x + quarters·π/2).
func sinQuarters(x float64, quarters int64) float64 {
	const ( // π/2 in three parts
		high   = 0x1.921fb54442d18p0
		middle = 0x1.1a62633145c07p-54
		low    = math.Pi/2 - high - middle
	)
	k := math.Round(x * (2 / math.Pi))
	r := math.FMA(k, -low, math.FMA(k, -middle, math.FMA(k, -high, x)))
	quarters += int64(k)

	// Taylor's series of sin(r)/r or cos(r) for |r| ≤ π/4, from its last term.
	sum, square, odd := 1.0, float64(r*r), 1-quarters&1
	for n := 16 + odd; n > 1; n -= 2 {
		sum = math.FMA(-square/float64(n*(n-1)), sum, 1)
	}
	if odd == 1 {
		sum = float64(sum * r)
	}
	if quarters&2 != 0 {
		return -sum
	}
	return sum
}

// AtanOf returns the arctangent of x to within four ulps.
func AtanOf(x float64) float64 {
	const tanEighthPi = math.Sqrt2 - 1
	base, r := 0.0, math.Abs(x)
	if r > 1/tanEighthPi {
		base, r = math.Pi/2, -1/r
	} else if r > tanEighthPi {
		base, r = math.Pi/4, (r-1)/(r+1)
	}
	sum, square := 0.0, float64(r*r)
	for n := 41.0; n > 0; n -= 2 {
		sum = math.FMA(-square, sum, 1/n)
	}
	return math.Copysign(math.FMA(r, sum, base), x)
}

// ErfOf returns the error function of x to within eight ulps.
func ErfOf(x float64) float64 {
	a := min(math.Abs(x), 6) // where the result rounds to 1
	square := float64(a * a)
	bell := float64(ExpOf(-square) / math.SqrtPi)
	if a < 1.5 {
		// erf a = 2a·bell·(1 + 2a²/3·(1 + 2a²/5·(1 + …))).
		sum := 1.0
		for n := 25.5; n > 1; n-- {
			sum = math.FMA(square/n, sum, 1)
		}
		return math.Copysign(float64(2*a*bell*sum), x)
	}
	// Laplace's continued fraction, 1 − erf a = bell/(a + ½/(a + 1/(a + …))).
	fraction := a
	for n := math.Ceil(100 / square); n > 0; n -= 0.5 {
		fraction = a + n/fraction
	}
	return math.Copysign(1-bell/fraction, x)
}

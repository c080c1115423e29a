package interval

import "math"

// halfPiHigh has 33 significant bits, so its product with a whole number up
// to 2²⁰ is exact. Past largestAngle, sines are only known to lie in [−1, 1].
const (
	halfPiHigh   = 0x1.921fb544p0
	halfPiLow    = math.Pi/2 - halfPiHigh
	largestAngle = 1 << 20
)

// Taylor coefficients in −r², lowest degree first. For |r| < 0.8 each sum
// exceeds 0.69 and is off by less than 5u, and its tail by less than 0.01u.
var (
	sinSeries = []float64{
		1, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880, 1. / 39916800, 1. / 6227020800, 1. / 1307674368000,
		1. / 355687428096000,
	}
	cosSeries = []float64{
		1, 1. / 2, 1. / 24, 1. / 720, 1. / 40320, 1. / 3628800, 1. / 479001600, 1. / 87178291200,
		1. / 20922789888000, 1. / 6402373705728000,
	}
)

// Sin returns the sine.
func (x Interval) Sin() Interval { return x.wave(0) }

// Cos returns the cosine.
func (x Interval) Cos() Interval { return x.wave(1) }

// wave encloses sin(x + quarters·π/2): the values at the ends of x, and at
// every crest and trough that may lie between.
func (x Interval) wave(quarters int) Interval {
	switch {
	case !x.Defined():
		return Undefined()
	case x.Mag() > largestAngle || x.Width() > 7:
		return symmetric
	}
	values := sine(x.Lo, quarters)
	if x.Lo < x.Hi {
		values = values.Hull(sine(x.Hi, quarters))
		turns := x.Div(Rounded(math.Pi / 2))
		for k := int(math.Ceil(turns.Lo)); float64(k) <= turns.Hi; k++ {
			switch (k + quarters) & 3 {
			case 1:
				values.Hi = 1
			case 3:
				values.Lo = -1
			}
		}
	}
	return values.Tighten(symmetric)
}

// sine encloses sin(x + quarters·π/2). It reduces x to an interval, and since
// no slope exceeds 1, widens the value at one end by that interval's width.
func sine(x float64, quarters int) Interval {
	k := math.RoundToEven(x * (2 / math.Pi))
	reduced := Point(x).Sub(Point(k * halfPiHigh)).Sub(Rounded(halfPiLow).Scale(k))
	r, quadrant := reduced.Lo, int(k)+quarters
	var value Interval
	switch {
	case quadrant&1 == 0:
		value = approximately(horner(sinSeries, -r*r)).Scale(r)
	case r == 0:
		value = Point(1)
	default:
		value = approximately(horner(cosSeries, -r*r))
	}
	if quadrant&2 != 0 {
		value = value.Neg()
	}
	return value.Add(symmetric.Scale(reduced.Width()))
}

// Atan returns the arctangent.
func (x Interval) Atan() Interval {
	return x.increasing(atan, symmetric.Mul(Rounded(math.Pi/2)))
}

// atan halves the angle until its tangent is under 0.18, where the series is
// as accurate as that of [smallLog1p].
func atan(x float64) Interval {
	if math.Abs(x) > 2 {
		return Rounded(math.Pi / 2).Scale(math.Copysign(1, x)).Sub(Point(1).Div(Point(x)).Atan())
	}
	one, tangent, factor := Point(1), Point(x), 1.0
	for ; tangent.Mag() > 0.17; factor *= 2 {
		tangent = tangent.Div(one.Add(one.Add(tangent.Square()).Sqrt()))
	}
	return tangent.increasing(func(s float64) Interval {
		return approximately(horner(oddSeries, -s*s)).Scale(s)
	}, symmetric).Scale(factor)
}

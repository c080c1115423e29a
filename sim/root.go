package sim

import "math"

// findRoot returns a point of [lo, hi] where |f| ≤ tolerance, or else where f
// changes sign between neighboring floats. The values atLo and atHi have
// opposite signs. The result is the last point at which it called f.
//
// It is the Anderson–Björck variant of false position, with a bisection every
// few steps to bound the work on functions that are nearly a jump.
func findRoot(f func(float64) float64, lo, hi, atLo, atHi, tolerance float64) float64 {
	old, atOld, last, atLast := lo, atLo, hi, atHi
	for i := 1; ; i++ {
		x := last - float64((last-old)*(atLast/(atLast-atOld)))
		between := func() bool { return min(old, last) < x && x < max(old, last) }
		if i%5 == 0 || !between() {
			x = (old + last) / 2
		}
		at := f(x)
		if math.Abs(at) <= tolerance || !between() {
			return x
		}
		switch {
		case (at < 0) != (atLast < 0):
			old, atOld = last, atLast
		case at/atLast < 1:
			atOld *= 1 - at/atLast
		default:
			atOld /= 2
		}
		last, atLast = x, at
	}
}

// ballTolerance is how near its radius, relatively, a solver puts a point on a ball.
const ballTolerance = 0x1p-50

// ballMultiplier returns the ν > 0 at which distance(ν), a decreasing function
// that starts from outside > radius, equals radius. That is its last argument
// to distance. The search begins at guess > 0.
func ballMultiplier(distance func(nu float64) float64, outside, radius, guess float64) float64 {
	// The reciprocal of the distance is nearly linear in ν.
	slack := func(nu float64) float64 { return min(radius/distance(nu), 1e100) - 1 }
	lo, atLo := 0.0, radius/outside-1
	for hi := guess; ; hi *= 8 {
		atHi := slack(hi)
		if math.Abs(atHi) <= ballTolerance || !(0 < hi && hi < 1e290) {
			return hi
		}
		if atHi > 0 {
			return findRoot(slack, lo, hi, atLo, atHi, ballTolerance)
		}
		lo, atLo = hi, atHi
	}
}

package interval

import "math"

// Neg returns −x.
func (x Interval) Neg() Interval { return Interval{-x.Hi, -x.Lo} }

// Add returns x + y.
func (x Interval) Add(y Interval) Interval { return Interval{addDown(x.Lo, y.Lo), addUp(x.Hi, y.Hi)} }

// Sub returns x − y.
func (x Interval) Sub(y Interval) Interval { return x.Add(y.Neg()) }

// Scale returns factor × x.
func (x Interval) Scale(factor float64) Interval { return Point(factor).Mul(x) }

// Mul returns x × y.
func (x Interval) Mul(y Interval) Interval {
	if !x.Defined() || !y.Defined() {
		return Undefined()
	}
	if x.Hi <= 0 {
		x, y = x.Neg(), y.Neg()
	}
	switch {
	case x.Lo < 0: // x holds both signs
		return Interval{
			min(mulDown(x.Lo, y.Hi), mulDown(x.Hi, y.Lo)),
			max(mulUp(x.Lo, y.Lo), mulUp(x.Hi, y.Hi)),
		}
	case y.Lo >= 0:
		return Interval{mulDown(x.Lo, y.Lo), mulUp(x.Hi, y.Hi)}
	case y.Hi <= 0:
		return Interval{mulDown(x.Hi, y.Lo), mulUp(x.Lo, y.Hi)}
	}
	return Interval{mulDown(x.Hi, y.Lo), mulUp(x.Hi, y.Hi)}
}

// Div returns x ÷ y, which is undefined if y holds zero.
func (x Interval) Div(y Interval) Interval {
	if y.Hi < 0 {
		x, y = x.Neg(), y.Neg()
	}
	switch {
	case !x.Defined() || !(y.Lo > 0):
		return Undefined()
	case x.Lo >= 0:
		return Interval{divDown(x.Lo, y.Hi), divUp(x.Hi, y.Lo)}
	case x.Hi <= 0:
		return Interval{divDown(x.Lo, y.Lo), divUp(x.Hi, y.Hi)}
	}
	return Interval{divDown(x.Lo, y.Lo), divUp(x.Hi, y.Lo)}
}

// Abs returns |x|.
func (x Interval) Abs() Interval { return Interval{x.Mig(), x.Mag()} }

// Min returns the smaller of x and y.
func (x Interval) Min(y Interval) Interval { return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)} }

// Max returns the larger of x and y.
func (x Interval) Max(y Interval) Interval { return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Square returns x², which unlike x × x is never negative.
func (x Interval) Square() Interval {
	low, high := x.Mig(), x.Mag()
	return Interval{mulDown(low, low), mulUp(high, high)}
}

// Sqrt returns √x, which is undefined if x holds a negative number.
func (x Interval) Sqrt() Interval {
	if !(x.Lo >= 0) {
		return Undefined()
	}
	low, high := math.Sqrt(x.Lo), math.Sqrt(x.Hi)
	if mulUp(low, low) > x.Lo {
		low = -next(-low)
	}
	if mulDown(high, high) < x.Hi {
		high = next(high)
	}
	return Interval{low, high}
}

// Pow returns x to the power y. Unless y is one whole number, it is undefined
// if x holds a negative number, or holds zero while y is not positive.
func (x Interval) Pow(y Interval) Interval {
	switch {
	case !x.Defined():
		return Undefined()
	case y.Lo == y.Hi && y.Lo == math.Trunc(y.Lo) && math.Abs(y.Lo) <= math.MaxInt32:
		return x.wholePower(int(y.Lo))
	case x.IsZero() && y.Lo > 0:
		return Interval{}
	case x.Lo == 0 && y.Lo > 0:
		return Interval{0, Interval{min(x.Hi, math.MaxFloat64), x.Hi}.Pow(y).Hi}
	}
	return y.Mul(x.Log()).Exp()
}

func (x Interval) wholePower(n int) Interval {
	switch {
	case n < 0:
		return Point(1).Div(x).wholePower(-n)
	case n == 0:
		return Point(1)
	case n == 1:
		return x
	case n%2 == 0:
		return x.Square().wholePower(n / 2)
	}
	return x.increasing(func(v float64) Interval { return Point(v).wholePower(n - 1).Scale(v) }, Entire())
}

// increasing encloses over x an increasing function with the given range,
// from enclosures of it at finite points.
func (x Interval) increasing(at func(float64) Interval, limits Interval) Interval {
	switch {
	case !x.Defined():
		return Undefined()
	case x.Lo == x.Hi:
		return at(x.Lo).Tighten(limits)
	}
	if x.Lo >= -math.MaxFloat64 {
		limits.Lo = max(limits.Lo, at(x.Lo).Lo)
	}
	if x.Hi <= math.MaxFloat64 {
		limits.Hi = min(limits.Hi, at(x.Hi).Hi)
	}
	return limits
}

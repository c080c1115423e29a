package interval

// The smooth step is 0 up to y = 0, 1 from y = 1 on, and in between
//
//	p = exp(1 − t),  t = 1/(y(2 − y)),
//	p′ = 2(1 − y) t² p,
//	p″ = (4t⁴ − 12t³ + 6t²) p.
//
// As y falls to 0, t grows without bound and the derivatives are ∞ × 0. But
// tᵏp decreases for t > k, so below flatEdge it lies between 0 and its value
// there, which is under 10⁻²⁰⁰.
const flatEdge = 0x1p-10

// Smoothstep returns the smooth step p(y).
func (x Interval) Smoothstep() Interval {
	return x.increasing(func(y float64) Interval {
		switch {
		case y <= 0:
			return Point(0)
		case y >= 1:
			return Point(1)
		}
		return Point(y).damped(0)
	}, unit)
}

// SmoothstepSlope returns p′(y), which is continuous.
func (x Interval) SmoothstepSlope() Interval {
	return x.insideStep(func(y Interval) Interval { return Point(1).Sub(y).Mul(y.damped(2)).Scale(2) })
}

// SmoothstepCurvature returns p″(y). That jumps from −2 to 0 at y = 1, where
// the result holds both.
func (x Interval) SmoothstepCurvature() Interval {
	return x.insideStep(func(y Interval) Interval {
		return y.damped(4).Scale(4).Sub(y.damped(3).Scale(12)).Add(y.damped(2).Scale(6))
	})
}

// insideStep encloses a function that is zero outside (0, 1].
func (x Interval) insideStep(inside func(Interval) Interval) Interval {
	switch {
	case !x.Defined():
		return Undefined()
	case x.Hi <= 0 || x.Lo > 1:
		return Point(0)
	case x.Hi >= 1:
		return inside(x.Tighten(unit)).Hull(Point(0))
	}
	return inside(x.Tighten(unit))
}

// damped encloses tᵏp for y in [0, 1]. Its only peak is at t = k.
func (x Interval) damped(k int) Interval {
	y := x.Max(Point(flatEdge))
	t := Point(1).Div(y.increasing(func(v float64) Interval { return Point(2).Sub(Point(v)).Scale(v) }, unit))
	at := func(v float64) Interval { return Point(1).Sub(Point(v)).Exp().Mul(Point(v).wholePower(k)) }
	values := at(t.Lo).Hull(at(t.Hi))
	if t.Contains(float64(k)) {
		values = values.Hull(at(float64(k)))
	}
	if x.Lo < flatEdge {
		values.Lo = 0
	}
	return values
}

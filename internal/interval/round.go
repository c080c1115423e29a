package interval

import "math"

// Go cannot set the rounding mode. These functions round to nearest, recover
// the sign of the error exactly, and step up if the result fell short. Exact
// results therefore stay exact, which lets a certificate rest on a zero.

// underflow is a size above which the error of a product or quotient is
// representable, so that FMA returns it exactly.
const underflow = 0x1p-960

// next returns the float64 after x. It leaves +Inf and NaN alone.
func next(x float64) float64 {
	switch {
	case x == 0:
		return math.SmallestNonzeroFloat64
	case x < 0:
		return math.Float64frombits(math.Float64bits(x) - 1)
	case x <= math.MaxFloat64:
		return math.Float64frombits(math.Float64bits(x) + 1)
	}
	return x
}

// corrected returns the nonzero x, or the float64 after it unless shortfall
// is at most zero. A NaN shortfall, which overflow gives, steps up too.
func corrected(x, shortfall float64) float64 {
	// The sign of a rounding error is a coin toss, so this avoids a branch on it.
	bits := int64(math.Float64bits(x))
	step := bits>>63 | 1
	if shortfall <= 0 {
		step = 0
	}
	if !(x <= math.MaxFloat64) {
		return x
	}
	return math.Float64frombits(uint64(bits + step))
}

// addUp returns a + b rounded up, by Knuth's two-sum.
func addUp(a, b float64) float64 {
	sum := a + b
	part := sum - a
	return corrected(sum, (a-(sum-part))+(b-part))
}

// mulUp returns a × b rounded up. Zero times an unbounded end is zero.
func mulUp(a, b float64) float64 {
	product := float64(a * b)
	if math.Abs(product) >= underflow {
		return corrected(product, math.FMA(a, b, -product))
	}
	if a == 0 || b == 0 {
		return 0
	}
	return pastUnderflow(product)
}

// divUp returns a ÷ b rounded up, for b > 0.
func divUp(a, b float64) float64 {
	quotient := float64(a / b)
	if math.Abs(quotient) >= underflow && math.Abs(a) >= underflow {
		return corrected(quotient, math.FMA(-quotient, b, a))
	}
	if a == 0 || b > math.MaxFloat64 {
		return 0
	}
	return pastUnderflow(quotient)
}

// pastUnderflow bounds from above a result that was rounded to x. A negative
// result that became −0 keeps the bound zero, and with it its sign.
func pastUnderflow(x float64) float64 {
	if x == 0 && math.Signbit(x) {
		return 0
	}
	return next(x)
}

func addDown(a, b float64) float64 { return -addUp(-a, -b) }
func mulDown(a, b float64) float64 { return -mulUp(-a, b) }
func divDown(a, b float64) float64 { return -divUp(-a, b) }

package prove

import (
	"math"
	"math/big"
	"strconv"
)

var one = big.NewRat(1, 1)

func float(r *big.Rat) float64 {
	if r == nil {
		return 0
	}
	if n, d := r.Num(), r.Denom(); n.IsInt64() && d.IsInt64() { // much the faster, and off by an ulp at most
		return float64(n.Int64()) / float64(d.Int64())
	}
	f, _ := r.Float64()
	return f
}

// decimal returns v to so many digits, or nil if v is not finite.
func decimal(v float64, digits int) *big.Rat {
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(v, 'g', digits, 64))
	return r
}

// roundedUp returns a number of ten digits that is at least r, and close to it.
func roundedUp(r *big.Rat) *big.Rat {
	for _, v := range []float64{float(r), float(r) + 1e-9*math.Abs(float(r))} {
		if short := decimal(v, 10); short != nil && short.Cmp(r) >= 0 {
			return short
		}
	}
	return r
}

// simplest returns the first convergent of v's continued fraction that is within
// the tolerance of v.
func simplest(v, tolerance float64) *big.Rat {
	p, q, pBefore, qBefore := 1.0, 0.0, 0.0, 1.0
	for rest := v; ; {
		whole := math.Floor(rest)
		p, pBefore, q, qBefore = whole*p+pBefore, p, whole*q+qBefore, q
		if !(max(math.Abs(p), q) < 1<<53) {
			return new(big.Rat).SetFloat64(v)
		}
		if math.Abs(p/q-v) <= tolerance {
			return big.NewRat(int64(p), int64(q))
		}
		rest = 1 / (rest - whole)
	}
}

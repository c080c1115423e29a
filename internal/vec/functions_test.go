package vec

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/internal/simd"
)

// The references are computed with far more bits than a float64 has.
func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(160) }

// preciseExpm1 sums the series at x/2¹⁶, then doubles the argument 16 times.
func preciseExpm1(x *big.Float) *big.Float {
	small := precise(0).SetMantExp(x, -16)
	sum, term := precise(0), precise(1)
	for k := 1.0; k < 14; k++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), precise(k)))
	}
	for range 16 {
		sum.Mul(sum, precise(0).Add(sum, precise(2)))
	}
	return sum
}

func preciseExp(x float64) *big.Float {
	e := preciseExpm1(precise(math.Abs(x)))
	if e.Add(e, precise(1)); x < 0 {
		return e.Quo(precise(1), e)
	}
	return e
}

// polish takes a Newton step from guess toward the root of f(y) = target, for
// an f whose derivative is exp.
func polish(guess float64, f, target *big.Float) *big.Float {
	step := precise(0).Sub(f, target)
	return step.Sub(precise(guess), step.Quo(step, preciseExp(guess)))
}

func preciseLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	guess := math.Log(fraction) + float64(exponent)*math.Ln2
	return polish(guess, preciseExp(guess), precise(x))
}

func preciseTanh(x float64) *big.Float {
	t := preciseExpm1(precise(2 * x))
	return t.Quo(t, precise(0).Add(t, precise(2)))
}

func preciseSigmoid(x float64) *big.Float {
	return precise(0).Quo(precise(1), precise(0).Add(precise(1), preciseExp(-x)))
}

func preciseSoftplus(x float64) *big.Float {
	guess := max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
	return polish(guess, preciseExpm1(precise(guess)), preciseExp(x))
}

func ulpsOff(got float64, want *big.Float) float64 {
	nearest, _ := want.Float64()
	ulp := math.Nextafter(math.Abs(nearest), math.Inf(1)) - math.Abs(nearest)
	off := precise(0).Sub(precise(got), want)
	ulps, _ := off.Quo(off, precise(ulp)).Float64()
	return math.Abs(ulps)
}

func TestAccuracy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	between := func(lo, hi float64) func() float64 {
		return func() float64 { return lo + (hi-lo)*random.Float64() }
	}
	powers := func(lo, hi float64) func() float64 {
		return func() float64 { return math.Exp2(between(lo, hi)()) }
	}
	for _, c := range []struct {
		name      string
		kernel    func(dst, x []float64)
		reference func(float64) *big.Float
		ulps      float64
		ranges    []func() float64
	}{
		{"Exp", Exp, preciseExp, 1, []func() float64{between(-2, 2), between(-708, 709.78), between(-746, -708), powers(-70, 0)}},
		{"Log", Log, preciseLog, 1, []func() float64{between(0.5, 2), between(0.999, 1.001), powers(-1022, 1023.9), powers(-1074, -1022)}},
		{"Tanh", Tanh, preciseTanh, 3, []func() float64{between(-1, 1), between(-25, 25), powers(-1074, 0)}},
		{"Sigmoid", Sigmoid, preciseSigmoid, 3, []func() float64{between(-4, 4), between(-40, 40), between(-746, 0)}},
		{"Softplus", Softplus, preciseSoftplus, 3, []func() float64{between(-4, 4), between(-40, 40), between(-746, 746)}},
	} {
		var x []float64
		var want []*big.Float
		for _, draw := range c.ranges {
			for range 1000 {
				x = append(x, draw())
				want = append(want, c.reference(x[len(x)-1]))
			}
		}
		got := make([]float64, len(x))
		for path := range simd.Paths() {
			c.kernel(got, x)
			worst, at := 0.0, 0.0
			for i := range x {
				if off := ulpsOff(got[i], want[i]); off > worst {
					worst, at = off, x[i]
				}
			}
			t.Logf("%s on %s: %.2f ulps at %v", c.name, path, worst, at)
			assert.LessOrEqual(t, worst, c.ulps, "%s(%v) on %s", c.name, at, path)
		}
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for _, c := range []struct {
		name   string
		kernel func(dst, x []float64)
		pairs  [][2]float64
	}{
		{"Exp", Exp, [][2]float64{{nan, nan}, {inf, inf}, {-inf, 0}, {0, 1}, {709.79, inf}, {1e300, inf}, {-745.1, 5e-324}, {-745.2, 0}, {-1e300, 0}}},
		{"Log", Log, [][2]float64{{nan, nan}, {inf, inf}, {-inf, nan}, {-5e-324, nan}, {0, -inf}, {minusZero, -inf}, {1, 0}, {5e-324, -1074 * math.Ln2}}},
		{"Tanh", Tanh, [][2]float64{{nan, nan}, {inf, 1}, {-inf, -1}, {0, 0}, {minusZero, minusZero}, {5e-324, 5e-324}, {-1e300, -1}}},
		{"Sigmoid", Sigmoid, [][2]float64{{nan, nan}, {inf, 1}, {-inf, 0}, {0, 0.5}, {minusZero, 0.5}, {-745.1, 5e-324}}},
		{"Softplus", Softplus, [][2]float64{{nan, nan}, {inf, inf}, {-inf, 0}, {0, math.Ln2}, {1e300, 1e300}, {-745.1, 5e-324}}},
	} {
		for path := range simd.Paths() {
			for _, pair := range c.pairs {
				x := slices.Repeat(pair[:1], 9)
				c.kernel(x, x)
				assert.Equal(t, bitsOf(slices.Repeat(pair[1:], 9)), bitsOf(x), "%s(%v) on %s", c.name, pair[0], path)
			}
		}
	}
}

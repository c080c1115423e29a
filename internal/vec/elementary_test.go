package vec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestElementaryFunctionsAgreeWithPackageMath(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 1e-300, 1e300, -1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for name, test := range map[string]struct {
		got, want   func(float64) float64
		ulps, floor float64 // math.Sin is accurate only absolutely near its zeros
	}{
		"expm1": {Expm1Of, math.Expm1, 3, 0},
		"log1p": {Log1pOf, math.Log1p, 3, 0},
		"sin":   {SinOf, math.Sin, 3, 1e-20},
		"cos":   {CosOf, math.Cos, 3, 1e-20},
		"atan":  {AtanOf, math.Atan, 4, 0},
		"erf":   {ErfOf, math.Erf, 8, 0},
		"root":  {func(x float64) float64 { return PowOf(x, -0.75) }, func(x float64) float64 { return math.Pow(x, -0.75) }, 1000, 0},
		"power": {func(y float64) float64 { return PowOf(1.7, y) }, func(y float64) float64 { return math.Pow(1.7, y) }, 8, 0},
	} {
		random, points := rand.New(rand.NewPCG(1, 1)), special
		for range 20_000 {
			points = append(points, random.NormFloat64()*math.Pow(10, min(4*random.Float64()-1.5, 30*random.Float64()-6)))
		}
		for _, x := range points {
			got, want := test.got(x), test.want(x)
			if math.IsNaN(want) || math.IsInf(want, 0) {
				require.True(t, got == want || math.IsNaN(got) && math.IsNaN(want), "%s(%g) = %g", name, x, got)
				continue
			}
			ulp := math.Nextafter(math.Abs(want), math.Inf(1)) - math.Abs(want)
			require.LessOrEqual(t, math.Abs(got-want), test.ulps*ulp+test.floor, "%s(%g)", name, x)
			require.Equal(t, math.Signbit(want), math.Signbit(got), "%s(%g)", name, x)
		}
	}
	assert.InEpsilon(t, 1.2246467991473532e-16, SinOf(math.Pi), 1e-15)
}

package interval

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// floats draws from [−limit, limit]: evenly, at every scale down to the
// subnormals, and next to the multiples of π/2 and ln 2/2 where reductions switch.
func floats(limit float64) *rapid.Generator[float64] {
	return rapid.Custom(func(t *rapid.T) float64 {
		mixed := rapid.Uint64().Draw(t, "bits") * 0x9e3779b97f4a7c15
		even := limit * (float64(mixed>>11)/(1<<52) - 1)
		x := rapid.SampledFrom([]float64{
			even, even, math.Mod(even, 3), math.Float64frombits(mixed &^ (1 << 52)),
			math.Round(even/(math.Pi/2)) * (math.Pi / 2), math.Round(even/(math.Ln2/2)) * (math.Ln2 / 2),
			rapid.Float64Range(-limit, limit).Draw(t, "edge"),
		}).Draw(t, "x")
		return min(max(x, -limit), limit)
	})
}

// member draws an interval and a point of it.
func member(t *rapid.T, values *rapid.Generator[float64]) (Interval, float64) {
	v := values.Draw(t, "member")
	x := Point(v)
	for range rapid.IntRange(0, 2).Draw(t, "others") {
		x = x.Hull(Point(values.Draw(t, "end")))
	}
	return x, v
}

func TestArithmeticEnclosesExactResult(t *testing.T) {
	operations := map[string]struct {
		interval  func(x, y Interval) Interval
		reference func(a, b *big.Float) *big.Float
	}{
		"add": {Interval.Add, add}, "sub": {Interval.Sub, sub}, "mul": {Interval.Mul, mul}, "div": {Interval.Div, quo},
		"square": {func(x, _ Interval) Interval { return x.Square() }, func(a, _ *big.Float) *big.Float { return mul(a, a) }},
		"cube": {
			func(x, _ Interval) Interval { return x.Pow(Point(3)) },
			func(a, _ *big.Float) *big.Float { return mul(a, mul(a, a)) },
		},
	}
	for name, operation := range operations {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			for range 20 {
				x, a := member(t, floats(math.MaxFloat64))
				y, b := member(t, floats(math.MaxFloat64))
				got := operation.interval(x, y)
				if name == "div" && y.Contains(0) {
					require.False(t, got.Defined())
					continue
				}
				require.True(t, holds(got, operation.reference(exact(a), exact(b))), "%v, %v gave %v", x, y, got)
			}
		}))
	}
}

func TestFunctionsEncloseReference(t *testing.T) {
	positive := rapid.Map(floats(math.MaxFloat64), func(x float64) float64 { return max(math.Abs(x), 5e-324) })
	step := rapid.Map(floats(0.7), func(x float64) float64 { return x + 0.5 }).Filter(func(x float64) bool { return x != 1 })
	functions := map[string]struct {
		interval  func(Interval) Interval
		reference func(*big.Float) *big.Float
		values    *rapid.Generator[float64]
	}{
		"sqrt":     {Interval.Sqrt, func(x *big.Float) *big.Float { return new(big.Float).Sqrt(x) }, positive},
		"exp":      {Interval.Exp, bigExp, floats(800)},
		"log":      {Interval.Log, bigLog, positive},
		"sin":      {Interval.Sin, bigSin, rapid.OneOf(floats(7), floats(2e6))},
		"cos":      {Interval.Cos, bigCos, rapid.OneOf(floats(7), floats(2e6))},
		"expm1":    {Interval.Expm1, bigExpm1, floats(800)},
		"log1p":    {Interval.Log1p, bigLog1p, floats(0.9)},
		"atan":     {Interval.Atan, bigAtan, rapid.OneOf(floats(4), floats(1e30))},
		"erf":      {Interval.Erf, bigErf, floats(6.5)},
		"softplus": {Interval.Softplus, bigSoftplus, floats(800)},
		"sigmoid":  {Interval.Sigmoid, func(x *big.Float) *big.Float { return quo(one, add(one, bigExp(neg(x)))) }, floats(800)},
		"tanh": {Interval.Tanh, func(x *big.Float) *big.Float {
			e := bigExpm1(add(x, x))
			return quo(e, add(e, number(2)))
		}, floats(25)},
		"power": {
			func(x Interval) Interval { return x.Pow(Point(-1.3)) },
			func(x *big.Float) *big.Float { return bigExp(mul(number(-1.3), bigLog(x))) }, positive,
		},
		"smoothstep": {Interval.Smoothstep, bigSmoothstep, step},
		"slope":      {Interval.SmoothstepSlope, derivative(bigSmoothstep), step},
		"curvature":  {Interval.SmoothstepCurvature, derivative(derivative(bigSmoothstep)), step},
	}
	for name, f := range functions {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			for range 5 {
				x, v := member(t, f.values)
				want := f.reference(number(v))
				require.True(t, holds(f.interval(x), want), "%v gave %v, without %v at %v", x, f.interval(x), want, v)
				at := f.interval(Point(v))
				require.True(t, holds(at, want), "%v gave %v, without %v", v, at, want)
				if math.Abs(v) < largestAngle && at.Bounded() {
					require.LessOrEqual(t, at.Width(), 1e-11*max(at.Mag(), 1), "loose at %v", v)
				}
			}
		}))
	}
}

func TestExactResultsAndLimits(t *testing.T) {
	inf := math.Inf(1)
	for name, test := range map[string]struct{ got, want Interval }{
		"difference":        {Point(0.1).Sub(Point(0.1)), Point(0)},
		"quotient":          {Point(3).Div(Point(-4)), Point(-0.75)},
		"root":              {Interval{0, 9}.Sqrt(), Interval{0, 3}},
		"zero by unbounded": {Point(0).Mul(Entire()), Point(0)},
		"over unbounded":    {Point(1).Div(Interval{2, inf}), Interval{0, 0.5}},
		"overflow":          {Point(1e308).Add(Point(1e308)), Interval{math.MaxFloat64, inf}},
		"underflow":         {Point(1e-200).Square(), Interval{0, 5e-324}},
		"even power":        {Interval{-2, 1}.Pow(Point(4)), Interval{0, 16}},
		"negative power":    {Interval{-2, -1}.Pow(Point(-1)), Interval{-1, -0.5}},
		"zeroth power":      {Entire().Pow(Point(0)), Point(1)},
		"power from zero":   {Interval{0, 1}.Pow(Point(1.5)), unit},
		"power of zero":     {Point(0).Pow(Point(0.5)), Point(0)},
		"abs":               {Interval{-3, 2}.Abs(), Interval{0, 3}},
		"min":               {Interval{-3, 2}.Min(unit), Interval{-3, 1}},
		"around":            {Around(1, 0.5), Interval{0.5, 1.5}},
		"tanh":              {Entire().Tanh(), symmetric},
		"tanh 0":            {Point(0).Tanh(), Point(0)},
		"sin 0":             {Point(0).Sin(), Point(0)},
		"cos 0":             {Point(0).Cos(), Point(1)},
		"log 1":             {Point(1).Log(), Point(0)},
		"sigmoid 0":         {Point(0).Sigmoid(), Point(0.5)},
		"flat side":         {Interval{-1, 0}.SmoothstepSlope(), Point(0)},
		"jump in curvature": {Point(1).SmoothstepCurvature(), Interval{-2, 0}},
	} {
		assert.Equal(t, test.want, test.got, name)
	}
	assert.Less(t, Interval{-1, 1e-300}.SmoothstepCurvature().Mag(), 1e-200)
}

func TestUndefinedSpreads(t *testing.T) {
	bad := Undefined()
	for i, x := range []Interval{
		Point(math.Inf(1)), Point(1).Div(unit), symmetric.Sqrt(), unit.Log(), symmetric.Pow(Point(0.5)),
		unit.Pow(Point(-2)), symmetric.Log1p(), bad.Scale(0), Point(0).Div(bad), bad.Pow(Point(0)), unit.Pow(bad),
		Point(1).Pow(bad), bad.Add(unit), bad.Square(), bad.Abs(), bad.Max(unit), unit.Hull(bad), bad.Tighten(unit),
		bad.Tanh(), bad.Sin(), bad.Sigmoid(), bad.Smoothstep(), bad.SmoothstepSlope(),
	} {
		assert.True(t, math.IsNaN(x.Lo) && math.IsNaN(x.Hi), "case %d gave %v", i, x)
		assert.Zero(t, x.Sign())
		assert.False(t, x.Disjoint(unit) || x.Within(Entire()) || x.Bounded())
	}
}

func TestLinearAlgebra(t *testing.T) {
	m := rows(Points([]float64{1, 2, 3, 4}), 2)
	assert.Equal(t, Points([]float64{-1, -1}), m.Apply(make(Box, 2), Points([]float64{1, -1})))
	assert.Equal(t, rows(Points([]float64{7, 10, 15, 22}), 2), NewMatrix(2).SetProduct(m, m))
	assert.Equal(t, Point(5), m[1].Norm())
	assert.Equal(t, m, Exactly(m.Mid()))
	assert.True(t, m.Bounded() && m[0].Defined())
	assert.False(t, m[0].Inside(m[0]))
	assert.Equal(t, []float64{0, 0.3, 0.1234}, Box{unit, Around(0.31, 0.02), Point(0.1234)}.Simplest())

	lower, upper := Box{unit, symmetric}.Split(1, 0)
	assert.Equal(t, []float64{0.5, -0.5}, lower.Mid())
	assert.True(t, upper.Within(Box{unit, unit}))
	assert.False(t, lower.Disjoint(upper) || lower.IsZero())
	assert.True(t, lower.Disjoint(m[0]))
}

func TestNegativeDefinite(t *testing.T) {
	assert.True(t, rows(Points([]float64{-1, 100, -100, -1}), 2).NegativeDefinite(), "rotation")
	assert.True(t, rows(Points([]float64{-1, 2, 0, 2, -5, 1, 0, 1, -2}), 3).NegativeDefinite(), "not dominant")
	assert.False(t, rows(Points([]float64{-1, 2, 0, -1}), 2).NegativeDefinite(), "singular")
	assert.False(t, Matrix{{Point(-1), Interval{-3, 0}}, {Point(0), Point(-1)}}.NegativeDefinite(), "one member fails")
	assert.False(t, Matrix{{Undefined()}}.NegativeDefinite())
}

func BenchmarkOperations(b *testing.B) {
	x, y := Interval{0.3, 0.7}, Interval{-1.1, 2.3}
	for name, f := range map[string]func() Interval{
		"add": func() Interval { return x.Add(y) }, "mul": func() Interval { return x.Mul(y) },
		"exp": y.Exp, "tanh": y.Tanh, "sin": y.Sin, "slope": x.SmoothstepSlope,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f()
			}
		})
	}
}

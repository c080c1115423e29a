package enclose

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

var inputs = []string{"x"}

func parse(t require.TestingT, text string) *formula.Expr {
	e, err := formula.Parse(text, formula.NewScope(inputs...))
	require.NoError(t, err, text)
	return e
}

func span(lo, hi float64) interval.Box { return interval.Box{{Lo: lo, Hi: hi}} }

func TestOutputs(t *testing.T) {
	for _, test := range []struct {
		text      string
		box, want interval.Box
	}{
		{"x - x", span(-1, 5), span(0, 0)},
		{"x < 1 ? 2 : 5", span(0, 1), span(2, 5)},
		{"x <= 1 ? 2 : 5", span(0, 1), span(2, 2)},
		{"x == 1 ? 2 : 5", span(1, 1), span(2, 2)},
		{"x != 1 ? 2 : 5", span(0, 2), span(2, 5)},
		{"x > 0 and log(x) < 0 ? 1 : 3", span(-2, -1), span(3, 3)},
		{"x < 0 or x > 4 ? 1 : 3", span(1, 2), span(3, 3)},
		{"x > 0 ? sqrt(x) : 7", span(-2, -1), span(7, 7)},
		{"sign(x) + floor(x)", span(0, 2.5), span(0, 3)},
		{"0.1", span(0, 0), interval.Box{interval.Rounded(0.1)}},
	} {
		assert.Equal(t, test.want, Outputs(formula.Compile(inputs, parse(t, test.text)), test.box), test.text)
	}
	for _, text := range []string{"tanh(1/x)", "0*log(x)", "1/x - 1/x", "sqrt(x) < 5 ? 1 : 1", "sign(1/x)", "x > 0 ? log(x) : 0", "tan(2*x)"} {
		assert.False(t, Outputs(formula.Compile(inputs, parse(t, text)), span(-1, 1)).Defined(), text)
	}
	third := parse(t, "smoothstep(x)").Derivative("x").Derivative("x").Derivative("x")
	assert.False(t, Outputs(formula.Compile(inputs, third), span(0, 1)).Defined())
}

// formulas draws texts that nest smooth functions, kinks, jumps and poles.
func formulas(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		if depth == 0 {
			return rapid.SampledFrom([]string{"x", "x", "(x - 0.3)", "(2*x)", "0.5", "1"}).Draw(t, "leaf")
		}
		a, b := formulas(depth-1).Draw(t, "a"), formulas(depth-1).Draw(t, "b")
		function := rapid.SampledFrom([]string{
			"-", "abs", "sign", "floor", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "atan", "erf",
			"sigmoid", "softplus", "smoothstep",
		}).Draw(t, "function")
		return "(" + rapid.SampledFrom([]string{
			function + "(" + a + ")", function + "(" + a + ") + " + b, a + "-" + b, a + "*" + b, a + "/" + b, a + "^3", "2^" + a,
			"min(" + a + "," + b + ")", "max(" + a + "," + b + ")", a + " < 0.4 ? " + b + " : 1 - x",
		}).Draw(t, "form") + ")"
	})
}

// The linearization must hold across kinks and jumps, where the mean value theorem does not.
func TestEnclosuresHoldEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		coordinates := rapid.Map(rapid.IntRange(-200, 200), func(n int) float64 { return float64(n) / 100 })
		for range 20 {
			e := parse(t, formulas(3).Draw(t, "formula"))
			field := Compile(inputs, []*formula.Expr{e}, e).NewField()
			x, center := []float64{coordinates.Draw(t, "x")}, []float64{coordinates.Draw(t, "center")}
			exact, estimate := field.At(x)[0], make([]float64, 1)
			field.Estimate(estimate, x)
			if exact.Bounded() {
				require.InDelta(t, exact.Mid(), estimate[0], exact.Width()+1e-9*(1+math.Abs(estimate[0])))
			}
			require.False(t, field.Over(span(min(x[0], center[0]), max(x[0], center[0])))[0].Disjoint(exact))
			if field.Linearize(center) {
				tight := field.Tighten(center)[0]
				require.True(t, tight.Defined() && !tight.Disjoint(exact), "%v misses %v", tight, exact)
			}
		}
	})
}

func TestRoughnessAndGuard(t *testing.T) {
	for text, rough := range map[string]bool{"abs(x)": false, "max(x, 0)": false, "x < 5 ? x : 0": false, "x < 0 ? x : 0": true, "sign(x)": true} {
		formulas := Compile(inputs, []*formula.Expr{parse(t, text)}, parse(t, "x"))
		field := formulas.NewField()
		field.Over(span(-1, 1))
		assert.Equal(t, rough, field.Rough(), text)
		assert.GreaterOrEqual(t, formulas.Cost(), field.Work)
	}
	guard := parse(t, "log(x)")
	field := Compile(inputs, []*formula.Expr{guard.Derivative("x")}, guard).NewField()
	assert.Equal(t, span(0.5, 1), field.Over(span(1, 2)))
	assert.False(t, field.Over(span(-2, -1)).Defined(), "1/x has a value, but its function has none")
}

func TestAnchorCoversEveryPieceInTheBox(t *testing.T) {
	for text, want := range map[string]interval.Box{"x < 0 ? 5 : x": span(1, 5), "sign(x)": span(-1, 1), "floor(x)": span(-1, 2)} {
		e := parse(t, text)
		field := Compile(inputs, []*formula.Expr{e}, e).NewField()
		field.Over(span(-1, 2))
		require.True(t, field.Linearize([]float64{1}))
		assert.Equal(t, want, field.Anchor, text)
	}
}

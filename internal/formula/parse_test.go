package formula_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/formula"
)

var xy = []string{"x", "y"}

func scope() formula.Scope {
	s := formula.NewScope(xy...)
	s["gain"], s["θ"] = formula.Number(0.1), formula.Number(0.5)
	return s
}

func parse(tb testing.TB, text string) *formula.Expr {
	tb.Helper()
	e, err := formula.Parse(text, scope())
	require.NoError(tb, err)
	return e
}

func at(e *formula.Expr, x, y float64) float64 {
	var value [1]float64
	formula.Compile(xy, e).NewEvaluator().At(value[:], []float64{x, y})
	return value[0]
}

func TestValues(t *testing.T) {
	const x, y = 0.3, -2.0
	for text, want := range map[string]float64{
		"-x^2":                           -x * x,
		"2^3^2":                          512,
		"2**-1 + +x":                     0.8,
		"1 - x - y":                      2.7,
		"7 % 2 + 10*(y % 3)":             11,
		"x/y/4":                          x / y / 4,
		"y^3 + y^-2 + y^0":               -6.75,
		"pow(x, y) + x^0.5":              1/(x*x) + math.Sqrt(x),
		"gain*θ*pi*e":                    0.05 * math.Pi * math.E,
		"1_000 + 0x10 + .5 + 1E-1":       1016.6,
		"x − 2·y² × 3":                   x - 24,
		"y²³ + y¹⁰":                      -8388608 + 1024,
		"y⁻²*y² - 2^y²":                  -15,
		"x ≤ 1 and y ≥ -2 ? 1 : 2":       1,
		"y < x < 0 ? 1 : x != y ? 2 : 3": 2,
		"!(x > 0) || y == -2 ? 1 : 2":    1,
		"(x > 0)*5 + (y > 0)":            5,
		"y > 0 and log(y) > 1 ? 1 : 2":   2,
		"x > 0 ? x : log(y)":             x,
		"let u = x + y; u*u":             (x + y) * (x + y),
		"min(x, y, 0) + max(x, y)":       x + y,
		"clamp(y, -1, 1) + abs(y)":       1,
		"sign(y) + floor(x) + ceil(x)":   0,
		"sin(x) + cos(y) + tan(x)":       math.Sin(x) + math.Cos(y) + math.Tan(x),
		"asin(x) + 2*acos(-1) + atan(y)": math.Asin(x) + 2*math.Pi + math.Atan(y),
		"sinh(x) + cosh(y) + tanh(y)":    math.Sinh(x) + math.Cosh(y) + math.Tanh(y),
		"exp(x) + expm1(y) + erf(x)":     math.Exp(x) + math.Expm1(y) + math.Erf(x),
		"ln(x) + log1p(x) + sqrt(x)":     math.Log(x) + math.Log1p(x) + math.Sqrt(x),
		"log2(8) + log10(x)":             3 + math.Log10(x),
		"sigmoid(y) + softplus(1000)":    1/(1+math.Exp(2)) + 1000,
		"smoothstep(x) + smoothstep(y)":  math.Exp(1 - 1/(x*(2-x))),
		"smoothstep(-y)":                 1,
		"x +\n\ty":                       x + y,
	} {
		assert.InDelta(t, want, at(parse(t, text), x, y), 1e-12, text)
	}
}

func TestUndefinedStaysUndefined(t *testing.T) {
	for _, text := range []string{
		"0*log(y)", "log(y) - log(y)", "x/x", "log(y)^0", "1^log(y)", "max(1, log(y))", "sign(log(y))",
		"log(y) > 0 ? 1 : 1", "!(log(y) < 0)", "log(y) != 0 or x == 0", "smoothstep(log(y))", "y^0.5",
	} {
		assert.True(t, math.IsNaN(at(parse(t, text), 0, -1)), text)
	}
}

func TestOutOfDomain(t *testing.T) {
	for text, want := range map[string]bool{
		"1 + sqrt(y)": true, "y^0.5": true, "log(y) > 0 ? 1 : 2": true, "x > 0 ? x/x : log(y)": true,
		"x/x": false, "x > 0 ? log(y) : x/x": false, "sqrt(x/x)": false, "log(x)": false,
	} {
		evaluator := formula.Compile(xy, parse(t, text)).NewEvaluator()
		evaluator.At(make([]float64, 1), []float64{0, -1})
		assert.Equal(t, want, evaluator.OutOfDomain(0), text)
	}
}

func TestBreakpoints(t *testing.T) {
	for text, want := range map[string][]float64{
		"abs(x - y) < 1 ? 0 : abs(x - y)": {3, 4, 2}, "max(0, 1 - x*y)": {1.0 / 3}, "smoothstep(x/2)": {0, 2},
		"abs(y) + x": {}, "x^2 < 1": {},
	} {
		got := []float64{}
		for _, point := range parse(t, text).Breakpoints("x") {
			got = append(got, at(point, math.NaN(), 3))
		}
		assert.ElementsMatch(t, want, got, text)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text    string
		column  int
		message string
	}{
		{"x + gian", 5, `unknown name "gian"; did you mean "gain"?`},
		{"θ² + velocity", 6, "the choices are gain, x, y, θ"},
		{"x²^3", 3, "ambiguous"},
		{"x² ³", 4, "ambiguous"},
		{"1 + sum(k, 1, 2, k)", 5, "only the bound"},
		{"2*tnah(x)", 3, `unknown function "tnah"; did you mean`},
		{"len(x)", 1, `unknown function "len"`},
		{"x(1 - y)", 1, "write a product as x*(...)"},
		{"exp + 1", 1, "exp is a function"},
		{"1 + 2x", 6, "write products with *"},
		{"2 x", 3, "is a * missing"},
		{"(x + 1)(y)", 8, "is a * missing"},
		{"(x + 1", 7, "ends too soon"},
		{"x + 1)", 6, `unexpected ")"`},
		{"x // 2", 3, "divide with /"},
		{"x ?? 2", 3, "not an operator"},
		{"x = 2", 3, "compare with =="},
		{"0,5*x", 2, "decimals with a point"},
		{"|x|", 1, "abs(x)"},
		{"x ? 1 : 2", 1, "want a comparison"},
		{"exp(x, y)", 1, "one argument, not 2"},
		{"pow(x)", 1, "2 arguments, not 1"},
		{"max(x)", 1, "two or more"},
		{"1e-999", 1, "too small"},
		{"1e999", 5, "too large"},
		{"mu*x", 1, "the choices are"},
		{"2*X", 3, `did you mean "x"?`},
		{"x + 'a'", 5, "not part of the formula language"},
		{"x @ y", 3, "unrecognized character"},
		{"let x = 1; x", 5, "already has a meaning"},
	} {
		_, err := formula.Parse(c.text, scope())
		var located *formula.Error
		if assert.ErrorAs(t, err, &located, c.text) {
			assert.Contains(t, located.Message, c.message, c.text)
			assert.Equal(t, c.column, located.Column, c.text)
		}
	}
}

func TestErrorMarksThePlace(t *testing.T) {
	_, err := formula.Parse("θ*gian", scope())
	assert.EqualError(t, err, "column 3: unknown name \"gian\"; did you mean \"gain\"?\n    θ*gian\n      ^")
}

func TestLimits(t *testing.T) {
	for text, message := range map[string]string{
		" ": "empty",
		strings.Repeat("x+", formula.MaxLength) + "x":  "the limit is 20000",
		strings.Repeat("x+", formula.MaxDepth) + "x":   "nested more than 1000 deep",
		strings.Repeat("(", formula.MaxLength-1) + "x": "nesting depth",
	} {
		_, err := formula.Parse(text, scope())
		assert.ErrorContains(t, err, message)
	}
	// Every level mentions the one inside it twice.
	chain := strings.Repeat("0<(", 100) + "x" + strings.Repeat(")<2", 100)
	assert.InDelta(t, 1, at(parse(t, chain), 1, 0), 0)
}

func TestParseCondition(t *testing.T) {
	e, err := formula.ParseCondition("x >= 2*y", scope())
	require.NoError(t, err)
	assert.Equal(t, formula.LessEq, e.Op())
	assert.Equal(t, []string{"y"}, e.Operands()[0].Variables())

	_, err = formula.ParseCondition("x + 1", scope())
	assert.ErrorContains(t, err, "want a comparison")
}

func TestParseCall(t *testing.T) {
	signatures := map[string]formula.Signature{"bernoulli": {Formulas: 1}, "normal": {Formulas: 2}, "shift": {Formulas: 1, Calls: 1}}
	call, err := formula.ParseCall("shift(1, normal(2*y, 1))", scope(), signatures)
	require.NoError(t, err)
	assert.Equal(t, "normal", call.Calls[0].Name)
	assert.InDelta(t, 6, at(call.Calls[0].Formulas[0], 0, 3), 0)

	for text, message := range map[string]string{
		"shift(1, y)": "want bernoulli(...) or normal(...)",
		"bernouli(y)": `did you mean "bernoulli"?`,
		"normal(y)":   "takes 2 arguments",
		"normal(":     "ends too soon",
	} {
		_, err := formula.ParseCall(text, scope(), signatures)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range append(smooth, "x > 0 and !(y <= 1) ? floor(x) : max(x, y, 0.1)", "let u = x²; u/θ", "2x", "((") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := formula.Parse(text, scope())
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		evaluator := formula.Compile(xy, e, e.Derivative("x").Derivative("y")).NewEvaluator()
		evaluator.At(make([]float64, 2), []float64{0.5, -1})
		evaluator.Block([][]float64{{0}, {0}}, [][]float64{{0.5}, {-1}})
	})
}

package formula_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// smooth holds formulas that are smooth near (0.3, 0.7), and use every operation.
var smooth = []string{
	"(x - 2*tanh(y))^2/2", "x*y/(1 + x^2) - x/3", "x^y + 2^x + x^2.5 + x^-3 + x^0 + x^5", "sqrt(x + y)*exp(-x*y)",
	"log(x)*log1p(x*y) + expm1(x^2)", "sin(x^2)*cos(x*y) + tan(x)", "atan(x/y) + asin(x) + erf(2*x)",
	"sigmoid(3*x - y)*softplus(-x*y)", "abs(x - y)^3 + sign(x)*x + floor(x + 2)*x", "min(x^2, y) + max(x^3, -y)",
	"x < y and !(x == 1) or y <= 0 ? x^3*y : -x", "smoothstep(x)*smoothstep(x*y + 0.5)", "-(-x*-y) - -x/-1 + y/x",
	"3/(1 + exp(x*y)) + log(1 + exp(-x)) + ((x - y^2) - x)",
}

func TestDerivativesMatchDifferences(t *testing.T) {
	for _, text := range smooth {
		e := parse(t, text)
		for order := 1; order <= 4; order++ {
			want := fd.Derivative(func(x float64) float64 { return at(e, x, 0.7) }, 0.3, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			e = e.Derivative("x")
			assert.InDelta(t, want, at(e, 0.3, 0.7), 1e-6*(1+math.Abs(want)), "%s, order %d", text, order)
		}
	}
}

func TestDerivativesAtAwkwardPoints(t *testing.T) {
	for _, c := range []struct {
		text    string
		order   int
		x, want float64
	}{
		{"sin(x^2)", 2, 0, 2},
		{"x^2", 1, 0, 0},
		{"x^3", 2, -1, -6},
		{"x + sqrt(y)", 1, 0, 1},
		{"x > 0 ? sqrt(x) : x", 1, -1, 1},
		{"smoothstep(x)", 1, 0, 0},
		{"smoothstep(x)", 2, 1e-300, 0},
		{"log(exp(x) + 1)", 1, 1000, 1},
		{"1/(1 + exp(-1000*x))", 2, -1, 0},
	} {
		e := parse(t, c.text)
		for range c.order {
			e = e.Derivative("x")
		}
		assert.InDelta(t, c.want, at(e, c.x, 0), 0, c.text)
	}
}

func TestJumpsStayVisible(t *testing.T) {
	// The value is the order of the first derivative that has an impulse.
	for text, want := range map[string]int{
		"x > 0 ? 1 : 2": 1, "sign(x)": 1, "floor(x)": 1, "(x > y)*3": 1,
		"abs(x)": 2, "max(x, 0)": 2, "min(x, y)": 2, "smoothstep(x)": 3,
		"y > 0 ? x : -x": 5, "abs(y)*x^2": 5,
	} {
		e := parse(t, text)
		for order := 1; order <= 4; order++ {
			e = e.Derivative("x")
			jumps := slices.ContainsFunc(formula.Compile(xy, e).Code, func(in formula.Instruction) bool { return in.Op == formula.Jump })
			assert.Equal(t, order >= want, jumps, "%s, order %d", text, order)
		}
	}
}

func TestConstantsAreNeverRounded(t *testing.T) {
	for text, want := range map[string]struct{ instructions, inexact int }{
		"0.5 + 3/4*2":               {1, 0},
		"θ":                         {1, 0},
		"gain":                      {1, 1},
		"-0.1":                      {1, 1},
		"1/3":                       {3, 0},
		"9007199254740993":          {1, 1},
		"1.00000000000000000001*x":  {3, 1},
		"0.1 - 0.10000000000000001": {3, 2},
	} {
		code := formula.Compile(xy, parse(t, text)).Code
		assert.Len(t, code, want.instructions, text)
		assert.Len(t, slices.DeleteFunc(code, func(in formula.Instruction) bool { return !in.Inexact }), want.inexact, text)
	}
}

func TestDerivativesStaySmall(t *testing.T) {
	e := parse(t, strings.Repeat("sin(x*", 400)+"y"+strings.Repeat(")", 400))
	size := len(formula.Compile(xy, e).Code)
	third := e.Derivative("x").Derivative("y").Derivative("x")
	assert.Less(t, len(formula.Compile(xy, third).Code), 30*size)

	assert.Len(t, formula.Compile(xy, parse(t, "(x - y)^2/2").Derivative("x")).Code, 3, "x - y")
	assert.True(t, parse(t, "exp(y)").Derivative("x").IsZero())
}

func TestSubstituteIsSimultaneous(t *testing.T) {
	swapped := parse(t, "x - 2*y + exp(1)").Substitute(formula.Scope{"x": formula.Variable("y"), "y": parse(t, "x^2")})
	assert.InDelta(t, 5-18+math.E, at(swapped, 3, 5), 1e-15)
	assert.Equal(t, xy, swapped.Variables())
}

func TestBlocksMatchPoints(t *testing.T) {
	special := []float64{0, 1, -1, 1e-9, 40, -40, 800, -800, math.Inf(1), math.Inf(-1), math.NaN()}
	x, y := make([]float64, 601), make([]float64, 601)
	for j := range x {
		x[j], y[j] = 2*math.Sin(float64(j)), 2*math.Cos(float64(3*j))
		if j < len(special)*len(special) {
			x[j], y[j] = special[j%len(special)], special[j/len(special)]
		}
	}
	for _, text := range append(smooth, "x", "3", "tanh(x)", "exp(x)", "log(x)", "sigmoid(x)", "softplus(x)", "smoothstep(x)", "x*x + x") {
		e := parse(t, text)
		evaluator := formula.Compile(xy, e, e.Derivative("x"), e).NewEvaluator()
		got, want := slices.Collect(slices.Chunk(make([]float64, 3*len(x)), len(x))), make([]float64, 3)
		evaluator.Block(got, [][]float64{x, y})
		for j := range x {
			evaluator.At(want, []float64{x[j], y[j]})
			for k, w := range want {
				if got[k][j] != w {
					assert.InDelta(t, w, got[k][j], 1e-12*(1+math.Abs(w)), "%s, output %d at (%g, %g)", text, k, x[j], y[j])
				}
			}
		}
	}
}

func TestBlockArithmeticRoundsAsPointsDo(t *testing.T) {
	x, y := floats.Span(make([]float64, 40), -1, 2), floats.Span(make([]float64, 40), 3, 0.1)
	for _, text := range []string{"0.1*x - 0.1*x", "0.3*x + 0.7*y", "0.3*x - 4*y", "2*x - y*0.3", "x - 3*y", "3*x + 1", "3*x*(3*x + y)"} {
		e, got := parse(t, text), make([]float64, len(x))
		formula.Compile(xy, e).NewEvaluator().Block([][]float64{got}, [][]float64{x, y})
		for j := range x {
			assert.InDelta(t, at(e, x[j], y[j]), got[j], 0, text)
		}
	}
}

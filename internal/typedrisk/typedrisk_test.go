package typedrisk_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
)

var line = [][2]float64{{-4, 4}}

// riskAt returns R and its derivatives in x and y.
func riskAt(m *typedrisk.Model, x, y float64) []float64 {
	inputs, values := slices.Concat(m.X, m.Y), make([]float64, 3)
	formulas := append([]*formula.Expr{m.Risk}, typedrisk.Gradient(m.Risk, inputs)...)
	formula.Compile(inputs, formulas...).NewEvaluator().At(values, []float64{x, y})
	return values
}

func TestExpectations(t *testing.T) {
	normal := distuv.UnitNormal
	// positivePart is E max(Z, 0) for Z ~ N(mean, 1).
	positivePart := func(mean float64) float64 { return mean*normal.CDF(mean) + normal.Prob(mean) }
	numerically := func(f func(float64) float64, cuts ...float64) (total float64) {
		for i, to := range cuts[1:] {
			total += quad.Fixed(func(z float64) float64 { return f(z) * normal.Prob(z) }, cuts[i], to, 500, nil, 0)
		}
		return total
	}
	for _, c := range []struct {
		loss, outcome string
		want          func(x, y float64) float64
	}{
		{"(x - z)^2/2", "bernoulli(1/(1 + exp(-4*y)))", func(x, y float64) float64 { return (x*x + (1-2*x)/(1+math.Exp(-4*y))) / 2 }},
		{"(x1 - z)^2/2", "normal(y1/2, 2)", func(x, y float64) float64 { return (x-y/2)*(x-y/2)/2 + 2 }},
		{"x*z", "mixture(1/4, normal(y, 1), bernoulli(0.2))", func(x, y float64) float64 { return x * (y/4 + 0.15) }},
		{"(x - z)^4", "normal(y, 0)", func(x, y float64) float64 { return math.Pow(x-y, 4) }},
		{"x*cos(z)", "normal(y, 1 + y^2/8)", func(x, y float64) float64 { return x * math.Cos(y) * math.Exp(-(1+y*y/8)*(1+y*y/8)/2) }},
		{"abs(x - z)", "normal(y, 1)", func(x, y float64) float64 { return positivePart(x-y) + positivePart(y-x) }},
		{"z > x", "normal(y, 1)", func(x, y float64) float64 { return normal.CDF(y - x) }},
		{"max(0, 1 - x*z)", "normal(y, 1)", func(x, y float64) float64 { return math.Abs(x) * positivePart((1-x*y)/math.Abs(x)) }},
		{"log(1 + exp(-x*z))", "normal(1 + y, 1)", func(x, y float64) float64 {
			return numerically(func(z float64) float64 { return math.Log1p(math.Exp(-x * (1 + y + z))) }, -12, 0, 12)
		}},
		{"abs(x - z) < 1 ? (x - z)^2/2 : abs(x - z) - 1/2", "normal(y, 1)", func(x, y float64) float64 {
			huber := func(z float64) float64 {
				r := math.Abs(x - y - z)
				return min(r, 1) * (r - min(r, 1)/2)
			}
			return numerically(huber, -12, x-y-1, x-y+1, 12)
		}},
	} {
		m, err := typedrisk.Parse(typedrisk.Definition{Loss: c.loss, Outcome: c.outcome, Domain: line})
		require.NoError(t, err, c.loss)
		for _, p := range [][2]float64{{0.3, 0.7}, {-3.9, -0.8}, {2, 2}} {
			const h = 1e-5
			x, y := p[0], p[1]
			got := riskAt(m, x, y)
			assert.InDelta(t, c.want(x, y), got[0], 1e-9, "%s at %v", c.loss, p)
			slopes := []float64{(c.want(x+h, y) - c.want(x-h, y)) / (2 * h), (c.want(x, y+h) - c.want(x, y-h)) / (2 * h)}
			assert.InDeltaSlice(t, slopes, got[1:], 1e-7, "%s at %v", c.loss, p)
		}
	}
}

func TestErrorsNameTheField(t *testing.T) {
	type definition = typedrisk.Definition
	for want, d := range map[string]definition{
		"domain: got 0 ranges":                      {Risk: "x", Domain: [][2]float64{}},
		"domain: got 33 ranges":                     {Risk: "x", Domain: make([][2]float64, 33)},
		"domain: range 1 is [1, -1]":                {Risk: "x", Domain: [][2]float64{{1, -1}}},
		"domain: range 1 is [0, +Inf]":              {Risk: "x", Domain: [][2]float64{{0, math.Inf(1)}}},
		"parameters.x2: this is the name of a":      {Risk: "x", Parameters: map[string]float64{"x2": 1}},
		"parameters.a-b: a name has letters":        {Risk: "x", Parameters: map[string]float64{"a-b": 1}},
		"parameters.a: got NaN":                     {Risk: "x", Parameters: map[string]float64{"a": math.NaN()}},
		"risk: the formula is empty":                {},
		"risk: give a risk, or":                     {Risk: "x", Loss: "x"},
		`risk: column 5: unknown name "z"`:          {Risk: "x - z"},
		"loss: a loss needs an outcome":             {Loss: "x"},
		"outcome: an outcome needs a loss":          {Outcome: "bernoulli(y)"},
		`loss: column 1: unknown name "y"`:          {Loss: "y", Outcome: "bernoulli(0.5)"},
		`outcome: column 11: unknown name "x"`:      {Loss: "x", Outcome: "bernoulli(x)"},
		"outcome: the probability is":               {Loss: "x", Outcome: "bernoulli(y)"},
		"outcome: the standard deviation is -4":     {Loss: "x", Outcome: "normal(0, y)"},
		"outcome: it has 8 mixtures":                {Loss: "x", Outcome: strings.Repeat("mixture(1, bernoulli(1), ", 8) + "bernoulli(1)" + strings.Repeat(")", 8)},
		"loss: its expectation is undefined":        {Loss: "x*log(z)", Outcome: "normal(y, 1)"},
		"loss: quadrature over the normal outcome ": {Loss: "z^2 > x", Outcome: "normal(y, 1)"},
	} {
		if d.Domain == nil {
			d.Domain = line
		}
		_, err := typedrisk.Parse(d)
		assert.ErrorContains(t, err, want)
	}
}

func TestDiagonal(t *testing.T) {
	m, err := typedrisk.Parse(typedrisk.Definition{
		Risk: "a*x1*y2", Parameters: map[string]float64{"a": 2}, Domain: slices.Repeat(line, 2),
	})
	require.NoError(t, err)
	var value [1]float64
	formula.Compile(m.X, m.Diagonal(m.Risk)).NewEvaluator().At(value[:], []float64{3, 5})
	assert.InDelta(t, 30, value[0], 0)
}

package region_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
)

var (
	names      = []string{"alpha", "kappa", "rho", "t", "eta"}
	parameters = []region.Parameter{
		{Name: "alpha", Min: region.Smallest, Max: region.Largest, Usual: [2]float64{0.1, 10}, Wide: [2]float64{1e-3, 1e3}},
		{Name: "kappa", Min: 1, Max: region.Largest, Usual: [2]float64{1, 30}, Wide: [2]float64{1, 1e6}},
		{Name: "rho", Max: region.Largest, Usual: [2]float64{0.01, 2}, Wide: [2]float64{1e-4, 30}},
		{Name: "t", Min: 1, Max: 1e6, Whole: true, Usual: [2]float64{1, 100}, Wide: [2]float64{1, 1e6}},
		{
			Name: "eta", Min: region.Smallest, Max: region.Largest, Usual: [2]float64{0.01, 2.5}, Wide: [2]float64{1e-5, 100},
			Unit: func(p []float64) float64 { return 1 / (p[0] * p[1]) },
		},
	}
)

func parse(t *testing.T, read func(string, formula.Scope) (*formula.Expr, error), text string) *formula.Expr {
	t.Helper()
	scope := formula.NewScope(names...)
	scope["L"] = formula.Apply(formula.Mul, scope["alpha"], scope["kappa"])
	e, err := read(text, scope)
	require.NoError(t, err)
	return e
}

// survey draws from a region, and returns the share of points that lie in it
// and the range that a formula takes on them.
func survey(t *testing.T, assumed, measured string) (inside, lo, hi float64) {
	t.Helper()
	const draws = 200
	condition := parse(t, formula.ParseCondition, assumed)
	family := check.Family[[]float64](region.New(parameters, []*formula.Expr{condition}).Draw)
	evaluator := formula.Compile(names, region.Tolerant(condition), parse(t, formula.Parse, measured)).NewEvaluator()
	lo, hi = math.Inf(1), math.Inf(-1)
	for seed := range uint64(draws) {
		var values [2]float64
		if evaluator.At(values[:], family.Example(seed)); values[0] == 1 {
			inside, lo, hi = inside+1, min(lo, values[1]), max(hi, values[1])
		}
	}
	return inside / draws, lo, hi
}

func TestDrawsFillTheRegionToItsEdges(t *testing.T) {
	for _, c := range []struct {
		assumed, measured string
		lo, hi, slack     float64
	}{
		{"rho <= 1", "rho", 0, 1, 0},
		{"0 < rho < 1", "rho", 0, 1, 2e-4},
		{"not (rho >= 0.5 or rho == 0)", "rho", 0, 0.5, 2e-4},
		{"eta <= 1/L", "eta*L", 0, 1, 2e-5},
		{"0.999999/L <= eta <= 1/L", "eta*L", 0.999999, 1, 1e-15},
		{"eta == 2/(alpha + L)", "eta*(alpha + L)", 2, 2, 1e-15},
		{"eta*L - 0.3 == 0", "eta*L", 0.3, 0.3, 1e-15},
		{"eta*L >= 0.7 and eta*L <= 0.7", "eta*L", 0.7, 0.7, 1e-15},
		{"abs(rho - 0.37) <= 1e-9", "rho", 0.37 - 1e-9, 0.37 + 1e-9, 1e-15},
		{"rho^2 - 0.6*rho + 0.089999 <= 0", "rho", 0.299, 0.301, 1e-12},
		{"1/(1 - 3*rho) >= 1000 and rho <= 0.3333", "rho", 0.333, 0.3333, 1e-15},
		{"sqrt(0.5 - rho) <= 0.01", "rho", 0.4999, 0.5, 1e-15},
		{"rho == 0.1 or 7 <= rho <= 8", "rho", 0.1, 8, 0},
		{"1e9 <= kappa <= 1e10 and L <= 1", "kappa", 1e9, 1e10, 0},
		{"0.99/alpha <= eta <= 1/L", "kappa", 1, 1 / 0.99, 1e-6},
		{"eta == 1/L and eta == 0.37/alpha", "kappa", 1 / 0.37, 1 / 0.37, 1e-12},
		{"eta == 1/sqrt(t) and 10 < t <= 50.5", "t", 11, 50, 0},
		{"(rho - 0.5)^2 + (kappa - 3)^2 + (alpha - 7)^2 <= 1e-8", "(rho - 0.5)*1e4", -1, 1, 0.3},
	} {
		t.Run(c.assumed, func(t *testing.T) {
			inside, lo, hi := survey(t, c.assumed, c.measured)
			assert.InDelta(t, 1, inside, 0)
			assert.InDelta(t, c.lo, lo, c.slack)
			assert.InDelta(t, c.hi, hi, c.slack)
		})
	}
}

func TestOpenSidesReachTheWideRange(t *testing.T) {
	_, lo, hi := survey(t, "rho > 1", "log10(kappa)")
	assert.InDelta(t, 0, lo, 1e-9)
	assert.InDelta(t, 6, hi, 1e-9)
}

func TestEmptyRegions(t *testing.T) {
	for _, assumed := range []string{"rho < 0", "L < alpha", "eta < 1/L and eta >= 1/L", "1 > 2", "2.2 < t < 2.8"} {
		inside, _, _ := survey(t, assumed, "0")
		assert.Zero(t, inside, assumed)
	}
}

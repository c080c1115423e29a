package region

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

const budget = 2e6

// fieldOf compiles a field of a, b and c, as far as it has components.
func fieldOf(t *testing.T, texts ...string) *enclose.Field {
	t.Helper()
	inputs, components := []string{"a", "b", "c"}[:len(texts)], make([]*formula.Expr, len(texts))
	for i, text := range texts {
		var err error
		components[i], err = formula.Parse(text, formula.NewScope(inputs...))
		require.NoError(t, err)
	}
	return enclose.Compile(inputs, components, formula.Number(0)).NewField()
}

func cube(dim int, half float64) interval.Box {
	return slices.Repeat(interval.Box{interval.Around(0, half)}, dim)
}

func TestStretchStopsAtWhatLiesPastTheDomain(t *testing.T) {
	field, domain := fieldOf(t, "a*(a - 1)*(a + 2)"), interval.Box{{Lo: -3, Hi: 0.5}}
	found, err := roots.Find(t.Context(), field, domain, budget)
	require.NoError(t, err)
	stretch, err := OnLine(t.Context(), field, found, found.Roots[1], domain, budget)
	require.NoError(t, err)
	assert.True(t, stretch.Interval.Within(interval.Interval{Lo: -2 + 1e-9, Hi: 0.5}) && stretch.Interval.Width() > 2.4999, stretch)
	assert.True(t, 0.9999 < stretch.Radius && stretch.Radius < 1, stretch)
}

func TestGlobalNeedsTheWholeSpace(t *testing.T) {
	assert.True(t, Global(fieldOf(t, "10*b - a", "-b"), cube(2, 0), cube(2, 1)))
	assert.False(t, Global(fieldOf(t, "a^3/1e100 - a", "-b"), cube(2, 0), cube(2, 1)))
}

// In each case, the nearest start that is lost lies at distance 1.
func TestEllipsoidsApproachTheEdge(t *testing.T) {
	for _, field := range [][]string{
		{"a^3 - a", "-b"},
		{"(a^2 + b^2 - 1)*a - b", "(a^2 + b^2 - 1)*b + a"},
		{"a^2 - a", "4*a - b"},
		{"a/(a - 1)", "-b", "-2*c"},
	} {
		e, err := Around(t.Context(), fieldOf(t, field...), cube(len(field), 0), cube(len(field), 2), budget)
		require.NoError(t, err)
		assert.True(t, 0.8 < e.Radius() && e.Radius() < 1, "%v: radius %v", field, e.Radius())
	}
}

// Hints prove nothing, so even ones that send every start to the attractor must do no harm.
func TestCellsIgnoreFalseHints(t *testing.T) {
	field, domain := fieldOf(t, "2*a^2*b - a", "-b"), cube(2, 3) // the basin is ab < 1
	e, err := Around(t.Context(), field, cube(2, 0), domain, budget)
	require.NoError(t, err)
	grid, err := Grow(t.Context(), field, []*Ellipsoid{e}, domain, func(starts [][]float64) (hints []Hint, _ error) {
		for _, x := range starts {
			hints = append(hints, Hint{Time: math.Hypot(x[0], x[1])})
		}
		return hints, nil
	}, 5*budget)
	require.NoError(t, err)
	for _, cell := range grid.Cells()[0] {
		require.Less(t, cell[0].Mul(cell[1]).Hi, 1.0, cell)
	}
	assert.True(t, e.Radius() < grid.Radius(0) && grid.Radius(0) < math.Sqrt2, "%v, then %v", e.Radius(), grid.Radius(0))
}

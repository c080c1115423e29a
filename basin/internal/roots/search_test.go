package roots

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// find searches [−2, 2] in each coordinate, for a field of a and, in the plane, b.
func find(t *testing.T, budget int, field ...string) Result {
	t.Helper()
	inputs := []string{"a", "b"}[:len(field)]
	components, domain := make([]*formula.Expr, len(field)), make(interval.Box, len(field))
	for i, text := range field {
		var err error
		components[i], err = formula.Parse(text, formula.NewScope(inputs...))
		require.NoError(t, err)
		domain[i] = interval.Around(0, 2)
	}
	found, err := Find(t.Context(), enclose.Compile(inputs, components, formula.Number(0)).NewField(), domain, budget)
	require.NoError(t, err)
	return found
}

func TestRootsOnTheLine(t *testing.T) {
	type root struct {
		x         float64
		stability Stability
		doubt     Reason
	}
	for field, want := range map[string][]root{
		"2 - a^2":               {{-math.Sqrt2, Unstable, ""}, {math.Sqrt2, Attracting, ""}},
		"(a - 1)^2 - 2^-60":     {{1 - 0x1p-30, Attracting, ""}, {1 + 0x1p-30, Unstable, ""}},
		"a < 0 ? -a : -2*a":     {{0, Attracting, ""}},
		"(a - 1)^3":             {{1, Unstable, Degenerate}},
		"-sign(a - 0.5)":        {{0.5, Attracting, Jump}},
		"-(a + 2)^3":            {{-2, Attracting, Degenerate}},
		"a - 2":                 {{2, Unstable, ""}},
		"(a - 1)^2 + 1e-30":     nil,
		"a < 0.5 ? -1 : 1":      nil,
		"-1/(a - 0.5)":          nil,
		"-(a + 2)*sqrt(a + 2)":  nil, // nothing is known left of the edge
		"-sign(a + 2)/(a + 2)":  nil,
		"(a - 0.3)^2*(a^2 + 1)": nil,
	} {
		found := find(t, 1e6, field)
		require.Len(t, found.Roots, len(want), field)
		for i, got := range found.Roots {
			assert.True(t, got.Box[0].Contains(want[i].x) && got.Box[0].Width() < 1e-9, "%s: %v", field, got.Box)
			assert.Equal(t, want[i], root{want[i].x, got.Stability, got.Doubt}, field)
		}
	}
}

func TestStabilityInThePlane(t *testing.T) {
	for field, want := range map[[2]string]Stability{
		{"b - a/100", "-a"}:    Attracting,
		{"1e3*b - a", "-b"}:    Attracting, // although distances grow at first
		{"b + a/100", "-a"}:    Unstable,
		{"a", "-b"}:            Unstable,
		{"b", "-a"}:            Undetermined,
		{"b - a^3", "-a"}:      Undetermined,
		{"abs(a)/2 - a", "-b"}: Attracting,
	} {
		found := find(t, 1e6, field[:]...)
		require.Len(t, found.Roots, 1, field)
		assert.Empty(t, found.Undecided, field)
		assert.Equal(t, want, found.Roots[0].Stability, field)
	}
}

// At any budget, an equilibrium is either found or lies in an undecided part.
func TestNothingIsLost(t *testing.T) {
	for budget := 1; budget < 3e6; budget *= 4 {
		found := find(t, budget, "sin(20*a)", "sin(20*b)")
		for k := range 25 * 25 {
			x := interval.Box{interval.Around(float64(k%25-12)*math.Pi/20, 1e-12), interval.Around(float64(k/25-12)*math.Pi/20, 1e-12)}
			accounted := false
			for _, root := range found.Roots {
				accounted = accounted || !root.Box.Disjoint(x)
			}
			for _, part := range found.Undecided {
				accounted = accounted || !part.Box.Disjoint(x)
			}
			require.True(t, accounted, "budget %d loses %v", budget, x)
		}
	}
}

func TestCurvesBecomeAFewParts(t *testing.T) {
	for field, want := range map[[2]string]Reason{
		{"a^2 + b^2 - 1", "a*(a^2 + b^2 - 1)"}: Exhausted,
		{"1/(a^2 + b^2 - 1)", "1"}:             Undefined,
	} {
		found := find(t, 3e6, field[:]...)
		require.Len(t, found.Undecided, 1, field)
		assert.Equal(t, want, found.Undecided[0].Reason)
		assert.True(t, interval.Box{interval.Around(0, 1), interval.Around(0, 1)}.Within(found.Undecided[0].Box))
	}
}

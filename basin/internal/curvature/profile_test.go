package curvature

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// The minimizer is (3, −7), and u and v are the offsets from it.
func TestConstantsOfKnownRisks(t *testing.T) {
	const u, v, radius = "(a - 3)", "(b + 7)", 0.5
	for name, test := range map[string]struct {
		risk, g1, g2 string
		want         [6]float64 // c1 to c4, ε and δ
	}{
		"a turned bowl, far above zero": {"1e6 + " + u + "^2 + " + u + "*" + v + " + " + v + "^2", "0.3*" + v, "0", [6]float64{0.5, 1.5, 1, 3, 0.3, 0}},
		"extremes on the rim":           {"(" + u + "^2 + " + v + "^2)/2 + " + u + "^4", u + "^2", "0", [6]float64{0.5, 0.75, 1, 2, 0.5, 0}},
		"an offset":                     {u + "^2 + " + v + "^2", "0", "2 + " + v + "/4", [6]float64{1, 1, 2, 2, 0.25, 2}},
	} {
		inputs := []string{"a", "b"}
		parse := func(text string) *formula.Expr {
			e, err := formula.Parse(text, formula.NewScope(inputs...))
			require.NoError(t, err)
			return e
		}
		landscape := NewLandscape(inputs, parse(test.risk), []*formula.Expr{parse(test.g1), parse(test.g2)})
		profile, err := NewProfile(t.Context(), landscape, []float64{3, -7}, 1, Landmarks{Points: [][]float64{{3.1, -7}}, Critical: 0.9})
		require.NoError(t, err)
		c := profile.Constants(radius)
		assert.InDeltaSlice(t, test.want[:], []float64{c.C1, c.C2, c.C3, c.C4, c.Epsilon, c.Delta2}, 1e-6, name)
		assert.Zero(t, profile.Constants(math.Nextafter(0.9, 1)).C3, "a ball that holds another critical point")
	}
}

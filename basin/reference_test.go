package basin_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/sharedtest"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

type referenceExample struct {
	Equilibria []struct {
		X          float64
		Attracting bool
	} `json:"rgd_equilibria"`
	Critical []struct {
		X    float64
		Kind string
	} `json:"pr_critical_points"`
	Constants []struct {
		Minimizer float64                                            `json:"x_star"`
		ByRadius  []struct{ R, C1, C2, C3, C4, Eps, Delta2 float64 } `json:"by_radius"`
	}
}

func adversarial(sign string) symbolic.Definition {
	return symbolic.Definition{
		Loss: "softplus(-x*z)", Outcome: "mixture(exp(-y^2/4), normal(1 " + sign + " y/0.4, 1), normal(1, 1))",
		Domain: basin.Box{{-10, 10}},
	}
}

func TestAgainstReference(t *testing.T) {
	data := sharedtest.Read(t, "reference/attraction.json")
	var reference map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &reference))
	for name, model := range map[string]symbolic.Definition{
		"bernoulli": bernoulli, "adversarial_printed": adversarial("+"), "adversarial_flipped": adversarial("-"),
	} {
		t.Run(name, func(t *testing.T) {
			var want referenceExample
			require.NoError(t, json.Unmarshal(reference[name], &want))
			s := system(t, model)
			tolerance := map[basin.Evidence]float64{basin.Proved: 1e-10, basin.Numeric: 1e-8}[s.Evidence()]
			near := func(want, got float64, what ...any) {
				assert.InDelta(t, want, got, tolerance*max(1, math.Abs(want)), what)
			}
			rests, err := s.Equilibria(t.Context(), flow.RGD)
			require.NoError(t, err)
			critical, err := s.Equilibria(t.Context(), flow.PRM)
			require.NoError(t, err)
			assert.Empty(t, append(rests.Undecided, critical.Undecided...))
			require.Len(t, rests.Points, len(want.Equilibria))
			for i, e := range want.Equilibria {
				near(e.X, rests.Points[i].X[0])
				assert.Equal(t, e.Attracting, rests.Points[i].Stability == basin.Attracting)
			}
			require.Len(t, critical.Points, len(want.Critical))
			for i, e := range want.Critical {
				near(e.X, critical.Points[i].X[0])
				assert.Equal(t, e.Kind == "min", critical.Points[i].Stability == basin.Attracting)
			}
			for _, about := range want.Constants {
				var radii []float64
				for _, c := range about.ByRadius {
					radii = append(radii, c.R)
				}
				got, err := s.Constants(t.Context(), []float64{about.Minimizer}, radii)
				require.NoError(t, err)
				for i, c := range about.ByRadius {
					g := got[i]
					for k, pair := range [][2]float64{
						{c.C1, float64(g.C1)}, {c.C2, float64(g.C2)}, {c.C3, float64(g.C3)}, {c.C4, float64(g.C4)},
						{c.Eps, float64(g.Epsilon)}, {c.Delta2, float64(g.Delta)},
					} {
						near(pair[0], pair[1], about.Minimizer, c.R, k)
					}
				}
			}
		})
	}
}

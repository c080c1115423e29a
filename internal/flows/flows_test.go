package flows

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const examples = 300

func TestRisksHaveTheGradientsOfTheirValues(t *testing.T) {
	type instance struct {
		risk  flow.Risk
		ball  Ball
		start Arrow
	}
	for name, family := range map[string]check.Family[instance]{
		"landscape": func(d *check.Draw) instance { l := Landscapes(d); return instance{l.Risk(), l.Ball, l.Start} },
		"pair":      func(d *check.Draw) instance { p := Pairs(d); return instance{p.Risk(), p.Ball, p.Start} },
		"aligned":   func(d *check.Draw) instance { a := AlignedSurfaces(d); return instance{a.Risk(), a.Ball, a.Start} },
		"shift":     func(d *check.Draw) instance { s := Shifts(d); return instance{s.Risk(), s.Ball, s.Start} },
		"update":    func(d *check.Draw) instance { u := Updates(d); return instance{u.Risk(), u.Ball, u.Start} },
	} {
		for seed := range uint64(examples) {
			in := family.Example(seed)
			in.start.Length = in.ball.Radius * (0.3 + float64(seed%2)) // inside the ball and outside
			x, dim := in.start.From(in.ball.Center), in.risk.Dim()
			got := make([]float64, 2*dim)
			in.risk.Gradient(got[:dim], x)
			in.risk.Perturbation(got[dim:], x)
			want := fd.Gradient(nil, func(v []float64) float64 { return in.risk.Value(v[:dim], v[dim:]) },
				slices.Concat(x, x), &fd.Settings{Formula: fd.Central, Step: 1e-6 * in.ball.Radius})
			require.InDeltaSlice(t, want, got, 1e-5*floats.Norm(got, 2), "%s, seed %d", name, seed)
		}
	}
}

func TestFamiliesMeetTheirHypotheses(t *testing.T) {
	for seed := range uint64(examples) {
		tuned := TunedLandscapes(attraction.DeltaLimit).Example(seed)
		_, err := attraction.Theorem1(tuned.Constants(), tuned.Theta, tuned.Start.Length)
		require.NoError(t, err)
		_, err = attraction.SharpTheorem1(tuned.Constants(), tuned.Start.Length)
		require.NoError(t, err, "the hypotheses of Theorem 1 imply those of the sharper bound")

		sharp := check.Family[Landscape](SharpLandscapes).Example(seed)
		_, err = attraction.SharpTheorem1(sharp.Constants(), sharp.Start.Length)
		require.NoError(t, err)

		mild := check.Family[Shift](MildShifts).Example(seed)
		_, err = attraction.Corollary1(mild.Constants(), 1, mild.Start.Length)
		require.NoError(t, err)

		even := check.Family[Shift](EvenShifts).Example(seed)
		_, err = even.Constants().RiskRange(even.Start.Length)
		require.NoError(t, err)

		stable := check.Family[Shift](StableShifts).Example(seed)
		require.True(t, stable.Stable())
		gradient := make([]float64, len(stable.Center))
		stable.Risk().Gradient(gradient, stable.Center)
		require.Zero(t, floats.Norm(gradient, 2))
	}
}

func TestAlignedPerturbationsAreAligned(t *testing.T) {
	for seed := range uint64(examples) {
		a := check.Family[Aligned](AlignedSurfaces).Example(seed)
		require.NoError(t, attraction.Theorem2(a.Neighborhood()))
		x, gradient, perturbation := a.Start.From(a.Center), make([]float64, len(a.Center)), make([]float64, len(a.Center))
		a.Risk().Gradient(gradient, x)
		a.Risk().Perturbation(perturbation, x)
		require.GreaterOrEqual(t, attraction.Alignment(gradient, perturbation), -check.Rounding(floats.Dot(gradient, gradient)))
	}
	require.Error(t, attraction.Theorem2(Aligned{Surface: Surface{Ball: Ball{[]float64{0}, 1}, Curvatures: []float64{1}}, Boost: -1}.Neighborhood()))
}

func TestUpdatesAreMonotone(t *testing.T) {
	for seed := range uint64(examples) {
		u := check.Family[Update](Updates).Example(seed)
		x, gradient := u.Start.From(u.Center), make([]float64, len(u.Center))
		u.Risk().Gradient(gradient, x)
		floats.Sub(x, u.Center)
		m, s := u.Constants(), floats.Norm(x, 2)
		require.GreaterOrEqual(t, floats.Dot(gradient, x), m.Modulus*s*s*(1-1e-12))
		require.LessOrEqual(t, floats.Norm(gradient, 2), m.Lipschitz*s*(1+1e-12))
	}
}

func TestLandscapesCoverTheirRange(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(examples) {
		l := TunedLandscapes(attraction.DeltaLimit).Example(seed)
		c := l.Constants()
		for feature, present := range map[string]bool{
			"one dimension": len(l.Center) == 1, "eight dimensions": len(l.Center) == 8,
			"spiral": l.Spiral != nil, "averaged wave": l.Averaged, "slack": l.Slack > 0, "inward": l.Inward,
			"small c4": c.C4 < 0.1, "large c4": c.C4 > 10, "large kappa": c.Kappa() > 3,
		} {
			seen[feature] = seen[feature] || present
		}
	}
	for feature, present := range seen {
		assert.True(t, present, feature)
	}
}

func TestSpiralLeadsAwayAtFirst(t *testing.T) {
	spiral := Pair{Surface: Surface{Ball: Ball{[]float64{0, 0}, 3}, Spiral: &Spiral{Scale: 1, Depth: 0.8, Twist: 6}}}
	trajectory, err := flow.Flow{Risk: spiral.Risk()}.Trajectory(t.Context(), []float64{math.Cos(1), math.Sin(1)}, 0.588)
	require.NoError(t, err)
	assert.InDelta(t, 1.3859, floats.Norm(trajectory.End(), 2), 1e-4)
	assert.True(t, math.IsInf(spiral.Lipschitz(), 1))
}

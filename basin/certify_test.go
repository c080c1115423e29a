package basin_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// Each interval must lie in the true basin and cover all but a millionth of it.
func TestIntervalsFillTheirBasins(t *testing.T) {
	const boundary = 0.227360015245305
	narrow := 1.2345 - 1e-7*math.Sqrt(math.Log(3/1.2345))
	for name, test := range map[string]struct {
		model  symbolic.Definition
		basins basin.Box
	}{
		"bernoulli":           {bernoulli, basin.Box{{-2, boundary}, {boundary, 3}}},
		"a bump 1e-7 wide":    {line("3*exp(-((y - 1.2345)/1e-7)^2) - y", -3, 3), basin.Box{{-3, narrow}, {narrow, 3}}},
		"steep response":      {line("1/(1 + exp(-1e5*(y - 0.5))) - y", -1, 2), basin.Box{{-1, 0.5}, {0.5, 2}}},
		"tiny and far":        {line("1e-9*sin(1e3*(y - 1e4))", 1e4-0.005, 1e4+0.005), basin.Box{{1e4 - 0.005, 1e4}, {1e4, 1e4 + 0.005}}},
		"pole":                {line("0.01/(y - 1) - y", -3, 3), basin.Box{{-3, 1}, {1, 3}}},
		"bounded pole":        {line("-y*(2 + tanh(1/(y - 1)))", -3, 3), basin.Box{{-3, 1}}},
		"jump away":           {line("y < 1 ? -y : 2 - y", -3, 3), basin.Box{{-3, 1}, {1, 3}}},
		"harmless jump":       {line("y < 1 ? -y : -2*y", -3, 3), basin.Box{{-3, 3}}},
		"reversed sliver":     {line("abs(y - 1) < 1e-9 ? 0 : -y", -3, 3), basin.Box{{-3, 1 - 1e-9}}},
		"one-sided rest":      {line("-y*(y - 1)^2", -3, 3), basin.Box{{-3, 1}}},
		"flat bottom":         {line("-(y^3 - 3*y^2 + 3*y - 1)", -3, 3), basin.Box{{-3, 3}}},
		"kink at the minimum": {symbolic.Definition{Risk: "abs(x - 0.3)", Domain: basin.Box{{-3, 3}}}, basin.Box{{-3, 3}}},
		"half undefined":      {symbolic.Definition{Risk: "x - log(x)", Domain: basin.Box{{-3, 3}}}, basin.Box{{0, 3}}},
		"on the edge":         {line("y^2 - y", 0, 0.5), basin.Box{{0, 0.5}}},
		"flat on the edge":    {line("-y^3", 0, 1), basin.Box{{0, 1}}},
		"kink on the edge":    {line("-sign(y - 0.3)", -1, 0.3), basin.Box{{-1, 0.3}}},
		"leaves by the edge":  {line("-y^2", 0, 1), nil},
		"into a pole":         {line("-1/y", -1, 1), nil},
		"no equilibrium":      {line("1 + y^2", -1, 1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			attractors := certify(t, system(t, test.model))
			require.Len(t, attractors, len(test.basins))
			for k, a := range attractors {
				want, got := test.basins[k], *a.Interval
				assert.True(t, want[0] <= got[0] && got[1] <= want[1], "%v is not within %v", got, want)
				assert.InEpsilon(t, want[1]-want[0], got[1]-got[0], 1e-6)
				assert.True(t, a.Contains(got[:1]))
			}
		})
	}
}

func TestRadiusLooksPastTheDomain(t *testing.T) {
	unit := bernoulli
	unit.Domain = basin.Box{{0, 1}}
	attractors := certify(t, system(t, unit))
	require.Len(t, attractors, 2)
	assert.InDelta(t, 0.22736, float64(attractors[0].Radius), 1e-6)
	assert.InDelta(t, 0.77264, float64(attractors[1].Radius), 1e-6)

	// The repeller at 1 lies outside the domain, and still limits the ball.
	radius := float64(certify(t, system(t, line("y^2 - y", -3, 0.5)))[0].Radius)
	assert.True(t, 0.999 < radius && radius < 1, radius)
}

func TestPlanarRegions(t *testing.T) {
	for name, test := range map[string]struct {
		model         symbolic.Definition
		least, radius float64
		inBasin       func(x1, x2 float64) bool
	}{
		"ring": {ring, 0.99, 1, func(x1, x2 float64) bool { return math.Hypot(x1, x2) < 1 }},
		"hahn": {hahn, 1.3, math.Sqrt2, func(x1, x2 float64) bool { return x1*x2 < 1 }},
		"kink through the attractor": {
			planar("y1 < 0 ? -2*y1 : y1^2 - y1", "abs(y1) - y2", 2), 0.97, 1, func(x1, _ float64) bool { return x1 < 1 },
		},
		"wall of poles": {planar("-y1/(1 - y1)", "-y2", 2), 0.97, 1, func(x1, _ float64) bool { return x1 < 1 }},
		"jump away":     {planar("y1 < 1 ? -y1 : 1", "-y2", 2), 0.97, 1, func(x1, _ float64) bool { return x1 < 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			s := system(t, test.model)
			s.Effort = 0.3
			attractors := certify(t, s)
			require.Len(t, attractors, 1)
			a := attractors[0]
			assert.True(t, test.least <= float64(a.Radius) && float64(a.Radius) < test.radius, "radius %v", a.Radius)
			require.NotEmpty(t, a.Cells)
			for _, cell := range a.Cells {
				for corner := range 4 {
					require.True(t, test.inBasin(cell[0][corner/2], cell[1][corner%2]), "cell %v", cell)
				}
			}
			for _, angle := range floats.Span(make([]float64, 2000), 0, 2*math.Pi) {
				x := a.Ellipsoid.Surface([]float64{math.Cos(angle), math.Sin(angle)})
				require.True(t, test.inBasin(x[0], x[1]), "edge %v", x)
			}
		})
	}
}

// Duffing's lightly damped wells admit only small ellipses, so cells must do the work.
func TestCellsFollowASpiral(t *testing.T) {
	duffing := planar("y2", "y1 - y1^3 - y2/4", 2)
	attractors := certify(t, system(t, duffing))
	require.Len(t, attractors, 2)
	assert.Greater(t, float64(attractors[1].Radius), 0.5)

	observed, err := system(t, duffing).Observe(t.Context(), flow.RGD, attractors, 48)
	require.NoError(t, err)
	certified := 0
	for i, fate := range observed.Fates {
		x := observed.Start(duffing.Domain, i)
		require.False(t, attractors[1-fate].Contains(x), x)
		if attractors[fate].Contains(x) {
			certified++
		}
	}
	assert.Greater(t, float64(certified), 0.7*float64(len(observed.Fates)))
}

// A spot a thousandth wide, where the flow turns outward, holds an attractor of its own.
func TestNarrowWellInThePlaneIsLeftOut(t *testing.T) {
	s := system(t, planar("-y1 + 2*exp(-((y1 - 1)^2 + y2^2)*1e6)", "-y2", 2))
	s.Effort = 0.3
	attractors := certify(t, s)
	require.Len(t, attractors, 2)
	assert.False(t, attractors[0].Contains(attractors[1].X))
	assert.False(t, attractors[0].Contains([]float64{1.5, 0}), "this start flows into the well")
	assert.Greater(t, float64(attractors[0].Radius), 0.97)
}

func TestBadScalingCostsNoCoverage(t *testing.T) {
	s := system(t, symbolic.Definition{
		Risk:   "(x1 - 2000*tanh(y1/1000))^2/2 + (x2 - 1e-7*y1)^2/2",
		Domain: basin.Box{{-4000, 4000}, {-0.004, 0.004}},
	})
	s.Effort = 0.3
	attractors := certify(t, s)
	require.Len(t, attractors, 2)
	assert.True(t, attractors[1].Contains([]float64{200, -0.0039}) && attractors[1].Contains([]float64{3990, 0.0039}))
	assert.False(t, attractors[1].Contains([]float64{-1, 0}))
}

func TestFourDimensions(t *testing.T) {
	// The basin of the origin is the unit ball.
	const square = "(y1^2 + y2^2 + y3^2 + y4^2)"
	s := system(t, symbolic.Definition{
		Risk: "((x1 - y1*" + square + " + y2)^2 + (x2 - y2*" + square + " - y1)^2 + " +
			"(x3 - y3*" + square + " + y4)^2 + (x4 - y4*" + square + " - y3)^2)/2",
		Domain: basin.Box{{-2, 2}, {-2, 2}, {-2, 2}, {-2, 2}},
	})
	s.Effort = 0.1
	attractors := certify(t, s)
	require.Len(t, attractors, 1)
	assert.True(t, 0.5 < attractors[0].Radius && attractors[0].Radius < 1, attractors[0].Radius)
}

func TestWhatCannotBeDecidedIsSaid(t *testing.T) {
	for name, test := range map[string]struct {
		model  symbolic.Definition
		point  []float64
		reason string
	}{
		"all at rest":          {line("0", -1, 1), []float64{0.3}, "flat"},
		"underflow":            {line("-y*exp(-y^2)", -100, 100), []float64{50}, "flat"},
		"pole":                 {line("1/(y - 0.3)", -1, 1), []float64{0.3}, "pole"},
		"jump":                 {line("sign(y - 0.3)", -1, 1), []float64{0.3}, "jump"},
		"circle of equilibria": {planar("y1*(1 - y1^2 - y2^2)", "y2*(1 - y1^2 - y2^2)", 2), []float64{0.6, 0.8}, "budget"},
		"flat in the plane":    {planar("-y1^3", "-y2", 1), []float64{0, 0}, "flat"},
		"kink in the plane":    {planar("-sign(y1)", "-y2", 1), []float64{0, 0}, "jump"},
	} {
		t.Run(name, func(t *testing.T) {
			s := system(t, test.model)
			s.Effort = 0.2
			found, err := s.Equilibria(t.Context(), flow.RGD)
			require.NoError(t, err)
			require.NotEmpty(t, found.Undecided)
			last := found.Undecided[len(found.Undecided)-1]
			assert.True(t, last.Box.Contains(test.point), last.Box)
			assert.Contains(t, last.Reason, test.reason)
			for _, a := range certify(t, s) {
				assert.False(t, a.Contains(test.point))
			}
		})
	}
}

func TestNoBudgetGivesNoCertificate(t *testing.T) {
	s := system(t, line("-y - y^5 + y^3", -3, 4))
	s.Effort = 1e-12
	attractors := certify(t, s)
	require.Len(t, attractors, 1, "Newton's method still finds it")
	assert.False(t, attractors[0].Radius.Defined())
	assert.NotEmpty(t, attractors[0].Unknown)
}

func TestStability(t *testing.T) {
	for want, models := range map[basin.Stability][]symbolic.Definition{
		basin.Attracting:   {planar("100*y2 - y1", "-y2", 1), planar("y2 - 1e-6*y1", "-y1 - 1e-6*y2", 1)},
		basin.Unstable:     {planar("y1", "-y2", 1), planar("y1 + y2", "y2 - y1", 1), planar("y1", "y2", 1)},
		basin.Undetermined: {planar("y2 - y1^3", "-y1 - y2^3", 0.5)},
	} {
		for _, model := range models {
			found, err := system(t, model).Equilibria(t.Context(), flow.RGD)
			require.NoError(t, err)
			require.Len(t, found.Points, 1, model.Risk)
			assert.Equal(t, want, found.Points[0].Stability, model.Risk)
		}
	}
}

func TestQuadraticProblems(t *testing.T) {
	shifted := func(rho float64, regularizer sim.Regularizer) sim.Problem {
		p := sim.ChasingTheMean(rho)
		location := p.Map.(sim.Location)
		location.Mean = []float64{300, 300}
		p.Map, p.Regularizer = location, regularizer
		return p
	}
	for _, test := range []struct {
		problem sim.Problem
		want    []float64 // nil if nothing attracts
	}{
		{shifted(0.5, nil), []float64{600, 600}},
		{shifted(1.25, nil), nil},
		{shifted(1, nil), nil},
		{shifted(1.25, sim.Penalty{Ridge: 1, Origin: []float64{-100, -100}}), []float64{1000, 1000}},
	} {
		s, err := basin.New(test.problem, nil)
		require.NoError(t, err)
		s.Effort = 0.1
		attractors := certify(t, s)
		if test.want == nil {
			assert.Empty(t, attractors)
			continue
		}
		require.Len(t, attractors, 1)
		assert.InDeltaSlice(t, test.want, attractors[0].X, 1e-9)
		assert.True(t, attractors[0].Global)
	}
	_, err := basin.New(shifted(0.5, sim.Penalty{L1: 1}), nil)
	require.ErrorIs(t, err, basin.ErrUnsupported)
	_, err = basin.New(sim.Problem{Loss: sim.Logistic{}, Map: sim.Echo{Dim: 1}}, nil)
	require.Error(t, err)
}

// A quadratic problem and the same problem as a formula take separate routes.
func TestQuadraticMatchesItsFormula(t *testing.T) {
	const z1, z2 = "(0.1 + 0.2*y2)", "(-0.1*y1)"
	const r1, r2 = "(x1 - " + z1 + ")", "(x2 - " + z2 + ")"
	loss := sim.Quadratic{Hessian: [][]float64{{2, 0.5}, {0.5, 3}}}
	assertMatchesFormula(t, loss, r1+"^2 + 0.5*"+r1+"*"+r2+" + 1.5*"+r2+"^2 + 3")
	loss.Coupling, loss.OutcomeHessian, loss.OutcomeSlope = [][]float64{{1, 2}, {0, 1}}, [][]float64{{4, 0}, {0, 0}}, []float64{0, 3}
	assertMatchesFormula(t, loss, "x1^2 + 0.5*x1*x2 + 1.5*x2^2 - x1*("+z1+" + 2*"+z2+") - x2*"+z2+" + 2*"+z1+"^2 + 2 + 3*"+z2)
}

func assertMatchesFormula(t *testing.T, loss sim.Quadratic, risk string) {
	s, err := basin.New(sim.Problem{
		Loss:        loss,
		Map:         sim.Location{Mean: []float64{0.1, 0}, Feedback: [][]float64{{0, 0.2}, {-0.1, 0}}, Scale: [][]float64{{1}, {1}}},
		Regularizer: sim.Penalty{Ridge: 0.5},
	}, nil)
	require.NoError(t, err)
	typed := system(t, symbolic.Definition{Risk: risk + " + (x1^2 + x2^2)/4", Domain: s.Domain()})
	for _, kind := range []flow.Kind{flow.RGD, flow.PRM} {
		var figures [2][]float64
		for i, s := range []*basin.System{s, typed} {
			update := &basin.Update{Step: 0.1, Deviation: 1, Steps: 5, Replicas: 10}
			r, err := basin.Analyze(t.Context(), s, basin.Options{Flow: kind, Resolution: 8, Update: update})
			require.NoError(t, err)
			m := r.Minimizers[0]
			figures[i] = append(r.Attractors[0].X, m.X[0], m.X[1], float64(m.Risk), float64(m.Sharp.Rate), float64(m.AlignedRadius))
			assert.Equal(t, map[int]float64{0: 1}, r.Observed.Fates.Shares())
			assert.Zero(t, r.Escapes[0].Left)
		}
		assert.InDeltaSlice(t, figures[1], figures[0], 1e-7)
	}
}

func TestRidgeJoinsATypedRisk(t *testing.T) {
	model, err := symbolic.New(symbolic.Definition{Loss: "(x - z)^2/2", Outcome: "bernoulli(0.5)", Domain: basin.Box{{-1, 1}}})
	require.NoError(t, err)
	problem := model.Problem()
	problem.Regularizer = sim.Penalty{Ridge: 1}
	s, err := basin.New(problem, model)
	require.NoError(t, err)
	assert.Equal(t, []float64{0.25}, certify(t, s)[0].X)
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := basin.Analyze(ctx, system(t, hahn), basin.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkCertify(b *testing.B) {
	for name, model := range map[string]symbolic.Definition{"bernoulli": bernoulli, "ring": ring, "hahn": hahn} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				certify(b, system(b, model))
			}
		})
	}
}

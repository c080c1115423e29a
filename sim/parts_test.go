package sim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// finiteProblems returns each loss on a map with finite support.
func (m maker) finiteProblems() []sim.Problem {
	location := sim.Location{Mean: m.vector(1), Feedback: m.rows(m.dim, 0.05), Scale: m.rows(m.dim, 0.3), Noise: sim.Rademacher{}}
	reweighted := sim.Reweighted{
		Atoms: m.rows(3, 1), From: []float64{0.5, 0.5, 0}, To: []float64{0.1, 0.2, 0.7},
		Share: sim.Ramp{Offset: 0.5, Slope: m.vector(0.05)},
	}
	if m.dim > 3 {
		location.Noise = sim.Discrete{Atoms: m.rows(3, 1), Weights: []float64{0.2, 0.3, 0.5}}
	}
	smooth := m.nonQuadratic(1, 3, 10)
	return []sim.Problem{
		{Loss: m.quadratic(1, 3), Map: location},
		{Loss: m.quadratic(1, 3), Map: reweighted},
		{Loss: smooth, Map: location},
		{Loss: smooth, Map: reweighted},
		{Loss: sim.Logistic{Ridge: 1}, Map: m.strategic(5, 0.1)},
		{Loss: sim.Logistic{Ridge: 1, FreeIntercept: true}, Map: m.strategic(40, 0.1)},
		{Loss: sim.Logistic{Ridge: 1, FreeIntercept: true}, Map: m.strategic(300, 0.3).ByScore(m.IntN(2))},
	}
}

func TestClosedFormsEqualSumsOverTheSupport(t *testing.T) {
	for seed := range 30 {
		m := newMaker(seed)
		for _, p := range m.finiteProblems() {
			closed, err := p.Population()
			require.NoError(t, err)
			sum, err := plain(p).Population()
			require.NoError(t, err)
			x, base, y := m.vector(1), m.vector(1), m.vector(1)
			assert.InEpsilon(t, sum.Value(x, y), closed.Value(x, y), 1e-12)

			g := make([]float64, m.dim)
			closed.Gradient(g, x, y)
			slope := fd.Gradient(nil, func(x []float64) float64 { return sum.Value(x, y) }, x, &fd.Settings{Formula: fd.Central})
			assert.InDeltaSlice(t, slope, g, 1e-6)

			want, got := make([]float64, m.dim*m.dim), make([]float64, m.dim*m.dim)
			sim.Hessian(want, sum, x, y)
			sim.Hessian(got, closed, x, y)
			assert.InDeltaSlice(t, want, got, 1e-6)

			r := sim.Penalty{L1: 0.3, Ridge: 0.2, Origin: m.vector(1)}
			p.Regularizer = r
			for _, q := range []sim.Problem{p, plain(p)} {
				difference, err := q.Difference()
				require.NoError(t, err)
				assert.InDelta(t, sum.Value(x, y)+r.Value(x)-sum.Value(base, y)-r.Value(base), difference(x, base, y), 1e-11)
			}
		}
	}
}

func TestGapIsTheDifferenceOfObjectives(t *testing.T) {
	for seed := range 100 {
		m := newMaker(seed)
		p, equilibrium := m.planted(0.5, 10, 1)
		gap, err := p.Gap(equilibrium)
		require.NoError(t, err)
		risk, err := p.Population()
		require.NoError(t, err)
		objective := func(x []float64) float64 { return risk.Value(x, equilibrium) + p.Regularizer.Value(x) }
		x := m.vector(3)
		if !p.Regularizer.(sim.Penalty).Contains(x) {
			assert.True(t, math.IsInf(gap(x), 1))
		}
		p.Prox(x, 0)
		assert.InDelta(t, objective(x)-objective(equilibrium), gap(x), 1e-12*objective(x))
	}
}

func TestGapKeepsItsDigitsNearTheEquilibrium(t *testing.T) {
	for seed := range 10 {
		m := newMaker(seed)
		for _, p := range m.finiteProblems() {
			equilibrium, err := p.Equilibrium(t.Context(), nil)
			require.NoError(t, err)
			x, h := slices.Clone(equilibrium), make([]float64, m.dim*m.dim)
			x[0] += 1e-9
			risk, _ := p.Population()
			sim.Hessian(h, risk, equilibrium, equilibrium)
			want := h[0] * (x[0] - equilibrium[0]) * (x[0] - equilibrium[0]) / 2
			for tolerance, q := range map[float64]sim.Problem{1e-7: p, 1e-4: {Loss: plainLoss{p.Loss}, Map: p.Map}} {
				gap, err := q.Gap(equilibrium)
				require.NoError(t, err)
				assert.InEpsilon(t, want, gap(x), tolerance, "%T", p.Loss)
			}
		}
	}
}

func TestTheResponseIsAppliedOnce(t *testing.T) {
	risk, err := scalarProblem(1, 0.5).Population()
	require.NoError(t, err)
	assert.InDelta(t, 0.125, risk.Value([]float64{1}, []float64{1}), 0)
	sensitivity := make([]float64, 1)
	sim.Sensitivity(sensitivity, risk, []float64{1}, []float64{1})
	assert.InDelta(t, -0.5, sensitivity[0], 1e-9)
}

func TestNoiseFollowsItsDistribution(t *testing.T) {
	const n = 100_000
	for _, test := range []struct {
		noise sim.Noise
		cdf   func(float64) float64
	}{
		{sim.Gaussian{}, distuv.UnitNormal.CDF},
		{sim.Uniform{}, distuv.Uniform{Min: -math.Sqrt(3), Max: math.Sqrt(3)}.CDF},
		{sim.Laplace{}, distuv.Laplace{Scale: 1 / math.Sqrt2}.CDF},
		{sim.Student{Degrees: 3}, distuv.StudentsT{Sigma: math.Sqrt(1.0 / 3), Nu: 3}.CDF},
		{sim.Rademacher{}, func(v float64) float64 { return distuv.Bernoulli{P: 0.5}.CDF((v + 1) / 2) }},
		{
			sim.Discrete{Atoms: [][]float64{{0}, {9}, {1}}, Weights: []float64{0.75, 0, 0.25}},
			func(v float64) float64 { return distuv.Bernoulli{P: 0.25}.CDF(v + 0.25) },
		},
	} {
		draws := make([]float64, n)
		test.noise.Fill(draws, n, sim.NewStream(1, 2))
		slices.Sort(draws)
		for v := -4.05; v < 4; v += 0.1 {
			// By the Dvoretzky–Kiefer–Wolfowitz inequality, 0.01 has probability 4e-9.
			assert.InDelta(t, test.cdf(v), stat.CDF(v, stat.Empirical, draws, nil), 0.01, "%T at %g", test.noise, v)
		}
	}
}

func TestScalarMaps(t *testing.T) {
	line := sim.ResponseFunc(func(y []float64) float64 { return y[0] })
	half := sim.ResponseFunc(func([]float64) float64 { return 0.5 })
	loss := sim.Quadratic{Hessian: [][]float64{{2}}}
	for _, test := range []struct {
		m        sim.Map
		variance float64
	}{
		{sim.Bernoulli{Probability: line}, 0.21},
		{sim.Bernoulli{Probability: sim.Ramp{Slope: []float64{1}}}, 0.21},
		{sim.Normal{Mean: line, Deviation: half}, 0.25},
		{sim.Reweighted{Atoms: [][]float64{{0}, {1}}, From: []float64{1, 0}, To: []float64{0, 1}, Share: line}, 0.21},
		{sim.Echo{Dim: 1}, 0},
	} {
		p, y := sim.Problem{Loss: loss, Map: test.m}, []float64{0.3}
		require.NoError(t, p.Validate())
		risk, err := p.Population()
		require.NoError(t, err)
		assert.InDelta(t, 0.49+test.variance, risk.Value([]float64{1}, y), 1e-15)

		draws, stream := make([]float64, 20_000), sim.NewStream(3, 0)
		for i := range draws {
			test.m.Sample(draws[i:i+1], y, stream)
		}
		mean, variance := stat.MeanVariance(draws, nil)
		assert.InDeltaSlice(t, []float64{0.3, test.variance}, []float64{mean, variance}, 0.02, "%T", test.m)
	}

	z := make([]float64, 1)
	sim.Bernoulli{Probability: line}.Sample(z, []float64{1.5}, sim.NewStream(0, 0))
	assert.True(t, math.IsNaN(z[0]), "a probability of 1.5")
}

func TestW1(t *testing.T) {
	a, b := []float64{1, 0}, []float64{0, 0}
	first := sim.ResponseFunc(func(y []float64) float64 { return y[0] })
	one := sim.ResponseFunc(func([]float64) float64 { return 1 })
	data, err := sim.NewStrategic([][]float64{{1, 2}}, []float64{1}, []float64{3, 1})
	require.NoError(t, err)
	// Moving the nearest pair first costs 1 + 5; the best plan costs 2 + 2.
	crossing := sim.Reweighted{
		Atoms: [][]float64{{2}, {5}, {3}, {0}}, From: []float64{0.5, 0.5, 0, 0}, To: []float64{0, 0, 0.5, 0.5}, Share: first,
	}
	assert.InDeltaSlice(t,
		[]float64{0.25, 1, 1, 1, math.Sqrt(2 / math.Pi), 3, 2},
		[]float64{
			sim.ChasingTheMean(0.25).Map.(sim.Location).W1(a, b), sim.Echo{Dim: 2}.W1(a, b), sim.Bernoulli{Probability: first}.W1(a, b),
			sim.Normal{Mean: first, Deviation: one}.W1(a, b), sim.Normal{Mean: one, Deviation: first}.W1(a, b),
			data.W1(a, b), crossing.W1(a, b),
		}, 1e-15)
}

func TestConstants(t *testing.T) {
	got, err := sim.ChasingTheMean(0.25).Constants()
	require.NoError(t, err)
	assert.Equal(t, theory.ChasingTheMean(0.25), got)

	singular := sim.ChasingTheMean(0.25)
	singular.Loss = sim.Quadratic{Hessian: [][]float64{{0.1, 0.3}, {0.3, 0.9}}}
	got, err = singular.Constants()
	require.NoError(t, err)
	require.ErrorContains(t, got.Validate(), "alpha")

	data, err := sim.NewStrategic([][]float64{{3, 4}}, []float64{1}, []float64{0.5, 0})
	require.NoError(t, err)
	p := sim.Problem{Loss: sim.Logistic{Ridge: 1}, Map: data}
	_, err = p.Constants()
	require.ErrorContains(t, err, "a box or ball")
	p.Regularizer = sim.Penalty{Radius: 2, Ridge: 0.1}
	got, err = p.Constants()
	require.NoError(t, err)
	assert.Equal(t, theory.Constants{Alpha: 1, L: 10, GammaBeta: 2, Sigma2: 36, Lambda: 0.1}, got)
	p.Loss = sim.Logistic{Ridge: 1, FreeIntercept: true}
	got, err = p.Constants()
	require.NoError(t, err)
	require.ErrorContains(t, got.Validate(), "alpha")

	_, err = plain(p).Constants()
	require.ErrorIs(t, err, theory.ErrHypothesis)
}

func TestConstantsBoundTheGradients(t *testing.T) {
	for seed := range 50 {
		m := newMaker(seed)
		for _, p := range m.finiteProblems() {
			p.Regularizer = sim.Penalty{Radius: 2}
			c, err := p.Constants()
			require.NoError(t, err)
			risk, _ := p.Population()
			x, y := m.vector(1), m.vector(1)
			p.Prox(x, 1)
			p.Prox(y, 1)
			gradient := func(f sim.Loss, x, z []float64) []float64 {
				g := make([]float64, m.dim)
				f.Gradient(g, x, z)
				return g
			}
			g, apart := gradient(risk, x, y), floats.Distance(x, y, 2)
			variance := 0.0
			for _, atom := range p.Map.(sim.FiniteMap).Support(y) {
				d := floats.Distance(gradient(p.Loss, x, atom.Outcome), g, 2)
				variance += atom.Probability * d * d
			}
			const rounding = 1e-12
			assert.LessOrEqual(t, variance, c.Sigma2+rounding)
			assert.LessOrEqual(t, floats.Distance(g, gradient(risk, x, x), 2), c.GammaBeta*apart+rounding)
			assert.LessOrEqual(t, floats.Distance(g, gradient(risk, y, y), 2), c.L*apart+rounding)
			assert.GreaterOrEqual(t, floats.Distance(g, gradient(risk, y, y), 2), c.Alpha*apart-rounding)
		}
	}
}

func TestRoot(t *testing.T) {
	for _, covariance := range [][][]float64{{{0}}, {{1, 1}, {1, 1}}, {{0, 0}, {0, 4}}, {{1e-20, 0.5}, {0.5, 1e20}}} {
		scale, err := sim.Root(covariance)
		require.NoError(t, err)
		for i, row := range (sim.Location{Feedback: covariance, Scale: scale}).CovarianceAt(nil) {
			for j, v := range row {
				assert.InDelta(t, covariance[i][j], v, 1e-15*covariance[i][j])
			}
		}
	}
	for _, covariance := range [][][]float64{{{-1}}, {{1, 2}, {2, 1}}, {{0, 1}, {1, 0}}, {{1, 0}, {0.5, 1}}, {{math.NaN()}}} {
		_, err := sim.Root(covariance)
		assert.ErrorContains(t, err, "the covariance")
	}
}

package sim_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const instances = 1500

func TestProxIsOptimal(t *testing.T) {
	for seed := range instances {
		m := newMaker(seed)
		scale, eta := m.decades(-4, 4), m.decades(-2, 2)
		r, v := m.penalty(scale, 1), m.vector(3*scale)
		x := slices.Clone(v)
		r.Prox(x, eta)
		objective := func(y []float64) float64 { return r.Value(y) + math.Pow(floats.Distance(y, v, 2), 2)/(2*eta) }
		require.True(t, r.Contains(x), "seed %d", seed)
		for range 10 {
			rival := m.vector(scale * m.decades(-4, 0))
			floats.Add(rival, x)
			r.Prox(rival, 0)
			require.LessOrEqual(t, objective(x), objective(rival)*(1+1e-11), "seed %d", seed)
		}
	}
}

func TestSolversFindPlantedEquilibria(t *testing.T) {
	seeds := []int{5104, 8236, 44457, 57342} // Newton's method alone fails on these
	for seed := range instances {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		m := newMaker(seed)
		rho, kappa, scale := 0.99*m.Float64(), m.decades(0, 6), m.decades(-4, 4)
		p, want := m.planted(rho, kappa, scale)
		tolerance := 1e-13 * kappa * (scale + floats.Norm(want, 2))

		found, err := p.Equilibrium(t.Context(), m.vector(10*scale))
		require.NoError(t, err, "seed %d", seed)
		require.InDeltaSlice(t, want, found, tolerance/(1-rho), "seed %d", seed)
		residual, err := p.Residual(found)
		require.NoError(t, err)
		require.LessOrEqual(t, residual, tolerance, "seed %d", seed)

		// Retraining for the equilibrium's distribution, from far away, returns to it.
		from := sim.State{X: m.vector(10 * scale), Deployed: want}
		retrained, err := sim.Step(p, sim.Inexact{Inner: sim.RepeatedMinimization{}}, from, nil, 0)
		require.NoError(t, err, "seed %d", seed)
		require.InDeltaSlice(t, want, retrained.X, tolerance, "seed %d", seed)
	}
}

func TestEquilibriumNeedNotAttract(t *testing.T) {
	for seed := range instances / 5 {
		m := newMaker(seed)
		p, want := m.planted(1.5+3*m.Float64(), m.decades(0, 2), 1)
		if _, quadratic := p.Loss.(sim.Quadratic); !quadratic || !p.Regularizer.(sim.Penalty).Linear() {
			continue // there may be several
		}
		found, err := p.Equilibrium(t.Context(), nil)
		require.NoError(t, err, "seed %d", seed)
		require.InDeltaSlice(t, want, found, 1e-9, "seed %d", seed)
	}
}

func TestStrategicSolversLeaveNoGradient(t *testing.T) {
	for seed := range instances / 10 {
		m := newMaker(seed)
		loss := sim.Logistic{Ridge: m.decades(-4, 0)}
		p := sim.Problem{Loss: loss, Map: m.strategic(1+m.IntN(600), m.decades(-2, 2)), Regularizer: m.penalty(1, loss.Ridge)}
		sum, err := plain(p).Population()
		require.NoError(t, err)
		requireOptimal := func(x, y []float64) {
			moved := make([]float64, m.dim)
			sum.Gradient(moved, x, y)
			floats.SubTo(moved, x, moved)
			p.Prox(moved, 1)
			require.InDeltaSlice(t, x, moved, 1e-10, "seed %d", seed)
		}
		y := m.vector(1)
		retrained, err := p.Retrain(t.Context(), y)
		require.NoError(t, err, "seed %d", seed)
		requireOptimal(retrained, y)
		equilibrium, err := p.Equilibrium(t.Context(), nil)
		require.NoError(t, err, "seed %d", seed)
		requireOptimal(equilibrium, equilibrium)
	}
}

func TestRetraining(t *testing.T) {
	box := sim.Penalty{Lower: []float64{-5}, Upper: []float64{5}}
	for name, test := range map[string]struct {
		loss       lossFunc
		from, want float64
	}{
		"inside the box": {func(x, _ float64) (float64, float64) { return (x - 1) * (x - 1) / 2, x - 1 }, 0, 1},
		"linear":         {func(x, _ float64) (float64, float64) { return x, 1 }, 0, -5},
		"constant":       {func(_, _ float64) (float64, float64) { return 1, 0 }, 2, 2},
		"flat minimum":   {func(x, _ float64) (float64, float64) { return math.Pow(x-1, 4), 4 * (x - 1) * (x - 1) * (x - 1) }, 3, 1},
		"flat at zero":   {func(x, _ float64) (float64, float64) { return math.Pow(x, 4), 4 * x * x * x }, 3, 0},
		"concave start":  {func(x, _ float64) (float64, float64) { return math.Cos(x), -math.Sin(x) }, 0.1, math.Pi},
		"partial domain": {func(x, _ float64) (float64, float64) { return x - 2*math.Sqrt(x), 1 - 1/math.Sqrt(x) }, 4.5, 1},
	} {
		got, err := sim.Problem{Loss: test.loss, Map: sim.Echo{Dim: 1}, Regularizer: box}.Retrain(t.Context(), []float64{test.from})
		require.NoError(t, err, name)
		assert.InDelta(t, test.want, got[0], 1e-6, name)
	}
}

func TestSolversAdmitFailure(t *testing.T) {
	_, err := scalarProblem(1, 1).Equilibrium(t.Context(), nil)
	require.ErrorIs(t, err, sim.ErrNoConvergence, "the mean runs away")
	_, err = scalarProblem(1e-3, 1).Equilibrium(t.Context(), []float64{0.3})
	require.ErrorIs(t, err, sim.ErrNoConvergence, "the mean creeps away")

	separable, err := sim.NewStrategic([][]float64{{1}, {-1}}, []float64{1, -1}, []float64{0})
	require.NoError(t, err)
	for name, p := range map[string]sim.Problem{
		"separable data": {Loss: sim.Logistic{}, Map: separable},
		"unbounded":      {Loss: lossFunc(func(x, _ float64) (float64, float64) { return x, 1 }), Map: sim.Echo{Dim: 1}},
		"concave":        {Loss: sim.Quadratic{Hessian: [][]float64{{-1}}}, Map: scalarProblem(0, 0).Map},
		"undefined":      {Loss: lossFunc(func(_, _ float64) (float64, float64) { return 0, math.NaN() }), Map: sim.Echo{Dim: 1}},
	} {
		_, err := p.Retrain(t.Context(), []float64{1})
		require.ErrorIs(t, err, sim.ErrNoConvergence, name)
	}

	_, err = sim.Problem{Loss: plainLoss{sim.ChasingTheMean(0).Loss}, Map: sim.ChasingTheMean(0).Map}.Retrain(t.Context(), []float64{1, 1})
	require.ErrorIs(t, err, theory.ErrHypothesis, "no population risk")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = scalarProblem(1, 0.5).Equilibrium(ctx, nil)
	require.ErrorIs(t, err, context.Canceled)
}

func TestRoundingInLargeTermsDoesNotHideTheOrigin(t *testing.T) {
	for seed := range 100 {
		m := newMaker(seed)
		scale, origin := m.decades(-3, 3), make([]float64, m.dim)
		loss, mean := m.nonQuadratic(1, m.decades(0, 4), scale), make([]float64, m.dim)
		loss.Gradient(mean, origin, origin)
		p := sim.Problem{Loss: loss, Map: sim.Location{Mean: mean, Feedback: m.orthogonal().Scaled(0.5).ToRows()}}
		start := m.vector(scale)
		for _, from := range [][]float64{nil, start} {
			found, err := p.Equilibrium(t.Context(), from)
			require.NoError(t, err, "seed %d", seed)
			require.InDeltaSlice(t, origin, found, 1e-13*loss.L*scale, "seed %d", seed)
		}
		last := simulate(t, sim.Run{Problem: p, Method: sim.ProxPoint{}, Schedule: sim.Constant(10), Start: start, Steps: 100, Mean: true}).Last()
		require.InDeltaSlice(t, origin, last.Mean, 1e-13*loss.L*scale, "seed %d", seed)
	}
}

func TestNoFalseEquilibriumFarAway(t *testing.T) {
	for seed := range 300 {
		m := newMaker(seed)
		p := sim.ChasingTheMean(1)
		p.Loss = sim.Quadratic{Hessian: [][]float64{{m.decades(-1, 1), 0.05}, {0.05, 1}}}
		p.Map = sim.Location{Mean: []float64{m.decades(-3, 3), 0}, Feedback: [][]float64{{0, 1}, {1, 0}}}
		found, err := p.Equilibrium(t.Context(), []float64{m.NormFloat64(), m.NormFloat64()})
		require.ErrorIs(t, err, sim.ErrNoConvergence, "seed %d found %v", seed, found)
	}
}

func TestEveryPointOfALineOfEquilibriaIsOne(t *testing.T) {
	found, err := sim.ChasingTheMean(1).Equilibrium(t.Context(), []float64{3, -1})
	require.NoError(t, err)
	assert.InDelta(t, found[0], found[1], 1e-12)
}

// softDistance is 0.042x² + 10√(1 + (x − z)²).
type softDistance struct{}

func (softDistance) Value(x, z []float64) float64 {
	return 0.042*x[0]*x[0] + 10*math.Hypot(1, x[0]-z[0])
}

func (softDistance) Gradient(g, x, z []float64) {
	g[0] = 0.084*x[0] + 10*(x[0]-z[0])/math.Hypot(1, x[0]-z[0])
}

// Retraining speeds up on its way to this equilibrium, and the solution that
// starts with no feedback ends in a fold.
func TestEquilibriumBeyondABottleneck(t *testing.T) {
	p := sim.Problem{Loss: softDistance{}, Map: sim.Location{
		Mean: []float64{-3}, Feedback: [][]float64{{2}}, Scale: [][]float64{{7}}, Noise: sim.Rademacher{},
	}}
	x, err := p.Equilibrium(t.Context(), nil)
	require.NoError(t, err)
	retrained, err := p.Retrain(t.Context(), x)
	require.NoError(t, err)
	assert.InEpsilon(t, x[0], retrained[0], 1e-10)
}

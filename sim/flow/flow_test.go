package flow_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// bowl is R = (|x|² + |y|²)/2 in the plane: RGD decays at rate 1, PRM at rate 2.
type bowl struct{}

func (bowl) Dim() int                      { return 2 }
func (bowl) Value(x, y []float64) float64  { return (vec.Dot(x, x) + vec.Dot(y, y)) / 2 }
func (bowl) Gradient(dst, x []float64)     { copy(dst, x) }
func (bowl) Perturbation(dst, x []float64) { copy(dst, x) }

type blockBowl struct{ bowl }

func (blockBowl) Gradient(_, _ []float64) { panic("the block form must be preferred") }

func (blockBowl) Velocity(kind flow.Kind) func(dst, x []float64) {
	return func(dst, x []float64) { vec.Scale(dst, -1-float64(kind), x) }
}

func ring(n int) (starts [][]float64) {
	for i := range n {
		starts = append(starts, []float64{float64(i) * math.Cos(float64(i)), math.Sin(float64(i))})
	}
	return starts
}

func TestDenseOutput(t *testing.T) {
	for kind, rate := range map[flow.Kind]float64{flow.RGD: 1, flow.PRM: 2} {
		trajectory, err := flow.Flow{Risk: bowl{}, Kind: kind}.Trajectory(t.Context(), []float64{3, -7}, 2)
		require.NoError(t, err)
		assert.InDelta(t, 2, trajectory.Duration(), 0)
		x := make([]float64, 2)
		for _, time := range []float64{0, 0.123, 1.7, 2} {
			trajectory.At(x, time)
			decay := math.Exp(-rate * time)
			assert.InEpsilonSlice(t, []float64{3 * decay, -7 * decay}, x, 1e-7, "%v", kind)
		}
	}
}

func TestEndsDoNotDependOnWorkersOrBlocks(t *testing.T) {
	starts := ring(700)
	want, err := flow.Flow{Risk: bowl{}, Kind: flow.PRM, Workers: 1}.Ends(t.Context(), starts, 1)
	require.NoError(t, err)
	assert.InEpsilon(t, starts[699][0]*math.Exp(-2), want[699].X[0], 1e-7)
	got, err := flow.Flow{Risk: blockBowl{}, Kind: flow.PRM, Workers: 3}.Ends(t.Context(), starts, 1)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestEarlyEnds(t *testing.T) {
	near := func(x []float64) bool { return math.Abs(x[0]) < 1 }
	ends, err := flow.Flow{Risk: bowl{}, Until: near, MaxSteps: 50}.Ends(t.Context(), [][]float64{{0.5, 0}, {3, 0}, {1e30, 0}}, 1e300)
	require.NoError(t, err)
	assert.Equal(t, flow.End{X: []float64{0.5, 0}}, ends[0])
	assert.InDelta(t, math.Log(3), ends[1].Time, 0.2)
	require.ErrorIs(t, ends[2].Err, flow.ErrBudget)

	part, err := flow.Flow{Risk: bowl{}, MaxSteps: 3}.Trajectory(t.Context(), []float64{1, 1}, 100)
	require.ErrorIs(t, err, flow.ErrBudget)
	assert.Len(t, part.Times(), 4)
}

func TestBadInput(t *testing.T) {
	for want, tc := range map[string]struct {
		flow    flow.Flow
		start   []float64
		horizon float64
	}{
		"a risk":                {flow.Flow{}, []float64{1}, 1},
		"unknown flow Kind(7)":  {flow.Flow{Risk: bowl{}, Kind: 7}, []float64{1, 1}, 1},
		"but the risk has 2":    {flow.Flow{Risk: bowl{}}, []float64{1}, 1},
		"[1 NaN] is not finite": {flow.Flow{Risk: bowl{}}, []float64{1, math.NaN()}, 1},
		"1 scales for 2":        {flow.Flow{Risk: bowl{}, Scales: []float64{1}}, []float64{1, 1}, 1},
		"horizon":               {flow.Flow{Risk: bowl{}}, []float64{1, 1}, -1},
	} {
		_, err := tc.flow.Trajectory(t.Context(), tc.start, tc.horizon)
		require.ErrorContains(t, err, want)
		_, err = tc.flow.Ends(t.Context(), [][]float64{tc.start}, tc.horizon)
		require.ErrorContains(t, err, want)
	}
	for want, descent := range map[string]flow.Descent{
		"a risk":          {Step: 1},
		"the step":        {Risk: bowl{}},
		"the deviation":   {Risk: bowl{}, Step: 1, Deviation: math.NaN()},
		"number of steps": {Risk: bowl{}, Step: 1},
	} {
		_, err := descent.Ends(t.Context(), ring(1), -1)
		require.ErrorContains(t, err, want)
	}
}

func TestCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stop := func([]float64) bool { cancel(); return false }
	_, err := flow.Descent{Risk: bowl{}, Step: 0.1, Until: stop}.Ends(ctx, ring(300), math.MaxInt)
	require.ErrorIs(t, err, context.Canceled)
	_, err = flow.Flow{Risk: bowl{}}.Ends(ctx, ring(300), 1)
	require.ErrorIs(t, err, context.Canceled)
}

func TestExamplesHaveTheGradientsOfTheirValues(t *testing.T) {
	settings := &fd.Settings{Formula: fd.Central, Step: 1e-6}
	for _, risk := range []flow.Risk{flow.Bernoulli{}, flow.Adversarial{}, flow.Adversarial{Flipped: true}} {
		// At ±1 the adversarial example changes its quadrature rule.
		for _, at := range []float64{-40, -1, 0, 1e-200, 0.05, 0.6, 1, 3} {
			x, got := []float64{at}, make([]float64, 2)
			risk.Gradient(got[:1], x)
			risk.Perturbation(got[1:], x)
			want := fd.Gradient(nil, func(v []float64) float64 { return risk.Value(v[:1], v[1:]) }, []float64{at, at}, settings)
			assert.InDeltaSlice(t, want, got, 1e-6, "%#v at %g", risk, at)
		}
	}
}

func TestDescentHasItsStationaryVariance(t *testing.T) {
	const step, deviation = 0.5, 3
	descent := flow.Descent{Risk: bowl{}, Step: step, Deviation: deviation, Seed: 1, Workers: 1}
	starts := slices.Repeat([][]float64{{5, 5}}, 20_000)
	ends, err := descent.Ends(t.Context(), starts, 30)
	require.NoError(t, err)
	finals := make([]float64, len(ends))
	for i, end := range ends {
		finals[i] = end.X[1]
	}
	mean, variance := stat.MeanVariance(finals, nil)
	assert.InDelta(t, 0, mean, 0.07)
	assert.InEpsilon(t, step*deviation*deviation/(2-step), variance, 0.06)

	descent.Risk, descent.Workers = blockBowl{}, 3
	again, err := descent.Ends(t.Context(), starts, 30)
	require.NoError(t, err)
	assert.Equal(t, ends, again)
}

func TestDescentEndsEarly(t *testing.T) {
	descent := flow.Descent{Risk: bowl{}, Step: 3} // doubles |x| at each step
	ends, err := descent.Ends(t.Context(), [][]float64{{0, 0}, {0x1p1000, 0}}, 100)
	require.NoError(t, err)
	assert.Equal(t, flow.End{X: []float64{0, 0}, Time: 300}, ends[0])
	assert.Equal(t, flow.End{X: []float64{math.Inf(1), 0}, Time: 72, Err: flow.ErrBlowUp}, ends[1])

	descent.Until = func(x []float64) bool { return x[0] > 10 }
	ends, err = descent.Ends(t.Context(), [][]float64{{1, 0}}, 100)
	require.NoError(t, err)
	assert.Equal(t, flow.End{X: []float64{16, 0}, Time: 12}, ends[0])
}

func TestNoiseLeavesTheBernoulliBasin(t *testing.T) {
	example := flow.Bernoulli{}
	descent := flow.Descent{Risk: example, Step: 0.1, Noise: example.OneSample, Seed: 1}
	ends, err := descent.Ends(t.Context(), slices.Repeat([][]float64{{0.2}}, 5000), 300)
	require.NoError(t, err)
	escaped := slices.DeleteFunc(ends, func(end flow.End) bool { return end.X[0] < 0.5 })
	assert.InDelta(t, 0.21, float64(len(escaped))/5000, 0.03)
}

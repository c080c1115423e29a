package ode

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// spiral is r' = r(1 − r²) with unit angular speed.
func spiral(dst, x []float64) {
	n := len(x) / 2
	for j := range n {
		u, v := x[j], x[n+j]
		growth := 1 - u*u - v*v
		dst[j], dst[n+j] = growth*u-v, growth*v+u
	}
}

func exactSpiral(r0, t float64) []float64 {
	r := 1 / math.Sqrt(1+(1/(r0*r0)-1)*math.Exp(-2*t))
	return []float64{r * math.Cos(t), r * math.Sin(t)}
}

func scalar(f func(float64) float64) Field {
	return func(dst, x []float64) {
		for j, v := range x {
			dst[j] = f(v)
		}
	}
}

// A method of order p errs by h^(p+1) in one step.
func TestMeasuredOrder(t *testing.T) {
	errorAt := func(field Field, exact func(t float64) []float64, step, share float64) float64 {
		solution, err := Solve(t.Context(), field, exact(0), step, Options{Relative: 1, Absolute: 1, FirstStep: step})
		require.NoError(t, err)
		require.Len(t, solution.Times(), 2)
		x := exact(0)
		solution.At(x, share*step)
		return floats.Distance(x, exact(share*step), 2)
	}
	order := func(field Field, exact func(t float64) []float64, share float64) float64 {
		return math.Log2(errorAt(field, exact, 0.04, share)/errorAt(field, exact, 0.02, share)) - 1
	}
	decay := scalar(func(x float64) float64 { return -x })
	decayed := func(t float64) []float64 { return []float64{math.Exp(-t)} }
	assert.InDelta(t, 5, order(decay, decayed, 1), 0.1, "step")
	assert.InDelta(t, 4, order(decay, decayed, 0.3), 0.1, "interpolant")

	// The method's leading error term is so small that, on a nonlinear field, the
	// next one still shows at these steps and raises the measured order.
	spiraled := func(t float64) []float64 { return exactSpiral(0.5, t) }
	assert.Greater(t, order(spiral, spiraled, 1), 4.9, "step")
	assert.Greater(t, order(spiral, spiraled, 0.3), 3.9, "interpolant")
}

func TestErrorFollowsTolerance(t *testing.T) {
	var steps []float64
	for _, tolerance := range []float64{1e-6, 1e-11} {
		solution, err := Solve(t.Context(), spiral, []float64{2, 0}, 10, Options{Relative: tolerance, Absolute: tolerance / 100})
		require.NoError(t, err)
		x := make([]float64, 2)
		for _, time := range floats.Span(make([]float64, 333), 0, 10) {
			solution.At(x, time)
			require.InDeltaSlice(t, exactSpiral(2, time), x, 50*tolerance, "the errors of some 50 steps add up")
		}
		steps = append(steps, float64(len(solution.Times())))
	}
	assert.InEpsilon(t, 10, steps[1]/steps[0], 0.2, "five more digits cost ten times the steps")
}

func TestFailures(t *testing.T) {
	for _, tc := range []struct {
		name     string
		velocity func(float64) float64
		want     error
		time     float64
	}{
		{"pole", func(x float64) float64 { return x * x }, ErrBlowUp, 1},
		{"overflow", func(x float64) float64 { return 100 * x }, ErrBlowUp, 7.03},
		{"overflow at constant speed", func(float64) float64 { return 2e307 }, ErrBlowUp, 10},
		{"undefined at the start", func(x float64) float64 { return math.Sqrt(-x) }, ErrBlowUp, 0},
		{"undefined later", func(x float64) float64 { return 0*math.Sqrt(x) - 1 }, ErrBlowUp, 1},
		{"chatter", func(x float64) float64 { return -math.Copysign(1, x) }, ErrBudget, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			solution, err := Solve(t.Context(), scalar(tc.velocity), []float64{1}, 10, Options{MaxSteps: 20_000})
			require.ErrorIs(t, err, tc.want)
			assert.InDelta(t, tc.time, solution.End(), 0.01)
		})
	}
}

func TestNoScaleIsBuiltIn(t *testing.T) {
	// Powers of two change no rounding, so the steps must be exactly the same.
	const speed, size = 0x1p-70, 0x1p90
	plain, err := Solve(t.Context(), spiral, []float64{2, 0}, 3, Options{})
	require.NoError(t, err)
	stretched := func(dst, x []float64) {
		spiral(dst, []float64{x[0], x[1] / size})
		dst[0], dst[1] = dst[0]*speed, dst[1]*speed*size
	}
	scaled, err := Solve(t.Context(), stretched, []float64{2, 0}, 3/speed, Options{Scales: []float64{1, size}})
	require.NoError(t, err)
	floats.Scale(speed, scaled.Times())
	assert.Equal(t, plain.Times(), scaled.Times())
}

func TestZeroHorizon(t *testing.T) {
	solution, err := Solve(t.Context(), spiral, []float64{3, 4}, 0, Options{})
	require.NoError(t, err)
	assert.Equal(t, []float64{0}, solution.Times())
	assert.Equal(t, []float64{3, 4}, solution.Point(0))
	beyond := make([]float64, 2)
	solution.At(beyond, 1)
	assert.True(t, math.IsNaN(beyond[0]) && math.IsNaN(beyond[1]))
}

func TestBadOptions(t *testing.T) {
	for _, horizon := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := Solve(t.Context(), spiral, []float64{1, 0}, horizon, Options{})
		require.ErrorContains(t, err, "horizon")
	}
	err := Ends(t.Context(), spiral, nil, 1, Options{Relative: -1}, nil)
	require.ErrorContains(t, err, "not negative")
	err = Ends(t.Context(), spiral, nil, 1, Options{Scales: []float64{1, 0}}, nil)
	require.ErrorContains(t, err, "scales")
}

func TestLanesMatchSingleTrajectories(t *testing.T) {
	// Starts beyond 1 blow up, each at its own time, beside lanes that converge.
	field := func(dst, x []float64) {
		n := len(x) / 2
		for j := range n {
			dst[j], dst[n+j] = x[j]*(x[j]*x[j]-1), -x[n+j]*x[n+j]*x[n+j]
		}
	}
	options := Options{Relative: 1e-5, Until: func(x []float64) bool { return math.Abs(x[0]) < 0.01 }}
	for _, count := range []int{1, 3, MaxLanes, 300} {
		starts := make([][]float64, count)
		for i := range starts {
			starts[i] = []float64{1.1 * math.Sin(float64(i)), float64(i % 7)}
		}
		seen := map[int]int{}
		require.NoError(t, Ends(t.Context(), field, starts, 4, options, func(i int, end End) {
			seen[i]++
			alone, err := Solve(t.Context(), field, starts[i], 4, options)
			require.ErrorIs(t, err, end.Err)
			assert.Equal(t, []float64{alone.End()}, []float64{end.Time})
			if err == nil {
				assert.Equal(t, alone.Point(len(alone.Times())-1), end.X)
			}
		}))
		for i := range starts {
			assert.Equal(t, 1, seen[i])
		}
	}
}

func TestSlowLaneDoesNotPayForBlock(t *testing.T) {
	starts := make([][]float64, MaxLanes)
	for i := range starts {
		starts[i] = []float64{0, 0}
	}
	starts[5] = []float64{1, 0}
	evaluations := 0
	counted := func(dst, x []float64) {
		evaluations += len(x) / 2
		spiral(dst, x)
	}
	_, err := Solve(t.Context(), counted, starts[5], 1000, Options{})
	require.NoError(t, err)
	alone := evaluations
	require.NoError(t, Ends(t.Context(), counted, starts, 1000, Options{}, func(int, End) {}))
	assert.Less(t, evaluations-alone, alone*6/5)
}

func TestCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Solve(ctx, spiral, []float64{1, 0}, 1, Options{})
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, Ends(ctx, spiral, [][]float64{{1, 0}}, 1, Options{}, nil), context.Canceled)
}

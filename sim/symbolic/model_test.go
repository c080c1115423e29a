package symbolic_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

func Example() {
	model, err := symbolic.New(symbolic.Definition{
		Risk:       "(x - gain*tanh(y))^2/2",
		Parameters: map[string]float64{"gain": 2},
		Domain:     [][2]float64{{-4, 4}},
	})
	if err != nil {
		panic(err)
	}
	path, err := flow.Flow{Risk: model}.Trajectory(context.Background(), []float64{0.1}, 50)
	if err != nil {
		panic(err)
	}
	fmt.Printf("retraining from 0.1 ends at %.4f\n", path.End()[0])
	// Output: retraining from 0.1 ends at 1.9150
}

const squared = "(x - z)^2/2"

var (
	line  = [][2]float64{{-10, 10}}
	plane = [][2]float64{{-2, 2}, {-2, 2}}
)

func compile(tb testing.TB, d symbolic.Definition) *symbolic.Model {
	tb.Helper()
	m, err := symbolic.New(d)
	require.NoError(tb, err)
	return m
}

func TestMatchesTheBuiltInRisks(t *testing.T) {
	for _, c := range []struct {
		want          flow.Risk
		loss, outcome string
		numeric       bool
	}{
		{flow.Bernoulli{}, squared, "bernoulli(smoothstep(y))", false},
		{flow.Adversarial{}, "softplus(-x*z)", "mixture(exp(-y^2/4), normal(1 + y/0.4, 1), normal(1, 1))", true},
	} {
		m := compile(t, symbolic.Definition{Loss: c.loss, Outcome: c.outcome, Domain: line})
		assert.Equal(t, c.numeric, m.Numeric())
		points := []float64{-3, 0, 0.2, 0.5, 0.9, 1, 4}
		got, want := make([]float64, len(points)), make([]float64, len(points))
		for _, kind := range []flow.Kind{flow.RGD, flow.PRM} {
			m.Velocity(kind)(got, points)
			flow.Velocity(c.want, kind)(want, points)
			assert.InDeltaSlice(t, want, got, 1e-7, "%s, %v", c.outcome, kind)
		}
		x, y := []float64{0.3}, []float64{0.6}
		assert.InDelta(t, c.want.Value(x, y), m.Value(x, y), 1e-8)
	}
}

func TestDerivativesInThePlane(t *testing.T) {
	m := compile(t, symbolic.Definition{Risk: "x1^2*x2 + x1*y2^2 + 3*x2*y1", Domain: plane})
	x, got := []float64{2, 5}, make([]float64, 2)
	m.Gradient(got, x)
	assert.Equal(t, []float64{45, 10}, got)
	m.Perturbation(got, x)
	assert.Equal(t, []float64{15, 20}, got)
	m.Velocity(flow.PRM)(got, x)
	assert.Equal(t, []float64{-60, -30}, got)

	xx, xy := m.Hessians(x, []float64{1, 7})
	assert.Equal(t, [][]float64{{10, 4}, {4, 0}}, xx)
	assert.Equal(t, [][]float64{{0, 14}, {3, 0}}, xy)
	assert.Equal(t, plane, m.Definition().Domain)
}

func TestTheResponseIsAppliedOnce(t *testing.T) {
	m := compile(t, symbolic.Definition{Loss: squared, Outcome: "normal(1 + y/2, 0)", Domain: line})
	assert.InDelta(t, 0.125, m.Value([]float64{1}, []float64{1}), 1e-15)
}

func TestEveryKindOfModelReachesItsEquilibrium(t *testing.T) {
	for want, d := range map[float64]symbolic.Definition{
		2:       {Risk: "(x - 1 - y/2)^2/2"},
		0.5:     {Loss: squared, Outcome: "bernoulli(sigmoid(y - 1/2))"},
		-2:      {Loss: squared, Outcome: "normal(y/2 - 1, 1)"},
		4.0 / 3: {Loss: squared, Outcome: "mixture(1/4, normal(y + 1, 2), bernoulli(1))"},
	} {
		d.Domain = line
		p := compile(t, d).Problem()
		for _, method := range []sim.Method{sim.RepeatedMinimization{}, sim.SG{}, sim.Clipped{}, sim.StochasticProxPoint{}} {
			result, err := sim.Simulate(t.Context(), sim.Run{
				Problem: p, Method: method, Schedule: sim.Constant(0.1), Start: []float64{0}, Steps: 150, Replicas: 300, Mean: true,
			})
			require.NoError(t, err)
			assert.InDelta(t, want, result.Last().Mean[0], 0.08, "%+v, %T", d, method)
		}
	}
}

func TestOneSampleAtATime(t *testing.T) {
	p := compile(t, symbolic.Definition{Loss: squared, Outcome: "normal(y, 3)", Domain: line}).Problem()
	const n = 4000
	z, random, sum := make([]float64, 1), sim.NewStream(1, 0), 0.0
	for range n {
		p.Map.Sample(z, []float64{5}, random)
		sum += (z[0] - 5) * (z[0] - 5)
	}
	assert.InDelta(t, 3, math.Sqrt(sum/n), 0.15)
}

func TestErrorsNameTheFieldAndColumn(t *testing.T) {
	_, err := symbolic.New(symbolic.Definition{Risk: "x1 - y3", Domain: plane})
	var field *symbolic.FieldError
	require.ErrorAs(t, err, &field)
	assert.Equal(t, "risk", field.Field)
	var place *formula.Error
	require.ErrorAs(t, err, &place)
	assert.Equal(t, 6, place.Column)
	assert.ErrorContains(t, err, `risk: column 6: unknown name "y3"`)
}

package sim_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// anyMethod draws method files with every call, and with no regard for convergence.
var anyMethod = rapid.Custom(func(t *rapid.T) linear.Definition {
	d := linear.Definition{Name: "drawn", State: map[string]string{"x": "x0"}, Parameters: map[string]string{"b": "1/(1 + kappa)"}}
	states := []string{"x", "p", "m"}[:rapid.IntRange(1, 3).Draw(t, "states")]
	for _, name := range states[1:] {
		d.State[name] = rapid.SampledFrom([]string{"x0", "0"}).Draw(t, "start")
	}
	known := append(slices.Clone(states), "x0")
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
	var vector func(depth int) string
	vector = func(depth int) string {
		if depth == 0 {
			return pick(known...)
		}
		shape := pick("V", "V - V", "(V + C*(V - V))", "C*(V) - C*(V) + C*(V)", "prox(V, C)", "grad(V)", "grad(V, V)", "mean_grad(V, V)",
			"retrain(V)", "retrain(V, V, C)", "refit(V)", "refit(V, V, C)", "x - eta*grad(x)", "prox(x - eta*grad(x), eta)", "leader(V)")
		var text strings.Builder
		for _, r := range shape {
			switch r {
			case 'V':
				text.WriteString("(" + vector(rapid.IntRange(0, depth-1).Draw(t, "depth")) + ")")
			case 'C':
				text.WriteString(pick("eta", "b", "0.5", "1", "(1/(t + 1))"))
			default:
				text.WriteRune(r)
			}
		}
		return text.String()
	}
	for _, name := range rapid.Permutation(append(slices.Clone(states), "y", "x")).Draw(t, "order") {
		d.Update, known = append(d.Update, name+" = "+vector(rapid.IntRange(0, 2).Draw(t, "depth"))), append(known, name)
	}
	return d
})

// The sampler shares and renames buffers and fuses kernels; exact moments do
// neither. Without noise they agree to rounding. With it, the means may differ by
// seven standard errors, which a right pair exceeds in under one run in 10⁶.
func TestTypedMethodsAgreeWithTheirExactMoments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form, err := anyMethod.Draw(t, "method").Compile()
		require.NoError(t, err)
		location := sim.Location{Mean: []float64{3, -7}, Feedback: [][]float64{{0.1, 0.4}, {-0.3, 0.2}}}
		noisy := rapid.Bool().Draw(t, "noisy")
		if noisy {
			location.Scale = [][]float64{{1, 0}, {0.5, 2}}
		}
		p := sim.Problem{Map: location, Loss: sim.Quadratic{
			Hessian: rapid.SampledFrom([][][]float64{{{2, 0}, {0, 2}}, {{1, 0.5}, {0.5, 2}}}).Draw(t, "hessian"),
		}}
		if form.Calls(linear.Leader) || form.Regularizes() && rapid.Bool().Draw(t, "ridge") {
			p.Regularizer = sim.Penalty{Ridge: 0.7, Origin: []float64{1, 2}}
		}
		p.Memory = rapid.SampledFrom([]float64{0, 0.6}).Draw(t, "memory")
		options := sim.Options{Average: rapid.Bool().Draw(t, "average")}
		if strings.Contains(form.String(), "retrain(") {
			options.Window = rapid.IntRange(1, 3).Draw(t, "window")
		}
		method, err := sim.SpecOf(form).New(p, options)
		require.NoError(t, err)
		if options.Window <= 1 && rapid.Bool().Draw(t, "inexact") {
			method = sim.Inexact{Inner: method, Steps: 2}
		}
		run := sim.Run{
			Problem: p, Method: method, Schedule: sim.Decaying{Scale: 1, Offset: 4}, Start: []float64{1, 1}, Steps: 4, Mean: true, Gap: true,
			Metrics: []sim.Metric{sim.QuadraticMetric([][]float64{{2, 1}, {1, 3}}, []float64{5, 0})},
		}
		if form.Draws() > 0 {
			run.Batch = rapid.IntRange(1, 3).Draw(t, "batch")
		}
		run.Equilibrium, err = exact.Equilibrium(p)
		require.NoError(t, err)
		want, err := exact.Simulate(t.Context(), run)
		require.NoError(t, err)

		run.Finals, run.Replicas, run.Workers, run.Seed = true, 3, 1, rapid.Uint64().Draw(t, "seed")
		if noisy {
			run.Replicas = 2000
		}
		got, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		assert.Equal(t, want.Last().Samples, got.Last().Samples)
		moments := slices.Concat(want.Last().Mean, want.Last().Values, []float64{want.Last().Dist2, want.Last().Gap})
		for i, moment := range moments {
			var values []float64
			for _, r := range got.Replicas {
				values = append(values, slices.Concat(r.X, r.Values, []float64{r.Dist2, r.Gap})[i])
			}
			rounding := 1e-9 * (1 + math.Abs(moment))
			assert.InDelta(t, moment, stat.Mean(values, nil), 7*stat.PopStdDev(values, nil)/math.Sqrt(float64(len(values)))+rounding, "moment %d", i)
		}
	})
}

func typedMethod(t *testing.T, p sim.Problem, state map[string]string, update ...string) sim.Method {
	form, err := linear.Definition{Name: "sg", State: state, Update: update}.Compile()
	require.NoError(t, err)
	method, err := sim.SpecOf(form).New(p, sim.Options{})
	require.NoError(t, err)
	return method
}

func TestOnlyAnUnchangedBuiltInMethodHasAName(t *testing.T) {
	p := sim.ChasingTheMean(0.1)
	retuned, err := sim.NewMethod("asg", p, sim.Options{Set: map[string]float64{"modulus": 5}})
	require.NoError(t, err)
	for _, m := range []sim.Method{retuned, struct{ sim.SG }{}, typedMethod(t, p, map[string]string{"x": "x0"}, "x = x")} {
		assert.Empty(t, sim.Describe(m).Name, "%T", m)
	}
	assert.Equal(t, "asg", sim.Describe(sim.Inexact{Inner: sim.Averaged{Method: sim.ASG{Modulus: 1}}}).Name)
}

func TestSettingAParameterToItsDefaultChangesNoStep(t *testing.T) {
	p := sim.ChasingTheMean(0.3)
	c, err := p.Constants()
	require.NoError(t, err)
	var ends [][]float64
	for _, set := range []map[string]float64{nil, {"modulus": c.Alpha}} {
		method, err := sim.NewMethod("inexact-rm", p, sim.Options{Inner: "asg", InnerSteps: 2, Set: set})
		require.NoError(t, err)
		run := sim.Run{Problem: p, Method: method, Schedule: sim.Constant(0.1), Start: []float64{3, -2}, Steps: 3, Mean: true}
		for _, simulate := range []func(context.Context, sim.Run) (*sim.Result, error){sim.Simulate, exact.Simulate} {
			result, err := simulate(t.Context(), run)
			require.NoError(t, err)
			ends = append(ends, result.Last().Mean)
		}
	}
	assert.Equal(t, ends[:2], ends[2:])
}

// The shipped methods on f(x) = x²/2 from 1, at the step 1/2, worked by hand.
func TestShippedMethodsTakeTheirTextbookSteps(t *testing.T) {
	p := sim.Problem{Loss: sim.Quadratic{Hessian: [][]float64{{1}}}, Map: sim.Location{Mean: []float64{0}, Feedback: [][]float64{{0}}}}
	momentum := map[string]float64{"beta": 0.25}
	for name, c := range map[string]struct {
		set  map[string]float64
		want float64
	}{
		"heavy-ball": {momentum, 0.125}, "nesterov": {momentum, 0.1875}, "extragradient": {nil, 0.5625}, "optimistic": {nil, 0.5},
	} {
		method, err := sim.NewMethod(name, p, sim.Options{Set: c.set})
		require.NoError(t, err)
		result, err := sim.Simulate(t.Context(), sim.Run{Problem: p, Method: method, Schedule: sim.Constant(0.5), Start: []float64{1}, Steps: 2, Mean: true})
		require.NoError(t, err)
		assert.Equal(t, []float64{c.want}, result.Last().Mean, name)
	}
}

// A loss that is not affine in the sample needs the mean of the gradients, not
// the gradient at the mean.
func TestABatchAveragesGradients(t *testing.T) {
	for _, p := range newMaker(1).finiteProblems() {
		const batch, replicas = 8, 4000
		start := make([]float64, p.Dim())
		floats.AddConst(0.5, start)
		outcomes, err := sim.Outcomes(p, sim.SG{}, sim.State{X: start}, 1)
		require.NoError(t, err)
		mean := sim.Expect(outcomes, func(s sim.State) float64 { return s.X[0] })
		variance := sim.Expect(outcomes, func(s sim.State) float64 { return (s.X[0] - mean) * (s.X[0] - mean) }) / batch

		result, err := sim.Simulate(t.Context(), sim.Run{
			Problem: p, Method: sim.SG{}, Schedule: sim.Constant(1), Start: start, Steps: 1, Batch: batch, Replicas: replicas, Finals: true,
		})
		require.NoError(t, err)
		var ends []float64
		for _, r := range result.Replicas {
			ends = append(ends, r.X[0])
		}
		name := fmt.Sprintf("%T", p.Loss)
		assert.Equal(t, batch, result.Last().Samples)
		assert.InDelta(t, mean, stat.Mean(ends, nil), 5*math.Sqrt(variance/replicas)+1e-12, name)
		assert.InDelta(t, variance, stat.Variance(ends, nil), 0.15*variance+1e-20, name)
	}
}

func TestTinyStepsSurviveInExactMoments(t *testing.T) {
	p := sim.Problem{Loss: sim.Quadratic{Hessian: [][]float64{{1}}}, Map: sim.Location{Mean: []float64{1e6}, Feedback: [][]float64{{0}}}}
	p.Regularizer = sim.Penalty{Ridge: 1}
	method := typedMethod(t, p, map[string]string{"x": "x0"}, "x = prox(x - eta*grad(x), eta)")
	run := sim.Run{Problem: p, Method: method, Schedule: sim.Constant(1e-17), Start: []float64{5e5 + 1}, Equilibrium: []float64{5e5}, Steps: 1e17, Every: 1e17}
	result, err := exact.Simulate(t.Context(), run)
	require.NoError(t, err)
	assert.InEpsilon(t, math.Exp(-4), result.Last().Dist2, 1e-9)
}

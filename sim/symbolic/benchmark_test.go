package symbolic_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// Each benchmark runs a typed problem and the same one in Go, on the vector
// kernels wherever the interfaces allow it.

// logistic is the response 1/(1 + exp(-4y)).
type logistic struct{}

func (logistic) At(y []float64) float64 { return vec.SigmoidOf(4 * y[0]) }

func (logistic) Values(int) func(p, y []float64) {
	return func(p, y []float64) {
		vec.Scale(p, 4, y)
		vec.Sigmoid(p, p)
	}
}

// wells is the risk |x - 2 tanh(y)|²/2.
type wells int

func (w wells) Dim() int { return int(w) }

func (wells) Value(x, y []float64) (sum float64) {
	for i := range x {
		sum += math.Pow(x[i]-2*math.Tanh(y[i]), 2) / 2
	}
	return sum
}

func (wells) Gradient(dst, x []float64) {
	for i, v := range x {
		dst[i] = v - 2*math.Tanh(v)
	}
}

func (wells) Perturbation([]float64, []float64) { panic("only the RGD flow is measured") }

func (wells) Velocity(flow.Kind) func(dst, x []float64) {
	return func(dst, x []float64) {
		vec.Tanh(dst, x)
		vec.Combine(dst, 2, dst, -1, x)
	}
}

func typedWells(b *testing.B, dim int) *symbolic.Model {
	terms := make([]string, dim)
	for i := range terms {
		terms[i] = fmt.Sprintf("(x%d - 2*tanh(y%[1]d))^2/2", i+1)
	}
	return compile(b, symbolic.Definition{Risk: strings.Join(terms, " + "), Domain: slices.Repeat(line, dim)})
}

func pair[T any](b *testing.B, name string, typed, native T, run func(T) error) {
	for i, subject := range []T{typed, native} {
		b.Run(name+"/"+[]string{"typed", "go"}[i], func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, run(subject))
			}
		})
	}
}

func BenchmarkSimulate(b *testing.B) {
	typed := func(outcome string) sim.Problem {
		return compile(b, symbolic.Definition{Loss: squared, Outcome: outcome, Domain: line}).Problem()
	}
	run := func(method sim.Method, replicas int) func(sim.Problem) error {
		return func(p sim.Problem) error {
			_, err := sim.Simulate(b.Context(), sim.Run{
				Problem: p, Method: method, Schedule: sim.Constant(0.1), Start: []float64{1}, Steps: 500, Replicas: replicas, Workers: 1,
			})
			return err
		}
	}
	loss := sim.Quadratic{Hessian: [][]float64{{1}}}
	bernoulli := sim.Problem{Loss: loss, Map: sim.Bernoulli{Probability: logistic{}}}
	normal := sim.Problem{Loss: loss, Map: sim.Location{Mean: []float64{1}, Feedback: [][]float64{{0.5}}, Scale: [][]float64{{2}}}}
	pair(b, "bernoulli", typed("bernoulli(1/(1 + exp(-4*y)))"), bernoulli, run(sim.SG{}, 1024))
	pair(b, "normal", typed("normal(1 + y/2, 2)"), normal, run(sim.SG{}, 1024))
	pair(b, "one-replica", typed("normal(1 + y/2, 2)"), normal, run(sim.SG{}, 1))
	pair(b, "rgd", typed("bernoulli(1/(1 + exp(-4*y)))"), bernoulli, run(sim.RGD{}, 1))
}

func BenchmarkFlow(b *testing.B) {
	ends := func(kind flow.Kind, n int) func(flow.Risk) error {
		return func(risk flow.Risk) error {
			starts := slices.Collect(slices.Chunk(floats.Span(make([]float64, max(n*risk.Dim(), 2)), -0.5, 1.5), risk.Dim()))
			_, err := flow.Flow{Risk: risk, Kind: kind, Workers: 1}.Ends(b.Context(), starts[:n], 20)
			return err
		}
	}
	for _, dim := range []int{2, 16} {
		pair[flow.Risk](b, fmt.Sprint("wells-", dim), typedWells(b, dim), wells(dim), ends(flow.RGD, 512))
	}
	pair[flow.Risk](b, "one-start", typedWells(b, 2), wells(2), ends(flow.RGD, 1))
	smoothstep := compile(b, symbolic.Definition{Loss: squared, Outcome: "bernoulli(smoothstep(y))", Domain: line})
	pair[flow.Risk](b, "smoothstep-prm", smoothstep, flow.Bernoulli{}, ends(flow.PRM, 512))
}

package sdp

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

func entry(block, n, i, j int, weight float64) Term {
	term := Term{block, make([]float64, n), make([]float64, n)}
	term.U[i], term.V[j] = weight, 1
	return term
}

func solve(t *testing.T, p *Problem) Solution {
	t.Helper()
	solution, err := Solve(t.Context(), p, Options{Tolerance: 1e-9})
	require.NoError(t, err)
	return solution
}

// lovasz is the program whose value is the theta number of a cycle.
func lovasz(n int) *Problem {
	ones := make([]float64, n)
	trace := Row{Form: Form{Constant: -1}, Equality: true}
	p := &Problem{Blocks: []int{n}, Objective: Form{Terms: []Term{{0, ones, ones}}}}
	for i := range n {
		ones[i] = 1
		trace.Terms = append(trace.Terms, entry(0, n, i, i, 1))
		p.Rows = append(p.Rows, Row{Form: Form{Terms: []Term{entry(0, n, i, (i+1)%n, 1)}}, Equality: true})
	}
	p.Rows = append(p.Rows, trace)
	return p
}

func TestThetaOfOddCycles(t *testing.T) {
	for _, n := range []int{5, 7, 41} {
		c := math.Cos(math.Pi / float64(n))
		solution := solve(t, lovasz(n))
		assert.InEpsilon(t, float64(n)*c/(1+c), solution.Dual, 1e-8)
		assert.InEpsilon(t, solution.Dual, solution.Primal, 1e-8)
	}
}

func TestLargestEigenvalueOverBlocksAndScalars(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := &Problem{Blocks: []int{3, 20}, Scalars: 1, Objective: Form{Scalars: []Entry{{0, 0.5}}}}
	budget := Row{Form: Form{Scalars: []Entry{{0, -1}}, Constant: 1}}
	want := 0.5
	for b, n := range p.Blocks {
		m := dense.New(n, n)
		for i := range n {
			budget.Terms = append(budget.Terms, entry(b, n, i, i, -1))
			for j := range i + 1 {
				v := random.NormFloat64()
				m.Row(i)[j] += v / 2
				m.Row(j)[i] += v / 2
				p.Objective.Terms = append(p.Objective.Terms, entry(b, n, i, j, v))
			}
		}
		_, greatest := spectrum.Extremes(m)
		want = max(want, greatest)
	}
	p.Rows = []Row{budget}
	assert.InEpsilon(t, want, solve(t, p).Multipliers[0], 1e-8)
}

func TestDeferredRowsComeInOnlyIfViolated(t *testing.T) {
	limit := func(i, j int, atMost float64, deferred bool) Row {
		return Row{Form: Form{Terms: []Term{entry(0, 2, i, j, -1)}, Constant: atMost}, Deferred: deferred}
	}
	solution := solve(t, &Problem{
		Blocks: []int{2}, Objective: Form{Terms: []Term{entry(0, 2, 0, 1, 1)}},
		Rows: []Row{limit(0, 0, 1, false), limit(1, 1, 1, false), limit(1, 1, 0.25, true), limit(0, 1, 5, true)},
	})
	assert.InEpsilon(t, 0.5, solution.Dual, 1e-8)
	assert.Positive(t, solution.Multipliers[2])
	assert.Zero(t, solution.Multipliers[3])
}

func TestAnUnboundedProblemIsNotReportedAsSolved(t *testing.T) {
	solution := solve(t, &Problem{
		Blocks: []int{2}, Objective: Form{Terms: []Term{entry(0, 2, 1, 1, 1)}},
		Rows: []Row{{Form: Form{Terms: []Term{entry(0, 2, 0, 0, -1)}, Constant: 1}}},
	})
	assert.Greater(t, solution.Error, 0.1)
}

func TestSolveStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Solve(ctx, lovasz(5), Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

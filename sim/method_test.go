package sim_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Each method runs on a block with the built-in parts, and one replica at a time
// with parts that hide their fast paths and closed forms.
func TestBlocksAgreeWithPlainTypes(t *testing.T) {
	constants := theory.Constants{Alpha: 1, L: 3, GammaBeta: 0.1}
	for seed := range 12 {
		m := newMaker(seed)
		for _, p := range m.finiteProblems() {
			r := m.penalty(1, 1)
			r.Ridge += 0.1
			p.Regularizer = r
			from := sim.State{Steps: 2, X: m.vector(1), V: m.vector(1), Average: m.vector(1), Memory: m.vector(1)}
			for _, name := range equilibriumMethods() {
				method, err := sim.NewMethod(name, p, sim.Options{Constants: &constants, Average: seed%2 == 0})
				require.NoError(t, err)
				eta := m.decades(-1, 1)
				outcomes, err := sim.Outcomes(p, method, from, eta)
				if form := sim.Describe(method).Linear; form != nil && form.Draws() > 1 {
					require.ErrorContains(t, err, "at most one sample a step")
					continue
				}
				require.NoError(t, err)
				assert.InDelta(t, 1, sim.Expect(outcomes, func(sim.State) float64 { return 1 }), 1e-12)
				plainOutcomes, err := sim.Outcomes(plain(p), method, from, eta)
				require.NoError(t, err)
				for k, got := range outcomes {
					want, err := sim.Step(p, method, from, got.Sample, eta)
					require.NoError(t, err)
					for _, other := range []sim.State{got.State, plainOutcomes[k].State} {
						require.InDeltaSlice(t, slices.Concat(want.X, want.V, want.Average, want.Memory),
							slices.Concat(other.X, other.V, other.Average, other.Memory), 1e-9, "%s on %T, seed %d", name, p.Loss, seed)
						require.Equal(t, 3, other.Steps)
					}
				}
			}
		}
	}
}

func TestClippedMinimizesItsModel(t *testing.T) {
	clipped := 0
	for seed := range 300 {
		m := newMaker(seed)
		p, _ := m.planted(0.5, 3, 1)
		c, err := p.Constants()
		require.NoError(t, err)
		x, z, g, eta := m.vector(1), m.vector(0.1), make([]float64, m.dim), m.decades(-1, 1)/c.Alpha
		p.Prox(x, 0)
		p.Loss.Gradient(g, x, z)
		objective := func(y []float64) float64 {
			move := floats.SubTo(make([]float64, m.dim), y, x)
			return max(p.Loss.Value(x, z)+floats.Dot(g, move), 0) + p.Regularizer.Value(y) + floats.Dot(move, move)/(2*eta)
		}
		next, err := sim.Step(p, sim.Clipped{}, sim.State{X: x}, z, eta)
		require.NoError(t, err)
		for range 20 {
			rival := m.vector(m.decades(-4, 0))
			floats.Add(rival, next.X)
			p.Prox(rival, 0)
			require.LessOrEqual(t, objective(next.X), objective(rival)+1e-11*(objective(x)+objective(rival)), "seed %d", seed)
		}
		if sg, _ := sim.Step(p, sim.SG{}, sim.State{X: x}, z, eta); floats.Distance(sg.X, next.X, 2) > 1e-6 {
			clipped++
		}
	}
	assert.Greater(t, clipped, 100)
}

// momentum is ASG as the talk prints it, written as a user would.
type momentum struct{ modulus float64 }

func (momentum) Query(s *sim.State, _ float64) []float64 {
	if s.Memory == nil {
		s.Memory = slices.Clone(s.X)
	}
	return s.Memory
}

func (r momentum) Update(p sim.Problem, s *sim.State, z []float64, eta float64) {
	y, next, q := s.Memory, make([]float64, len(s.X)), math.Sqrt(eta*r.modulus)
	p.Loss.Gradient(next, y, z)
	floats.AddScaledTo(next, y, -eta, next)
	p.Prox(next, eta)
	for i, v := range next {
		y[i], s.X[i] = v+(1-q)/(1+q)*(v-s.X[i]), v
	}
}

func TestASGIsTheMomentumMethod(t *testing.T) {
	p := sim.ChasingTheMean(0.25)
	p.Regularizer = sim.Penalty{L1: 0.3, Radius: 2}
	run := sim.Run{Problem: p, Schedule: sim.Constant(0.1), Start: []float64{1, -1}, Steps: 30, Replicas: 40, Mean: true}
	var means [][]float64
	for _, run.Method = range []sim.Method{sim.ASG{Modulus: 1}, sim.PerReplica(momentum{1})} {
		result, err := sim.Simulate(t.Context(), run)
		require.NoError(t, err)
		means = append(means, result.Last().Mean)
	}
	assert.InDeltaSlice(t, means[0], means[1], 1e-12)
}

func TestRegret(t *testing.T) {
	p := scalarProblem(0, 0)
	p.Regularizer = sim.Penalty{L1: 1000, Lower: []float64{-1}, Upper: []float64{1}}
	s, z := sim.State{X: []float64{1}}, []float64{0}
	var rounds []sim.Round
	for range 100 {
		rounds = append(rounds, sim.Round{Decision: s.X, Outcome: z})
		var err error
		s, err = sim.Step(p, sim.FTRL{Alpha: 1}, s, z, 0)
		require.NoError(t, err)
	}
	for _, q := range []sim.Problem{p, plain(p)} {
		regret, err := q.Regret(t.Context(), rounds)
		require.NoError(t, err)
		assert.InDelta(t, 1000.5, regret, 1e-9)
	}
	_, err := p.Regret(t.Context(), append(rounds, sim.Round{Decision: z}))
	assert.EqualError(t, err, "round 101: the outcome has length 0, want 1")
}

func TestUndefinedMethodsNameTheirCondition(t *testing.T) {
	data := newMaker(1).strategic(5, 1)
	for _, test := range []struct {
		name, condition string
		p               sim.Problem
	}{
		{"dual-averaging", "ridge > 0", sim.ChasingTheMean(0.1)},
		{"asg", "rho < 1/2", sim.ChasingTheMean(0.5)},
		{"asg", "a box or ball", sim.Problem{Loss: sim.Logistic{Ridge: 1}, Map: data}},
		{"ftrl", "alpha > 0", sim.Problem{Loss: sim.Logistic{Ridge: 1, FreeIntercept: true}, Map: data}},
		{"online-prox-gradient", "closed form", plain(sim.ChasingTheMean(0.1))},
		{"rgd", "population risk", plain(sim.ChasingTheMean(0.1))},
	} {
		_, err := sim.NewMethod(test.name, test.p, sim.Options{})
		require.ErrorIs(t, err, theory.ErrHypothesis, test.name)
		require.ErrorContains(t, err, test.condition)
	}

	_, err := sim.NewMethod("sgd", sim.ChasingTheMean(0), sim.Options{})
	require.ErrorContains(t, err, `unknown method "sgd"; the methods are repeated-minimization,`)
	_, err = sim.NewMethod("inexact-rm", sim.ChasingTheMean(0), sim.Options{Inner: "inexact-rm"})
	require.ErrorContains(t, err, "its own inner method")

	negative := sim.Problem{Loss: sim.Quadratic{Hessian: [][]float64{{1}}, Offset: -1}, Map: sim.Echo{Dim: 1}}
	_, err = sim.Step(negative, sim.Clipped{}, sim.State{X: []float64{0}}, []float64{0}, 1)
	require.ErrorContains(t, err, "loss >= 0")
	_, err = sim.Outcomes(sim.ChasingTheMean(0), sim.SG{}, sim.State{X: []float64{0, 0}}, 1)
	require.ErrorContains(t, err, "finite support")
}

func TestMethodsAreTunedToTheProblem(t *testing.T) {
	strategic := sim.Problem{Loss: sim.Logistic{Ridge: 3}, Map: newMaker(1).strategic(5, 1)}
	for _, test := range []struct {
		name    string
		p       sim.Problem
		options sim.Options
		want    sim.Method
	}{
		{"asg", sim.ChasingTheMean(0.25), sim.Options{}, sim.ASG{Modulus: 1}},
		{"inexact-rm", sim.ChasingTheMean(0.6), sim.Options{Inner: "asg"}, sim.Inexact{Inner: sim.ASG{Modulus: 2}, Steps: 10}},
		{"sg", sim.ChasingTheMean(0.6), sim.Options{Average: true}, sim.Averaged{Method: sim.SG{}, Weight: sim.RunningMean{}}},
		{"ftrl", strategic, sim.Options{}, sim.FTRL{Alpha: 3}},
	} {
		got, err := sim.NewMethod(test.name, test.p, test.options)
		require.NoError(t, err)
		assert.Equal(t, test.want, got)
	}
}

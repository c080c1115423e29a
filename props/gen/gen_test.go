package gen_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var families = []gen.Family{gen.Quadratic, gen.Reweighted, gen.NonQuadratic, gen.Logistic}

func examples(family check.Family[gen.Instance], n int) []gen.Instance {
	instances := make([]gen.Instance, n)
	for seed := range instances {
		instances[seed] = family.Example(uint64(seed))
	}
	return instances
}

func build(t require.TestingT, in gen.Instance) *gen.Setup {
	s, err := in.Build()
	require.NoError(t, err, "%+v", in)
	return s
}

// Package sim derives the constants from the matrices, by another route.
func TestProblemsHaveTheDrawnConstants(t *testing.T) {
	for _, in := range examples(gen.Space{RhoBelow: gen.Below(3)}.Draw, 3000) {
		s := build(t, in)
		got, err := s.Problem.Constants()
		require.NoError(t, err)
		if examples, ok := s.Problem.Map.(*sim.Strategic); ok { // a box may be smaller than the ball
			got = examples.Constants(sim.Logistic{Ridge: in.Alpha}, in.Ball)
			got.Lambda = in.Ridge
		}
		want := s.Constants
		for i, pair := range [][2]float64{
			{want.Alpha, got.Alpha}, {want.L, got.L}, {want.GammaBeta, got.GammaBeta}, {want.Sigma2, got.Sigma2}, {want.Lambda, got.Lambda},
		} {
			require.InDelta(t, pair[0], pair[1], 1e-6*pair[0], "constant %d of %+v", i, in)
		}
	}
}

func TestRetrainingFixesTheEquilibrium(t *testing.T) {
	for _, in := range examples(gen.Space{RhoBelow: gen.Below(3)}.Draw, 3000) {
		s := build(t, in)
		retrained, err := s.Problem.Retrain(t.Context(), s.Equilibrium)
		require.NoError(t, err, "%+v", in)
		require.LessOrEqual(t, floats.Distance(retrained, s.Equilibrium, 2), s.DistanceFloor(), "%+v", in)
		require.LessOrEqual(t, s.Initial().Distance2, in.Distance*in.Distance*(1+1e-9)+s.Distance2Floor(0), "%+v", in)
		require.Less(t, s.Initial().Gap, math.Inf(1), "%+v", in)
	}
}

func TestTheSpaceReachesItsCorners(t *testing.T) {
	seen := map[string]int{}
	for _, in := range examples(gen.Space{}.Draw, 2000) {
		for corner, reached := range map[string]bool{
			string(in.Family): true, "noise " + string(in.Noise): true, fmt.Sprint("dim ", in.Dim): true,
			"l1": in.L1 > 0, "ridge": in.Ridge > 0, "box": in.Box > 0, "ball": in.Ball > 0 && in.Family != gen.Logistic,
			"start at the equilibrium": in.Distance == 0,
			"far from the origin":      floats.Norm(in.Anchor, 2) > 10*in.Length(),
			"no feedback":              in.Rho == 0,
			"rho near 1":               in.Rho > 0.99,
			"quarter turn":             slices.Contains(in.Turns, 90),
			"isotropic":                in.Family == gen.Quadratic && in.Kappa == 1 && in.Gains == nil && in.Turns == nil && in.Regularizer == gen.Regularizer{},
		} {
			if reached {
				seen[corner]++
			}
		}
	}
	assert.Len(t, seen, 4+7+8+10)
	for corner, count := range seen {
		assert.GreaterOrEqual(t, count, 10, corner)
	}
}

func TestShapeKeepsTheScalars(t *testing.T) {
	scalars := gen.Scalars{Alpha: 2, Kappa: 5, Rho: 1.5, Sigma2: 32, Distance: 0.5, Regularizer: gen.Regularizer{L1: 0.1, Ridge: 3}}
	space := gen.Space{Lookahead: true, MaxDim: 12}
	for _, family := range families {
		for _, in := range examples(func(d *check.Draw) gen.Instance { return space.Shape(d, family, scalars) }, 100) {
			s := build(t, in)
			require.Equal(t, theory.Constants{Alpha: 2, L: 10, GammaBeta: 3, Sigma2: 32, Lambda: 3}, s.Constants)
			if examples, ok := s.Problem.Map.(*sim.Strategic); ok {
				assert.InEpsilon(t, 3, examples.Constants(sim.Logistic{Ridge: 2}, 3*in.Ball).GammaBeta, 1e-12)
			} else {
				assert.InEpsilon(t, 0.25, s.Initial().Distance2, 1e-12)
			}
		}
	}
}

func TestInstancesSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := gen.Space{}.Generator().Draw(t, "instance")
		data, err := json.Marshal(in)
		require.NoError(t, err)
		var read gen.Instance
		require.NoError(t, json.Unmarshal(data, &read))
		require.Equal(t, in, read)
	})
}

func TestCounterexamplesAreShort(t *testing.T) {
	claim := &check.Claim[gen.Instance]{
		Info:   check.Info{ID: "rho-is-small", Evidence: check.Exact},
		Family: gen.Space{}.Draw,
		Run: func(p *check.Pass, in gen.Instance) error {
			p.Bound("rho", 0).AtMost(check.NoStep, in.Rho, 0.85)
			return nil
		},
	}
	result, err := check.Verify(t.Context(), []check.Checker{claim}, check.Config{Seed: 1})
	require.NoError(t, err)
	assert.JSONEq(t, `{"family": "quadratic", "dim": 1, "alpha": 1, "kappa": 1, "rho": 0.9, "distance": 1}`,
		string(result.Claims[0].Failure.Instance))
}

func TestBadInstancesAreRefused(t *testing.T) {
	const pair = `"atoms": [[0], [1]]`
	tests := []struct {
		fields, want string
		hypothesis   bool
	}{
		{`"alpha": 0`, "alpha > 0", true},
		{`"alpha": 5e-324`, "overflow", true},
		{`"distance": 1e200`, "overflow", true},
		{`"kappa": 0.5`, "L >= alpha", true},
		{`"kappa": 2`, "one dimension", true},
		{`"rho": -1`, "gamma_beta >= 0", true},
		{`"box": -1`, "box", true},
		{`"dim": 3, "kappa": 2, "spectrum": [3]`, "spectrum in [1, 2]", true},
		{`"family": "non-quadratic"`, "sharpness > 0", true},
		{`"family": "reweighted", "weights": [1, 0], "reweights": [0, 1], ` + pair, "sigma2 > 0", true},
		{`"family": "reweighted", "sigma2": 1, "weights": [1, 1], "reweights": [2, 2], ` + pair, "different laws", true},
		{`"sigma2": 1, "noise": "discrete", "weights": [1, 0], ` + pair, "different atoms", true},
		{`"family": "logistic", "labels": [1, 1], ` + pair, "kappa > 1", true},
		{`"family": "logistic", "kappa": 2, "labels": [1, 1], ` + pair, "a ball", true},
		{`"family": "logistic", "kappa": 2, "rho": 9, "ball": 9, "labels": [1, 1], ` + pair, "small enough", true},
		{`"family": "logistic", "sigma2": 1`, "takes no sigma2", false},
		{`"family": "cubic"`, `"cubic"`, false},
		{`"noise": "pink"`, `"pink"`, false},
		{`"dim": 0`, "dim is 0", false},
		{`"dim": 1000000000`, "want 1 to 64", false},
		{`"anchor": [1, 2]`, "anchor has length 2", false},
		{`"atoms": [[1, 2]]`, "an atom has length 2", false},
		{`"noise": "discrete"`, "weights has length 0", false},
		{`"noise": "discrete", "weights": [0, 0], ` + pair, "all 0", false},
	}
	for _, test := range tests {
		in := gen.Instance{Family: gen.Quadratic, Dim: 1, Scalars: gen.Scalars{Alpha: 1, Kappa: 1}}
		require.NoError(t, json.Unmarshal([]byte("{"+test.fields+"}"), &in))
		_, err := in.Build()
		require.ErrorContains(t, err, test.want, test.fields)
		if test.hypothesis {
			require.ErrorIs(t, err, theory.ErrHypothesis, test.fields)
		} else {
			require.NotErrorIs(t, err, theory.ErrHypothesis, test.fields)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, family := range families {
		instances := examples(gen.Space{Families: []gen.Family{family}}.Draw, 256)
		b.Run(string(family), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if _, err := instances[i%len(instances)].Build(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

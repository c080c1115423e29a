package gen_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

func kinked(growth float64) []gen.Instance {
	space := gen.Space{Kinked: true, Noises: []gen.Noise{gen.Rademacher}, MaxDim: 3}
	scalars := gen.Scalars{Alpha: 2, Kappa: 5, Rho: 0.7, Sigma2: 3, NoiseGrowth: growth, Distance: 1}
	return examples(func(d *check.Draw) gen.Instance { return space.Shape(d, gen.NonQuadratic, scalars) }, 300)
}

func TestKinkedInstancesLieInTheClass(t *testing.T) {
	const slack = 1e-9
	random := rand.New(rand.NewPCG(1, 2))
	for _, in := range kinked(4) {
		s := build(t, in)
		near := func() []float64 {
			return s.Point([]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()})
		}
		gradient := func(x, y []float64) []float64 {
			g := make([]float64, in.Dim)
			s.Risk.Gradient(g, x, y)
			return g
		}
		x, u, y, at := near(), near(), near(), s.Equilibrium
		apart := floats.Distance(x, u, 2)
		require.LessOrEqual(t, floats.Distance(gradient(y, x), gradient(y, u), 2), 1.4*apart+slack, "%+v", in)
		require.LessOrEqual(t, floats.Distance(gradient(x, y), gradient(u, y), 2), 10*apart+slack, "%+v", in)
		rise := s.Risk.Value(x, y) - s.Risk.Value(u, y) - floats.Dot(gradient(u, y), floats.SubTo(make([]float64, in.Dim), x, u))
		require.True(t, apart*apart-slack <= rise && rise <= 5*apart*apart+slack, "%+v", in)
		require.InDelta(t, s.Risk.Value(x, at)-s.Risk.Value(at, at), s.Gap(x), slack, "%+v", in)

		variance, g := 0.0, make([]float64, in.Dim)
		for _, atom := range s.Problem.Map.(sim.FiniteMap).Support(y) {
			s.Problem.Loss.Gradient(g, x, atom.Outcome)
			variance += atom.Probability * math.Pow(floats.Distance(g, gradient(x, y), 2), 2)
		}
		require.InEpsilon(t, 3+4*s.Distance2(x), variance, slack, "%+v", in)
	}
}

func TestKinkedBlocksTakeTheStepsOfSinglePoints(t *testing.T) {
	for _, in := range kinked(0) {
		in.Sigma2 = 0
		s := build(t, in)
		end := func(m sim.Method, replicas int) float64 {
			run := s.Run(m, sim.Constant(0.1), 5)
			run.Replicas = replicas
			result, err := sim.Simulate(t.Context(), run)
			require.NoError(t, err)
			return result.Last().Dist2
		}
		require.InDelta(t, end(sim.RGD{}, 1), end(sim.SG{}, 16), 1e-10, "%+v", in)
	}
}

package gen_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/theory"
)

// ℓ = x²/2 − xz + z and z = x/4: the performative risk is x²/4 + x/4.
func TestOptimumOfATiltedInstance(t *testing.T) {
	s := build(t, gen.Instance{Family: gen.General, Dim: 1, Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Rho: 0.25}, Tilt: []float64{1}})
	o, err := s.Optimum()
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{-0.5, 0.5, 0.5, 0.375}, []float64{o.X[0], o.Least, o.Most, o.LzGamma}, 1e-12)
}

func TestGeneralInstancesHaveTheirConstantsEquilibriumAndOptimum(t *testing.T) {
	apart := 0
	for _, in := range examples(gen.Space{Families: []gen.Family{gen.General}}.Draw, 1000) {
		s := build(t, in)
		c, err := s.Problem.Constants()
		require.NoError(t, err)
		require.InDelta(t, s.Constants.GammaBeta, c.GammaBeta, 1e-6*c.GammaBeta, "%+v", in)
		require.InDelta(t, s.Constants.Sigma2, c.Sigma2, 1e-6*c.Sigma2, "%+v", in)

		o, err := s.Optimum()
		if errors.Is(err, theory.ErrHypothesis) && in.Rho > 0.49 { // below 1/2 the risk is convex
			continue
		}
		require.NoError(t, err, "%+v", in)
		risk := func(x []float64) float64 { return s.Risk.Value(x, x) + s.Problem.Regularizer.Value(x) }
		if s.Distance2(o.X) > 1e-4*in.Length()*in.Length() {
			apart++
			require.Less(t, risk(o.X), risk(s.Equilibrium), "%+v", in)
		}
	}
	assert.Greater(t, apart, 200)
}

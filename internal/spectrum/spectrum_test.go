package spectrum

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/dense"
)

func TestKnownSpectraAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-200, 1, 1e200} {
		spiral := dense.FromRows([][]float64{{-3, 4}, {-4, -3}}).Scaled(scale)
		assert.InEpsilon(t, 5*scale, Radius(spiral), 1e-14)
		assert.InEpsilon(t, 5*scale, Norm(spiral), 1e-14)
		assert.InEpsilonSlice(t, []float64{-3 * scale, -3 * scale}, RealParts(spiral), 1e-14)
		least, greatest := Extremes(dense.FromRows([][]float64{{2, 1}, {1, 2}}).Scaled(scale))
		assert.InEpsilonSlice(t, []float64{scale, 3 * scale}, []float64{least, greatest}, 1e-14)
	}
}

func TestEigenvectorsAreRows(t *testing.T) {
	m, image := dense.FromRows([][]float64{{2, 1, 0}, {1, 3, -2}, {0, -2, 7}}), make([]float64, 3)
	values, vectors, ok := Symmetric(m)
	require.True(t, ok)
	assert.True(t, slices.IsSorted(values))
	for i, value := range values {
		m.Apply(image, vectors.Row(i))
		assert.InDeltaSlice(t, vectors.Scaled(value).Row(i), image, 1e-14)
	}
}

func TestMatricesThatAreNotFinite(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(1)} {
		m := dense.FromRows([][]float64{{1, v, 0}, {v, 1, 2}, {0, 2, 1}})
		least, greatest := Extremes(m)
		for _, result := range []float64{Radius(m), Norm(m), RealParts(m)[0], least, greatest} {
			assert.True(t, math.IsNaN(result))
		}
		_, _, ok := Symmetric(m)
		assert.False(t, ok)
	}
}

func TestTinyBlockBesideAnOrdinaryOne(t *testing.T) {
	m := dense.FromRows([][]float64{{0.5, 0, 0}, {0, 2e-70, 1e-70}, {0, 1e-70, 2e-70}})
	assert.InEpsilon(t, 0.5, Norm(m), 1e-15)
}

func TestRankOneInEveryDimension(t *testing.T) {
	for n := 1; n <= 64; n++ {
		ones := dense.Matrix{Rows: n, Cols: n, Data: slices.Repeat([]float64{1}, n*n)}
		assert.InEpsilon(t, float64(n), Norm(ones), 1e-13)
		assert.InEpsilon(t, float64(n), Radius(ones), 1e-13)
	}
}

func TestExtremesAgreeWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 500 {
		n := 2 + random.IntN(4+trial%30)
		m := dense.New(n, n)
		for i := range n {
			for j := range i + 1 {
				v := random.NormFloat64() * math.Pow(10, -float64(random.IntN(1+trial%12)))
				if trial%2 == 0 { // sparse, with whole entries and so repeated eigenvalues
					v = math.Trunc(v)
				}
				m.Row(i)[j], m.Row(j)[i] = v, v
			}
		}
		values, _, ok := Symmetric(m)
		require.True(t, ok)
		least, greatest := Extremes(m)
		size := max(-values[0], values[n-1])
		require.InDeltaSlice(t, []float64{values[0], values[n-1]}, []float64{least, greatest}, 1e-14*size, "trial %d", trial)
	}
}

package dense_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
)

func random(r *rand.Rand, rows, cols int) dense.Matrix {
	m := dense.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = r.NormFloat64()
	}
	return m
}

func TestProductsAndFactors(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 12; n++ {
		a := random(r, n, n+3)
		gram := a.Times(a.Transposed())
		var want mat.Dense
		theirs := mat.NewDense(a.Rows, a.Cols, a.Data)
		want.Mul(theirs, theirs.T())
		require.InDeltaSlice(t, want.RawMatrix().Data, gram.Data, 1e-12)
		assert.InDelta(t, want.Trace(), gram.Trace(), 1e-12)

		square := random(r, n, n)
		inverse, ok := square.Inverse()
		require.True(t, ok)
		assert.InDeltaSlice(t, dense.Scalar(n, 1).Data, inverse.Times(square).Data, 1e-10)

		x, b, factor := random(r, n, 1).Data, make([]float64, n), gram.Clone()
		gram.Apply(b, x)
		require.True(t, factor.Cholesky())
		factor.SolveCholesky(b)
		assert.InDeltaSlice(t, x, b, 1e-10)

		singular := a.Transposed().Times(a)
		root, ok := singular.Root()
		require.True(t, ok)
		singular.AddBlock(0, 0, -1, root.Times(root.Transposed()))
		assert.InDeltaSlice(t, make([]float64, len(singular.Data)), singular.Data, 1e-10)
	}
}

func TestUnfitMatricesAreReported(t *testing.T) {
	for _, rows := range [][][]float64{{{0}}, {{math.NaN()}}, {{0.1, 0.3}, {0.3, 0.9}}} {
		_, ok := dense.FromRows(rows).Inverse()
		assert.False(t, ok, rows)
	}
	for _, rows := range [][][]float64{{{-1}}, {{math.NaN()}}, {{1, 2}, {2, 1}}} {
		_, ok := dense.FromRows(rows).Root()
		assert.False(t, ok, rows)
		assert.False(t, dense.FromRows(rows).Cholesky(), rows)
	}
}

func TestAsScalar(t *testing.T) {
	c, ok := dense.AsScalar(dense.Scalar(3, 2).Scaled(2).ToRows())
	assert.True(t, ok)
	assert.InDelta(t, 4, c, 0)
	for _, rows := range [][][]float64{nil, {{1, 0}}, {{1, 0}, {0, 2}}, {{1, 1}, {0, 1}}} {
		_, ok := dense.AsScalar(rows)
		assert.False(t, ok, rows)
	}
}

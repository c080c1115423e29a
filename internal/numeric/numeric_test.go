package numeric

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFinite(t *testing.T) {
	assert.True(t, AllFinite())
	assert.True(t, AllFinite(0, -math.MaxFloat64, math.MaxFloat64, math.SmallestNonzeroFloat64))
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		assert.False(t, AllFinite(1, v), v)
	}
}

func TestRound(t *testing.T) {
	assert.Equal(t, 3950.0, Round(3951.7, 3))
	assert.Equal(t, -1e-300, Round(-0.96e-300, 1))
	assert.Equal(t, math.Inf(1), Round(math.MaxFloat64, 1))
	assert.True(t, math.IsNaN(Round(math.NaN(), 3)))
}

func TestBisectInEitherDirection(t *testing.T) {
	last, first := Bisect(0, 8, 4, func(x float64) bool { return x < math.Pi })
	assert.Equal(t, [2]float64{3, 3.5}, [2]float64{last, first})
	last, first = Bisect(math.MaxFloat64, 0, 2, func(x float64) bool { return x > math.MaxFloat64/1.5 })
	assert.InEpsilon(t, 0.75*math.MaxFloat64, last, 1e-15)
	assert.Equal(t, math.MaxFloat64/2, first)
}

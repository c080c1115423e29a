package sphere

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestDirectionsAreBalancedUnitVectors(t *testing.T) {
	for dim, count := range map[int]int{1: 2, 2: 400, 5: 410} {
		directions, sum := Directions(dim, 400), make([]float64, dim)
		assert.Len(t, directions, count)
		for _, v := range directions {
			assert.InDelta(t, 1, floats.Norm(v, 2), 1e-15)
			floats.Add(sum, v)
		}
		assert.Less(t, floats.Norm(sum, 2), 0.15*float64(count))
		assert.Equal(t, directions, Directions(dim, 400))
	}
}

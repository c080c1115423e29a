// Package sphere spreads directions over the unit sphere.
package sphere

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/random"
)

// Directions returns unit vectors, always the same: both on the line, n evenly
// spaced in the plane, and otherwise the axes both ways and n at random.
func Directions(dim, n int) [][]float64 {
	var directions [][]float64
	if dim == 2 {
		for k := range n {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(n))
			directions = append(directions, []float64{cos, sin})
		}
		return directions
	}
	for k := range 2 * dim {
		axis := make([]float64, dim)
		axis[k/2] = float64(1 - k%2*2)
		directions = append(directions, axis)
	}
	if dim == 1 {
		return directions
	}
	stream := random.New(0, 0)
	for range n {
		v := make([]float64, dim)
		stream.Normals(v)
		floats.Scale(1/floats.Norm(v, 2), v)
		directions = append(directions, v)
	}
	return directions
}

package attraction

import (
	"math"
	"sort"
)

// Basins divide the line among the attractors of a flow. Boundary i, an unstable
// equilibrium, lies between attractors i and i+1.
type Basins struct{ Attractors, Boundaries []float64 }

// Attractor returns where the flow leads from a start that is not a boundary.
// It is NaN if the start is, or if the boundaries do not separate the attractors.
func (b Basins) Attractor(start float64) float64 {
	if math.IsNaN(start) || len(b.Attractors) != len(b.Boundaries)+1 {
		return math.NaN()
	}
	return b.Attractors[sort.SearchFloat64s(b.Boundaries, start)]
}

// BernoulliBasins returns the basins of the paper's Bernoulli example, to twelve
// decimals. The paper gives the RGD boundary as 0.23.
func BernoulliBasins() (rgd, prm Basins) {
	return Basins{[]float64{0, 1}, []float64{0.227360015245}}, Basins{[]float64{0, 1}, []float64{0.398965932242}}
}

// AdversarialBasins returns the basins within [−10, 10] of the paper's example
// of adversarial agents, to twelve decimals. Flipped reverses the printed
// direction in which the agents move.
func AdversarialBasins(flipped bool) (rgd, prm Basins) {
	if flipped {
		return Basins{Attractors: []float64{0.340298963169}},
			Basins{[]float64{-4.021355236266, 0.183850810386, 5.589298319723}, []float64{-2.348668874277, 2.153583932703}}
	}
	return Basins{[]float64{-0.893927338232, 2.001563032636}, []float64{-0.582549492574}},
		Basins{[]float64{-0.972915212399, 1.082435320812}, []float64{-0.227436812469}}
}

package sim

import (
	"math"
	"slices"
)

// Echo is the map whose only outcome is the deployed decision, z = y. With it,
// a risk given directly as R(x, y) serves as the [Loss].
type Echo struct {
	Dim int
}

// Dims implements [Map].
func (m Echo) Dims() (decision, outcome int) { return m.Dim, m.Dim }

// Sample implements [Map].
func (Echo) Sample(z, y []float64, _ *Stream) { copy(z, y) }

// Sampler implements [BlockMap].
func (m Echo) Sampler(int) func(z, y []float64, random *Stream) { return m.Sample }

// Support implements [FiniteMap].
func (Echo) Support(y []float64) []Atom { return []Atom{{1, slices.Clone(y)}} }

// W1 returns the Wasserstein-1 distance from D(a) to D(b).
func (Echo) W1(a, b []float64) float64 { return math.Sqrt(distance2(a, b)) }

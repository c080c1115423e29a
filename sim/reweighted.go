package sim

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/transport"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Reweighted is the map with fixed outcomes whose probabilities respond to the
// decision: they are (1 − s)·From + s·To, where s is the Share. Where that is
// not in [0, 1], outcomes and moments are NaN.
type Reweighted struct {
	Atoms    [][]float64
	From, To []float64 // probabilities, one an atom
	Share    Response
	Dim      int // of a decision; 0 means that of a [Ramp], or else 1
}

// Dims implements [Map].
func (m Reweighted) Dims() (decision, outcome int) {
	return decisionDim(m.Dim, m.Share), columns(m.Atoms)
}

// Sample implements [Map].
func (m Reweighted) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m Reweighted) Sampler(width int) func(z, y []float64, random *Stream) {
	switches := Bernoulli{m.Share, m.Dim}.Sampler(width)
	switched, u := make([]float64, width), make([]float64, width)
	undefined := make([]float64, columns(m.Atoms))
	vec.Fill(undefined, math.NaN())
	return func(z, y []float64, random *Stream) {
		switches(switched, y, random)
		random.Uniforms(u)
		for k, s := range switched {
			atom := undefined
			switch s {
			case 0:
				atom = m.Atoms[pick(m.From, u[k])]
			case 1:
				atom = m.Atoms[pick(m.To, u[k])]
			}
			lane{atom, width}.write(z, k)
		}
	}
}

func (m Reweighted) weights(y []float64) []float64 {
	weights, s := make([]float64, len(m.From)), probability(m.Share.At(y))
	vec.Combine(weights, 1-s, m.From, s, m.To)
	return weights
}

// MeanAt implements [MomentMap].
func (m Reweighted) MeanAt(mean, y []float64) {
	weights := m.weights(y)
	for i := range mean {
		mean[i] = meanOf(m.Atoms, weights, i)
	}
}

// CovarianceAt implements [MomentMap].
func (m Reweighted) CovarianceAt(y []float64) [][]float64 {
	return covarianceOf(m.Atoms, m.weights(y)).ToRows()
}

// Support implements [FiniteMap].
func (m Reweighted) Support(y []float64) []Atom {
	atoms := make([]Atom, len(m.Atoms))
	for j, w := range m.weights(y) {
		atoms[j] = Atom{w, m.Atoms[j]}
	}
	return atoms
}

// W1 returns the Wasserstein-1 distance from D(a) to D(b).
func (m Reweighted) W1(a, b []float64) float64 {
	return Bernoulli{m.Share, m.Dim}.W1(a, b) * transport.W1(m.Atoms, m.From, m.To)
}

func (m Reweighted) validate(decision, outcome int) error {
	return cmp.Or(
		checkMatrix("the atoms", m.Atoms, len(m.Atoms), outcome),
		checkProbabilities("the weights From", m.From, len(m.Atoms)),
		checkProbabilities("the weights To", m.To, len(m.Atoms)),
		checkResponse("share", m.Share, decision),
	)
}

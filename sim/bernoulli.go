package sim

import (
	"math"
)

// Bernoulli is the map whose outcome is 1 with the given probability, and
// otherwise 0. Where that is not in [0, 1], outcomes and moments are NaN.
type Bernoulli struct {
	Probability Response
	Dim         int // of a decision; 0 means that of a [Ramp], or else 1
}

// Dims implements [Map].
func (m Bernoulli) Dims() (decision, outcome int) { return decisionDim(m.Dim, m.Probability), 1 }

// Sample implements [Map].
func (m Bernoulli) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m Bernoulli) Sampler(width int) func(z, y []float64, random *Stream) {
	probabilities, p := responses(m.Probability, decisionDim(m.Dim, m.Probability), width), make([]float64, width)
	return func(z, y []float64, random *Stream) {
		probabilities(p, y)
		random.Uniforms(z)
		for k, u := range z {
			z[k] = math.Ceil(probability(p[k])-u) + 0 // the sum turns −0 into 0
		}
	}
}

// MeanAt implements [MomentMap].
func (m Bernoulli) MeanAt(mean, y []float64) { mean[0] = probability(m.Probability.At(y)) }

// CovarianceAt implements [MomentMap].
func (m Bernoulli) CovarianceAt(y []float64) [][]float64 {
	p := probability(m.Probability.At(y))
	return [][]float64{{p * (1 - p)}}
}

// Support implements [FiniteMap].
func (m Bernoulli) Support(y []float64) []Atom {
	p := probability(m.Probability.At(y))
	return []Atom{{1 - p, []float64{0}}, {p, []float64{1}}}
}

// W1 returns the Wasserstein-1 distance from D(a) to D(b).
func (m Bernoulli) W1(a, b []float64) float64 {
	return math.Abs(probability(m.Probability.At(a)) - probability(m.Probability.At(b)))
}

func (m Bernoulli) validate(decision, _ int) error {
	return checkResponse("probability", m.Probability, decision)
}

// probability returns p, or NaN if p is further outside [0, 1] than rounding
// explains.
func probability(p float64) float64 {
	const rounding = 1e-12
	if p < -rounding || p > 1+rounding {
		return math.NaN()
	}
	return min(max(p, 0), 1)
}

package sim

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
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

// Normal is the map to a scalar Gaussian whose location and scale both respond
// to the decision: z = Mean + Deviation·e, with e standard normal.
type Normal struct {
	Mean, Deviation Response
	Dim             int // of a decision; 0 means that of a [Ramp] as Mean, or else 1
}

// Dims implements [Map].
func (m Normal) Dims() (decision, outcome int) { return decisionDim(m.Dim, m.Mean), 1 }

// Sample implements [Map].
func (m Normal) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m Normal) Sampler(width int) func(z, y []float64, random *Stream) {
	dim, _ := m.Dims()
	means, deviations := responses(m.Mean, dim, width), responses(m.Deviation, dim, width)
	mean, deviation := make([]float64, width), make([]float64, width)
	return func(z, y []float64, random *Stream) {
		means(mean, y)
		deviations(deviation, y)
		random.Normals(z)
		vec.MulAdd(z, z, deviation, mean)
	}
}

// MeanAt implements [MomentMap].
func (m Normal) MeanAt(mean, y []float64) { mean[0] = m.Mean.At(y) }

// CovarianceAt implements [MomentMap].
func (m Normal) CovarianceAt(y []float64) [][]float64 {
	return [][]float64{{square(m.Deviation.At(y))}}
}

// W1 returns the Wasserstein-1 distance from D(a) to D(b): the mean of
// |Δmean + Δdeviation·e|, since matching quantiles is optimal on a line.
func (m Normal) W1(a, b []float64) float64 {
	shift := math.Abs(m.Mean.At(a) - m.Mean.At(b))
	stretch := math.Abs(math.Abs(m.Deviation.At(a)) - math.Abs(m.Deviation.At(b)))
	if stretch == 0 {
		return shift
	}
	u := shift / stretch / math.Sqrt2
	return float64(stretch*math.Sqrt2/math.SqrtPi*vec.ExpOf(-u*u)) + float64(shift*math.Erf(u))
}

func (m Normal) validate(decision, _ int) error {
	return cmp.Or(checkResponse("mean", m.Mean, decision), checkResponse("deviation", m.Deviation, decision))
}

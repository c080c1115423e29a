package sim

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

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
	return float64(stretch*math.Sqrt2/math.SqrtPi*vec.ExpOf(-u*u)) + float64(shift*vec.ErfOf(u))
}

func (m Normal) validate(decision, _ int) error {
	return cmp.Or(checkResponse("mean", m.Mean, decision), checkResponse("deviation", m.Deviation, decision))
}

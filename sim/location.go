package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Location is the map z = Mean + Feedback·y + Scale·e, where the noise e does
// not depend on y.
type Location struct {
	Mean     []float64   // nil is zero
	Feedback [][]float64 // a row for each coordinate of the outcome
	Scale    [][]float64 // as many rows, and any number of columns; nil means no noise
	Noise    Noise       // nil is [Gaussian]
}

// Root returns a Scale that gives a [Location] the given covariance, which may
// be singular.
func Root(covariance [][]float64) ([][]float64, error) {
	if err := checkSymmetric("the covariance", covariance, len(covariance)); err != nil {
		return nil, err
	}
	root, ok := dense.FromRows(covariance).Root()
	if !ok {
		return nil, errors.New("the covariance is not positive semidefinite: some direction has negative variance")
	}
	return root.ToRows(), nil
}

// Dims implements [Map].
func (m Location) Dims() (decision, outcome int) { return columns(m.Feedback), len(m.Feedback) }

// Sample implements [Map].
func (m Location) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m Location) Sampler(width int) func(z, y []float64, random *Stream) {
	var mean []float64
	if len(m.Mean) > 0 {
		mean = m.Mean
	}
	response := vec.NewAffine(len(m.Feedback), slices.Concat(m.Feedback...), mean)
	if m.noiseless() {
		return func(z, y []float64, _ *Stream) { response.Apply(z, y) }
	}
	noise := m.Noise
	if noise == nil {
		noise = Gaussian{}
	}
	if c, ok := dense.AsScalar(m.Scale); ok && c == 1 {
		return func(z, y []float64, random *Stream) {
			noise.Fill(z, width, random)
			response.Add(z, z, y)
		}
	}
	scale := dense.FromRows(m.Scale)
	spread, e := vec.NewAffine(scale.Rows, scale.Data, nil), make([]float64, scale.Cols*width)
	return func(z, y []float64, random *Stream) {
		noise.Fill(e, width, random)
		spread.Apply(z, e)
		response.Add(z, z, y)
	}
}

func (m Location) noiseless() bool {
	return !slices.ContainsFunc(m.Scale, func(row []float64) bool {
		return slices.ContainsFunc(row, func(v float64) bool { return v != 0 })
	})
}

// MeanAt implements [MomentMap].
func (m Location) MeanAt(mean, y []float64) {
	for i, a := range m.Feedback {
		mean[i] = entry(m.Mean, i) + dense.Dot(a, y)
	}
}

// CovarianceAt implements [MomentMap]. The result does not depend on y.
func (m Location) CovarianceAt([]float64) [][]float64 {
	if m.noiseless() {
		return dense.New(len(m.Feedback), len(m.Feedback)).ToRows()
	}
	scale := dense.FromRows(m.Scale)
	transposed := scale.Transposed()
	if discrete, ok := m.Noise.(Discrete); ok {
		scale = scale.Times(covarianceOf(discrete.Atoms, discrete.Weights))
	}
	return scale.Times(transposed).ToRows()
}

// Support implements [FiniteMap]. It lists the outcomes when there is no noise,
// [Discrete] noise, or [Rademacher] noise in at most 12 coordinates.
func (m Location) Support(y []float64) []Atom {
	mean := make([]float64, len(m.Feedback))
	m.MeanAt(mean, y)
	if m.noiseless() {
		return []Atom{{1, mean}}
	}
	atoms := noiseSupport(m.Noise, columns(m.Scale))
	outcomes := dense.New(len(atoms), len(mean))
	for j, atom := range atoms {
		atoms[j].Outcome = outcomes.Row(j)
		for i, s := range m.Scale {
			atoms[j].Outcome[i] = mean[i] + dense.Dot(s, atom.Outcome)
		}
	}
	return atoms
}

// W1 returns the Wasserstein-1 distance from D(a) to D(b), which is
// |Feedback·(a − b)| whatever the noise.
func (m Location) W1(a, b []float64) float64 {
	sum := 0.0
	for _, row := range m.Feedback {
		sum += square(dotDifference(row, a, b))
	}
	return math.Sqrt(sum)
}

func (m Location) validate(decision, outcome int) error {
	err := cmp.Or(checkMatrix("the feedback", m.Feedback, outcome, decision), checkOptional("the mean", m.Mean, outcome))
	if err != nil || len(m.Scale) == 0 {
		return err
	}
	if noise, ok := m.Noise.(validator); ok {
		err = noise.validate(decision, columns(m.Scale))
	}
	return cmp.Or(checkMatrix("the noise's scale", m.Scale, outcome, columns(m.Scale)), err)
}

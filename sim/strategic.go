package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Strategic is the map of strategic classification. An outcome is a row of a
// data set, drawn uniformly, whose features have moved against the deployed
// classifier y: feature j is aⱼ − shiftⱼ·yⱼ. The label, 0 or 1, comes last and
// does not move.
type Strategic struct {
	records dense.Matrix // a row for each example, for sampling
	batches []batch      // the same examples in blocks, for sums over all of them
	shift   []float64
}

// A batch is a block of examples small enough to stay in the cache.
type batch struct {
	features, labels []float64
}

const batchWidth = 256

// NewStrategic returns the map for the given examples, which it copies. A label
// above zero counts as 1, and any other as 0. An intercept is a column of ones
// with shift 0.
func NewStrategic(features [][]float64, labels, shift []float64) (*Strategic, error) {
	if len(features) == 0 || len(shift) == 0 {
		return nil, errors.New("strategic classification needs at least one example and one feature")
	}
	n, dim := len(features), len(shift)
	err := cmp.Or(
		checkMatrix("the features", features, n, dim), checkVector("the labels", labels, n), checkVector("the shift", shift, dim),
	)
	if err != nil {
		return nil, err
	}
	m := &Strategic{records: dense.New(n, dim+1), shift: slices.Clone(shift)}
	for i, a := range features {
		record := m.records.Row(i)
		copy(record, a)
		if labels[i] > 0 {
			record[dim] = 1
		}
	}
	for records := range slices.Chunk(m.records.Data, batchWidth*(dim+1)) {
		width := len(records) / (dim + 1)
		block := dense.Matrix{Rows: width, Cols: dim + 1, Data: records}.Transposed().Data
		m.batches = append(m.batches, batch{block[:dim*width], block[dim*width:]})
	}
	return m, nil
}

// WithShift returns the map that has the same examples, which it shares, and
// another shift.
func (m *Strategic) WithShift(shift []float64) (*Strategic, error) {
	if err := checkVector("the shift", shift, len(m.shift)); err != nil {
		return nil, err
	}
	return &Strategic{m.records, m.batches, slices.Clone(shift)}, nil
}

// Dims implements [Map].
func (m *Strategic) Dims() (decision, outcome int) { return len(m.shift), len(m.shift) + 1 }

// Sample implements [Map].
func (m *Strategic) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m *Strategic) Sampler(width int) func(z, y []float64, random *Stream) {
	indices := make([]int, width)
	return func(z, y []float64, random *Stream) {
		random.source.Indices(indices, m.records.Rows)
		vec.Gather(z, m.records.Data, indices)
		for j, shift := range m.shift {
			if shift != 0 {
				vec.AddScaled(row(z, width, j), row(z, width, j), -shift, row(y, width, j))
			}
		}
	}
}

// Support implements [FiniteMap].
func (m *Strategic) Support(y []float64) []Atom {
	moved, atoms := m.records.Clone(), make([]Atom, m.records.Rows)
	for i := range atoms {
		z := moved.Row(i)
		for j, shift := range m.shift {
			z[j] = math.FMA(-shift, y[j], z[j])
		}
		atoms[i] = Atom{1 / float64(len(atoms)), z}
	}
	return atoms
}

// W1 returns the Wasserstein-1 distance from D(a) to D(b), which is the length
// of the move that all rows share.
func (m *Strategic) W1(a, b []float64) float64 {
	sum := 0.0
	for j, shift := range m.shift {
		sum += square(shift * (a[j] - b[j]))
	}
	return math.Sqrt(sum)
}

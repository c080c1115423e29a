package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Strategic is the map of strategic classification. An outcome is a row of a
// data set, drawn uniformly, whose features have moved against the deployed
// classifier y: feature j is aⱼ − share·shiftⱼ·yⱼ. The share is 1, unless the map
// comes from [Strategic.ByScore]. The label, 0 or 1, comes last and does not move.
type Strategic struct {
	*examples

	shift []float64
	side  float64 // a row's share is σ(side·⟨a, y⟩), or 1 if side is 0
}

// examples are the unmoved rows, which maps share.
type examples struct {
	records   dense.Matrix // a row for each example, for sampling
	batches   []batch      // the same examples in blocks, for sums over all of them
	collinear func() [][]float64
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
	m := &Strategic{examples: &examples{records: dense.New(n, dim+1)}, shift: slices.Clone(shift)}
	m.collinear = sync.OnceValue(m.findCollinear)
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
	return &Strategic{m.examples, slices.Clone(shift), m.side}, nil
}

// ByScore returns the map in which a row's share of the move is the probability
// of a label, 0 or 1, that the deployed classifier gives the unmoved row.
func (m *Strategic) ByScore(label int) *Strategic {
	side := -1.0
	if label > 0 {
		side = 1
	}
	return &Strategic{m.examples, m.shift, side}
}

// toShares replaces the scores ⟨a, y⟩ of unmoved rows by their shares of the move.
func (m *Strategic) toShares(scores []float64) {
	vec.Scale(scores, m.side, scores)
	vec.Sigmoid(scores, scores)
}

// share returns that of one record.
func (m *Strategic) share(record, y []float64) float64 {
	if m.side == 0 {
		return 1
	}
	return vec.SigmoidOf(m.side * dense.Dot(y, record))
}

// Dims implements [Map].
func (m *Strategic) Dims() (decision, outcome int) { return len(m.shift), len(m.shift) + 1 }

// Sample implements [Map].
func (m *Strategic) Sample(z, y []float64, random *Stream) { m.Sampler(1)(z, y, random) }

// Sampler implements [BlockMap].
func (m *Strategic) Sampler(width int) func(z, y []float64, random *Stream) {
	indices, shares := make([]int, width), broadcast([]float64{1}, width)
	moves := make([]float64, width)
	return func(z, y []float64, random *Stream) {
		random.source.Indices(indices, m.records.Rows)
		vec.Gather(z, m.records.Data, indices)
		if m.side != 0 {
			vec.ColumnDots(shares, y, z[:len(y)])
			m.toShares(shares)
		}
		for j, shift := range m.shift {
			if shift == 0 {
				continue
			}
			move := row(y, width, j)
			if m.side != 0 {
				vec.Mul(moves, shares, move)
				move = moves
			}
			vec.AddScaled(row(z, width, j), row(z, width, j), -shift, move)
		}
	}
}

// Support implements [FiniteMap].
func (m *Strategic) Support(y []float64) []Atom {
	moved, atoms := m.records.Clone(), make([]Atom, m.records.Rows)
	for i := range atoms {
		z := moved.Row(i)
		share := m.share(z, y)
		for j, shift := range m.shift {
			z[j] = math.FMA(-shift, share*y[j], z[j])
		}
		atoms[i] = Atom{1 / float64(len(atoms)), z}
	}
	return atoms
}

// W1 returns the mean distance between where a row is under a and under b. That
// is the Wasserstein-1 distance from D(a) to D(b) if all rows share one move, and
// otherwise a bound on it.
func (m *Strategic) W1(a, b []float64) float64 {
	rows := m.records.Rows
	if m.side == 0 {
		rows = 1
	}
	total := 0.0
	for i := range rows {
		shareA, shareB, sum := m.share(m.records.Row(i), a), m.share(m.records.Row(i), b), 0.0
		for j, shift := range m.shift {
			sum += square(shift * (product(shareA, a[j]) - product(shareB, b[j])))
		}
		total += math.Sqrt(sum)
	}
	return total / float64(rows)
}

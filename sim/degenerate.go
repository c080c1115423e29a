package sim

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Without a ridge, a logistic fit to data may not exist, or may not be unique.

// A SeparationError says that a logistic fit does not exist, because no row is on
// the wrong side of some plane. It matches [ErrNoConvergence].
type SeparationError struct {
	Direction []float64 // along which the weights would grow for ever
}

func (*SeparationError) Error() string {
	return "the classes can be separated, so without a ridge the weights grow for ever and no minimizer exists"
}

// Unwrap returns [ErrNoConvergence].
func (*SeparationError) Unwrap() error { return ErrNoConvergence }

// separates reports whether a direction, up to rounding, raises no row's loss and
// lowers that of some.
func (r *strategicRisk) separates(direction, y []float64) bool {
	const rounding = 1e-8
	lowest, highest := 0.0, 0.0
	for b, shares := range r.batches(y) {
		gains, signs := r.marginsOf(r.margins, b, shares, direction), r.other[:len(shares)]
		vec.Linear(signs, 2, b.labels, -1)
		vec.Mul(gains, gains, signs)
		lowest, highest = min(lowest, slices.Min(gains)), max(highest, slices.Max(gains))
	}
	return highest > rounding*norm(direction) && lowest >= -rounding*highest
}

// separation looks for a plane that separates the classes along x, and along the
// Newton step from it. The latter finds a plane on which some rows lie.
func (m *minimizer) separation(x []float64) error {
	r := m.ridge
	if m.rows == nil || m.model.other != nil || m.rows.loss.Ridge+m.pull+r.Ridge+r.L1+r.Radius > 0 {
		return nil
	}
	for _, direction := range [][]float64{slices.Clone(x), slices.Clone(m.step)} {
		for i, v := range direction {
			if lower, upper := r.bounds(i); v > 0 && !math.IsInf(upper, 1) || v < 0 && !math.IsInf(lower, -1) {
				direction[i] = 0
			}
		}
		if m.rows.separates(direction, m.z) {
			return &SeparationError{direction}
		}
	}
	return nil
}

// Collinear returns, for each feature that is a linear combination of earlier
// ones, weights that give every unmoved row the score zero. It must not be changed.
func (m *Strategic) Collinear() [][]float64 { return m.collinear() }

func (e *examples) findCollinear() [][]float64 {
	sum, ones := newGram(e.records.Cols-1), broadcast([]float64{1}, batchWidth)
	for _, b := range e.batches {
		sum.add(b.features, ones[:len(b.labels)])
	}
	return sum.mean(float64(e.records.Rows)).NullSpace()
}

// Flat returns the directions along which the risk of a [Logistic] loss on
// [Strategic] data does not change, whatever is deployed. Of the many fits that
// such a problem has, solvers return the shortest: the limit as a ridge vanishes.
func (p Problem) Flat() [][]float64 {
	const negligibleRidge = 1e-9 // rounding, not such a ridge, would choose among the fits
	data, isStrategic := p.Map.(*Strategic)
	loss, isLogistic := p.Loss.(Logistic)
	if r, ok := p.Penalty(); !isStrategic || !isLogistic || !ok || !r.Linear() || r.Ridge > 0 || loss.Ridge > negligibleRidge {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(data.Collinear()), func(direction []float64) bool {
		// Features that move by different amounts do not stay collinear.
		first := slices.IndexFunc(direction, func(v float64) bool { return v != 0 })
		for j, v := range direction {
			if v != 0 && data.shift[j] != data.shift[first] {
				return true
			}
		}
		return false
	})
}

// addFlatGradient adds the gradient of a term that is zero at the shortest fit alone.
func (m *minimizer) addFlatGradient(g, x []float64) {
	for _, direction := range m.pinned() {
		vec.AddScaled(g, g, dense.Dot(direction, x), direction)
	}
}

// pinned returns the flat directions, unless an anchor has made the fit unique.
func (m *minimizer) pinned() [][]float64 {
	if m.pull > 0 {
		return nil
	}
	return m.flat
}

package symbolic

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/text"
)

// Check returns an error unless the model has a value while x is deployed: a
// distribution of outcomes, and a risk of x.
func (m *Model) Check(x []float64) error {
	parameters := make([]float64, len(m.typed.Ranges))
	m.ranges.at(parameters, x, nil)
	for i, r := range m.typed.Ranges {
		if err := r.Check(parameters[i], x); err != nil {
			return err
		}
	}
	if !numeric.Finite(m.Value(x, x)) {
		return fmt.Errorf("the formula has no value at %s", text.Point(x))
	}
	return nil
}

// DistributedOver reports whether the outcome is proved to have a distribution
// for every deployed decision in a box, which may be unbounded.
func (m *Model) DistributedOver(box interval.Box) bool {
	for i, parameter := range enclose.Outputs(m.ranges.program(), box) {
		if r := m.typed.Ranges[i]; !(r.Low <= parameter.Lo && min(parameter.Hi, math.MaxFloat64) <= r.High) {
			return false
		}
	}
	return true
}

// SmoothOver reports whether the gradient is proved to have continuous
// derivatives while both decisions lie in a box.
func (m *Model) SmoothOver(box interval.Box) bool {
	both := slices.Repeat(box, 2)
	return enclose.Smooth(m.risk.hessian.program(), both) && enclose.Smooth(m.mixed.program(), both)
}

// Rounding bounds the error with which the gradient is computed at x, while x is deployed.
func (m *Model) Rounding(x []float64) (width float64) {
	for _, slope := range enclose.Outputs(m.risk.gradient.program(), slices.Repeat(interval.Points(x), 2)) {
		width = max(width, slope.Width())
	}
	return width
}

// Continuous reports whether the risk is known not to jump as the decision moves
// within a box.
func (m *Model) Continuous(box interval.Box) bool {
	return m.typed.Numeric || !enclose.Jumps(m.risk.gradient.program(), slices.Repeat(box, 2))
}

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

// DistributedWithin reports whether the outcome is proved to have a distribution
// for every deployed decision within a radius of x, which may be infinite.
func (m *Model) DistributedWithin(x []float64, radius float64) bool {
	for i, parameter := range enclose.Outputs(m.ranges.program(), cube(x, radius)) {
		if r := m.typed.Ranges[i]; !(r.Low <= parameter.Lo && min(parameter.Hi, math.MaxFloat64) <= r.High) {
			return false
		}
	}
	return true
}

// SmoothWithin reports whether the gradient is proved to have continuous
// derivatives, in both decisions, within a radius of x.
func (m *Model) SmoothWithin(x []float64, radius float64) bool {
	box := slices.Repeat(cube(x, radius), 2)
	return enclose.Smooth(m.risk.hessian.program(), box) && enclose.Smooth(m.mixed.program(), box)
}

func cube(center []float64, radius float64) interval.Box {
	box := make(interval.Box, len(center))
	for i, v := range center {
		box[i] = interval.Around(v, radius)
	}
	return box
}

package dense

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// SetJacobian estimates the Jacobian of f at x from differences, with the step
// that step gives for each coordinate. Given f's value at x they are one-sided.
// Otherwise they are central, except at the edge of f's domain.
func (m Matrix) SetJacobian(f func(dst, x []float64), x, value []float64, step func(j int) float64) {
	scratch := slices.Concat(x, make([]float64, 2*m.Rows))
	moved, above, below := scratch[:len(x)], scratch[len(x):][:m.Rows], scratch[len(x)+m.Rows:]
	probe := func(dst []float64, j int, h float64) float64 {
		moved[j] = x[j] + h
		if f(dst, moved); !numeric.Finite(vec.Sum(dst)) {
			moved[j] = x[j]
			f(dst, moved)
		}
		return moved[j]
	}
	copy(below, value)
	for j, v := range x {
		from, to := v, probe(above, j, step(j))
		if value == nil {
			from = probe(below, j, -step(j))
		}
		for i := range above {
			m.Row(i)[j] = (above[i] - below[i]) / (to - from)
		}
		moved[j] = v
	}
}

package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// Hessian sets h, row by row, to the Hessian in x of a loss or risk f at (x, z).
// Unless f is a [Quadratic] or a [CurvedLoss], it is an estimate from central
// differences of the gradient, good to about ten digits.
func Hessian(h []float64, f Loss, x, z []float64) {
	n := len(x)
	switch f := f.(type) {
	case CurvedLoss:
		f.Hessian(h, x, z)
		return
	case Quadratic:
		for i, row := range f.Hessian {
			copy(h[i*n:], row)
		}
		return
	}
	differentiate(dense.Matrix{Rows: n, Cols: n, Data: h}, x, func(g, x []float64) { f.Gradient(g, x, z) })
	for i := range n {
		for j := range i {
			mean := (h[i*n+j] + h[j*n+i]) / 2
			h[i*n+j], h[j*n+i] = mean, mean
		}
	}
}

// Sensitivity sets j, row by row, to the derivative in y of ∇f_y(x). It is exact
// for strategic data, and otherwise estimated from central differences. With H the
// [Hessian], −H⁻¹·j is the derivative of unregularized retraining.
func Sensitivity(j []float64, f Risk, x, y []float64) {
	if rows, ok := f.(*strategicRisk); ok {
		rows.sensitivity(j, x, y)
		return
	}
	differentiate(dense.Matrix{Rows: len(x), Cols: len(y), Data: j}, y, func(g, y []float64) { f.Gradient(g, x, y) })
}

// differentiate estimates the Jacobian of f at x by central differences, or by
// one-sided ones at the edge of f's domain.
func differentiate(jacobian dense.Matrix, x []float64, f func(dst, x []float64)) {
	jacobian.SetJacobian(f, x, nil, func(j int) float64 { return product(0x1p-20, max(math.Abs(x[j]), 0x1p-3)) })
}

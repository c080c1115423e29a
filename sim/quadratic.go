package sim

import (
	"cmp"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Quadratic is the loss (x − z)ᵀH(x − z)/2 + Offset.
type Quadratic struct {
	Hessian [][]float64 // H, symmetric
	Offset  float64     // only [Clipped] notices it
}

// Value implements [Loss].
func (l Quadratic) Value(x, z []float64) float64 { return l.bregman(x, z, nil) + l.Offset }

// Gradient implements [Loss].
func (l Quadratic) Gradient(g, x, z []float64) {
	for i, h := range l.Hessian {
		g[i] = dotDifference(h, x, z)
	}
}

// Gradients implements [BlockLoss].
func (l Quadratic) Gradients(width int) func(g, x, z []float64) {
	if c, ok := isotropicCurvature(l); ok && c == 1 {
		return vec.Sub
	}
	dim := len(l.Hessian)
	hessian, difference := vec.NewAffine(dim, slices.Concat(l.Hessian...), nil), make([]float64, dim*width)
	return func(g, x, z []float64) {
		vec.Sub(difference, x, z)
		hessian.Apply(g, difference)
	}
}

// isotropicCurvature returns c if the loss is c|x − z|²/2 plus a constant.
func isotropicCurvature(l Loss) (c float64, ok bool) {
	quadratic, ok := l.(Quadratic)
	if !ok {
		return 0, false
	}
	return dense.AsScalar(quadratic.Hessian)
}

// Values implements [BlockValueLoss].
func (l Quadratic) Values(width int) func(values, x, z []float64) {
	gradients, n := l.Gradients(width), len(l.Hessian)*width
	g, difference := make([]float64, n), make([]float64, n)
	return func(values, x, z []float64) {
		gradients(g, x, z)
		vec.Sub(difference, x, z)
		vec.ColumnDots(values, g, difference)
		vec.Linear(values, 0.5, values, l.Offset)
	}
}

func (l Quadratic) bregman(x, base, _ []float64) float64 {
	sum := 0.0
	for i, h := range l.Hessian {
		sum += float64((x[i] - base[i]) * dotDifference(h, x, base))
	}
	return sum / 2
}

func (l Quadratic) noiseCost(covariance [][]float64) float64 {
	sum := 0.0
	for i, h := range l.Hessian {
		sum += dense.Dot(h, covariance[i])
	}
	return sum / 2
}

func (l Quadratic) validate(decision, outcome int) error {
	return cmp.Or(
		checkSymmetric("the Hessian", l.Hessian, decision),
		checkLength("an outcome of the quadratic loss", outcome, decision),
		checkFinite("the loss's offset", l.Offset),
	)
}

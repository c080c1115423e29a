package sim

import (
	"cmp"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Quadratic is the loss
//
//	xᵀHx/2 − xᵀBz + zᵀQz/2 + cᵀz + Offset.
//
// By default B = Q = H and c = 0, which makes it (x − z)ᵀH(x − z)/2 + Offset.
// Setting prices x against a demand z is B = I and Q = 0.
type Quadratic struct {
	Hessian [][]float64 // H, symmetric
	Offset  float64     // only [Clipped] and [DerivativeFree] notice it

	Coupling       [][]float64 // B, with a column for each coordinate of the outcome; nil is H
	OutcomeHessian [][]float64 // Q, symmetric; nil is H
	OutcomeSlope   []float64   // c; nil is zero
}

// General reports whether B, Q or c is given. The loss may then be negative, and
// its performative risk need not be convex.
func (l Quadratic) General() bool {
	return l.Coupling != nil || l.OutcomeHessian != nil || l.OutcomeSlope != nil
}

// Expanded returns the same loss with B, Q and c written out.
func (l Quadratic) Expanded() Quadratic {
	l.Coupling, l.OutcomeHessian = l.coupling(), l.outcomeHessian()
	if l.OutcomeSlope == nil {
		l.OutcomeSlope = make([]float64, len(l.OutcomeHessian))
	}
	return l
}

func (l Quadratic) coupling() [][]float64 {
	if l.Coupling == nil {
		return l.Hessian
	}
	return l.Coupling
}

func (l Quadratic) outcomeHessian() [][]float64 {
	if l.OutcomeHessian == nil {
		return l.Hessian
	}
	return l.OutcomeHessian
}

// Value implements [Loss].
func (l Quadratic) Value(x, z []float64) float64 {
	if !l.General() {
		return l.bregman(x, z, nil) + l.Offset
	}
	sum := l.Offset
	for i, b := range l.coupling() {
		sum += float64(x[i] * (float64(dense.Dot(l.Hessian[i], x)/2) - dense.Dot(b, z)))
	}
	for j, q := range l.outcomeHessian() {
		sum += float64(z[j] * (float64(dense.Dot(q, z)/2) + entry(l.OutcomeSlope, j)))
	}
	return sum
}

// Gradient implements [Loss].
func (l Quadratic) Gradient(g, x, z []float64) {
	for i, h := range l.Hessian {
		if l.Coupling == nil {
			g[i] = dotDifference(h, x, z)
		} else {
			g[i] = dense.Dot(h, x) - dense.Dot(l.Coupling[i], z)
		}
	}
}

// OutcomeGradients implements [ResponsiveLoss]. The gradient is Qz + c − Bᵀx.
func (l Quadratic) OutcomeGradients() func(g, x, z []float64) {
	return affineSum(dense.FromRows(l.coupling()).Transposed().Scaled(-1), dense.FromRows(l.outcomeHessian()), l.OutcomeSlope)
}

// affineSum returns dst = ofX·x + ofZ·z + offset, for blocks of any width.
func affineSum(ofX, ofZ dense.Matrix, offset []float64) func(dst, x, z []float64) {
	a, scalesX := dense.AsScalar(ofX.ToRows())
	if b, scalesZ := dense.AsScalar(ofZ.ToRows()); scalesX && scalesZ && offset == nil {
		return func(dst, x, z []float64) { vec.Combine(dst, a, x, b, z) }
	}
	first, second := vec.NewAffine(ofX.Rows, ofX.Data, offset), vec.NewAffine(ofZ.Rows, ofZ.Data, nil)
	return func(dst, x, z []float64) {
		first.Apply(dst, x)
		second.Add(dst, dst, z)
	}
}

// Gradients implements [BlockLoss].
func (l Quadratic) Gradients(width int) func(g, x, z []float64) {
	if l.Coupling != nil {
		return affineSum(dense.FromRows(l.Hessian), dense.FromRows(l.Coupling).Scaled(-1), nil)
	}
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

// isotropicCurvature returns c if the loss's gradient is c(x − z).
func isotropicCurvature(l Loss) (c float64, ok bool) {
	quadratic, ok := l.(Quadratic)
	if !ok || quadratic.Coupling != nil {
		return 0, false
	}
	return dense.AsScalar(quadratic.Hessian)
}

// Values implements [BlockValueLoss].
func (l Quadratic) Values(width int) func(values, x, z []float64) {
	if l.General() {
		return l.generalValues(width)
	}
	gradients, n := l.Gradients(width), len(l.Hessian)*width
	g, difference := make([]float64, n), make([]float64, n)
	return func(values, x, z []float64) {
		gradients(g, x, z)
		vec.Sub(difference, x, z)
		vec.ColumnDots(values, g, difference)
		vec.Linear(values, 0.5, values, l.Offset)
	}
}

// generalValues computes xᵀ(Hx/2 − Bz) + zᵀ(Qz/2 + c) + Offset.
func (l Quadratic) generalValues(width int) func(values, x, z []float64) {
	q := dense.FromRows(l.outcomeHessian()).Scaled(0.5)
	timesX := affineSum(dense.FromRows(l.Hessian).Scaled(0.5), dense.FromRows(l.coupling()).Scaled(-1), nil)
	timesZ := vec.NewAffine(q.Rows, q.Data, l.OutcomeSlope)
	xFactor, zFactor, rest := make([]float64, len(l.Hessian)*width), make([]float64, q.Rows*width), make([]float64, width)
	hasRest := slices.ContainsFunc(slices.Concat(q.Data, l.OutcomeSlope), func(v float64) bool { return v != 0 })
	return func(values, x, z []float64) {
		timesX(xFactor, x, z)
		vec.ColumnDots(values, x, xFactor)
		if hasRest {
			timesZ.Apply(zFactor, z)
			vec.ColumnDots(rest, z, zFactor)
			vec.Add(values, values, rest)
		}
		if l.Offset != 0 {
			vec.Linear(values, 1, values, l.Offset)
		}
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
	for i, q := range l.outcomeHessian() {
		sum += dense.Dot(q, covariance[i])
	}
	return sum / 2
}

func (l Quadratic) validate(decision, outcome int) error {
	if l.Coupling == nil || l.OutcomeHessian == nil {
		if err := checkLength("an outcome of the quadratic loss", outcome, decision); err != nil {
			return err
		}
	}
	if l.OutcomeSlope != nil {
		if err := checkVector("the outcome's slope", l.OutcomeSlope, outcome); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkSymmetric("the Hessian", l.Hessian, decision),
		checkMatrix("the coupling", l.coupling(), decision, outcome),
		checkSymmetric("the outcome's Hessian", l.outcomeHessian(), outcome),
		checkFinite("the loss's offset", l.Offset),
	)
}

package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A linearization is the quadratic problem that matches a problem to second
// order at an equilibrium, in the directions that the regularizer leaves free.
type linearization struct {
	problem sim.Problem // it has no map if a derivative is not finite
	pinned  bool        // no direction is free, so every method returns at once
	smooth  bool        // it holds on every side, and so decides stability
	margin  float64     // how far from neutral it must be to decide anything
	growth  float64     // the largest real part among the gradient flow's eigenvalues
	scale   float64     // a bound on their moduli
}

func (s *subject) linearize(x []float64) linearization {
	hessian, cross, ok := s.Derivatives(x, x)
	if !ok {
		return linearization{growth: math.NaN()}
	}
	free, ridge, smooth := s.freeDirections(x)
	smooth = smooth && (s.Model == nil || s.Model.SmoothOver(s.cube(x, nearby*s.scaleAt(x))))
	if free.Rows == 0 {
		return linearization{pinned: true, smooth: smooth, growth: math.Inf(-1), scale: 1}
	}
	hessian, cross = free.Times(hessian).Times(free.Transposed()), free.Times(cross).Times(free.Transposed())
	hessian.AddBlock(0, 0, 1, hessian.Transposed())
	hessian = hessian.Scaled(0.5)

	curvature := hessian.Clone()
	curvature.AddDiagonal(ridge)
	flow := curvature.Scaled(-1)
	flow.AddBlock(0, 0, -1, cross)
	l := linearization{
		problem: sim.Problem{
			Loss: sim.Quadratic{Hessian: hessian.ToRows(), Coupling: cross.Scaled(-1).ToRows()},
			Map:  sim.Location{Feedback: dense.Scalar(free.Rows, 1).ToRows()}, Regularizer: sim.Penalty{Ridge: ridge}, Memory: s.Memory,
		},
		smooth: smooth, growth: slices.Max(spectrum.RealParts(flow)), scale: max(spectrum.Norm(flow), spectrum.Norm(curvature)),
	}
	// A formula's multiple root is found to few digits, and so is its slope.
	if l.margin = marginal; s.Model != nil && math.Abs(l.growth) < roughMargin*l.scale {
		l.margin = roughMargin
	}
	return l
}

// freeDirections returns, as orthonormal rows, the directions in which the
// regularizer lets an equilibrium move, and its curvature along them. Both
// follow from the derivative of the proximal map at the point that it sends there.
// It has none if the equilibrium only just touches a corner.
func (s *subject) freeDirections(x []float64) (free dense.Matrix, curvature float64, smooth bool) {
	dim := len(x)
	if s.penalty.Linear() {
		return dense.Scalar(dim, 1), s.penalty.Ridge, true
	}
	slope := make([]float64, dim)
	s.risk.Gradient(slope, x, x)
	// This step moves the point about as far as its own length, clear of the corners.
	size := max(norm(x), 1e-3)
	eta := size / max(norm(slope), s.penalty.L1, s.penalty.Ridge*size, 1e-6)
	before, h := floats.AddScaledTo(slope, x, -eta, slope), 1e-7*size
	prox := func(dst, v []float64) { copy(dst, v); s.penalty.Prox(dst, eta) }
	derivative, forward, center := dense.New(dim, dim), dense.New(dim, dim), make([]float64, dim)
	prox(center, before)
	derivative.SetJacobian(prox, before, nil, func(int) float64 { return h })
	forward.SetJacobian(prox, before, center, func(int) float64 { return h })
	smooth = distance(forward.Data, derivative.Data) < 1e-3
	shrinks, directions, ok := spectrum.Symmetric(derivative)
	if !ok {
		return dense.Scalar(dim, 1), s.penalty.Ridge, false
	}
	var rows [][]float64
	for i, shrink := range shrinks {
		if shrink > 1e-4 {
			rows = append(rows, directions.Row(i))
		}
	}
	curvature = s.penalty.Ridge
	if s.penalty.Radius > 0 && len(rows) < dim { // the ball may add to it
		curvature = max(curvature, (1/shrinks[dim-1]-1)/eta)
	}
	return dense.FromRows(rows), curvature, smooth
}

// The margins of a linearization.
const (
	marginal    = 1e-12
	roughMargin = 1e-6
)

func (l linearization) attracting() bool { return l.growth < -l.margin*l.scale }

// radius returns the spectral radius of a method's step, once any window has
// filled. It is NaN if that step is not linear, or has no unique minimizer.
func (l linearization) radius(method sim.Method, eta float64) float64 {
	if l.pinned {
		return 0
	}
	step, err := exact.StepOf(l.problem, method, sim.Describe(method).Window, eta)
	if err != nil {
		return math.NaN()
	}
	return step.Radius()
}

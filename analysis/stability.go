package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A Stability says whether a method returns to an equilibrium from nearby.
// For a method that samples, it describes the mean step.
type Stability struct {
	Method string       `json:"method"`
	Step   number.Float `json:"eta"`
	// Radius is the spectral radius of one linearized step. It is undefined for
	// methods whose steps shrink: those follow the gradient flow.
	Radius number.Float `json:"spectral_radius"`
	Stable bool         `json:"stable"`
}

// A linearization is the quadratic problem that matches a problem to second
// order at an equilibrium, in the directions that the regularizer leaves free.
type linearization struct {
	problem sim.Problem
	pinned  bool    // no direction is free, so every method returns at once
	defined bool    // the Hessian is finite and invertible
	convex  bool    // the equilibrium minimizes its own risk, as retraining needs
	growth  float64 // the largest real part among the gradient flow's eigenvalues
	scale   float64 // a bound on their moduli
}

func (s *subject) linearize(x []float64) linearization {
	hessian, cross, ok := s.Derivatives(x, x)
	if !ok {
		return linearization{growth: math.NaN()}
	}
	free, ridge := s.freeDirections(x)
	if free.Rows == 0 {
		return linearization{pinned: true, defined: true, convex: true, growth: math.Inf(-1), scale: 1}
	}
	hessian, cross = free.Times(hessian).Times(free.Transposed()), free.Times(cross).Times(free.Transposed())
	hessian.AddBlock(0, 0, 1, hessian.Transposed())
	hessian = hessian.Scaled(0.5)

	curvature := hessian.Clone()
	curvature.AddDiagonal(ridge)
	flow := curvature.Scaled(-1)
	flow.AddBlock(0, 0, -1, cross)
	l := linearization{
		growth: slices.Max(spectrum.RealParts(flow)), scale: max(spectrum.Norm(flow), spectrum.Norm(curvature)),
		convex: curvature.Clone().Cholesky(),
	}
	feedback := cross.Scaled(-1)
	if l.defined = hessian.Clone().Solve(feedback); !l.defined {
		// The loss is flat along some direction; with the ridge it may not be.
		hessian, feedback, ridge = curvature, cross.Scaled(-1), 0
		l.defined = hessian.Clone().Solve(feedback)
	}
	l.problem = sim.Problem{
		Loss: sim.Quadratic{Hessian: hessian.ToRows()}, Map: sim.Location{Feedback: feedback.ToRows()}, Regularizer: sim.Penalty{Ridge: ridge},
	}
	return l
}

// freeDirections returns, as orthonormal rows, the directions in which the
// regularizer lets an equilibrium move, and its curvature along them. Both
// follow from the derivative of the proximal map at the point that it sends there.
func (s *subject) freeDirections(x []float64) (free dense.Matrix, curvature float64) {
	dim := len(x)
	if s.penalty.Linear() {
		return dense.Scalar(dim, 1), s.penalty.Ridge
	}
	slope := make([]float64, dim)
	s.risk.Gradient(slope, x, x)
	// This step moves the point about as far as its own length, clear of the corners.
	size := max(norm(x), 1e-3)
	eta := size / max(norm(slope), s.penalty.L1, s.penalty.Ridge*size, 1e-6)
	before, h := floats.AddScaledTo(slope, x, -eta, slope), 1e-7*size
	derivative := dense.New(dim, dim)
	for j := range dim {
		for _, sign := range []float64{1, -1} {
			moved := slices.Clone(before)
			moved[j] += sign * h
			s.penalty.Prox(moved, eta)
			floats.AddScaled(derivative.Row(j), sign/(2*h), moved)
		}
	}
	shrinks, directions, ok := spectrum.Symmetric(derivative)
	if !ok {
		return dense.Scalar(dim, 1), s.penalty.Ridge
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
	return dense.FromRows(rows), curvature
}

// marginal is how far from neutral a linearization must be to count as stable.
const marginal = 1e-12

func (l linearization) attracting() bool { return l.growth < -marginal*l.scale }

// radius returns the spectral radius of a method's step, or NaN.
func (l linearization) radius(method sim.Method, eta float64) float64 {
	_, retrains := method.(sim.RepeatedMinimization)
	switch {
	case l.pinned:
		return 0
	case !l.defined, retrains && !l.convex:
		return math.NaN()
	}
	step, err := exact.StepOf(l.problem, method, 0, eta)
	if err != nil {
		return math.NaN()
	}
	return step.Radius()
}

func (l linearization) stability(name string, method sim.Method, eta float64) Stability {
	radius := l.radius(method, eta)
	return Stability{name, number.Float(eta), number.Float(radius), radius < 1-marginal}
}

func (l linearization) retraining() Stability {
	stability := l.stability(retraining, sim.RepeatedMinimization{}, 1)
	stability.Step = number.Undefined()
	return stability
}

// stabilities describes each method that is defined for the problem.
func (s *subject) stabilities(l linearization, eta float64) []Stability {
	var all []Stability
	for _, name := range sim.MethodNames() {
		p, err := s.newProcedure(Setup{Method: name, Step: eta}, s.start)
		switch {
		case err != nil:
		case name == "clipped":
			if s.clipInactive(eta) == nil {
				all = append(all, l.stability(name, sim.SG{}, eta))
			}
		case name == retraining:
			all = append(all, l.retraining())
		case sim.UsesStepSize(p.plain):
			all = append(all, l.stability(name, p.plain, eta))
		default:
			all = append(all, Stability{name, number.Undefined(), number.Undefined(), l.attracting()})
		}
	}
	return all
}

// stableSteps returns the round step sizes at which proximal point and
// gradient descent are stable, fastest first.
func (l linearization) stableSteps(ctx context.Context) []Stability {
	if !l.attracting() {
		return nil
	}
	var stable []Stability
	lowest := int(math.Floor(math.Log10(min(1, -l.growth/l.scale) / l.scale)))
	highest := int(math.Ceil(math.Log10(-10 / l.growth)))
	for decade := max(lowest-1, highest-12); decade <= highest && !l.pinned && ctx.Err() == nil; decade++ {
		for _, digit := range []float64{1, 2, 5} {
			eta := digit * math.Pow10(decade)
			stable = append(stable, l.stability(proxPoint, sim.ProxPoint{}, eta), l.stability(gradientDescent, sim.RGD{}, eta))
		}
	}
	stable = slices.DeleteFunc(stable, func(s Stability) bool { return !s.Stable })
	slices.SortStableFunc(stable, func(a, b Stability) int { return cmp.Compare(a.Radius, b.Radius) })
	return stable
}

package basin

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// quadraticModel writes a quadratic loss on a location map as a formula. Its
// domain is a cube about the origin that holds the mean, the equilibrium and the
// optimum, and whose half-width is a power of ten.
func quadraticModel(problem sim.Problem) (*symbolic.Model, error) {
	loss, isQuadratic := problem.Loss.(sim.Quadratic)
	location, isLocation := problem.Map.(sim.Location)
	if !isQuadratic || !isLocation {
		return nil, fmt.Errorf("%w: the problem is neither a formula nor quadratic", ErrUnsupported)
	}
	equilibrium, _ := exact.Equilibrium(problem) // either may not exist
	optimum, _ := problem.Optimum(context.Background(), make([]float64, problem.Dim()))
	size := floats.Norm(slices.Concat(location.Mean, equilibrium, optimum), math.Inf(1))
	half := math.Pow10(int(math.Ceil(math.Log10(min(max(2*size, 9), 1e300)))))
	return symbolic.FromFormulas(quadraticFormula(loss, location), symbolic.Definition{Domain: slices.Repeat(Box{{-half, half}}, problem.Dim())}), nil
}

// quadraticFormula writes the risk without multiplying its matrices, which would round.
func quadraticFormula(loss sim.Quadratic, location sim.Location) *typedrisk.Model {
	dim, mean := len(loss.Hessian), make([]float64, len(location.Feedback))
	copy(mean, location.Mean)
	m := typedrisk.Blank(dim)
	plus := func(sum, a, b *formula.Expr) *formula.Expr {
		if a.IsZero() {
			return sum
		}
		return formula.Apply(formula.Add, sum, formula.Apply(formula.Mul, a, b))
	}
	// form adds c·uᵀMv to a sum.
	form := func(sum *formula.Expr, c float64, u []*formula.Expr, rows [][]float64, v []*formula.Expr) *formula.Expr {
		for i, row := range rows {
			weighted := formula.Number(0)
			for j, entry := range row {
				weighted = plus(weighted, formula.Number(c*entry), v[j])
			}
			sum = plus(sum, weighted, u[i])
		}
		return sum
	}
	whole, x, z := loss.Expanded(), make([]*formula.Expr, dim), make([]*formula.Expr, len(location.Feedback))
	doubled, constant, covariance := formula.Number(0), loss.Offset, location.CovarianceAt(nil)
	for i, row := range location.Feedback {
		z[i] = formula.Number(mean[i])
		for j, a := range row {
			z[i] = plus(z[i], formula.Number(a), formula.Variable(m.Y[j]))
		}
		doubled = plus(doubled, formula.Number(2*whole.OutcomeSlope[i]), z[i])
		constant += floats.Dot(whole.OutcomeHessian[i], covariance[i]) / 2
	}
	for i := range x {
		x[i] = formula.Variable(m.X[i])
	}
	if loss.General() {
		doubled = form(form(form(doubled, 1, x, loss.Hessian, x), -2, x, whole.Coupling, z), 1, z, whole.OutcomeHessian, z)
	} else {
		for i := range x {
			x[i] = formula.Apply(formula.Sub, x[i], z[i])
		}
		doubled = form(doubled, 1, x, loss.Hessian, x)
	}
	m.Risk = plus(formula.Number(constant), formula.Number(0.5), doubled)
	return m
}

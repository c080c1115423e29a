package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A ReactingRisk knows how it depends on the deployed decision.
// [Problem.Optimum] estimates that from differences for any other risk.
type ReactingRisk interface {
	Risk
	// Reaction sets g to the gradient of f_y(x) in y, at y = x.
	Reaction(g, x []float64)
}

// estimatedStall replaces stallTolerance where the gradient comes from differences
// of values, which magnify their rounding.
const estimatedStall = 1e-5

// Optimum returns a performative optimum: a decision that minimizes
// f_x(x) + r(x), and so allows for the data's reaction to it. That objective
// need not be convex, and the result is the local minimizer downhill from start.
// An error matches [ErrNoConvergence] when none is found.
//
// Unless the risk is a [ReactingRisk], or that of a [Quadratic] on a [Location] or
// of [Strategic] data, the result may be off by 1e-5 of the larger of 1 and
// the start's length.
func (p Problem) Optimum(ctx context.Context, start []float64) ([]float64, error) {
	if err := p.validateAt("the start", start); err != nil {
		return nil, err
	}
	risk, err := p.population()
	if err != nil {
		return nil, err
	}
	reaction, exact := p.reaction(risk)
	x := slices.Clone(start)
	var performative Loss = performativeRisk{risk, reaction, make([]float64, len(x))}
	if rows, ok := risk.(*strategicRisk); ok {
		performative, exact = strategicPerformative{rows}, true
	}
	m := newMinimizer(performative, p.Regularizer, len(x))
	if !exact {
		m.stall = estimatedStall
	}
	if err := m.minimize(ctx, x, start, math.Inf(1)); err != nil {
		return nil, err
	}
	return x, nil
}

// performativeRisk is f_x(x), as a loss that ignores its outcome.
type performativeRisk struct {
	risk     Risk
	reaction func(dst, x, gradient []float64)
	scratch  []float64
}

func (r performativeRisk) Value(x, _ []float64) float64 { return r.risk.Value(x, x) }

func (r performativeRisk) Gradient(g, x, _ []float64) {
	r.risk.Gradient(g, x, x)
	r.reaction(r.scratch, x, g)
	vec.Add(g, g, r.scratch)
}

// reaction returns [ReactingRisk.Reaction] for any risk, given its gradient in x.
func (p Problem) reaction(risk Risk) (_ func(dst, x, gradient []float64), exact bool) {
	if known, ok := risk.(ReactingRisk); ok {
		return func(dst, x, _ []float64) { known.Reaction(dst, x) }, true
	}
	if loss, location, ok := p.quadraticOnLocation(); ok {
		_, outcome := location.Dims()
		slopes, back := loss.OutcomeGradients(), dense.FromRows(location.Feedback).Transposed()
		mean, slope := make([]float64, outcome), make([]float64, outcome)
		return func(dst, x, gradient []float64) {
			if loss.General() {
				location.MeanAt(mean, x)
				slopes(slope, x, mean)
			} else { // the risk depends on x − Ay alone, and this form keeps more digits
				vec.Scale(slope, -1, gradient)
			}
			back.Apply(dst, slope)
		}, true
	}
	return func(dst, x, _ []float64) {
		settings := fd.Settings{Formula: fourthOrder, Step: 0x1p-12 * max(norm(x), 0x1p-3)}
		fd.Gradient(dst, func(y []float64) float64 { return risk.Value(x, y) }, x, &settings)
	}, false
}

func (p Problem) quadraticOnLocation() (Quadratic, Location, bool) {
	loss, isQuadratic := p.Loss.(Quadratic)
	location, isLocation := p.Map.(Location)
	return loss, location, isQuadratic && isLocation && p.Risk == nil
}

// RiskHessian returns the Hessian of the performative risk, with the ridge, if
// the problem is a [Quadratic] on a [Location] with feedback A:
//
//	H − BA − AᵀBᵀ + AᵀQA + λI.
func (p Problem) RiskHessian() ([][]float64, bool) {
	loss, location, ok := p.quadraticOnLocation()
	if !ok {
		return nil, false
	}
	hessian, a := dense.FromRows(loss.Hessian), dense.FromRows(location.Feedback)
	if loss.General() {
		hessian.AddProduct(dense.FromRows(loss.coupling()).Scaled(-2), a)
		hessian.AddProduct(a.Transposed(), dense.FromRows(loss.outcomeHessian()).Times(a))
	} else { // as (A − I)ᵀH(A − I), which rounding cannot make indefinite
		a.AddDiagonal(-1)
		hessian = a.Transposed().Times(hessian).Times(a)
	}
	hessian.AddBlock(0, 0, 1, hessian.Transposed())
	hessian = hessian.Scaled(0.5)
	r, _ := p.Penalty()
	hessian.AddDiagonal(r.Ridge)
	return hessian.ToRows(), true
}

// fourthOrder allows a step long enough that the solver, which takes differences
// of the result in turn, does not see rounding.
var fourthOrder = fd.Formula{
	Stencil:    []fd.Point{{Loc: -2, Coeff: 1.0 / 12}, {Loc: -1, Coeff: -8.0 / 12}, {Loc: 1, Coeff: 8.0 / 12}, {Loc: 2, Coeff: -1.0 / 12}},
	Derivative: 1,
	Step:       0x1p-12,
}

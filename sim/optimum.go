package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"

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
// Unless the risk is a [ReactingRisk], or that of a [Quadratic] on a [Location],
// the result may be off by 1e-5 of the larger of 1 and the start's length.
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
	m := newMinimizer(performativeRisk{risk, reaction, make([]float64, len(x))}, p.Regularizer, len(x))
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
	_, quadratic := p.Loss.(Quadratic)
	if location, ok := p.Map.(Location); ok && quadratic && p.Risk == nil { // the risk depends on x − Ay alone
		return func(dst, _, gradient []float64) {
			clear(dst)
			for i, row := range location.Feedback {
				vec.AddScaled(dst, dst, -gradient[i], row)
			}
		}, true
	}
	return func(dst, x, _ []float64) {
		settings := fd.Settings{Formula: fourthOrder, Step: 0x1p-12 * max(norm(x), 0x1p-3)}
		fd.Gradient(dst, func(y []float64) float64 { return risk.Value(x, y) }, x, &settings)
	}, false
}

// fourthOrder allows a step long enough that the solver, which takes differences
// of the result in turn, does not see rounding.
var fourthOrder = fd.Formula{
	Stencil:    []fd.Point{{Loc: -2, Coeff: 1.0 / 12}, {Loc: -1, Coeff: -8.0 / 12}, {Loc: 1, Coeff: 8.0 / 12}, {Loc: 2, Coeff: -1.0 / 12}},
	Derivative: 1,
	Step:       0x1p-12,
}

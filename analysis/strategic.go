package analysis

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// strategicRisk is the performative risk of a strategic problem. All rows make
// the same move u = shift∘y, which lowers every margin by ⟨u, x⟩ as a lower
// intercept would. So derivatives in y follow from those in the intercept.
type strategicRisk struct {
	risk  sim.Risk
	shift []float64
	ridge float64 // on the intercept
}

func (s *subject) strategicRisk() strategicRisk {
	r := strategicRisk{risk: s.risk, shift: s.Shift()}
	if loss, _ := s.Loss.(sim.Logistic); !loss.FreeIntercept {
		r.ridge = loss.Ridge
	}
	return r
}

func (r strategicRisk) move(y []float64) []float64 {
	return floats.MulTo(make([]float64, len(y)), r.shift, y)
}

// residual sets g to ∇f_y(x), and returns the mean of prediction less label.
func (r strategicRisk) residual(g, x, y []float64) float64 {
	r.risk.Gradient(g, x, y)
	return g[len(x)-1] - r.ridge*x[len(x)-1]
}

func (r strategicRisk) Value(x, _ []float64) float64 { return r.risk.Value(x, x) }

func (r strategicRisk) Gradient(g, x, _ []float64) {
	floats.AddScaled(g, -r.residual(g, x, x), r.move(x))
}

// Hessian uses that a margin ⟨a − u, x⟩ has the gradient a − 2u: the row as 2x
// would move it. A higher intercept restores the margin.
func (r strategicRisk) Hessian(h, x, _ []float64) {
	dim, raised := len(x), slices.Clone(x)
	raised[dim-1] += floats.Dot(r.move(x), x)
	sim.Hessian(h, r.risk, raised, floats.ScaleTo(make([]float64, dim), 2, x))
	residual := r.residual(make([]float64, dim), x, x)
	for i, shift := range r.shift {
		h[i*dim+i] -= 2 * residual * shift
	}
}

// cross returns the derivative of ∇f_y(x) in y, given the one in x.
func (r strategicRisk) cross(hessian dense.Matrix, x, y []float64) dense.Matrix {
	dim := len(x)
	cross, pull := dense.New(dim, dim), slices.Clone(hessian.Row(dim-1))
	pull[dim-1] -= r.ridge
	move, residual := r.move(x), r.residual(make([]float64, dim), x, y)
	for i, shift := range r.shift {
		floats.ScaleTo(cross.Row(i), -pull[i], move)
		cross.Row(i)[i] -= residual * shift
	}
	return cross
}

// absorbIntercept returns x with its strategic weights scaled until their move
// does the work of its negative intercept, if that lowers the risk. At a high
// sensitivity it saves most of the way to the optimum.
func (r strategicRisk) absorbIntercept(x []float64) []float64 {
	last, scaled := len(x)-1, slices.Clone(x)
	factor := math.Sqrt(1 - x[last]/floats.Dot(r.move(x), x))
	for i, shift := range r.shift {
		if shift > 0 {
			scaled[i] *= factor
		}
	}
	scaled[last] = 0
	if numeric.AllFinite(scaled...) && r.Value(scaled, nil) < r.Value(x, nil) {
		return scaled
	}
	return x
}

// A finder returns an equilibrium that it reaches from x, or nil.
type finder func(ctx context.Context, x []float64) ([]float64, error)

// finders returns the ways to an equilibrium of a strategic problem, surest first.
func (s *subject) finders() []finder { return []finder{s.equilibriumByOptimum, s.equilibriumFrom} }

// equilibriumByOptimum descends the performative risk of a strategic problem
// from x, and returns the equilibrium beside the minimizer, or nil.
//
// Where positives are rare, the move can stand in for a penalized intercept.
// Retraining then leaves the fit to the unmoved data for a distant equilibrium,
// and Newton's method from that fit finds only a saddle.
func (s *subject) equilibriumByOptimum(ctx context.Context, x []float64) ([]float64, error) {
	optimum, err := s.descend(ctx, s.Project(s.strategicRisk().absorbIntercept(x)))
	if errors.Is(err, sim.ErrNoConvergence) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.equilibriumFrom(ctx, optimum)
}

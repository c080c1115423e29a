package problem

import (
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Facts are what is known of a problem without measuring it. A constant that has
// no basis is not known at all; [Problem.Complete] estimates it.
type Facts struct {
	theory.Facts

	How string // the constants were obtained, in a sentence or two
}

func (f *Facts) label(basis theory.Basis, names ...string) {
	if f.Basis == nil {
		f.Basis = map[string]theory.Basis{}
	}
	for _, name := range names {
		f.Basis[name] = basis
	}
}

// Facts returns the problem's constants, as far as its kind can prove them.
func (p *Problem) Facts() Facts {
	r, isPenalty := p.Penalty()
	f := Facts{How: "Nothing is proved of this problem. The constants were measured at one point."}
	if kind, ok := kindNamed(p.Kind); ok && isPenalty {
		f = kind.facts(p, r)
	} else if p.Construction != nil {
		f = Facts{p.Construction.Facts, "The instance was built to have these constants."}
	}
	if f.Memory = p.Memory; isPenalty {
		f.Lambda, f.L1 = r.Ridge, r.L1
	}
	return f
}

func (p *Problem) quadraticFacts(sim.Penalty) Facts {
	c, err := p.Constants()
	loss, isQuadratic := p.Loss.(sim.Quadratic)
	f := Facts{How: "Closed forms in the problem's matrices."}
	if err != nil || !isQuadratic {
		return f
	}
	c.L = max(c.L, -c.Alpha) // of an indefinite Hessian
	f.Constants, f.Everywhere, f.Nonnegative = c, true, !loss.General() && c.Alpha >= 0 && loss.Offset >= 0
	f.label(theory.Exact, "alpha", "L", "gamma_beta", "sigma2")
	if p.Estimated {
		f.How = "Closed forms in the problem's matrices, of which the feedback and the covariance were estimated from a log."
		f.Lacks = "a feedback that is known, not estimated from a log"
		f.label(theory.Estimate, "gamma_beta", "sigma2")
	}
	return f
}

func (p *Problem) strategicFacts(sim.Penalty) Facts {
	c, unbounded := p.Constants()
	var f Facts
	f.Constants, f.Nonnegative, f.How = c, true, "α is the ridge. "
	f.label(theory.Exact, "alpha")
	if unbounded == nil {
		f.label(theory.Bounded, "L", "gamma_beta", "sigma2")
	}
	f.Lacks = "a box or ball, without which a strategic problem has no finite L, beta or sigma2"
	if p.freeIntercept() {
		f.How = "α is 0: the intercept is not penalized, so the loss is not strongly convex. "
		f.Lacks = "alpha > 0, and so a penalized intercept"
	}
	if unbounded == nil {
		f.How += "The rest are bounds from the longest row, within the box or ball."
	} else {
		f.How += "The rest have no bound without a box or ball, and were measured at the first fit and the equilibrium."
	}
	return f
}

// Domain returns the range of each coordinate in which to look for equilibria, or
// nil if the problem names none. It does not confine the iterates.
func (p *Problem) Domain() [][2]float64 {
	if p.Model == nil {
		return nil
	}
	return p.Model.Definition().Domain
}

// Affine reports whether retraining is an affine map.
func (p *Problem) Affine() bool {
	_, _, quadratic := p.matrices()
	r, isPenalty := p.Penalty()
	return quadratic && isPenalty && r.Linear()
}

// matrices returns the parts of a quadratic problem.
func (p *Problem) matrices() (sim.Quadratic, sim.Location, bool) {
	loss, isQuadratic := p.Loss.(sim.Quadratic)
	location, isLocation := p.Map.(sim.Location)
	return loss, location, isQuadratic && isLocation && p.Risk == nil
}

// A Shape is what is known of the performative risk, with the regularizer.
type Shape int

// The shapes.
const (
	Unknown   Shape = iota
	Convex          // so a local minimizer is the optimum
	Unbounded       // below, so there is no optimum
)

// RiskShape returns what is known of the performative risk.
func (p *Problem) RiskShape() Shape {
	const rounding = 1e-14
	hessian, ok := p.RiskHessian()
	if !ok {
		return Unknown
	}
	r, isPenalty := p.Penalty()
	switch lowest, highest := spectrum.Extremes(dense.FromRows(hessian)); {
	case lowest >= -rounding*highest:
		return Convex
	case lowest < 0 && isPenalty && !r.Constrained():
		return Unbounded
	}
	return Unknown
}

// Derivatives returns those of the gradient of f_y at x: in x, and in the deployed
// decision y. It reports whether they are finite. Along directions that are
// [sim.Problem.Flat], the Hessian is that which the solvers use.
func (p *Problem) Derivatives(x, y []float64) (hessian, cross dense.Matrix, ok bool) {
	hessian, cross = dense.New(len(x), len(x)), dense.New(len(x), len(x))
	if loss, location, quadratic := p.matrices(); quadratic {
		hessian = dense.FromRows(loss.Hessian)
		if location.Feedback != nil {
			cross = dense.FromRows(loss.Expanded().Coupling).Times(dense.FromRows(location.Feedback)).Scaled(-1)
		}
	} else if p.Model != nil {
		xx, xy := p.Model.Hessians(x, y)
		hessian, cross = dense.FromRows(xx), dense.FromRows(xy)
	} else {
		risk, err := p.Population()
		if err != nil {
			return hessian, cross, false
		}
		sim.Hessian(hessian.Data, risk, x, y)
		sim.Sensitivity(cross.Data, risk, x, y)
		for _, direction := range p.Flat() {
			hessian.AddOuter(1, direction)
		}
	}
	return hessian, cross, numeric.AllFinite(dense.Dot(hessian.Data, hessian.Data), dense.Dot(cross.Data, cross.Data))
}

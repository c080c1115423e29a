package expect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// A Quantity is a nonnegative function of the decision, whose expectation claims
// can speak of.
type Quantity struct {
	Name string
	// OfOptimum says that it is measured from [gen.Setup.Optimum].
	OfOptimum bool

	// at returns the function itself.
	at func(*gen.Setup) func(x []float64) float64
	// recorded reads it from a point of a run, if every run can record it. Otherwise
	// form gives it as (x − center)ᵀ·weights·(x − center) where there are exact moments.
	recorded func(sim.Point) float64
	form     func(*gen.Setup) (weights dense.Matrix, center []float64)
	// growth says how it rises with the distance from the equilibrium.
	growth func(*gen.Setup) growth
	// floor returns its absolute rounding error at a squared distance from there.
	floor func(s *gen.Setup, dist2 float64) float64
}

// A growth puts a quantity below base + slope·d + most·d² at the distance d, and
// about least·d² above its minimum.
type growth struct{ least, base, slope, most float64 }

// Quantities lists all that claim files can name.
var Quantities = []*Quantity{Dist2, Gap, grad2, dist2Opt, excessRisk}

// Dist2 is the squared distance to the equilibrium x̄.
var Dist2 = &Quantity{
	Name:     "dist2",
	at:       func(s *gen.Setup) func([]float64) float64 { return s.Distance2 },
	recorded: func(p sim.Point) float64 { return p.Dist2 },
	growth:   func(*gen.Setup) growth { return growth{least: 1, most: 1} },
	floor:    (*gen.Setup).Distance2Floor,
}

// Gap is the excess of f_x̄ + r over its minimum.
var Gap = &Quantity{
	Name:     "gap",
	at:       func(s *gen.Setup) func([]float64) float64 { return s.Gap },
	recorded: func(p sim.Point) float64 { return p.Gap },
	growth: func(s *gen.Setup) growth {
		c := s.Constants
		return growth{least: (c.Alpha + c.Lambda) / 2, slope: s.Slope(), most: (c.L + c.Lambda) / 2}
	},
	floor: (*gen.Setup).GapFloor,
}

// grad2 is the squared norm of the gradient of f_x̄.
var grad2 = &Quantity{
	Name: "grad2",
	at: func(s *gen.Setup) func([]float64) float64 {
		g := make([]float64, len(s.Start))
		return func(x []float64) float64 {
			s.Risk.Gradient(g, x, s.Equilibrium)
			return floats.Dot(g, g)
		}
	},
	form: func(s *gen.Setup) (dense.Matrix, []float64) {
		n := len(s.Start)
		hessian, step := dense.New(n, n), dense.New(n, 1)
		sim.Hessian(hessian.Data, s.Risk, s.Equilibrium, s.Equilibrium)
		s.Risk.Gradient(step.Data, s.Equilibrium, s.Equilibrium)
		hessian.Clone().Solve(step)
		return hessian.Times(hessian), floats.SubTo(step.Data, s.Equilibrium, step.Data)
	},
	growth: func(s *gen.Setup) growth { return squareOf(s.Constants.Alpha, s.Slope(), s.Constants.L) },
	floor: func(s *gen.Setup, dist2 float64) float64 {
		off := s.Constants.L * s.DistanceFloor()
		return off * (2*(s.Slope()+s.Constants.L*math.Sqrt(dist2)) + off)
	},
}

// squareOf returns the growth of (base + most·d)².
func squareOf(least, base, most float64) growth {
	return growth{least: least * least, base: base * base, slope: 2 * base * most, most: most * most}
}

// dist2Opt is the squared distance to the performative optimum.
var dist2Opt = &Quantity{
	Name: "dist2_opt", OfOptimum: true,
	at: func(s *gen.Setup) func([]float64) float64 {
		o := optimumOf(s)
		return func(x []float64) float64 { return vec.SquaredDistance(x, o.X) }
	},
	form:   func(s *gen.Setup) (dense.Matrix, []float64) { return dense.Scalar(len(s.Start), 1), optimumOf(s).X },
	growth: func(s *gen.Setup) growth { return squareOf(1, optimumOf(s).apart, 1) },
	floor: func(s *gen.Setup, dist2 float64) float64 {
		o := optimumOf(s)
		return o.off * (2*(o.apart+math.Sqrt(dist2)) + o.off)
	},
}

// excessRisk is the excess of the performative risk over its minimum.
var excessRisk = &Quantity{
	Name: "excess_risk", OfOptimum: true,
	at: func(s *gen.Setup) func([]float64) float64 {
		least := performativeRisk(s, optimumOf(s).X)
		return func(x []float64) float64 { return max(performativeRisk(s, x)-least, 0) }
	},
	form: func(s *gen.Setup) (dense.Matrix, []float64) {
		hessian, _ := s.Problem.RiskHessian()
		return dense.FromRows(hessian).Scaled(0.5), optimumOf(s).X
	},
	growth: func(s *gen.Setup) growth {
		o := optimumOf(s)
		return growth{least: o.Least / 2, base: o.slope * o.apart, slope: o.slope, most: o.Most / 2}
	},
	floor: func(s *gen.Setup, dist2 float64) float64 {
		o := optimumOf(s)
		return check.Rounding(performativeRisk(s, o.X)) + o.off*(o.slope+o.Most*(math.Sqrt(dist2)+o.off))
	},
}

func performativeRisk(s *gen.Setup, x []float64) float64 {
	return s.Risk.Value(x, x) + s.Problem.Regularizer.Value(x)
}

type optimum struct {
	gen.Optimum
	apart float64 // its distance from the equilibrium
	off   float64 // the solver's error
	slope float64 // bounds that of the performative risk between the two
}

func optimumOf(s *gen.Setup) optimum {
	found, _ := s.Optimum()
	o := optimum{Optimum: found, apart: math.Sqrt(s.Distance2(found.X))}
	o.off = 100 * (s.DistanceFloor() + check.Rounding(o.apart)) * max(o.Most, s.Constants.L) / o.Least
	o.slope = s.Slope() + o.LzGamma + 2*max(o.Most, s.Constants.L)*o.apart
	return o
}

// Named returns the quantity of the given name, or nil.
func Named(name string) *Quantity {
	if i := slices.IndexFunc(Quantities, func(q *Quantity) bool { return q.Name == name }); i >= 0 {
		return Quantities[i]
	}
	return nil
}

// At returns the quantity as a function of the decision.
func (q *Quantity) At(s *gen.Setup) func(x []float64) float64 { return q.at(s) }

// Floor returns the absolute rounding error at about the given squared distance.
func (q *Quantity) Floor(s *gen.Setup, dist2 float64) float64 { return q.floor(s, dist2) }

// FloorAt returns the absolute rounding error at about the given value.
func (q *Quantity) FloorAt(s *gen.Setup, value float64) float64 {
	return q.floor(s, value/q.growth(s).least)
}

// Change bounds how much the quantity moves with a decision whose distance moves
// by off, and its square by squared.
func (q *Quantity) Change(s *gen.Setup, off, squared float64) float64 {
	g := q.growth(s)
	return g.slope*off + 2*g.most*squared
}

// ceiling bounds the quantity over the regularizer's domain.
func (q *Quantity) ceiling(s *gen.Setup) float64 {
	g, reach := q.growth(s), s.Reach()
	return g.base + reach*(g.slope+g.most*reach)
}

func (q *Quantity) metric(s *gen.Setup, route Route) sim.Metric {
	if route == Exact {
		weights, center := q.form(s)
		return sim.QuadraticMetric(weights.ToRows(), center)
	}
	return sim.PointMetric(func() func([]float64) float64 { return q.at(s) })
}

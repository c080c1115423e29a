package expect

import (
	"slices"

	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// A Quantity is a nonnegative function of the decision, whose expectation claims
// can speak of.
type Quantity struct {
	Name string

	read func(sim.Point) float64
	// at returns the function itself.
	at func(*gen.Setup) func(x []float64) float64
	// growth says how it rises with the distance d from the equilibrium.
	growth func(*gen.Setup) growth
	// floor returns its absolute rounding error at a squared distance.
	floor func(s *gen.Setup, dist2 float64) float64
}

// A growth puts a quantity between least·d² and base + slope·d + most·d².
type growth struct{ least, base, slope, most float64 }

// Quantities lists all that claim files can name.
var Quantities = []*Quantity{Dist2, Gap}

// Dist2 is the squared distance to the equilibrium x̄.
var Dist2 = &Quantity{
	Name:   "dist2",
	read:   func(p sim.Point) float64 { return p.Dist2 },
	at:     func(s *gen.Setup) func([]float64) float64 { return s.Distance2 },
	growth: func(*gen.Setup) growth { return growth{least: 1, most: 1} },
	floor:  (*gen.Setup).Distance2Floor,
}

// Gap is the excess of f_x̄ + r over its minimum.
var Gap = &Quantity{
	Name: "gap",
	read: func(p sim.Point) float64 { return p.Gap },
	at:   func(s *gen.Setup) func([]float64) float64 { return s.Gap },
	growth: func(s *gen.Setup) growth {
		c := s.Constants
		return growth{least: (c.Alpha + c.Lambda) / 2, slope: s.Slope(), most: (c.L + c.Lambda) / 2}
	},
	floor: (*gen.Setup).GapFloor,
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

// Curvature bounds how much the quantity gains for each unit of squared distance.
func (q *Quantity) Curvature(s *gen.Setup) float64 { return q.growth(s).most }

// ceiling bounds the quantity over the regularizer's domain.
func (q *Quantity) ceiling(s *gen.Setup) float64 {
	g, reach := q.growth(s), s.Reach()
	return g.base + reach*(g.slope+g.most*reach)
}

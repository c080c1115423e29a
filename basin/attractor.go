package basin

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/number"
)

// An Attractor is an attracting equilibrium with its certified region: the
// union of a ball, an interval, an ellipsoid and cells, as far as each is set.
// The flow converges to the equilibrium from every start in the region, edge
// included, or to its enclosure if there is a doubt.
type Attractor struct {
	Equilibrium
	Evidence Evidence `json:"evidence"`

	// Radius is that of a certified ball about X. It is undefined if nothing is
	// certified, and then Unknown says why.
	Radius  number.Float `json:"certified_radius"`
	Unknown string       `json:"unknown,omitempty"`
	// Global reports that the region is the whole space. Radius then reaches the
	// farthest corner of the domain.
	Global bool `json:"global"`

	Interval  *[2]float64 `json:"certified_interval"`            // on the line, within the domain
	Ellipsoid *Ellipsoid  `json:"certified_ellipsoid,omitempty"` // above one dimension
	Cells     []Box       `json:"certified_cells,omitempty"`     // in the plane

	// Theorem1Radius and SharpRadius are those of the largest balls about X that
	// the theorems cover, if any. Only [Analyze] sets them.
	Theorem1Radius number.Float `json:"theorem1_radius"`
	SharpRadius    number.Float `json:"sharp_radius"`
}

// Contains reports, up to rounding, whether x lies in the certified region.
func (a *Attractor) Contains(x []float64) bool {
	return a.Global || floats.Distance(x, a.X, 2) <= float64(a.Radius) ||
		a.Interval != nil && (Box{*a.Interval}).Contains(x) ||
		a.Ellipsoid != nil && a.Ellipsoid.LevelAt(x) <= a.Ellipsoid.Level ||
		slices.ContainsFunc(a.Cells, func(cell Box) bool { return cell.Contains(x) })
}

// An Ellipsoid is the set of points Center + Axes·u with |u| ≤ Level. It is a
// sublevel set of a quadratic Lyapunov function, so the flow never leaves it.
type Ellipsoid struct {
	Center []float64   `json:"center"`
	Axes   [][]float64 `json:"axes"` // lower triangular, by rows
	Level  float64     `json:"level"`
}

// LevelAt returns the level at which x lies on the ellipsoid's surface.
func (e *Ellipsoid) LevelAt(x []float64) float64 {
	var u [MaxDim]float64
	squares := 0.0
	for i, row := range e.Axes {
		rest := x[i] - e.Center[i]
		for j, entry := range row[:i] {
			rest -= entry * u[j]
		}
		u[i] = rest / row[i]
		squares += u[i] * u[i]
	}
	return math.Sqrt(squares)
}

// Surface returns the point of the ellipsoid's surface for a unit vector u.
func (e *Ellipsoid) Surface(u []float64) []float64 {
	x := make([]float64, len(u))
	for i, row := range e.Axes {
		x[i] = e.Center[i] + e.Level*floats.Dot(row, u)
	}
	return x
}

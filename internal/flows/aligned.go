package flows

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// Aligned is a surface whose perturbation g = −bG + AG, with b ≥ 0 and A skew,
// never works against the descent of PR: −⟨G, g⟩ = b|G|².
type Aligned struct {
	Surface
	Boost   float64   `json:"boost"`           // b
	Swirl   []float64 `json:"swirl,omitempty"` // the rates at which A turns pairs of coordinates
	Start   Arrow     `json:"start"`           // from x*
	Horizon float64   `json:"horizon"`
}

// AlignedSurfaces draws the instances of Theorem 2.
func AlignedSurfaces(d *check.Draw) Aligned {
	s := drawSurface(d)
	a := Aligned{Surface: s, Boost: d.Range("boost", 0, 3), Swirl: d.Vector("swirl", s.dim()/2, -3, 3)}
	a.Start = drawArrow(d, "start", s.dim(), s.Constants().AdmissibleStart())
	a.Horizon = drawHorizon(d, s.stiffness()*(1+a.Boost+2*floats.Norm(a.Swirl, math.Inf(1))))
	return a
}

// Risk returns the perturbed surface.
func (a Aligned) Risk() flow.Risk {
	rates := vectorOf(a.Swirl)
	return a.risk(func(_, slope vector) vector {
		g := swirl(&rates, &slope)
		g.add(-a.Boost, &slope)
		return g
	})
}

// Neighborhood describes the ball.
func (a Aligned) Neighborhood() attraction.Neighborhood {
	c := a.Constants()
	steepest := c.C4 * c.Radius
	return attraction.Neighborhood{LeastAlignment: min(a.Boost, 0) * steepest * steepest, Isolated: c.C3 > 0}
}

package flows

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// A Pair is a surface with two starts. Its ripples may outweigh its curvatures,
// so that it has many wells and trajectories can part.
type Pair struct {
	Surface
	Start   Arrow   `json:"start"` // from x*
	Gap     Arrow   `json:"gap"`   // from the first start to the second
	Horizon float64 `json:"horizon"`
}

// Pairs draws the instances of Proposition 1.
func Pairs(d *check.Draw) Pair {
	s := drawWave(d, 6)
	rate := s.stiffness()
	return Pair{s, drawArrow(d, "start", s.dim(), s.Radius), drawArrow(d, "gap", s.dim(), s.Radius/10), d.Log("horizon", 1/rate, 8/rate)}
}

// Risk returns the surface with no perturbation.
func (p Pair) Risk() flow.Risk { return p.risk(func(_, _ vector) vector { return vector{} }) }

// Lipschitz returns a Lipschitz constant of the gradient of PR, or +Inf for a
// spiral, for which none is derived.
func (p Pair) Lipschitz() float64 {
	if p.Spiral != nil {
		return math.Inf(1)
	}
	return p.Constants().C4
}

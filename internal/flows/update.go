package flows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// An Update is one noisy step along F = (aI + A)u + c tanh(u), with A skew and c ≥ 0.
type Update struct {
	Ball
	Modulus float64   `json:"modulus"`         // a
	Swirl   []float64 `json:"swirl,omitempty"` // the rates at which A turns pairs of coordinates
	Bend    float64   `json:"bend"`            // c
	Step    float64   `json:"step"`
	Start   Arrow     `json:"start"` // from the equilibrium
	Noise   Arrow     `json:"noise"`
}

// Updates draws the instances of the bounds on equation 3, with steps both short
// enough to contract and too long.
func Updates(d *check.Draw) Update {
	dim, a := drawDim(d), drawScale(d)
	// A step can halve the distance only if L is near a, so half the draws keep it there.
	spread := a * check.Pick(d, "spread", 0.2, 3)
	u := Update{Ball: drawBall(d, dim), Modulus: a, Swirl: d.Vector("swirl", dim/2, -spread, spread), Bend: d.Range("bend", 0, spread)}
	lipschitz := u.Constants().Lipschitz
	u.Step = d.Range("step", 0.01/lipschitz, 2.5/lipschitz)
	u.Start = drawArrow(d, "start", dim, u.Radius)
	u.Noise = drawArrow(d, "noise", dim, lipschitz*u.Radius*check.Pick(d, "loudness", 0.1, 1))
	return u
}

// Constants returns those of F, which hold everywhere.
func (u Update) Constants() attraction.Monotone {
	// Rounded down, L would be no Lipschitz constant, and the contraction takes
	// the root of L − a, which magnifies the shortfall.
	const roundUp = 1 + 0x1p-50
	return attraction.Monotone{
		Modulus:   u.Modulus + min(u.Bend, 0),
		Lipschitz: roundUp * (math.Hypot(u.Modulus, floats.Norm(u.Swirl, math.Inf(1))) + math.Abs(u.Bend)),
	}
}

// Risk returns a risk whose F is the update's: PR = a s²/2, and g is the rest.
func (u Update) Risk() flow.Risk {
	rates, dim := vectorOf(u.Swirl), u.dim()
	return Surface{Ball: u.Ball, Curvatures: slices.Repeat([]float64{u.Modulus}, dim)}.risk(func(v, _ vector) vector {
		g := swirl(&rates, &v)
		for i := range dim {
			g[i] = -g[i] - u.Bend*math.Tanh(v[i])
		}
		return g
	})
}

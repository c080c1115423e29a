package flows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A Landscape is a surface with a perturbation, a choice among the constants
// that are valid for it, and a start. In the ball,
//
//	g = ε S T(u) + cos⟨k, u⟩ push,
//
// where S is orthogonal and T(u) is u or tanh(σu)/σ in each coordinate. Outside
// the ball g also repels, which exposes a statement that lets the flow leave.
type Landscape struct {
	Surface
	Epsilon    float64   `json:"eps"`
	Inward     bool      `json:"inward,omitempty"`     // S includes a factor −1
	Deflection []float64 `json:"deflection,omitempty"` // the angles of S
	Saturation float64   `json:"saturation,omitempty"` // σ
	Push       Arrow     `json:"push"`                 // its length is δ2
	Wavenumber []float64 `json:"wavenumber,omitempty"` // k

	// Averaged takes c3 and c4 from the curvatures alone, and the ripples into δ1.
	Averaged bool `json:"averaged,omitempty"`
	// Slack is added to δ1, which pays for raising c3 and lowering c4 by Slack/r.
	Slack float64 `json:"slack,omitempty"`

	Start   Arrow   `json:"start"` // from x*; its length is s0
	Horizon float64 `json:"horizon"`
}

// Constants returns constants of Assumption 1 and equation 12 that hold in the ball.
func (l Landscape) Constants() attraction.Constants {
	c := l.Surface.Constants()
	if l.Averaged && l.Spiral == nil && len(l.Curvatures) > 0 {
		c.C3, c.C4 = slices.Min(l.Curvatures), slices.Max(l.Curvatures)
		frequencies := vectorOf(l.Frequencies)
		for i, a := range vectorOf(l.Ripples) {
			if a != 0 {
				c.Delta1 = math.Hypot(c.Delta1, a/frequencies[i])
			}
		}
	}
	c = loosen(c, l.Slack)
	c.Epsilon, c.Delta2 = l.Epsilon, l.Push.Length
	return c
}

func loosen(c attraction.Constants, slack float64) attraction.Constants {
	c.C3 += slack / c.Radius
	c.C4 -= slack / c.Radius
	c.Delta1 += slack
	return c
}

// Risk returns the perturbed surface.
func (l Landscape) Risk() flow.Risk {
	dim, gain, saturation, radius := l.dim(), l.Epsilon, l.Saturation, l.Radius
	if l.Inward {
		gain = -gain
	}
	deflection, push, wavenumber := newRotation(l.Deflection, dim), l.Push.vector(), vectorOf(l.Wavenumber)
	repulsion := 3 * (l.Surface.Constants().C4 + l.Epsilon)
	return l.risk(func(u, _ vector) (g vector) {
		for i, v := range u[:dim] {
			if saturation > 0 {
				v = math.Tanh(saturation*v) / saturation
			}
			g[i] = gain * v
		}
		deflection.apply(&g)
		g.add(math.Cos(wavenumber.dot(&u)), &push)
		if square := u.dot(&u); square > radius*radius {
			g.add(repulsion*(1-radius/math.Sqrt(square)), &u)
		}
		return g
	})
}

// limits are the hypotheses that a family of landscapes is built to meet.
type limits struct {
	epsilon func(attraction.Constants) float64
	delta2  func(attraction.Constants) float64 // negative if δ1 is too large already
	start   func(attraction.Constants) float64
}

// inside keeps a draw off the boundary of a strict inequality.
const inside = 0.999

// Landscapes draws landscapes with no limits but Assumption 1 and a start in the
// ball. They reach beyond the hypotheses of every theorem.
func Landscapes(d *check.Draw) Landscape {
	return drawLandscape(d, limits{
		epsilon: func(c attraction.Constants) float64 { return 1.5 * c.C3 },
		delta2:  func(c attraction.Constants) float64 { return 1.5 * c.C3 * c.Radius },
		start:   func(c attraction.Constants) float64 { return c.Radius },
	})
}

// SharpLandscapes draws the instances of [attraction.SharpTheorem1].
func SharpLandscapes(d *check.Draw) Landscape {
	return drawLandscape(d, limits{
		epsilon: func(c attraction.Constants) float64 { return inside * c.C3 },
		delta2: func(c attraction.Constants) float64 {
			return inside*c.AdmissibleStart()*(c.C3-c.Epsilon) - c.Delta1
		},
		start: attraction.Constants.AdmissibleStart,
	})
}

// A TunedLandscape adds the θ of Theorem 1, which trades its rate for its ultimate bound.
type TunedLandscape struct {
	Landscape
	Theta float64 `json:"theta"`
}

// TunedLandscapes returns the family of Theorem 1 under a limit on δ:
// [attraction.DeltaLimit] or [attraction.DeltaLimitAsPrinted].
func TunedLandscapes(deltaLimit func(c attraction.Constants, theta float64) (float64, error)) check.Family[TunedLandscape] {
	return func(d *check.Draw) TunedLandscape {
		theta := d.Range("theta", 0.001, inside)
		return TunedLandscape{Theta: theta, Landscape: drawLandscape(d, limits{
			epsilon: func(c attraction.Constants) float64 { return inside * c.C3 * c.C3 / c.C4 },
			delta2: func(c attraction.Constants) float64 {
				if limit, err := deltaLimit(c, theta); err == nil && c.Delta1 <= limit {
					return limit
				}
				return -1
			},
			start: attraction.Constants.AdmissibleStart,
		})}
	}
}

// drawLandscape draws each parameter from the range that the earlier ones leave it.
func drawLandscape(d *check.Draw, limit limits) Landscape {
	l := Landscape{Surface: drawSurface(d)}
	dim := l.dim()
	if l.Ripples != nil && d.Bool("averaged") {
		l.Averaged = true
		l.Averaged = limit.delta2(l.Constants()) >= 0
	}
	if c := l.Constants(); d.Bool("loosened") {
		l.Slack = d.Range("slack", 0, largest(inside*c.C4*c.Radius, func(slack float64) bool {
			return limit.delta2(loosen(c, slack)) >= 0
		}))
	}
	c := l.Constants()
	l.Epsilon = d.Range("eps", 0, largest(limit.epsilon(c), func(epsilon float64) bool {
		c.Epsilon = epsilon
		return limit.delta2(c) >= 0
	}))
	c.Epsilon = l.Epsilon
	l.Push = drawArrow(d, "push", dim, max(limit.delta2(c), 0))
	if d.Bool("uneven") {
		l.Inward = d.Bool("inward")
		l.Deflection = d.Vector("deflection", dim-1, -math.Pi, math.Pi)
		l.Saturation = d.Range("saturation", 0, 4/l.Radius)
		l.Wavenumber = d.Vector("wavenumber", dim, -4/l.Radius, 4/l.Radius)
	}
	l.Start = drawArrow(d, "start", dim, limit.start(c))
	l.Horizon = drawHorizon(d, l.stiffness()+l.Epsilon+l.Push.Length*floats.Norm(l.Wavenumber, 2))
	return l
}

// largest bisects for the greatest value up to hi that is allowed, given that 0 is.
func largest(hi float64, allowed func(float64) bool) float64 {
	if allowed(hi) {
		return hi
	}
	greatest, _ := numeric.Bisect(0, hi, 14, allowed)
	return greatest
}

package flows

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A Shift is a loss and a distribution map, with a start. The loss is
//
//	ℓ(x, z) = ⟨u, Hu⟩/2 + ⟨b, u⟩ + ψ(z)(a0 + ⟨k, u⟩),
//
// where H is diagonal and b makes x* a critical point of PR. Deploying y gives z
// the Outcome at the signal sin⟨v, y − x*⟩, or 1 − cos⟨v, y − x*⟩ if Even is set.
type Shift struct {
	Ball
	Curvatures []float64 `json:"curvatures"` // H
	Weight     float64   `json:"weight"`     // a0
	Coupling   Arrow     `json:"coupling"`   // k
	Outcome    Outcome   `json:"outcome"`
	Response   Arrow     `json:"response"` // v
	Even       bool      `json:"even,omitempty"`
	Start      Arrow     `json:"start"` // from x*; its length is s0
	Horizon    float64   `json:"horizon"`
}

// Constants returns constants that hold in the ball. L2 is finite only for an Even signal.
func (s Shift) Constants() attraction.LossConstants {
	surface := Surface{Ball: s.Ball, Curvatures: s.Curvatures}.Constants()
	l := attraction.LossConstants{
		M: surface.C3, L3: surface.C4, Radius: s.Radius,
		L1: math.Abs(s.Weight) + s.Coupling.Length*s.Radius, L2: math.Inf(1), L4: s.Coupling.Length,
		Sensitivity: s.Outcome.speed() * s.Response.Length,
	}
	if s.Even {
		l.L2 = l.Sensitivity * s.Response.Length / 2
	}
	return l
}

// PointwiseL1 returns the loss's Lipschitz constant in z at x* and at the start
// alone, which is all that Proposition 4 needs. It can be far below the ball's.
func (s Shift) PointwiseL1() float64 {
	coupling, start := s.Coupling.vector(), s.Start.vector()
	return max(math.Abs(s.Weight), math.Abs(s.Weight+coupling.dot(&start)))
}

// Shifts draws the instances of Proposition 4, which asks for nothing more.
func Shifts(d *check.Draw) Shift {
	s := drawShift(d, d.Bool("even"))
	return s.weighed(d, math.Inf(1), math.Inf(1)).started(d, s.Radius)
}

// EvenShifts draws the instances of Proposition 3.
func EvenShifts(d *check.Draw) Shift {
	s := drawShift(d, true)
	return s.weighed(d, math.Inf(1), math.Inf(1)).started(d, s.Radius)
}

// MildShifts draws the instances of [attraction.Corollary1].
func MildShifts(d *check.Draw) Shift {
	s := drawShift(d, true)
	l := s.Constants()
	s = s.weighed(d, inside*l.M/(2*l.L2), inside*l.M/l.Sensitivity)
	farthest, _ := s.Constants().AdmissibleStart() // the claim meets any error again
	return s.started(d, farthest)
}

// StableShifts draws the instances of [attraction.SharpCorollary1].
func StableShifts(d *check.Draw) Shift {
	s := drawShift(d, d.Bool("even"))
	l := s.Constants()
	s = s.weighed(d, math.Inf(1), inside*l.M/l.Sensitivity)
	if !s.Even {
		s.Weight = 0
	}
	return s.started(d, s.Radius)
}

// Stable reports whether x* is an equilibrium of the RGD flow by construction.
func (s Shift) Stable() bool { return s.Even || s.Weight == 0 }

func drawShift(d *check.Draw, even bool) Shift {
	dim := drawDim(d)
	s := Shift{Ball: drawBall(d, dim), Outcome: drawOutcome(d), Even: even}
	s.Curvatures = drawCurvatures(d, dim, drawScale(d), check.Pick(d, "spread of curvatures", 1., 10))
	s.Response = Arrow{d.Log("response", 0.1/s.Radius, 6/s.Radius), d.Vector("response heading", dim, -1, 1)}
	return s
}

// weighed draws how z enters the loss, within limits on L1 and L4.
func (s Shift) weighed(d *check.Draw, maxL1, maxL4 float64) Shift {
	maxL1 = min(maxL1, 50*s.Curvatures[0]*s.Radius*s.Radius)
	s.Coupling = drawArrow(d, "coupling", s.dim(), min(maxL1/s.Radius, maxL4))
	s.Weight = d.Range("weight", 0, max(maxL1-s.Coupling.Length*s.Radius, 0))
	return s
}

func (s Shift) started(d *check.Draw, farthest float64) Shift {
	l := s.Constants()
	s.Start = drawArrow(d, "start", s.dim(), farthest)
	s.Horizon = drawHorizon(d, 2*(l.L3+l.Sensitivity*l.L4))
	return s
}

// Risk returns the expected loss.
func (s Shift) Risk() flow.Risk {
	r := &shiftRisk{
		dim: s.dim(), center: vectorOf(s.Center), curvatures: vectorOf(s.Curvatures),
		weight: s.Weight, coupling: s.Coupling.vector(), response: s.Response.vector(), even: s.Even, outcome: s.Outcome.mean(),
	}
	mean, slope := r.mean(&vector{})
	r.tilt.add(-mean, &r.coupling)
	r.tilt.add(-slope*r.weight, &r.response)
	return r
}

type shiftRisk struct {
	dim                                          int
	center, curvatures, coupling, response, tilt vector
	weight                                       float64
	even                                         bool
	outcome                                      func(signal float64) (mean, slope float64)
}

// mean returns E ψ(z) under the deployment x* + u, and its derivative in ⟨v, u⟩.
func (r *shiftRisk) mean(u *vector) (mean, slope float64) {
	signal, rate := math.Sincos(r.response.dot(u))
	if r.even {
		signal, rate = 1-rate, signal
	}
	mean, slope = r.outcome(signal)
	return mean, slope * rate
}

func (r *shiftRisk) Dim() int { return r.dim }

func (r *shiftRisk) Value(x, y []float64) float64 {
	u, deployed := offset(x, &r.center), offset(y, &r.center)
	mean, _ := r.mean(&deployed)
	value := r.tilt.dot(&u) + mean*(r.weight+r.coupling.dot(&u))
	for i, v := range u {
		value += r.curvatures[i] * v * v / 2
	}
	return value
}

func (r *shiftRisk) Gradient(dst, x []float64) {
	u := offset(x, &r.center)
	mean, _ := r.mean(&u)
	for i := range dst {
		dst[i] = r.curvatures[i]*u[i] + r.tilt[i] + mean*r.coupling[i]
	}
}

func (r *shiftRisk) Perturbation(dst, x []float64) {
	u := offset(x, &r.center)
	_, slope := r.mean(&u)
	for i := range dst {
		dst[i] = slope * (r.weight + r.coupling.dot(&u)) * r.response[i]
	}
}

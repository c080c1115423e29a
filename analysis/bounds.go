package analysis

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Quantity is an error that theorems bound.
type Quantity string

// The quantities.
const (
	Dist2 Quantity = "dist2" // the squared distance to the equilibrium
	Gap   Quantity = "gap"
)

// A bound is a theorem about the expected error of one procedure at every step.
type bound struct {
	id string // of the claim that checks it
	of Quantity
	// average is the weight of the average that the bound is about; nil if it is
	// about the iterate.
	average sim.Weight
	// from returns the bound for a run from x, or the hypothesis that fails.
	from func(x []float64, start theory.Start) (curve, error)
}

// A curve gives a bound after t steps. It is NaN where it says nothing.
type curve func(t int) float64

// bounds returns the theorems about a procedure, whether or not they apply.
func (s *subject) bounds(p *procedure) []bound {
	if p.plan != nil {
		return []bound{p.plan.bound(p.method)}
	}
	bounds := s.constantStepBounds(p.plain, p.Step)
	if p.Schedule == Decaying {
		for i := range bounds {
			bounds[i].from = func([]float64, theory.Start) (curve, error) {
				return nil, theory.Require(false, "a constant step")
			}
		}
	}
	return bounds
}

func (s *subject) constantStepBounds(method sim.Method, eta float64) []bound {
	noiseless, noisy := s.proof.noiseless, s.proof.noisy
	contraction := func(c theory.Constants, start theory.Start, t int) (float64, error) {
		return theory.SGDistance2(c, eta, start.Distance2, t)
	}
	switch m := method.(type) {
	case sim.RepeatedMinimization:
		return []bound{distanceBound("repeated-minimization-rate", noiseless, func(c theory.Constants, start theory.Start, t int) (float64, error) {
			d, err := theory.RetrainingDistance(c, math.Sqrt(start.Distance2), t)
			return d * d, err
		})}
	case sim.ProxPoint:
		return []bound{distanceBound("prox-point-rate", noiseless, func(c theory.Constants, start theory.Start, t int) (float64, error) {
			d, err := theory.ProxPointDistance(c, eta, math.Sqrt(start.Distance2), t)
			return d * d, err
		})}
	case sim.RGD:
		return []bound{distanceBound("sg-contraction", noiseless, contraction)}
	case sim.SG:
		return append([]bound{distanceBound("sg-contraction", noisy, contraction)}, s.modelBounds("sg", m, eta)...)
	case sim.StochasticProxPoint, sim.Clipped:
		return s.modelBounds("model", m, eta)
	case sim.ASG:
		return []bound{rateBound("asg-gap-rate", Gap, s.proof.everywhere, func(c theory.Constants, start theory.Start) (theory.Rate, error) {
			return theory.AcceleratedRate(c, eta, start)
		})}
	case sim.Inexact:
		return []bound{s.inexactBound(m, eta)}
	default:
		return []bound{s.onlineBound(m)}
	}
}

// A premise returns guaranteed constants, or why there are none.
type premise func() (theory.Constants, error)

func distanceBound(id string, constants premise, at func(theory.Constants, theory.Start, int) (float64, error)) bound {
	return bound{id: id, of: Dist2, from: func(_ []float64, start theory.Start) (curve, error) {
		c, unproved := constants()
		_, err := at(c, start, 0)
		return func(t int) float64 { return orNaN(at(c, start, t)) }, cmp.Or(unproved, err)
	}}
}

func rateBound(id string, of Quantity, constants premise, rate func(theory.Constants, theory.Start) (theory.Rate, error)) bound {
	return bound{id: id, of: of, from: func(_ []float64, start theory.Start) (curve, error) {
		c, unproved := constants()
		r, err := rate(c, start)
		return r.At, cmp.Or(unproved, err)
	}}
}

func orNaN(value float64, err error) float64 {
	if err != nil {
		return math.NaN()
	}
	return value
}

// model returns theory's description of a model-based method at a step size,
// and the premise under which it is right.
func (s *subject) model(method sim.Method, eta float64) (theory.Model, premise) {
	c, err := s.proof.noisy()
	model, ok := sim.ModelOf(method, c)
	err = cmp.Or(err, theory.Require(ok, "sg, stochastic-prox-point or clipped as the inner method"))
	if _, isClipped := method.(sim.Clipped); isClipped {
		err = cmp.Or(err, theory.Require(s.Kind != problem.Formula, "a loss that is known never to be negative"))
		if s.clipInactive(eta) == nil {
			model = theory.GradientModel(c)
		}
	}
	return model, func() (theory.Constants, error) { return c, err }
}

func (s *subject) clipInactive(eta float64) error {
	c, err := s.proof.noisy()
	return cmp.Or(err, theory.ClippedInactive(c, eta),
		theory.Require(s.penalty.L1 == 0, "l1 = 0", theory.Is("l1", s.penalty.L1)),
		theory.Require(!s.proof.confined && s.Kind == problem.Quadratic, "a loss that is smooth and nonnegative everywhere"))
}

func (s *subject) modelBounds(prefix string, method sim.Method, eta float64) []bound {
	model, constants := s.model(method, eta)
	gap := rateBound(prefix+"-gap-rate", Gap, constants, func(c theory.Constants, start theory.Start) (theory.Rate, error) {
		return theory.ModelGapRate(c, model, eta, start)
	})
	gap.average = sim.ModelWeight(s.proof.constants, model)
	return []bound{rateBound(prefix+"-distance-rate", Dist2, constants, func(c theory.Constants, start theory.Start) (theory.Rate, error) {
		return theory.ModelDistanceRate(c, model, eta, start)
	}), gap}
}

func (s *subject) inexactBound(m sim.Inexact, eta float64) bound {
	if _, ok := m.Inner.(sim.ASG); ok {
		return rateBound("irm-asg-rate", Gap, s.proof.everywhere, func(c theory.Constants, start theory.Start) (theory.Rate, error) {
			return theory.InexactAcceleratedRate(c, eta, m.Steps, start)
		})
	}
	model, constants := s.model(m.Inner, eta)
	return rateBound("irm-distance-rate", Dist2, constants, func(c theory.Constants, start theory.Start) (theory.Rate, error) {
		return theory.InexactDistanceRate(c, model, eta, m.Steps, start)
	})
}

// onlineBound joins a method's regret bound to the online reduction. The mean
// after t steps is that of t+1 rounds.
func (s *subject) onlineBound(method sim.Method) bound {
	return bound{id: "online-reduction", of: Gap, average: sim.RunningMean{}, from: func(x []float64, _ theory.Start) (curve, error) {
		c, gradient, unproved := s.onlineConstants()
		at := func(t int) (float64, error) {
			regret, err := s.regret(method, c, gradient, x, t+1)
			gap, reductionErr := theory.OnlineReduction(c, regret, t+1)
			return gap, cmp.Or(err, reductionErr)
		}
		_, err := at(0)
		return func(t int) float64 { return orNaN(at(t)) }, cmp.Or(unproved, err)
	}}
}

// onlineConstants also returns a G with E|∇ℓ(x, z)|² ≤ G² on the regularizer's
// domain, which is all that the regret bounds need in expectation.
func (s *subject) onlineConstants() (c theory.Constants, gradient float64, err error) {
	c, err = s.proof.noisy()
	_, weak := theory.OnlineReduction(c, 0, 1)
	if err = cmp.Or(err, weak, theory.Require(s.bounded(), "a box or ball, to bound the gradients")); err != nil {
		return c, 0, err
	}
	slope := make([]float64, s.Dim())
	s.risk.Gradient(slope, s.start, s.start)
	mean := norm(slope) + (c.L+c.GammaBeta)*(s.penalty.Reach(s.Dim())+norm(s.start))
	return c, math.Sqrt(mean*mean + c.Sigma2), nil
}

// regret bounds that of an online method from x. The regularizer is never
// negative, so its value bounds its excess over its minimum.
func (s *subject) regret(method sim.Method, c theory.Constants, gradient float64, x []float64, rounds int) (float64, error) {
	excess := s.penalty.Value(x)
	if _, ok := method.(sim.DualAveraging); !ok {
		return theory.Regret(c.Alpha, gradient, excess, rounds)
	}
	regret, err := theory.DualAveragingRegret(c.Lambda, gradient, rounds)
	return regret, cmp.Or(err, theory.Require(excess == 0, "a start where the regularizer is 0", theory.Is("r(x)", excess)))
}

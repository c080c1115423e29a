package theory

import (
	"cmp"
	"math"
	"sort"
)

// The names of the built-in methods, as in package sim.
const (
	retraining          = "repeated-minimization"
	proxPoint           = "prox-point"
	gradientDescent     = "rgd"
	stochasticGradient  = "sg"
	acceleratedGradient = "asg"
	stochasticProxPoint = "stochastic-prox-point"
	clipped             = "clipped"
	onlineProxGradient  = "online-prox-gradient"
	dualAveraging       = "dual-averaging"
	followTheLeader     = "ftrl"
	inexactRetraining   = "inexact-rm"
)

var (
	modelBased = []string{stochasticGradient, stochasticProxPoint, clipped}
	// A batch of b samples is one sample of a loss with the same constants and variance σ²/b.
	batched = []feature{batches}
)

// table lists the guarantees. Where several have a plan for one method, the
// first is its usual one.
var table = []Guarantee{
	contraction("repeated-minimization-rate", retraining, func(Constants) float64 { return 0 }, func(s Setting, t int) (float64, error) {
		return squared(RetrainingDistance(s.Constants, math.Sqrt(s.Start.Distance2), t))
	}),
	contraction("prox-point-rate", proxPoint, func(c Constants) float64 { return 1 / c.Alpha }, func(s Setting, t int) (float64, error) {
		return squared(ProxPointDistance(s.Constants, s.Step, math.Sqrt(s.Start.Distance2), t))
	}),
	{ID: "sg-contraction", Of: Dist2, Methods: []string{stochasticGradient}, samples: true, allows: batched, curve: pointwise(gradientDistance2)},
	contraction("sg-contraction", gradientDescent, func(c Constants) float64 { return 1 / c.L }, gradientDistance2),
	modelDistance("sg-distance-rate", stochasticGradient),
	modelGap("sg-gap-rate", stochasticGradient),
	modelDistance("model-distance-rate", stochasticProxPoint, clipped),
	modelGap("model-gap-rate", stochasticProxPoint, clipped),
	{
		ID: "asg-gap-rate", Of: Gap, Methods: []string{acceleratedGradient}, samples: true, allows: batched,
		curve: func(s Setting) (Curve, error) {
			rate, err := AcceleratedRate(s.Constants, s.Step, s.Start)
			return provided[Curve](rate.At, s.looksAhead(), err)
		},
		plan: func(s Setting, target float64) (Plan, error) {
			plan, err := AcceleratedPlan(s.Constants, s.Start, target)
			return provided(plan, s.looksAhead(), err)
		},
	},
	{
		ID: "irm-distance-rate", Of: Dist2, Methods: []string{inexactRetraining}, Inner: modelBased, samples: true, allows: batched,
		curve: modelRate(func(c Constants, m Model, s Setting) (Rate, error) {
			return InexactDistanceRate(c, m, s.Step, s.InnerSteps, s.Start)
		}),
		plan: modelPlan(InexactDistancePlan),
	},
	{
		ID: "irm-gap-rate", Of: Gap, Methods: []string{inexactRetraining}, Inner: modelBased, samples: true, allows: batched,
		plan: modelPlan(InexactGapPlan),
		average: func(_ Setting, stages Schedule) Average {
			return Average{From: stages[:max(len(stages)-1, 0)].Samples() + 1}
		},
	},
	{
		ID: "irm-asg-rate", Of: Gap, Methods: []string{inexactRetraining}, Inner: []string{acceleratedGradient}, samples: true, allows: batched,
		curve: func(s Setting) (Curve, error) {
			rate, err := InexactAcceleratedRate(s.Constants, s.Step, s.InnerSteps, s.Start)
			return provided[Curve](rate.At, s.looksAhead(), err)
		},
		plan: func(s Setting, target float64) (Plan, error) {
			plan, err := InexactAcceleratedPlan(s.Constants, s.Start, target)
			return provided(plan, s.looksAhead(), err)
		},
	},
	{
		ID: "online-reduction", Of: Gap, Methods: []string{onlineProxGradient, followTheLeader, dualAveraging}, samples: true, allows: batched,
		curve: pointwise(onlineGap), plan: onlinePlan, average: func(Setting, Schedule) Average { return Average{} },
	},
	{
		ID: "clipped-inactive", Of: Dist2, Methods: []string{clipped}, samples: true, allows: batched,
		curve: pointwise(func(s Setting, t int) (float64, error) {
			distance2, err := gradientDistance2(s, t)
			return distance2, cmp.Or(s.ClipInactive(), err)
		}),
	},
	{ID: "greedy-deploy", Of: Dist2, Methods: []string{stochasticGradient}, samples: true, about: varyingSteps, allows: batched, curve: stepByStep},
	{ID: "rgd-contraction", Of: Dist2, Methods: []string{gradientDescent}, about: varyingSteps, curve: stepByStep},
	{
		ID: "lazy-deploy", Of: Dist2, Methods: []string{inexactRetraining}, Inner: []string{stochasticGradient}, samples: true,
		about: varyingInner, allows: batched, curve: lazyDeployment,
	},
	{ID: "memory-retraining", Of: Dist2, Methods: []string{retraining}, about: memory, curve: pointwise(retrainingWithMemory)},
	{ID: "memory-sg", Of: Dist2, Methods: []string{stochasticGradient}, samples: true, about: memory, allows: batched, curve: pointwise(gradientWithMemory)},
	{
		ID: "state-one-step", Of: Dist2, Methods: []string{stochasticGradient}, samples: true,
		about: memory, allows: []feature{varyingSteps, batches}, curve: stepByStep,
	},
	{ID: "state-one-step", Of: Dist2, Methods: []string{gradientDescent}, about: memory, allows: []feature{varyingSteps}, curve: stepByStep},
}

// A formula bounds an error after t deployments, under hypotheses that do not depend on t.
type formula func(s Setting, t int) (float64, error)

func pointwise(bound formula) func(Setting) (Curve, error) {
	return func(s Setting) (Curve, error) {
		_, err := bound(s, 0)
		return provided[Curve](func(t int) float64 {
			value, err := bound(s, t)
			if err != nil {
				return math.NaN()
			}
			return value
		}, err)
	}
}

// contraction is the guarantee of a method that draws no samples. Its plan is
// one stage, at the given step, until the bound reaches the target.
func contraction(id, method string, step func(Constants) float64, bound formula) Guarantee {
	curve := pointwise(bound)
	return Guarantee{ID: id, Of: Dist2, Methods: []string{method}, curve: curve, plan: func(s Setting, target float64) (Plan, error) {
		s.Step = step(s.Constants)
		at, err := curve(s)
		if err != nil {
			return Plan{}, err
		}
		steps := sort.Search(maxCount, func(t int) bool { return at(t) <= target })
		plan := Plan{Schedule: Schedule{{Step: s.Step, Deployments: steps}}, DeploymentBound: float64(steps)}
		return provided(plan, Require(steps < maxCount, "at most 2^53 deployments"))
	}}
}

func gradientDistance2(s Setting, t int) (float64, error) {
	return SGDistance2(s.Constants, s.Step, s.Start.Distance2, t)
}

func squared(v float64, err error) (float64, error) { return square(v), err }

func modelDistance(id string, methods ...string) Guarantee {
	return Guarantee{
		ID: id, Of: Dist2, Methods: methods, samples: true, allows: batched, plan: modelPlan(ModelDistancePlan),
		curve: modelRate(func(c Constants, m Model, s Setting) (Rate, error) { return ModelDistanceRate(c, m, s.Step, s.Start) }),
	}
}

func modelGap(id string, methods ...string) Guarantee {
	return Guarantee{
		ID: id, Of: Gap, Methods: methods, samples: true, allows: batched, plan: modelPlan(ModelGapPlan),
		curve: modelRate(func(c Constants, m Model, s Setting) (Rate, error) { return ModelGapRate(c, m, s.Step, s.Start) }),
		average: func(s Setting, stages Schedule) Average {
			if len(stages) > 0 {
				s.Step = stages[0].Step
			}
			m, _ := s.model() // the curve and the plan report its hypotheses
			return Average{Weight: func(step float64) float64 { return min(m.gapContraction(s.Constants, step), 1) }}
		},
	}
}

func modelRate(rate func(Constants, Model, Setting) (Rate, error)) func(Setting) (Curve, error) {
	return func(s Setting) (Curve, error) {
		m, unmet := s.model()
		r, err := rate(s.Constants, m, s)
		return provided[Curve](r.At, unmet, err)
	}
}

func modelPlan(plan func(Constants, Model, Start, float64) (Plan, error)) func(Setting, float64) (Plan, error) {
	return func(s Setting, target float64) (Plan, error) {
		m, unmet := s.model()
		p, err := plan(s.Constants, m, s.Start, target)
		return provided(p, unmet, err)
	}
}

// model describes the model-based method that takes the setting's steps.
func (s Setting) model() (Model, error) {
	name := s.Method
	if name == inexactRetraining {
		name = s.Inner
	}
	switch {
	case name == stochasticGradient, name == clipped && s.ClipInactive() == nil:
		return GradientModel(s.Constants), nil
	case name == clipped:
		return ClippedModel(s.Constants), Require(s.Nonnegative, "a loss that is known never to be negative")
	default:
		return ProxPointModel(s.Constants), Require(name == stochasticProxPoint, "a model-based method")
	}
}

// ClipInactive returns nil if the clipped method takes the steps of stochastic gradient.
func (s Setting) ClipInactive() error {
	return cmp.Or(ClippedInactive(s.Constants, s.Step), Require(s.L1 == 0, "l1 = 0", Is("l1", s.L1)),
		Require(s.Everywhere && s.Nonnegative, "a loss that is smooth and nonnegative everywhere"))
}

// looksAhead returns nil if the constants hold where an accelerated method samples.
func (s Setting) looksAhead() error {
	return Require(s.Everywhere, "constants that hold outside the box or ball, where the method samples")
}

// onlineGap joins a method's regret to the online reduction. The mean after t
// steps is that of t+1 rounds.
func onlineGap(s Setting, t int) (float64, error) {
	regret, unmet := s.regret(t + 1)
	gap, err := OnlineReduction(s.Constants, regret, t+1)
	return gap, cmp.Or(err, unmet)
}

func onlinePlan(s Setting, target float64) (Plan, error) {
	scale, unmet := s.regret(1)
	rounds, err := OnlineSamples(s.Constants, scale, target)
	plan := Plan{Schedule: Schedule{{Deployments: rounds - 1, Inner: 1}}, SampleBound: float64(rounds), DeploymentBound: float64(rounds)}
	return provided(plan, err, unmet)
}

// regret bounds the expected regret of the setting's online method.
func (s Setting) regret(rounds int) (float64, error) {
	gradient, unmet := GradientBound(s.Constants, s.Start)
	gradient = cmp.Or(s.Gradient, gradient)
	if s.Method != dualAveraging {
		regret, err := Regret(s.Alpha, gradient, s.Start.Penalty, rounds)
		return provided(regret, unmet, err)
	}
	regret, err := DualAveragingRegret(s.Lambda, gradient, rounds)
	return provided(regret, unmet, err, Require(s.Start.Penalty == 0, "a start where the regularizer is 0", Is("r(x)", s.Start.Penalty)))
}

package stochastic

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A regime says how to draw the runs of one rate.
type regime struct {
	spaces []gen.Space
	models []model // nil for an accelerated method
	// share is the limit on γβ: as a share of α₁ + α₂ if there are models, else of α.
	share float64
	// firstStage is the rate in a schedule's first stage, which scales the target.
	firstStage func(theory.Constants, theory.Model, theory.Start) (theory.Rate, error)

	inexact  bool // draw a number of inner steps
	planOnly bool // draw no constant step
}

func (r regime) draw(d *check.Draw) scenario {
	space, m, longest := check.Pick(d, "expectation", r.spaces...), model(""), 1.0
	if r.models != nil {
		m, longest = check.Pick(d, "model", r.models...), belowFullStep
	}
	rhoBelow := func(ridge float64) float64 { return r.share * (1 + ridge) }
	switch m {
	case "":
		space.Lookahead, rhoBelow = true, gen.Below(r.share)
	case clippedModel:
		if !space.Noiseless && space.Noises == nil { // clipping is not linear
			space = noiselessSpace
		}
		space.Regularizers, rhoBelow = withRidge, func(ridge float64) float64 { return r.share * ridge }
	}
	shortest := favorClipping(d, m, &space)
	s := drawIn(d, space, rhoBelow)
	s.Model = m
	s.Target = r.drawTarget(d, s, space.Noisy)
	if r.planOnly {
		return s
	}

	s.drawStep(d, shortest, longest)
	budget := noiselessBudget / solverCost
	if space.Noisy {
		budget = 16
		if m == proxPointModel {
			budget = 4
		}
	}
	if r.inexact {
		s.Inner = d.Int("inner", 1, budget/2)
	}
	s.Steps = budget / max(s.Inner, 1)
	if space.Noisy {
		s.Steps = d.Int("steps", 1, s.Steps)
	}
	return s
}

// drawTarget draws ε from above the starting error down to below the noise floor
// of the first stage, so that a schedule has from one stage to about ten. A short
// schedule stops at that floor.
func (r regime) drawTarget(d *check.Draw, s scenario, short bool) float64 {
	c, distance2 := s.Constants(), s.Length()*s.Length()
	curvature, _ := sim.ModelOf(modelMethods[s.Model], c)
	start := theory.Start{Distance2: distance2, Gap: (c.L + c.Lambda) * distance2 / 2}
	rate, err := r.firstStage(c, curvature, start)
	if err != nil {
		return 1 // the claim names the hypothesis
	}
	lowest, highest := max(rate.Floor/100, rate.Start*1e-8), 4*max(rate.Start, rate.Floor)
	switch {
	case short && r.planOnly: // there is nothing else to check, so go as low as a case affords
		for ; lowest < highest/2; lowest *= 2 {
			if plan, err := theory.InexactGapPlan(c, curvature, start, lowest); err == nil && plan.Schedule.Samples() <= sampledBudget {
				break
			}
		}
		highest = min(highest, 16*lowest)
	case short:
		lowest = max(rate.Floor, rate.Start*1e-2)
	}
	return d.Log("eps", lowest, highest)
}

// withSampling returns the regime on the sampled space. It keeps ρ to half its
// limit, near which schedules grow too long to simulate.
func (r regime) withSampling() regime {
	space := sampledSpace
	if r.inexact && r.models == nil {
		space.Families = unconstrainedFamilies
	}
	r.spaces, r.share = []gen.Space{space}, r.share/2
	if len(r.models) > 1 { // the proximal point model calls a solver for each replica
		r.models = []model{gradientModel, gradientModel, gradientModel, clippedModel, clippedModel, proxPointModel}
	}
	return r
}

// unconstrainedFamilies have constants that hold everywhere, not only on a ball.
var unconstrainedFamilies = []gen.Family{gen.Quadratic, gen.Reweighted, gen.NonQuadratic}

var allModels = []model{gradientModel, proxPointModel, clippedModel}

func firstDistanceStage(c theory.Constants, m theory.Model, start theory.Start) (theory.Rate, error) {
	return theory.ModelDistanceRate(c, m, 0.5/c.L, start)
}

func firstGapStage(c theory.Constants, m theory.Model, start theory.Start) (theory.Rate, error) {
	return theory.ModelGapRate(c, m, 0.5/c.L, start)
}

func firstAcceleratedStage(c theory.Constants, _ theory.Model, start theory.Start) (theory.Rate, error) {
	return theory.AcceleratedRate(c, 1/c.L, start)
}

// firstInexactGapStage is in units of the gap: the schedule aims at the distance ε/(2a).
func firstInexactGapStage(c theory.Constants, m theory.Model, start theory.Start) (theory.Rate, error) {
	rate, err := firstDistanceStage(c, m, start)
	rate.Start *= 2 * (m.Alpha1 + m.Alpha2)
	rate.Floor *= 2 * (m.Alpha1 + m.Alpha2)
	return rate, err
}

func firstInexactAcceleratedStage(c theory.Constants, _ theory.Model, start theory.Start) (theory.Rate, error) {
	return theory.InexactAcceleratedRate(c, 1/c.L, 1, start)
}

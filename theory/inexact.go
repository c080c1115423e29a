package theory

import (
	"cmp"
	"math"
)

// InexactOneStep returns the progress of one inner step of inexact repeated
// minimization, which deploys u and then takes several model-based steps on
// samples from D(u). For η < 1/L,
//
//	2η E gap(x⁺) + (1 + (α₁−γβ)η) E d(x⁺) ≤ (1 − α₂η) d(x) + γβη d(u) + ν.
//
// It is tight, and loopcheck's. See [Model] for the notation.
func InexactOneStep(c Constants, m Model, step float64) (Progress, error) {
	p, err := ModelOneStep(c, m, step)
	p.Next -= product(c.GammaBeta, step)
	p.Deployed = c.GammaBeta * step
	return p.provided(err)
}

// InexactDistanceRate bounds E d(x) after t deployments of the current iterate,
// each followed by J = inner steps of a constant size η < 1/L. It needs h > 0,
// has the W₀ and F of [ModelDistanceRate], and
//
//	c = (1 − sᴶ) 2h/(a+h),   s = (1 − α₂η)/(1 + (α₁+h)η).
//
// The constants are loopcheck's.
func InexactDistanceRate(c Constants, m Model, step float64, inner int, start Start) (Rate, error) {
	rate, err := ModelDistanceRate(c, m, step, start)
	a, h := m.curvature(), m.distanceMargin(c)
	rate.Contraction = covered(m.innerContraction(c, step), inner) * 2 * h / (a + h)
	return rate.provided(err, someInnerSteps(inner))
}

// InexactDistancePlan returns a schedule, with steps η_k = 2⁻ᵏ/(2L), after which
// E d(x) ≤ ε. It needs h > 0. Each deployment is followed by
// J_k = ⌈(1 + (α₁+h)η_k)/((a+h)η_k)⌉ steps, so that c ≥ 1.26h/(a+h), and
//
//	deployments ≤ M = 1.6(a/h)(Λ + 1.39K) + K + 1
//	samples ≤ (1.6Λ + 1)L/h + 13σ²/(h²ε) + 2M.
//
// The talk prints the order, log(1/ε)/(1−ρ) deployments; the rest is loopcheck's.
func InexactDistancePlan(c Constants, m Model, start Start, target float64) (Plan, error) {
	first, err := ModelDistanceRate(c, m, halfStep(c), start)
	if err != nil {
		return Plan{}, err
	}
	a, h := m.curvature(), m.distanceMargin(c)
	return staging{
		first: first, target: target, step: halfStep(c), halvings: 1,
		stage: func(step float64) (float64, float64) {
			return 1.26 * h / (a + h), max(1, ceiling(1/m.innerContraction(c, step)))
		},
		bounds: func(logarithm, stages float64) (float64, float64) {
			deployments := product(1.6*a/h, logarithm+product(1.39, stages)) + stages + 1
			return (product(1.6, logarithm)+1)*c.L/h + 13*(c.Sigma2/h/h)/target + 2*deployments, deployments
		},
	}.plan()
}

// InexactGapPlan returns the schedule of [InexactDistancePlan] for the target
// ε/(2a), and a last stage of one deployment with
//
//	η = min(1/(2L), ε/(2σ²)),   J = ⌈1/(aη)⌉.
//
// The plain mean of that stage's J iterates has E gap ≤ ε. It needs h > 0. A
// start at the equilibrium with no noise needs no sample, and its last stage
// has no deployment. The constants are loopcheck's.
func InexactGapPlan(c Constants, m Model, start Start, target float64) (Plan, error) {
	a := m.curvature()
	if err := cmp.Or(m.admits(c, halfStep(c)), m.contractsDistance(c), RequirePositive("eps", target)); err != nil {
		return Plan{}, err
	}
	plan, err := InexactDistancePlan(c, m, start, target/(2*a))
	if err != nil {
		return Plan{}, err
	}
	step := min(halfStep(c), target/(2*math.Abs(c.Sigma2))) // Abs, since a variance of −0 is valid
	inner := max(1, ceiling(1/(a*step)))
	last := Stage{Step: step, Deployments: 1, Inner: int(inner)}
	if start.Distance2 == 0 && c.Sigma2 == 0 {
		last.Deployments = 0
	}
	samples := float64(plan.Schedule.Samples()) + inner
	plan.Schedule = append(plan.Schedule, last)
	plan.SampleBound += inner
	plan.DeploymentBound++
	return provided(plan, countable("samples", samples))
}

// InexactAcceleratedOneStep returns the progress of one inner step when the
// inner solver is the method of [AcceleratedModulus] with m = α, sampling from
// D(u). For ρ < 1/√2, η ≤ 1/L and q = √(ηα),
//
//	(1 − q/2) E W⁺ ≤ (1−q) W + qρ²α d(u) + ησ²,   W = gap(x) + α d(v)/2.
//
// It is loopcheck's. Its noise term is tight as κ → ∞, at η = 1/L.
func InexactAcceleratedOneStep(c Constants, step float64) (PotentialProgress, error) {
	q := math.Sqrt(step * c.Alpha)
	return PotentialProgress{
		Modulus:  c.Alpha,
		Next:     1 - float64(q/2),
		Current:  1 - q,
		Deployed: q * square(c.Rho()) * c.Alpha,
		Noise:    step * c.Sigma2,
	}.provided(inexactAccelerated(c, step))
}

// InexactAcceleratedRate bounds E gap(x) after t deployments of u = (x+v)/2, each
// followed by J = inner accelerated steps of a constant size η ≤ 1/L. With
// b = 1 − 2ρ² > 0,
//
//	W₀ = gap(x₀) + α d(x₀)/2,   c = b(1 − ((1−q)/(1−q/2))ᴶ),   F = 2σ²√(η/α)/b.
//
// The constants are loopcheck's.
func InexactAcceleratedRate(c Constants, step float64, inner int, start Start) (Rate, error) {
	q, b := math.Sqrt(step*c.Alpha), inexactMargin(c)
	potential, startErr := start.potential(c.Alpha)
	return Rate{
		Start:       potential,
		Contraction: b * covered(q/(2-q), inner),
		Floor:       2 * c.Sigma2 * (math.Sqrt(step) / math.Sqrt(c.Alpha)) / b,
	}.provided(inexactAccelerated(c, step), someInnerSteps(inner), startErr)
}

// InexactAcceleratedPlan returns a schedule, with steps η_k = 4⁻ᵏ/L, after which
// E gap(x) ≤ ε. It needs ρ < 1/√2; nothing is claimed for larger ρ. Each
// deployment is followed by J_k = ⌈2/q_k⌉ steps, so that c ≥ 0.63b, and
//
//	deployments ≤ M = 1.6(Λ + 1.39K)/b + K + 1
//	samples ≤ (3.2Λ/b + 2)√κ + 103σ²/(αb²ε) + M.
//
// The talk prints the order; the rest is loopcheck's.
func InexactAcceleratedPlan(c Constants, start Start, target float64) (Plan, error) {
	first, err := InexactAcceleratedRate(c, 1/c.L, 1, start)
	if err != nil {
		return Plan{}, err
	}
	b := inexactMargin(c)
	return staging{
		first: first, target: target, step: 1 / c.L, halvings: 2,
		stage: func(step float64) (float64, float64) { return 0.63 * b, ceiling(2 / math.Sqrt(step*c.Alpha)) },
		bounds: func(logarithm, stages float64) (float64, float64) {
			deployments := 1.6*(logarithm+product(1.39, stages))/b + stages + 1
			transient := product(3.2*logarithm/b+2, math.Sqrt(c.Kappa()))
			return transient + 103*(c.Sigma2/c.Alpha)/square(b)/target + deployments, deployments
		},
	}.plan()
}

// innerContraction returns 1 − s, the contraction of one inner step.
func (m Model) innerContraction(c Constants, step float64) float64 {
	h := m.distanceMargin(c)
	return (m.curvature() + h) * step / (1 + product(m.Alpha1+h, step))
}

// inexactMargin returns b.
func inexactMargin(c Constants) float64 { return 1 - 2*square(c.Rho()) }

func inexactAccelerated(c Constants, step float64) error {
	return cmp.Or(c.Validate(), Require(inexactMargin(c) > 0, "rho < 1/sqrt(2)", Is("rho", c.Rho())), atMostFullStep(c, step))
}

func someInnerSteps(inner int) error {
	return Require(inner >= 1, "at least 1 inner step", Is("inner steps", float64(inner)))
}

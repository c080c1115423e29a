package attraction

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// An Envelope bounds the distance s(t) along the RGD flow by
//
//	max(Initial·exp(−Rate·t), Ultimate).
//
// This is the paper's "there exists T": T is where the two terms cross, and is
// infinite when Ultimate is zero.
type Envelope struct{ Initial, Rate, Ultimate float64 }

// Transient returns the decaying term at time t.
func (e Envelope) Transient(t float64) float64 { return e.Initial * math.Exp(-e.Rate*t) }

// At returns the bound at time t.
func (e Envelope) At(t float64) float64 { return max(e.Transient(t), e.Ultimate) }

// Crossover returns the time T from which the ultimate bound applies.
func (e Envelope) Crossover() float64 {
	if e.Initial <= e.Ultimate {
		return 0
	}
	return math.Log(e.Initial/e.Ultimate) / e.Rate
}

// finite refuses an envelope that has overflowed.
func (e Envelope) finite() (Envelope, error) {
	if err := cmp.Or(theory.RequireNonnegative("the rate", e.Rate), theory.RequireNonnegative("the bound", e.At(0))); err != nil {
		return Envelope{}, err
	}
	return e, nil
}

// Theorem1 bounds the RGD flow from distance s0 ≤ r/κ by
//
//	s(t) ≤ κ max(s0 exp(−θαt/(2c2)), μ)
//	α = c3² − c4ε > 0,  μ = δ(c4 + 2c3 + ε)/((1−θ)α),  0 < θ < 1,
//
// provided that κμ ≤ r, which corrects the printed condition on δ; see
// [Theorem1AsPrinted]. The paper's second ultimate term, δ/c3, never exceeds μ.
//
// Both parts are tight, in the limits θ → 1 and θ → 0. They need not be
// attained when Assumption 1 holds with equality, as the paper remarks they are.
func Theorem1(c Constants, theta, s0 float64) (Envelope, error) {
	limit, err := DeltaLimit(c, theta)
	if err != nil {
		return Envelope{}, err
	}
	return theorem1(c, theta, s0, limit, "kappa mu <= r")
}

// Theorem1AsPrinted is [Theorem1] under the printed condition on δ, which
// amounts to c4κμ ≤ r. That is sound when c4 ≥ 1. When c4 < 1 it lets the flow
// leave the ball, outside which nothing is assumed, and the bound can fail.
func Theorem1AsPrinted(c Constants, theta, s0 float64) (Envelope, error) {
	limit, err := DeltaLimitAsPrinted(c, theta)
	if err != nil {
		return Envelope{}, err
	}
	return theorem1(c, theta, s0, limit, "c4 kappa mu <= r")
}

func theorem1(c Constants, theta, s0, deltaLimit float64, condition string) (Envelope, error) {
	err := cmp.Or(
		theory.Require(c.Delta() <= deltaLimit, condition,
			theory.Is("delta", c.Delta()), theory.Is("its limit", deltaLimit)),
		admissible(s0, c.AdmissibleStart()),
	)
	if err != nil {
		return Envelope{}, err
	}
	mu := c.Delta() * (c.C4 + 2*c.C3 + c.Epsilon) / ((1 - theta) * c.alpha())
	return Envelope{Initial: c.Kappa() * s0, Rate: theta * c.alpha() / (2 * c.C2), Ultimate: c.Kappa() * mu}.finite()
}

func (c Constants) alpha() float64 { return c.C3*c.C3 - c.C4*c.Epsilon }

// DeltaLimit returns the largest δ that [Theorem1] allows,
//
//	(1−θ) r (c3² − c4ε) / (κ(c4 + 2c3 + ε)).
func DeltaLimit(c Constants, theta float64) (float64, error) {
	err := cmp.Or(
		c.Validate(),
		theory.Require(c.alpha() > 0, "eps < c3^2/c4",
			theory.Is("eps", c.Epsilon), theory.Is("c3^2/c4", c.C3*c.C3/c.C4)),
		theory.Require(0 < theta && theta < 1, "0 < theta < 1", theory.Is("theta", theta)),
	)
	if err != nil {
		return 0, err
	}
	return (1 - theta) * c.AdmissibleStart() * c.alpha() / (c.C4 + 2*c.C3 + c.Epsilon), nil
}

// DeltaLimitAsPrinted returns the largest δ that the printed Theorem 1 allows.
// It has c3²/c4 − ε where [DeltaLimit] has c3² − c4ε.
func DeltaLimitAsPrinted(c Constants, theta float64) (float64, error) {
	limit, err := DeltaLimit(c, theta)
	if err != nil {
		return 0, err
	}
	return limit / c.C4, nil
}

// A Relaxation bounds the distance s(t) along the RGD flow by
//
//	Ultimate + Excess·exp(−Rate·t).
type Relaxation struct{ Excess, Rate, Ultimate float64 }

// At returns the bound at time t.
func (r Relaxation) At(t float64) float64 { return r.Ultimate + r.Excess*math.Exp(-r.Rate*t) }

// SharpTheorem1 bounds the RGD flow from distance s0 ≤ r/κ by
//
//	s(t) ≤ κ(μ0 + max(s0 − μ0, 0) exp(−λt))
//	μ0 = (δ1 + δ2)/(c3 − ε),  λ = (c3 − ε)(c3 − δ1/μ0)/(2c2),
//
// provided that ε < c3 and κμ0 < r, which the hypotheses of [Theorem1] imply.
// It has no θ and does not use c4. PR = x²/2 with g = εx + δ2 attains it at
// every t.
//
// It follows from V' ≤ −|G|(|G| − |g|), which for s ≥ μ0 is at most
// −(c3 s − δ1)(c3 − ε)(s − μ0), by comparing √(V/c2) with the solution of the
// matching differential equation.
func SharpTheorem1(c Constants, s0 float64) (Relaxation, error) {
	mu, err := SharpEquilibriumDistance(c)
	if err != nil {
		return Relaxation{}, err
	}
	kappa := c.Kappa()
	err = cmp.Or(
		theory.Require(kappa*mu < c.Radius, "kappa mu0 < r", theory.Is("kappa mu0", kappa*mu), theory.Is("r", c.Radius)),
		admissible(s0, c.AdmissibleStart()),
	)
	if err != nil {
		return Relaxation{}, err
	}
	slope := c.C3
	if c.Delta1 > 0 {
		// c3 − δ1/μ0, in a form that cannot round below zero.
		slope = (c.C3*c.Delta2 + c.Epsilon*c.Delta1) / (c.Delta1 + c.Delta2)
	}
	rate := (c.C3 - c.Epsilon) * slope / (2 * c.C2)
	if err := theory.RequireNonnegative("the rate", rate); err != nil {
		return Relaxation{}, err
	}
	return Relaxation{Excess: kappa * max(s0-mu, 0), Rate: rate, Ultimate: kappa * mu}, nil
}

// SharpEquilibriumDistance returns μ0 = (δ1 + δ2)/(c3 − ε). Every equilibrium
// of the RGD flow in the ball lies within μ0 of x*, because G = g there.
func SharpEquilibriumDistance(c Constants) (float64, error) {
	err := cmp.Or(
		c.Validate(),
		theory.Require(c.Epsilon < c.C3, "eps < c3", theory.Is("eps", c.Epsilon), theory.Is("c3", c.C3)),
	)
	if err != nil {
		return 0, err
	}
	return (c.Delta1 + c.Delta2) / (c.C3 - c.Epsilon), nil
}

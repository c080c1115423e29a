package attraction

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// LossConstants describe a loss ℓ(x, z) and a distribution map D. They must be
// valid at every x in the ball: the paper's "fix any x" is not enough, because
// the proofs also use them between x and x*.
type LossConstants struct {
	M           float64 // ℓ is m-strongly convex in x
	L1          float64 // ℓ is L1-Lipschitz in z
	L2          float64 // W1(D(x), D(x*)) ≤ L2 s²; infinite if there is no such bound
	L3          float64 // ℓ is L3-smooth in x
	L4          float64 // the gradient of ℓ in x is L4-Lipschitz in z
	Sensitivity float64 // e: W1(D(x), D(y)) ≤ e|x − y|. The paper calls this ε too
	Radius      float64 // r
}

// validate checks all but L2, which only some results need.
func (l LossConstants) validate() error {
	return cmp.Or(
		theory.RequirePositive("m", l.M), theory.RequirePositive("L3", l.L3),
		theory.Require(l.M <= l.L3, "m <= L3", theory.Is("m", l.M), theory.Is("L3", l.L3)),
		theory.RequireNonnegative("L1", l.L1), theory.RequireNonnegative("L4", l.L4), theory.RequireNonnegative("e", l.Sensitivity),
		theory.Require(l.Radius > 0, "r > 0", theory.Is("r", l.Radius)),
	)
}

// margin returns a = m − eL4, the curvature that the feedback leaves.
func (l LossConstants) margin() float64 { return l.M - l.Sensitivity*l.L4 }

func (l LossConstants) requireMargin() error {
	return theory.Require(l.margin() > 0, "m > e L4", theory.Is("m", l.M), theory.Is("e L4", l.Sensitivity*l.L4))
}

// RiskRange returns the bounds of Proposition 3 at distance s,
//
//	(m/2 − L1L2) s² ≤ V ≤ (L3/2 + L1L2) s².
//
// Both are tight: take ℓ = x²/2 + z with the mean of z at ±L2 y².
func (l LossConstants) RiskRange(s float64) (Range, error) {
	if err := cmp.Or(l.validate(), theory.RequireNonnegative("L2", l.L2), inBall("s", s, l.Radius)); err != nil {
		return Range{}, err
	}
	return Range{(l.M/2 - l.L1*l.L2) * s * s, (l.L3/2 + l.L1*l.L2) * s * s}, nil
}

// GradientRange returns the bounds of Proposition 4 at distance s,
//
//	(m − eL4) s − 2eL1 ≤ |G| ≤ (L3 + eL4) s + 2eL1.
//
// Both are tight. Here L1 need only hold at x and at x*.
func (l LossConstants) GradientRange(s float64) (Range, error) {
	if err := cmp.Or(l.validate(), inBall("s", s, l.Radius)); err != nil {
		return Range{}, err
	}
	slack := 2 * l.Sensitivity * l.L1
	return Range{l.margin()*s - slack, (l.L3+l.Sensitivity*l.L4)*s + slack}, nil
}

// AdmissibleStart returns r/k, the largest s0 that [Corollary1] covers, where
// k² = (L3 + 2L1L2)/(m − 2L1L2).
func (l LossConstants) AdmissibleStart() (float64, error) {
	bend := 2 * l.L1 * l.L2
	err := cmp.Or(
		l.validate(), theory.RequireNonnegative("L2", l.L2),
		theory.Require(l.M > bend, "m > 2 L1 L2", theory.Is("m", l.M), theory.Is("2 L1 L2", bend)),
	)
	if err != nil {
		return 0, err
	}
	return l.Radius / l.kappa(), nil
}

func (l LossConstants) kappa() float64 {
	return math.Sqrt((l.L3 + 2*l.L1*l.L2) / (l.M - 2*l.L1*l.L2))
}

// Corollary1 bounds the RGD flow from distance s0 ≤ r/k by
//
//	s(t) ≤ k max(s0 exp(−θa²t/B), 4eL1(L3 + 2m − eL4)/a², 2eL1/a)
//	a = m − eL4,  B = L3 + 2L1L2,  k² = B/(m − 2L1L2).
//
// It adds the hypothesis a > 0, which the paper leaves out. The paper does not
// bind θ; its constants are those of θ = 1/2, and any θ in (0, 1] is valid.
// The transient is tight at θ = 1. The ultimate bound never is, since s → 0;
// see [SharpCorollary1].
func Corollary1(l LossConstants, theta, s0 float64) (Envelope, error) {
	if err := cmp.Or(l.validate(), l.requireMargin()); err != nil {
		return Envelope{}, err
	}
	return Corollary1AsPrinted(l, theta, s0)
}

// Corollary1AsPrinted is [Corollary1] without the hypothesis m > eL4. As the
// rate holds the square of m − eL4, it then promises a decay that grows with the
// feedback, and can fail.
func Corollary1AsPrinted(l LossConstants, theta, s0 float64) (Envelope, error) {
	limit, err := l.AdmissibleStart()
	a := l.margin()
	err = cmp.Or(
		err,
		theory.Require(a != 0, "m != e L4", theory.Is("m", l.M)),
		theory.Require(0 < theta && theta <= 1, "0 < theta <= 1", theory.Is("theta", theta)),
		admissible(s0, limit),
	)
	if err != nil {
		return Envelope{}, err
	}
	slack := 2 * l.Sensitivity * l.L1
	return Envelope{
		Initial:  l.kappa() * s0,
		Rate:     theta * a * a / (l.L3 + 2*l.L1*l.L2),
		Ultimate: l.kappa() * max(2*slack*(l.L3+l.M+a)/(a*a), slack/a),
	}.finite()
}

// SharpCorollary1 bounds the RGD flow from distance s0 ≤ r by
//
//	s(t) ≤ s0 exp(−(m − eL4)t),
//
// provided that m > eL4 and that x* is an equilibrium, F(x*) = 0. The caller
// vouches for the latter, which a finite L2 implies. The bound follows from
// ⟨F, x − x*⟩ ≥ (m − eL4)s², and is attained by ℓ = x²/2 + zx with the mean of z
// at −ey.
func SharpCorollary1(l LossConstants, s0 float64) (Envelope, error) {
	if err := cmp.Or(l.validate(), l.requireMargin(), inBall("s0", s0, l.Radius)); err != nil {
		return Envelope{}, err
	}
	return Envelope{Initial: s0, Rate: l.margin()}, nil
}

package attraction

import "math"

// TightExampleDistance returns s(t) = s0 exp(−t) on the RGD flow of Appendix A's
// example, R = (x² + y²)/2.
func TightExampleDistance(s0, t float64) float64 { return s0 * math.Exp(-t) }

// TightExampleDistanceAsPrinted returns s0 exp(−2t). That is the rate at which
// V decays, not s.
func TightExampleDistanceAsPrinted(s0, t float64) float64 { return s0 * math.Exp(-2*t) }

// BernoulliRadiusAsPrinted returns the radius that Appendix B.1 derives for the
// Bernoulli example: r/κ at r = 0.4, c1 = 0.5 and c2 = 1.78, about 0.21. The
// ball of that radius does lie in the basin of 0, but [Theorem1] does not show
// it, because ε < c3²/c4 fails once r exceeds 0.0623.
func BernoulliRadiusAsPrinted() float64 {
	return Constants{C1: 0.5, C2: 1.78, Radius: 0.4}.AdmissibleStart()
}

// BernoulliAligned reports whether equation 14, which is alignment in the
// Bernoulli example, holds at x for a response of value p and slope p' > 0:
//
//	(1/2 − x)p' ≤ p − x  for x < 1/2
//	p − x ≤ (1/2 − x)p'  for x > 1/2
func BernoulliAligned(x, p, slope float64) bool {
	return (0.5-x)*((0.5-x)*slope-(p-x)) <= 0
}

// BernoulliAlignedAsPrinted is Appendix B.2's reading of equation 14, which has
// both inequalities of [BernoulliAligned] reversed.
func BernoulliAlignedAsPrinted(x, p, slope float64) bool {
	return (0.5-x)*((0.5-x)*slope-(p-x)) >= 0
}

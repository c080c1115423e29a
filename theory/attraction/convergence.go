package attraction

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/theory"
)

// Separation bounds the distance at time t between two solutions of the PRM
// flow that start d0 apart by
//
//	exp(Lt) d0,
//
// where G is L-Lipschitz on a convex set that holds both. At d0 = 0 this is the
// uniqueness of Proposition 1. The paper asks only that PR be C¹, which gives
// existence but not uniqueness.
func Separation(lipschitz, d0, t float64) (float64, error) {
	err := cmp.Or(theory.RequireNonnegative("L", lipschitz), theory.RequireNonnegative("d0", d0), theory.RequireNonnegative("t", t))
	if err != nil {
		return 0, err
	}
	if d0 == 0 {
		return 0, nil // even if the exponential overflows
	}
	return math.Exp(lipschitz*t) * d0, nil
}

// A Component describes the connected component of a sublevel set of PR that
// holds x*.
type Component struct {
	Compact        bool
	Minimizers     int // local minimizers of PR in it, x* included
	CriticalPoints int // zeros of G in it, x* included
}

// Proposition2 returns nil if the PRM flow converges to x* from every point of
// the component, with PR never rising: the component must be compact, and x*
// its only critical point.
func Proposition2(c Component) error {
	return cmp.Or(
		theory.Require(c.Compact, "a compact component"),
		theory.Require(c.CriticalPoints == 1, "one critical point", theory.Is("critical points", float64(c.CriticalPoints))),
	)
}

// Proposition2AsPrinted asks only that x* be the component's one local
// minimizer. The flow can then stop at another critical point.
func Proposition2AsPrinted(c Component) error {
	return theory.Require(c.Minimizers == 1, "one local minimizer", theory.Is("minimizers", float64(c.Minimizers)))
}

// Alignment returns −⟨F, g⟩ − |g|², which is −⟨G, g⟩. Equation 13 holds at a
// point when this is nonnegative: the perturbation then does not work against
// the descent of PR. It is NaN if the vectors differ in length.
func Alignment(gradient, perturbation []float64) float64 {
	if len(gradient) != len(perturbation) {
		return math.NaN()
	}
	return -floats.Dot(gradient, perturbation) - floats.Dot(perturbation, perturbation)
}

// A Neighborhood describes a region around x*.
type Neighborhood struct {
	LeastAlignment float64 // the infimum of [Alignment] over the region
	Isolated       bool    // x* is an isolated zero of G, as a positive definite Hessian ensures
}

// Theorem2 returns nil if x* attracts the RGD flow locally: the neighborhood
// must be aligned, and x* an isolated critical point. See also [AlignedRisk].
func Theorem2(n Neighborhood) error {
	return cmp.Or(Theorem2AsPrinted(n), theory.Require(n.Isolated, "an isolated critical point"))
}

// Theorem2AsPrinted asks only for alignment. That is not enough when critical
// points accumulate at x*.
func Theorem2AsPrinted(n Neighborhood) error {
	return theory.Require(n.LeastAlignment >= 0, "|g|^2 <= -<F,g>", theory.Is("-<F,g> - |g|^2", n.LeastAlignment))
}

// AlignedRisk returns the bound in
//
//	V(x(t)) + ∫₀ᵗ |G|² ≤ v0,
//
// which holds for an RGD trajectory from excess risk v0 while it stays in an
// aligned neighborhood. A perturbation orthogonal to G attains it.
func AlignedRisk(n Neighborhood, v0 float64) (float64, error) {
	if err := cmp.Or(Theorem2(n), theory.RequireNonnegative("V(x0)", v0)); err != nil {
		return 0, err
	}
	return v0, nil
}

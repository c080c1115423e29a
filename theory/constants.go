package theory

import (
	"cmp"
)

// Constants are all that the theorems need to know of a problem.
type Constants struct {
	// Alpha is α > 0: every loss ℓ(·,z) is α-strongly convex.
	Alpha float64 `json:"alpha"`
	// L is at least α: every gradient ∇ℓ(·,z) is L-Lipschitz.
	L float64 `json:"L"`
	// GammaBeta is γβ, where W₁(D(x),D(y)) ≤ γ|x−y| and ∇ℓ(x,·) is β-Lipschitz.
	GammaBeta float64 `json:"gamma_beta"`
	// Sigma2 is σ² ≥ E|∇ℓ(x,z) − ∇f_u(x)|² for z ~ D(u), at all x and u. The
	// talk assumes this at u = x only; the inexact methods need the rest.
	Sigma2 float64 `json:"sigma2"`
	// Lambda is λ ≥ 0: the regularizer is λ-strongly convex.
	Lambda float64 `json:"lambda"`
}

// Rho returns ρ = γβ/α, the strength of the feedback.
func (c Constants) Rho() float64 { return c.GammaBeta / c.Alpha }

// Kappa returns the condition number κ = L/α.
func (c Constants) Kappa() float64 { return c.L / c.Alpha }

// Validate reports the first of the standing hypotheses that c does not meet.
// Every function that takes Constants calls it.
func (c Constants) Validate() error {
	return cmp.Or(
		RequirePositive("alpha", c.Alpha),
		Require(c.L >= c.Alpha, "L >= alpha", Is("L", c.L), Is("alpha", c.Alpha)),
		finite("L", c.L),
		RequireNonnegative("gamma_beta", c.GammaBeta),
		RequireNonnegative("sigma2", c.Sigma2),
		RequireNonnegative("lambda", c.Lambda),
		finite("alpha + lambda", c.Alpha+c.Lambda),
		finite("rho", c.Rho()),
		finite("kappa", c.Kappa()),
	)
}

// A Start says how far the first iterate x₀ is from the equilibrium. Upper
// bounds will do. Statements about distances alone do not read Gap.
type Start struct {
	Distance2 float64 `json:"dist2"` // d(x₀)
	Gap       float64 `json:"gap"`   // gap(x₀)

	// Only the online methods' guarantee reads the rest.
	Penalty float64 `json:"-"` // r(x₀) − min r
	Slope   float64 `json:"-"` // |∇f_x₀(x₀)|
	Reach   float64 `json:"-"` // the farthest that dom r goes from x₀; 0 if it has no end
}

// potential returns gap(x₀) + modulus·d(x₀)/2.
func (s Start) potential(modulus float64) (float64, error) {
	return result("the starting potential", s.Gap+product(modulus/2, s.Distance2),
		RequireNonnegative("dist2_0", s.Distance2), RequireNonnegative("gap_0", s.Gap))
}

// product returns a·b, rounded. The conversion stops the compiler from fusing
// it with a neighboring sum, which only some processors would do.
func product(a, b float64) float64 { return float64(a * b) }

func square(v float64) float64 { return product(v, v) }

// result returns v if every hypothesis is met and v is finite.
func result(name string, v float64, hypotheses ...error) (float64, error) {
	return provided(v, cmp.Or(hypotheses...), finite(name, v))
}

// provided returns v, or the zero value and the first unmet hypothesis.
func provided[T any](v T, hypotheses ...error) (T, error) {
	if err := cmp.Or(hypotheses...); err != nil {
		var zero T
		return zero, err
	}
	return v, nil
}

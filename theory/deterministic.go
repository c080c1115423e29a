package theory

import (
	"cmp"
	"math"
)

// RetrainingFactor returns the Lipschitz constant of exact retraining:
//
//	|S(y) − S(y′)| ≤ γβ/(α+λ) |y − y′|.
//
// It is tight. At λ = 0 it is the talk's ρ; the λ is loopcheck's.
func RetrainingFactor(c Constants) (float64, error) {
	return provided(c.GammaBeta/(c.Alpha+c.Lambda), c.Validate())
}

// UniqueEquilibrium returns nil if γβ < α+λ. Retraining is then a contraction,
// so exactly one equilibrium exists.
func UniqueEquilibrium(c Constants) error {
	return cmp.Or(c.Validate(), Require(c.GammaBeta < c.Alpha+c.Lambda, "gamma_beta < alpha + lambda",
		Is("gamma_beta", c.GammaBeta), Is("alpha", c.Alpha), Is("lambda", c.Lambda)))
}

// RetrainingDistance bounds the distance to the equilibrium, not squared, after
// t rounds of repeated minimization x⁺ = S(x) by
//
//	(γβ/(α+λ))ᵗ |x₀ − x̄|,   for γβ < α+λ.
//
// It is tight: a mean that follows the decision attains it at every step. The
// talk credits the case λ = 0 to Perdomo et al. (2020).
func RetrainingDistance(c Constants, distance float64, t int) (float64, error) {
	factor, err := RetrainingFactor(c)
	return geometric(factor, distance, t, err, UniqueEquilibrium(c))
}

// MeanShiftDistance returns the exact distance ρᵗ|x₀ − x̄| of repeated
// minimization when ℓ = (x−z)²/2, r = 0 and z has mean μ + ρx. It grows without
// bound for ρ > 1, so the talk's condition ρ < 1 cannot be weakened. At ρ = 1
// there is no equilibrium unless μ = 0.
func MeanShiftDistance(rho, distance float64, t int) (float64, error) {
	return geometric(rho, distance, t, RequireNonnegative("rho", rho), Require(rho != 1, "rho != 1", Is("rho", rho)))
}

// ProxPointFactor bounds one step x⁺ = argmin φ_x(y) + |y−x|²/(2η) of the
// proximal point method, for any η > 0 and any equilibrium x̄:
//
//	|x⁺ − x̄| ≤ (1 + ηγβ)/(1 + η(α+λ)) |x − x̄|.
//
// It is tight. At λ = 0 it is the talk's rate; the λ is loopcheck's.
func ProxPointFactor(c Constants, step float64) (float64, error) {
	return result("the factor", (1+product(step, c.GammaBeta))/(1+product(step, (c.Alpha+c.Lambda))),
		c.Validate(), RequirePositive("eta", step), finite("eta (alpha + lambda)", step*(c.Alpha+c.Lambda)))
}

// ProxPointDistance bounds the distance to the equilibrium, not squared, after
// t steps that each shrink it by [ProxPointFactor]. It needs γβ < α+λ.
func ProxPointDistance(c Constants, step, distance float64, t int) (float64, error) {
	factor, err := ProxPointFactor(c, step)
	return geometric(factor, distance, t, err, UniqueEquilibrium(c))
}

// ProxPointConverges reports whether the proximal point method converges from
// every start when ℓ = α|x−z|²/2, r = 0 and the mean of z is μ + ρRx, where R
// turns the plane by an angle θ with the given cosine. It does exactly when
//
//	ηα(ρ² − 1) < 2(1 − ρ cos θ).
//
// So for ρ > 1 no step helps at θ = 0, a half turn needs ηα(ρ−1) < 2, and a
// quarter turn ηα(ρ²−1) < 2. The condition is loopcheck's.
func ProxPointConverges(c Constants, step, cosine float64) (bool, error) {
	rho := c.Rho()
	growth := step * c.Alpha * (square(rho) - 1)
	return provided(growth < 2*(1-product(rho, cosine)), isotropic(c), RequirePositive("eta", step),
		Require(math.Abs(cosine) <= 1, "|cosine| <= 1", Is("cosine", cosine)), finite("eta alpha rho^2", growth))
}

// GradientDeviation bounds how the gradient depends on the deployed decision,
// given shift = |y − y′|:
//
//	|∇f_y(x) − ∇f_y′(x)| ≤ γβ |y − y′|.
//
// With y = x and y′ = x̄ it bounds the bias of a gradient. Both are tight and as
// printed in the talk.
func GradientDeviation(c Constants, shift float64) (float64, error) {
	return result("the bound", c.GammaBeta*shift, c.Validate(), RequireNonnegative("|y - y'|", shift))
}

// GapDeviation bounds how G_y(x,x′) = f_y(x) − f_y(x′) depends on the deployed
// decision, given separation = |x − x′| and shift = |y − y′|:
//
//	|G_y(x,x′) − G_y′(x,x′)| ≤ γβ |x − x′| |y − y′|.
//
// With y = x and y′ = x′ = x̄ the bound is γβ d(x). Both are tight. The talk
// prints them without the absolute value.
func GapDeviation(c Constants, separation, shift float64) (float64, error) {
	slope, err := GradientDeviation(c, shift)
	return result("the bound", slope*separation, err, RequireNonnegative("|x - x'|", separation))
}

// InnerProduct evaluates, as lhs ≤ rhs with both sides nonnegative,
//
//	f_x̄(x) − f_x̄(x̄) + (α/2 − γβ) d(x) ≤ ⟨∇f_x(x), x − x̄⟩,
//
// given the difference on the left, d(x) and the inner product. It is tight and
// as printed in the talk.
func InnerProduct(c Constants, difference, distance2, inner float64) (lhs, rhs float64, err error) {
	lhs, rhs = balance(difference, (float64(c.Alpha/2)-c.GammaBeta)*distance2, -inner)
	if err := cmp.Or(c.Validate(), RequireNonnegative("dist2", distance2), finite("every term", lhs+rhs)); err != nil {
		return 0, 0, err
	}
	return lhs, rhs, nil
}

// geometric returns factorᵗ·distance.
func geometric(factor, distance float64, t int, hypotheses ...error) (float64, error) {
	return result("the bound", math.Pow(factor, float64(t))*distance,
		cmp.Or(hypotheses...), RequireNonnegative("the starting distance", distance), RequireNonnegative("t", float64(t)))
}

// isotropic requires the constants of ℓ = α|x−z|²/2 with no ridge.
func isotropic(c Constants) error {
	return cmp.Or(c.Validate(),
		Require(c.L == c.Alpha, "L = alpha", Is("L", c.L), Is("alpha", c.Alpha)),
		Require(c.Lambda == 0, "lambda = 0", Is("lambda", c.Lambda)))
}

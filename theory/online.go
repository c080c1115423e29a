package theory

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// GradientBound returns a G with E|∇ℓ(x,z)|² ≤ G² for z ~ D(x), at every x of a
// bounded dom r. That is all that the regret bounds need in expectation:
//
//	G² = (|∇f_x₀(x₀)| + (L+γβ) max|x − x₀|)² + σ².
//
// It is tight, and loopcheck's.
func GradientBound(c Constants, start Start) (float64, error) {
	mean := start.Slope + product(c.L+c.GammaBeta, start.Reach)
	return result("G", math.Sqrt(square(mean)+c.Sigma2), c.Validate(),
		Require(start.Reach > 0, "a box or ball, to bound the gradients"), RequireNonnegative("the starting gradient", start.Slope))
}

// Regret bounds the regret after t rounds of online proximal gradient with
// steps 1/(αt), and of follow-the-regularized-leader, on α-strongly convex
// losses whose gradients at the iterates have norm at most G:
//
//	R_t ≤ G² H_t/(2α) + r(x₁) − min r,   H_t = 1 + 1/2 + … + 1/t.
//
// The argument excess is r(x₁) − min r. The bound is tight. The talk prints
// O(G² log t/α), which holds as t grows; the constant, and the last term that a
// bound for every t needs, are loopcheck's.
func Regret(alpha, gradient, excess float64, t int) (float64, error) {
	return result("the bound", square(gradient)*harmonic(t)/(2*alpha)+excess,
		RequirePositive("alpha", alpha), RequireNonnegative("G", gradient), RequireNonnegative("r(x_1) - min r", excess), someRounds(t))
}

// DualAveragingRegret bounds the regret after t rounds of dual averaging from
// x₁ = argmin r, for a λ-strongly convex regularizer with λ > 0:
//
//	R_t ≤ G² (2 + H_{t−1})/(2λ).
//
// Curvature of the losses cannot stand in for λ, since the method sees only
// their linearizations. The constant is loopcheck's.
func DualAveragingRegret(lambda, gradient float64, t int) (float64, error) {
	return result("the bound", square(gradient)*(2+harmonic(t-1))/(2*lambda),
		RequirePositive("lambda", lambda), RequireNonnegative("G", gradient), someRounds(t))
}

// OnlineReduction bounds the gap of any online method that is fed z_i ~ D(x_i),
// given its expected regret or a bound on it, for ρ < 1/2:
//
//	E gap(mean(x₁, …, x_t)) ≤ E R_t / ((1−2ρ) t).
//
// It is tight and as printed in the talk.
func OnlineReduction(c Constants, regret float64, t int) (float64, error) {
	return result("the bound", regret/((1-2*c.Rho())*float64(t)),
		rhoBelow(c, 0.5, "rho < 1/2"), finite("the regret", regret), someRounds(t))
}

// OnlineSamples returns a number of rounds after which [OnlineReduction] is at
// most ε, for a method whose regret is at most C(1 + ln t), with C = scale:
//
//	N(ε) = ⌈2u ln(2u) + 2u⌉,   u = max(1, C/((1−2ρ)ε)).
//
// [Regret] at t = 1 is such a C, and so is [DualAveragingRegret] at t = 1. The
// count is loopcheck's.
func OnlineSamples(c Constants, scale, target float64) (int, error) {
	u := max(1, scale/((1-2*c.Rho())*target))
	samples := ceiling(product(2*u, logRatio(2*u, 1)+1))
	return provided(int(samples), rhoBelow(c, 0.5, "rho < 1/2"),
		RequireNonnegative("C", scale), RequirePositive("eps", target), countable("samples", samples))
}

// harmonic returns H_t, in constant time.
func harmonic(t int) float64 {
	const (
		euler  = 0.57721566490153286061
		series = 64 // from here the expansion's remainder is below rounding
	)
	if t >= series {
		n := float64(t)
		s := 1 / square(n)
		return vec.LogOf(n) + euler + 1/(2*n) - product(s, (1.0/12-product(s, (1.0/120-s/252))))
	}
	sum := 0.0
	for i := t; i > 0; i-- {
		sum += 1 / float64(i)
	}
	return sum
}

func someRounds(t int) error { return Require(t >= 1, "t >= 1", Is("t", float64(t))) }

func rhoBelow(c Constants, limit float64, condition string) error {
	return cmp.Or(c.Validate(), Require(c.Rho() < limit, condition, Is("rho", c.Rho())))
}

package theory

import "cmp"

// SGContraction returns the contraction of one proximal stochastic gradient
// step x⁺ = prox_{ηr}(x − η∇ℓ(x,z)), for η ≤ 2/(α+L) and any equilibrium:
//
//	(1 + ηλ)² E d(x⁺) ≤ (1 − η(α−γβ))² d(x) + η²σ².
//
// It is tight, and loopcheck's. With σ² = 0 it covers repeated gradient descent.
// The method's other rates are those of [GradientModel].
func SGContraction(c Constants, step float64) (Progress, error) {
	return Progress{
		Next:    square(1 + product(step, c.Lambda)),
		Current: square(1 - product(step, (c.Alpha-c.GammaBeta))),
		Noise:   step * (step * c.Sigma2),
	}.provided(c.Validate(), RequirePositive("eta", step),
		Require(step <= 2/(c.Alpha+c.L), "eta <= 2/(alpha + L)", Is("eta", step), Is("alpha", c.Alpha), Is("L", c.L)))
}

// SGDistance2 bounds E d(x_t) by applying [SGContraction] t times, for γβ < α+λ:
//
//	qᵗ d(x₀) + (1 − qᵗ) η²σ²/((1+ηλ)² (1−q)),   q = (1 − η(α−γβ))²/(1+ηλ)².
//
// It is tight at every step.
func SGDistance2(c Constants, step, distance2 float64, t int) (float64, error) {
	p, err := SGContraction(c, step)
	if err := cmp.Or(err, UniqueEquilibrium(c), RequireNonnegative("dist2_0", distance2), RequireNonnegative("t", float64(t))); err != nil {
		return 0, err
	}
	if t == 0 {
		return distance2, nil
	}
	shrink := step * (c.Alpha + c.Lambda - c.GammaBeta) / (1 + product(step, c.Lambda)) // 1 − √q
	contraction := shrink * (2 - shrink)                                                // 1 − q
	noise := product(p.Noise/p.Next, covered(contraction, t)/contraction)
	return result("the bound", product(square(remaining(min(shrink, 1), t)), distance2)+noise)
}

// SGOneStep returns the progress of one proximal stochastic gradient step, for
// ρ ≤ 1 and η < 1/L:
//
//	2η E gap(x⁺) + E d(x⁺) ≤ (1 − ηα(1−2ρ)) d(x) + η²σ²/(1−ηL) + η³γβσ².
//
// It is tight. The talk prints O(η²) for the last two terms.
func SGOneStep(c Constants, step float64) (Progress, error) {
	return Progress{
		Gap:     2 * step,
		Next:    1,
		Current: 1 - product(step, (c.Alpha-product(2, c.GammaBeta))),
		Noise:   step * (noisePerStep(c, step) + product((step*c.GammaBeta), (step*c.Sigma2))),
	}.provided(GradientModel(c).admits(c, step), Require(c.Rho() <= 1, "rho <= 1", Is("rho", c.Rho())))
}

// SGLowerBound bounds E d(x_t) from below, for stochastic gradient with any
// deterministic steps on ℓ = α(x−z)²/2 with r = 0, z of mean μ + ρx and a
// gradient variance of exactly σ² > 0:
//
//	1/E d(x_t) ≤ 1/d(x₀) + t h²/σ²,   h = α(1−ρ).
//
// So the talk's σ²/(α²ε) hides a factor 1/(1−ρ)² that no schedule avoids. The
// bound is loopcheck's; the steps η = hd/(h²d + σ²), at d = E d(x_t), attain it.
func SGLowerBound(c Constants, distance2 float64, t int) (float64, error) {
	gain := float64(t) * square(c.Alpha-c.GammaBeta) / c.Sigma2
	return result("the bound", 1/(1/distance2+gain), isotropic(c), RequirePositive("sigma2", c.Sigma2),
		RequireNonnegative("dist2_0", distance2), RequireNonnegative("t", float64(t)), finite("t h^2/sigma2", gain))
}

// ChasingTheMean returns the constants of the talk's example ℓ = |x−z|² with
// z ~ N(ρ(x₂,x₁), I), for ρ ≥ 0.
func ChasingTheMean(rho float64) Constants {
	return Constants{Alpha: 2, L: 2, GammaBeta: 2 * rho, Sigma2: 8}
}

// ChasingTheMeanLimit returns the limit of E d(x_t) under stochastic gradient
// with a constant step on [ChasingTheMean]:
//
//	4η² (1/(1−e₁²) + 1/(1−e₂²)),   e₁, e₂ = 1 − 2η(1 ∓ ρ).
//
// The limit exists exactly when both modes have |e| < 1, that is when ρ < 1, as
// the talk observes, and η(1+ρ) < 1. The formula is loopcheck's.
func ChasingTheMeanLimit(rho, step float64) (float64, error) {
	mode := func(margin float64) float64 { return step / (margin * (1 - product(step, margin))) } // 4η²/(1−e²)
	return result("the limit", mode(1-rho)+mode(1+rho), RequireNonnegative("rho", rho), RequirePositive("eta", step),
		Require(rho < 1, "rho < 1", Is("rho", rho)),
		Require(step*(1+rho) < 1, "eta (1 + rho) < 1", Is("eta", step), Is("rho", rho)))
}

package theory

import (
	"cmp"
	"math"
	"math/cmplx"
)

// Values of ρ above which accelerated stochastic gradient diverges on a
// quadratic, although it is defined up to ρ = 1/2. Both are loopcheck's.
const (
	// ReflectionThreshold, 2√3 − 3, is for κ = 1, η = 1/L and z of mean −ρx.
	ReflectionThreshold = 0.46410161513775458705
	// RotationThreshold is for the worst rotation of a plane, as ηα → 0.
	RotationThreshold = 8.0 / 17
)

// AcceleratedModulus returns m = α(1−2ρ), which tunes accelerated stochastic
// gradient. The method is defined for ρ < 1/2. With q = √(ηm) and v₀ = x₀ it is
//
//	y = (x + qv)/(1+q),   z ~ D(y)
//	x⁺ = prox_{ηr}(y − η∇ℓ(y,z))
//	v⁺ = x + (x⁺ − x)/q,
//
// which at a constant step is the talk's form with momentum (1−q)/(1+q).
func AcceleratedModulus(c Constants) (float64, error) {
	return provided(c.Alpha-2*c.GammaBeta, rhoBelow(c, 0.5, "rho < 1/2"))
}

// AcceleratedOneStep returns the progress of one accelerated step, for ρ < 2/5,
// any κ and η ≤ 1/L:
//
//	(1 − qθ) E W⁺ ≤ (1−q) W + ησ²,   W = gap(x) + m d(v)/2,   θ = ρ/(2(1−2ρ)).
//
// It is tight, and loopcheck's. The talk assumes ρ ≲ κ^(−1/4), which suffices
// but is not needed.
func AcceleratedOneStep(c Constants, step float64) (PotentialProgress, error) {
	m, theta, err := accelerated(c, step)
	q := math.Sqrt(step * m)
	return PotentialProgress{Modulus: m, Next: 1 - product(q, theta), Current: 1 - q, Noise: step * c.Sigma2}.provided(err)
}

// AcceleratedRate bounds E gap(x_t) at a constant step η ≤ 1/L, for ρ < 2/5:
//
//	W₀ = gap(x₀) + m d(x₀)/2,   c = q(1−θ),   F = σ²√(η/m)/(1−θ).
//
// The constants are loopcheck's; see [AcceleratedOneStep].
func AcceleratedRate(c Constants, step float64, start Start) (Rate, error) {
	m, theta, err := accelerated(c, step)
	potential, startErr := start.potential(m)
	return Rate{
		Start:       potential,
		Contraction: math.Sqrt(step*m) * (1 - theta),
		Floor:       c.Sigma2 * (math.Sqrt(step) / math.Sqrt(m)) / (1 - theta),
	}.provided(err, startErr)
}

// AcceleratedPlan returns a schedule, with steps η_k = 4⁻ᵏ/L, after which
// E gap(x) ≤ ε. It needs ρ < 2/5, and
//
//	N(ε) = √(L/m) Λ/(1−θ) + 11.1σ²/(m(1−θ)²ε) + K + 1.
//
// The talk prints the order; the rest is loopcheck's.
func AcceleratedPlan(c Constants, start Start, target float64) (Plan, error) {
	m, theta, err := accelerated(c, 1/c.L)
	first, rateErr := AcceleratedRate(c, 1/c.L, start)
	if err := cmp.Or(err, rateErr); err != nil {
		return Plan{}, err
	}
	return staging{
		first: first, target: target, step: 1 / c.L, halvings: 2,
		stage: func(step float64) (float64, float64) { return math.Sqrt(step*m) * (1 - theta), 1 },
		bounds: func(logarithm, stages float64) (float64, float64) {
			n := math.Sqrt(c.L/m)*logarithm/(1-theta) + 11.1*(c.Sigma2/m)/square(1-theta)/target + stages + 1
			return n, n
		},
	}.plan()
}

// AcceleratedRadius returns the factor by which the accelerated method's mean
// error grows each step along one mode of a quadratic problem with r = 0, loss
// (x−z)ᵀH(x−z)/2 and z of mean μ + Ax. The mode w is an eigenvalue of H(I−A),
// and the factor is the largest modulus of a root of
//
//	s² − (1+b)(1−ηw) s + b(1−ηw),   b = (1−q)/(1+q).
//
// The method converges exactly when every mode's factor is below 1. As η → 0
// that is Im(w)² < 4m Re(w).
func AcceleratedRadius(c Constants, step float64, mode complex128) (float64, error) {
	m, err := AcceleratedModulus(c)
	q := math.Sqrt(step * m)
	descent := 1 - complex(step, 0)*mode
	// A quarter of the discriminant, times (1+q)², in a form that does not cancel.
	root := cmplx.Sqrt(descent * complex(step, 0) * (complex(m, 0) - mode))
	return result("the factor", max(cmplx.Abs(descent+root), cmplx.Abs(descent-root))/(1+q),
		err, RequirePositive("eta", step), Require(c.Lambda == 0, "lambda = 0", Is("lambda", c.Lambda)))
}

// accelerated returns m and θ under the hypotheses of the accelerated rate.
func accelerated(c Constants, step float64) (m, theta float64, err error) {
	m, err = AcceleratedModulus(c)
	return m, c.GammaBeta / (2 * m), cmp.Or(rhoBelow(c, 0.4, "rho < 2/5"), err, atMostFullStep(c, step))
}

func atMostFullStep(c Constants, step float64) error {
	return cmp.Or(RequirePositive("eta", step), Require(step <= 1/c.L, "eta <= 1/L", Is("eta", step), Is("L", c.L)))
}

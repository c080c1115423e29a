package theory

import "cmp"

// A Model describes a model-based method, which draws z ~ D(x) and steps to
//
//	x⁺ = argmin_y model(y) + r(y) + |y−x|²/(2η).
//
// Any convex model will do that is unbiased at x, in value and gradient, with
// gradient variance at most σ². The bounds are written with
//
//	a = α₁ + α₂,   h = a − γβ,   g = a − 2γβ,   ν = η²σ²/(1 − ηL).
type Model struct {
	// Alpha1 is α₁ ≥ 0: model + r is α₁-strongly convex.
	Alpha1 float64
	// Alpha2 is α₂ ≥ 0: E model(y) + α₂|y−x|²/2 ≤ f_x(y) for all y.
	Alpha2 float64
}

// GradientModel describes ℓ(x,z) + ⟨∇ℓ(x,z), y−x⟩, which gives proximal
// stochastic gradient: α₁ = λ and α₂ = α.
func GradientModel(c Constants) Model { return Model{Alpha1: c.Lambda, Alpha2: c.Alpha} }

// ProxPointModel describes ℓ(y,z) itself, which gives the stochastic proximal
// point method: α₁ = α + λ and α₂ = 0.
func ProxPointModel(c Constants) Model { return Model{Alpha1: c.Alpha + c.Lambda} }

// ClippedModel describes max(ℓ(x,z) + ⟨∇ℓ(x,z), y−x⟩, 0), for losses ℓ ≥ 0:
// α₁ = λ and α₂ = 0. Without a ridge its rates say nothing; see [ClippedInactive].
func ClippedModel(c Constants) Model { return Model{Alpha1: c.Lambda} }

// ClippedInactive returns nil if η ≤ 1/(2L) and λ = 0. If also the regularizer
// is zero or an indicator, which c does not tell, the clipped step then equals
// the stochastic gradient step and has the rates of [GradientModel]. The
// observation is loopcheck's.
func ClippedInactive(c Constants, step float64) error {
	return cmp.Or(c.Validate(), RequirePositive("eta", step),
		Require(c.Lambda == 0, "lambda = 0", Is("lambda", c.Lambda)),
		Require(step <= halfStep(c), "eta <= 1/(2L)", Is("eta", step), Is("L", c.L)))
}

// ModelOneStep returns the progress of one step on φ_x toward any point y, for η < 1/L:
//
//	2η E[φ_x(x⁺) − φ_x(y)] + (1 + α₁η) E|x⁺−y|² ≤ (1 − α₂η)|x−y|² + ν.
//
// Its [Transition] measures the gap in φ_x, and the distances, from y. It is
// tight. The talk prints O(η²) for ν.
func ModelOneStep(c Constants, m Model, step float64) (Progress, error) {
	return Progress{
		Gap:     2 * step,
		Next:    1 + product(m.Alpha1, step),
		Current: 1 - product(m.Alpha2, step),
		Noise:   step * noisePerStep(c, step),
	}.provided(m.admits(c, step))
}

// ModelOneStepEquilibrium returns the progress of one step toward the
// equilibrium, for η < 1/L:
//
//	2η E gap(x⁺) + (1 + (α₁−γβ)η) E d(x⁺) ≤ (1 − (α₂−γβ)η) d(x) + ν.
//
// It is tight. The talk prints O(η²) for ν, and y where x̄ is meant.
func ModelOneStepEquilibrium(c Constants, m Model, step float64) (Progress, error) {
	p, err := InexactOneStep(c, m, step)
	p.Current, p.Deployed = p.Current+p.Deployed, 0 // u = x
	return p, err
}

// ModelDistanceStep returns the one-step inequality behind [ModelDistanceRate],
// for h > 0 and η < 1/L:
//
//	(1 + (α₁+h)η) E d(x⁺) ≤ (1 − (α₂−γβ)η) d(x) + ν.
func ModelDistanceStep(c Constants, m Model, step float64) (Progress, error) {
	p, err := ModelOneStepEquilibrium(c, m, step)
	p.Gap, p.Next = 0, p.Next+product(m.curvature(), step) // gap ≥ a d/2
	return p.provided(err, m.contractsDistance(c))
}

// ModelDistanceRate bounds E d(x_t) at a constant step η < 1/L, for h > 0:
//
//	W₀ = d(x₀),   c = 2hη/(1 + (α₁+h)η),   F = ησ²/(2h(1 − ηL)).
//
// The floor F is tight as η → 0. The constants are loopcheck's.
func ModelDistanceRate(c Constants, m Model, step float64, start Start) (Rate, error) {
	return Rate{
		Start:       start.Distance2,
		Contraction: m.distanceContraction(c, step),
		Floor:       noisePerStep(c, step) / (2 * m.distanceMargin(c)),
	}.provided(m.admits(c, step), m.contractsDistance(c), RequireNonnegative("dist2_0", start.Distance2))
}

// ModelDistancePlan returns a schedule, with steps η_k = 2⁻ᵏ/(2L), after which
// E d(x) ≤ ε. It needs h > 0, and
//
//	N(ε) = (L+a)Λ/h + 5.55σ²/(h²ε) + (K+1)(1 + 1.39a/h).
//
// The talk prints the order, without the expectation; the rest is loopcheck's.
func ModelDistancePlan(c Constants, m Model, start Start, target float64) (Plan, error) {
	first, err := ModelDistanceRate(c, m, halfStep(c), start)
	if err != nil {
		return Plan{}, err
	}
	a, h := m.curvature(), m.distanceMargin(c)
	return staging{
		first: first, target: target, step: halfStep(c), halvings: 1,
		stage: func(step float64) (float64, float64) { return m.distanceContraction(c, step), 1 },
		bounds: func(logarithm, stages float64) (float64, float64) {
			n := (c.L+a)*logarithm/h + 5.55*(c.Sigma2/h/h)/target + product(stages+1, 1+1.39*a/h)
			return n, n
		},
	}.plan()
}

// AveragingWeight returns the weight c = gη/(1 + (α₁−γβ)η) of the running average
//
//	x̂₀ = x₀,   x̂⁺ = (1−c) x̂ + c x⁺
//
// whose gap [ModelGapRate] bounds. It needs g > 0 and η < 1/L.
func AveragingWeight(c Constants, m Model, step float64) (float64, error) {
	return result("the weight", m.gapContraction(c, step), m.admits(c, step), m.contractsGap(c))
}

// ModelGapStep returns the one-step inequality behind [ModelGapRate], with its c and F:
//
//	E W⁺ ≤ (1−c) W + cF,   W = gap(x̂) + g d(x)/2.
func ModelGapStep(c Constants, m Model, step float64) (PotentialProgress, error) {
	weight, err := AveragingWeight(c, m, step)
	return PotentialProgress{
		Modulus: m.gapMargin(c),
		Next:    1,
		Current: 1 - weight,
		Noise:   weight * noisePerStep(c, step) / 2,
	}.provided(err)
}

// ModelGapRate bounds E gap(x̂_t), for the average of [AveragingWeight], at a
// constant step η < 1/L, for g > 0:
//
//	W₀ = gap(x₀) + g d(x₀)/2,   c = gη/(1 + (α₁−γβ)η),   F = ησ²/(2(1 − ηL)).
//
// The constants are loopcheck's.
func ModelGapRate(c Constants, m Model, step float64, start Start) (Rate, error) {
	weight, err := AveragingWeight(c, m, step)
	potential, startErr := start.potential(m.gapMargin(c))
	return Rate{Start: potential, Contraction: weight, Floor: noisePerStep(c, step) / 2}.provided(err, startErr)
}

// ModelGapPlan returns a schedule, with steps η_k = 2⁻ᵏ/(2L), after which
// E gap(x̂) ≤ ε. It needs g > 0, and
//
//	N(ε) = (2L+a)Λ/g + 11.1σ²/(gε) + (K+1)(1 + 1.39a/g).
//
// The talk prints the order; the rest is loopcheck's.
func ModelGapPlan(c Constants, m Model, start Start, target float64) (Plan, error) {
	first, err := ModelGapRate(c, m, halfStep(c), start)
	if err != nil {
		return Plan{}, err
	}
	a, g := m.curvature(), m.gapMargin(c)
	return staging{
		first: first, target: target, step: halfStep(c), halvings: 1,
		stage: func(step float64) (float64, float64) { return m.gapContraction(c, step), 1 },
		bounds: func(logarithm, stages float64) (float64, float64) {
			n := (2*c.L+a)*logarithm/g + 11.1*(c.Sigma2/g)/target + product(stages+1, 1+1.39*a/g)
			return n, n
		},
	}.plan()
}

// curvature returns a, distanceMargin h and gapMargin g.
func (m Model) curvature() float64                 { return m.Alpha1 + m.Alpha2 }
func (m Model) distanceMargin(c Constants) float64 { return m.curvature() - c.GammaBeta }
func (m Model) gapMargin(c Constants) float64      { return m.curvature() - 2*c.GammaBeta }

func (m Model) distanceContraction(c Constants, step float64) float64 {
	h := m.distanceMargin(c)
	return 2 * h * step / (1 + product(m.Alpha1+h, step))
}

func (m Model) gapContraction(c Constants, step float64) float64 {
	return m.gapMargin(c) * step / (1 + product(m.Alpha1-c.GammaBeta, step))
}

// admits holds the hypotheses that all statements about a model share.
func (m Model) admits(c Constants, step float64) error {
	return cmp.Or(c.Validate(), RequireNonnegative("alpha1", m.Alpha1), RequireNonnegative("alpha2", m.Alpha2),
		Require(m.Alpha2 <= c.L, "alpha2 <= L", Is("alpha2", m.Alpha2), Is("L", c.L)),
		RequirePositive("eta", step),
		Require(step < 1/c.L && step*c.L < 1, "eta < 1/L", Is("eta", step), Is("L", c.L)))
}

func (m Model) contractsDistance(c Constants) error {
	return Require(m.distanceMargin(c) > 0, "gamma_beta < alpha1 + alpha2",
		Is("gamma_beta", c.GammaBeta), Is("alpha1 + alpha2", m.curvature()))
}

func (m Model) contractsGap(c Constants) error {
	return Require(m.gapMargin(c) > 0, "gamma_beta < (alpha1 + alpha2)/2",
		Is("gamma_beta", c.GammaBeta), Is("alpha1 + alpha2", m.curvature()))
}

// noisePerStep returns ν/η.
func noisePerStep(c Constants, step float64) float64 {
	return step * c.Sigma2 / (1 - product(step, c.L))
}

// halfStep returns 1/(2L).
func halfStep(c Constants) float64 { return 0.5 / c.L }

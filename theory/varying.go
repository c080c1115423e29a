package theory

import (
	"math"
)

// A Lag bounds two root mean squares of a run on a population with memory w,
// whose data responds to p ← wp + (1−w)x.
type Lag struct {
	Decision   float64 // X, that of |x − x̄|
	Population float64 // Y, that of γβ|p − x̄|
}

// StateOneStep returns the [Lag] after one proximal stochastic gradient step of
// any size η, on a population with memory w:
//
//	Y⁺ = wY + (1−w) γβ X
//	X⁺ = √((ℓX + ηY⁺)² + η²σ²)/(1 + ηλ),   ℓ = max(1 − ηα, ηL − 1).
//
// At w = 0 and η ≤ 2/(α+L) it is [SGContraction]. It is tight, and loopcheck's.
func StateOneStep(c Constants, memory, step float64, from Lag) (Lag, error) {
	next := from.after(c, memory, step)
	return provided(next, c.Validate(), someMemory(memory), RequireNonnegative("eta", step),
		RequireNonnegative("X", from.Decision), RequireNonnegative("Y", from.Population), finite("the bound", next.Decision))
}

func (l Lag) after(c Constants, memory, step float64) Lag {
	population := product(memory, l.Population) + product((1-memory)*c.GammaBeta, l.Decision)
	mean := product(frozenFactor(c, step), l.Decision) + product(step, population)
	return Lag{math.Sqrt(square(mean)+product(step, step*c.Sigma2)) / (1 + product(step, c.Lambda)), population}
}

// frozenFactor returns ℓ, the Lipschitz constant of a gradient step on fixed data.
// It is NaN for a step below 0.
func frozenFactor(c Constants, step float64) float64 {
	if !(step >= 0) {
		return math.NaN()
	}
	return max(1-product(step, c.Alpha), product(step, c.L)-1)
}

func someMemory(w float64) error { return Require(0 <= w && w < 1, "0 <= memory < 1", Is("memory", w)) }

// stepByStep bounds E d(x_t) by [StateOneStep], for any steps that are fixed in
// advance. Without memory or a ridge, the steps η_t = 1/(h(t + k₀)) with
// h = α − γβ and k₀ ≥ (α+L)/(2h) − 1 make it the bound of greedy deployment,
//
//	(k₀² d(x₀) + tσ²/h²)/(t + k₀)²,
//
// which is after Mendler-Dünner et al.
func stepByStep(s Setting) (Curve, error) {
	distance := math.Sqrt(s.Start.Distance2)
	first := Lag{distance, s.GammaBeta * distance}
	_, err := StateOneStep(s.Constants, s.Memory, s.stepAt(1), first)
	lag := recurrence(first, func(l Lag, t int) Lag { return l.after(s.Constants, s.Memory, s.stepAt(t)) })
	return provided[Curve](func(t int) float64 { return finiteOrNaN(square(lag(t).Decision)) }, UniqueEquilibrium(s.Constants), err)
}

// lazyDeployment bounds E d(u_t) where each deployment u is followed by
// stochastic gradient steps of any sizes on samples from D(u):
//
//	√(E d(u⁺)) ≤ q √(E d(u)) + √v.
//
// Without noise the steps would end within q|u − x̄| of x̄, and the noise adds the
// mean square v. For K steps η_j = 1/(α(j + j₀)), with j₀ ≥ (κ−1)/2 and no ridge,
//
//	q = ρ + (1−ρ) j₀/(K + j₀),   v = Kσ²/(α(K + j₀))².
//
// It is after Mendler-Dünner et al.
func lazyDeployment(s Setting) (Curve, error) {
	distance := recurrence(math.Sqrt(s.Start.Distance2), func(before float64, t int) float64 {
		q, v := 1.0, 0.0
		for step := range s.Within(t) {
			factor, shrink := frozenFactor(s.Constants, step), 1+product(step, s.Lambda)
			q = (product(factor, q) + product(step, s.GammaBeta)) / shrink
			v = (product(square(factor), v) + product(step, step*s.Sigma2)) / square(shrink)
		}
		return product(q, before) + math.Sqrt(v)
	})
	return provided[Curve](func(t int) float64 { return finiteOrNaN(square(distance(t))) },
		UniqueEquilibrium(s.Constants), RequireNonnegative("dist2_0", s.Start.Distance2))
}

// retrainingWithMemory bounds d(x_t) for t ≥ 1, with ρ = γβ/(α+λ) < 1, by
//
//	(ρ (w + (1−w)ρ)ᵗ⁻¹)² d(x₀).
//
// It is tight, and after Brown et al. and Ray et al.
func retrainingWithMemory(s Setting, t int) (float64, error) {
	rho, err := RetrainingFactor(s.Constants)
	distance := math.Sqrt(s.Start.Distance2)
	if t > 0 {
		distance, t = rho*distance, t-1
	}
	return squared(geometric(s.Memory+product(1-s.Memory, rho), distance, t, err, UniqueEquilibrium(s.Constants), someMemory(s.Memory)))
}

// gradientWithMemory bounds E d(x_t) at a constant step η ≤ 2/(α+L), for ρ < 1, by
//
//	(η √(σ²/(1 − q²)) + (1−c)ᵗ |x₀ − x̄|)²,
//
// where q = 1 − η(α − γβ) and c = (1−w)(1−q)/(1 − w(1 − ηα)). Each term is tight
// at w = 0. It is loopcheck's.
func gradientWithMemory(s Setting, t int) (float64, error) {
	_, err := SGContraction(s.Constants, s.Step)
	margin := product(s.Step, s.Alpha-s.GammaBeta) // 1 − q
	contraction := (1 - s.Memory) * margin / (1 - s.Memory + product(s.Memory, s.Step*s.Alpha))
	floor := product(s.Step, math.Sqrt(s.Sigma2/(margin*(2-margin))))
	return result("the bound", square(floor+product(remaining(min(contraction, 1)*(1-0x1p-50), t), math.Sqrt(s.Start.Distance2))),
		err, rhoBelow(s.Constants, 1, "rho < 1"), someMemory(s.Memory))
}

// recurrence returns the sequence with the given term 0. It remembers the last
// term that it gave, so that reading all of them in order takes linear time.
func recurrence[T any](first T, next func(before T, t int) T) func(t int) T {
	at, term := 0, first
	return func(t int) T {
		if t < at {
			at, term = 0, first
		}
		for at < t {
			at++
			term = next(term, at)
		}
		return term
	}
}

func finiteOrNaN(v float64) float64 {
	if math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}

func (s Setting) stepAt(t int) float64 {
	if s.Steps == nil {
		return s.Step
	}
	return s.Steps(t)
}

package stochastic

import (
	"context"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

const gradientUpdate = "x⁺ = prox_{ηr}(x − η∇ℓ(x,z)), z ~ D(x)"

var sgContraction = statement[scenario]{
	Info: check.Info{
		ID:         "sg-contraction",
		Title:      "a stochastic gradient step contracts up to its noise",
		Statement:  "(1 + ηλ)² E|x⁺ − x̄|² ≤ (1 − η(α − γβ))² |x − x̄|² + η²σ²\n" + gradientUpdate,
		Hypotheses: noisy("η ≤ 2/(α + L)"),
		Source:     talk("proof sketch for proximal stochastic gradient"),
		Note: "The talk prints the rate to first order in η. " + finiteSums +
			" Where γβ < α + λ, the inequality is also followed along a run. " + exactRuns,
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{oneStep, distance, noiseFloor},
	},
	family: func(d *check.Draw) scenario {
		space := finiteSpace
		if d.Bool("linear") {
			space.Families, space.Regularizers = linearSpace.Families, linearSpace.Regularizers
		}
		s := drawIn(d, space, check.Pick(d, "limit on rho", contractive, strongFeedback))
		c := s.Constants()
		s.Step, s.Steps = d.Log("eta", shortestStep/c.L, 2/(c.Alpha+c.L)), 2*rounds
		return s
	},
	prepare: using(sim.SG{}),
	entries: []string{"sg-contraction"},
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.SGContraction(t.Constants, t.Step)
		if err == nil {
			err = t.checkProgress(p, progress, sim.State{X: t.Start})
		}
		if err != nil || theory.UniqueEquilibrium(t.Constants) != nil {
			return err
		}
		return checkGuarantee(p, t)
	},
	faults: []fault{noFeedback, noNoise, faintNoise, staleSample, skippedProx, responseTwice},
}

var sgOneStep = statement[scenario]{
	Info: check.Info{
		ID:    "sg-one-step",
		Title: "a stochastic gradient step makes progress on the gap",
		Statement: "2η E gap(x⁺) + E|x⁺ − x̄|² ≤ (1 − ηα(1 − 2ρ)) |x − x̄|² + η²σ²/(1 − ηL) + η³γβσ²\n" +
			gradientUpdate,
		Hypotheses: noisy("ρ ≤ 1", shortStep),
		Source:     talk("lemma on one-step progress"),
		Note:       "The talk prints O(η²) for the last two terms. " + finiteSums,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		s := drawIn(d, finiteSpace, gen.Below(1))
		s.drawStep(d, shortestStep, belowFullStep)
		return s
	},
	prepare: using(sim.SG{}),
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.SGOneStep(t.Constants, t.Step)
		if err != nil {
			return err
		}
		return t.checkProgress(p, progress, sim.State{X: t.Start})
	},
	faults: []fault{noFeedback, noNoise, skippedProx},
}

var sgDistanceRate = statement[scenario]{
	Info: check.Info{
		ID:    "sg-distance-rate",
		Title: "stochastic gradient reaches any mean squared distance",
		Statement: "(1 + (λ + h)η) E|x⁺ − x̄|² ≤ (1 − (α − γβ)η) |x − x̄|² + η²σ²/(1 − ηL)\n" +
			"E|x_t − x̄|² ≤ (1 − c)^t W_0 + ησ²/(2h(1 − ηL)), where c = 2hη/(1 + (λ + h)η) and W_0 = |x_0 − x̄|²\n" +
			"E|x − x̄|² ≤ ε after N(ε) ≤ (L + a)Λ/h + 5.55σ²/(h²ε) + (K + 1)(1 + 1.39a/h) samples, at η_k = 2^{−k}/(2L)",
		Hypotheses: noisy("h = a − γβ > 0, where a = α + λ; at λ = 0 that is ρ < 1", shortStep, scheduleIs),
		Source:     talk("theorem on proximal stochastic gradient"),
		Note:       modelDistanceRate.Note,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep, noiseFloor},
	},
	family:  distanceRegime.only(gradientModel).draw,
	prepare: onlyGradientModel,
	entries: []string{"sg-distance-rate"},
	check:   checkDistanceRate,
	faults:  []fault{noNoise, staleSample, skippedProx, shortStages},
}

var sgGapRate = statement[scenario]{
	Info: check.Info{
		ID:    "sg-gap-rate",
		Title: "averaged stochastic gradient reaches any gap",
		Statement: "E W⁺ ≤ (1 − c) W + cF, where W = gap(x̂) + g|x − x̄|²/2 and x̂⁺ = (1 − c) x̂ + c x⁺\n" +
			"E gap(x̂_t) ≤ (1 − c)^t W_0 + F, where c = gη/(1 + (λ − γβ)η) and F = ησ²/(2(1 − ηL))\n" +
			"E gap(x̂) ≤ ε after N(ε) ≤ (2L + a)Λ/g + 11.1σ²/(gε) + (K + 1)(1 + 1.39a/g) samples, at η_k = 2^{−k}/(2L)",
		Hypotheses: noisy("g = a − 2γβ > 0, where a = α + λ; at λ = 0 that is ρ < 1/2", shortStep, scheduleIs),
		Source:     talk("theorem on proximal stochastic gradient"),
		Note:       modelGapRate.Note,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family:  gapRegime.only(gradientModel).drawWithAverage,
	prepare: onlyGradientModel,
	entries: []string{"sg-gap-rate"},
	check:   checkGapRate,
	faults:  []fault{noNoise, slowAverage, longStages},
}

func (r regime) only(m model) regime {
	r.models = []model{m}
	return r
}

// A race is stochastic gradient on ℓ = α(x−z)²/2 with z of mean ρx. Its steps are
// Pace times the best ones or, if Constant, Pace times the best first one.
type race struct {
	Alpha    float64 `json:"alpha"`
	Rho      float64 `json:"rho"`
	Sigma2   float64 `json:"sigma2"`
	Distance float64 `json:"distance"`
	Pace     float64 `json:"pace"`
	Constant bool    `json:"constant"`
}

func (r race) pose() scenario {
	s := scenario{Steps: 3 * rounds, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 1,
		Scalars: gen.Scalars{Alpha: r.Alpha, Kappa: 1, Rho: r.Rho, Sigma2: r.Sigma2, Distance: r.Distance},
	}}
	// The best steps are 1/(h(t + 1) + σ²/(h d₀)).
	h := r.Alpha * (1 - r.Rho)
	best := sim.Decaying{Scale: r.Pace / h, Offset: 1 + r.Sigma2/(h*h*r.Distance*r.Distance)}
	if s.schedule = best; r.Constant {
		s.schedule = sim.Constant(best.From(0).Step)
	}
	return s
}

var sgLowerBound = statement[race]{
	Info: check.Info{
		ID:        "sg-lower-bound",
		Title:     "no schedule lets stochastic gradient beat σ²/(α²(1 − ρ)² t)",
		Statement: "1/E|x_t − x̄|² ≤ 1/|x_0 − x̄|² + t α² (1 − ρ)²/σ²",
		Hypotheses: []string{
			"ℓ = α(x − z)²/2 and r = 0", "z has mean μ + ρx", "the gradient's variance is exactly σ² > 0", "the steps do not depend on the samples",
		},
		Source: talk("theorem on proximal stochastic gradient"),
		Note: "So the printed σ²/(α²ε) hides a factor 1/(1 − ρ)², and the noise term of sg-distance-rate is within 5.55 times the best. " +
			"The moment recursion runs the best steps, multiples of them, and constant steps.",
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{"least distance"},
	},
	family: func(d *check.Draw) race {
		r := race{Alpha: d.Log("alpha", 1e-3, 1e3), Rho: d.Range("rho", 0, 0.999), Distance: d.Log("distance", 1e-3, 1e3)}
		signal := r.Alpha * (1 - r.Rho) * r.Distance
		r.Sigma2 = d.Log("sigma2", 1e-3*signal*signal, 10*signal*signal)
		r.Pace, r.Constant = d.Log("pace", 0.1, 2), d.Bool("constant")
		return r
	},
	check: func(p *check.Pass, t *trial) error {
		start := t.Distance2(t.Start)
		result, err := exact.Simulate(context.Background(), t.Run(t.method, t.schedule, t.Steps))
		if err != nil {
			return err
		}
		for _, point := range result.Points {
			least, err := theory.SGLowerBound(t.Constants, start, point.T)
			if err != nil {
				return err
			}
			b := p.Bound("least distance", t.Distance2Floor(point.Dist2)).Lower()
			if least > start/2 { // near the start, any schedule looks like the best
				b.Identity(float64(point.T), least, point.Dist2)
			} else {
				b.AtMost(float64(point.T), least, point.Dist2)
			}
		}
		return nil
	},
	faults: []fault{lowVariance},
}

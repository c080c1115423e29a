package stochastic

import (
	"cmp"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	modelUpdate  = "x⁺ = argmin_y model(y) + r(y) + |y − x|²/(2η), z ~ D(x)"
	scheduleIs   = "Λ = ln⁺(2W_0/ε), and K + 1 is the number of stages; see staged-schedule"
	orderPrinted = "The talk prints the order of N(ε); the constants and the schedule are loopcheck's. "
	byInduction  = "The one-step inequality, which implies the rate by induction, is a finite sum on all four families. "
)

var modelOneStep = statement[scenario]{
	Info: check.Info{
		ID:    "model-one-step",
		Title: "a model-based step makes progress on the deployed objective",
		Statement: "2η E[φ_x(x⁺) − φ_x(y)] + (1 + α_1 η) E|x⁺ − y|² ≤ (1 − α_2 η) |x − y|² + η²σ²/(1 − ηL)\n" +
			modelUpdate,
		Hypotheses: noisy(anyModel, shortStep, "y is any point of dom r"),
		Source:     talk("lemma on one-step progress of model-based algorithms"),
		Note:       "The talk prints O(η²) for the last term. " + finiteSums,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		s := anyStep(d)
		s.Other = s.offset(d, "other")
		return s
	},
	check: func(p *check.Pass, t *trial) error {
		x, y := t.Start, t.Point(t.Other)
		progress, errBound := theory.ModelOneStep(t.Constants, t.curvature, t.Step)
		outcomes, errStep := t.outcomes(sim.State{X: x})
		difference, errDifference := t.Problem.Difference()
		if err := cmp.Or(errBound, errStep, errDifference); err != nil {
			return err
		}
		toY := func(x []float64) float64 { return separation(x, y) * separation(x, y) }
		t.compareProgress(p, progress, theory.Transition{
			Gap:     sim.Expect(outcomes, func(s sim.State) float64 { return difference(s.X, y, x) }),
			Next:    sim.Expect(outcomes, func(s sim.State) float64 { return toY(s.X) }),
			Current: toY(x),
		})
		return nil
	},
	faults: []fault{curvedClipping, noNoise},
}

var modelOneStepEquilibrium = statement[scenario]{
	Info: check.Info{
		ID:    "model-one-step-equilibrium",
		Title: "a model-based step makes progress on the equilibrium's objective",
		Statement: "2η E gap(x⁺) + (1 + (α_1 − γβ)η) E|x⁺ − x̄|² ≤ (1 − (α_2 − γβ)η) |x − x̄|² + η²σ²/(1 − ηL)\n" +
			modelUpdate,
		Hypotheses: noisy(anyModel, shortStep),
		Source:     talk("proof sketch for model-based algorithms"),
		Note:       "The talk prints O(η²) for the last term, and y where x̄ is meant. " + finiteSums,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family: anyStep,
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.ModelOneStepEquilibrium(t.Constants, t.curvature, t.Step)
		if err != nil {
			return err
		}
		return t.checkProgress(p, progress, sim.State{X: t.Start})
	},
	faults: []fault{noFeedback, curvedClipping, skippedProx},
}

var (
	exactSpaces     = []gen.Space{linearSpace, finiteSpace, noiselessSpace}
	distanceRegime  = regime{spaces: exactSpaces, share: 1, models: allModels, firstStage: firstDistanceStage}
	gapRegime       = regime{spaces: exactSpaces, share: 0.5, models: allModels, firstStage: firstGapStage}
	distanceSampled = distanceRegime.withSampling().draw
	gapSampled      = gapRegime.withSampling().drawWithAverage
)

var modelDistanceRate = statement[scenario]{
	Info: check.Info{
		ID:    "model-distance-rate",
		Title: "model-based methods reach any mean squared distance",
		Statement: "(1 + (α_1 + h)η) E|x⁺ − x̄|² ≤ (1 − (α_2 − γβ)η) |x − x̄|² + η²σ²/(1 − ηL)\n" +
			"E|x_t − x̄|² ≤ (1 − c)^t W_0 + ησ²/(2h(1 − ηL)), where c = 2hη/(1 + (α_1 + h)η) and W_0 = |x_0 − x̄|²\n" +
			"E|x − x̄|² ≤ ε after N(ε) ≤ (L + a)Λ/h + 5.55σ²/(h²ε) + (K + 1)(1 + 1.39a/h) samples, at η_k = 2^{−k}/(2L)",
		Hypotheses: noisy(anyModel, "h = a − γβ > 0, where a = α_1 + α_2", shortStep, scheduleIs),
		Source:     talk("theorem on model-based algorithms"),
		Note:       orderPrinted + "The talk leaves out the expectation, which Gaussian noise makes necessary. " + byInduction + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep, noiseFloor},
	},
	family:  distanceRegime.draw,
	entries: []string{"sg-distance-rate", "model-distance-rate"},
	check:   checkDistanceRate,
	faults:  []fault{noFeedback, curvedClipping, shortStages, longStages},
}

func checkDistanceRate(p *check.Pass, t *trial) error {
	progress, err := theory.ModelDistanceStep(t.Constants, t.curvature, t.Step)
	if err == nil && t.finiteSupport() && !t.sampling {
		err = t.checkProgress(p, progress, sim.State{X: t.Start})
	}
	if err != nil {
		return err
	}
	return checkGuarantee(p, t)
}

var modelGapRate = statement[scenario]{
	Info: check.Info{
		ID:    "model-gap-rate",
		Title: "the average of a model-based method reaches any gap",
		Statement: "E W⁺ ≤ (1 − c) W + cF, where W = gap(x̂) + g|x − x̄|²/2 and x̂⁺ = (1 − c) x̂ + c x⁺\n" +
			"E gap(x̂_t) ≤ (1 − c)^t W_0 + F, where c = gη/(1 + (α_1 − γβ)η) and F = ησ²/(2(1 − ηL))\n" +
			"E gap(x̂) ≤ ε after N(ε) ≤ (2L + a)Λ/g + 11.1σ²/(gε) + (K + 1)(1 + 1.39a/g) samples, at η_k = 2^{−k}/(2L)",
		Hypotheses: noisy(anyModel, "g = a − 2γβ > 0, where a = α_1 + α_2", shortStep, scheduleIs),
		Source:     talk("theorem on model-based algorithms"),
		Note:       orderPrinted + byInduction + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family:  gapRegime.drawWithAverage,
	entries: []string{"sg-gap-rate", "model-gap-rate"},
	check:   checkGapRate,
	faults:  []fault{noFeedback, slowAverage, shortStages},
}

// drawWithAverage also draws the x̂ that one step starts from.
func (r regime) drawWithAverage(d *check.Draw) scenario {
	s := r.draw(d)
	s.Other = s.offset(d, "average")
	return s
}

func checkGapRate(p *check.Pass, t *trial) error {
	progress, err := theory.ModelGapStep(t.Constants, t.curvature, t.Step)
	if err == nil && t.finiteSupport() && !t.sampling {
		averaged := *t
		averaged.method = t.reporting(nil)
		err = averaged.checkPotential(p, progress, sim.State{X: t.Start, Average: t.Point(t.Other)})
	}
	if err != nil {
		return err
	}
	return checkGuarantee(p, t)
}

var clippedInactive = statement[scenario]{
	Info: check.Info{
		ID:         "clipped-inactive",
		Title:      "at short steps the clipped model is stochastic gradient",
		Statement:  "⟨∇ℓ(x,z), x − x⁺⟩ ≤ ℓ(x,z) for the gradient step x⁺, so the clipped step equals it",
		Hypotheses: []string{"ℓ(·,z) ≥ 0 is convex and L-smooth", "r is zero or an indicator", "η ≤ 1/(2L)"},
		Source:     talk("remark that rates for clipped gradient follow"),
		Note: "Without a ridge the clipped model has α₁ + α₂ = 0, so the model-based rates say nothing. " +
			"This gives it the rates of stochastic gradient instead. It is checked for every outcome of a step.",
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{"decrease"},
	},
	family: func(d *check.Draw) scenario {
		space := finiteSpace
		space.Regularizers, space.Lookahead = []gen.Terms{0, gen.Box, gen.Ball}, true
		s := drawIn(d, space, strongFeedback)
		s.drawStep(d, shortestStep, 0.5)
		return s
	},
	prepare: using(sim.Clipped{}),
	entries: []string{"clipped-inactive"},
	check: func(p *check.Pass, t *trial) error {
		clipped, errClipped := t.outcomes(sim.State{X: t.Start})
		plain, errPlain := sim.Outcomes(t.Problem, sim.SG{}, sim.State{X: t.Start}, t.Step)
		if err := cmp.Or(t.setting().ClipInactive(), errClipped, errPlain); err != nil {
			return err
		}
		g := make([]float64, t.Dim)
		for k, outcome := range plain {
			t.Problem.Loss.Gradient(g, t.Start, outcome.Sample)
			decrease, size := 0.0, 0.0
			for i, slope := range g {
				decrease += slope * (t.Start[i] - outcome.X[i])
				size += max(slope, -slope)
			}
			p.Bound("decrease", size*t.DistanceFloor()).AtMost(check.NoStep, decrease, t.Problem.Loss.Value(t.Start, outcome.Sample))
			p.Bound("same step", t.DistanceFloor()).Equal(check.NoStep, separation(clipped[k].X, outcome.X), 0)
		}
		return nil
	},
	faults: []fault{longerStep},
}

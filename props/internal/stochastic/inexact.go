package stochastic

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	inexactSource = "theorem on inexact repeated minimization"
	inexactOrder  = "The talk prints the order of the deployments, log(1/ε)/(1 − ρ); the constants and the schedule are loopcheck's. "
)

var irmOneStep = statement[scenario]{
	Info: check.Info{
		ID:    "irm-one-step",
		Title: "a step on an earlier deployment's data still makes progress",
		Statement: "2η E gap(x⁺) + (1 + (α_1 − γβ)η) E|x⁺ − x̄|² ≤ (1 − α_2 η) |x − x̄|² + γβη |u − x̄|² + η²σ²/(1 − ηL)\n" +
			"x⁺ = argmin_y model(y) + r(y) + |y − x|²/(2η), z ~ D(u)",
		Hypotheses: noisy(anyModel, shortStep),
		Source:     talk(inexactSource),
		Note:       finiteSums,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		s := anyStep(d)
		s.Deployed = s.offset(d, "deployed")
		return s
	},
	prepare: deploying,
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.InexactOneStep(t.Constants, t.curvature, t.Step)
		if err != nil {
			return err
		}
		return t.checkProgress(p, progress, sim.State{X: t.Start, Deployed: t.Point(t.Deployed)})
	},
	faults: []fault{noFeedback, curvedClipping, responseTwice},
}

func deploying(t *trial) error {
	t.method = sim.Inexact{Inner: t.method, Steps: t.Inner}
	return nil
}

var (
	inexactDistanceRegime = regime{spaces: runSpaces, share: 1, models: allModels, firstStage: firstDistanceStage, inexact: true}
	inexactGapRegime      = regime{spaces: runSpaces, share: 1, models: allModels, firstStage: firstInexactGapStage, planOnly: true}

	inexactAcceleratedRegime = regime{
		spaces: []gen.Space{linearSpace, {Families: unconstrainedFamilies, Noises: finiteNoises}, noiselessSpace},
		share:  1 / math.Sqrt2, firstStage: firstInexactAcceleratedStage, inexact: true,
	}

	inexactDistanceSampled    = inexactDistanceRegime.withSampling().draw
	inexactGapSampled         = inexactGapRegime.withSampling().draw
	inexactAcceleratedSampled = inexactAcceleratedRegime.withSampling().draw
)

var irmDistanceRate = statement[scenario]{
	Info: check.Info{
		ID:    "irm-distance-rate",
		Title: "logarithmically many deployments reach any mean squared distance",
		Statement: "E|x − x̄|² ≤ (1 − c)^t |x_0 − x̄|² + ησ²/(2h(1 − ηL)) after t deployments of J steps\n" +
			"c = (1 − s^J) 2h/(a + h), where s = (1 − α_2 η)/(1 + (α_1 + h)η)\n" +
			"E|x − x̄|² ≤ ε at η_k = 2^{−k}/(2L) and J_k = ⌈1/(1 − s_k)⌉, after\n" +
			"deployments ≤ M = 1.6(a/h)(Λ + 1.39K) + K + 1\n" +
			"samples ≤ (1.6Λ + 1)L/h + 13σ²/(h²ε) + 2M",
		Hypotheses: noisy(anyModel, "h = a − γβ > 0, where a = α_1 + α_2", shortStep, "the current iterate is deployed", scheduleIs),
		Source:     talk(inexactSource),
		Note:       inexactOrder + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{noiseFloor},
	},
	family:  inexactDistanceRegime.draw,
	prepare: deploying,
	entries: []string{"irm-distance-rate"},
	check:   checkGuarantee,
	faults:  []fault{noFeedback, oneInnerStep, eagerDeployment, longStages},
}

var irmGapRate = statement[scenario]{
	Info: check.Info{
		ID:    "irm-gap-rate",
		Title: "one more deployment turns a small distance into a small gap",
		Statement: "E gap(mean(x_1, …, x_J)) ≤ ε\n" +
			"for J = ⌈1/(aη)⌉ steps of η = min(1/(2L), ε/(2σ²)) on samples from D(u)\n" +
			"in all, at most 1 deployment and J samples beyond the bounds of irm-distance-rate for ε/(2a)",
		Hypotheses: noisy(anyModel, "h = a − γβ > 0, where a = α_1 + α_2", "E|u − x̄|² ≤ ε/(2a), by the schedule of irm-distance-rate"),
		Source:     talk(inexactSource),
		Note:       inexactOrder + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Exact,
	},
	family:  inexactGapRegime.draw,
	prepare: deploying,
	entries: []string{"irm-gap-rate"},
	check:   checkGuarantee,
	faults:  []fault{wholeRunAverage, oneInnerStep, eagerDeployment},
}

var irmAcceleratedRate = statement[scenario]{
	Info: check.Info{
		ID:    "irm-asg-rate",
		Title: "an accelerated inner solver needs logarithmically many deployments",
		Statement: "(1 − q/2) E W⁺ ≤ (1 − q) W + qρ² α|u − x̄|² + ησ², where W = gap(x) + α|v − x̄|²/2\n" +
			"E gap(x) ≤ (1 − c)^t W_0 + 2σ² √(η/α)/b after t deployments of J steps, where c = b(1 − ((1 − q)/(1 − q/2))^J)\n" +
			"E gap(x) ≤ ε at η_k = 4^{−k}/L and J_k = ⌈2/q_k⌉, after\n" +
			"deployments ≤ M = 1.6(Λ + 1.39K)/b + K + 1\n" +
			"samples ≤ (3.2Λ/b + 2)√κ + 103σ²/(αb²ε) + M",
		Hypotheses: noisy("b = 1 − 2ρ² > 0", "η ≤ 1/L and q = √(ηα)", "u = (x + v)/2 is deployed", scheduleIs),
		Source:     talk(inexactSource),
		Note: inexactOrder + "The talk states ρ < 1; from 1/√2 on, and for online inner solvers, loopcheck has verified nothing. " +
			"The one-step inequality is a finite sum on the three families whose constants hold everywhere, " +
			"and is tight as κ → ∞ with the noise in the stiffest direction. " + exactRuns,
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		s := inexactAcceleratedRegime.draw(d)
		s.drawMomentum(d)
		s.Deployed = s.offset(d, "deployed")
		return s
	},
	// The step is tight at the equilibrium, with η = 1/L and noise in the stiffest direction.
	worked: []scenario{{Step: 1e-4, Steps: 1, Inner: 1, Target: 1, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 2, Noise: gen.Rademacher, Spread: []float64{0, 1},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1e4, Sigma2: 1},
	}}},
	prepare: func(t *trial) error {
		return cmp.Or(using(sim.Inexact{Inner: sim.ASG{Modulus: t.Alpha}, Steps: t.Inner})(t),
			theory.Require(t.Family != gen.Logistic, "constants that hold everywhere, which the logistic family lacks"))
	},
	entries: []string{"irm-asg-rate"},
	check: func(p *check.Pass, t *trial) error {
		progress, err := theory.InexactAcceleratedOneStep(t.Constants, t.Step)
		if err == nil && t.finiteSupport() && !t.sampling {
			err = t.checkPotential(p, progress, sim.State{X: t.Start, V: t.anywhere(t.Other), Deployed: t.anywhere(t.Deployed)})
		}
		if err != nil {
			return err
		}
		return checkGuarantee(p, t)
	},
	faults: []fault{noFeedback, wrongMomentum, oneInnerStep, eagerDeployment},
}

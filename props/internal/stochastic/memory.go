package stochastic

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

var stateOneStep = statement[scenario]{
	Info: check.Info{
		ID:    "state-one-step",
		Title: "a step contracts both the decision's error and the population's lag",
		Statement: "E|x⁺ − x̄|² ≤ ((ℓ|x − x̄| + ηY⁺)² + η²σ²)/(1 + ηλ)², where ℓ = max(1 − ηα, ηL − 1)\n" +
			"Y⁺ = γβ(w|p − x̄| + (1 − w)|x − x̄|)\n" +
			"x⁺ = prox_{ηr}(x − η∇ℓ(x,z)), z ~ D(p⁺), p⁺ = wp + (1 − w)x",
		Hypotheses: noisy("the population has the memory w, with 0 ≤ w < 1", "η > 0"),
		Source:     "loopcheck",
		Note: "By Minkowski's inequality the same holds of root mean squares, which is how the commands bound a run " +
			"with memory, or with a step that varies; guarantee-table checks those runs. " + finiteSums,
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{oneStep},
	},
	family: func(d *check.Draw) scenario {
		s := drawIn(d, finiteSpace, strongFeedback)
		s.drawStep(d, shortestStep, 3)
		s.Memory, s.Deployed = d.Range("memory", 0, 0.99), s.offset(d, "lagged")
		return s
	},
	prepare: using(sim.Inexact{Inner: sim.SG{}, Steps: 1}), // which samples where it is told
	check: func(p *check.Pass, t *trial) error {
		x, lagged := t.Start, t.Point(t.Deployed)
		from := theory.Lag{Decision: separation(x, t.Equilibrium), Population: t.Constants.GammaBeta * separation(lagged, t.Equilibrium)}
		setting := theory.Setting{Facts: theory.Facts{Memory: t.Memory}}
		if t.misinform != nil {
			t.misinform(&setting)
		}
		bound, errBound := theory.StateOneStep(t.Constants, setting.Memory, t.Step, from)

		floats.Scale(t.Memory, lagged)
		floats.AddScaled(lagged, 1-t.Memory, x)
		t.Problem.Memory = 0 // the state carries it
		outcomes, errStep := t.outcomes(sim.State{X: x, Deployed: lagged})
		if err := cmp.Or(errBound, errStep); err != nil {
			return err
		}
		next, limit := sim.Expect(outcomes, func(s sim.State) float64 { return t.Distance2(s.X) }), bound.Decision*bound.Decision
		shared := unmoved(1, 1-2*t.Step*(t.Alpha+t.Ridge), next, t.Distance2(x))
		p.Bound(oneStep, 2*t.Distance2Floor(next+limit)).AtMost(check.NoStep, next-shared, limit-shared)
		return nil
	},
	faults: []fault{noFeedback, noNoise, memoryIgnored, responseTwice},
}

// Package scaling holds the claims about how sample counts grow with the
// condition number, the accuracy and the strength of the feedback.
//
// Each claim varies one parameter of a workload of package bench, takes the exact
// count at each value, and fits a law by least squares.
package scaling

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const talk = "Drusvyatskiy and Xiao (2020 talk), "

// Claims returns this package's claims.
func Claims() []check.Checker {
	return []check.Checker{conditioning(), acceleration(), accuracy(), feedback(), deployments()}
}

var kappas = axis{[]float64{100, 400, 1600, 6400, 25600}, func(w *bench.Workload, kappa float64) { w.Kappa = kappa }}

// noiseless lists workloads on which the condition number decides the count.
func noiseless(method string, rhos ...float64) (bases []bench.Workload) {
	for _, rho := range rhos {
		for _, epsilon := range []float64{1e-3, 1e-6, 1e-9} {
			bases = append(bases, bench.Workload{Method: method, Kappa: 100, Rho: rho, Epsilon: epsilon})
		}
	}
	return bases
}

// noisy lists workloads on which the noise decides the count.
func noisy(rho float64, methods ...string) (bases []bench.Workload) {
	for _, method := range methods {
		bases = append(bases,
			bench.Workload{Method: method, Kappa: 1, Rho: rho, Sigma: 1, Epsilon: 1e-4},
			bench.Workload{Method: method, Kappa: 10, Rho: rho, Sigma: 3, Epsilon: 1e-4})
	}
	return bases
}

func conditioning() check.Checker {
	return powerLaw(kappas, 1).claim(check.Info{
		ID:         "scaling-sg-kappa",
		Title:      "the samples of stochastic gradient grow like the condition number",
		Statement:  "samples ∝ κ",
		Hypotheses: []string{"σ = 0", "100 ≤ κ ≤ 25,600"},
		Source:     talk + "proximal stochastic gradient",
	}, noiseless("sg", 0, 0.3, 0.9),
		fault{"short-step", "the step is divided by (κ/100)^(1/4)", func(w bench.Workload, e *bench.Experiment) {
			editStages(e, func(_ int, s *theory.Stage) { s.Step /= math.Sqrt(math.Sqrt(w.Kappa / kappas.values[0])) })
		}})
}

func acceleration() check.Checker {
	return powerLaw(kappas, 0.5).claim(check.Info{
		ID:         "scaling-asg-kappa",
		Title:      "the samples of accelerated stochastic gradient grow like the root of the condition number",
		Statement:  "samples ∝ √κ",
		Hypotheses: []string{"σ = 0", "ρ < 2/5", "100 ≤ κ ≤ 25,600"},
		Source:     talk + "accelerated stochastic gradient",
	}, noiseless("asg", 0, 0.2, 0.39),
		fault{"no-momentum", "the momentum is dropped", func(_ bench.Workload, e *bench.Experiment) { e.Run.Method = sim.SG{} }})
}

func accuracy() check.Checker {
	// Stages come in powers of two, so other ratios would sample a sawtooth.
	inverses := axis{[]float64{0x1p12, 0x1p15, 0x1p18, 0x1p21, 0x1p24}, func(w *bench.Workload, v float64) { w.Epsilon = 1 / v }}
	return powerLaw(inverses, 1).claim(check.Info{
		ID:         "scaling-noise-accuracy",
		Title:      "under noise, samples grow like the inverse of the accuracy",
		Statement:  "samples ∝ 1/ε",
		Hypotheses: []string{"σ ≥ 1", "2^{−24} ≤ ε ≤ 2^{−12}"},
		Source:     talk + "the term in σ²/ε",
	}, noisy(0.3, "sg", "stochastic-prox-point", "asg", "inexact-rm"),
		fault{"long-stages", "stage k is 1.2ᵏ times too long", func(_ bench.Workload, e *bench.Experiment) {
			editStages(e, func(k int, s *theory.Stage) { s.Deployments = int(float64(s.Deployments) * math.Pow(1.2, float64(k))) })
		}},
		noNoise)
}

func feedback() check.Checker {
	margins := axis{[]float64{2, 4, 8, 16, 32}, func(w *bench.Workload, v float64) { w.Rho = 1 - 1/v }}
	return powerLaw(margins, 2).claim(check.Info{
		ID:         "scaling-noise-feedback",
		Title:      "under noise, samples grow like the inverse square of the margin 1 − ρ",
		Statement:  "samples ∝ 1/(1 − ρ)²",
		Hypotheses: []string{"σ ≥ 1", "1/2 ≤ ρ ≤ 31/32"},
		Source:     "loopcheck; the talk's σ²/(α²ε) hides this factor",
	}, noisy(0.5, "sg", "stochastic-prox-point"), noNoise)
}

func deployments() check.Checker {
	logarithms := axis{[]float64{12, 17, 22, 27, 32}, func(w *bench.Workload, v float64) { w.Epsilon = math.Exp2(-v) }}
	return linearLaw(logarithms).claim(check.Info{
		ID:         "scaling-deployments",
		Title:      "inexact repeated minimization deploys only logarithmically often",
		Statement:  "deployments = a log(1/ε) + b",
		Hypotheses: []string{"σ ≥ 1", "2^{−32} ≤ ε ≤ 2^{−12}"},
		Source:     talk + "inexact repeated minimization",
	}, slices.Concat(noisy(0.1, "inexact-rm"), noisy(0.5, "inexact-rm"), noisy(0.9, "inexact-rm")),
		fault{"eager", "every sample is followed by a deployment", func(_ bench.Workload, e *bench.Experiment) {
			editStages(e, func(_ int, s *theory.Stage) { s.Deployments, s.Inner = s.Samples(), 1 })
		}},
		fault{"log-squared", "stage k deploys k + 1 times as often", func(_ bench.Workload, e *bench.Experiment) {
			editStages(e, func(k int, s *theory.Stage) { s.Deployments, s.Inner = s.Deployments*(k+1), s.Inner/(k+1)+1 })
		}})
}

var noNoise = fault{"no-noise", "the data have no noise", func(_ bench.Workload, e *bench.Experiment) {
	data, _ := e.Run.Problem.Map.(sim.Location)
	data.Scale = nil
	e.Run.Problem.Map = data
}}

// editStages changes the stages of an experiment's schedule.
func editStages(e *bench.Experiment, edit func(k int, s *theory.Stage)) {
	stages, _ := e.Run.Schedule.(sim.Staged)
	for k := range stages {
		edit(k, &stages[k])
	}
	e.Run.Steps = theory.Schedule(stages).Deployments()
}

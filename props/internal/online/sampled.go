package online

import (
	"cmp"
	"context"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// replicas are few, since each needs its own solve for the regret.
const replicas = 64

var sampledReduction = &check.Claim[loop]{
	Info: check.Info{
		ID:    "online-reduction/sampled",
		Title: "the online reduction holds with continuous noise and longer runs",
		Statement: "E[(1 − 2ρ) t gap(mean(x_1, …, x_t)) + B − R_t] ≤ B\n" +
			"E gap(mean(x_1, …, x_t)) ≤ B/((1 − 2ρ) t)\n" + gapDefinition,
		Hypotheses: []string{"ρ < 1/2", "z_i ~ D(x_i)", "the domain and the noise are bounded", "R_t ≤ B surely"},
		Source:     reductionSource,
		Note: "B is the regret bound for the longest gradient that the domain and the noise allow. It makes the first " +
			"variable nonnegative, as the betting test needs. B is slack, so this claim sees only gross violations; " +
			"online-reduction is the sharp check.",
		Origin:   check.Printed,
		Evidence: check.Sampled,
	},
	Family: func(d *check.Draw) loop {
		space := gen.Space{
			Families: []gen.Family{gen.Quadratic, gen.NonQuadratic}, Noises: []gen.Noise{gen.Uniform},
			Regularizers: []gen.Terms{gen.Box, gen.Ball, gen.Box | gen.L1 | gen.Ridge},
			MaxDim:       3, MaxKappa: 4, RhoBelow: gen.Below(0.5),
		}
		return loop{
			Instance: space.Draw(d), Method: check.Pick(d, "method", "online-prox-gradient", "ftrl"),
			Rounds: int(math.Round(d.Log("rounds", 2, 100))),
		}
	},
	Run: func(p *check.Pass, l loop) error { return betOnReduction(p, l, meanDecision) },
	Faults: []check.Fault[loop]{{
		Name: "frozen-average", Kind: check.AlgorithmFault, Title: "never updates the average",
		Run: func(p *check.Pass, l loop) error {
			return betOnReduction(p, l, func(rounds []sim.Round) []float64 { return rounds[0].Decision })
		},
	}},
}

func betOnReduction(p *check.Pass, l loop, output func([]sim.Round) []float64) error {
	s, err := l.Build()
	if err := cmp.Or(err, checkRounds(l.Rounds)); err != nil {
		return err
	}
	sure, err := sureRegret(l, s)
	if err != nil {
		return err
	}
	gapBound, err := theory.OnlineReduction(s.Constants, sure, l.Rounds)
	if err != nil {
		return err
	}
	decisions, outcomes, err := record(l, s, p.Seed())
	if err != nil {
		return err
	}
	gaps, excesses, rounds := make([]float64, replicas), make([]float64, replicas), make([]sim.Round, l.Rounds)
	for k := range replicas {
		for t := range rounds {
			rounds[t] = sim.Round{Decision: decisions[t].Row(k), Outcome: outcomes[t].Row(k)}
		}
		regret, err := s.Problem.Regret(context.Background(), rounds)
		if err != nil {
			return err
		}
		gaps[k] = s.Gap(output(rounds))
		excesses[k] = gaps[k]*(sure/gapBound) + sure - regret
	}
	// B stands on both sides, so a ratio would always be near 1. With no spread,
	// MeanEqual is the test from above alone, and records none.
	p.Bound("reduction", check.Rounding(sure)).MeanEqual(float64(l.Rounds), excesses, sure, math.Inf(1))
	p.Bound("gap", check.Rounding(gapBound)).MeanAtMost(float64(l.Rounds), gaps, gapBound)
	return nil
}

// sureRegret returns a regret that no path exceeds.
func sureRegret(l loop, s *gen.Setup) (float64, error) {
	start, err := guarantee.Start(s.Problem, s.Start, s.Equilibrium)
	noiseless := s.Constants
	noiseless.Sigma2 = 0
	mean, unbounded := theory.GradientBound(noiseless, start)
	if err := cmp.Or(err, unbounded,
		theory.Require((l.Sigma2 == 0 || l.Noise == gen.Uniform) && l.Family != gen.Logistic, "uniform noise"),
		theory.Require(l.Method == "online-prox-gradient" || l.Method == "ftrl", "online-prox-gradient or ftrl"),
	); err != nil {
		return 0, err
	}
	noise := math.Sqrt(3 * float64(l.Dim) * l.Sigma2) // each uniform coordinate is at most √3
	return theory.Regret(l.Alpha, mean+noise, start.Penalty, l.Rounds)
}

// record simulates the loop. It returns the decisions and outcomes of each
// round, with a row for each replica.
func record(l loop, s *gen.Setup, seed uint64) (decisions, outcomes []dense.Matrix, err error) {
	method, err := sim.NewMethod(l.Method, s.Problem, sim.Options{Constants: &s.Constants})
	if err != nil {
		return nil, nil, err
	}
	state := sim.State{Width: replicas, X: make([]float64, l.Dim*replicas)}
	vec.Broadcast(state.X, s.Start)
	byReplica := func(block []float64) dense.Matrix {
		return dense.Matrix{Rows: l.Dim, Cols: replicas, Data: block}.Transposed()
	}
	runner, err := sim.NewRunner(s.Problem, method, &state, sim.NewStream(seed, 0))
	for err == nil && state.Steps < l.Rounds {
		decisions = append(decisions, byReplica(state.X))
		err = runner.Advance(context.Background(), &sim.Stage{Stage: theory.Stage{Step: 1}})
		outcomes = append(outcomes, byReplica(runner.Outcomes))
	}
	return decisions, outcomes, err
}

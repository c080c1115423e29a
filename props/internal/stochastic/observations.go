package stochastic

import (
	"context"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// A chase is the talk's example, started at distance 1.
type chase struct {
	Rho  float64 `json:"rho"`
	Step float64 `json:"eta"`
}

func (c chase) pose() scenario {
	constants := theory.ChasingTheMean(c.Rho)
	return scenario{Step: c.Step, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 2,
		Scalars: gen.Scalars{Alpha: constants.Alpha, Kappa: constants.Kappa(), Rho: c.Rho, Sigma2: constants.Sigma2, Distance: 1},
	}}
}

var chasingTheMean = statement[chase]{
	Info: check.Info{
		ID:    "chasing-the-mean",
		Title: "stochastic gradient settles exactly when ρ < 1",
		Statement: "ρ < 1: E|x_t|² → 4η² (1/(1 − e_1²) + 1/(1 − e_2²)), where e_1, e_2 = 1 − 2η(1 ∓ ρ)\n" +
			"ρ ≥ 1: E|x_t|² ≥ 4η² t",
		Hypotheses: []string{"ℓ = |x − z|² and r = 0", "z ~ N(ρ(x_2, x_1), I)", "η(1 + ρ) < 1"},
		Source:     talk("chasing the mean"),
		Note: "The talk observes the threshold at ρ = 1 in figures, whose values of ρ are worked cases here. " +
			"The formulas are loopcheck's, and are held against the moment recursion.",
		Origin:   check.Derived,
		Evidence: check.Exact,
	},
	family: func(d *check.Draw) chase {
		var rho float64
		if d.Bool("beyond the threshold") {
			rho = d.Range("strong rho", 1, 2)
		} else {
			rho = d.Range("rho", 0, 0.999)
		}
		return chase{rho, d.Log("eta", 1e-3, 0.999/(1+rho))}
	},
	worked: []chase{{0.25, 0.1}, {0.5, 0.1}, {0.99, 0.1}, {1, 0.1}, {1.25, 0.1}},
	prepare: func(t *trial) error {
		t.Problem = sim.ChasingTheMean(t.Rho)
		return nil
	},
	check: func(p *check.Pass, t *trial) error {
		if t.Rho >= 1 {
			return checkEscape(p, t)
		}
		limit, err := theory.ChasingTheMeanLimit(t.Rho, t.Step)
		if err != nil {
			return err
		}
		steps := 20 / min(t.Step*(1-t.Rho), 1-t.Step*(1+t.Rho)) // the start has decayed by e⁻⁸⁰
		if err := theory.Require(steps < 1e12, "a limit that is reached in 1e12 steps", theory.Is("steps", steps)); err != nil {
			return err
		}
		got, err := t.distance2After(int(steps))
		p.Bound("limit", check.Rounding(limit)*roundings(int(steps))).Equal(math.Floor(steps), got, limit)
		return err
	},
	faults: []fault{responseTwice, lowVariance},
}

// checkEscape checks that the noise in the slow mode adds up without end.
func checkEscape(p *check.Pass, t *trial) error {
	const steps = 1_000_000
	got, err := t.distance2After(steps)
	p.Bound("growth", check.Rounding(min(got, 1e200))*roundings(steps)).Lower().AtMost(steps, 4*t.Step*t.Step*steps, min(got, 1e200))
	return err
}

// distance2After returns E d(x_t) of a linear run, or +Inf if it overflows.
func (t *trial) distance2After(steps int) (float64, error) {
	run := t.Run(t.method, sim.Constant(t.Step), steps)
	run.Every = steps
	result, err := exact.Simulate(context.Background(), run)
	switch {
	case err != nil:
		return math.NaN(), err
	case result.Diverged:
		return math.Inf(1), nil
	}
	return result.Last().Dist2, nil
}

// A turning is the loss |x−z|²/2 in the plane, with the mean of z turned by an
// angle in degrees and scaled by ρ.
type turning struct {
	Rho  float64 `json:"rho"`
	Turn float64 `json:"turn"`
	Step float64 `json:"eta"`
}

func (c turning) pose() scenario {
	return scenario{Step: c.Step, Steps: 1, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 2, Turns: []float64{c.Turn},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Rho: c.Rho, Distance: 1},
	}}
}

var proxPointStability = statement[turning]{
	Info: check.Info{
		ID:         "prox-point-stability",
		Title:      "beyond ρ = 1, a short proximal step helps unless feedback follows the decision",
		Statement:  "the proximal point method converges ⟺ ηα(ρ² − 1) < 2(1 − ρ cos θ)",
		Hypotheses: []string{"ℓ = α|x − z|²/2 in the plane, and r = 0", "the mean of z is x, turned by θ and scaled by ρ"},
		Source:     talk("remark that the proximal point method is distributionally stable"),
		Note: "Stability in the talk's sense does not mean convergence: at θ = 0 and ρ > 1 every step size diverges. " +
			"Every step scales the distance by the same factor, so one step decides.",
		Origin:   check.Derived,
		Evidence: check.Exact,
	},
	family: func(d *check.Draw) turning {
		return turning{d.Range("rho", 0, 4), d.Range("turn", 0, 180), d.Log("eta", 1e-2, 1e2)}
	},
	worked:  []turning{{1.25, 0, 0.01}, {3, 180, 0.99}, {3, 180, 1.01}, {3, 90, 0.24}, {3, 90, 0.26}},
	prepare: using(sim.ProxPoint{}),
	check: func(p *check.Pass, t *trial) error {
		converges, err := theory.ProxPointConverges(t.Constants, t.Step, math.Cos(t.Turns[0]*math.Pi/180))
		if err != nil {
			return err
		}
		path, err := t.path(p)
		if err != nil {
			return err
		}
		factor := separation(path[len(path)-1], t.Equilibrium)
		if math.Abs(factor-1) > t.DistanceFloor() { // otherwise rounding decides
			p.Holds("convergence", converges == (factor < 1), fmt.Sprintf("the condition is %t, yet a step scales the distance by %.6g", converges, factor))
		}
		return nil
	},
	faults: []fault{noFeedback, explicitStep},
}

var strategicProxPoint = statement[scenario]{
	Info: check.Info{
		ID:    "strategic-prox-point",
		Title: "in strategic classification with ρ > 1, proximal point can converge where retraining does not",
		Statement: "the proximal point method ends at the equilibrium\n" +
			"repeated minimization ends in a cycle of length 2 around it",
		Hypotheses: []string{"one synthetic instance of strategic logistic regression, with ρ > 1"},
		Source:     talk("figure on strategic classification"),
		Note:       "The talk shows this in an experiment. The instance is loopcheck's: three examples on a line, with the equilibrium and the cycle inside the ball.",
		Origin:     check.Printed,
		Evidence:   check.Numeric,
	},
	worked: []scenario{{Step: 0.1, Steps: 200, Instance: gen.Instance{
		Family: gen.Logistic, Dim: 1, Atoms: [][]float64{{-1}, {0}, {1}}, Labels: []float64{-1, 1, 1},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 101, Rho: 100, Distance: 0.1, Regularizer: gen.Regularizer{Ball: 1}},
	}}},
	prepare: using(sim.ProxPoint{}),
	check: func(p *check.Pass, t *trial) error {
		if err := theory.Require(t.Rho > 1 && t.Steps > 2, "rho > 1 and more than 2 steps", theory.Is("rho", t.Rho)); err != nil {
			return err
		}
		path, err := t.path(p)
		if err != nil || p.Failed() {
			return err
		}
		floor := float64(t.Steps) * t.DistanceFloor()
		p.Bound("proximal point", floor).Equal(float64(t.Steps), separation(path[t.Steps], t.Equilibrium), 0)

		t.method = sim.RepeatedMinimization{}
		if path, err = t.path(p); err != nil || p.Failed() {
			return err
		}
		swing := separation(path[t.Steps], path[t.Steps-1])
		p.Bound("cycle", floor).Equal(float64(t.Steps), separation(path[t.Steps], path[t.Steps-2]), 0)
		p.Holds("retraining", swing > t.Distance, fmt.Sprintf("its last step is only %.3g long", swing))
		return nil
	},
	faults: []fault{{"no-proximal-term", check.AlgorithmFault, "the proximal term dropped", func(t *trial) {
		t.method = sim.RepeatedMinimization{}
	}}},
}

package main

import (
	"cmp"
	"context"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// An instance holds the drawn numbers themselves, so a counterexample reads as
// they do. The data is z = Mean + Feedback·y ± Noise.
type instance struct {
	Alpha, Lipschitz, Mean, Feedback, Noise float64
}

// Value makes the instance a [sim.Loss] that is α-strongly convex in x and
// Lipschitz in z.
func (in instance) Value(x, z []float64) float64 {
	return in.Alpha*x[0]*x[0]/2 + in.Lipschitz*math.Hypot(1, x[0]-z[0])
}

// Gradient is that of Value in x.
func (in instance) Gradient(g, x, z []float64) {
	g[0] = in.Alpha*x[0] + in.Lipschitz*(x[0]-z[0])/math.Hypot(1, x[0]-z[0])
}

var nearOptimum = &check.Claim[instance]{
	Info: check.Info{
		ID:         "near-optimum",
		Title:      "an equilibrium is near the performative optimum",
		Statement:  "|x̄ − x*| ≤ 2 L_z γ/α",
		Hypotheses: []string{"the loss is α-strongly convex in x and L_z-Lipschitz in z", "the map is γ-Lipschitz in W_1"},
		Evidence:   check.Numeric,
	},
	Family: func(d *check.Draw) instance {
		return instance{
			Alpha: d.Log("alpha", 0.01, 100), Lipschitz: d.Log("lipschitz", 0.01, 100),
			Mean: d.Range("mean", -100, 100), Feedback: d.Range("feedback", -3, 3), Noise: d.Range("noise", 0, 10),
		}
	},
	Run: func(p *check.Pass, in instance) error { return compare(p, in, 2) },
	Faults: []check.Fault[instance]{{
		Name: "small-factor", Kind: check.BoundFault, Title: "0.9 in place of 2",
		Run: func(p *check.Pass, in instance) error { return compare(p, in, 0.9) },
	}},
}

func compare(p *check.Pass, in instance, factor float64) error {
	// A replayed instance may have been edited, so the hypotheses are checked.
	if err := theory.Require(in.Alpha > 0 && in.Lipschitz >= 0, "alpha > 0 and L_z >= 0"); err != nil {
		return err
	}
	problem := sim.Problem{Loss: in, Map: sim.Location{
		Mean: []float64{in.Mean}, Feedback: [][]float64{{in.Feedback}}, Scale: [][]float64{{in.Noise}}, Noise: sim.Rademacher{},
	}}
	equilibrium, errEquilibrium := problem.Equilibrium(context.Background(), nil)
	optimum, errOptimum := problem.Optimum(context.Background(), []float64{0})
	if err := cmp.Or(errEquilibrium, errOptimum); err != nil {
		return err
	}
	const floor = 1e-5 // the accuracy of Optimum
	bound := factor * in.Lipschitz * math.Abs(in.Feedback) / in.Alpha
	p.Bound("distance", floor).AtMost(check.NoStep, math.Abs(equilibrium[0]-optimum[0]), bound)
	return nil
}

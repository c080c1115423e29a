package stochastic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	ridgeIsOurs = "At λ = 0 this is the printed rate; the λ is loopcheck's. Each minimization is by Newton's method, to rounding."
	rounds      = 8 // enough for a rate up to 0.9 to halve
)

var equilibriumContraction = statement[scenario]{
	Info: check.Info{
		ID:         "equilibrium-contraction",
		Title:      "retraining is a contraction, so one equilibrium exists",
		Statement:  "|S(y) − S(y′)| ≤ γβ/(α + λ) |y − y′|, where S(y) = argmin φ_y\nS(x̄) = x̄, and x̄ is unique if γβ < α + λ",
		Hypotheses: standing(),
		Source:     talk("repeated minimization, after Perdomo et al. (2020)"),
		Note:       ridgeIsOurs,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{"contraction"},
	},
	family: func(d *check.Draw) scenario {
		s := anyFeedback(d)
		s.Deployed = s.offset(d, "deployed")
		return s
	},
	check: func(p *check.Pass, t *trial) error {
		ctx, y, y2 := context.Background(), t.Start, t.Point(t.Deployed)
		factor, errFactor := theory.RetrainingFactor(t.Constants)
		retrained, errFirst := t.Problem.Retrain(ctx, y)
		retrained2, errSecond := t.Problem.Retrain(ctx, y2)
		fixed, errFixed := t.Problem.Retrain(ctx, t.Equilibrium)
		if err := cmp.Or(errFactor, errFirst, errSecond, errFixed); err != nil {
			return err
		}
		p.Bound("contraction", t.DistanceFloor()).AtMost(check.NoStep, separation(retrained, retrained2), factor*separation(y, y2))
		p.Bound("fixed point", t.DistanceFloor()).Equal(check.NoStep, separation(fixed, t.Equilibrium), 0)
		return nil
	},
	faults: []fault{noFeedback, skippedProx},
}

var repeatedMinimizationRate = statement[scenario]{
	Info: check.Info{
		ID:         "repeated-minimization-rate",
		Title:      "retraining nears the equilibrium geometrically",
		Statement:  "|x_t − x̄| ≤ (γβ/(α + λ))^t |x_0 − x̄|\nx_{t+1} = argmin φ_{x_t}",
		Hypotheses: standing("γβ < α + λ"),
		Source:     talk("theorem of Perdomo et al. (2020)"),
		Note:       ridgeIsOurs,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{distance},
	},
	family: func(d *check.Draw) scenario {
		s := drawIn(d, wholeSpace, contractive)
		s.Steps = rounds
		return s
	},
	prepare: using(sim.RepeatedMinimization{}),
	entries: []string{"repeated-minimization-rate"},
	check:   checkPath,
	faults:  []fault{weakerFeedback, earlyStop, responseTwice, skippedProx},
}

var proxPointRate = statement[scenario]{
	Info: check.Info{
		ID:    "prox-point-rate",
		Title: "the proximal point method nears the equilibrium geometrically",
		Statement: "|x⁺ − x̄| ≤ q |x − x̄|, where q = (1 + ηγβ)/(1 + η(α + λ))\n" +
			"|x_t − x̄| ≤ q^t |x_0 − x̄|, which tends to 0 if γβ < α + λ\n" +
			"x⁺ = argmin_y φ_x(y) + |y − x|²/(2η)",
		Hypotheses: standing("η > 0"),
		Source:     talk("theorem on the proximal point method"),
		Note:       ridgeIsOurs,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{distance},
	},
	family: func(d *check.Draw) scenario {
		s := drawIn(d, wholeSpace, check.Pick(d, "limit on rho", contractive, contractive, strongFeedback))
		s.Step, s.Steps = d.Log("eta", 1e-2/s.Alpha, 1e3/s.Alpha), rounds
		return s
	},
	prepare: using(sim.ProxPoint{}),
	entries: []string{"prox-point-rate"},
	check: func(p *check.Pass, t *trial) error {
		if theory.UniqueEquilibrium(t.Constants) != nil {
			return t.checkProxPointStep(p)
		}
		return checkPath(p, t)
	},
	faults: []fault{noFeedback, explicitStep},
}

// checkProxPointStep checks one step, which is bounded even where the method diverges.
func (t *trial) checkProxPointStep(p *check.Pass) error {
	factor, errFactor := theory.ProxPointFactor(t.Constants, t.Step)
	next, errStep := sim.Step(t.Problem, t.method, sim.State{X: t.Start}, nil, t.Step)
	if err := cmp.Or(errFactor, errStep); err != nil {
		return err
	}
	before, after := separation(t.Start, t.Equilibrium), separation(next.X, t.Equilibrium)
	shared := unmoved(1, factor, after, before)
	p.Bound(oneStep, factor*t.DistanceFloor()).AtMost(check.NoStep, after-shared, factor*before-shared)
	return nil
}

// checkPath compares the distances of a deterministic run, not squared, with the guarantee's curve.
func checkPath(p *check.Pass, t *trial) error {
	curve, err := t.guarantee.Curve(t.setting())
	if err != nil {
		return err
	}
	const least = 1e-145 // the curve is a square, which underflows below this
	path, err := t.path(p)
	for step := 1; step < len(path); step++ {
		// Each solve may add the equilibrium's own error once more.
		p.Decaying(distance, max(float64(step)*t.DistanceFloor(), least), math.Sqrt(curve(0)), 0).
			AtMost(float64(step), separation(path[step], t.Equilibrium), math.Sqrt(curve(step)))
	}
	return err
}

// A meanShift is the loss (x−z)²/2 with z of mean μ + ρx.
type meanShift struct {
	Rho         float64 `json:"rho"`
	Equilibrium float64 `json:"equilibrium"` // μ/(1−ρ)
	Distance    float64 `json:"distance"`
}

func (m meanShift) pose() scenario {
	return scenario{Steps: 2 * rounds, Instance: gen.Instance{
		Family: gen.Quadratic, Dim: 1, Anchor: []float64{m.Equilibrium},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Rho: m.Rho, Distance: m.Distance},
	}}
}

var repeatedMinimizationDivergence = statement[meanShift]{
	Info: check.Info{
		ID:         "repeated-minimization-divergence",
		Title:      "retraining can diverge once ρ exceeds 1",
		Statement:  "|x_t − x̄| = ρ^t |x_0 − x̄|\nat ρ = 1 and μ ≠ 0 there is no equilibrium, and x_t = x_0 + tμ",
		Hypotheses: []string{"ℓ = (x − z)²/2 and r = 0", "z has mean μ + ρx"},
		Source:     talk("theorem of Perdomo et al. (2020)"),
		Note:       "The talk says that retraining may diverge for ρ > 1. This is an example, checked as an equality for ρ from 0 to 3.",
		Origin:     check.Printed,
		Evidence:   check.Exact,
	},
	family: func(d *check.Draw) meanShift {
		return meanShift{d.Range("rho", 0, 3), d.Range("equilibrium", -10, 10), d.Log("distance", 1e-3, 1e3)}
	},
	worked:  []meanShift{{Rho: 1, Distance: 1}, {Rho: 1.25, Equilibrium: 3, Distance: 1}},
	prepare: using(sim.RepeatedMinimization{}),
	check: func(p *check.Pass, t *trial) error {
		if t.Rho == 1 {
			return checkDrift(p, t)
		}
		path, err := t.path(p)
		for step, x := range path {
			want, err := theory.MeanShiftDistance(t.Rho, separation(t.Start, t.Equilibrium), step)
			if err != nil {
				return err
			}
			growth := max(1, math.Pow(t.Rho, float64(step)))
			p.Bound(distance, growth*t.DistanceFloor()).Equal(float64(step), separation(x, t.Equilibrium), want)
		}
		return err
	},
	faults: []fault{responseTwice, earlyStop},
}

// checkDrift checks the case ρ = 1 with μ = 1.
func checkDrift(p *check.Pass, t *trial) error {
	t.reviseLocation(func(m *sim.Location) { m.Mean = []float64{1} })
	found, err := exact.Equilibrium(t.Problem)
	p.Holds("no equilibrium", errors.Is(err, theory.ErrHypothesis), fmt.Sprint("the solver found one at ", found))
	path, err := t.path(p)
	for step, x := range path {
		p.Bound("drift", t.DistanceFloor()).Equal(float64(step), x[0], t.Start[0]+float64(step))
	}
	return err
}

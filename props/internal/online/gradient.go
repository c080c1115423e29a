package online

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A visit is a decision, as an offset from the equilibrium, that an online method may reach.
type visit struct {
	gen.Instance

	Decision []float64 `json:"decision"`
}

var gradientBound = &check.Claim[visit]{
	Info: check.Info{
		ID:         "gradient-bound",
		Title:      "a bounded domain bounds the gradients that an online method meets",
		Statement:  "E|∇ℓ(x,z)|² ≤ G² = (|∇f_{x_0}(x_0)| + (L + γβ) max|x − x_0|)² + σ²",
		Hypotheses: []string{"x and x_0 lie in a box or ball", "z ~ D(x)"},
		Source:     reductionSource,
		Note:       "The talk assumes a G. This is the one that the commands put in its regret bounds. The expectation is a finite sum.",
		Origin:     check.Derived,
		Evidence:   check.Exact,
		Tight:      []string{"gradient"},
	},
	Family: func(d *check.Draw) visit {
		space := gen.Space{
			Noises: []gen.Noise{gen.Discrete}, Regularizers: []gen.Terms{gen.Box, gen.Ball, gen.Box | gen.L1 | gen.Ridge}, RhoBelow: gen.Below(3),
		}
		v := visit{Instance: space.Draw(d)}
		reach := 2 * max(v.Box, v.Ball)
		v.Decision = d.Vector("decision", v.Dim, -reach, reach)
		return v
	},
	Run: boundGradient(func(*theory.Constants) {}),
	Faults: []check.Fault[visit]{
		{Name: "no-noise", Kind: check.BoundFault, Title: "σ² dropped from G", Run: boundGradient(func(c *theory.Constants) { c.Sigma2 = 0 })},
		{Name: "no-feedback", Kind: check.BoundFault, Title: "γβ dropped from G", Run: boundGradient(func(c *theory.Constants) { c.GammaBeta = 0 })},
	},
}

func boundGradient(misinform func(*theory.Constants)) func(*check.Pass, visit) error {
	return func(p *check.Pass, v visit) error {
		s, err := v.Build()
		if err != nil {
			return err
		}
		misinform(&s.Constants)
		x := s.Point(v.Decision)
		start, errStart := guarantee.Start(s.Problem, s.Start, s.Equilibrium)
		bound, errBound := theory.GradientBound(s.Constants, start)
		outcomes, errSum := sim.Outcomes(s.Problem, sim.SG{}, sim.State{X: x}, 1/s.Constants.L)
		if err := cmp.Or(errStart, errBound, errSum); err != nil {
			return err
		}
		mean, g := 0.0, make([]float64, v.Dim)
		for _, outcome := range outcomes {
			s.Problem.Loss.Gradient(g, x, outcome.Sample)
			mean += outcome.Probability * floats.Dot(g, g)
		}
		p.Bound("gradient", 2*bound*s.GradientFloor()).AtMost(check.NoStep, mean, bound*bound)
		return nil
	}
}

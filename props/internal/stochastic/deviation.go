package stochastic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	deviation   = "deviation"
	closedForms = "Both sides are closed forms or finite sums, on all four families, with ρ up to 3."
)

var gradientDeviation = statement[scenario]{
	Info: check.Info{
		ID:         "gradient-deviation",
		Title:      "the gradient is Lipschitz in the deployed decision",
		Statement:  "|∇f_y(x) − ∇f_{y′}(x)| ≤ γβ |y − y′|",
		Hypotheses: standing(),
		Source:     talk("lemma on gradient deviation"),
		Note:       closedForms,
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{deviation},
	},
	family: twoDeployments,
	check: func(p *check.Pass, t *trial) error {
		return t.checkGradientDeviation(p, t.Start, t.Point(t.Deployed), t.Point(t.Redeployed))
	},
	faults: []fault{noFeedback, responseTwice},
}

var biasBound = statement[scenario]{
	Info: check.Info{
		ID:         "bias-bound",
		Title:      "the gradient's bias vanishes at the equilibrium",
		Statement:  "|∇f_x(x) − ∇f_x̄(x)| ≤ γβ |x − x̄|",
		Hypotheses: standing(),
		Source:     talk("implication of gradient deviation"),
		Note:       closedForms,
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{deviation},
	},
	family: anyFeedback,
	check: func(p *check.Pass, t *trial) error {
		return t.checkGradientDeviation(p, t.Start, t.Start, t.Equilibrium)
	},
	faults: []fault{noFeedback},
}

func (t *trial) checkGradientDeviation(p *check.Pass, x, y, y2 []float64) error {
	bound, err := theory.GradientDeviation(t.Constants, separation(y, y2))
	if err != nil {
		return err
	}
	p.Bound(deviation, t.GradientFloor()).AtMost(check.NoStep, separation(t.gradient(x, y), t.gradient(x, y2)), bound)
	return nil
}

var gapDeviation = statement[scenario]{
	Info: check.Info{
		ID:         "gap-deviation",
		Title:      "differences of risk are Lipschitz in the deployed decision",
		Statement:  "|G_y(x,x′) − G_{y′}(x,x′)| ≤ γβ |x − x′| |y − y′|\nG_y(x,x′) = f_y(x) − f_y(x′)",
		Hypotheses: standing(),
		Source:     talk("lemma on gap deviation"),
		Note:       "The talk prints one side; exchanging y and y′ gives the other. " + closedForms,
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{deviation},
	},
	family: func(d *check.Draw) scenario {
		s := twoDeployments(d)
		s.Other = s.offset(d, "other")
		return s
	},
	check: func(p *check.Pass, t *trial) error {
		return t.checkGapDeviation(p, t.Start, t.Point(t.Other), t.Point(t.Deployed), t.Point(t.Redeployed))
	},
	faults: []fault{noFeedback, responseTwice},
}

var gapDeviationEquilibrium = statement[scenario]{
	Info: check.Info{
		ID:         "gap-deviation-equilibrium",
		Title:      "the gap's bias is quadratic in the distance",
		Statement:  "|G_x(x,x̄) − G_x̄(x,x̄)| ≤ γβ |x − x̄|²\nG_y(x,x′) = f_y(x) − f_y(x′)",
		Hypotheses: standing(),
		Source:     talk("implication of gap deviation"),
		Note:       "The talk prints one side; the reduction to online learning uses the other. " + closedForms,
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{deviation},
	},
	family: anyFeedback,
	check: func(p *check.Pass, t *trial) error {
		return t.checkGapDeviation(p, t.Start, t.Equilibrium, t.Start, t.Equilibrium)
	},
	faults: []fault{noFeedback},
}

func (t *trial) checkGapDeviation(p *check.Pass, x, x2, y, y2 []float64) error {
	apart := separation(x, x2)
	bound, err := theory.GapDeviation(t.Constants, apart, separation(y, y2))
	if err != nil {
		return err
	}
	g, err := t.riskDifference()
	if err != nil {
		return err
	}
	change := g(x, x2, y) - g(x, x2, y2)
	p.Bound(deviation, t.GradientFloor()*apart).AtMost(check.NoStep, math.Abs(change), bound)
	return nil
}

var innerProduct = statement[scenario]{
	Info: check.Info{
		ID:         "inner-product",
		Title:      "the biased gradient still points away from the equilibrium",
		Statement:  "f_x̄(x) − f_x̄(x̄) + (α/2 − γβ) |x − x̄|² ≤ ⟨∇f_x(x), x − x̄⟩",
		Hypotheses: standing(),
		Source:     talk("proof sketch for proximal stochastic gradient"),
		Note:       closedForms,
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{"inner product"},
	},
	family: anyFeedback,
	check: func(p *check.Pass, t *trial) error {
		g, err := t.riskDifference()
		if err != nil {
			return err
		}
		x, equilibrium := t.Start, t.Equilibrium
		inner := floats.Dot(t.gradient(x, x), floats.SubTo(make([]float64, t.Dim), x, equilibrium))
		lhs, rhs, err := theory.InnerProduct(t.Constants, g(x, equilibrium, equilibrium), t.Distance2(x), inner)
		if err != nil {
			return err
		}
		p.Bound("inner product", t.GradientFloor()*separation(x, equilibrium)).AtMost(check.NoStep, lhs, rhs)
		return nil
	},
	faults: []fault{noFeedback},
}

func anyFeedback(d *check.Draw) scenario { return drawIn(d, wholeSpace, strongFeedback) }

func twoDeployments(d *check.Draw) scenario {
	s := anyFeedback(d)
	s.Deployed, s.Redeployed = s.offset(d, "deployed"), s.offset(d, "redeployed")
	return s
}

// gradient returns ∇f_y(x).
func (t *trial) gradient(x, y []float64) []float64 {
	g := make([]float64, t.Dim)
	t.Risk.Gradient(g, x, y)
	return g
}

// riskDifference returns G_y(x,x′), which leaves out the regularizer.
func (t *trial) riskDifference() (func(x, x2, y []float64) float64, error) {
	return sim.Problem{Loss: t.Problem.Loss, Map: t.Problem.Map}.Difference()
}

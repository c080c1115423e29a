package attraction

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// The names of the bounds of Assumption 1 and Propositions 3 and 4.
const (
	riskBelow     = "risk from below"
	riskAbove     = "risk from above"
	gradientBelow = "gradient from below"
	gradientAbove = "gradient from above"
)

// between records both sides of a range.
func between(p *check.Pass, below, above string, floor, value float64, r attraction.Range) {
	signedAtMost(p.Bound(below, floor).Lower(), r.Lower, value)
	signedAtMost(p.Bound(above, floor), value, r.Upper)
}

var curvature = &check.Claim[flows.Landscape]{
	Info: check.Info{
		ID:         "assumption1-curvature",
		Title:      "the generated risks have the curvature that their constants state",
		Statement:  "c_1 s² ≤ V ≤ c_2 s²\nc_3 s − δ_1 ≤ |G| ≤ c_4 s + δ_1\n|g| ≤ ε s + δ_2",
		Hypotheses: []string{aMinimizer, theSlopes, "s ≤ r"},
		Source:     paper + "Assumption 1 and equation 12",
		Note:       "This is a definition. The claim guards the instances on which the theorems are tested.",
		Origin:     check.Printed, Evidence: check.Exact,
	},
	Family: flows.Landscapes,
	Run:    runCurvature(unchanged),
	Faults: []check.Fault[flows.Landscape]{
		boundFault("no-delta1", "δ1 is dropped", runCurvature(func(c *attraction.Constants) { c.Delta1 = 0 })),
		boundFault("no-delta2", "δ2 is dropped", runCurvature(func(c *attraction.Constants) { c.Delta2 = 0 })),
	},
}

func runCurvature(edit func(*attraction.Constants)) run[flows.Landscape] {
	return func(p *check.Pass, l flows.Landscape) error {
		c, s := l.Constants(), l.Start.Length
		edit(&c)
		risks, err1 := c.RiskRange(s)
		slopes, err2 := c.GradientRange(s)
		push, err3 := c.PerturbationBound(s)
		if err := cmp.Or(err1, err2, err3); err != nil {
			return err
		}
		risk, x := l.Risk(), l.Start.From(l.Center)
		_, perturbation := gradients(risk, x)
		floor := landscapeFloor(l)
		between(p, riskBelow, riskAbove, floor*l.Radius, excessRisk(risk, x, l.Center), risks)
		between(p, gradientBelow, gradientAbove, floor, steepness(risk, x), slopes)
		p.Bound("perturbation", floor).AtMost(check.NoStep, floats.Norm(perturbation, 2), push)
		return nil
	}
}

// landscapeFloor returns the rounding error of a gradient.
func landscapeFloor(l flows.Landscape) float64 {
	c := l.Constants()
	return check.Rounding(10*(c.C3+c.C4+c.Epsilon)*l.Size() + 100*c.Delta2)
}

var lossHypotheses = []string{aMinimizer, curvedLoss, lipschitzLoss}

const (
	curvedLoss     = "the loss is m-strongly convex and L_3-smooth in x"
	lipschitzLoss  = "the loss is L_1-Lipschitz in z"
	quadraticShift = "W_1(D(x), D(x*)) ≤ L_2 s² throughout the ball"
	sensitiveShift = "W_1(D(x), D(y)) ≤ e |x − y|"
	coupledLoss    = "the loss's gradient in x is L_4-Lipschitz in z"
	riskStatement  = "(m/2 − L_1 L_2) s² ≤ V ≤ (L_3/2 + L_1 L_2) s²"
)

var riskBounds = &check.Claim[flows.Shift]{
	Info: check.Info{
		ID:         "prop3-risk-bounds",
		Title:      "a mild distribution shift keeps the performative risk between two quadratics",
		Statement:  riskStatement,
		Hypotheses: slices.Concat(lossHypotheses, []string{quadraticShift}),
		Source:     paper + "Proposition 3",
		Note:       "The hypotheses are taken to hold throughout the ball, as the paper's text intends.",
		Origin:     check.Printed, Evidence: check.Exact, Tight: []string{riskBelow, riskAbove},
	},
	Family: flows.EvenShifts,
	Run:    runRiskBounds(unchanged),
	Faults: []check.Fault[flows.Shift]{
		boundFault("weaker-shift", "L1 L2 is made 10% smaller", runRiskBounds(func(l *attraction.LossConstants) { l.L2 *= 0.9 })),
	},
}

func runRiskBounds(edit func(*attraction.LossConstants)) run[flows.Shift] {
	return func(p *check.Pass, s flows.Shift) error {
		l := s.Constants()
		edit(&l)
		risks, err := l.RiskRange(s.Start.Length)
		if err != nil {
			return err
		}
		between(p, riskBelow, riskAbove, shiftFloor(s)*s.Radius, excessRisk(s.Risk(), s.Start.From(s.Center), s.Center), risks)
		return nil
	}
}

// shiftFloor returns the rounding error of a gradient.
func shiftFloor(s flows.Shift) float64 {
	l, frequency := s.Constants(), 1/s.Radius+s.Response.Length
	return check.Rounding(s.Size() * (l.L3 + l.L1*frequency*frequency))
}

// A probe is a point in one dimension.
type probe struct {
	X float64 `json:"x"`
}

var riskBoundsAsPrinted = &check.Claim[probe]{
	Info: check.Info{
		ID:         "prop3-risk-bounds/as-printed",
		Title:      "Proposition 3 with its hypotheses at one fixed x",
		Statement:  riskStatement,
		Hypotheses: slices.Concat(lossHypotheses, []string{"W_1(D(x), D(x*)) ≤ L_2 s² at the fixed x"}),
		Source:     paper + "Proposition 3",
		Note: "Hypotheses at one x say nothing of the way from x* to it; only this literal reading fails. " +
			"Take the loss x²/2 + z with z = (y − 2)²/2, so x* = 1. " +
			"At x = 3 the distribution is that at x* again, so L2 = 0.1 is valid there, but V = 4.",
		Origin: check.Printed, Evidence: check.Exact, False: true, CorrectedBy: riskBounds.ID,
	},
	Worked: []probe{{X: 3}},
	Run: func(p *check.Pass, at probe) error {
		const minimizer = 1
		outcome := func(y float64) float64 { return (y - 2) * (y - 2) / 2 }
		risk := func(x float64) float64 { return x*x/2 + outcome(x) }
		l := attraction.LossConstants{M: 1, L1: 1, L2: 0.1, L3: 1, Radius: math.Inf(1)}
		s, moved := math.Abs(at.X-minimizer), math.Abs(outcome(at.X)-outcome(minimizer))
		risks, err := l.RiskRange(s)
		if err = cmp.Or(err, theory.Require(moved <= l.L2*s*s, "W1 <= L2 s^2", theory.Is("W1", moved))); err != nil {
			return err
		}
		between(p, riskBelow, riskAbove, check.Rounding(risk(at.X)), risk(at.X)-risk(minimizer), risks)
		return nil
	},
}

var gradientBounds = &check.Claim[flows.Shift]{
	Info: check.Info{
		ID:        "prop4-gradient-bounds",
		Title:     "a sensitive distribution keeps the performative gradient between two lines",
		Statement: "(m − e L_4) s − 2 e L_1 ≤ |G| ≤ (L_3 + e L_4) s + 2 e L_1",
		Hypotheses: []string{
			aMinimizer, "G is the gradient of PR", curvedLoss, lipschitzLoss + " at x and at x*", coupledLoss, sensitiveShift,
		},
		Source: paper + "Proposition 4",
		Origin: check.Printed, Evidence: check.Exact, Tight: []string{gradientBelow, gradientAbove},
	},
	Family: flows.Shifts,
	Run:    runGradientBounds(unchanged),
	Faults: []check.Fault[flows.Shift]{
		boundFault("no-offset", "the term 2 e L1 is dropped", runGradientBounds(func(l *attraction.LossConstants) { l.L1 = 0 })),
		boundFault("no-coupling", "the term e L4 s is dropped", runGradientBounds(func(l *attraction.LossConstants) { l.L4 = 0 })),
	},
}

func runGradientBounds(edit func(*attraction.LossConstants)) run[flows.Shift] {
	return func(p *check.Pass, s flows.Shift) error {
		l := s.Constants()
		l.L1 = s.PointwiseL1()
		edit(&l)
		slopes, err := l.GradientRange(s.Start.Length)
		if err != nil {
			return err
		}
		between(p, gradientBelow, gradientAbove, shiftFloor(s), steepness(s.Risk(), s.Start.From(s.Center)), slopes)
		return nil
	}
}

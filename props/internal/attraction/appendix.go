package attraction

import (
	"cmp"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

var tightExample = &check.Claim[journey]{
	Info: check.Info{
		ID:         "appendix-a-tight-example",
		Title:      "the RGD flow of the tight example decays at rate 1",
		Statement:  "s(t) = s_0 e^{−t}",
		Hypotheses: []string{"R = (x² + y²)/2"},
		Source:     paper + "Appendix A",
		Note:       "The example remains tight: Theorem 1 gives s0 exp(−θt).",
		Origin:     check.Corrected, Evidence: check.Numeric,
	},
	Family: unitJourneys,
	Run:    runTightExample(flow.RGD, attraction.TightExampleDistance),
	Faults: []check.Fault[journey]{
		algorithmFault("wrong-flow", "the PRM flow is followed", runTightExample(flow.PRM, attraction.TightExampleDistance)),
	},
}

var tightExampleAsPrinted = &check.Claim[journey]{
	Info: check.Info{
		ID:         "appendix-a-tight-example/as-printed",
		Title:      "the RGD flow of the tight example decays at rate 2",
		Statement:  "s(t) = s_0 e^{−2t}",
		Hypotheses: tightExample.Hypotheses,
		Source:     tightExample.Source,
		Note:       "The distance decays at rate 1; it is V that decays at rate 2.",
		Origin:     check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: tightExample.ID,
	},
	Family: unitJourneys,
	Run:    runTightExample(flow.RGD, attraction.TightExampleDistanceAsPrinted),
}

func unitJourneys(d *check.Draw) journey { return drawJourney(d, 1) }

func runTightExample(kind flow.Kind, law func(s0, t float64) float64) run[journey] {
	return func(p *check.Pass, j journey) error {
		l := parabola{Curvature: 2, Slope: 1}.landscape()
		end, err := j.end(l.Risk(), kind)
		if err = cmp.Or(theory.Require(math.Abs(j.Start) <= l.Radius, "s0 <= 2", theory.Is("start", j.Start)), err); err != nil {
			return err
		}
		p.Bound("distance", drift).Equal(j.Time, math.Abs(end), law(math.Abs(j.Start), j.Time))
		return nil
	}
}

var bernoulliRadius = &check.Claim[probe]{
	Info: check.Info{
		ID:         "appendix-b1-radius",
		Title:      "the Bernoulli example converges to 0 from within the paper's radius",
		Statement:  "x(t) → 0 on the RGD flow",
		Hypotheses: []string{"|x_0| ≤ 0.4 √(0.5/1.78) = 0.212"},
		Source:     paper + "Appendix B.1",
		Note:       "The radius is true, although Theorem 1 does not give it.",
		Origin:     check.Printed, Evidence: check.Numeric,
	},
	Family: func(d *check.Draw) probe {
		radius := attraction.BernoulliRadiusAsPrinted()
		return probe{d.Range("x", -radius, radius)}
	},
	Run:    runBernoulliRadius(1),
	Faults: []check.Fault[probe]{boundFault("wider", "the radius is made 10% larger", runBernoulliRadius(1.1))},
}

func runBernoulliRadius(stretch float64) run[probe] {
	return func(p *check.Pass, start probe) error {
		inside := theory.Require(math.Abs(start.X) <= attraction.BernoulliRadiusAsPrinted(), "|x0| <= 0.212", theory.Is("x0", start.X))
		end, err := journey{stretch * start.X, bernoulliTime}.end(flow.Bernoulli{}, flow.RGD)
		if err = cmp.Or(inside, err); err != nil {
			return err
		}
		p.Bound("distance", drift).Equal(bernoulliTime, math.Abs(end), 0)
		return nil
	}
}

// A reach is the radius of the ball around 0 in which Assumption 1 is to hold.
type reach struct {
	Radius float64 `json:"radius"`
}

var bernoulliRadiusAsPrinted = &check.Claim[reach]{
	Info: check.Info{
		ID:         "appendix-b1-radius/as-printed",
		Title:      "Theorem 1 applies to the Bernoulli example at r = 0.4",
		Statement:  "ε < c_3²/c_4",
		Hypotheses: []string{"x* = 0", "r = 0.4", "δ = 0"},
		Source:     paper + "Appendix B.1",
		Note: "The derivation does not check the hypothesis on ε, which fails once r exceeds 0.0623. Theorem 1 certifies " +
			"a radius of 0.058. The constants are measured on a grid, which can only flatter them.",
		Origin: check.Printed, Evidence: check.Exact, False: true, CorrectedBy: bernoulliRadius.ID,
	},
	Worked: []reach{{Radius: 0.4}},
	Run: func(p *check.Pass, r reach) error {
		const points = 1000
		c3, c4, epsilon := math.Inf(1), 0.0, 0.0
		for i := range points {
			s := r.Radius * float64(i+1) / points
			f, g := gradients(flow.Bernoulli{}, []float64{s})
			slope := (f[0] + g[0]) / s // once it is negative, G has passed through 0
			c3, c4, epsilon = min(c3, max(slope, 0)), max(c4, math.Abs(slope)), max(epsilon, math.Abs(g[0])/s)
		}
		p.Bound("ε against c₃²/c₄", check.Rounding(c4)).AtMost(check.NoStep, epsilon, c3*c3/c4)
		return nil
	},
}

// A response is the value and slope of a Bernoulli probability p at x.
type response struct {
	X     float64 `json:"x"`
	P     float64 `json:"p"`
	Slope float64 `json:"slope"`
}

func responses(d *check.Draw) response {
	return response{d.Range("x", 0.01, 0.99), d.Range("p", 0.01, 0.99), d.Log("slope", 0.01, 10)}
}

var bernoulliAlignment = &check.Claim[response]{
	Info: check.Info{
		ID:         "appendix-b2-alignment",
		Title:      "what alignment asks of a rising Bernoulli probability",
		Statement:  "for x < 1/2, aligned ⇔ (1/2 − x) p′ ≤ p − x\nfor x > 1/2, aligned ⇔ p − x ≤ (1/2 − x) p′",
		Hypotheses: []string{"the loss is (x − z)²/2, with z ~ Bernoulli(p(y))", "p′(x) > 0", "aligned means |g|² ≤ −⟨F, g⟩, with F = x − p and g = (1/2 − x) p′"},
		Source:     paper + "Appendix B.2, equation 14",
		Origin:     check.Corrected, Evidence: check.Exact,
	},
	Family: responses,
	Run:    runBernoulliAlignment(attraction.BernoulliAligned),
	Faults: []check.Fault[response]{
		boundFault("no-slope", "the term in p′ is dropped",
			runBernoulliAlignment(func(x, p, _ float64) bool { return attraction.BernoulliAligned(x, p, 0) })),
	},
}

var bernoulliAlignmentAsPrinted = &check.Claim[response]{
	Info: check.Info{
		ID:         "appendix-b2-alignment/as-printed",
		Title:      "the paper's reading of equation 14",
		Statement:  "for x < 1/2, aligned ⇔ p − x ≤ (1/2 − x) p′\nfor x > 1/2, aligned ⇔ (1/2 − x) p′ ≤ p − x",
		Hypotheses: bernoulliAlignment.Hypotheses,
		Source:     paper + "Appendix B.2",
		Note:       "Equation 14 itself is right, but both inequalities read from it are reversed.",
		Origin:     check.Printed, Evidence: check.Exact, False: true, CorrectedBy: bernoulliAlignment.ID,
	},
	Family: responses,
	Run:    runBernoulliAlignment(attraction.BernoulliAlignedAsPrinted),
}

func runBernoulliAlignment(isAligned func(x, p, slope float64) bool) run[response] {
	return func(p *check.Pass, r response) error {
		if err := theory.Require(r.Slope > 0, "p' > 0", theory.Is("p'", r.Slope)); err != nil {
			return err
		}
		margin := attraction.Alignment([]float64{r.X - r.P}, []float64{(0.5 - r.X) * r.Slope})
		undecided := math.Abs(margin) <= check.Rounding(r.Slope*(1+r.Slope))
		p.Holds("alignment", undecided || isAligned(r.X, r.P, r.Slope) == (margin > 0),
			fmt.Sprintf("at x = %g the inequality is %t, but −⟨F, g⟩ − |g|² = %.6g", r.X, margin < 0, margin))
		return nil
	}
}

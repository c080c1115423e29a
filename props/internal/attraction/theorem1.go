package attraction

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const (
	assumption1       = "for s ≤ r: c_1 s² ≤ V ≤ c_2 s², c_3 s − δ ≤ |G| ≤ c_4 s + δ and |g| ≤ ε s + δ"
	admissibleStart   = "s_0 ≤ r/κ, where κ = √(c_2/c_1)"
	theorem1Statement = "s(t) ≤ κ max(s_0 e^{−θαt/(2c_2)}, μ)\nμ = δ (c_4 + 2c_3 + ε)/((1 − θ) α)"
)

var theorem1Hypotheses = []string{aMinimizer, theSlopes, "x′ = −F", assumption1, "α = c_3² − c_4 ε > 0", "0 < θ < 1", admissibleStart}

var theorem1 = &check.Claim[flows.TunedLandscape]{
	Info: check.Info{
		ID:         "thm1-ultimate-bound",
		Title:      "the RGD flow falls exponentially into a neighborhood of the minimizer",
		Statement:  theorem1Statement,
		Hypotheses: slices.Concat(theorem1Hypotheses, []string{"κμ ≤ r"}),
		Source:     paper + "Theorem 1",
		Note:       "The condition on δ is corrected. Outside the ball the risks drawn repel, so a flow that leaves it is lost.",
		Origin:     check.Corrected, Evidence: check.Numeric, Tight: []string{transientDistance, ultimateDistance},
	},
	Family: flows.TunedLandscapes(attraction.DeltaLimit),
	Run:    runTheorem1(attraction.Theorem1, unchanged),
	Faults: []check.Fault[flows.TunedLandscape]{
		boundFault("no-kappa", "the factor √(c2/c1) is dropped", runTheorem1(attraction.Theorem1, dropKappa)),
		boundFault("no-epsilon", "ε is left out of α", runTheorem1(attraction.Theorem1, dropEpsilon)),
	},
}

func dropKappa(c *attraction.Constants)   { c.C1 = c.C2 }
func dropEpsilon(c *attraction.Constants) { c.Epsilon = 0 }

var theorem1AsPrinted = &check.Claim[flows.TunedLandscape]{
	Info: check.Info{
		ID:         "thm1-ultimate-bound/as-printed",
		Title:      "Theorem 1 under its printed condition on δ",
		Statement:  theorem1Statement,
		Hypotheses: slices.Concat(theorem1Hypotheses, []string{"δ ≤ (1 − θ) r (c_3²/c_4 − ε)/(κ (c_4 + 2c_3 + ε))"}),
		Source:     paper + "Theorem 1",
		Note: "When c4 < 1, the printed condition lets the flow leave the ball, outside which nothing is assumed. " +
			"It amounts to c4 κμ ≤ r, which is sound when c4 ≥ 1.",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: theorem1.ID,
	},
	Family: flows.TunedLandscapes(attraction.DeltaLimitAsPrinted),
	Run:    runTheorem1(attraction.Theorem1AsPrinted, unchanged),
}

func runTheorem1(
	theorem func(c attraction.Constants, theta, s0 float64) (attraction.Envelope, error),
	edit func(*attraction.Constants),
) run[flows.TunedLandscape] {
	return func(p *check.Pass, l flows.TunedLandscape) error {
		c := l.Constants()
		edit(&c)
		envelope, err := theorem(c, l.Theta, l.Start.Length)
		if err != nil {
			return err
		}
		return rgdCourse(l.Landscape).staysWithin(p, envelope)
	}
}

var sharpTheorem1 = &check.Claim[flows.Landscape]{
	Info: check.Info{
		ID:    "thm1-sharp",
		Title: "a sharper Theorem 1, with no θ and no c4",
		Statement: "s(t) ≤ κ (μ_0 + max(s_0 − μ_0, 0) e^{−λt})\n" +
			"(c_3 − ε)(s − μ_0) ≤ |F| in the ball, so every equilibrium there has s ≤ μ_0\n" +
			"μ_0 = (δ_1 + δ_2)/(c_3 − ε)\nλ = (c_3 − ε)(c_3 − δ_1/μ_0)/(2c_2)",
		Hypotheses: []string{
			aMinimizer, theSlopes, "x′ = −F", "for s ≤ r: c_1 s² ≤ V ≤ c_2 s², c_3 s − δ_1 ≤ |G| and |g| ≤ ε s + δ_2",
			"ε < c_3", admissibleStart, "κμ_0 < r",
		},
		Source: "loopcheck, after " + paper + "Theorem 1",
		Origin: check.Derived, Evidence: check.Numeric, Tight: []string{"distance"},
	},
	Family: flows.SharpLandscapes,
	Run:    runSharpTheorem1(unchanged),
	Faults: []check.Fault[flows.Landscape]{
		boundFault("no-kappa", "the factor √(c2/c1) is dropped", runSharpTheorem1(dropKappa)),
		boundFault("no-epsilon", "ε is left out", runSharpTheorem1(dropEpsilon)),
		boundFault("no-delta1", "δ1 is left out", runSharpTheorem1(func(c *attraction.Constants) { c.Delta1 = 0 })),
	},
}

func runSharpTheorem1(edit func(*attraction.Constants)) run[flows.Landscape] {
	return func(p *check.Pass, l flows.Landscape) error {
		c := l.Constants()
		edit(&c)
		bound, errBound := attraction.SharpTheorem1(c, l.Start.Length)
		farthest, errFarthest := attraction.SharpEquilibriumDistance(c)
		if err := cmp.Or(errBound, errFarthest); err != nil {
			return err
		}
		course := rgdCourse(l)
		if err := course.staysUnder(p, bound, bound.Ultimate); err != nil {
			return err
		}
		gradient, _ := gradients(course.risk, l.Start.From(l.Center))
		signedAtMost(p.Bound("speed", landscapeFloor(l)).Lower(), (c.C3-c.Epsilon)*(l.Start.Length-farthest), floats.Norm(gradient, 2))
		return nil
	}
}

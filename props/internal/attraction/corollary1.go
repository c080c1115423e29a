package attraction

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const corollary1Statement = "s(t) ≤ k max(s_0 e^{−θa²t/B}, 4 e L_1 (L_3 + 2m − e L_4)/a², 2 e L_1/a)\n" +
	"a = m − e L_4,  B = L_3 + 2 L_1 L_2,  k² = B/(m − 2 L_1 L_2)"

var corollary1Hypotheses = slices.Concat(lossHypotheses,
	[]string{onRGD, coupledLoss, sensitiveShift, quadraticShift, "m > 2 L_1 L_2", "s_0 ≤ r/k"})

// A tunedShift adds the θ of Corollary 1.
type tunedShift struct {
	flows.Shift
	Theta float64 `json:"theta"`
}

func shiftCourse(s flows.Shift) course { return course{s.Risk(), flow.RGD, s.Ball, s.Start, s.Horizon} }

var corollary1 = &check.Claim[tunedShift]{
	Info: check.Info{
		ID:         "cor1-loss-bounds",
		Title:      "Theorem 1 in the constants of the loss and the distribution",
		Statement:  corollary1Statement,
		Hypotheses: slices.Concat(corollary1Hypotheses, []string{"m > e L_4", "0 < θ ≤ 1"}),
		Source:     paper + "Corollary 1",
		Note: "The hypothesis m > e L4 and the range of θ are added. The transient is tight at θ = 1. " +
			"The ultimate bound cannot be, because s tends to 0.",
		Origin: check.Corrected, Evidence: check.Numeric, Tight: []string{transientDistance},
	},
	Family: func(d *check.Draw) tunedShift { return tunedShift{flows.MildShifts(d), d.Range("theta", 0.01, 1)} },
	Run:    runCorollary1(unchanged),
	Faults: []check.Fault[tunedShift]{
		boundFault("best-curvature", "L3 takes the place of m", runCorollary1(func(l *attraction.LossConstants) { l.M = l.L3 })),
	},
}

func runCorollary1(edit func(*attraction.LossConstants)) run[tunedShift] {
	return func(p *check.Pass, s tunedShift) error {
		l := s.Constants()
		edit(&l)
		envelope, err := attraction.Corollary1(l, s.Theta, s.Start.Length)
		if err != nil {
			return err
		}
		return shiftCourse(s.Shift).staysWithin(p, envelope)
	}
}

var corollary1AsPrinted = &check.Claim[journey]{
	Info: check.Info{
		ID:         "cor1-loss-bounds/as-printed",
		Title:      "Corollary 1 without the hypothesis m > e L4",
		Statement:  corollary1Statement,
		Hypotheses: corollary1Hypotheses,
		Source:     paper + "Corollary 1",
		Note: "The rate holds the square of m − e L4, so it grows with a feedback that outweighs m. Take the loss " +
			"x²/2 + xz with z = 0.1 y² sin(40y) on |y| ≤ 1: m = L1 = L3 = L4 = r = 1, L2 = 0.1, e = 4.2, and θ = 1/2.",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: corollary1.ID,
	},
	Worked: []journey{{Start: 0.5, Time: 1}},
	Run: func(p *check.Pass, j journey) error {
		l := attraction.LossConstants{M: 1, L1: 1, L2: 0.1, L3: 1, L4: 1, Sensitivity: 4.2, Radius: 1}
		envelope, err := attraction.Corollary1AsPrinted(l, 0.5, math.Abs(j.Start))
		if err != nil {
			return err
		}
		end, err := j.typedEnd("x^2/2 + 0.1*x*y^2*sin(40*y)", flow.RGD)
		if err != nil {
			return err
		}
		p.Bound("distance", drift).AtMost(j.Time, math.Abs(end), envelope.At(j.Time))
		return nil
	},
}

var sharpCorollary1 = &check.Claim[flows.Shift]{
	Info: check.Info{
		ID:        "cor1-sharp",
		Title:     "a sharper Corollary 1: the RGD flow converges from the whole ball",
		Statement: "s(t) ≤ s_0 e^{−(m − e L_4) t}",
		Hypotheses: []string{
			aMinimizer, onRGD, "the loss is m-strongly convex in x", coupledLoss, sensitiveShift, "m > e L_4", "F(x*) = 0", "s_0 ≤ r",
		},
		Source: "loopcheck, after " + paper + "Corollary 1",
		Origin: check.Derived, Evidence: check.Numeric, Tight: []string{"distance"},
	},
	Family: flows.StableShifts,
	Run:    runSharpCorollary1(unchanged),
	Faults: []check.Fault[flows.Shift]{
		boundFault("weaker-feedback", "e L4 is made 10% smaller", runSharpCorollary1(func(l *attraction.LossConstants) { l.L4 *= 0.9 })),
	},
}

func runSharpCorollary1(edit func(*attraction.LossConstants)) run[flows.Shift] {
	return func(p *check.Pass, s flows.Shift) error {
		l := s.Constants()
		edit(&l)
		envelope, err := attraction.SharpCorollary1(l, s.Start.Length)
		if err = cmp.Or(err, theory.Require(s.Stable(), "F(x*) = 0", theory.Is("weight", s.Weight))); err != nil {
			return err
		}
		return shiftCourse(s).staysUnder(p, envelope, 0)
	}
}

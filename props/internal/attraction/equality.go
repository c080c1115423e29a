package attraction

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A parabola is PR = h x²/2 with g = slope·x, for which Assumption 1 holds with equality.
type parabola struct {
	Curvature float64 `json:"curvature"`
	Slope     float64 `json:"slope"`
	journey
}

func (b parabola) landscape() flows.Landscape {
	return flows.Landscape{
		Surface: flows.Surface{Ball: flows.Ball{Center: []float64{0}, Radius: 2}, Curvatures: []float64{b.Curvature}},
		Epsilon: math.Abs(b.Slope), Inward: b.Slope < 0,
	}
}

// runEquality compares the flow with Theorem 1's bound in the limit θ → 1.
func runEquality(kind flow.Kind) run[parabola] {
	return func(p *check.Pass, b parabola) error {
		l := b.landscape()
		envelope, err := attraction.Theorem1(l.Constants(), 1-1e-9, math.Abs(b.Start))
		if err != nil {
			return err
		}
		end, err := b.end(l.Risk(), kind)
		if err != nil {
			return err
		}
		p.Bound("distance", drift).Equal(b.Time, math.Abs(end), envelope.At(b.Time))
		return nil
	}
}

var equalityRemark = &check.Claim[parabola]{
	Info: check.Info{
		ID:         "thm1-equality-remark",
		Title:      "equality in Theorem 1 can be approached",
		Statement:  "s(t) = the limit of Theorem 1's bound as θ → 1",
		Hypotheses: []string{"PR = h x²/2", "g = εx, which points away from x*", "ε < h"},
		Source:     paper + "the remark after Theorem 1",
		Origin:     check.Corrected, Evidence: check.Numeric,
	},
	Family: func(d *check.Draw) parabola {
		h := d.Log("curvature", 0.03, 10)
		return parabola{h, d.Range("slope", 0, 0.99*h), drawJourney(d, h)}
	},
	Run: func(p *check.Pass, b parabola) error {
		if err := theory.Require(b.Slope >= 0, "slope >= 0", theory.Is("slope", b.Slope)); err != nil {
			return err
		}
		return runEquality(flow.RGD)(p, b)
	},
	Faults: []check.Fault[parabola]{algorithmFault("wrong-flow", "the PRM flow is followed", runEquality(flow.PRM))},
}

var equalityRemarkAsPrinted = &check.Claim[parabola]{
	Info: check.Info{
		ID:         "thm1-equality-remark/as-printed",
		Title:      "equality in Assumption 1 gives equality in Theorem 1",
		Statement:  "s(t) = Theorem 1's bound",
		Hypotheses: []string{"every condition of Assumption 1 holds with equality"},
		Source:     paper + "the remark after Theorem 1",
		Note: "The constants do not see the direction of g. When it points toward x*, the flow beats the bound " +
			"even as θ → 1: R = 3x²/2 − y²/2 decays like exp(−3t), against exp(−θt).",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: equalityRemark.ID,
	},
	Family: func(d *check.Draw) parabola {
		h := d.Log("curvature", 0.03, 10)
		return parabola{h, d.Range("slope", -0.99*h, 0.99*h), drawJourney(d, h)}
	},
	Run: runEquality(flow.RGD),
}

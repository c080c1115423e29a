package attraction

import (
	"cmp"
	"context"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const bothOnPRM = "x and y follow the PRM flow x′ = −G, where G is the gradient of the performative risk PR"

var uniqueness = &check.Claim[flows.Pair]{
	Info: check.Info{
		ID:         "prop1-existence-uniqueness",
		Title:      "solutions of the PRM flow part at most exponentially, so each is unique",
		Statement:  "|x(t) − y(t)| ≤ e^{Lt} |x(0) − y(0)|",
		Hypotheses: []string{bothOnPRM, "PR has compact sublevel sets", "G is L-Lipschitz on a convex set that holds both solutions"},
		Source:     paper + "Proposition 1",
		Note:       "The Lipschitz condition is added. The risks drawn have many wells, so solutions do part.",
		Origin:     check.Corrected,
		Evidence:   check.Numeric,
	},
	Family: flows.Pairs,
	Run:    runSeparation(1),
	Faults: []check.Fault[flows.Pair]{boundFault("half-rate", "solutions part at half the Lipschitz rate", runSeparation(0.5))},
}

func runSeparation(share float64) run[flows.Pair] {
	return func(p *check.Pass, pair flows.Pair) error {
		c := course{pair.Risk(), flow.PRM, pair.Ball, pair.Start, pair.Horizon}
		first, err := c.follow(math.Inf(1))
		if err != nil {
			return err
		}
		second, err := c.flow().Trajectory(context.Background(), pair.Gap.From(first.Point(0)), pair.Horizon)
		if err != nil {
			return err
		}
		y := make([]float64, len(pair.Center))
		for k, t := range first.Times() {
			bound, err := attraction.Separation(share*pair.Lipschitz(), pair.Gap.Length, t)
			if err != nil {
				return err
			}
			second.At(y, t)
			// The integrator's errors are perturbed starts, and can grow as fast.
			b := p.Bound("separation", c.floor()*math.Exp(share*pair.Lipschitz()*t))
			if bound < 2*pair.Gap.Length {
				b.Identity(t, distance(first.Point(k), y), bound)
			} else {
				b.AtMost(t, distance(first.Point(k), y), bound)
			}
		}
		return nil
	}
}

const cuspRisk = "x^2/2 - 2/3*abs(x)^1.5"

var uniquenessAsPrinted = &check.Claim[journey]{
	Info: check.Info{
		ID:         "prop1-existence-uniqueness/as-printed",
		Title:      "the PRM flow of a C¹ risk has one solution from each start",
		Statement:  "x(0) = y(0) implies x(t) = y(t)",
		Hypotheses: []string{bothOnPRM, "PR is C¹", "PR has compact sublevel sets"},
		Source:     paper + "Proposition 1",
		Note: "Existence holds, but uniqueness needs a Lipschitz gradient. For PR = " + cuspRisk +
			", both 0 and (1 − exp(−t/2))² solve the flow from 0. The simulator follows each.",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: uniqueness.ID,
	},
	Worked: []journey{{Start: 0, Time: 2}},
	Run: func(p *check.Pass, j journey) error {
		risk, err := typed(cuspRisk)
		if err = cmp.Or(err, theory.Require(j.Start == 0, "a start at the cusp", theory.Is("start", j.Start))); err != nil {
			return err
		}
		resting, err := j.end(risk, flow.PRM)
		if err != nil {
			return err
		}
		// An integrator cannot choose to leave 0, so it joins the other solution just after.
		const late = 1e-3
		joined := math.Pow(-math.Expm1(-late/2), 2)
		f := flow.Flow{Risk: risk, Kind: flow.PRM, Relative: tolerance / 100, Absolute: joined * tolerance}
		leaving, err := f.Trajectory(context.Background(), []float64{joined}, j.Time-late)
		if err != nil {
			return err
		}
		p.Bound("distance between two solutions from 0", drift).AtMost(j.Time, math.Abs(leaving.End()[0]-resting), 0)
		return nil
	},
}

var convergence = &check.Claim[flows.Landscape]{
	Info: check.Info{
		ID:         "prop2-prm-convergence",
		Title:      "the PRM flow descends to the only critical point of a sublevel set",
		Statement:  "PR(x(t)) never rises\ns(t) → 0",
		Hypotheses: []string{aMinimizer, onPRM, "the component of {PR ≤ c} that holds x* and the start is compact", "x* is its only critical point"},
		Source:     paper + "Proposition 2",
		Note: "A finite run cannot show a limit, so s is held under √(c2/c1) s0 exp(−c3² t/(2 c2)), " +
			"which Assumption 1 gives for the risks drawn.",
		Origin: check.Corrected, Evidence: check.Numeric,
	},
	Family: flows.SharpLandscapes,
	Run:    runConvergence(flow.PRM),
	Faults: []check.Fault[flows.Landscape]{algorithmFault("no-perturbation", "the PRM flow leaves out g", runConvergence(flow.RGD))},
}

func runConvergence(kind flow.Kind) run[flows.Landscape] {
	return func(p *check.Pass, l flows.Landscape) error {
		// Assumption 1 without δ1 makes every sublevel set compact, with one critical point.
		constants := l.Surface.Constants()
		bound, err := attraction.SharpTheorem1(constants, l.Start.Length)
		if err != nil {
			return err
		}
		c := rgdCourse(l)
		c.kind = kind
		trajectory, err := c.followUnder(bound)
		if err != nil {
			return err
		}
		c.compare(p, trajectory, bound, 0)
		descent, previous := p.Bound("risk", c.riskFloor(constants)), math.NaN()
		for k, t := range trajectory.Times() {
			risk := excessRisk(c.risk, trajectory.Point(k), l.Center)
			if k > 0 {
				descent.Identity(t, risk, previous) // a short step would always look tight
			}
			previous = risk
		}
		return nil
	}
}

const ledgeRisk = "x^4/4 - 2*x^3/3 + x^2/2"

var convergenceAsPrinted = &check.Claim[journey]{
	Info: check.Info{
		ID:         "prop2-prm-convergence/as-printed",
		Title:      "the PRM flow descends to the only local minimizer of a sublevel set",
		Statement:  "s(t) → 0",
		Hypotheses: []string{aMinimizer, onPRM, "PR is C²", "x* is the only local minimizer in its component of {PR ≤ c}"},
		Source:     paper + "Proposition 2",
		Note: "The flow can stop at a critical point that is no minimizer. PR = " + ledgeRisk +
			" has its only minimizer at 0, but from 2 the flow tends to the ledge at 1, which it can never cross.",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: convergence.ID,
	},
	Worked: []journey{{Start: 2, Time: 1000}},
	Run: func(p *check.Pass, j journey) error {
		// G = x(x − 1)² has two zeros and changes sign once.
		component := attraction.Component{Compact: true, Minimizers: 1, CriticalPoints: 2}
		return cmp.Or(attraction.Proposition2AsPrinted(component), j.passes(p, ledgeRisk, flow.PRM, 1))
	},
}

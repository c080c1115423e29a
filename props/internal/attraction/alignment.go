package attraction

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const aligned = "|g|² ≤ −⟨F, g⟩ near x*"

var alignment = &check.Claim[flows.Aligned]{
	Info: check.Info{
		ID:         "thm2-alignment",
		Title:      "an aligned perturbation lets the RGD flow descend to the minimizer",
		Statement:  "V(x(t)) + ∫_0^t |G|² ≤ V(x_0)\ns(t) → 0",
		Hypotheses: []string{aMinimizer, theSlopes, "x′ = −F", aligned, "x* is an isolated critical point"},
		Source:     paper + "Theorem 2",
		Note: "The second hypothesis is added. A finite run cannot show a limit, so s is held under " +
			"√(c2/c1) s0 exp(−c3² t/(2 c2)), which the first line and Assumption 1 give.",
		Origin: check.Corrected, Evidence: check.Numeric, Tight: []string{"energy"},
	},
	Family: flows.AlignedSurfaces,
	Run:    runAlignment(unchanged),
	Faults: []check.Fault[flows.Aligned]{
		algorithmFault("opposed", "the perturbation works slightly against the descent",
			runAlignment(func(a *flows.Aligned) { a.Boost = -0.01 })),
	},
}

func runAlignment(edit func(*flows.Aligned)) run[flows.Aligned] {
	return func(p *check.Pass, a flows.Aligned) error {
		constants, neighborhood := a.Constants(), a.Neighborhood()
		edit(&a)
		risk, start, dim := a.Risk(), a.Start.From(a.Center), len(a.Center)
		initial, err1 := attraction.AlignedRisk(neighborhood, excessRisk(risk, start, a.Center))
		bound, err2 := attraction.SharpTheorem1(constants, a.Start.Length)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		c := course{&metered{risk, make([]float64, dim)}, flow.RGD, a.Ball, a.Start, a.Horizon}
		f := c.flow()
		f.Scales = append(slices.Repeat([]float64{1}, dim), constants.C4*a.Radius)
		trajectory, err := f.Trajectory(context.Background(), append(start, 0), a.Horizon)
		if err != nil {
			return err
		}
		energy, near := p.Bound("energy", c.riskFloor(constants)), p.Decaying("distance", c.floor(), bound.At(0), 0)
		for k, t := range trajectory.Times() {
			x, spent := trajectory.Point(k)[:dim], trajectory.Point(k)[dim]
			if left := excessRisk(risk, x, a.Center); left > initial/2 {
				energy.Identity(t, left+spent, initial) // any flow looks tight just after its start
			} else {
				energy.AtMost(t, left+spent, initial)
			}
			near.AtMost(t, distance(x, a.Center), bound.At(t))
		}
		return nil
	}
}

// metered adds to the RGD flow of a risk a last coordinate that integrates |G|².
// It serves one trajectory, and so may own scratch space.
type metered struct {
	flow.Risk
	slope []float64
}

func (m *metered) Dim() int { return len(m.slope) + 1 }

func (m *metered) Gradient(dst, x []float64) {
	dim := len(m.slope)
	m.Risk.Gradient(dst[:dim], x[:dim])
	m.Perturbation(m.slope, x[:dim])
	floats.Add(m.slope, dst[:dim])
	dst[dim] = -vec.Dot(m.slope, m.slope)
}

var alignmentAsPrinted = &check.Claim[journey]{
	Info: check.Info{
		ID:         "thm2-alignment/as-printed",
		Title:      "alignment alone makes a minimizer attract the RGD flow",
		Statement:  "s(t) → 0 from every start near x*",
		Hypotheses: []string{aMinimizer, theSlopes, "x′ = −F", aligned},
		Source:     paper + "Theorem 2",
		Note: "In degenerate cases, other equilibria crowd toward the minimizer and stop the flow. " +
			"With g = 0 and G = x³ sin²(1/x), the minimizer 0 is strict, " +
			"but every 1/(kπ) is an equilibrium, which no trajectory can cross. From 0.1 the flow tends to 1/(4π).",
		Origin: check.Printed, Evidence: check.Numeric, False: true, CorrectedBy: alignment.ID,
	},
	Worked: []journey{{Start: 0.1, Time: 1e6}},
	Run: func(p *check.Pass, j journey) error {
		// PR has no closed form, but this risk has the same F, and so the same RGD flow.
		return cmp.Or(
			attraction.Theorem2AsPrinted(attraction.Neighborhood{}),
			j.passes(p, "x*y^3*sin(1/y)^2", flow.RGD, 1/(4*math.Pi)),
		)
	},
}

// Package guarantee joins the table of [theory.Guarantees] to package sim: it
// measures what a guarantee needs to know of a start, and builds the run that a
// guarantee is about.
package guarantee

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Start measures a start x, in the regularizer's domain, from an equilibrium.
func Start(p sim.Problem, x, equilibrium []float64) (theory.Start, error) {
	penalty, isPenalty := p.Penalty()
	if err := theory.Require(isPenalty, "a regularizer made of a ridge, an l1 term, a box and a ball"); err != nil {
		return theory.Start{}, err
	}
	gap, err := p.Gap(equilibrium)
	if err != nil {
		return theory.Start{}, err
	}
	// A penalty is never negative, so its value bounds its excess over its minimum.
	start := theory.Start{Distance2: vec.SquaredDistance(x, equilibrium), Gap: gap(x), Penalty: penalty.Value(x)}
	if reach := penalty.Reach(len(x)); numeric.Finite(reach) {
		risk, err := p.Population()
		if err != nil {
			return theory.Start{}, err
		}
		slope := make([]float64, len(x))
		risk.Gradient(slope, x, x)
		start.Slope, start.Reach = math.Sqrt(dense.Dot(slope, slope)), reach+math.Sqrt(dense.Dot(x, x))
	}
	return start, nil
}

// Weight returns the weights of the average that g is about, or nil if it is
// about the iterate. The schedule is that of g's plan, or nil.
func Weight(g theory.Guarantee, s theory.Setting, schedule theory.Schedule) sim.Weight {
	if !g.Averaged() {
		return nil
	}
	average := g.Average(s, schedule)
	if average.Weight != nil {
		return sim.Geometric(average.Weight)
	}
	return sim.RunningMean{From: average.From}
}

// Averaged returns m, reporting an average of its iterates, inner ones included.
// A nil weight leaves it as it is.
func Averaged(m sim.Method, weight sim.Weight) sim.Method {
	if weight == nil {
		return m
	}
	if inexact, ok := m.(sim.Inexact); ok {
		inexact.Inner = sim.Averaged{Method: inexact.Inner, Weight: weight}
		return inexact
	}
	return sim.Averaged{Method: m, Weight: weight}
}

// Steps returns a plan's schedule, to be run for its number of deployments.
func Steps(plan theory.Plan) sim.Schedule {
	if plan.Schedule[0].Step == 0 { // the method has no step size
		return sim.Constant(1)
	}
	return sim.Staged(plan.Schedule)
}

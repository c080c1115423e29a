package stochastic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// oneStep names the bound of every one-step inequality.
const oneStep = "one step"

const finiteSums = "The expectation is a finite sum over the outcomes of one step from an arbitrary state, " +
	"on all four families and every regularizer. What both sides share is canceled, so the ratio measures the step's progress."

// finiteSupport reports whether the outcomes of a step can be listed.
func (t *trial) finiteSupport() bool {
	return t.noiseless() || t.Family == gen.Reweighted || t.Family == gen.Logistic ||
		t.Noise == gen.Discrete || t.Noise == gen.Rademacher
}

func (t *trial) noiseless() bool { return t.Sigma2 == 0 && t.Family != gen.Logistic }

// outcomes lists the ways in which one step from a state can end.
func (t *trial) outcomes(from sim.State) ([]sim.Outcome, error) {
	return sim.Outcomes(t.Problem, t.method, from, t.Step)
}

// checkProgress compares a one-step inequality toward the equilibrium.
func (t *trial) checkProgress(p *check.Pass, progress theory.Progress, from sim.State) error {
	outcomes, err := t.outcomes(from)
	if err != nil {
		return err
	}
	measured := theory.Transition{
		Next:     sim.Expect(outcomes, func(s sim.State) float64 { return t.Distance2(s.X) }),
		Current:  t.Distance2(from.X),
		Deployed: t.Distance2(from.Deployed),
	}
	if progress.Gap != 0 {
		measured.Gap = sim.Expect(outcomes, func(s sim.State) float64 { return t.Gap(s.X) })
	}
	t.compareProgress(p, progress, measured)
	return nil
}

func (t *trial) compareProgress(p *check.Pass, progress theory.Progress, measured theory.Transition) {
	size := measured.Next + measured.Current + measured.Deployed
	// The objective's slope grows with the start's distance from the equilibrium,
	// also where the distances above are to another point.
	floor := progress.Gap*t.GapFloor(max(size, t.Distance2(t.Start))) + (1+math.Abs(progress.Next))*t.Distance2Floor(size)
	lhs, rhs := progress.Sides(measured)
	shared := unmoved(progress.Next, progress.Current, measured.Next, measured.Current)
	p.Bound(oneStep, floor).AtMost(check.NoStep, lhs-shared, rhs-shared)
}

// unmoved returns the part of the error that stands on both sides of a one-step
// inequality, given its coefficients and values after and before the step. Left
// in, it would bring the ratio near 1 at any short step, however slack the bound.
func unmoved(nextWeight, currentWeight, next, current float64) float64 {
	return max(min(nextWeight, currentWeight), 0) * min(next, current)
}

// checkPotential compares a one-step inequality on W = gap + modulus·d/2. The
// gap is that of the method's output, and d is that of v or, without one, of x.
func (t *trial) checkPotential(p *check.Pass, progress theory.PotentialProgress, from sim.State) error {
	outcomes, err := t.outcomes(from)
	if err != nil {
		return err
	}
	second := func(s sim.State) float64 {
		if s.V != nil {
			return t.Distance2(s.V)
		}
		return t.Distance2(s.X)
	}
	potential := func(s sim.State) float64 { return progress.Potential(t.Gap(s.Output()), second(s)) }
	size := t.Distance2(from.Output()) + second(from) + t.Distance2(from.Deployed) + sim.Expect(outcomes, second)

	next, current := sim.Expect(outcomes, potential), potential(from)
	lhs, rhs := progress.Sides(next, current, t.Distance2(from.Deployed))
	shared := unmoved(progress.Next, progress.Current, next, current)
	p.Bound(oneStep, t.GapFloor(size)+progress.Modulus*t.Distance2Floor(size)).AtMost(check.NoStep, lhs-shared, rhs-shared)
	return nil
}

// anywhere returns the equilibrium plus an offset, inside the domain or not.
func (t *trial) anywhere(offset []float64) []float64 {
	x := make([]float64, t.Dim)
	copy(x, offset)
	floats.Add(x, t.Equilibrium)
	return x
}

func separation(x, y []float64) float64 { return floats.Distance(x, y, 2) }

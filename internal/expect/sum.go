package expect

import (
	"cmp"
	"errors"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// maxBranches bounds the states of one step of a finite sum.
const maxBranches = 64

// Sum compares the start and the first steps of a noisy run by summing over
// every sequence of samples, if they can be listed. It returns the last step
// that it covered.
func (t *Trial) Sum(c Claim) (int, error) {
	level := []sim.Outcome{{State: sim.State{X: t.Run.Start}, Probability: 1}}
	c.Compare(t.summed(0, level))
	if sim.Describe(t.Run.Method).InnerSteps > 0 {
		return 0, nil
	}
	step := 0
	for branching := 1; step < min(t.Run.Steps, maxBranches) && len(level)*branching <= maxBranches && !t.Pass.Failed(); step++ {
		next, err := t.branch(level, step)
		if errors.Is(err, theory.ErrHypothesis) {
			break
		} else if err != nil {
			return step, err
		}
		point := t.summed(step+1, next)
		if !(point.Dist2 <= sim.DivergenceLimit*sim.DivergenceLimit) {
			c.Diverged(t.Run.Steps)
			return t.Run.Steps, nil
		}
		c.Compare(point)
		branching, level = len(next)/len(level), next
	}
	return step, nil
}

// branch returns every way in which the given step can end.
func (t *Trial) branch(level []sim.Outcome, step int) (next []sim.Outcome, err error) {
	stage, err := t.Run.StageFrom(step)
	if err = cmp.Or(err, theory.Require(stage.Batch == 1, "one sample a step")); err != nil {
		return nil, err
	}
	for _, from := range level {
		outcomes, err := sim.Outcomes(t.Run.Problem, t.Run.Method, from.State, stage.Step)
		if err != nil {
			return nil, err
		}
		for _, to := range outcomes {
			to.Probability *= from.Probability
			next = append(next, to)
		}
	}
	return next, nil
}

func (t *Trial) summed(step int, level []sim.Outcome) Point {
	mean := func(q *Quantity) float64 {
		at := q.At(t.Setup)
		return sim.Expect(level, func(s sim.State) float64 { return at(s.Output()) })
	}
	point := Point{T: step, Samples: step, Dist2: mean(Dist2)}
	for _, q := range t.Of {
		point.Values = append(point.Values, mean(q))
	}
	return point
}

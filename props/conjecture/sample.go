package conjecture

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/props/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/sim"
)

const (
	pilotReplicas = 16
	firstReplicas = 64
	growth        = 8 // of the replicas, from one round to the next
	maxReplicas   = 1 << 15
	maxWork       = 1e7 // gradient steps in one round
)

// A statistic is a sum a·dist2 + b·gap through which alone a comparison depends
// on the run. A bound on its mean is what a betting test can judge.
type statistic struct {
	weights *formula.Program // a and b
}

// newStatistic returns nil if a comparison, given as left less right, has none.
func newStatistic(s *statement, excess *formula.Expr) *statistic {
	weights := []*formula.Expr{excess.Derivative(dist2), excess.Derivative(gap)}
	for i, name := range s.measured {
		if !slices.Contains(excess.Variables(), name) {
			weights[i], weights[1-i] = formula.Number(0), formula.Number(1)
			break
		}
	}
	if slices.ContainsFunc(weights, s.measures) {
		return nil
	}
	return &statistic{formula.Compile(s.inputs, weights...)}
}

// sample judges the steps after the known ones. A small run picks, for each
// comparison, the step that looks worst; fresh replicas then test that step alone.
func (tr *trial) sample(known int) error {
	// An estimate cannot tell whether an assumption on an expectation holds.
	if known >= tr.run.Steps || tr.done() || tr.assumes(dist2) || tr.assumes(gap) {
		return nil
	}
	run := tr.run
	run.Replicas, run.Seed = pilotReplicas, tr.pass.Seed()
	pilot, err := sim.Simulate(context.Background(), run)
	if err != nil {
		return err
	}
	for i, s := range tr.conjecture.sampling {
		if point, ok := tr.closest(&tr.courses[i], pilot.Points, known); ok && s != nil && !tr.done() {
			if err := tr.test(i, s, point); err != nil {
				return err
			}
		}
	}
	return nil
}

// closest returns the point at which a violation would be cheapest to confirm
// or, if the estimates show none, the one that comes nearest.
func (tr *trial) closest(c *course, points []sim.Point, known int) (best sim.Point, found bool) {
	highest := math.Inf(-1)
	for _, point := range points {
		tr.move(point, 0)
		if point.T <= known || !tr.applies() {
			continue
		}
		left, right := c.at(tr.values)
		score := (left - right) / (math.Abs(left) + math.Abs(right))
		if score > 0 {
			score /= math.Pow(float64(point.T), 0.1)
		}
		if score > highest && left > tr.errors[tr.index[dist2]] {
			best, highest, found = point, score, true
		}
	}
	return best, found
}

// test samples one step in growing rounds, while the estimate stays above the bound.
func (tr *trial) test(comparison int, s *statistic, point sim.Point) error {
	c, weights := &tr.courses[comparison], make([]float64, 2)
	tr.move(point, 0)
	s.weights.NewEvaluator().At(weights, tr.values)
	limit, ok := tr.largestMean(c, weights)
	if !ok {
		return nil
	}
	run := tr.run
	run.Steps, run.At, run.Finals = point.T, []int{}, true
	work := float64(point.T * tr.conjecture.stepCost(tr.instance))
	for n := firstReplicas; n == firstReplicas || n <= maxReplicas && float64(n)*work <= maxWork && !tr.done(); n *= growth {
		run.Replicas, run.Seed = n, random.Derive(tr.pass.Seed(), uint64(n+comparison))
		result, err := sim.Simulate(context.Background(), run)
		if err != nil || result.Diverged {
			return err
		}
		samples := make([]float64, n)
		for i, replica := range result.Replicas {
			samples[i] = weights[0] * replica.Dist2
			if weights[1] != 0 {
				samples[i] += weights[1] * replica.Gap
			}
		}
		// Testing fewer rounds cannot add false alarms. Leaving out those that exceed
		// the bound by little more than their noise keeps that out of the worst ratio.
		mean, deviation := stat.MeanStdDev(samples, nil)
		noise := deviation / math.Sqrt(float64(n))
		bound := tr.bound(c, weights[0]*tr.errors[tr.index[dist2]]+weights[1]*tr.errors[tr.index[gap]])
		if mean <= limit || mean > limit+4*noise {
			bound.MeanAtMost(float64(point.T), samples, limit)
		}
		if mean <= limit+noise/2 {
			break
		}
	}
	return nil
}

// largestMean returns the mean of the statistic above which the comparison
// fails at the current step, or false if it is not such an upper bound.
func (tr *trial) largestMean(c *course, weights []float64) (float64, bool) {
	if !(min(weights[0], weights[1]) >= 0) || !(weights[0]+weights[1] > 0) {
		return 0, false
	}
	axis := 0 // either measured name can carry the whole statistic
	if weights[1] > weights[0] {
		axis = 1
	}
	holds := func(mean float64) bool {
		tr.values[1+axis], tr.values[2-axis] = mean/weights[axis], 0
		return !tr.read(c).violated()
	}
	const huge = 1e150
	if !holds(0) || holds(huge) {
		return 0, false
	}
	limit, _ := region.Bisect(0, huge, holds)
	return limit, true
}

package conjecture

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	pilotReplicas = 16
	firstReplicas = 64
	growth        = 8 // of the replicas, from one round to the next
	maxReplicas   = 1 << 15
	maxWork       = 1e7 // gradient steps in one round
	maxSpread     = 256 // beyond it, the smallest stake of a lower test is too large to win
)

// errUntestable discards a case, so that steps which nothing judged never count as a pass.
var errUntestable = theory.Require(false,
	"a bound that sampling can test: an upper bound on a*dist2 + b*gap or, in a small enough box or ball, a lower one")

// A statistic is a sum a·dist2 + b·gap through which alone a comparison depends
// on the run. A bound on its mean is what a betting test can judge.
type statistic struct{ dist2, gap float64 }

// of returns the statistic's value, leaving out a gap that may not have been measured.
func (s statistic) of(dist2, gap float64) float64 {
	if s.gap == 0 {
		return s.dist2 * dist2
	}
	return s.dist2*dist2 + s.gap*gap
}

// statisticWeights returns the program that computes a and b for a comparison,
// given as left less right, or nil if it has no statistic.
func statisticWeights(s *statement, excess *formula.Expr) *formula.Program {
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
	return formula.Compile(s.inputs, weights...)
}

// sample judges the steps after the known ones. A small run picks, for each
// comparison, the step that looks worst; fresh replicas then test that step alone.
func (tr *trial) sample(known int) error {
	if known >= tr.run.Steps || tr.done() {
		return nil
	}
	// An estimate cannot tell whether an assumption on an expectation holds.
	if tr.assumes(dist2) || tr.assumes(gap) {
		return errUntestable
	}
	run := tr.run
	run.Replicas, run.Seed = pilotReplicas, tr.pass.Seed()
	pilot, err := sim.Simulate(context.Background(), run)
	if err != nil {
		return err
	}
	for i := range tr.courses {
		if point, ok := tr.closest(&tr.courses[i], pilot.Points, known); ok && !tr.done() {
			err = cmp.Or(tr.test(i, point), err)
		}
	}
	return err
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
		r := tr.read(c)
		score := (r.left - r.right - r.floor) / (math.Abs(r.left) + math.Abs(r.right) + r.floor)
		if score > 0 {
			score /= math.Pow(float64(point.T), 0.1)
		}
		if r.usable && score > highest {
			best, highest, found = point, score, true
		}
	}
	return best, found
}

// A hypothesis is what a comparison says of a statistic's mean at one step.
type hypothesis struct {
	statistic
	limit  float64
	spread float64 // 0 if the mean is to be at most the limit; otherwise see [check.LowerTest]
}

// test samples one step in growing rounds, while the estimate stays beyond the bound.
func (tr *trial) test(comparison int, point sim.Point) error {
	tr.move(point, 0)
	h, ok := tr.hypothesis(comparison)
	if !ok {
		return errUntestable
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
			samples[i] = h.of(replica.Dist2, replica.Gap)
		}
		mean, deviation := stat.MeanStdDev(samples, nil)
		excess, noise := mean-h.limit, deviation/math.Sqrt(float64(n))
		bound := tr.bound(&tr.courses[comparison], h.of(tr.errors[tr.index[dist2]], tr.errors[tr.index[gap]]))
		switch {
		case h.spread > 0:
			excess = -excess
			bound.MeanAtLeast(float64(point.T), samples, h.limit, h.spread)
		// Testing fewer rounds cannot add false alarms. Leaving out those that exceed
		// the bound by little more than their noise keeps that out of the worst ratio.
		case excess <= 0 || excess > 4*noise:
			bound.MeanAtMost(float64(point.T), samples, h.limit)
		}
		if excess <= noise/2 {
			break
		}
	}
	return nil
}

// hypothesis solves a comparison at the current step for the mean of its
// statistic, and reports whether a betting test can judge the result.
func (tr *trial) hypothesis(comparison int) (h hypothesis, ok bool) {
	program := tr.conjecture.weights[comparison]
	if program == nil {
		return h, false
	}
	var weights [2]float64
	program.NewEvaluator().At(weights[:], tr.values)
	h.statistic = statistic{math.Abs(weights[0]), math.Abs(weights[1])}
	if !(weights[0]*weights[1] >= 0 && h.dist2+h.gap > 0) {
		return h, false
	}
	holds := func(mean float64) bool {
		// Either measured name can carry the whole statistic.
		tr.values[tr.index[dist2]], tr.values[tr.index[gap]] = mean/h.dist2, 0
		if h.gap > h.dist2 {
			tr.values[tr.index[dist2]], tr.values[tr.index[gap]] = 0, mean/h.gap
		}
		return !tr.read(&tr.courses[comparison]).violated()
	}
	const huge = 1e150
	switch small, large := holds(0), holds(huge); {
	case small && !large:
		h.limit, _ = region.Bisect(0, huge, holds)
		return h, true
	case large && !small:
		// If X ≤ m and E X ≥ limit, then E X² ≤ m E X ≤ (m/limit) (E X)².
		h.limit, _ = region.Bisect(huge, 0, holds)
		h.spread = max(h.of(tr.ceiling())/h.limit, 1)
		return h, h.spread <= maxSpread
	}
	return h, false
}

// ceiling bounds the squared distance and the gap of every feasible decision.
func (tr *trial) ceiling() (dist2, gap float64) {
	c, k, equilibrium := tr.instance, tr.setup.Constants, tr.setup.Equilibrium
	root, infinite := math.Sqrt(float64(c.Dim)), math.Inf(1)
	offset := floats.Norm(equilibrium, 2) + floats.Norm(c.Origin, 2)
	reach := offset + min(cmp.Or(c.Ball, infinite), cmp.Or(c.Box*root, infinite))
	gradient := make([]float64, c.Dim)
	tr.setup.Risk.Gradient(gradient, equilibrium, equilibrium)
	slope := floats.Norm(gradient, 2) + c.L1*root + c.Ridge*offset
	return reach * reach, reach * (slope + (k.L+k.Lambda)*reach/2)
}

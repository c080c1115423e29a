package conjecture

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/formula"
)

// A statistic is a weighted sum of quantities through which alone a comparison
// depends on the run. A bound on its mean is what a betting test can judge.
type statistic struct {
	terms   []expect.Term
	slots   []int            // of each term, among the inputs
	weights *formula.Program // nil unless the comparison is affine in the terms
}

// newStatistic returns that of a comparison, given as left less right.
func (it *iterates) newStatistic(excess *formula.Expr) (s statistic) {
	var weights []*formula.Expr
	for i, q := range it.quantities {
		for k, slot := range []int{it.slots[i].now, it.slots[i].earlier} {
			if slot >= 0 && slices.Contains(excess.Variables(), it.statement.inputs[slot]) {
				s.terms, s.slots = append(s.terms, expect.Term{Of: q, Weight: 1, Earlier: k == 1}), append(s.slots, slot)
				weights = append(weights, excess.Derivative(it.statement.inputs[slot]))
			}
		}
	}
	if !slices.ContainsFunc(weights, it.statement.measures) {
		s.weights = formula.Compile(it.statement.inputs, weights...)
	}
	return s
}

// Tests implements [expect.Claim] for the steps after the known ones. The pilot
// picks, for each comparison, the step that looks worst.
func (tr *trial) Tests(last int, pilot func() ([]expect.Point, error)) (tests []expect.Test, err error) {
	if tr.known >= last {
		return nil, nil
	}
	// An estimate cannot tell whether an assumption on an expectation holds.
	if slices.ContainsFunc(tr.measured, tr.assumes) {
		return nil, expect.ErrUntestable
	}
	points, err := pilot()
	if err != nil {
		return nil, err
	}
	for i := range tr.courses {
		closest := tr.closest(&tr.courses[i], points)
		if closest == 0 {
			continue
		}
		tr.move(points[closest-1], 0)
		tr.move(points[closest], 0)
		if test, ok := tr.test(&tr.courses[i], tr.conjecture.statistics[i]); ok {
			tests = append(tests, test)
		} else {
			err = expect.ErrUntestable
		}
	}
	return tests, err
}

// closest returns the point at which a violation would be cheapest to confirm
// or, if the estimates show none, the one that comes nearest. It is 0 for none.
func (tr *trial) closest(c *course, points []expect.Point) (best int) {
	highest := math.Inf(-1)
	for i, point := range points {
		if !tr.visit(point, 0) || point.T <= tr.known || !tr.applies() {
			continue
		}
		r := tr.read(c)
		score := (r.left - r.right - r.floor) / (math.Abs(r.left) + math.Abs(r.right) + r.floor)
		if score > 0 {
			score /= math.Pow(float64(point.T), 0.1)
		}
		if r.usable && score > highest {
			best, highest = i, score
		}
	}
	return best
}

// test solves a comparison at the current step for the mean of its statistic,
// and reports whether that can be done.
func (tr *trial) test(c *course, s statistic) (expect.Test, bool) {
	t := tr.values[0]
	test := expect.Test{T: int(t), Terms: slices.Clone(s.terms), Bound: func(floor float64) *check.Bound { return tr.bound(c, t, floor) }}
	weights := []float64{1}
	if len(s.terms) != 1 {
		if s.weights == nil || len(s.terms) == 0 {
			return test, false
		}
		weights = make([]float64, len(s.terms))
		s.weights.NewEvaluator().At(weights, tr.values)
	}
	carrier := 0 // any one name can carry the whole sum
	for i, slot := range s.slots {
		tr.values[slot], test.Terms[i].Weight = 0, weights[i]
		if test.Floor += math.Abs(weights[i]) * tr.errors[slot]; math.Abs(weights[i]) > math.Abs(weights[carrier]) {
			carrier = i
		}
	}
	if slices.Min(weights) < 0 && slices.Max(weights) > 0 {
		r := tr.read(c)
		test.Limit = r.right - r.left
		return test, r.usable
	}
	holds := func(mean float64) bool {
		tr.values[s.slots[carrier]] = mean / math.Abs(weights[carrier])
		return !tr.read(c).violated()
	}
	const huge = 1e150
	sign := 1.0
	switch small, large := holds(0), holds(huge); {
	case small && !large:
		test.Limit, _ = region.Bisect(0, huge, holds)
	case large && !small:
		test.Limit, _ = region.Bisect(huge, 0, holds)
		sign = -1
	default: // a bound that no mean can break is true, if it is affine
		test.Limit = huge
		if !small || s.weights == nil {
			return test, false
		}
	}
	test.Limit *= sign
	for i := range test.Terms {
		test.Terms[i].Weight = sign * math.Abs(weights[i])
	}
	return test, true
}

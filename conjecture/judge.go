package conjecture

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/theory"
)

// maxUndecided is how many steps of a comparison may be beyond floating point,
// as after an underflow, before the rest are taken to be so too.
const maxUndecided = 8

// A judge holds one case against a statement, a step at a time.
type judge struct {
	*statement
	pass *check.Pass

	values, errors, shifted []float64 // by input; errors are absolute
	assumed                 []*formula.Evaluator
	courses                 []course
	adder                   adder

	decided float64 // the last step after the start that has been compared, or 0
	err     error   // the bound is undefined
}

// A course is the progress of one comparison.
type course struct {
	*comparison
	evaluator    *formula.Evaluator
	sums         []int        // that its sides read
	summedAt     float64      // the step for which they are among the values
	enclosures   interval.Box // of the inputs then, which include the sums; nil until needed
	start, limit float64      // of the right side, if it is a schedule
	identity     bool         // without noise, the sides are equal at the start by construction
	begun        bool         // a step after the start has been compared
	undecided    int          // steps since then that could not be
}

func (s *statement) newJudge(pass *check.Pass) *judge {
	n := len(s.inputs)
	numbers := make([]float64, 3*n)
	j := &judge{statement: s, pass: pass, values: numbers[:n], errors: numbers[n : 2*n], shifted: numbers[2*n:]}
	j.adder = newAdder(s.sums, j.values)
	for _, a := range s.assumptions {
		j.assumed = append(j.assumed, a.program.NewEvaluator())
	}
	for i := range s.comparisons {
		c := course{comparison: &s.comparisons[i], summedAt: -1, evaluator: s.comparisons[i].sides.NewEvaluator()}
		if len(s.sums) > 0 {
			c.sums = s.sumsIn(c.excess)
		}
		j.courses = append(j.courses, c)
	}
	return j
}

// slot returns the place among the inputs of a name of the vocabulary, or −1 if
// a parameter hides it.
func (s *statement) slot(name string) int {
	if i, ok := s.index[name]; ok && i <= len(s.measured)+len(s.constants) {
		return i
	}
	return -1
}

// set gives a name of the vocabulary its value, which the instance may miss by an absolute error.
func (j *judge) set(name string, value, err float64) { j.setSlot(j.slot(name), value, err) }

func (j *judge) setSlot(i int, value, err float64) {
	if i >= 0 {
		j.values[i], j.errors[i] = value, err
	}
}

// admit takes the values of the statement's own parameters, once the constants
// are set, and reports an assumption that the case does not meet.
func (j *judge) admit(parameters map[string]float64) error {
	for _, p := range j.free {
		value, ok := parameters[p.Name]
		if !ok || !(p.Min <= value && value <= p.Max) {
			return theory.Require(false, fmt.Sprintf("%s in [%g, %g]", p.Name, p.Min, p.Max))
		}
		j.setSlot(j.index[p.Name], value, 0x1p-52*value)
	}
	for i, a := range j.assumptions {
		if !a.stepwise && !j.meets(i) {
			values := make([]theory.Value, len(a.variables))
			for k, name := range a.variables {
				values[k] = theory.Is(name, j.values[j.index[name]])
			}
			return theory.Require(false, a.text, values...)
		}
	}
	for i := range j.courses {
		j.survey(&j.courses[i])
	}
	return nil
}

// survey finds how a comparison begins and ends.
func (j *judge) survey(c *course) {
	given := slices.Clone(j.values)
	defer copy(j.values, given)
	sidesAt := func(t float64) (left, right float64) {
		j.values[0] = t
		j.adder.update(c.sums, nil)
		return c.at(j.values)
	}
	c.start, c.limit = math.Inf(1), 0
	if _, start := sidesAt(0); c.schedule && start > 0 {
		c.start = start
	}
	if _, limit := sidesAt(1e300); limit > 0 {
		c.limit = limit
	}
	// Unrelated numbers for the start show what holds whatever the instance.
	for i, name := range j.measured {
		if initial := j.slot(j.initial[name]); initial >= 0 {
			j.values[1+i] = math.Pi + math.Sqrt2*float64(i)
			j.values[initial] = j.values[1+i]
		}
	}
	j.values[j.slot(j.noise)] = 0
	left, right := sidesAt(0)
	c.identity = math.Abs(left-right) <= 1e-9*math.Abs(left)
}

func (j *judge) meets(assumption int) bool {
	var truth [1]float64
	j.assumed[assumption].At(truth[:], j.values)
	return truth[0] == 1
}

// applies reports whether the assumptions select the current step.
func (j *judge) applies() bool {
	for i, a := range j.assumptions {
		if a.stepwise && !j.meets(i) {
			return false
		}
	}
	return true
}

func (c *course) at(values []float64) (left, right float64) {
	var sides [2]float64
	c.evaluator.At(sides[:], values)
	return sides[0], sides[1]
}

// done reports whether further steps can change the outcome.
func (j *judge) done() bool { return j.err != nil || j.pass.Failed() }

// compare records the bound at the current step.
func (j *judge) compare() {
	if !j.applies() {
		return
	}
	t := j.values[0]
	for i := range j.courses {
		c := &j.courses[i]
		if c.undecided >= maxUndecided {
			continue
		}
		r := j.read(c)
		if r.usable && c.Strict && r.tied(!c.begun) {
			j.pass.Undecided(fmt.Sprintf("%s is equal to its strict bound, to within rounding; if equality is allowed, write <= or >=", c.name))
		}
		switch {
		case r.undefined && t > 0:
			j.err = fmt.Errorf("the bound takes a root, logarithm or power of a negative number at t = %g; exclude such instances with assume", t)
		case !r.usable:
			if c.begun { // a bound may be infinite at first, as C/max(t - 100, 0) is
				c.undecided++
			}
		case t == 0 && c.identity:
			j.bound(c, t, r.floor).Identity(t, r.left, r.right)
		default:
			c.begun = t > 0
			j.bound(c, t, r.floor).AtMost(t, r.left, r.right)
			if !c.identity && r.right <= c.start/2 && r.right > 1.001*c.limit && c.start < math.Inf(1) {
				// A constant that is attained at the start must not hide the rate from the climb.
				j.pass.Bound(c.name+", once its bound has halved", r.floor).AtMost(t, r.left, r.right)
			}
		}
	}
}

// fails reports whether compare would find a violation.
func (j *judge) fails() bool {
	return j.applies() && slices.ContainsFunc(j.courses, func(c course) bool { return c.undecided < maxUndecided && j.read(&c).violated() })
}

// bound returns the record of a comparison at step t. One that begins as an
// identity says nothing of its slack until it has decayed.
func (j *judge) bound(c *course, t, floor float64) *check.Bound {
	j.decided = max(j.decided, t)
	start := math.Inf(1)
	if c.identity {
		start = c.start
	}
	if c.lower {
		return j.pass.Bound(c.name, floor).Lower()
	}
	return j.pass.Decaying(c.name, floor, start, c.limit)
}

// outcome returns what a claim's Run should, after a run of the given length.
func (j *judge) outcome(length float64) error {
	if j.done() {
		return j.err
	}
	return theory.Require(j.decided > 0 || length == 0, "a step after the start at which the assumptions hold and the bound is finite")
}

// A reading is the two sides of a comparison at one step.
type reading struct {
	left, right float64
	floor       float64 // how far left may exceed right through errors alone
	usable      bool    // otherwise a side is infinite, or lost to rounding
	undefined   bool    // a side has no value here or nearby
}

func (r reading) violated() bool { return r.usable && check.Exceeds(r.left, r.right, 0, r.floor) }

// tied reports whether the sides cannot be told apart. After the first step, it
// is no tie that both have decayed to the floor.
func (r reading) tied(first bool) bool {
	return r.right-r.left <= r.floor+0x1p-40*math.Abs(r.right) && (first || !math.IsNaN(check.Ratio(r.left, math.Abs(r.right), r.floor)))
}

// read evaluates a comparison in floating point, and in interval arithmetic if it seems to fail.
func (j *judge) read(c *course) reading {
	if t := j.values[0]; len(c.sums) > 0 && c.summedAt != t {
		j.adder.update(c.sums, nil)
		c.summedAt, c.enclosures = t, nil
	}
	copy(j.shifted, j.values)
	for i := range j.measured {
		j.shifted[1+i] += j.errors[1+i]
	}
	left, right := c.at(j.shifted)
	var r reading
	r.left, r.right = c.at(j.values)
	r.floor = math.Abs(left-r.left) + math.Abs(right-r.right)
	switch {
	case math.IsNaN(r.left) || math.IsNaN(r.right):
		if c.evaluator.OutOfDomain(0) || c.evaluator.OutOfDomain(1) {
			_, defined := j.encloseNearby(c, math.Inf(1))
			r.undefined = !defined
		}
		return r
	case r.left > r.right+r.floor+0x1p-40*math.Abs(r.right):
		return j.scrutinize(c, r)
	}
	r.usable = numeric.AllFinite(r.left, r.right, r.floor)
	return r
}

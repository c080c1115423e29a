package conjecture

import (
	"errors"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

const (
	maxSums = 8
	// maxTerms limits those of all the sums at one step. Beyond it, the step is not compared.
	maxTerms = 200_000
)

// A sum is a finite sum in the bound, whose value is an input of the comparisons.
type sum struct {
	typed        formula.Sum
	value, index int // among the inputs
	limits, term *formula.Program
	// The sums that the limits and the term read, and which must be computed first.
	beforeLimits, beforeTerm []int
}

func (s *statement) addSums(sums []formula.Sum) error {
	if len(sums) > maxSums {
		return errors.New("there are more than 8 sums")
	}
	first := len(s.inputs)
	for _, typed := range sums {
		s.inputs = append(s.inputs, typed.Name, typed.Index)
	}
	for i, typed := range sums {
		limits := formula.Apply(formula.Add, typed.First, typed.Last)
		if s.measures(limits) || s.measures(typed.Term) {
			return errors.New("a sum may hold only t and constants, not what the run measures")
		}
		s.note(formula.Apply(formula.Add, limits, typed.Term))
		s.sums = append(s.sums, sum{
			typed: typed, value: first + 2*i, index: first + 2*i + 1,
			limits: formula.Compile(s.inputs, typed.First, typed.Last), term: formula.Compile(s.inputs, typed.Term),
			beforeLimits: s.sumsIn(limits), beforeTerm: s.sumsIn(typed.Term),
		})
	}
	return nil
}

// sumsIn returns the sums that a formula reads directly.
func (s *statement) sumsIn(e *formula.Expr) (read []int) {
	variables := e.Variables()
	for i, sum := range s.sums {
		if slices.Contains(variables, s.inputs[sum.value]) {
			read = append(read, i)
		}
	}
	return read
}

// nestsSums reports whether some sum has another in its term.
func (s *statement) nestsSums() bool {
	return slices.ContainsFunc(s.sums, func(sum sum) bool { return len(sum.beforeTerm) > 0 })
}

// An adder computes sums among one case's inputs.
type adder struct {
	sums          []sum
	values        []float64
	limits, terms []*formula.Evaluator
	budget, added int // terms left for this step, and computed in all
}

func newAdder(sums []sum, values []float64) adder {
	a := adder{sums: sums, values: values}
	for _, s := range sums {
		a.limits, a.terms = append(a.limits, s.limits.NewEvaluator()), append(a.terms, s.term.NewEvaluator())
	}
	return a
}

// update sets the given sums among the values and, if there is a box of the
// inputs, encloses them there too.
func (a *adder) update(sums []int, box interval.Box) {
	a.budget = maxTerms
	a.compute(sums, box)
	a.added += maxTerms - a.budget
}

func (a *adder) compute(sums []int, box interval.Box) {
	for _, i := range sums {
		s := &a.sums[i]
		a.compute(s.beforeLimits, box)
		var limits [2]float64
		a.limits[i].At(limits[:], a.values)
		// A limit that is whole but for rounding counts as whole.
		first, last := math.Ceil(limits[0]-1e-9), math.Floor(limits[1]+1e-9)
		total, enclosure := 0.0, interval.Point(0)
		if !(last-first < float64(a.budget) && math.Abs(first) < 1e15) {
			total, enclosure, last = math.NaN(), interval.Undefined(), math.NaN()
		}
		for k := first; k <= last; k++ {
			a.values[s.index], a.budget = k, a.budget-1
			if box != nil {
				box[s.index] = interval.Point(k)
			}
			a.compute(s.beforeTerm, box)
			var term [1]float64
			a.terms[i].At(term[:], a.values)
			if total += term[0]; box != nil {
				enclosure = enclosure.Add(enclose.Outputs(s.term, box)[0])
			}
		}
		if a.values[s.value] = total; box != nil {
			box[s.value] = enclosure
		}
	}
}

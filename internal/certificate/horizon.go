package certificate

import (
	"fmt"
	"math/big"
	"slices"
)

// A Quantity is something that a statement speaks of.
type Quantity string

// The quantities. The first three are expectations at a step.
const (
	Dist2    Quantity = "dist2"
	Gap      Quantity = "gap"
	Grad2    Quantity = "grad2"  // the squared gradient of f_x̄
	Variance Quantity = "sigma2" // any bound on the variance of one sample's gradient
	Unit     Quantity = "unit"   // any number that is not negative
)

// A Measure is a multiple of a quantity.
type Measure struct {
	Weight   *big.Rat `json:"weight"`
	Quantity Quantity `json:"quantity"`
	Step     int      `json:"step"`
}

// A Limit says that a sum of measures is at most a number.
type Limit struct {
	Sum    []Measure `json:"sum"`
	AtMost *big.Rat  `json:"at_most"`
}

// A Horizon asks how large a sum of measures can be within the limits. It is
// about runs with noise if it mentions the [Variance], and otherwise without.
type Horizon struct {
	Of    []Measure `json:"of"`
	Given []Limit   `json:"given"`
	Level Level     `json:"level"`
}

func (h Horizon) sums() [][]Measure {
	sums := [][]Measure{h.Of}
	for _, limit := range h.Given {
		sums = append(sums, limit.Sum)
	}
	return sums
}

func mentions(measures []Measure, quantities ...Quantity) bool {
	return slices.ContainsFunc(measures, func(m Measure) bool { return slices.Contains(quantities, m.Quantity) })
}

// Noisy reports whether the horizon is about runs with noise.
func (h Horizon) Noisy() bool { return mentions(slices.Concat(h.sums()...), Variance) }

// Steps returns the last step that the horizon mentions.
func (h Horizon) Steps() int {
	steps := 0
	for _, m := range slices.Concat(h.sums()...) {
		steps = max(steps, m.Step)
	}
	return steps
}

// startsAtEquilibrium reports whether a limit says dist2_0 ≤ 0.
func (h Horizon) startsAtEquilibrium() bool {
	return slices.ContainsFunc(h.Given, func(l Limit) bool {
		return l.AtMost.Sign() == 0 && len(l.Sum) == 1 && l.Sum[0].Quantity == Dist2 && l.Sum[0].Step == 0 && l.Sum[0].Weight.Sign() > 0
	})
}

func (h Horizon) validate() error {
	if h.Steps() > MaxSteps {
		return fmt.Errorf("%w: it has %d steps, and the limit is %d", ErrTooLarge, h.Steps(), MaxSteps)
	}
	if slices.ContainsFunc(h.Given, func(l Limit) bool { return l.AtMost == nil }) {
		return invalid("a limit has no number")
	}
	return validateMeasures(slices.Concat(h.sums()...))
}

func validateMeasures(measures []Measure) error {
	if slices.ContainsFunc(measures, func(m Measure) bool { return m.Weight == nil || m.Step < 0 }) {
		return invalid("a quantity has no weight, or a negative step")
	}
	return nil
}

// A Search is the program of a [Horizon].
type Search struct {
	Program
	Objective Form

	// At the additive level, these are the data of a real problem. Noise is nil
	// if there is none.
	Start, Noise         *Vector
	Loss, Shift, Penalty []Sample
}

// MaxTreeDraws is the most noisy gradients that the additive level takes. It
// follows every sequence of the two outcomes ±w.
const MaxTreeDraws = 4

// Search returns the program of a horizon.
func (m *Model) Search(h Horizon) (*Search, error) {
	if err := h.validate(); err != nil {
		return nil, err
	}
	sums, steps := h.sums(), h.Steps()
	r := m.newRun(h.Level, h.Noisy(), mentions(slices.Concat(sums...), Gap))
	x0, paths := origin, 1
	if !h.startsAtEquilibrium() {
		x0 = r.newVector(State)
	}
	if draws := steps * m.Form.Draws(); r.noisy && h.Level == Additive && draws > 0 {
		if draws > MaxTreeDraws || m.batch != nil {
			return nil, fmt.Errorf("%w: its noise has too many outcomes to follow", ErrTooLarge)
		}
		r.sharedW, paths = r.newVector(Noise), 1<<draws
		r.limitVariance(r.sharedW, one)
	}
	forms, share := make([]Form, len(sums)), big.NewRat(1, int64(paths))
	for r.signs = range paths {
		r.pass, r.noises = 0, 0
		for registers := r.start(x0); r.err == nil; registers = r.advance(registers) {
			for i, sum := range sums {
				for _, measure := range sum {
					if measure.Step == r.pass {
						forms[i].add(times(share, measure.Weight), r.measure(measure.Quantity, registers[0]))
					}
				}
			}
			if r.pass == steps {
				break
			}
		}
	}
	for i, limit := range h.Given {
		row := Row{Constant: limit.AtMost, kind: "given", i: i}
		row.add(minusOne, forms[i+1])
		r.Rows = append(r.Rows, row)
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return &Search{r.Program, forms[0], x0, r.sharedW, r.losses[origin].samples, r.shifts.samples, r.penalty.samples}, nil
}

// measure returns a quantity at the output p.
func (r *run) measure(q Quantity, p point) Form {
	if q == Variance || q == Unit {
		return r.constant(q)
	}
	x := r.normal(p, equilibrium, "the output")
	switch q {
	case Dist2:
		return Form{Products: []Product{product(one, x, x)}}
	case Grad2:
		if r.hasSlope() {
			r.fail(notCovered("with a regularizer or ridge, the gradient at the equilibrium has no bound"))
		}
		g := combine(multiple{r.Alpha, x}, multiple{r.Spread, r.loss(origin, x).Slope})
		return Form{Products: []Product{product(one, g, g)}}
	case Gap:
		var gap Form
		gap.add(new(big.Rat).Add(r.Alpha, r.Ridge), Form{Products: []Product{product(half, x, x)}})
		h := r.loss(origin, x)
		gap.add(r.Spread, Form{[]Product{product(half, h.Slope, h.Slope)}, h.value()})
		gap.add(r.penaltyScale, Form{Values: r.penaltyAt(p, x).value()})
		return gap
	}
	r.fail(invalid("there is no quantity %q", q))
	return Form{}
}

func (s Sample) value() []Value {
	if s.Value < 0 {
		return nil
	}
	return []Value{{one, s.Value}}
}

// penaltyAt samples R at the output p, which is x in the normal form. A start
// lies in the domain of R, and so does a mean of points that do.
func (r *run) penaltyAt(p point, x *Vector) Sample {
	if !r.Regularized {
		return r.penalty.samples[0]
	}
	if slices.Contains(r.answers, x) {
		return r.valued(x)
	}
	sample, ok := r.penalty.at(x)
	if ok {
		return sample
	}
	if sample = (Sample{x, nil, r.newValue(Penalty)}); r.level == Additive {
		sample.Slope = r.newVector(Support, x) // without which a witness would fall short of the value
	}
	if !r.jensen(p, sample.Value) {
		r.fail(notCovered("after pass %d, the output is not a mean of proximal points, so a constraint can make its gap infinite", r.pass))
	}
	return r.penalty.add(sample)
}

func (r *run) constant(q Quantity) Form {
	if _, ok := r.constants[q]; !ok {
		r.constants[q] = r.newValue(Role(q))
	}
	return Form{Values: []Value{{one, r.constants[q]}}}
}

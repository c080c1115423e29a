package certificate

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
)

// MaxHistory is the most passes that a Lyapunov function looks ahead.
const MaxHistory = 2

// A Descent states that a function V of the registers, and of what the next
// History passes use, meets these conditions in expectation at every step t:
//
//	V_t ≥ Weight·(the quantity Of at step t + History)
//	V_{t+1} ≤ Rate·V_t + Noise·σ²
//	V_0 ≤ the sum of Start, if there is one.
//
// It is about runs with noise if Noise is given, and otherwise without.
type Descent struct {
	Of      Quantity  `json:"of"`
	History int       `json:"history"`
	Level   Level     `json:"level"`
	Weight  *big.Rat  `json:"weight"`
	Rate    *big.Rat  `json:"rate"`
	Noise   *big.Rat  `json:"noise,omitempty"`
	Start   []Measure `json:"start,omitempty"`
	// Function holds V's coefficient on each of [Conditions.Terms].
	Function map[string]*big.Rat `json:"function"`
}

// Floor returns the value, for σ² = 1, that the quantity does not exceed in the long run.
func (d Descent) Floor() (*big.Rat, error) {
	if d.Noise == nil || d.Rate.Cmp(one) >= 0 {
		return nil, invalid("a floor needs noise, and a rate below 1")
	}
	floor := new(big.Rat).Sub(one, d.Rate)
	return floor.Quo(d.Noise, floor.Mul(floor, d.Weight)), nil
}

// A window lists unknowns by their place in the method, even where two places
// hold the same one, so that it is the same function of the run at every step.
type window struct {
	suffix  string // of the names that are added next
	vectors []named[*Vector]
	values  []named[[]Value]
}

type named[T any] struct {
	name string
	item T
}

func (w *window) addVector(v *Vector, role Role, exists bool) {
	if exists {
		w.vectors = append(w.vectors, named[*Vector]{string(role) + w.suffix, v})
	}
}

func (w *window) addSample(s Sample, vector, value Role, exists bool) {
	if w.addVector(s.Slope, vector, exists && vector != ""); exists {
		w.values = append(w.values, named[[]Value]{string(value) + w.suffix, s.value()})
	}
}

// terms returns the names and forms of everything that V may be a sum of.
func (w window) terms() (names []string, forms []Form) {
	for i, a := range w.vectors {
		for _, b := range w.vectors[:i+1] {
			names = append(names, "<"+b.name+", "+a.name+">")
			forms = append(forms, Form{Products: []Product{product(one, b.item, a.item)}})
		}
	}
	for _, v := range w.values {
		names, forms = append(names, v.name), append(forms, Form{Values: v.item})
	}
	return names, forms
}

// Conditions are the programs of a [Descent], one for each of its conditions.
type Conditions struct {
	Programs []*Program
	Terms    []string

	quantity, variance, start Form
	dominating, first         []Form // the terms in the first and third program
	now, next                 []Form // and in the second
}

// maxTerms limits the unknown coefficients of a Lyapunov function.
const maxTerms = 400

// Conditions returns the programs of d. Of its numbers, they depend only on Start.
func (m *Model) Conditions(d Descent) (*Conditions, error) {
	switch {
	case !m.Stationary:
		return nil, notCovered("a rate for all steps needs coefficients, a step size and a batch that do not depend on t")
	case d.History < 0 || d.History > MaxHistory || d.Level == Additive || d.Of == Variance || d.Of == Unit:
		return nil, invalid("its history, level or quantity is not one that proves a rate")
	}
	c := &Conditions{}
	var errs [3]error
	r, windows, output := m.lookAhead(d, d.History, true)
	if c.Terms, c.dominating = windows[0].terms(); len(c.Terms) > maxTerms {
		return nil, fmt.Errorf("%w: its Lyapunov function has more than %d terms", ErrTooLarge, maxTerms)
	}
	c.quantity = r.measure(d.Of, output)
	errs[0], c.Programs = r.finish(), append(c.Programs, &r.Program)

	r, windows, _ = m.lookAhead(d, d.History+1, true)
	_, c.now = windows[0].terms()
	_, c.next = windows[1].terms()
	if r.noisy {
		c.variance = r.constant(Variance)
	}
	errs[1], c.Programs = r.finish(), append(c.Programs, &r.Program)

	if d.Start != nil {
		if err := validateMeasures(d.Start); err != nil {
			return nil, err
		}
		r, windows, _ = m.lookAhead(d, d.History, false)
		_, c.first = windows[0].terms()
		for _, measure := range d.Start {
			if measure.Step != 0 {
				return nil, invalid("the bound on V at the start mentions a later step")
			}
			c.start.add(measure.Weight, r.measure(measure.Quantity, point{r.intern(unit(0)), equilibrium, origin}))
		}
		errs[2], c.Programs = r.finish(), append(c.Programs, &r.Program)
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// lookAhead runs some passes, from the start or from any state, and returns the
// window that begins at each pass, and the last output.
func (m *Model) lookAhead(d Descent, passes int, anyState bool) (*run, []window, point) {
	r := m.newRun(d.Level, d.Noise != nil, d.Of == Gap || mentions(d.Start, Gap))
	r.anyNoise = anyState && passes == d.History // the first condition has no term in σ²
	registers := r.start(r.newVector(State))
	for i := 1; anyState && i < len(registers); i++ {
		registers[i] = point{r.newVector(State), registers[i].offset, r.answer(origin, slope).mix}
	}
	windows := make([]window, passes-d.History+1)
	for t := 0; ; t++ {
		if d.Of != Dist2 { // V can bound the gap only if it sees the loss at the output
			x := r.normal(registers[0], equilibrium, "the output")
			r.window.suffix = fmt.Sprint(t)
			r.window.addSample(r.loss(origin, x), Slope, Height, r.Spread.Sign() != 0)
			r.window.addSample(r.penaltyAt(registers[0], x), "", Penalty, r.Regularized)
		}
		r.share(windows[max(0, t-d.History):min(t+1, len(windows))])
		for i := 0; t < len(windows) && i < len(registers); i++ {
			windows[t].vectors = slices.Insert(windows[t].vectors, i, named[*Vector]{m.Form.Registers[i].Name, registers[i].Vector})
		}
		if t == passes {
			return r, windows, registers[0]
		}
		next := r.advance(registers)
		r.share(windows[max(0, t+1-d.History):min(t+1, len(windows))])
		for i, p := range next {
			// Otherwise a later pass would differ from the ones that were looked at.
			r.normal(p, registers[i].offset, "the state "+m.Form.Registers[i].Name)
		}
		registers = next
	}
}

// share moves what the run has recorded to some windows.
func (r *run) share(windows []window) {
	for i := range windows {
		windows[i].vectors = append(windows[i].vectors, r.window.vectors...)
		windows[i].values = append(windows[i].values, r.window.values...)
	}
	r.window = window{}
}

// Excesses returns, for each program, the form that d says is at most 0.
// It leaves out the bound on V at the start, and the noise, unless withConstants is set.
func (c *Conditions) Excesses(d Descent, withConstants bool) []Form {
	excesses := make([]Form, 3)
	excesses[0].add(d.Weight, c.quantity)
	for i, name := range c.Terms {
		if v := d.Function[name]; v != nil {
			excesses[0].add(negative(v), c.dominating[i])
			excesses[1].add(v, c.next[i])
			excesses[1].add(negative(times(v, d.Rate)), c.now[i])
			if c.first != nil {
				excesses[2].add(v, c.first[i])
			}
		}
	}
	if withConstants && d.Noise != nil {
		excesses[1].add(negative(d.Noise), c.variance)
	}
	if withConstants {
		excesses[2].add(minusOne, c.start)
	}
	return excesses[:len(c.Programs)]
}

// Check checks that the multipliers, one set for each program, prove d.
func (c *Conditions) Check(d Descent, multipliers []Multipliers) error {
	switch {
	case d.Weight == nil || d.Weight.Sign() <= 0 || d.Rate == nil || d.Rate.Sign() < 0 || len(multipliers) != len(c.Programs):
		return invalid("a Lyapunov function needs a positive weight, a rate that is not negative, and multipliers for each condition")
	case slices.ContainsFunc(slices.Collect(maps.Keys(d.Function)), func(name string) bool { return !slices.Contains(c.Terms, name) }):
		return invalid("the Lyapunov function has a term that is not known")
	}
	for i, excess := range c.Excesses(d, true) {
		// No row has a constant, so any bound is 0.
		if _, err := c.Programs[i].Bound(excess, multipliers[i]); err != nil {
			return err
		}
	}
	return nil
}

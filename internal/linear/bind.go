package linear

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/theory"
)

// A programCache holds a program for each set of parameters that were given
// values, since a search binds one form to thousands of instances.
type programCache struct{ sync.Map }

func (f *Form) program(values map[string]float64) *formula.Program {
	given := func(name string) bool { _, ok := values[name]; return ok }
	var key uint64
	for i, p := range f.parameters {
		if given(p.name) {
			key |= 1 << i
		}
	}
	if cached, ok := f.programs.Load(key); ok {
		return cached.(*formula.Program)
	}
	resolved := f.Resolved(given)
	var inputs []string
	for _, coefficient := range resolved {
		inputs = append(inputs, coefficient.Variables()...)
	}
	slices.Sort(inputs)
	program := formula.Compile(slices.Compact(inputs), resolved...)
	f.programs.Store(key, program)
	return program
}

// Needs returns the names, t and eta among them, that the coefficients depend on
// and that values lacks.
func (f *Form) Needs(values map[string]float64) []string {
	return slices.DeleteFunc(slices.Clone(f.program(values).Inputs), func(name string) bool { _, ok := values[name]; return ok })
}

// A Bound is a form with values for all names but t and eta.
type Bound struct {
	*Form

	program *formula.Program
	inputs  []float64
	t, eta  int // their places among the inputs, or None
}

// Bind gives values to the constants and further names. A value for a parameter
// takes the place of its formula.
func (f *Form) Bind(values map[string]float64) (*Bound, error) {
	b := &Bound{Form: f, program: f.program(values), t: None, eta: None}
	b.inputs = make([]float64, len(b.program.Inputs))
	for i, name := range b.program.Inputs {
		value, ok := values[name]
		switch b.inputs[i] = value; {
		case name == "t":
			b.t = i
		case name == "eta":
			b.eta = i
		case !ok:
			return nil, theory.Require(false, "a known "+name)
		}
	}
	return b, nil
}

// Stationary reports whether all passes with the same step size are alike.
func (b *Bound) Stationary() bool { return b.t == None }

// UsesStepSize reports whether any coefficient depends on eta.
func (b *Bound) UsesStepSize() bool { return b.eta != None }

// An Evaluator computes the coefficients of one pass after another. Each
// goroutine needs its own.
type Evaluator struct {
	*Bound

	Values []float64 // the coefficients of the last call to At

	evaluator *formula.Evaluator
	arguments []float64
	current   bool
}

// NewEvaluator returns an evaluator of b.
func (b *Bound) NewEvaluator() *Evaluator {
	return &Evaluator{Bound: b, Values: make([]float64, len(b.Coefficients)), evaluator: b.program.NewEvaluator(), arguments: slices.Clone(b.inputs)}
}

// At sets Values to the coefficients of pass t = 1, 2, … at the step size eta. If
// one is not finite, or a proximal step is not positive, the error matches
// [theory.ErrHypothesis].
func (e *Evaluator) At(t int, eta float64) error {
	if e.current && e.t == None && (e.eta == None || e.arguments[e.eta] == eta) {
		return nil
	}
	return e.evaluate(t, eta)
}

func (e *Evaluator) evaluate(t int, eta float64) error {
	if e.t != None {
		e.arguments[e.t] = float64(t)
	}
	if e.eta != None {
		e.arguments[e.eta] = eta
	}
	e.evaluator.At(e.Values, e.arguments)
	e.current = false
	for _, value := range e.Values {
		if !numeric.Finite(value) {
			return e.unmet("finite coefficients", t)
		}
	}
	for _, step := range e.steps {
		if e.Values[step] <= 0 {
			return e.unmet("a positive step in prox and retrain", t)
		}
	}
	e.current = true
	return nil
}

func (e *Evaluator) unmet(condition string, t int) error {
	err := theory.Require(false, fmt.Sprintf("%s, in pass %d of %s", condition, t, e.Name))
	for i, name := range e.program.Inputs {
		if i != e.t {
			err = fmt.Errorf("%w; %s = %.6g", err, name, e.arguments[i])
		}
	}
	return err
}

// Tableau returns the pass of the last call to At.
func (e *Evaluator) Tableau() Tableau[float64] {
	return flatten(e.Form, e.Values, 0, 1, func(sum, weight, v float64) float64 { return math.FMA(weight, v, sum) })
}

// An ExactPass is one pass in rational arithmetic.
type ExactPass struct {
	Tableau[*big.Rat]

	// Exact is false if some operation may have had an irrational result, which
	// was rounded to 12 digits. The pass is then that of a slightly different method.
	Exact bool
	// Rounded holds the parameters that were rounded. Given as values, they yield
	// the same pass.
	Rounded map[string]*big.Rat
}

// Exact returns the pass for the given values, which include t and eta if the
// method uses them. A value for a parameter takes the place of its formula. It
// refuses a proximal step that is not positive. The rationals are shared, and
// must not be changed.
func (f *Form) Exact(values map[string]*big.Rat) (ExactPass, error) {
	pass := ExactPass{Exact: true, Rounded: map[string]*big.Rat{}}
	values = maps.Collect(maps.All(values))
	used := f.usedParameters(func(name string) bool { return values[name] != nil })
	for _, p := range used {
		value, exact, err := p.value.Rational(values)
		if err != nil {
			return pass, fmt.Errorf("the parameter %s of %s: %w", p.name, f.Name, err)
		}
		if values[p.name] = value; !exact {
			pass.Exact, pass.Rounded[p.name] = false, value
		}
	}
	coefficients := make([]*big.Rat, len(f.Coefficients))
	for i, coefficient := range f.Coefficients {
		value, exact, err := coefficient.Rational(values)
		if err != nil {
			return pass, fmt.Errorf("a coefficient of %s: %w", f.Name, err)
		}
		coefficients[i], pass.Exact = value, pass.Exact && exact
	}
	for _, step := range f.steps {
		if coefficients[step].Sign() <= 0 {
			return pass, theory.Require(false, "a positive step in prox and retrain")
		}
	}
	pass.Tableau = flatten(f, coefficients, new(big.Rat), big.NewRat(1, 1), func(sum, weight, v *big.Rat) *big.Rat {
		if v.Sign() == 0 {
			return sum
		}
		product := new(big.Rat).Mul(weight, v)
		return product.Add(product, sum)
	})
	return pass, nil
}

// usedParameters returns, in order, the parameters whose formulas the coefficients need.
func (f *Form) usedParameters(given func(name string) bool) []parameter {
	var names []string
	for _, coefficient := range f.Coefficients {
		names = append(names, coefficient.Variables()...)
	}
	var used []parameter
	for _, p := range slices.Backward(f.parameters) {
		if slices.Contains(names, p.name) && !given(p.name) {
			used, names = append(used, p), append(names, p.value.Variables()...)
		}
	}
	slices.Reverse(used)
	return used
}

// Named returns a problem's constants under the names in [Constants].
func Named(c theory.Constants) map[string]float64 {
	return map[string]float64{
		"alpha": c.Alpha, "L": c.L, "kappa": c.Kappa(), "rho": c.Rho(), "gamma_beta": c.GammaBeta, "sigma2": c.Sigma2, "ridge": c.Lambda,
	}
}

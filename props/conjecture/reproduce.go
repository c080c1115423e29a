package conjecture

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// A Scenario is a counterexample as a run that shows the failure at its last step.
type Scenario struct {
	Problem sim.Problem
	// Typed is the problem's risk as a formula, if its loss is not quadratic.
	Typed *symbolic.Definition

	Method  string
	Average bool
	Eta     float64 // 0 if the method takes no step size
	Start   []float64
	Steps   int

	Exact   bool // the moment recursion applies
	Sampled bool // otherwise, whether the run is random
}

// Scenario rebuilds one of the conjecture's counterexamples. If a problem file
// cannot describe it, the error matches [errors.ErrUnsupported].
func (c *Conjecture) Scenario(stored check.Counterexample) (*Scenario, error) {
	it := c.iterates
	if it == nil {
		return nil, fmt.Errorf("%w: a flow has no problem file", errors.ErrUnsupported)
	}
	var instance iterateCase
	if err := json.Unmarshal(stored.Instance, &instance); err != nil {
		return nil, fmt.Errorf("the instance does not fit claim %q: %w", it.ID, err)
	}
	setup, _, err := it.prepare(instance)
	if err != nil {
		return nil, err
	}
	s := &Scenario{
		Problem: setup.Problem, Method: it.Method, Average: it.Average, Start: setup.Start, Steps: instance.Steps,
		Exact: it.linear(instance), Sampled: it.sampled(instance),
	}
	if it.takesSteps() {
		s.Eta = instance.Eta
	}
	if v := stored.Violation; v != nil && v.Step.Defined() {
		s.Steps = max(int(v.Step), 1)
	}
	// A risk has no noise, and no constants to tune a method with.
	typable := !s.Sampled && !it.online() && !it.Average && it.Method != "asg"
	switch {
	case it.is(gen.Quadratic) && (!s.Sampled || instance.Noise == gen.Gaussian):
	case it.is(gen.NonQuadratic) && typable:
		s.Typed = typed(nonQuadraticRisk(setup.Problem), setup)
	case it.is(gen.Logistic) && typable:
		s.Typed = typed(logisticRisk(setup.Problem), setup)
	default:
		return nil, fmt.Errorf("%w: no problem file describes this instance of %s on the %s family", errors.ErrUnsupported, it.Method, it.Family)
	}
	return s, nil
}

// typed gives a risk a domain that is centered on the equilibrium and holds the start.
func typed(terms []string, setup *gen.Setup) *symbolic.Definition {
	d := &symbolic.Definition{Risk: strings.Join(terms, " + ")}
	reach := 1 + 2*math.Sqrt(setup.Distance2(setup.Start))
	for _, center := range setup.Equilibrium {
		d.Domain = append(d.Domain, [2]float64{center - reach, center + reach})
	}
	return d
}

func nonQuadraticRisk(p sim.Problem) (terms []string) {
	loss, _ := p.Loss.(sim.NonQuadratic)
	outcomes, _ := p.Map.(sim.Location)
	psi := "(let u = %v*%s; softplus(2*u) - u - log(2))"
	if loss.Huber {
		psi = "(let u = %v*%s; abs(u) <= 1 ? u^2/2 : abs(u) - 1/2)"
	}
	for i, row := range loss.Rotation {
		terms = append(terms, fmt.Sprintf("(%v*x%d - %s)^2/%v", loss.Alpha, i+1, affine(outcomes.Mean[i], outcomes.Feedback[i], "y"), 2*loss.Alpha))
		if weight := (loss.L - loss.Alpha) / (loss.Sharpness * loss.Sharpness); weight > 0 {
			terms = append(terms, fmt.Sprintf("%v*"+psi, weight, loss.Sharpness, affine(-loss.Center[i], row, "x")))
		}
	}
	return terms
}

func logisticRisk(p sim.Problem) (terms []string) {
	loss, _ := p.Loss.(sim.Logistic)
	examples, _ := p.Map.(sim.FiniteMap)
	dim := p.Dim()
	origin, unit := make([]float64, dim), make([]float64, dim)
	unit[0] = 1
	atoms := examples.Support(origin)
	shift := atoms[0].Outcome[0] - examples.Support(unit)[0].Outcome[0] // the same in every coordinate
	products := make([]string, dim)
	for i := range dim {
		products[i] = fmt.Sprintf("x%d*y%[1]d", i+1)
		terms = append(terms, fmt.Sprintf("%v*x%d^2", loss.Ridge/2, i+1))
	}
	for _, atom := range atoms {
		terms = append(terms, fmt.Sprintf("%v*softplus(%v*(%s - %v*(%s)))",
			atom.Probability, 1-2*atom.Outcome[dim], affine(0, atom.Outcome[:dim], "x"), shift, strings.Join(products, " + ")))
	}
	return terms
}

// affine writes offset + ⟨slopes, v⟩ for the vector with the given letter.
func affine(offset float64, slopes []float64, letter string) string {
	terms := []string{fmt.Sprint(offset + 0)}
	for i, slope := range slopes {
		if slope != 0 {
			terms = append(terms, fmt.Sprintf("%v*%s%d", slope, letter, i+1))
		}
	}
	return "(" + strings.Join(terms, " + ") + ")"
}

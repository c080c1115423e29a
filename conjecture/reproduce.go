package conjecture

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

// A Scenario is a counterexample as a run that shows the failure at its last step.
type Scenario struct {
	Problem sim.Problem
	// Typed is the problem as formulas, unless it is quadratic with Gaussian noise or none.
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
		return nil, unsupported{"simulate does not run flows"}
	}
	var instance iterateCase
	if err := json.Unmarshal(stored.Instance, &instance); err != nil {
		return nil, fmt.Errorf("the instance does not fit claim %q: %w", it.ID, err)
	}
	instance = instance.plain()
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
	if instance.Family == gen.Quadratic && (!s.Sampled || instance.Noise == gen.Gaussian) {
		return s, nil
	}
	switch {
	case it.tuned():
		return nil, unsupported{"this instance needs a formula, from which " + it.Method + " cannot get its exact constants"}
	case s.Sampled && instance.Dim > 1:
		return nil, unsupported{"this instance needs a formula, whose noise has only one dimension"}
	}
	s.Typed = typed(setup, s.Sampled)
	return s, nil
}

// tuned reports whether the method, or its average, depends on the problem's constants.
func (it *iterates) tuned() bool {
	switch it.Method {
	case "asg", "online-prox-gradient", "ftrl":
		return true
	case "sg", "stochastic-prox-point", "clipped":
		return it.Average
	}
	return false
}

// unsupported says why a counterexample has no problem file.
type unsupported struct{ reason string }

func (e unsupported) Error() string { return "it has no problem file: " + e.reason }
func (unsupported) Unwrap() error   { return errors.ErrUnsupported }

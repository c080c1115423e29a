package conjecture

import (
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/conjecture/internal/region"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/schedule"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// innerStep counts the steps within a deployment.
const innerStep = "j"

// A procedure is a conjecture's method with its steps and batches.
type procedure struct {
	spec      sim.Spec
	traits    sim.Traits // of the inner method, if there is one
	isLinear  bool
	remembers bool     // it keeps more than its iterate
	settable  []string // the method's parameters that the claim gives values to

	steps, inner, batch *formula.Expr // nil if not given
	formulas            *schedule.Formulas
	counts              *schedule.Formulas // the last two alone
	varies              bool               // one step differs from the next
}

func (it *iterates) findMethod() (err error) {
	if it.Form != nil {
		it.spec = sim.SpecOf(it.Form)
	} else if it.Method, err = choose("method", it.Method, sim.MethodNames()); err != nil {
		return faultIn("method", "%w, the path of a method file, or a [method] table", err.(*fieldError).err) //nolint:errorlint // choose returns no other
	} else if it.spec, err = sim.FindMethod(it.Method); err != nil {
		return &fieldError{"method", err}
	}
	stepping := it.spec
	if it.spec.HasInner() {
		stepping, _ = sim.FindMethod(sim.DefaultInner)
	}
	it.traits, it.isLinear = stepping.Traits(), stepping.Form() != nil
	it.remembers = it.isLinear && len(stepping.Form().Registers) > 1
	if len(it.spec.Needs) > 0 { // those hold for its own tuning, which a claim must leave alone
		return nil
	}
	for _, name := range it.spec.Parameters() {
		if _, declared := it.Parameters[name]; declared {
			it.settable = append(it.settable, name)
		}
	}
	if form := it.spec.Form(); form != nil {
		it.offerParameters(form)
	}
	return nil
}

// offerParameters lets the statement use the method's parameters, and notes the
// statement's names that the method uses.
func (it *iterates) offerParameters(form *linear.Form) {
	language := it.statement.language
	for range form.Parameters { // one may use another, in any order
		for name, text := range form.Parameters {
			if e, err := language.Parse(text); err == nil && language.Defaults[name] == nil {
				language.Defaults[name] = e
			}
		}
	}
	given := map[string]float64{}
	for _, name := range it.settable {
		given[name] = 0
	}
	for _, name := range form.Needs(given) {
		if name == horizon {
			it.settable = append(it.settable, name)
		}
		it.statement.used[name] = it.statement.used[name] || name != "eta"
	}
}

// readSteps compiles the schedule, the batch and the inner steps.
func (it *iterates) readSteps() (err error) {
	read := func(key, text string, further formula.Scope) *formula.Expr {
		if text == "" || err != nil {
			return nil
		}
		language := it.statement.language
		language.Defaults = maps.Clone(language.Defaults)
		maps.Copy(language.Defaults, further)
		e, wrong := language.Parse(text)
		if wrong != nil {
			err = &fieldError{key, wrong}
			return nil
		}
		variables := it.statement.note(e)
		_, hidden := it.Parameters[innerStep]
		switch {
		case it.statement.measures(e):
			err = faultIn(key, "this may hold only t and constants, not what the run measures")
		case hidden && slices.Contains(variables, innerStep):
			err = faultIn(key, "j counts the steps within a deployment; give the parameter another name")
		}
		it.varies = it.varies || slices.Contains(variables, step) || slices.Contains(variables, innerStep)
		return e
	}
	var counter formula.Scope
	if it.spec.HasInner() {
		counter = formula.NewScope(innerStep)
	}
	it.varies = it.traits.OwnSteps
	it.steps, it.inner, it.batch = read("schedule", it.Schedule, counter), read("inner_steps", it.InnerSteps, nil), read("batch", it.Batch, nil)
	it.formulas, it.counts = schedule.New(it.steps, it.inner, it.batch), schedule.New(nil, it.inner, it.batch)
	if err != nil {
		return err
	}
	return it.checkSteps()
}

func (it *iterates) checkSteps() error {
	switch {
	case it.steps != nil && !it.traits.UsesStepSize:
		return faultIn("schedule", "%s has no step size to set", it.spec.Name)
	case it.steps != nil && it.statement.mentions("eta"):
		return faultIn("schedule", "with a schedule there is no one eta, so no formula of the claim may mention it; declare a free constant in parameters")
	case it.inner != nil && !it.spec.HasInner():
		return faultIn("inner_steps", "%s takes one step for each deployment", it.spec.Name)
	case it.batch != nil && !it.traits.Batches:
		return faultIn("batch", "%s cannot draw a batch", it.spec.Name)
	case it.Stored:
		return nil
	}
	for _, a := range it.statement.assumptions {
		if slices.ContainsFunc(region.Comparisons(a.condition), setsStepByTime) {
			return faultIn("assume", "%q ties eta to t, but eta is constant through a run.\n"+
				`For a step that changes, write it as the schedule:  schedule = "1/(alpha*t)"`+"\n"+
				`For a constant step tuned to the run's length, use T:  assume = ["eta == 1/sqrt(T)"]`, a.text)
		}
	}
	return nil
}

// setsStepByTime reports whether a comparison reads as a schedule. One with t
// alone on a side selects steps, as does any other inequality.
func setsStepByTime(comparison *formula.Expr) bool {
	sides, variables := comparison.Operands(), comparison.Variables()
	alone := func(name string) bool {
		return slices.ContainsFunc(sides, func(side *formula.Expr) bool { return side.Op() == formula.Var && side.Variables()[0] == name })
	}
	return slices.Contains(variables, "eta") && slices.Contains(variables, step) && (alone("eta") || comparison.Op() == formula.Equal && !alone(step))
}

// newRun describes the run of a case, given the values of the names.
func (it *iterates) newRun(setup *gen.Setup, c iterateCase, values map[string]float64) (sim.Run, error) {
	options := sim.Options{Average: it.Average == theoryAverage, Constants: &setup.Constants, Set: it.settings(values)}
	if it.Average == plainMean {
		options.Weight = sim.RunningMean{From: 1}
	}
	method, err := it.spec.New(setup.Problem, options)
	if err != nil {
		return sim.Run{}, err
	}
	run := setup.Run(method, sim.Constant(c.Eta), c.Steps)
	return run, it.formulas.Apply(&run, values)
}

// settings returns the values that the claim gives to the method's parameters.
func (it *iterates) settings(values map[string]float64) map[string]float64 {
	set := make(map[string]float64, len(it.settable))
	for _, name := range it.settable {
		set[name] = values[name]
	}
	return set
}

// looksAhead reports whether the method may deploy a point other than its iterate.
func (it *iterates) looksAhead() bool {
	form := it.spec.Form()
	return form != nil && slices.ContainsFunc(form.Code, func(in linear.Instruction) bool { return in.Deployed > 0 })
}

// seesOrigin reports whether moving the whole problem may change the method's errors.
func (it *iterates) seesOrigin() bool { return it.Form != nil }

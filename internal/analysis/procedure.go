package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/schedule"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A procedure is a Setup fitted to a problem and a start. Its Method is the
// method's own name, even if that came from a file.
type procedure struct {
	Setup

	parameters map[string]float64 // the values of Set, but for eta
	method     sim.Method         // with the average, if one is asked for
	plain      sim.Method         // without it
	schedule   sim.Schedule
	batch      int   // unless the schedule varies it
	plan       *Plan // behind a staged schedule
}

// leastCurvature is about the least at which a gradient has all its digits.
const leastCurvature = 1e-290

func (s *subject) newProcedure(setup Setup, start []float64) (*procedure, error) {
	parsed, err := setup.parse()
	if err != nil {
		return nil, err
	}
	schedulesItself := setup.Schedule == ""
	setup.Method, setup.Schedule, setup.Average = parsed.spec.Name, setup.rule(), setup.Average || setup.Mean
	p := &procedure{Setup: setup}
	if err := s.chooseMethod(p, parsed); err != nil {
		return nil, fmt.Errorf("%s is not defined for %s: %w", setup.Method, s.Name, err)
	}
	traits := sim.Describe(p.plain)
	switch curvature := s.facts.Alpha + s.penalty.Ridge; {
	case traits.Solves && !traits.UsesStepSize && 0 < curvature && curvature < leastCurvature:
		err = fmt.Errorf("the curvature of %s is %g, so its gradients underflow; scale the loss up", s.Name, curvature)
	case setup.Schedule == Staged:
		err = s.followPlan(p, start)
	case !traits.UsesStepSize:
		p.Step, p.Schedule, p.schedule, parsed.steps = 0, Constant, sim.Constant(1), nil
	case p.seeks() && p.Step == 0 && parsed.steps == nil:
		err = s.chooseSeekingSteps(p, start, schedulesItself)
	case parsed.steps == nil:
		err = s.chooseSteps(p)
	}
	if err != nil {
		return nil, err
	}
	return p, s.applyFormulas(p, parsed)
}

// valuesFor returns the constants, if any of the formulas uses one: on data they
// take time to estimate.
func (s *subject) valuesFor(formulas ...*formula.Expr) map[string]float64 {
	for _, e := range formulas {
		if e != nil && usesConstants(e.Variables()) {
			return linear.Named(s.constants())
		}
	}
	return nil
}

func usesConstants(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(linear.Constants, name) })
}

func (s *subject) chooseMethod(p *procedure, parsed parsedSetup) (err error) {
	p.parameters = map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(parsed.set)) {
		value := parsed.set[name].At(s.valuesFor(parsed.set[name]))
		if err := theory.Require(numeric.Finite(value), "a finite "+name, theory.Is(name, value)); err != nil {
			return err
		}
		p.parameters[name] = value
	}
	if eta, ok := p.parameters["eta"]; ok {
		delete(p.parameters, "eta")
		if p.Step, err = eta, theory.RequirePositive("eta", eta); err != nil {
			return err
		}
	}
	options := sim.Options{Set: p.parameters, Inner: p.Inner, Window: p.Window}
	if form := parsed.spec.Form(); p.Average || form == nil || usesConstants(form.Needs(p.parameters)) {
		options.Constants = new(s.constants())
	}
	if p.plain, err = parsed.spec.New(s.Problem.Problem, options); err != nil {
		return err
	}
	if seeker, ok := p.plain.(sim.Seeker); ok {
		p.parameters["delta"] = seeker.Probe()
	}
	if p.method = p.plain; !p.Average {
		return nil
	}
	if options.Average = true; p.Mean {
		options.Weight = sim.RunningMean{From: 1}
	}
	p.method, err = parsed.spec.New(s.Problem.Problem, options)
	return err
}

func (s *subject) applyFormulas(p *procedure, parsed parsedSetup) error {
	formulas, values := schedule.New(parsed.steps, parsed.inner, parsed.batch), s.valuesFor(parsed.steps, parsed.inner, parsed.batch)
	run, plain := p.run(p.method), p.run(p.plain)
	if err := cmp.Or(formulas.Apply(&run, values), formulas.Apply(&plain, values)); err != nil {
		return err
	}
	p.method, p.plain, p.schedule, p.batch = run.Method, plain.Method, run.Schedule, run.Batch
	stage, err := run.StageFrom(0)
	if parsed.steps != nil {
		if p.Step = stage.Step; !slices.ContainsFunc(parsed.steps.Variables(), func(name string) bool { return name == "t" || name == "j" }) {
			p.Schedule = Constant
		}
	}
	return err
}

// run returns a run of one of the procedure's two methods, with its steps and batches.
func (p *procedure) run(method sim.Method) sim.Run {
	return sim.Run{Method: method, Schedule: p.schedule, Batch: p.batch}
}

// defaultStep is the largest step that all the stochastic theorems share.
func (s *subject) defaultStep() float64 { return 0.5 / s.constants().L }

func (s *subject) chooseSteps(p *procedure) error {
	if p.Step == 0 {
		p.Step = s.defaultStep()
	}
	if !(p.Step > 0 && numeric.Finite(p.Step)) {
		return fmt.Errorf("%s has no curvature from which to choose a step size; give one", s.Name)
	}
	p.schedule = sim.Constant(p.Step)
	if p.Schedule != Decaying {
		return nil
	}
	c := s.constants()
	margin := c.Alpha + c.Lambda - c.GammaBeta
	if !(margin > 0) {
		margin = c.Alpha
	}
	p.schedule = sim.Decaying{Scale: 1 / margin, Offset: 1 / (margin * p.Step)}
	if err := theory.Require(margin > 0, "alpha > 0", theory.Is("alpha", c.Alpha)); err != nil {
		return fmt.Errorf("the decaying schedule is not defined for %s: %w", s.Name, err)
	}
	return nil
}

// stepsVary reports whether the steps may go on changing to the end of any run.
func (p *procedure) stepsVary() bool {
	_, varying := p.schedule.(sim.Varying)
	return varying || p.Schedule != Constant && p.Schedule != Staged || sim.Describe(p.plain).OwnSteps
}

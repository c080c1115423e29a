package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// The names of the methods that the analyses treat apart; see [sim.MethodNames].
const (
	retraining          = "repeated-minimization"
	proxPoint           = "prox-point"
	gradientDescent     = "rgd"
	stochasticGradient  = "sg"
	accelerated         = "asg"
	stochasticProxPoint = "stochastic-prox-point"
	clipped             = "clipped"
	inexactRetraining   = "inexact-rm"
)

// A Schedule names a rule for the step size.
type Schedule string

// The schedules.
const (
	Constant Schedule = "constant" // η throughout
	Decaying Schedule = "decaying" // η/(1 + hηt), where h = α + λ − γβ, or α if that is not positive
	Staged   Schedule = "staged"   // the stages that theory prescribes for a target
)

// A Setup chooses a method and its step sizes.
type Setup struct {
	Method   string
	Step     float64  // η; zero means 1/(2L)
	Schedule Schedule // "" means Constant, or Staged if there is a Target
	Target   float64  // the expected error that Staged must reach
	// Average reports an average of the iterates, as in [sim.Options]. With
	// Staged, it makes the target a gap rather than a squared distance.
	Average    bool
	Inner      string // the inner method of inexact-rm; "" means sg
	InnerSteps int    // zero means [sim.DefaultInnerSteps]
}

// rule returns the schedule, or the one that "" stands for.
func (u Setup) rule() Schedule {
	if u.Target != 0 {
		return cmp.Or(u.Schedule, Staged)
	}
	return cmp.Or(u.Schedule, Constant)
}

// validate refuses what is wrong whatever the problem.
func (u Setup) validate() error {
	u.Schedule = u.rule()
	switch names := sim.MethodNames(); {
	case !slices.Contains(names, u.Method):
		return fmt.Errorf("unknown method %q; the methods are %s%s", u.Method, strings.Join(names, ", "), text.Suggest(u.Method, names))
	case !slices.Contains([]Schedule{Constant, Decaying, Staged}, u.Schedule):
		return fmt.Errorf("unknown schedule %q; the schedules are constant, decaying and staged", u.Schedule)
	case (u.Schedule == Staged) != (u.Target != 0):
		return errors.New("the staged schedule needs a target, and no other schedule takes one")
	case u.Schedule == Staged && (u.Step != 0 || u.InnerSteps != 0):
		return errors.New("the staged schedule sets its own steps")
	case u.Method != inexactRetraining && (u.Inner != "" || u.InnerSteps != 0):
		return errors.New("only inexact-rm has an inner method and inner steps")
	case u.InnerSteps < 0 || u.InnerSteps > MaxSteps:
		return fmt.Errorf("there are %d inner steps, but there must be 1 to %d", u.InnerSteps, MaxSteps)
	}
	return cmp.Or(checkOptional("the step", u.Step), checkOptional("the target", u.Target))
}

func checkOptional(name string, value float64) error {
	if value >= 0 && numeric.Finite(value) {
		return nil
	}
	return fmt.Errorf("%s is %g, but must be a finite number above 0", name, value)
}

// A procedure is a Setup fitted to a problem and a start.
type procedure struct {
	Setup

	method   sim.Method // with the average, if one is asked for
	plain    sim.Method // without it
	schedule sim.Schedule
	plan     *Plan // behind a staged schedule
}

// leastCurvature is about the least at which a gradient has all its digits.
const leastCurvature = 1e-290

func (s *subject) newProcedure(setup Setup, start []float64) (*procedure, error) {
	setup.Schedule = setup.rule()
	p := &procedure{Setup: setup}
	options := sim.Options{Inner: setup.Inner, InnerSteps: setup.InnerSteps}
	if setup.Average || !slices.Contains([]string{retraining, proxPoint, gradientDescent}, setup.Method) {
		options.Constants = new(s.constants())
	}
	var err error
	if p.plain, err = sim.NewMethod(setup.Method, s.Problem.Problem, options); err != nil {
		return nil, fmt.Errorf("%s is not defined for %s: %w", setup.Method, s.Name, err)
	}
	options.Average = setup.Average
	if p.method, err = sim.NewMethod(setup.Method, s.Problem.Problem, options); err != nil {
		return nil, err
	}
	_, retrains := p.core().(sim.RepeatedMinimization)
	switch curvature := s.facts.Alpha + s.penalty.Ridge; {
	case retrains && 0 < curvature && curvature < leastCurvature:
		err = fmt.Errorf("the curvature of %s is %g, so its gradients underflow; scale the loss up", s.Name, curvature)
	case setup.Schedule == Staged:
		err = s.followPlan(p, start)
	case sim.UsesStepSize(p.plain):
		err = s.chooseSteps(p)
	default:
		p.Step, p.Schedule, p.schedule = 0, Constant, sim.Constant(1)
	}
	return p, err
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

// stepAt returns the size of step t, counting from 0, and its inner steps if
// the schedule sets them.
func (p *procedure) stepAt(t int) (eta float64, inner int) {
	stage := p.schedule.From(t)
	return stage.Step, stage.Inner
}

// stepsShrink reports whether the steps tend to zero.
func (p *procedure) stepsShrink() bool {
	switch p.core().(type) {
	case sim.OnlineProxGradient, sim.FTRL, sim.DualAveraging:
		return true
	}
	return p.Schedule == Decaying
}

// core returns the method that takes the steps: within inexact-rm, the inner one.
func (p *procedure) core() sim.Method {
	if inexact, ok := p.plain.(sim.Inexact); ok {
		return inexact.Inner
	}
	return p.plain
}

package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// The built-in methods that the analyses recommend or default to.
const (
	retraining         = "repeated-minimization"
	proxPoint          = "prox-point"
	gradientDescent    = "rgd"
	stochasticGradient = "sg"
)

// A Schedule is a rule for the step size: one of those named here, or a formula
// for step t = 1, 2, ….
type Schedule string

// The named schedules.
const (
	Constant Schedule = "constant" // η throughout
	Decaying Schedule = "decaying" // η/(1 + hηt), where h = α + λ − γβ, or α if that is not positive
	Staged   Schedule = "staged"   // the stages that theory prescribes for a target
)

func (s Schedule) named() bool { return s == Constant || s == Decaying || s == Staged }

// A Setup chooses a method and its step sizes. Its formulas may use the problem's
// constants, under the names that a method file has for them.
type Setup struct {
	Method   string            // a name, or the path of a method file
	Set      map[string]string // formulas for its parameters, or for eta
	Step     float64           // η; zero means 1/(2L)
	Schedule Schedule          // "" means Constant, or Staged if there is a Target
	Target   float64           // the expected error that Staged must reach
	// Average reports an average of the iterates, as in [sim.Options]. With
	// Staged, it makes the target a gap rather than a squared distance.
	Average    bool
	Mean       bool   // that average is the plain mean of x₁, …, x_t
	Inner      string // the inner method of inexact-rm; "" means sg
	InnerSteps string // a formula in t; "" means [sim.DefaultInnerSteps]
	Window     int    // how many deployments' data retraining pools; zero means 1
	Batch      string // a formula in t; "" means 1
}

// rule returns the schedule, or the one that "" stands for.
func (u Setup) rule() Schedule {
	if u.Target != 0 {
		return cmp.Or(u.Schedule, Staged)
	}
	return cmp.Or(u.Schedule, Constant)
}

// A parsedSetup has its method found and its formulas parsed. One that was not
// given is nil.
type parsedSetup struct {
	spec                sim.Spec
	set                 map[string]*formula.Expr
	steps, inner, batch *formula.Expr
}

// validate refuses what is wrong whatever the problem.
func (u Setup) validate() error {
	_, err := u.parse()
	return err
}

func (u Setup) parse() (parsed parsedSetup, err error) {
	if parsed.spec, err = sim.FindMethod(u.Method); err != nil {
		return parsed, err
	}
	u.Schedule = u.rule()
	read := func(what, text string, counters ...string) *formula.Expr {
		if text == "" || err != nil {
			return nil
		}
		e, wrong := formula.Parse(text, formula.NewScope(slices.Concat(counters, linear.Constants)...))
		if wrong != nil {
			err = fmt.Errorf("%s: %w", what, wrong)
		}
		return e
	}
	parsed.inner, parsed.batch = read("the inner steps", u.InnerSteps, "t"), read("the batch", u.Batch, "t")
	parsed.set = map[string]*formula.Expr{}
	for _, name := range slices.Sorted(maps.Keys(u.Set)) {
		parsed.set[name] = read("the value of "+name, cmp.Or(u.Set[name], " "))
	}
	if !u.Schedule.named() {
		parsed.steps = read("the schedule is neither constant, decaying, staged nor a formula in t", string(u.Schedule), "t", "j")
	}
	hasStep := u.Step != 0 || u.Set["eta"] != ""
	switch inexact := parsed.spec.HasInner(); {
	case err != nil:
	case u.Window < 0 || u.Window > MaxSteps:
		err = fmt.Errorf("the window has %d deployments, but the limit is 1 to %d", u.Window, MaxSteps)
	case (u.Schedule == Staged) != (u.Target != 0):
		err = errors.New("the staged schedule needs a target, and no other schedule takes one")
	case u.Schedule == Staged && (hasStep || u.InnerSteps != "" || u.Mean):
		err = errors.New("the staged schedule sets its own steps and average")
	case hasStep && parsed.steps != nil, u.Step != 0 && u.Set["eta"] != "":
		err = errors.New("the step size is given twice; keep one of --step, --set eta and a formula in --schedule")
	case !inexact && (u.Inner != "" || u.InnerSteps != "" || parsed.steps != nil && slices.Contains(parsed.steps.Variables(), "j")):
		err = errors.New("only inexact-rm has an inner method and inner steps, which j counts")
	}
	return parsed, cmp.Or(err, checkOptional("the step", u.Step), checkOptional("the target", u.Target))
}

func checkOptional(name string, value float64) error {
	if value >= 0 && numeric.Finite(value) {
		return nil
	}
	return fmt.Errorf("%s is %g, but must be a finite number above 0", name, value)
}

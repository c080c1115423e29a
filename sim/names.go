package sim

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/theory"
)

// MethodNames lists the names that [NewMethod] accepts.
func MethodNames() []string {
	return []string{
		"repeated-minimization", "prox-point", "rgd", "sg", "asg", "stochastic-prox-point", "clipped",
		"online-prox-gradient", "dual-averaging", "ftrl", "inexact-rm",
	}
}

// DefaultInnerSteps is how many steps "inexact-rm" takes in a deployment unless
// told otherwise.
const DefaultInnerSteps = 10

// Options adjust a method that is chosen by name.
type Options struct {
	// Average reports an average of the iterates. It has the weights of
	// [theory.AveragingWeight] for sg, stochastic-prox-point and clipped, if the
	// problem has constants at which they exist; otherwise it is the plain mean.
	Average bool
	// Inner names the inner method of inexact-rm; "" means sg.
	Inner string
	// InnerSteps is its number of steps in a deployment; 0 means
	// [DefaultInnerSteps].
	InnerSteps int
	// Constants tune the methods that need them; nil means [Problem.Constants].
	Constants *theory.Constants
}

// NewMethod returns the named method, tuned to the problem's constants. Where
// the method is not defined for the problem, the error matches
// [theory.ErrHypothesis] and names the condition.
func NewMethod(name string, p Problem, o Options) (Method, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	t := tuner{problem: p, given: o.Constants, inexact: name == "inexact-rm"}
	if t.inexact {
		name = cmp.Or(o.Inner, "sg")
	}
	m, err := t.method(name)
	if err != nil {
		return nil, err
	}
	if o.Average {
		m = Averaged{m, t.weight(m)}
	}
	if t.inexact {
		m = Inexact{m, cmp.Or(o.InnerSteps, DefaultInnerSteps)}
	}
	if _, err := m.Start(p, &State{Width: 1, X: make([]float64, p.Dim())}); err != nil {
		return nil, err
	}
	return m, nil
}

// A tuner supplies the parameters of methods, computing constants only for those
// that need them.
type tuner struct {
	problem Problem
	given   *theory.Constants
	inexact bool // the method will be the inner one of inexact-rm
}

func (t tuner) constants() (theory.Constants, error) {
	if t.given != nil {
		return *t.given, nil
	}
	return t.problem.Constants()
}

// alpha depends on the loss alone, so it may be known when the rest is not.
func (t tuner) alpha() (float64, error) {
	c, err := t.constants()
	if c.L > 0 || err == nil {
		err = theory.RequirePositive("alpha", c.Alpha)
	}
	return c.Alpha, err
}

func (t tuner) method(name string) (Method, error) {
	switch name {
	case "repeated-minimization":
		return RepeatedMinimization{}, nil
	case "prox-point":
		return ProxPoint{}, nil
	case "rgd":
		return RGD{}, nil
	case "sg":
		return SG{}, nil
	case "asg":
		modulus, err := t.modulus()
		return ASG{modulus}, err
	case "stochastic-prox-point":
		return StochasticProxPoint{}, nil
	case "clipped":
		return Clipped{}, nil
	case "online-prox-gradient":
		alpha, err := t.alpha()
		return OnlineProxGradient{alpha}, err
	case "dual-averaging":
		return DualAveraging{}, nil
	case "ftrl":
		alpha, err := t.alpha()
		return FTRL{alpha}, err
	case "inexact-rm":
		return nil, fmt.Errorf("%s cannot be its own inner method", name)
	}
	return nil, fmt.Errorf("unknown method %q; the methods are %s", name, strings.Join(MethodNames(), ", "))
}

func (t tuner) modulus() (float64, error) {
	if t.inexact {
		return t.alpha()
	}
	c, err := t.constants()
	if err != nil {
		return 0, err
	}
	return theory.AcceleratedModulus(c)
}

func (t tuner) weight(m Method) Weight {
	c, err := t.constants()
	model, ok := ModelOf(m, c)
	if err != nil || !ok || t.inexact {
		return RunningMean{}
	}
	if _, err := theory.AveragingWeight(c, model, 0.5/c.L); err != nil {
		return RunningMean{}
	}
	return ModelWeight(c, model)
}

// ModelOf returns theory's description of [SG], [StochasticProxPoint] or
// [Clipped], and false for any other method.
func ModelOf(m Method, c theory.Constants) (theory.Model, bool) {
	switch m.(type) {
	case SG:
		return theory.GradientModel(c), true
	case StochasticProxPoint:
		return theory.ProxPointModel(c), true
	case Clipped:
		return theory.ClippedModel(c), true
	}
	return theory.Model{}, false
}

// ModelWeight returns [theory.AveragingWeight] as a [Weight]. That needs η < 1/L;
// a longer step gets the weight's limit there.
func ModelWeight(c theory.Constants, model theory.Model) Geometric {
	return func(eta float64) float64 {
		weight, err := theory.AveragingWeight(c, model, min(eta, (1-0x1p-50)/c.L))
		if err != nil {
			return math.NaN()
		}
		return min(weight, 1)
	}
}

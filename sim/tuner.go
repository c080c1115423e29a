package sim

import (
	"maps"
	"math"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/theory"
)

// A tuner supplies the parameters of methods, computing constants only for those
// that need them.
type tuner struct {
	Options

	problem Problem
	inexact bool // the method will be the inner one of inexact-rm
}

func (t tuner) constants() (theory.Constants, error) {
	if t.Constants != nil {
		return *t.Constants, nil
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

// bind gives a form the values that were set, and the constants that it needs.
func (t tuner) bind(form *linear.Form) (*linear.Bound, error) {
	values := maps.Collect(maps.All(t.Set))
	var known map[string]float64
	for _, needed := range form.Needs(values) {
		if needed == "t" || needed == "eta" {
			continue
		}
		if known == nil {
			known = t.knownConstants()
		}
		if value, ok := known[needed]; ok {
			values[needed] = value
		}
	}
	return form.Bind(values)
}

// knownConstants leaves out the constants that the problem cannot supply.
func (t tuner) knownConstants() map[string]float64 {
	c, err := t.constants()
	known := linear.Named(c)
	maps.DeleteFunc(known, func(name string, value float64) bool {
		ofLoss := name == "alpha" || name == "L" || name == "kappa"
		return math.IsNaN(value) || math.IsInf(value, 0) || err != nil && !(ofLoss && c.L > 0)
	})
	return known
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

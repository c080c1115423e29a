package theory

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// A Setting is all that a [Guarantee] may know of a run.
type Setting struct {
	Facts
	Start Start

	// Method is the name of a built-in method, and Inner that of the inner method
	// of inexact-rm. Any other method has no name here, whatever it calls itself.
	Method, Inner string
	InnerSteps    int

	// Step is the constant step size. If the size varies, Steps gives that of
	// step t = 1, 2, … instead.
	Step  float64
	Steps func(t int) float64
	// Within, for inexact-rm, takes the place of these and of InnerSteps. It yields
	// the sizes of the steps in deployment t = 1, 2, ….
	Within func(t int) iter.Seq[float64]
	// Batch is the least number of samples in a gradient; 0 means 1.
	Batch int
	// Window is the number of deployments whose data is pooled; 0 means 1.
	Window int
}

// A feature is a way in which a run departs from the plain loop: a constant
// step on one fresh sample, from a population that responds at once. A guarantee
// says nothing of a run with a feature that it does not declare.
type feature string

// Each feature is named by the condition that rules it out.
const (
	varyingSteps feature = "a constant step"
	varyingInner feature = "the same steps in every deployment"
	batches      feature = "one sample for each gradient"
	window       feature = "data from the last deployment alone"
	memory       feature = "a population without memory"
)

func (s Setting) features() (present []feature) {
	note := func(f feature, is bool) {
		if is {
			present = append(present, f)
		}
	}
	note(varyingSteps, s.Steps != nil)
	note(varyingInner, s.Within != nil)
	note(batches, s.Batch > 1)
	note(window, s.Window > 1)
	note(memory, s.Memory != 0)
	return present
}

// A Quantity is an error that guarantees bound.
type Quantity string

// The quantities.
const (
	Dist2 Quantity = "dist2" // the squared distance to the equilibrium
	Gap   Quantity = "gap"
)

// A Curve bounds an expected error after t ≥ 0 deployments. It is NaN where it
// says nothing. It is for one goroutine, and quickest when read in order.
type Curve func(t int) float64

// An Average is a running average x̂⁺ = (1−c) x̂ + c x⁺ of the iterates, inner
// ones included, from x̂ = x₀.
type Average struct {
	// Weight gives c at a step size. If it is nil, x̂ is the plain mean of the
	// iterates from number From on.
	Weight func(step float64) float64
	From   int
}

// A Guarantee is a theorem about the expected error of some built-in methods,
// with the test of whether it applies.
type Guarantee struct {
	ID string // of the claim in the catalog
	Of Quantity
	// Methods are those covered. For inexact-rm, Inner are its inner methods.
	Methods, Inner []string

	samples bool // the methods do, so σ² must be known
	// about, if set, is the feature of the runs that the guarantee is about. It
	// allows that and these others.
	about  feature
	allows []feature
	// The functions get a setting whose constants are proved. Any may be nil.
	curve   func(Setting) (Curve, error)
	plan    func(s Setting, target float64) (Plan, error)
	average func(Setting, Schedule) Average
}

// Guarantees returns the table from which every command takes its bounds and
// schedules.
func Guarantees() []Guarantee { return slices.Clone(table) }

// Guarantees returns those about the setting's method and kind of run, whether or
// not their hypotheses hold.
func (s Setting) Guarantees() []Guarantee {
	return slices.DeleteFunc(Guarantees(), func(g Guarantee) bool { return !g.names(s) })
}

// Planner returns the usual guarantee with a plan for the setting's method, about
// an average or about the iterate.
func (s Setting) Planner(averaged bool) (Guarantee, error) {
	planners := slices.DeleteFunc(s.Guarantees(), func(g Guarantee) bool { return !g.HasPlan() })
	for _, g := range planners {
		if g.Averaged() == averaged {
			return g, nil
		}
	}
	return Guarantee{}, cmp.Or(Require(len(planners) > 0, "a built-in method whose theorem has a schedule"), wantAverage(!averaged))
}

// Reports returns nil if the guarantee is about what a run reports: an average,
// or else the iterate.
func (g Guarantee) Reports(averaged bool) error {
	if g.Averaged() == averaged {
		return nil
	}
	return wantAverage(g.Averaged())
}

func wantAverage(want bool) error {
	return cmp.Or(Require(!want, "an average, not the last iterate"), Require(want, "the last iterate, not an average"))
}

// String says what the guarantee bounds, for its first method.
func (g Guarantee) String() string {
	text := fmt.Sprintf("bounds %s for %s", g.Of, g.Methods[0])
	if len(g.Inner) == 1 {
		text += " around " + g.Inner[0]
	}
	if g.Averaged() {
		text += ", averaged"
	}
	if g.about == varyingSteps || g.about == varyingInner {
		text += ", with steps that vary"
	}
	return text
}

// Example completes a setting that has a problem and a constant step with the
// guarantee's first method, in the kind of run that it is about. It reports
// false if the guarantee is about another kind of problem.
func (g Guarantee) Example(s Setting) (Setting, bool) {
	if s.Method = g.Methods[0]; g.Inner != nil {
		s.Inner = g.Inner[0]
	}
	switch g.about {
	case varyingSteps:
		s.Steps = func(t int) float64 { return s.Step / float64(t) }
	case varyingInner:
		s.Within = func(int) iter.Seq[float64] { return slices.Values([]float64{s.Step, s.Step / 2}) }
	}
	return s, g.names(s)
}

// Unmet returns the first of the guarantee's hypotheses that fails, or nil.
func (g Guarantee) Unmet(s Setting) (err error) {
	if g.HasCurve() {
		_, err = g.Curve(s)
	} else {
		_, err = g.Plan(s, 1)
	}
	return err
}

func (g Guarantee) names(s Setting) bool {
	return slices.Contains(g.Methods, s.Method) && (g.Inner == nil || slices.Contains(g.Inner, s.Inner)) &&
		(g.about == "" || slices.Contains(s.features(), g.about))
}

// HasCurve reports whether the guarantee bounds every step of a run.
func (g Guarantee) HasCurve() bool { return g.curve != nil }

// HasPlan reports whether the guarantee prescribes a schedule for a target.
func (g Guarantee) HasPlan() bool { return g.plan != nil }

// Averaged reports whether the error is that of [Guarantee.Average], not of the iterate.
func (g Guarantee) Averaged() bool { return g.average != nil }

// Average returns the average that an averaged guarantee is about. The schedule
// is that of its plan, if the run follows one.
func (g Guarantee) Average(s Setting, schedule Schedule) Average { return g.average(s, schedule) }

// Curve returns the bound on a run, or the first hypothesis that fails.
func (g Guarantee) Curve(s Setting) (Curve, error) {
	s, err := g.admit(s)
	if err := cmp.Or(err, Require(g.HasCurve(), "the schedule for a target")); err != nil {
		return nil, err
	}
	return g.curve(s)
}

// Plan returns a schedule after which the expected error is at most the target,
// or the first hypothesis that fails. It does not read the setting's steps.
func (g Guarantee) Plan(s Setting, target float64) (Plan, error) {
	s.Step, s.Steps, s.Within = halfStep(s.Constants), nil, nil
	s, err := g.admit(s)
	if err := cmp.Or(err, Require(s.Batch <= 1, string(batches)), Require(g.HasPlan(), "a theorem with a schedule"), RequirePositive("eps", target)); err != nil {
		return Plan{}, err
	}
	return g.plan(s, target)
}

// admit checks what all guarantees need, and gives the setting the σ² of the
// method's gradients.
func (g Guarantee) admit(s Setting) (Setting, error) {
	constants := s.Noiseless
	if g.samples {
		constants = s.noisy
	}
	c, err := constants()
	err = cmp.Or(Require(g.names(s), "one of the built-in methods that the theorem is about"), err)
	for _, f := range s.features() {
		err = cmp.Or(err, Require(f == g.about || slices.Contains(g.allows, f), string(f)))
	}
	c.Sigma2 /= float64(max(s.Batch, 1))
	s.Constants = c
	return s, err
}

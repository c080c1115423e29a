package sim

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/theory"
)

// A Spec describes a method before it is tuned to a problem: a built-in one, or
// one from a method file.
type Spec struct {
	Name, Doc string
	// Needs are conditions on the constants, in the formula language, without
	// which the method is not defined on its own.
	Needs []string

	form       func() *linear.Form         // nil if the method is not linear
	build      func(tuner) (Method, error) // nil binds the form
	traits     Traits                      // those that no form implies
	parameters []string                    // of a method without a form
	users      bool                        // it is not built in, whatever its name
}

// builtIn indexes the registry, which its own entries could not refer to.
var builtIn = map[string]*Spec{}

func init() {
	for i := range registry {
		builtIn[registry[i].Name] = &registry[i]
	}
}

// MethodNames lists the built-in methods.
func MethodNames() []string {
	names := make([]string, len(registry))
	for i, spec := range registry {
		names[i] = spec.Name
	}
	return names
}

// FindMethod returns the built-in method of that name, or reads the method file
// at that path.
func FindMethod(name string) (Spec, error) {
	if spec, ok := builtIn[name]; ok {
		return *spec, nil
	}
	if filepath.Ext(name) == "" && filepath.Base(name) == cmp.Or(name, ".") {
		names := MethodNames()
		return Spec{}, fmt.Errorf("unknown method %q; the methods are %s, or the path of a method file%s",
			name, strings.Join(names, ", "), text.Suggest(name, names))
	}
	form, err := linear.Load(name)
	if err != nil {
		return Spec{}, err
	}
	return SpecOf(form), nil
}

// SpecOf returns the method that a user's form describes.
func SpecOf(form *linear.Form) Spec {
	return Spec{Name: form.Name, form: func() *linear.Form { return form }, users: true}
}

// Form returns the method's linear form, or nil if it has none.
func (s Spec) Form() *linear.Form {
	if s.form == nil {
		return nil
	}
	return s.form()
}

// HasInner reports whether the method runs [Options.Inner].
func (s Spec) HasInner() bool { return s.form == nil && s.build == nil }

// Unless told otherwise, "inexact-rm" takes this many steps of this method in a deployment.
const (
	DefaultInnerSteps = 10
	DefaultInner      = "sg"
)

// Options adjust a method that is chosen by name.
type Options struct {
	// Set gives values to the method's parameters, in place of their defaults.
	Set map[string]float64
	// Average reports an average of the iterates. It has the weights of
	// [theory.AveragingWeight] for sg, stochastic-prox-point and clipped, if the
	// problem has constants at which they exist; otherwise it is the plain mean.
	Average bool
	// Weight, if not nil, reports the average with this weight instead.
	Weight Weight
	// Inner names the inner method of inexact-rm; "" means sg.
	Inner string
	// InnerSteps is its number of steps in a deployment; 0 means
	// [DefaultInnerSteps].
	InnerSteps int
	// Window, if above 1, makes the method [Pooled].
	Window int
	// Constants tune the methods that need them; nil means [Problem.Constants].
	Constants *theory.Constants
}

// NewMethod returns the named method, or that of a method file, tuned to the
// problem's constants. Where the method is not defined for the problem, the error
// matches [theory.ErrHypothesis] and names the condition.
func NewMethod(name string, p Problem, o Options) (Method, error) {
	spec, err := FindMethod(name)
	if err != nil {
		return nil, err
	}
	return spec.New(p, o)
}

// New is [NewMethod] for a method that has been found.
func (s Spec) New(p Problem, o Options) (Method, error) {
	err := p.Validate()
	t := tuner{Options: o, problem: p, inexact: s.HasInner()}
	if err == nil && t.inexact {
		if s, err = FindMethod(cmp.Or(o.Inner, DefaultInner)); err == nil && s.HasInner() {
			err = fmt.Errorf("%s cannot be its own inner method", s.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	m, err := s.tune(t)
	if err != nil {
		return nil, err
	}
	if o.Window > 1 && t.inexact {
		return nil, theory.Require(false, "a method that retrains once in a deployment, for a window")
	} else if o.Window > 1 {
		m = Pooled{m, o.Window}
	}
	if o.Weight != nil {
		m = Averaged{m, o.Weight}
	} else if o.Average {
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

func (s Spec) tune(t tuner) (Method, error) {
	if err := s.checkSet(t.Set); err != nil {
		return nil, err
	}
	if s.form == nil || s.build != nil && len(t.Set) == 0 {
		return s.build(t)
	}
	if s.users || len(t.Set) > 0 { // theorems are about a method as it is tuned
		s.Name = ""
	}
	bound, err := t.bind(s.form())
	return typed{bound, s.Name, s.traits.Midpoint}, err
}

// Parameters returns the names that [Options.Set] may give, sorted.
func (s Spec) Parameters() []string {
	if s.form == nil {
		return s.parameters
	}
	form := s.form()
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(form.Parameters)), form.Further)))
}

func (s Spec) checkSet(values map[string]float64) error {
	if len(values) == 0 {
		return nil
	}
	known := s.Parameters()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(known) == 0 {
			return fmt.Errorf("%s cannot be set, as %s has no parameters", name, s.Name)
		} else if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no parameter %q; it has %s", s.Name, name, strings.Join(known, ", "))
		}
	}
	return nil
}

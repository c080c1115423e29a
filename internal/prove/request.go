package prove

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/sim"
)

// A Request is a question as it is typed.
type Request struct {
	Method sim.Spec
	// Set holds formulas for the constants, which may use one another, and for
	// the method's parameters.
	Set             map[string]string
	Schedule, Batch string
	Regularized     bool
	Steps           int
	Of, From        certificate.Quantity // "" means dist2, or for From whichever Set gives
}

// settable lists the constants, each with what it is if it is not set.
var settable = map[string]string{
	"alpha": "1", "L": "kappa*alpha", "kappa": "L/alpha", "gamma_beta": "0", "rho": "gamma_beta/alpha",
	"sigma2": "0", "ridge": "0", "eta": "1/(2*L)", "dist2_0": "1", "gap_0": "1",
}

// Question checks a request, and works out its numbers.
func (r Request) Question() (q Question, err error) {
	form := r.Method.Form()
	if form == nil {
		return q, fmt.Errorf("%w: %s has no fixed list of linear steps; a method file can spell out inner steps, but not a step that depends on the loss",
			certificate.ErrNotCovered, r.Method.Name)
	}
	if _, ok := r.Set["gap_0"]; ok {
		r.From = cmp.Or(r.From, certificate.Gap)
	}
	q = Question{Steps: r.Steps, Of: cmp.Or(r.Of, certificate.Dist2), From: cmp.Or(r.From, certificate.Dist2)}
	q.Setting = certificate.Setting{Method: form.Definition, Schedule: r.Schedule, Batch: r.Batch, Regularized: r.Regularized}
	if builtIn, err := sim.FindMethod(r.Method.Name); err == nil && builtIn.Form() == form {
		q.builtIn = r.Method.Name
	}
	formulas := map[string]string{}
	q.Method.Parameters = maps.Clone(q.Method.Parameters)
	for _, name := range slices.Sorted(maps.Keys(r.Set)) {
		_, isParameter := q.Method.Parameters[name]
		switch known := slices.Concat(slices.Sorted(maps.Keys(settable)), r.Method.Parameters()); {
		case isParameter:
			q.Method.Parameters[name], q.builtIn = r.Set[name], ""
		case settable[name] == "":
			return q, fmt.Errorf("--set: %q is not one of %s%s", name, strings.Join(known, ", "), text.Suggest(name, known))
		default:
			formulas[name] = r.Set[name]
		}
	}
	if err := q.checkChoices(formulas); err != nil {
		return q, err
	}
	if err := q.evaluate(formulas); err != nil {
		return q, fmt.Errorf("--set: %w", err)
	}
	if r.Schedule != "" || !slices.Contains(formulaNames(q), "eta") {
		delete(q.Values, "eta")
	}
	return q, q.shorten(r.Method)
}

// formulaNames returns the names that the method's coefficients use.
func formulaNames(q Question) []string {
	form, err := q.Method.Compile()
	if err != nil {
		return nil // which Compile reports
	}
	return form.Needs(nil)
}

func (q Question) checkChoices(set map[string]string) error {
	has := func(name string) bool { _, ok := set[name]; return ok }
	for _, pair := range [][2]string{{"gamma_beta", "rho"}, {"dist2_0", "gap_0"}} {
		if has(pair[0]) && has(pair[1]) {
			return fmt.Errorf("--set: give %s or %s, not both", pair[0], pair[1])
		}
	}
	switch {
	case has("L") && has("kappa") && has("alpha"):
		return errors.New("--set: give L or kappa, not both")
	case !has("L") && !has("kappa"):
		return errors.New("--set must give L or kappa, as in --set alpha=1,L=10,rho=0.3,eta=1/L")
	case has("eta") && q.Schedule != "":
		return errors.New("give eta or a schedule, not both")
	case has("dist2_0") && q.From == certificate.Gap, has("gap_0") && q.From == certificate.Dist2:
		return fmt.Errorf("the start is limited by its %s, so --set %[1]s_0", q.From)
	case q.Steps == 0 && (q.Of != certificate.Dist2 || q.From != certificate.Dist2 || has("dist2_0")):
		return errors.New("a rate is that of dist2, from any start; give --steps to ask about the gap or a start")
	}
	return nil
}

// evaluate works out the constants, in whatever order their formulas allow.
func (q *Question) evaluate(set map[string]string) error {
	texts := maps.Clone(settable)
	if set["rho"] != "" {
		texts["gamma_beta"] = "rho*alpha"
	}
	if set["L"] != "" && set["kappa"] != "" {
		texts["alpha"] = "L/kappa"
	}
	maps.Copy(texts, set)
	scope, values := formula.NewScope(slices.Collect(maps.Keys(texts))...), map[string]*big.Rat{}
	var find func(name string, waiting []string) error
	find = func(name string, waiting []string) error {
		if slices.Contains(waiting, name) {
			return fmt.Errorf("%s depend on each other", strings.Join(waiting, " and "))
		}
		if values[name] != nil {
			return nil
		}
		e, err := formula.Parse(texts[name], scope)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, used := range e.Variables() {
			if err := find(used, append(waiting, name)); err != nil {
				return err
			}
		}
		value, exact, err := e.Rational(values)
		if err != nil {
			return fmt.Errorf("%s = %s: %w", name, texts[name], err)
		}
		if size := math.Abs(float(value)); value.Sign() < 0 || value.Sign() > 0 && !(1e-30 <= size && size <= 1e30) {
			return fmt.Errorf("%s is %g, but must be 0 or from 1e-30 to 1e30", name, float(value))
		}
		if values[name] = value; !exact {
			values[name], q.Rounded = short(value), append(q.Rounded, name)
		}
		return nil
	}
	start := string(q.From) + "_0"
	q.Values = map[string]*big.Rat{}
	for _, name := range []string{start, "alpha", "L", "gamma_beta", "sigma2", "ridge", "eta"} {
		if err := find(name, nil); err != nil {
			return err
		}
		q.Values[name] = values[name]
	}
	if q.Values["alpha"].Sign() == 0 && set["rho"] != "" {
		return errors.New("rho has no meaning at alpha = 0; give gamma_beta")
	}
	if q.Start = values[start]; q.Start.Sign() == 0 {
		if q.From = certificate.Dist2; q.Values["alpha"].Sign()+q.Values["ridge"].Sign() == 0 && start == "gap_0" {
			return errors.New("gap_0 must be positive unless alpha is")
		}
	}
	delete(q.Values, start)
	return nil
}

// short returns a fraction of few digits in place of an irrational number. The
// exact check slows with the square of its length.
func short(r *big.Rat) *big.Rat { return simplest(float(r), 1e-9*math.Abs(float(r))) }

// shorten checks that the method is defined, and gives its irrational parameters
// short rational values, unless they may change from pass to pass.
func (q *Question) shorten(method sim.Spec) error {
	m, err := q.Compile()
	if err != nil {
		return err
	}
	for _, need := range method.Needs {
		condition, err := formula.ParseCondition(need, formula.NewScope(linear.Constants...))
		if err != nil {
			return err
		}
		if holds, _, err := condition.Rational(m.Named); q.builtIn != "" && (err != nil || holds.Sign() == 0) {
			return fmt.Errorf("%s needs %s", method.Name, need)
		}
	}
	pass, err := m.Pass(1)
	if err != nil || !m.Stationary {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(pass.Rounded)) {
		q.Values[name], q.Rounded = short(pass.Rounded[name]), append(q.Rounded, name)
	}
	return nil
}

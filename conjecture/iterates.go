package conjecture

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/props/gen"
)

// Each quantity has a name for now, for one step earlier, and for the start.
const (
	earlier = "_prev"
	atStart = "_0"
)

// ofOptimum are the constants that only an instance with a known optimum has.
var ofOptimum = []string{"Lz_gamma", "risk_alpha", "risk_L"}

var iterateNames = func() vocabulary {
	first := []string{"eta", "alpha", "L", "kappa", "gamma_beta", "rho", "sigma2", "ridge", "l1"}
	v := vocabulary{
		constants: slices.Concat(first, []string{horizon, "dim", "noise_growth", "memory"}, ofOptimum),
		initial:   map[string]string{}, noise: "sigma2",
		reserved: slices.Concat(first, []string{"dist2", "gap", "dist2_0", "gap_0"}),
		aliases: map[string]string{
			"lambda": "ridge", "λ": "ridge", "η": "eta", "α": "alpha", "κ": "kappa", "ρ": "rho", "sigma": "sqrt(sigma2)", "σ": "sqrt(sigma2)",
		},
	}
	for _, q := range expect.Quantities {
		v.measured, v.constants = append(v.measured, q.Name, q.Name+earlier), append(v.constants, q.Name+atStart)
		v.initial[q.Name] = q.Name + atStart
	}
	return v
}()

// iterates is a conjecture about the iterates of a method.
type iterates struct {
	definition
	procedure
	statement *statement
	hunt      func() *hunt // which is nil unless exact worst cases are searched
	space     *space

	quantities []*expect.Quantity // that the statement mentions
	slots      []slots            // for each of those
	statistics []statistic        // for each comparison

	optimum   bool // the statement speaks of the performative optimum
	looksBack bool // it speaks of the step before
	atEnd     bool // it speaks of T, and so of the last step alone
	lean      bool // search only as hard as the catalog can afford
}

// slots are the places of a quantity's names among the inputs; see [statement.slot].
type slots struct{ now, earlier, start int }

// An iterateCase is one instance of such a conjecture.
type iterateCase struct {
	gen.Instance
	Eta        float64            `json:"eta,omitempty"`
	Steps      int                `json:"steps"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
}

// plain returns a non-quadratic case with L = α and linear feedback as the quadratic that it is.
func (c iterateCase) plain() iterateCase {
	if c.Family == gen.NonQuadratic && c.Kappa == 1 && len(c.Folds) == 0 {
		c.Family, c.Huber, c.Sharpness, c.Bend, c.Knots, c.Curvatures = gen.Quadratic, false, 0, nil, nil, nil
	}
	return c
}

func newIterates(d definition) (it *iterates, err error) {
	d.Regularizers = slices.Clone(d.Regularizers)
	for i, term := range d.Regularizers {
		if d.Regularizers[i], err = choose("regularizers", term, []string{"ridge", "l1", "box", "ball", "none"}); err != nil {
			return nil, err
		}
	}
	it = &iterates{definition: d}
	if it.statement, err = newStatement(d.Parameters, iterateNames); err != nil {
		return nil, err
	}
	for _, stage := range []func() error{it.findMethod, func() error { return it.statement.read(d) }, it.readSteps, it.findQuantities, it.checkFit} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	it.space, it.hunt = newSpace(it.statement, it.plan()), sync.OnceValue(it.newHunt)
	for _, c := range it.statement.comparisons {
		it.statistics = append(it.statistics, it.newStatistic(c.excess))
	}
	return it, nil
}

// findQuantities sees what the run must measure, and so which family is the default.
func (it *iterates) findQuantities() error {
	s := it.statement
	for _, q := range expect.Quantities {
		if s.mentions(q.Name) || s.mentions(q.Name+earlier) || s.mentions(q.Name+atStart) {
			it.quantities = append(it.quantities, q)
			it.slots = append(it.slots, slots{s.slot(q.Name), s.slot(q.Name + earlier), s.slot(q.Name + atStart)})
			it.looksBack, it.optimum = it.looksBack || s.mentions(q.Name+earlier), it.optimum || q.OfOptimum
		}
	}
	it.atEnd, it.optimum = s.mentions(horizon), it.optimum || slices.ContainsFunc(ofOptimum, s.mentions)
	if !it.optimum {
		it.Family = cmp.Or(it.Family, string(gen.NonQuadratic))
		return nil
	}
	if it.Family = cmp.Or(it.Family, string(gen.General)); !it.is(gen.General) && !it.is(gen.Quadratic) || s.mentions("noise_growth") {
		return faultIn("family", "the optimum is known only in the %s and %s families, and without noise_growth", gen.General, gen.Quadratic)
	}
	return nil
}

// checkFit refuses a statement that speaks of what its family or method lacks.
func (it *iterates) checkFit() error {
	for _, term := range []string{"ridge", "l1"} {
		if it.statement.assumes(term) && !it.allows(term) {
			return faultIn("assume", `%s is 0 unless the claim has regularizers = [%q]`, term, term)
		}
		if i := slices.IndexFunc(it.spec.Needs, func(need string) bool { return strings.HasPrefix(need, term) }); i >= 0 && !it.allows(term) {
			return faultIn("method", `%s needs %s; add regularizers = [%q]`, it.spec.Name, it.spec.Needs[i], term)
		}
	}
	regularized := it.constrained() || it.allows("ridge") || it.is(gen.Logistic)
	switch form := it.spec.Form(); {
	case form != nil && !form.Regularizes() && regularized:
		return faultIn("regularizers", "%s calls neither prox nor retrain, so it is not defined with a regularizer, nor on the ball of the logistic family", it.spec.Name)
	case !it.statement.mentions("noise_growth"):
	case it.is(gen.Logistic) || it.is(gen.Reweighted):
		return faultIn("family", "the noise of the %s family does not grow; leave out noise_growth", it.Family)
	case it.traits.Solves && !it.traits.Deterministic:
		return faultIn("method", "with noise_growth a sampled loss need not be convex, so %s is not defined", it.spec.Name)
	}
	return nil
}

func (it *iterates) allows(term string) bool { return slices.Contains(it.Regularizers, term) }
func (it *iterates) is(f gen.Family) bool    { return it.Family == string(f) }

// covers reports whether the conjecture's family holds another.
func (it *iterates) covers(f gen.Family) bool {
	return it.is(f) || f == gen.Quadratic && it.is(gen.General) || (f == gen.Quadratic || f == gen.Interpolated) && it.is(gen.NonQuadratic)
}

// constrained reports whether a case may have a regularizer whose proximal map is not linear.
func (it *iterates) constrained() bool {
	return it.allows("l1") || it.allows("box") || it.allows("ball")
}

// linear reports whether a case has exact moments.
func (it *iterates) linear(c iterateCase) bool {
	family := c.plain().Family
	return (family == gen.Quadratic || family == gen.General) && it.isLinear && c.L1+c.Box+c.Ball+c.NoiseGrowth == 0
}

// sometimesLinear reports whether the conjecture speaks of any such case. The
// quadratics are limits of the non-quadratic family, so a bound on it covers them.
func (it *iterates) sometimesLinear() bool {
	return !it.is(gen.Logistic) && !it.is(gen.Reweighted) && it.isLinear
}

func (it *iterates) alwaysLinear() bool {
	return it.sometimesLinear() && !it.is(gen.NonQuadratic) && !it.constrained() && !it.statement.mentions("noise_growth")
}

// route says how the expectations of a case are obtained.
func (it *iterates) route(c iterateCase) expect.Route {
	switch {
	case it.linear(c):
		return expect.Exact
	case it.noiseless(c):
		return expect.Noiseless
	}
	return expect.Sampled
}

func (it *iterates) noiseless(c iterateCase) bool {
	return it.traits.Deterministic || !it.traits.Random && c.Constants().Sigma2+c.NoiseGrowth == 0
}

// regime sets apart the cases in which one term of the usual bound, that of the
// start or that of the noise, stands alone.
func (it *iterates) regime(c iterateCase) string {
	switch {
	case c.Family == gen.Interpolated:
		return "the exact worst case"
	case it.noiseless(c):
		return "no noise"
	case c.Distance == 0:
		return "only noise"
	}
	return ""
}

func (it *iterates) claim(s *space) check.Checker { return newClaim(it.info(), s, it.draw, it.run) }

func (it *iterates) info() check.Info {
	subject := it.spec.Name + " on " + it.Family + " problems"
	if it.Average != "" {
		subject = "averaged " + subject
	}
	if len(it.Regularizers) > 0 {
		subject += ", with regularizers " + strings.Join(it.Regularizers, ", ")
	}
	switch {
	case it.alwaysLinear():
		return it.definition.info(subject, check.Exact, "The expectations of each case come from the exact moment recursion.")
	case it.traits.Deterministic:
		return it.definition.info(subject, check.Numeric, "The method is run on the whole distribution.")
	}
	return it.definition.info(subject, check.Numeric, "Runs with exact moments or without noise are compared throughout. "+
		"In the others the first steps are finite sums, and the bound is sampled at its closest later step.")
}

func (it *iterates) moved(instance json.RawMessage, name string, value float64) (json.RawMessage, error) {
	var c iterateCase
	if err := json.Unmarshal(instance, &c); err != nil {
		return nil, err
	}
	values := map[string]float64{"dim": float64(c.Dim), step: float64(c.Steps), horizon: float64(c.Steps)}
	for name, scalar := range c.scalars() {
		values[name] = *scalar
	}
	maps.Copy(values, c.Parameters)
	values[name] = value
	it.space.settle(values, name)
	c.assign(it.space.own(values))
	return json.Marshal(c)
}

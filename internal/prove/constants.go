package prove

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
)

// parsed returns a condition on the constants that this package spells itself.
func parsed(text string) *formula.Expr {
	e, err := formula.ParseCondition(text, formula.NewScope(linear.Constants...))
	if err != nil {
		panic("prove: " + err.Error())
	}
	return e
}

// given returns what the claim fixes outside its assumptions.
func (c Claim) given() binding {
	b := binding{}
	for name, ends := range c.Parameters {
		if ends[0] == ends[1] {
			b[name] = constant(point(decimal(ends[0], -1)))
		}
	}
	if !c.Ridge {
		b["ridge"] = nil
	}
	if !c.Constrained {
		b["l1"] = nil
	}
	return b
}

// solve returns the given names, and those to which the assumptions' equations
// then give one rational value.
func solve(given binding, assumptions []*formula.Expr) binding {
	known := maps.Clone(given)
	equations := append([]*formula.Expr{parsed("L == kappa*alpha"), parsed("gamma_beta == rho*alpha")}, assumptions...)
	for before := -1; before < len(known); {
		before = len(known)
		for _, equation := range equations {
			if equation.Op() != formula.Equal {
				continue
			}
			p, err := known.difference(equation)
			if names := p.names(); err == nil && len(names) == 1 && names[0] != step && p.plain() {
				if len(p) > 1 {
					p = p.lowest(slices.DeleteFunc(names, func(name string) bool { return p[0].powers[name] > 0 && p[1].powers[name] > 0 })...)
				}
				slope, rest, ok := p.split(p.names()[0])
				if s, _ := slope.number(); ok && len(slope) == 1 {
					known[p.names()[0]] = rest.scaled(new(big.Rat).Quo(big.NewRat(-1, 1), s.low))
				}
			}
		}
	}
	return known
}

// difference returns a comparison's left side less its right. It squares both if
// one is a root, and clears a positive denominator on the right.
func (b binding) difference(comparison *formula.Expr) (polynomial, error) {
	left, right := comparison.Operands()[0], comparison.Operands()[1]
	if left.Op() == formula.Sqrt { // which is not negative, so that the squares compare alike
		left, right = left.Operands()[0], formula.Apply(formula.Mul, right, right)
	}
	if right.Op() == formula.Div {
		below, err := b.expand(right.Operands()[1])
		if err == nil && len(below) > 1 && !slices.ContainsFunc(below, func(m monomial) bool { return m.coefficient.low.Sign() <= 0 }) {
			left, right = formula.Apply(formula.Mul, left, right.Operands()[1]), right.Operands()[0]
		}
	}
	return b.expand(formula.Apply(formula.Sub, left, right))
}

func (b binding) value(name string) *big.Rat {
	p, bound := b[name]
	if s, ok := p.number(); bound && ok {
		return s.low
	}
	return nil
}

// refutes reports whether a condition is surely false.
func (b binding) refutes(condition *formula.Expr) bool {
	p, err := b.expand(condition)
	return err == nil && len(p) == 0
}

// fixConstants finds what the assumptions fix. If that leaves α free and the claim
// does not depend on the loss's scale, it sets α to 1.
func (a *attempt) fixConstants() error {
	a.known = solve(a.given(), a.Assumptions)
	switch alpha := a.known.value("alpha"); {
	case alpha != nil && alpha.Sign() <= 0: // where kappa and rho, from which the rest follows, have no value
		return errors.New("a claim's problems have alpha > 0; for a convex loss, leave alpha and kappa free")
	case alpha == nil && a.known.value("L") == nil && a.scaleFree():
		a.Assumptions, a.scale = a.homogeneousAssumptions(), "alpha"
		a.known = a.inUnitsOf("alpha")
	}
	for _, need := range a.Method.Needs {
		a.Assumptions = append(slices.Clip(a.Assumptions), parsed(need))
	}
	if slices.ContainsFunc(a.Assumptions, a.known.refutes) {
		return errors.New("no problem meets the assumptions")
	}
	if growth := a.known.value("noise_growth"); a.GrowingNoise && (growth == nil || growth.Sign() != 0) {
		return errors.New("no proof covers noise that grows with the distance")
	}
	variance := a.known.value("sigma2")
	a.noisy = a.Method.Form().Draws() > 0 && (variance == nil || variance.Sign() != 0)
	return nil
}

// inUnitsOf returns what the assumptions fix once a constant is 1.
func (c Claim) inUnitsOf(name string) binding {
	given := c.given()
	given[name] = constant(point(one))
	return solve(given, c.Assumptions)
}

func (c Claim) homogeneousAssumptions() []*formula.Expr {
	return slices.DeleteFunc(slices.Clone(c.Assumptions), func(e *formula.Expr) bool { return unitOf(e) != 0 })
}

// methodScaleFree reports whether the method takes the same steps when the loss, and
// with it each constant, is multiplied by a number.
func (c Claim) methodScaleFree() bool {
	return homogeneous(c.Method.Form(), func(name string) bool { return slices.Contains(c.Set, name) }) &&
		(c.Schedule == nil || unitOf(c.Schedule) == -1) && (c.Batch == nil || unitOf(c.Batch) == 0)
}

// scaleFree reports whether the comparisons are unchanged too.
func (c Claim) scaleFree() bool {
	terms := formula.Scope{}
	for range c.Sums { // one may lie in another
		for _, s := range c.Sums { // the exponential requires plain numbers as limits
			limits := formula.Apply(formula.Mul, formula.Apply(formula.Exp, s.First), formula.Apply(formula.Exp, s.Last))
			terms[s.Name] = formula.Apply(formula.Mul, s.Term, limits).Substitute(terms)
		}
	}
	return c.methodScaleFree() && !slices.ContainsFunc(c.Comparisons, func(c Comparison) bool {
		return unitOf(formula.Apply(formula.LessEq, c.Left, c.Right).Substitute(terms)) != 0
	})
}

// inputs returns the names in the method's coefficients, schedule and batch.
func (c Claim) inputs() (names []string) {
	for _, e := range append(c.Method.Form().Resolved(func(name string) bool { return slices.Contains(c.Set, name) }), c.Schedule, c.Batch) {
		if e != nil {
			names = append(names, e.Variables()...)
		}
	}
	return names
}

// methodNames returns the constants and parameters on which the method's steps depend.
func (c Claim) methodNames() (names []string) {
	if names = c.inputs(); c.Options.Average && c.Ridge {
		names = append(names, "ridge")
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == step || name == "eta" && c.Schedule != nil })
}

// freeConstants returns those that the class or the method needs, and that are not fixed.
func (a *attempt) freeConstants() []string {
	needed := slices.Concat([]string{"alpha", "kappa", "rho"}, slices.DeleteFunc(a.methodNames(), func(name string) bool {
		return slices.Contains([]string{"alpha", "L", "kappa", "gamma_beta", "rho"}, name)
	}))
	return slices.DeleteFunc(needed, func(name string) bool { return a.known.value(name) != nil })
}

// setting returns the claim's method, with its average, at the given values of
// alpha, L, gamma_beta, ridge and the [Claim.methodNames].
func (c Claim) setting(value func(name string) *big.Rat) (s certificate.Setting, err error) {
	s = certificate.Setting{Method: c.Method.Form().Definition, Values: map[string]*big.Rat{}}
	for _, name := range append(c.methodNames(), "alpha", "L", "gamma_beta", "ridge") {
		if _, own := s.Method.Parameters[name]; own && !slices.Contains(c.Set, name) {
			return s, fmt.Errorf("%s names a parameter of both the claim and the method", name)
		}
		if v := value(name); v != nil && name != "kappa" && name != "rho" {
			s.Values[name] = v
		}
	}
	for _, name := range c.Method.Form().Further { // the method's text may have one that its steps do not need
		if !slices.Contains(c.methodNames(), name) && mentions(s.Method, name) {
			s.Values[name] = new(big.Rat)
		}
	}
	for text, e := range map[*string]*formula.Expr{&s.Schedule: c.Schedule, &s.Batch: c.Batch} {
		if e != nil {
			var ok bool
			if *text, ok = e.Text(); !ok {
				return s, errors.New("the schedule or the batch cannot be written into a certificate")
			}
		}
	}
	if s.Batch != "" && c.Batch.Op() != formula.Const {
		s.Batch = "ceil(" + s.Batch + ")"
	}
	return c.averaged(s)
}

func mentions(d linear.Definition, name string) bool {
	return regexp.MustCompile(`(^|[^\pL\d_])` + regexp.QuoteMeta(name) + `([^\pL\d_]|$)`).MatchString(d.String())
}

// compile builds the model of a claim whose constants are fixed.
func (a *attempt) compile() error {
	setting, err := a.setting(a.ofClass)
	if err != nil {
		return err
	}
	// A ridge of unknown size is one more convex function.
	setting.Regularized = a.Constrained || a.known.value("ridge") == nil
	if a.model, err = setting.Compile(); err != nil {
		return err
	}
	if _, err := a.model.Pass(1); err != nil {
		return err
	} else if !a.model.Exact() {
		return errIrrational
	}
	a.certificate.Setting = setting
	a.readLimits()
	return nil
}

// unfixed returns the known names without those of the start and the noise.
func (a *attempt) unfixed() binding {
	b := maps.Clone(a.known)
	maps.DeleteFunc(b, func(name string, _ polynomial) bool { _, is := quantityOf(name, 1); return is })
	return b
}

// readLimits keeps the assumptions that bound the start or the noise linearly.
func (a *attempt) readLimits() {
	for _, e := range a.Assumptions {
		if op := e.Op(); op != formula.Less && op != formula.LessEq && op != formula.Equal {
			continue
		}
		p, err := a.unfixed().difference(e)
		if err != nil || !p.plain() || slices.ContainsFunc(p.names(), func(name string) bool { return name != "sigma2" && !strings.HasSuffix(name, "_0") }) {
			continue
		}
		sum, err := measuresOf(p, 0)
		if err != nil || len(sum) == 0 {
			continue
		}
		// Of an equation, one side is enough: the noise, or else the start, is at most the rest.
		if e.Op() == formula.Equal && sum[0].Weight.Sign() < 0 {
			for i := range sum {
				sum[i].Weight = new(big.Rat).Neg(sum[i].Weight)
			}
		}
		if len(sum) == 1 && sum[0].Quantity == certificate.Gap && a.model.Alpha.Sign() > 0 { // the gap is then 0 only at the equilibrium
			sum[0].Quantity = certificate.Dist2
		}
		bounds := func(m certificate.Measure) bool {
			return m.Weight.Sign() > 0 && m.Quantity != certificate.Unit && (a.noisy || m.Quantity != certificate.Variance)
		}
		if slices.ContainsFunc(sum, bounds) {
			a.limits = append(a.limits, certificate.Limit{Sum: sum, AtMost: new(big.Rat)})
		}
	}
}

func (a *attempt) describeConstants() string {
	var items []string
	add := func(name string, v *big.Rat) {
		text := v.RatString()
		if digits, finite := v.FloatPrec(); finite {
			text = v.FloatString(digits)
		}
		items = append(items, name+" = "+text)
	}
	inUnits := func(name string) string {
		if a.scale == "" {
			return name
		}
		return name + map[float64]string{-1: "*" + a.scale, 1: "/" + a.scale, 2: "/" + a.scale + "^2", -2: "*" + a.scale + "^2"}[units[name]*units[a.scale]]
	}
	shown := []string{"alpha", "kappa", "rho"}
	if a.wider != nil {
		items, shown = []string{"any kappa"}, []string{"L", "gamma_beta"}
	}
	if a.scale != "" {
		items = append(items, "any "+a.scale)
	}
	for _, name := range slices.DeleteFunc(shown, func(name string) bool { return name == a.scale }) {
		if a.wider[name] != nil {
			items = append(items, inUnits(name)+" <= "+a.wider[name].RatString())
		} else {
			add(inUnits(name), a.known.value(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.known)) {
		v := a.known.value(name)
		switch {
		case slices.Contains([]string{"alpha", "L", "kappa", "gamma_beta", "rho", a.scale}, name), v.Sign() == 0 && slices.Contains([]string{"ridge", "l1", "sigma2"}, name):
		default:
			add(inUnits(name), v)
		}
	}
	return strings.Join(items, ", ")
}

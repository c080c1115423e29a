package prove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/formula"
)

// A chart writes the class's constants and the step size in three variables,
// which no claim can name. The first and last are positive.
var chartVariables = []string{"1st", "2nd", "3rd"}

type chart struct {
	binding
	assumptions []*formula.Expr
}

func newChart(known binding, assumptions []*formula.Expr, alpha, l, eta polynomial) chart {
	b, rho := maps.Clone(known), symbol(chartVariables[1], 1)
	reciprocal, _ := alpha.power(-1)
	b["alpha"], b["L"], b["eta"], b["rho"], b["kappa"], b["gamma_beta"] = alpha, l, eta, rho, l.times(reciprocal), alpha.times(rho)
	return chart{b, append(slices.Clip(assumptions), parsed("alpha <= L"))}
}

// charts returns the ways to cover the assumed constants, the most promising first.
func (a *attempt) charts() (charts []chart) {
	first, last, unit := symbol(chartVariables[0], 1), symbol(chartVariables[2], 1), constant(point(one))
	// What the assumptions fix in another scale than the chart's must not carry over.
	plain := func(known binding) binding {
		b := maps.Clone(known)
		maps.DeleteFunc(b, func(name string, p polynomial) bool { return units[name] != 0 && len(p) > 0 })
		return b
	}
	if a.known.value("alpha") != nil && a.scale == "" {
		charts = append(charts, newChart(a.unfixedButNoise(), a.Assumptions, a.known["alpha"], first, last))
	}
	if a.scaleFree() {
		assumptions := a.homogeneousAssumptions()
		known := plain(solve(a.given(), assumptions))
		charts = append(charts, newChart(known, assumptions, first, last, unit), newChart(known, assumptions, first, unit, last))
	}
	return charts
}

// unfixedButNoise is like unfixed, but keeps sigma2 if it is 0.
func (a *attempt) unfixedButNoise() binding {
	b := a.unfixed()
	if v := a.known.value("sigma2"); v != nil && v.Sign() == 0 {
		b["sigma2"] = nil
	}
	return b
}

// cover returns each variable as a polynomial on the unit cube, such that the
// cube reaches every point that meets the assumptions. It eliminates the variables
// from last to first, and keeps for each one lower and one upper bound.
func (c chart) cover() (binding, bool) {
	var constraints []polynomial // each is at most 0
	for _, name := range chartVariables {
		constraints = append(constraints, polynomial{}.minus(symbol(name, 1)))
	}
	for _, e := range c.assumptions {
		if op := e.Op(); op != formula.Less && op != formula.LessEq && op != formula.Equal {
			continue
		}
		p, err := c.difference(e)
		if err != nil || !p.plain() || slices.ContainsFunc(p.names(), func(name string) bool { return !slices.Contains(chartVariables, name) }) {
			continue
		}
		p = p.lowest(chartVariables[0], chartVariables[2])
		if constraints = append(constraints, p); e.Op() == formula.Equal {
			constraints = append(constraints, polynomial{}.minus(p))
		}
	}
	var lower, upper [3][]polynomial
	for i, name := range slices.Backward(chartVariables) {
		var remaining []polynomial
		for _, p := range constraints {
			slope, rest, affine := p.split(name)
			s, isNumber := slope.number()
			switch {
			case !affine || !isNumber || slices.ContainsFunc(p, func(m monomial) bool { return m.powers[chartVariables[1]] < 0 }):
			case s.isZero():
				remaining = append(remaining, p)
			case s.low.Sign() > 0:
				upper[i] = append(upper[i], rest.scaled(new(big.Rat).Quo(big.NewRat(-1, 1), s.low)))
			default:
				lower[i] = append(lower[i], rest.scaled(new(big.Rat).Quo(big.NewRat(-1, 1), s.low)))
			}
		}
		for _, low := range lower[i] {
			for _, high := range upper[i] {
				remaining = append(remaining, low.minus(high))
			}
		}
		constraints = remaining[:min(len(remaining), 200)]
	}
	cover, middle := binding{}, binding{}
	for i, name := range chartVariables {
		if len(upper[i]) == 0 {
			return nil, false
		}
		inTheMiddle := func(p, q polynomial) int {
			s, _ := middle.substitute(p.minus(q)).number()
			return s.low.Sign()
		}
		low, high := slices.MaxFunc(lower[i], inTheMiddle), slices.MinFunc(upper[i], inTheMiddle)
		cover[name] = cover.substitute(low.plus(high.minus(low).times(symbol(certificate.Coordinates[i], 1))))
		middle[name] = middle.substitute(low.plus(high).scaled(big.NewRat(1, 2)))
	}
	return cover, true
}

// substitute replaces the bound names in p, which must not divide by them.
func (b binding) substitute(p polynomial) (sum polynomial) {
	for _, m := range p {
		term := constant(m.coefficient)
		for _, name := range slices.Sorted(maps.Keys(m.powers)) {
			factor, bound := b[name]
			if !bound {
				factor = symbol(name, 1)
			}
			for range m.powers[name] {
				term = term.times(factor)
			}
		}
		sum = sum.plus(term)
	}
	return sum
}

// fitsRange reports whether the bound has the form that can be proved over a range.
func (a *attempt) fitsRange() bool {
	return len(a.Comparisons) == 1 && a.isOneStep(a.Comparisons[0]) && !a.AtEnd && len(a.Sums) == 0
}

// proveRange proves a bound on one step for all constants that the assumptions allow.
func (a *attempt) proveRange(ctx context.Context, free []string) error {
	unfixed := fmt.Sprintf("the assumptions do not fix %s to a rational", strings.Join(free, ", "))
	switch {
	case slices.Contains(free, "alpha") && !a.scaleFree():
		return errors.New("the method or the bound changes when the loss is scaled, so the assumptions must fix alpha")
	case slices.ContainsFunc(free, func(name string) bool { return !slices.Contains([]string{"alpha", "kappa", "rho", "eta"}, name) }):
		return errors.New(unfixed)
	case !a.fitsRange():
		return fmt.Errorf("%s, and over a range of constants only a single bound on one step, with dist2_prev or gap_prev, can be proved", unfixed)
	case len(a.Method.Form().Registers) > 1 || a.Options.Average || a.Options.Weight != nil:
		return errHiddenState
	}
	err := fmt.Errorf("%s, nor confine kappa, rho and eta*L by simple bounds", unfixed)
	for i, c := range a.charts() {
		cover, ok := c.cover()
		if !ok {
			continue
		}
		setting, r, wrong := a.onCube(c, cover)
		if wrong == nil {
			if a.certificate.Range, wrong = proveOnCube(ctx, setting, r); wrong == nil {
				a.certificate.Setting, a.certificate.Upper = setting, new(big.Rat)
				return nil
			}
		}
		if err = wrong; i > 0 || errors.Is(wrong, errNoMultipliers) { // a later chart is there for regions that the others do not cover
			break
		}
	}
	return err
}

// onCube states the claim's comparison on the unit cube.
func (a *attempt) onCube(c chart, cover binding) (s certificate.Setting, r certificate.Range, err error) {
	r.Values = map[string]string{}
	for _, name := range []string{"alpha", "L", "gamma_beta", "eta"} {
		r.Values[name] = cover.substitute(c.binding[name]).String()
	}
	for _, name := range a.methodNames() {
		if r.Values[name] == "" && name != "kappa" && name != "rho" && c.value(name) == nil {
			return s, r, fmt.Errorf("over a range of constants, the method cannot depend on %s", name)
		}
	}
	if s, err = a.setting(c.value); err != nil {
		return s, r, err
	}
	maps.DeleteFunc(s.Values, func(name string, _ *big.Rat) bool { return r.Values[name] != "" || name == "ridge" })
	ridge := c.value("ridge")
	if s.Regularized = a.Constrained || ridge == nil || ridge.Sign() != 0; slices.Contains(a.methodNames(), "ridge") || slices.Contains(a.inputs(), step) {
		return s, r, errors.New("over a range of constants, the method cannot depend on t or on the ridge")
	}
	excess, err := a.excess(c.binding, a.Comparisons[0])
	if err != nil {
		return s, r, err
	}
	excess = excess.lowest(chartVariables[0], chartVariables[2])
	for _, name := range slices.DeleteFunc(excess.names(), func(name string) bool { return slices.Contains(chartVariables, name) }) {
		m, isQuantity := quantityOf(name, 1)
		var weight polynomial
		weight, excess, _ = excess.split(name)
		if !isQuantity || len(weight) == 0 || !weight.plain() || slices.ContainsFunc(weight, func(m monomial) bool { return m.powers[chartVariables[1]] < 0 }) ||
			slices.ContainsFunc(weight.names(), func(name string) bool { return !slices.Contains(chartVariables, name) }) {
			return s, r, errNotOnCube
		}
		r.Sum = append(r.Sum, certificate.RangeMeasure{Weight: cover.substitute(weight).String(), Quantity: m.Quantity, Step: m.Step})
	}
	switch {
	case len(excess) > 0:
		return s, r, errNotOnCube
	case a.noisy && !slices.ContainsFunc(r.Sum, func(m certificate.RangeMeasure) bool { return m.Quantity == certificate.Variance }):
		return s, r, errNoNoiseTerm
	}
	return s, r, nil
}

var errNotOnCube = errors.New("over a range of constants, the bound must be a sum of multiples of dist2, gap, grad2 and sigma2, " +
	"with weights that are polynomials in the constants and in 1/alpha, 1/L and 1/eta")

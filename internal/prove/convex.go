package prove

import (
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
)

// widenToConvex turns to the class with α = 0 and the greatest L that is allowed,
// which contains every problem of the claim. It reports whether the assumptions fix
// all else that this class, the method and the bound need. What they leave free
// stays unknown to the choice of steps.
func (a *attempt) widenToConvex() bool {
	needed := append(a.methodNames(), "gamma_beta")
	// Theory's average, like a method that names these, is tuned to the true α.
	if a.Options.Average || slices.Contains(needed, "kappa") || slices.Contains(needed, "rho") {
		return false
	}
	for _, c := range a.Comparisons {
		needed = append(needed, slices.DeleteFunc(a.namesIn(c), func(name string) bool { return name != "alpha" && name != "kappa" && name != "L" })...)
	}
	scales := []string{""}
	if a.scale != "" {
		scales = []string{"L"}
		if slices.Contains(needed, "eta") && a.known.value("eta") == nil {
			scales = append(scales, "eta")
		}
	}
	for _, scale := range scales {
		known, wider := a.known, map[string]*big.Rat{"alpha": new(big.Rat)}
		if scale != "" {
			known = a.inUnitsOf(scale)
		}
		free := func(name string) bool { return known.value(name) == nil }
		if free("L") {
			wider["L"] = known.greatestL(a.Assumptions)
		}
		if free("alpha") && !slices.ContainsFunc(needed, free) && (!free("L") || wider["L"] != nil) {
			a.known, a.wider, a.scale = known, wider, scale
			return true
		}
	}
	return false
}

// greatestL returns the least number by which an assumption bounds L, or nil.
func (b binding) greatestL(assumptions []*formula.Expr) (most *big.Rat) {
	for _, e := range assumptions {
		if op := e.Op(); op != formula.Less && op != formula.LessEq {
			continue
		}
		p, err := b.difference(e)
		if err != nil || !p.plain() || !slices.Equal(p.names(), []string{"L"}) {
			continue
		}
		slope, rest, affine := p.lowest("L").split("L")
		s, _ := slope.number()
		if r, _ := rest.number(); affine && s.low.Sign() > 0 {
			end := new(big.Rat).Quo(r.low, s.low)
			if end.Neg(end); most == nil || end.Cmp(most) < 0 {
				most = end
			}
		}
	}
	return most
}

// ofClass returns a constant of the class that the proof is about.
func (a *attempt) ofClass(name string) *big.Rat {
	if v := a.wider[name]; v != nil {
		return v
	}
	return a.known.value(name)
}

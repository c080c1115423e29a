package analysis

import (
	"cmp"

	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// setting describes a procedure to the table of guarantees, but for its start.
func (s *subject) setting(p *procedure) theory.Setting {
	return guarantee.Setting(s.facts.Facts, p.run(p.plain))
}

// startAt measures a start from the default equilibrium, for the theorems.
func (s *subject) startAt(x []float64) (theory.Start, error) {
	c, unproved := s.facts.Noiseless()
	if err := cmp.Or(unproved, theory.UniqueEquilibrium(c), theory.Require(s.equilibrium != nil, "an equilibrium that the solver can find")); err != nil {
		return theory.Start{}, err
	}
	return guarantee.Start(s.Problem.Problem, x, s.equilibrium)
}

// A bound is a guarantee, applied to one procedure.
type bound struct {
	id string // of the claim that checks it
	of theory.Quantity
	// average is the weight of the average that the bound is about; nil if it is
	// about the iterate.
	average sim.Weight
	// from returns the bound for a run from x, or the hypothesis that fails.
	from func(x []float64, start theory.Start) (theory.Curve, error)
}

// bounds returns the guarantees about a procedure, whether or not they apply.
func (s *subject) bounds(p *procedure) (bounds []bound) {
	if p.plan != nil {
		return []bound{p.plan.bound(p.method)}
	}
	setting := s.setting(p)
	for _, g := range setting.Guarantees() {
		if !g.HasCurve() {
			continue
		}
		bounds = append(bounds, bound{g.ID, g.Of, guarantee.Weight(g, setting, nil), func(x []float64, start theory.Start) (theory.Curve, error) {
			setting := setting
			setting.Start, _ = s.startAt(x)
			setting.Start.Distance2, setting.Start.Gap = start.Distance2, start.Gap
			return g.Curve(setting)
		}})
	}
	return bounds
}

package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Theorem says whether one of the catalog's claims covers a problem.
type Theorem struct {
	ID      string `json:"id"`
	Applies bool   `json:"applies"`
	Why     string `json:"why"`   // what it promises, or the condition that fails, with its numbers
	Basis   Basis  `json:"basis"` // of the constants on which that was judged

	Need string `json:"-"` // the condition that fails, as [theory.Need] puts it
}

func (s *subject) theorem(id, promise string, unmet error) Theorem {
	basis := Basis(s.facts.BasisOf("alpha", "L", "gamma_beta"))
	if unmet != nil {
		return Theorem{ID: id, Why: unmet.Error(), Need: theory.Need(unmet), Basis: basis}
	}
	return Theorem{ID: id, Applies: true, Why: promise, Basis: basis}
}

// globalTheorems judges each guarantee of package theory for its first method. One
// that needs a step size is judged at eta.
func (s *subject) globalTheorems(eta float64) []Theorem {
	setting := theory.Setting{Facts: s.facts.Facts, Step: eta, InnerSteps: sim.DefaultInnerSteps}
	c, unproved := setting.Noiseless()
	factor, _ := theory.RetrainingFactor(c)
	theorems := []Theorem{s.theorem("equilibrium-contraction",
		fmt.Sprintf("there is exactly one equilibrium, and retraining contracts by %.6g", factor),
		cmp.Or(unproved, theory.UniqueEquilibrium(c)))}
	if unproved == nil {
		// Whether a theorem applies does not depend on where the equilibrium is.
		setting.Start, unproved = guarantee.Start(s.Problem.Problem, s.start, s.start)
	}
	for _, g := range theory.Guarantees() {
		example, concerned := g.Example(setting)
		if example.Method == retraining {
			example.Window = s.retrainer.Window
		}
		if concerned && !slices.ContainsFunc(theorems, func(t Theorem) bool { return t.ID == g.ID }) {
			theorems = append(theorems, s.theorem(g.ID, g.String(), cmp.Or(unproved, g.Unmet(example))))
		}
	}
	return theorems
}

// localTheorems judges those of Dong, Zhang and Ratliff at each local minimizer
// of the performative risk. Their constants are always estimates.
func localTheorems(minimizers []basin.Minimizer) []Theorem {
	judge := func(id string, guarantee func(basin.Minimizer) basin.Guarantee) Theorem {
		var covered, failed []string
		for _, m := range minimizers[:min(len(minimizers), basin.MaxAnalyzed)] {
			if g := guarantee(m); g.Applies {
				covered = append(covered, fmt.Sprintf("within %.4g of %s", g.Radius, text.Point(m.X)))
			} else {
				failed = append(failed, "at "+text.Point(m.X)+", "+g.Need)
			}
		}
		if len(covered) > 0 {
			return Theorem{ID: id, Applies: true, Why: "by estimated constants, so no guarantee: covers the gradient flow " + strings.Join(covered, " and "), Basis: Estimate}
		}
		return Theorem{ID: id, Why: cmp.Or(strings.Join(failed, "; "), "the performative risk has no local minimizer in the domain"), Basis: Estimate}
	}
	return []Theorem{
		judge("thm1-ultimate-bound", func(m basin.Minimizer) basin.Guarantee { return m.Theorem1 }),
		judge("thm1-sharp", func(m basin.Minimizer) basin.Guarantee { return m.Sharp }),
		judge("thm2-alignment", func(m basin.Minimizer) basin.Guarantee {
			return basin.Guarantee{Applies: m.AlignedRadius > 0, Radius: m.AlignedRadius, Need: "the alignment |g|^2 <= -<F, g> fails on every ball"}
		}),
	}
}

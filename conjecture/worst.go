package conjecture

import (
	"maps"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/props/gen"
)

// A hunt adds the exact worst cases of short runs to the search.
type hunt struct {
	*prove.Hunter
	names  []string           // of the quantities
	slopes []*formula.Program // of each comparison's excess in those names
}

// oneIn is how many random cases there are for each exact worst case.
const oneIn = 16

func (it *iterates) newHunt() *hunt {
	claim, s := it.forProof(), it.statement
	if it.lean || !it.is(gen.NonQuadratic) || claim.Obstacle != "" || claim.GrowingNoise || s.assumes("dim") {
		return nil
	}
	h := &hunt{Hunter: prove.NewHunter(claim)}
	if h.Hunter == nil {
		return nil
	}
	for _, q := range it.quantities {
		h.names = append(h.names, slices.DeleteFunc([]string{q.Name, q.Name + earlier, q.Name + atStart}, func(name string) bool { return !s.mentions(name) })...)
	}
	for _, c := range s.comparisons {
		var slopes []*formula.Expr
		for _, name := range h.names {
			slopes = append(slopes, c.excess.Derivative(name))
		}
		h.slopes = append(h.slopes, formula.Compile(s.inputs, slopes...))
	}
	return h
}

// drawWorst replaces a share of the cases by the worst problem at their constants.
func (it *iterates) drawWorst(d *check.Draw, c iterateCase, drawn map[string]float64) (iterateCase, bool) {
	h := it.hunt()
	if h == nil || d.Int("the exact worst case", 1, oneIn) < oneIn {
		return c, false
	}
	most := h.MostSteps(!it.noiseless(c))
	if t, selected := drawn[step]; selected {
		c.Steps = int(t)
	} else {
		c.Steps = min(d.Int("steps of the worst case", 1, prove.UsualSteps), most)
	}
	if c.Steps < 1 || c.Steps > most || c.L1 > 0 {
		return c, false
	}
	values := maps.Clone(drawn)
	it.describe(c, values)
	values[step] = float64(c.Steps)
	// A bound need not be linear in the quantities, so its slopes are taken at a typical size.
	inputs, slopes, weights := make([]float64, len(it.statement.inputs)), make([]float64, len(h.names)), map[string]float64{}
	for i, name := range it.statement.inputs {
		if inputs[i] = values[name]; inputs[i] == 0 && slices.Contains(h.names, name) {
			inputs[i] = c.Length() * c.Length()
		}
	}
	h.slopes[d.Int("comparison", 1, len(h.slopes))-1].NewEvaluator().At(slopes, inputs)
	for i, name := range h.names {
		weights[name] = slopes[i]
	}
	gap := 0.0
	if it.statement.assumes("gap_0") && !it.statement.assumes("dist2_0") {
		gap = drawn["gap_0"]
	}
	var ok bool
	c.Instance, ok = h.Worst(c.Scalars, gap, c.Steps, values, weights)
	return c, ok
}

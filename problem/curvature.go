package problem

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// formulaFacts bounds a formula's second derivatives wherever iterates can go.
// That is not the domain, which only says where to look for equilibria.
func (p *Problem) formulaFacts(r sim.Penalty) Facts {
	var f Facts
	f.Everywhere, f.Basis = r.Lower == nil, map[string]theory.Basis{}
	if p.Model.Definition().Outcome == "" {
		f.Basis["sigma2"] = theory.Exact
	}
	c, ok := p.boundCurvature(r)
	if !ok {
		f.How = "Extremes over 256 points of the domain. No bounds with α > 0 could be proved for all decisions."
		return f
	}
	f.Constants, f.How = c, "Interval bounds on the risk's second derivatives, for all decisions."
	if !f.Everywhere {
		f.How = "Interval bounds on the risk's second derivatives, within the regularizer's box."
	}
	f.label(theory.Bounded, "alpha", "L", "gamma_beta")
	return f
}

// boundCurvature reports whether it proved the risk strongly convex and smooth.
func (p *Problem) boundCurvature(r sim.Penalty) (theory.Constants, bool) {
	typed := p.Model.Formulas()
	if typed.Numeric {
		return theory.Constants{}, false
	}
	variables := slices.Concat(typed.X, typed.Y)
	outputs := []*formula.Expr{typed.Risk} // a derivative may have a value where the risk has none
	for _, slope := range typedrisk.Gradient(typed.Risk, typed.X) {
		outputs = append(outputs, typedrisk.Gradient(slope, variables)...)
	}
	program := formula.Compile(variables, outputs...)
	if slices.ContainsFunc(program.Code, func(in formula.Instruction) bool { return in.Op == formula.Jump }) {
		return theory.Constants{}, false // the gradient may not be continuous
	}

	dim := len(typed.X)
	c, magnitudes := theory.Constants{Alpha: math.Inf(1)}, dense.New(dim, dim)
	for _, cell := range cells(p.Domain(), r) {
		enclosed := enclose.Outputs(program, cell)
		if !enclosed[0].Defined() || !enclosed[1:].Bounded() {
			return theory.Constants{}, false
		}
		for i := range dim {
			row := enclosed[1+2*dim*i:][:2*dim]
			disc := row[i] // Gershgorin's
			for j := range dim {
				if j != i {
					disc = disc.Add(interval.Around(0, row[j].Mag()))
				}
				magnitudes.Row(i)[j] = row[dim+j].Mag()
			}
			c.Alpha, c.L = min(c.Alpha, disc.Lo), max(c.L, disc.Hi)
		}
		if !(c.Alpha > 0) {
			return theory.Constants{}, false
		}
		c.GammaBeta = max(c.GammaBeta, spectrum.Norm(magnitudes))
	}
	return c, c.Validate() == nil
}

// cells covers all pairs of a decision and a deployed one with a few thousand boxes.
func cells(domain [][2]float64, r sim.Penalty) []interval.Box {
	const budget = 5000
	pieces := int(math.Pow(budget, 0.5/float64(len(domain))))
	cells := []interval.Box{nil}
	for axis := range 2 * len(domain) {
		i := axis % len(domain)
		whole, inner := interval.Entire(), domain[i]
		if r.Lower != nil {
			whole = interval.Interval{Lo: r.Lower[i], Hi: r.Upper[i]}
			inner = finitePart(whole, inner)
		}
		cuts := []float64{whole.Lo}
		for k := 1; k < pieces; k++ {
			cuts = append(cuts, inner[0]+(inner[1]-inner[0])*float64(k)/float64(pieces))
		}
		cuts = append(cuts, whole.Hi)
		var longer []interval.Box
		for _, cell := range cells {
			for k := range pieces {
				longer = append(longer, append(slices.Clone(cell), interval.Interval{Lo: cuts[k], Hi: cuts[k+1]}))
			}
		}
		cells = longer
	}
	return cells
}

// finitePart returns a side of the box, cut off where it has no end.
func finitePart(side interval.Interval, domain [2]float64) [2]float64 {
	low, high, width := side.Lo, side.Hi, domain[1]-domain[0]
	if !numeric.Finite(low) {
		low = min(domain[0], high-width)
	}
	if !numeric.Finite(high) {
		high = max(domain[1], low+width)
	}
	return [2]float64{low, high}
}

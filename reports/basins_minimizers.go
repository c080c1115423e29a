package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func minimizerSection(r *basin.Result) Section {
	s := Section{Title: "Minimizers of the performative risk", Summary: "the theorems' figures are estimates"}
	if len(r.Minimizers) == 0 {
		s.Add(Paragraph("None was found in the domain."))
	}
	const shown = 8
	byRisk := slices.SortedStableFunc(slices.Values(r.Minimizers), func(a, b basin.Minimizer) int {
		return cmp.Compare(a.Risk, b.Risk)
	})
	for _, m := range byRisk[:min(len(byRisk), shown)] {
		s.Add(minimizerEntry(m))
	}
	if extra := len(byRisk) - shown; extra > 0 {
		s.Add(Note(Count(extra) + " more, of greater risk, are in the JSON result."))
	}
	if r.Aligned != nil {
		stretches := []string{}
		for _, stretch := range r.Aligned[:min(len(r.Aligned), shown)] {
			stretches = append(stretches, boxText(basin.Box{stretch}))
		}
		if len(r.Aligned) > shown {
			stretches = append(stretches, "and more")
		} else if len(r.Aligned) == 0 {
			stretches = append(stretches, "no stretch of the domain")
		}
		s.Add(Paragraph("Theorem 2's alignment, ⟨F + g, g⟩ ≤ 0, holds on " + strings.Join(stretches, ", ") + "."))
	}
	if len(r.UndecidedRisk) > 0 {
		s.Add(Paragraph("There may be further minimizers here:"))
		s.Add(undecidedTable(r.UndecidedRisk)...)
	}
	return s
}

func minimizerEntry(m basin.Minimizer) Section {
	reach := math.Inf(1)
	if len(m.ByRadius) > 0 {
		reach = m.ByRadius[len(m.ByRadius)-1].Radius
	}
	s := Section{Title: "x* = " + pointText(m.X, reach), Summary: "risk " + Number(m.Risk)}
	facts := Facts{{"Theorem 1", guaranteeText(m.Theorem1)}, {"thm1-sharp", guaranteeText(m.Sharp)}}
	if m.AlignedRadius > 0 {
		facts = append(facts, Fact{"Theorem 2", "aligned within radius " + Digits(m.AlignedRadius, 4)})
	} else if m.AlignedRadius == 0 {
		facts = append(facts, Fact{"Theorem 2", "not aligned on any ball"})
	}
	s.Add(facts)
	if len(m.ByRadius) == 0 {
		return s
	}
	t := Table{}
	for _, title := range []string{"r", "c1", "c2", "c3", "c4", "ε", "δ"} {
		t.Columns = append(t.Columns, Column{Title: title, Kind: Numbers})
	}
	for _, c := range m.ByRadius {
		row := []string{Digits(c.Radius, 4)}
		for _, v := range []number.Float{c.C1, c.C2, c.C3, c.C4, c.Epsilon, c.Delta} {
			row = append(row, Digits(v, 4))
		}
		t.Add(Plain, row...)
	}
	figure := Figure{"The tightest constants on the ball of radius r.", func() figures.Figure { return constantPanels(m.ByRadius) }}
	s.Add(Detail{Section{Title: "Constants by radius", Folded: true, Blocks: []Block{figure, t}}})
	return s
}

func guaranteeText(g basin.Guarantee) string {
	if !g.Applies {
		return g.Why
	}
	return fmt.Sprintf("at best: radius %s, rate %s, ultimate bound %s", Digits(g.Radius, 4), Digits(g.Rate, 4), Digits(g.UltimateBound, 4))
}

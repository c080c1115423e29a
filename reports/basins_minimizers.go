package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func minimizerSection(r *basin.Result) doc.Section {
	s := doc.Section{Title: "Minimizers of the performative risk", Summary: "the theorems' figures are estimates"}
	if len(r.Minimizers) == 0 {
		s.Add(doc.Paragraph("None was found in the domain."))
	}
	const shown = 8
	byRisk := slices.SortedStableFunc(slices.Values(r.Minimizers), func(a, b basin.Minimizer) int {
		return cmp.Compare(a.Risk, b.Risk)
	})
	for _, m := range byRisk[:min(len(byRisk), shown)] {
		s.Add(minimizerEntry(m))
	}
	if extra := len(byRisk) - shown; extra > 0 {
		s.Add(doc.Note(doc.Count(extra) + " more, of greater risk, are in the JSON result."))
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
		s.Add(doc.Paragraph("Theorem 2's alignment, ⟨F + g, g⟩ ≤ 0, holds on " + strings.Join(stretches, ", ") + "."))
	}
	if len(r.UndecidedRisk) > 0 {
		s.Add(doc.Paragraph("There may be further minimizers here:"))
		s.Add(undecidedTable(r.UndecidedRisk)...)
	}
	return s
}

func minimizerEntry(m basin.Minimizer) doc.Section {
	reach := math.Inf(1)
	if len(m.ByRadius) > 0 {
		reach = m.ByRadius[len(m.ByRadius)-1].Radius
	}
	s := doc.Section{Title: "x* = " + pointText(m.X, reach), Summary: "risk " + doc.Number(m.Risk)}
	facts := doc.Facts{{"Theorem 1", guaranteeText(m.Theorem1)}, {"thm1-sharp", guaranteeText(m.Sharp)}}
	if m.AlignedRadius > 0 {
		facts = append(facts, doc.Fact{"Theorem 2", "aligned within radius " + doc.Digits(m.AlignedRadius, 4)})
	} else if m.AlignedRadius == 0 {
		facts = append(facts, doc.Fact{"Theorem 2", "not aligned on any ball"})
	}
	s.Add(facts)
	if len(m.ByRadius) == 0 {
		return s
	}
	t := doc.Table{}
	for _, title := range []string{"r", "c1", "c2", "c3", "c4", "ε", "δ"} {
		t.Columns = append(t.Columns, doc.Column{Title: title, Kind: doc.Numbers})
	}
	for _, c := range m.ByRadius {
		row := []string{doc.Digits(c.Radius, 4)}
		for _, v := range []number.Float{c.C1, c.C2, c.C3, c.C4, c.Epsilon, c.Delta} {
			row = append(row, doc.Digits(v, 4))
		}
		t.Add(doc.Plain, row...)
	}
	figure := doc.Figure{Caption: "The tightest constants on the ball of radius r.", Draw: func() figures.Figure { return constantPanels(m.ByRadius) }}
	s.Add(doc.Detail{doc.Section{Title: "Constants by radius", Folded: true, Blocks: []doc.Block{figure, t}}})
	return s
}

func guaranteeText(g basin.Guarantee) string {
	if !g.Applies {
		return g.Why
	}
	return fmt.Sprintf("at best: radius %s, rate %s, ultimate bound %s", doc.Digits(g.Radius, 4), doc.Digits(g.Rate, 4), doc.Digits(g.UltimateBound, 4))
}

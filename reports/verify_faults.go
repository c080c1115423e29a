package reports

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

func (v verification) survivingFaults() []check.FaultResult {
	return slices.DeleteFunc(slices.Clone(v.Faults), func(f check.FaultResult) bool { return f.CaughtBy != "" })
}

func (v verification) survivors() []doc.Block {
	survivors := v.survivingFaults()
	if len(survivors) == 0 {
		return nil
	}
	table := doc.Table{Columns: []doc.Column{{Title: "fault", Kind: doc.Names}, {Title: "cases", Kind: doc.Numbers}, {Title: "what was broken"}}}
	for _, f := range survivors {
		table.Add(doc.Bad, f.ID, doc.Count(f.Cases), f.Title)
	}
	return []doc.Block{doc.Section{Title: doc.Plural(len(survivors), "planted fault") + " survived", Status: doc.Bad, Blocks: []doc.Block{
		doc.Paragraph("A claim that holds despite a planted mistake could miss a real one."), table,
	}}}
}

// faults counts the planted faults by kind. A page also lists them.
func (v verification) faults() []doc.Block {
	if len(v.Faults) == 0 {
		return nil
	}
	var kinds []check.FaultKind
	planted, caught := map[check.FaultKind]int{}, map[check.FaultKind]int{}
	all := doc.Table{Columns: []doc.Column{
		{Title: "fault", Kind: doc.Names}, {Title: "what was broken"}, {Title: "cases", Kind: doc.Numbers}, {Title: "how it showed"},
	}}
	for _, f := range v.Faults {
		if planted[f.Kind]++; planted[f.Kind] == 1 {
			kinds = append(kinds, f.Kind)
		}
		row := doc.Row{Status: doc.Bad, Cells: []string{f.ID, f.Title, doc.Count(f.Cases), f.Message}, Link: claimAnchor(f.Claim)}
		if f.CaughtBy != "" {
			row.Status = doc.Good
			caught[f.Kind]++
		}
		all.Rows = append(all.Rows, row)
	}
	slices.Sort(kinds)
	summary := doc.Table{Columns: []doc.Column{{Title: "broken"}, {Title: "planted", Kind: doc.Numbers}, {Title: "caught", Kind: doc.Numbers}}}
	for _, kind := range kinds {
		status := doc.Good
		if caught[kind] < planted[kind] {
			status = doc.Bad
		}
		summary.Add(status, string(kind), doc.Count(planted[kind]), doc.Count(caught[kind]))
	}
	return []doc.Block{doc.Section{Title: "Planted faults", Blocks: []doc.Block{
		summary, doc.Detail{doc.Section{Title: "Each fault", Folded: true, Blocks: []doc.Block{all}}},
	}}}
}

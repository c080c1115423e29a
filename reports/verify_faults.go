package reports

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
)

func (v verification) survivingFaults() []check.FaultResult {
	return slices.DeleteFunc(slices.Clone(v.Faults), func(f check.FaultResult) bool { return f.CaughtBy != "" })
}

func (v verification) survivors() []Block {
	survivors := v.survivingFaults()
	if len(survivors) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{Title: "fault", Kind: Names}, {Title: "cases", Kind: Numbers}, {Title: "what was broken"}}}
	for _, f := range survivors {
		table.Add(Bad, f.ID, Count(f.Cases), f.Title)
	}
	return []Block{Section{Title: Plural(len(survivors), "planted fault") + " survived", Status: Bad, Blocks: []Block{
		Paragraph("A claim that holds despite a planted mistake could miss a real one."), table,
	}}}
}

// faults counts the planted faults by kind. A page also lists them.
func (v verification) faults() []Block {
	if len(v.Faults) == 0 {
		return nil
	}
	var kinds []check.FaultKind
	planted, caught := map[check.FaultKind]int{}, map[check.FaultKind]int{}
	all := Table{Columns: []Column{
		{Title: "fault", Kind: Names}, {Title: "what was broken"}, {Title: "cases", Kind: Numbers}, {Title: "how it showed"},
	}}
	for _, f := range v.Faults {
		if planted[f.Kind]++; planted[f.Kind] == 1 {
			kinds = append(kinds, f.Kind)
		}
		row := Row{Status: Bad, Cells: []string{f.ID, f.Title, Count(f.Cases), f.Message}, Link: claimAnchor(f.Claim)}
		if f.CaughtBy != "" {
			row.Status = Good
			caught[f.Kind]++
		}
		all.Rows = append(all.Rows, row)
	}
	slices.Sort(kinds)
	summary := Table{Columns: []Column{{Title: "broken"}, {Title: "planted", Kind: Numbers}, {Title: "caught", Kind: Numbers}}}
	for _, kind := range kinds {
		status := Good
		if caught[kind] < planted[kind] {
			status = Bad
		}
		summary.Add(status, string(kind), Count(planted[kind]), Count(caught[kind]))
	}
	return []Block{Section{Title: "Planted faults", Blocks: []Block{
		summary, Detail{Section{Title: "Each fault", Folded: true, Blocks: []Block{all}}},
	}}}
}

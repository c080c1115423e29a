package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

// fewClaims is how many were likely asked for by name, and are each shown in full.
const fewClaims = 3

// refutations says in a line why each statement that is known to be false is so.
// A source's slips stand apart from statements that only show a hypothesis is needed.
func (v verification) refutations() (blocks []doc.Block) {
	refuted := v.withStatus(doc.Noted)
	for _, printed := range []bool{true, false} {
		title := "False as the sources print them"
		if !printed {
			title = "Other statements, false as expected"
		}
		table := doc.Table{Columns: []doc.Column{{Title: "claim", Kind: doc.Names}, {Title: "says", Detail: true}, {Title: "why it is false"}}}
		for _, c := range refuted {
			if printed == (c.Origin == check.Printed) {
				why, _, _ := strings.Cut(cmp.Or(c.Note, c.Failure.Message), ". ")
				table.Rows = append(table.Rows, doc.Row{Cells: []string{c.ID, c.Title, strings.TrimSuffix(why, ".") + "."}, Link: claimAnchor(c.ID)})
			}
		}
		if len(table.Rows) > 0 {
			blocks = append(blocks, doc.Section{Title: title, Blocks: []doc.Block{table}})
		}
	}
	if len(refuted) > fewClaims {
		return blocks
	}
	var brief doc.Brief
	for _, c := range refuted {
		brief = append(brief, v.briefEntry(c))
	}
	return []doc.Block{doc.Detail(blocks), brief}
}

// loosest lists the bounds that no case came near. It looks at each bound of a
// claim, since the claim's own ratio is that of its tightest.
func (v verification) loosest() []doc.Block {
	const loose, most = 0.9, 10
	type entry struct {
		claim check.ClaimResult
		check.BoundResult
	}
	var entries []entry
	for _, c := range v.withStatus(doc.Good) {
		for _, bound := range c.Bounds {
			// A bound that is named after another claim gets its proper search there.
			borrowed := slices.ContainsFunc(v.catalog, func(other check.Info) bool { return other.ID == bound.Name })
			if bound.WorstRatio < loose && !borrowed {
				entries = append(entries, entry{c, bound})
			}
		}
	}
	if len(entries) == 0 || len(v.Claims) == 1 && len(v.Claims[0].Bounds) == 1 {
		return nil
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.WorstRatio, b.WorstRatio) })
	table := func(entries []entry) doc.Table {
		table := doc.Table{Columns: []doc.Column{{Title: "claim", Kind: doc.Names}, {Title: "bound"}, {Title: "worst ratio", Kind: doc.Numbers}}}
		for _, e := range entries {
			table.Rows = append(table.Rows, doc.Row{Cells: []string{e.claim.ID, e.Name, ratioText(e.WorstRatio, e.claim.Evidence)}, Link: claimAnchor(e.claim.ID)})
		}
		return table
	}
	section := doc.Section{Title: "The loosest bounds"}
	section.Add(doc.Paragraph("No case came near these. Each could be multiplied by its ratio, and these cases would still pass. ≈ marks an estimate from samples."), table(entries[:min(most, len(entries))]))
	if len(entries) > most {
		section.Add(doc.Section{Title: doc.Count(len(entries)-most) + " more under " + doc.Number(loose), Folded: true, Blocks: []doc.Block{table(entries[most:])}})
	}
	return []doc.Block{doc.Detail{section}}
}

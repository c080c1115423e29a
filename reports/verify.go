package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
)

// Verify returns the report of a run. program is the command that starts
// loopcheck, or the user's own build of it, for the commands that replay
// counterexamples. Those appear once [check.Result.SaveCounterexamples] has stored them.
func Verify(result *check.Result, program Command) Document {
	v := newVerification(result, program)
	d := Document{Title: "loopcheck verify", Verdict: v.verdict()}
	if result.Shard.Count > 1 {
		d.Title += ", shard " + result.Shard.String()
	}
	d.Attention = slices.Concat([]doc.Block{doc.Detail{v.settings()}, doc.Detail(v.findings(v.fullEntry)), doc.Brief(v.findings(v.briefEntry))}, v.best(), v.survivors(), v.caveats())
	d.Add(doc.Brief{v.table()})
	d.Add(v.refutations()...)
	d.Add(v.loosest()...)
	d.Add(doc.Detail{doc.Section{Title: "Claims", Blocks: append(v.glossary(), v.table())}})
	d.Add(v.faults()...)
	d.Add(doc.Detail(v.entries()))
	d.Add(doc.Brief(v.glossary()))
	return d
}

type verification struct {
	*check.Result
	program doc.Command
	catalog []check.Info
}

func newVerification(result *check.Result, program doc.Command) verification {
	v := verification{Result: result, program: program}
	for _, c := range result.Claims {
		v.catalog = append(v.catalog, c.Info)
	}
	return v
}

// pending reports whether a claim is inconclusive only as far as this part of
// the run goes.
func (v verification) pending(c check.ClaimResult) bool {
	return c.Status == check.Inconclusive && (v.Incomplete || v.Shard.Count > 1)
}

func (v verification) status(c check.ClaimResult) doc.Status {
	switch {
	case v.pending(c):
		return doc.Plain
	case c.Status == check.Held:
		return doc.Good
	case c.Status == check.Refuted:
		return doc.Noted
	case c.Status == check.Violated:
		return doc.Bad
	}
	return doc.Warning
}

// withStatus returns the claims that have any of the statuses, in that order.
func (v verification) withStatus(statuses ...doc.Status) (claims []check.ClaimResult) {
	for _, status := range statuses {
		for _, c := range v.Claims {
			if v.status(c) == status {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

func (v verification) tightened() bool { return v.Tighten != 1 && v.Tighten != 0 }

func (v verification) cases() (total int) {
	for _, c := range v.Claims {
		total += c.Cases
	}
	return total
}

// flags returns the flags that repeat the run.
func (v verification) flags() string {
	flags := fmt.Sprintf("--seed %d --cases %d", v.Seed, v.Cases)
	if v.tightened() {
		flags += fmt.Sprint(" --tighten ", v.Tighten)
	}
	if v.Shard.Count > 1 {
		flags += " --shard " + v.Shard.String()
	}
	if v.Faults != nil {
		flags += " --faults"
	}
	return flags
}

func (v verification) settings() doc.Facts {
	return doc.Facts{
		{"Checked", doc.Plural(len(v.Claims), "claim") + " on " + doc.Plural(v.cases(), "valid case")},
		{"Flags", v.flags()},
	}
}

// caveats say how far the run's results go.
func (v verification) caveats() (notes []doc.Block) {
	if v.Incomplete {
		notes = append(notes, doc.Paragraph("The run was interrupted. These are the results of the batches that had finished."))
	}
	if v.Shard.Count > 1 {
		notes = append(notes, doc.Paragraph("This is one shard. Merge all "+doc.Count(v.Shard.Count)+" for the verdict on the run."))
	}
	if v.Budgeted {
		notes = append(notes, doc.Brief{doc.Paragraph("To repeat this run, give in place of --budget: " + v.flags())})
	}
	return notes
}

func (v verification) glossary() []doc.Block {
	if len(v.withStatus(doc.Good)) == 0 {
		return nil
	}
	var reaches doc.Brief
	for _, c := range v.withStatus(doc.Good) {
		if c.Origin == check.Conjectured && c.Reach.MostDimensions > 0 {
			reaches = append(reaches, doc.Paragraph(c.ID+" held on "+reachText(c.Reach)+"."))
		}
	}
	return []doc.Block{reaches, doc.Note("Held means that no violation was found in the cases tried, which is not a proof.\n" +
		"The worst ratio is the largest observed value over its bound: near 1, the bound is tight."),
		doc.Detail{doc.Note("≈ marks an estimate from samples, which can pass 1 by chance. A dash means that the claim has no ratio.")}}
}

func (v verification) table() doc.Table {
	table := doc.Table{Columns: []doc.Column{
		{Title: "claim", Kind: doc.Names},
		{Title: "status", Kind: doc.Names},
		{Title: "evidence", Kind: doc.Names},
		{Title: "cases", Kind: doc.Numbers},
		{Title: "worst ratio", Kind: doc.Numbers},
		{Title: "says", Detail: true},
	}}
	table.Marks = map[doc.Status]string{
		doc.Good: "no violation was found", doc.Noted: "known to be false, and refuted", doc.Warning: "undecided", doc.Bad: "violated",
	}
	for _, c := range v.Claims {
		cells := []string{c.ID, string(c.Status), string(c.Evidence), doc.Count(c.Cases), ratioText(shownRatio(c), c.Evidence), c.Title}
		table.Rows = append(table.Rows, doc.Row{Status: v.status(c), Cells: cells, Link: claimAnchor(c.ID)})
	}
	return table
}

// shownRatio is the ratio of the counterexample, if there is one. The claim's
// worst ratio may be that of a case before it was simplified.
func shownRatio(c check.ClaimResult) number.Float {
	if c.Failure != nil && c.Worst != nil {
		return c.Worst.Ratio
	}
	return c.WorstRatio
}

func claimAnchor(id string) string { return "claim-" + id }

// ratioText writes a ratio so that a column of them lines up, and marks an estimate.
func ratioText(ratio number.Float, evidence check.Evidence) string {
	if !ratio.Defined() {
		return doc.Undefined
	}
	text := doc.Digits(ratio, 3)
	if size := math.Abs(float64(ratio)); size < 1000 && size >= 1e-4 {
		text = strconv.FormatFloat(float64(ratio), 'f', 4, 64)
	}
	if evidence == check.Sampled {
		return "≈" + text
	}
	return text
}

// findings returns an entry for each claim that is violated or undecided.
func (v verification) findings(entry func(check.ClaimResult) doc.Section) (blocks []doc.Block) {
	for _, c := range v.withStatus(doc.Bad, doc.Warning) {
		blocks = append(blocks, entry(c))
	}
	return blocks
}

// entries returns the details of the claims that are not shown elsewhere.
func (v verification) entries() []doc.Block {
	section := doc.Section{Title: "Each claim in detail"}
	for _, c := range v.withStatus(doc.Noted, doc.Good, doc.Plain) {
		section.Add(v.foldedEntry(c))
	}
	if len(section.Blocks) == 0 {
		return nil
	}
	return []doc.Block{section}
}

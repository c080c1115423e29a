package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/number"
)

// Verify returns the report of a run. program is the command that starts
// loopcheck, or the user's own build of it, for the commands that replay
// counterexamples. Those appear once [check.Result.Save] has stored them.
func Verify(result *check.Result, program Command) Document {
	v := newVerification(result, program)
	d := Document{Title: "loopcheck verify", Verdict: v.verdict()}
	if result.Shard.Count > 1 {
		d.Title += ", shard " + result.Shard.String()
	}
	// A page is read from the top and a terminal from the bottom, so what needs
	// attention comes first on one and last on the other.
	d.Add(Detail(slices.Concat([]Block{v.settings()}, v.caveats(), v.findings(v.fullEntry), v.survivors())))
	d.Add(Brief{v.table()}, Detail{Section{Title: "Claims", Blocks: append(v.glossary(), v.table())}})
	d.Add(v.refutations()...)
	d.Add(v.faults()...)
	d.Add(Detail(v.entries()))
	d.Add(Brief(slices.Concat(v.findings(v.briefEntry), v.survivors(), v.caveats(), v.glossary())))
	return d
}

type verification struct {
	*check.Result
	program Command
	catalog []check.Info
}

func newVerification(result *check.Result, program Command) verification {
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

func (v verification) status(c check.ClaimResult) Status {
	switch {
	case v.pending(c):
		return Plain
	case c.Status == check.Held:
		return Good
	case c.Status == check.Refuted:
		return Noted
	case c.Status == check.Violated:
		return Bad
	}
	return Warning
}

// withStatus returns the claims that have any of the statuses, in that order.
func (v verification) withStatus(statuses ...Status) (claims []check.ClaimResult) {
	for _, status := range statuses {
		for _, c := range v.Claims {
			if v.status(c) == status {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

func (v verification) verdict() Verdict {
	var counts []string
	count := func(n int, text string) {
		if n > 0 {
			counts = append(counts, Count(n)+" "+text)
		}
	}
	survivors := len(v.survivingFaults())
	count(len(v.withStatus(Bad)), "violated")
	if survivors > 0 {
		counts = append(counts, Plural(survivors, "fault")+" survived")
	}
	count(len(v.withStatus(Warning)), "undecided")
	count(len(v.withStatus(Good)), "held")
	count(len(v.withStatus(Noted)), "refuted as expected")
	count(len(v.withStatus(Plain)), "still open")
	if len(v.Faults) > 0 && survivors == 0 {
		counts = append(counts, Plural(len(v.Faults), "fault")+" caught")
	}
	if len(counts) == 0 {
		counts = []string{"no claims"}
	}

	verdict := map[check.Verdict]Verdict{
		check.AllWell:     {Good, "All is well"},
		check.NoVerdict:   {Warning, "No verdict"},
		check.Finding:     {Bad, "Failed"},
		check.Interrupted: {Warning, "Incomplete"},
	}[v.Verdict()]
	if v.Incomplete && v.Verdict() == check.Finding {
		verdict.Text = "Incomplete, and failed"
	}
	if v.Shard.Count > 1 {
		verdict.Text += " in shard " + v.Shard.String()
	}
	run := fmt.Sprint("seed ", v.Seed)
	if v.tightened() {
		run = fmt.Sprintf("bounds × %v, %s", v.Tighten, run)
	}
	verdict.Text += fmt.Sprintf(": %s (%s)", strings.Join(counts, ", "), run)
	return verdict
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

func (v verification) settings() Facts {
	return Facts{
		{"Checked", Plural(len(v.Claims), "claim") + " on " + Plural(v.cases(), "valid case")},
		{"Flags", v.flags()},
	}
}

// caveats say how far the run's results go.
func (v verification) caveats() (notes []Block) {
	if v.Incomplete {
		notes = append(notes, Paragraph("The run was interrupted. These are the results of the batches that had finished."))
	}
	if v.Shard.Count > 1 {
		notes = append(notes, Paragraph("This is one shard. Merge all "+Count(v.Shard.Count)+" for the verdict on the run."))
	}
	if v.Budgeted {
		notes = append(notes, Brief{Paragraph("To repeat this run, give in place of --budget: " + v.flags())})
	}
	return notes
}

func (v verification) glossary() []Block {
	if len(v.withStatus(Good)) == 0 {
		return nil
	}
	return []Block{Note("Held means that no violation was found in the cases tried, which is not a proof.\n" +
		"The worst ratio is the largest observed value over its bound: near 1, the bound is tight.")}
}

func (v verification) table() Table {
	table := Table{Columns: []Column{
		{Title: "claim", Kind: Names},
		{Title: "status", Kind: Names},
		{Title: "evidence", Kind: Names},
		{Title: "cases", Kind: Numbers},
		{Title: "worst ratio", Kind: Numbers},
		{Title: "says", Detail: true},
	}}
	for _, c := range v.Claims {
		cells := []string{c.ID, string(c.Status), string(c.Evidence), Count(c.Cases), ratioText(c.WorstRatio, c.Evidence), c.Title}
		table.Rows = append(table.Rows, Row{Status: v.status(c), Cells: cells, Link: claimAnchor(c.ID)})
	}
	return table
}

func claimAnchor(id string) string { return "claim-" + id }

// ratioText writes a ratio so that a column of them lines up, and marks an estimate.
func ratioText(ratio number.Float, evidence check.Evidence) string {
	if !ratio.Defined() {
		return undefined
	}
	text := Digits(ratio, 3)
	if size := math.Abs(float64(ratio)); size < 1000 && size >= 1e-4 {
		text = strconv.FormatFloat(float64(ratio), 'f', 4, 64)
	}
	if evidence == check.Sampled {
		return "≈" + text
	}
	return text
}

// findings returns an entry for each claim that is violated or undecided.
func (v verification) findings(entry func(check.ClaimResult) Section) (blocks []Block) {
	for _, c := range v.withStatus(Bad, Warning) {
		blocks = append(blocks, entry(c))
	}
	return blocks
}

// refutations sums up the statements that were false as expected.
func (v verification) refutations() []Block {
	refuted := v.withStatus(Noted)
	if len(refuted) == 0 {
		return nil
	}
	const few = 3 // so few were asked for by name
	var brief Brief
	section := Section{Title: "Refuted, as expected"}
	section.Add(Paragraph("These statements are known to be false as they stand, and the search has to show it on every run."))
	table := Table{Columns: []Column{{Title: "claim", Kind: Names}, {Title: "counterexample"}}}
	for _, c := range refuted {
		section.Add(v.foldedEntry(c))
		brief = append(brief, v.briefEntry(c))
		table.Add(Plain, c.ID, c.Failure.Message)
	}
	if len(refuted) > few {
		brief = Brief{Section{Title: section.Title, Blocks: []Block{table}}}
	}
	return []Block{Detail{section}, brief}
}

// entries returns the details of the claims that are not shown elsewhere.
func (v verification) entries() []Block {
	section := Section{Title: "Each claim in detail"}
	for _, c := range v.withStatus(Good, Plain) {
		section.Add(v.foldedEntry(c))
	}
	if len(section.Blocks) == 0 {
		return nil
	}
	return []Block{section}
}

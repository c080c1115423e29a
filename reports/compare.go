package reports

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/internal/number"
)

// Compare returns the document of loopcheck compare: what fails the gate or
// leaves it undecided, and a table for each package and unit, in the manner of benchstat.
func Compare(c *gate.Comparison) Document {
	d := Document{Title: "loopcheck compare", Verdict: comparisonVerdict(c)}
	files := doc.Facts{{"Old", c.Old}, {"New", c.New}}
	d.Add(doc.Brief{files})
	var reasons []doc.Block
	for _, reason := range c.Reasons {
		reasons = append(reasons, doc.Verdict{Status: doc.Warning, Text: reason})
	}
	d.Attention = slices.Concat([]doc.Block{doc.Detail{files}}, regressions(c), reasons)
	type group struct{ pkg, unit string }
	var groups []group
	rows := map[group][]gate.Row{}
	for _, row := range c.Rows {
		g := group{row.Package, row.Unit}
		if rows[g] == nil {
			groups = append(groups, g)
		}
		rows[g] = append(rows[g], row)
	}
	severalPackages := slices.ContainsFunc(groups, func(g group) bool { return g.pkg != groups[0].pkg })
	for _, g := range groups {
		section := doc.Section{Title: g.unit, Blocks: comparisonTables(rows[g])}
		if severalPackages {
			section.Summary = g.pkg
		}
		d.Add(section)
	}
	d.Add(doc.Note(fmt.Sprintf("An exact count regresses on any rise.\n"+
		"Other measurements count as unchanged (~) unless they move by over %s%% with p ≤ %s.", doc.Number(100*c.Limits.Threshold), doc.Number(c.Limits.Alpha))),
		doc.Detail{doc.Note("± is the 95% interval of the median, and n counts the old and the new runs.")})
	return d
}

var outcomeStatus = map[gate.Outcome]doc.Status{
	gate.Improved: doc.Good, gate.Added: doc.Noted, gate.TooFewRuns: doc.Warning, gate.NotJudged: doc.Warning, gate.Regressed: doc.Bad, gate.Missing: doc.Bad,
}

func comparisonVerdict(c *gate.Comparison) doc.Verdict {
	var counts tally
	count := func(outcome gate.Outcome, predicate string) { counts.add(c.Count(outcome), "measurement", predicate) }
	count(gate.Regressed, "regressed")
	count(gate.Missing, "are missing")
	count(gate.TooFewRuns, "have too few runs")
	count(gate.NotJudged, "were not judged")
	count(gate.Unchanged, "are unchanged")
	count(gate.Added, "are new")
	if c.Count(gate.Missing) == 0 { // otherwise a gain may only be work that was dropped
		count(gate.Improved, "improved")
	}
	verdict := map[gate.Verdict]doc.Verdict{
		gate.Pass:      {Status: doc.Good, Text: "No regression was found"},
		gate.Fail:      {Status: doc.Bad, Text: "The gate fails"},
		gate.Undecided: {Status: doc.Warning, Text: "No verdict was reached"},
	}[c.Verdict]
	verdict.Text += ": " + counts.String() + "."
	return verdict
}

// regressions gathers the rows that fail the gate, the worst first, unless all
// the rows can be seen at a glance.
func regressions(c *gate.Comparison) []doc.Block {
	const glance = 12
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(r gate.Row) bool { return outcomeStatus[r.Outcome] != doc.Bad })
	if len(rows) == 0 || len(c.Rows) <= glance {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b gate.Row) int { return cmp.Compare(math.Abs(float64(b.Change)), math.Abs(float64(a.Change))) })
	table := comparisonTable(rows)
	table.Columns = slices.Insert(table.Columns, 1, doc.Column{Title: "unit", Kind: doc.Names})
	for i, row := range rows {
		table.Rows[i].Cells = slices.Insert(table.Rows[i].Cells, 1, row.Unit)
		if row.Package != "" && slices.ContainsFunc(c.Rows, func(r gate.Row) bool { return r.Package != row.Package }) {
			table.Rows[i].Cells[0] = path.Base(row.Package) + "." + row.Name
		}
	}
	return []doc.Block{doc.Section{Title: "What fails the gate", Status: doc.Bad, Blocks: []doc.Block{table}}}
}

// comparisonTables shows rows of one unit. Of a long list, it sets aside the
// unchanged rows, which would bury the others.
func comparisonTables(rows []gate.Row) []doc.Block {
	const long = 30
	unchanged := slices.DeleteFunc(slices.Clone(rows), func(r gate.Row) bool { return r.Outcome != gate.Unchanged })
	if len(unchanged) <= long {
		return []doc.Block{comparisonTable(rows)}
	}
	changed := slices.DeleteFunc(slices.Clone(rows), func(r gate.Row) bool { return r.Outcome == gate.Unchanged })
	title := doc.Count(len(unchanged)) + " unchanged"
	return []doc.Block{
		comparisonTable(changed),
		doc.Brief{doc.Paragraph(title + ", listed in the HTML report.")},
		doc.Detail{doc.Section{Title: title, Folded: true, Blocks: []doc.Block{comparisonTable(unchanged)}}},
	}
}

func comparisonTable(rows []gate.Row) doc.Table {
	table := doc.Table{Columns: []doc.Column{
		{Title: "benchmark", Kind: doc.Names},
		{Title: "old", Kind: doc.Numbers},
		{Title: "new", Kind: doc.Numbers},
		{Title: "change", Kind: doc.Numbers},
		{},
	}}
	table.Marks = map[doc.Status]string{doc.Good: "better", doc.Noted: "only in the new file", doc.Warning: "could not be judged", doc.Bad: "fails the gate"}
	for _, row := range rows {
		change := percentText(row.Change)
		var remarks []string
		if row.Outcome == gate.Unchanged {
			change = "~"
		} else {
			remarks = append(remarks, string(row.Outcome))
		}
		if row.P.Defined() {
			remarks = append(remarks, fmt.Sprintf("(p=%.3f n=%d+%d)", float64(row.P), row.Old.Runs, row.New.Runs))
		}
		table.Add(outcomeStatus[row.Outcome], row.Name, summaryText(row.Old, row), summaryText(row.New, row), change, strings.Join(remarks, " "))
	}
	return table
}

func summaryText(s gate.Summary, row gate.Row) string {
	text := measurementText(float64(s.Center), row.Unit, row.Exact)
	if s.Spread.Defined() {
		text += fmt.Sprintf(" ±%.0f%%", 100*float64(s.Spread))
	}
	return text
}

// measurementText writes an exact count in full, and anything else as benchstat does.
func measurementText(v float64, unit string, exact bool) string {
	switch {
	case math.IsNaN(v):
		return doc.Undefined
	case v == 0, exact && v == math.Trunc(v) && math.Abs(v) < 1e15:
		return doc.Count(int(v))
	case exact:
		return doc.Number(v)
	}
	return benchunit.Scale(v, benchunit.ClassOf(unit))
}

func percentText(change number.Float) string {
	switch percent := 100 * float64(change); {
	case !change.Defined():
		return doc.Undefined
	case math.Abs(percent) < 0.005: // one more sample in a million is still a change
		return fmt.Sprintf("%+.1g%%", percent)
	default:
		return fmt.Sprintf("%+.2f%%", percent)
	}
}

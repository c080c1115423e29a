package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/gate"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// A Night is what one run left behind. Either part may be nil.
type Night struct {
	Label      string
	Result     *check.Result
	Benchmarks *gate.File
}

// Trend returns a section that follows worst ratios, sample counts and timings
// over nights, given oldest first. Most of it is for the page alone.
func Trend(nights []Night) doc.Section {
	table := doc.Table{Columns: []doc.Column{{Title: "night", Kind: doc.Names}, {Title: "cases", Kind: doc.Numbers}, {Title: "verdict"}}}
	for i, night := range nights {
		verdict, cases := doc.Verdict{Text: "benchmarks only"}, doc.Undefined
		if night.Result != nil {
			v := newVerification(night.Result, nil)
			verdict, cases = v.verdict(), doc.Count(v.cases())
		}
		table.Add(verdict.Status, fmt.Sprintf("%d: %s", i+1, night.Label), cases, verdict.Text)
	}
	counts, timings := benchmarkHistories(nights)
	return doc.Section{Title: "Trend over " + doc.Plural(len(nights), "night"), Blocks: []doc.Block{table, doc.Detail(slices.Concat(
		trendOf("Worst ratios", "worst ratio", ratioHistories(nights)),
		trendOf("Sample counts", "count, relative to the latest", counts),
		trendOf("Timings", "timing, relative to the latest", timings),
	))}}
}

// A history is one quantity over the nights, with NaN where it was not measured.
type history struct {
	name   string
	values []float64
	// unit is what a plot divides the values by, so that many can share an axis.
	unit   float64
	format func(float64) string
}

// known returns the values that were measured, oldest first.
func (h history) known() []float64 { return slices.DeleteFunc(slices.Clone(h.values), math.IsNaN) }

// swing returns how far the plotted values lie apart, or zero if they all print alike.
func (h history) swing() float64 {
	least, most := slices.Min(h.known()), slices.Max(h.known())
	if h.format(least) == h.format(most) {
		return 0
	}
	return (most - least) / h.unit
}

// A ledger gathers histories in the order of their first appearance.
type ledger struct {
	nights    int
	histories []history
	index     map[string]int
}

// record enters one value. The first entry under a key sets the rest of its history.
func (l *ledger) record(key string, h history, night int, value number.Float) {
	if !value.Defined() {
		return
	}
	i, ok := l.index[key]
	if !ok {
		i, l.index[key] = len(l.histories), len(l.histories)
		h.values = slices.Repeat([]float64{math.NaN()}, l.nights)
		l.histories = append(l.histories, h)
	}
	l.histories[i].values[night] = float64(value)
}

func newLedger(nights int) *ledger { return &ledger{nights: nights, index: map[string]int{}} }

func ratioHistories(nights []Night) []history {
	ratios := newLedger(len(nights))
	for i, night := range nights {
		if night.Result == nil || newVerification(night.Result, nil).tightened() {
			continue
		}
		for _, c := range night.Result.Claims {
			if !c.False { // a refutation's ratio is whatever came first
				format := func(v float64) string { return ratioText(number.Float(v), c.Evidence) }
				ratios.record(c.ID, history{name: c.ID, unit: 1, format: format}, i, c.WorstRatio)
			}
		}
	}
	return ratios.histories
}

// benchmarkHistories sets each night against the latest, as the gate would. So
// it follows the latest night's benchmarks, and leaves out timings from
// another processor.
func benchmarkHistories(nights []Night) (counts, timings []history) {
	var latest *gate.File
	exact, timed := newLedger(len(nights)), newLedger(len(nights))
	for i, night := range slices.Backward(nights) {
		if night.Benchmarks == nil {
			continue
		}
		latest = cmp.Or(latest, night.Benchmarks)
		comparison, _ := gate.Compare(latest, night.Benchmarks, gate.DefaultLimits) // only bad limits are an error
		for position, row := range comparison.Rows[:len(latest.Series)] {
			h := history{
				name: row.Name + " (" + row.Unit + ")", unit: cmp.Or(math.Abs(float64(row.Old.Center)), 1),
				format: func(v float64) string { return measurementText(v, row.Unit, row.Exact) },
			}
			if row.Exact {
				exact.record(strconv.Itoa(position), h, i, row.New.Center)
			} else if gate.Timing(row.Unit) && row.Outcome != gate.NotJudged {
				timed.record(strconv.Itoa(position), h, i, row.New.Center)
			}
		}
	}
	return exact.histories, timed.histories
}

// trendOf plots all the histories, and names those that moved most.
func trendOf(title, axis string, histories []history) []doc.Block {
	if len(histories) == 0 {
		return nil
	}
	const named = 5
	slices.SortStableFunc(histories, func(a, b history) int { return cmp.Compare(b.swing(), a.swing()) })
	table := doc.Table{Columns: []doc.Column{
		{Title: "moved most", Kind: doc.Names}, {Title: "least", Kind: doc.Numbers}, {Title: "most", Kind: doc.Numbers}, {Title: "latest", Kind: doc.Numbers},
	}}
	var others, movers []figures.Layer
	for i, h := range histories {
		line := figures.Line{Color: figures.Gray, Thin: true}
		for night, value := range h.values {
			if !math.IsNaN(value) {
				line.X, line.Y = append(line.X, float64(night+1)), append(line.Y, value/h.unit)
			}
		}
		if i >= named || h.swing() == 0 {
			others = append(others, line)
			continue
		}
		// The legend has no room for names, which may differ only at their ends.
		letter, known := string(rune('A'+i)), h.known()
		line.Label, line.Color, line.Thin, line.Marker = letter, figures.Nth(i), false, figures.Dot+figures.Marker(i)
		movers = append(movers, line)
		table.Add(doc.Plain, letter+": "+h.name, h.format(slices.Min(known)), h.format(slices.Max(known)), h.format(known[len(known)-1]))
	}
	var account doc.Block = table
	if len(movers) == 0 {
		account = doc.Paragraph("None of them changed.")
	}
	panel := figures.Panel{X: figures.Axis{Label: "night"}, Y: figures.Axis{Label: axis}, Layers: append(others, movers...)}
	return []doc.Block{doc.Section{Title: title, Summary: doc.Count(len(histories)) + " followed", Blocks: []doc.Block{
		doc.Figure{Draw: func() figures.Figure { return figures.Of(panel) }}, account,
	}}}
}

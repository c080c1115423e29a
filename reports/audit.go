package reports

import (
	"maps"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/audit"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

var auditStatuses = map[audit.Status]doc.Status{audit.Held: doc.Good, audit.Violated: doc.Bad, audit.Inconclusive: doc.Warning}

// Audit reports the verdict on a trace.
func Audit(a *audit.Result) Document {
	d := Document{Title: "Audit of " + a.Trace, Verdict: auditVerdict(a)}
	method := []string{a.Method}
	if a.Step.Defined() {
		method = append(method, "step "+doc.Number(a.Step), a.Sizes)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Set)) {
		method = append(method, name+" = "+a.Set[name])
	}
	if a.Batch > 1 {
		method = append(method, "batches of "+doc.Count(a.Batch))
	}
	trace := doc.Plural(a.Runs, "run") + " of up to " + doc.Plural(a.Steps, "step")
	if a.Stored != "" {
		trace += ", stored as " + a.Stored
	}
	facts := doc.Facts{{"Problem", a.Problem}, {"Method", strings.Join(method, ", ")}, {"Trace", trace}}
	if a.Data != nil {
		facts = append(facts, datasetFacts(a.Data)...)
	}
	if a.Sensitivity != nil {
		facts = append(facts, doc.Fact{"Sensitivity", doc.Number(*a.Sensitivity)})
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "Check", Kind: doc.Names}, {Title: "Status"}, {Title: "Evidence", Detail: true}, {Title: "Step", Kind: doc.Numbers}, {Title: "Worst ratio", Kind: doc.Numbers}, {Title: "Finding"},
	}}
	sampled := false
	for _, c := range a.Checks {
		table.Add(auditStatuses[c.Status], c.ID, string(c.Status), string(c.Evidence), brokenStep(c), doc.Digits(c.WorstRatio, 4), c.Why)
		sampled = sampled || c.Evidence == check.Sampled
	}
	d.Add(facts)
	if a.First != nil && a.First.Departure != nil {
		d.Add(doc.Figure{
			Caption: "The run at fault, beside where the method would have gone, in the coordinate in which they part most.",
			Draw:    func() figures.Figure { return departureFigure(a.First) },
		})
	}
	d.Add(table)
	if sampled {
		d.Add(doc.Note("The checks of noisy runs are statistical. Together they find fault with a correct trace with a chance of at most " + doc.Number(check.FalseAlarmRate) + "."))
	}
	d.Add(doc.Figure{Caption: "The trace's mean squared distance to the equilibrium, and its mean decision.", Draw: func() figures.Figure {
		figure := stepsFigure(a.Data, a.Curve, errorSeries)
		for i := 0; i < len(figure.Panels) && a.First != nil; i++ {
			figure.Panels[i].Layers = append(figure.Panels[i].Layers, faultMark(a.First, float64(a.First.Taken)))
		}
		return figure
	}})
	return d
}

func faultMark(c *audit.Check, at float64) figures.Rule {
	label := "first wrong step, "
	if c.Evidence == check.Sampled {
		label = "evidence suffices at step "
	}
	return figures.Rule{Label: label + brokenStep(*c), At: at, Vertical: true, Color: figures.Red}
}

func departureFigure(c *audit.Check) figures.Figure {
	d := c.Departure
	logged := figures.Line{Label: "logged", X: d.Steps, Y: d.Logged}
	expected := figures.Line{Label: "the method", X: d.Steps, Y: d.Expected, Color: figures.Orange, Dashed: true}
	if len(d.Steps) <= 30 {
		logged.Marker, expected.Marker = figures.Dot, figures.Ring
	}
	return figures.Of(figures.Panel{X: figures.Axis{Label: "step"}, Y: figures.Axis{Label: strings.ReplaceAll(d.Coordinate, "_", " ")}, Layers: []figures.Layer{logged, expected, faultMark(c, float64(c.Step))}})
}

func brokenStep(c audit.Check) string {
	if !c.Step.Defined() {
		return doc.Undefined
	}
	return doc.Count(int(c.Step))
}

func auditVerdict(a *audit.Result) doc.Verdict {
	text := map[audit.Status]string{audit.Held: "The checks held", audit.Violated: "A check was violated", audit.Inconclusive: "The audit is inconclusive"}[a.Status]
	if c := a.First; c != nil {
		text += " at step " + brokenStep(*c)
		if c.Run != "" {
			text += " of run " + c.Run
		}
		text += " (" + c.ID + ")"
	}
	text += ": " + a.Why
	if !strings.HasSuffix(text, "?") {
		text += "."
	}
	return doc.Verdict{Status: auditStatuses[a.Status], Text: strings.TrimSpace(text + " " + a.Advice)}
}

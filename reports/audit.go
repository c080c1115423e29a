package reports

import (
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

var auditStatuses = map[analysis.Status]doc.Status{analysis.Held: doc.Good, analysis.Violated: doc.Bad, analysis.Inconclusive: doc.Warning}

// Audit reports the verdict on a trace.
func Audit(a *analysis.AuditResult) Document {
	d := Document{Title: "Audit of " + a.Trace, Verdict: auditVerdict(a)}
	method := a.Method
	if a.Step.Defined() {
		method += ", step " + doc.Number(a.Step)
	}
	facts := doc.Facts{{"Problem", a.Problem}, {"Method", method}, {"Trace", doc.Plural(a.Runs, "run") + " of up to " + doc.Plural(a.Steps, "step")}}
	if a.Data != nil {
		facts = append(facts, datasetFacts(a.Data)...)
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "Check", Kind: doc.Names}, {Title: "Status"}, {Title: "Evidence", Detail: true}, {Title: "Step", Kind: doc.Numbers}, {Title: "Worst ratio", Kind: doc.Numbers}, {Title: "Finding"},
	}}
	sampled := false
	for _, c := range a.Checks {
		table.Add(auditStatuses[c.Status], c.ID, string(c.Status), string(c.Evidence), brokenStep(c), doc.Digits(c.WorstRatio, 4), strings.TrimPrefix(c.Why, "hypothesis not met: "))
		sampled = sampled || c.Evidence == check.Sampled
	}
	d.Add(facts, table)
	if sampled {
		d.Add(doc.Note("The checks of noisy runs are statistical. Together they find fault with a correct trace with a chance of at most " + doc.Number(analysis.FalseAlarmRate) + "."))
	}
	d.Add(doc.Figure{Caption: "The trace's mean squared distance to the equilibrium, and its mean decision.", Draw: func() figures.Figure { return stepsFigure(a.Curve) }})
	return d
}

func brokenStep(c analysis.Check) string {
	if !c.Step.Defined() {
		return doc.Undefined
	}
	return doc.Count(int(c.Step))
}

func auditVerdict(a *analysis.AuditResult) doc.Verdict {
	text := string(a.Status)
	if c := a.First; c != nil {
		text += " at step " + brokenStep(*c)
		if c.Run != "" {
			text += " of run " + c.Run
		}
		text += " (" + c.ID + ")"
	}
	return doc.Verdict{Status: auditStatuses[a.Status], Text: text + ": " + a.Why + "."}
}

package reports

import (
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/reports/figures"
)

var auditStatuses = map[analysis.Status]Status{analysis.Held: Good, analysis.Violated: Bad, analysis.Inconclusive: Warning}

// Audit reports the verdict on a trace.
func Audit(a *analysis.AuditResult) Document {
	d := Document{Title: "Audit of " + a.Trace, Verdict: auditVerdict(a)}
	method := a.Method
	if a.Step.Defined() {
		method += ", step " + Number(a.Step)
	}
	facts := Facts{{"Problem", a.Problem}, {"Method", method}, {"Trace", Plural(a.Runs, "run") + " of up to " + Plural(a.Steps, "step")}}
	if a.Data != nil {
		facts = append(facts, datasetFacts(a.Data)...)
	}
	table := Table{Columns: []Column{
		{Title: "Check", Kind: Names}, {Title: "Status"}, {Title: "Evidence", Detail: true}, {Title: "Step", Kind: Numbers}, {Title: "Worst ratio", Kind: Numbers}, {Title: "Finding"},
	}}
	sampled := false
	for _, c := range a.Checks {
		table.Add(auditStatuses[c.Status], c.ID, string(c.Status), string(c.Evidence), brokenStep(c), Digits(c.WorstRatio, 4), strings.TrimPrefix(c.Why, "hypothesis not met: "))
		sampled = sampled || c.Evidence == check.Sampled
	}
	d.Add(facts, table)
	if sampled {
		d.Add(Note("The checks of noisy runs are statistical. Together they find fault with a correct trace with a chance of at most " + Number(analysis.FalseAlarmRate) + "."))
	}
	d.Add(Figure{"The trace's mean squared distance to the equilibrium, and its mean decision.", func() figures.Figure { return stepsFigure(a.Curve) }})
	return d
}

func brokenStep(c analysis.Check) string {
	if !c.Step.Defined() {
		return undefined
	}
	return Count(int(c.Step))
}

func auditVerdict(a *analysis.AuditResult) Verdict {
	text := string(a.Status)
	if c := a.First; c != nil {
		text += " at step " + brokenStep(*c)
		if c.Run != "" {
			text += " of run " + c.Run
		}
		text += " (" + c.ID + ")"
	}
	return Verdict{auditStatuses[a.Status], text + ": " + a.Why + "."}
}

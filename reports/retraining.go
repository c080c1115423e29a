package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func retrainingSection(a *analysis.Analysis) doc.Section {
	r := a.Retraining
	facts := doc.Facts{{"Spectral radius", doc.Number(r.Radius)}}
	if r.Trial != nil {
		facts = append(facts, doc.Fact{"Trial run", trialSummary(r.Trial)})
	}
	if len(r.Sweep) > 0 {
		facts = append(facts, doc.Fact{"Sensitivity", sensitivitySummary(r)})
	}
	section := doc.Section{Title: "Retraining", Blocks: []doc.Block{facts}}
	if len(r.Sweep) > 0 {
		section.Add(doc.Figure{Caption: "Retraining is stable at the equilibrium while its spectral radius is below 1.", Draw: func() figures.Figure { return sweepFigure(a) }})
	}
	if t := r.Instead; t != nil {
		section.Add(doc.Paragraph("Instead, "+t.Method+" with step "+doc.Number(t.Step)+" has a spectral radius of "+doc.Number(t.Radius)+"; a trial run "+trialSummary(t)+":"),
			simulateCommand(a, t.Start, t.Method, "--step", exactly(float64(t.Step)), "--steps", strconv.Itoa(t.Rounds)))
	}
	if a.Kind == problem.Formula && r.Converges == analysis.Locally {
		section.Add(doc.Paragraph("For the starts from which the gradient flow reaches each equilibrium:"), doc.Command{"loopcheck", "basins", a.Problem})
	}
	return section
}

func trialSummary(t *analysis.Trial) string {
	rounds := doc.Plural(t.Rounds, "round")
	switch t.Stop {
	case analysis.Converged:
		return "converged within " + rounds
	case analysis.Cycle:
		return "fell into a cycle within " + rounds
	case analysis.Diverged:
		return "diverged within " + rounds
	default:
		return "was at " + doc.Digits(t.Remaining, 2) + " times its first distance after " + rounds
	}
}

func sensitivitySummary(r analysis.Retraining) string {
	if r.CriticalSensitivity.Defined() {
		return "by a numerical estimate, retraining stops converging at " + doc.Roughly(r.CriticalSensitivity)
	}
	return "retraining was stable at each one tried, up to " + doc.Number(r.Sweep[len(r.Sweep)-1].Sensitivity)
}

func sweepFigure(a *analysis.Analysis) figures.Figure {
	line := figures.Line{Label: "retraining", Marker: figures.Dot}
	for _, point := range a.Retraining.Sweep {
		line.X, line.Y = append(line.X, point.Sensitivity), append(line.Y, float64(point.Radius))
	}
	return figures.Of(figures.Panel{
		X: figures.Axis{Label: "sensitivity", Log: true}, Y: figures.Axis{Label: "spectral radius", Log: true},
		Layers: []figures.Layer{
			figures.Rule{Label: "edge of stability", At: 1, Color: figures.Gray}, line,
			figures.Points{Label: "this problem", X: []float64{float64(a.Sensitivity)}, Y: []float64{float64(a.Retraining.Radius)}, Color: figures.Red, Marker: figures.Ring},
		},
	})
}

var convergenceVerdicts = map[analysis.Convergence]doc.Verdict{
	analysis.Always:   {Status: doc.Good, Text: "Retraining converges from every start."},
	analysis.Observed: {Status: doc.Good, Text: "Retraining converged in a trial run; no theorem guarantees it."},
	analysis.Locally:  {Status: doc.Noted, Text: "Retraining converges from near a stable equilibrium; no theorem covers every start."},
	analysis.No:       {Status: doc.Noted, Text: "Retraining does not converge."},
	analysis.Marginal: {Status: doc.Noted, Text: "Retraining is at the edge of stability: a spectral radius of 1 does not tell whether it converges."},
	analysis.Unknown:  {Status: doc.Warning, Text: "No equilibrium was found at which retraining could be judged."},
}

func retrainingVerdict(a *analysis.Analysis) doc.Verdict {
	r := a.Retraining
	v := convergenceVerdicts[r.Converges]
	switch {
	case r.Converges == analysis.No && a.Search == analysis.Partial && r.Trial == nil && len(a.Equilibria) > 0:
		v.Text = "Retraining does not converge to any equilibrium that was found."
	case r.Converges == analysis.Locally && r.Trial != nil:
		v.Text += pace(" It is slow: each", r.Trial)
	}
	if r.CriticalSensitivity.Defined() {
		v.Text += " It stops converging at a sensitivity of about " + doc.Roughly(r.CriticalSensitivity) + "."
	}
	switch {
	case r.Instead != nil:
		v.Text += " Run " + r.Instead.Method + " with step " + doc.Number(r.Instead.Step) + " instead." + pace(" With it, each", r.Instead)
	case r.Converges == analysis.No && !slices.ContainsFunc(a.Equilibria, func(e analysis.Equilibrium) bool { return e.Attracting }):
		v.Text += " Shorter steps do not help: no equilibrium was found that attracts the gradient flow."
	}
	return v
}

// pace ends a sentence about a stable method, unless its trial converged.
func pace(opening string, t *analysis.Trial) string {
	if t.Stop == analysis.Converged || !t.Stable {
		return ""
	}
	return opening + " tenfold gain takes about " + doc.Plural(int(math.Ceil(-1/math.Log10(float64(t.Radius)))), "round") + "."
}

package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func retrainingSection(a *analysis.Analysis) Section {
	r := a.Retraining
	facts := Facts{{"Spectral radius", Number(r.Radius)}}
	if r.Trial != nil {
		facts = append(facts, Fact{"Trial run", trialSummary(r.Trial)})
	}
	if len(r.Sweep) > 0 {
		facts = append(facts, Fact{"Sensitivity", sensitivitySummary(r)})
	}
	section := Section{Title: "Retraining", Blocks: []Block{facts}}
	if len(r.Sweep) > 0 {
		section.Add(Figure{"Retraining is stable at the equilibrium while its spectral radius is below 1.", func() figures.Figure { return sweepFigure(a) }})
	}
	if t := r.Instead; t != nil {
		section.Add(Paragraph("Instead, "+t.Method+" with step "+Number(t.Step)+" has a spectral radius of "+Number(t.Radius)+"; a trial run "+trialSummary(t)+":"),
			simulateCommand(a, t.Start, t.Method, "--step", exactly(float64(t.Step)), "--steps", strconv.Itoa(t.Rounds)))
	}
	if a.Kind == problem.Formula && r.Converges == analysis.Locally {
		section.Add(Paragraph("For the starts from which the gradient flow reaches each equilibrium:"), Command{"loopcheck", "basins", a.Problem})
	}
	return section
}

func trialSummary(t *analysis.Trial) string {
	rounds := Plural(t.Rounds, "round")
	switch t.Stop {
	case analysis.Converged:
		return "converged within " + rounds
	case analysis.Cycle:
		return "fell into a cycle within " + rounds
	case analysis.Diverged:
		return "diverged within " + rounds
	default:
		return "was at " + Digits(t.Remaining, 2) + " times its first distance after " + rounds
	}
}

func sensitivitySummary(r analysis.Retraining) string {
	if r.CriticalSensitivity.Defined() {
		return "by a numerical estimate, retraining stops converging at " + roughly(r.CriticalSensitivity)
	}
	return "retraining was stable at each one tried, up to " + Number(r.Sweep[len(r.Sweep)-1].Sensitivity)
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

var convergenceVerdicts = map[analysis.Convergence]Verdict{
	analysis.Always:   {Good, "Retraining converges from every start."},
	analysis.Observed: {Good, "Retraining converged in a trial run; no theorem guarantees it."},
	analysis.Locally:  {Noted, "Retraining converges from near a stable equilibrium; no theorem covers every start."},
	analysis.No:       {Noted, "Retraining does not converge."},
	analysis.Marginal: {Noted, "Retraining is at the edge of stability: a spectral radius of 1 does not tell whether it converges."},
	analysis.Unknown:  {Warning, "No equilibrium was found at which retraining could be judged."},
}

func retrainingVerdict(a *analysis.Analysis) Verdict {
	r := a.Retraining
	v := convergenceVerdicts[r.Converges]
	switch {
	case r.Converges == analysis.No && a.Search == analysis.Partial && r.Trial == nil && len(a.Equilibria) > 0:
		v.Text = "Retraining does not converge to any equilibrium that was found."
	case r.Converges == analysis.Locally && r.Trial != nil:
		v.Text += pace(" It is slow: each", r.Trial)
	}
	if r.CriticalSensitivity.Defined() {
		v.Text += " It stops converging at a sensitivity of about " + roughly(r.CriticalSensitivity) + "."
	}
	switch {
	case r.Instead != nil:
		v.Text += " Run " + r.Instead.Method + " with step " + Number(r.Instead.Step) + " instead." + pace(" With it, each", r.Instead)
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
	return opening + " tenfold gain takes about " + Plural(int(math.Ceil(-1/math.Log10(float64(t.Radius)))), "round") + "."
}

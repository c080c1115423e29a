package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
)

func retrainingSection(a *analysis.Analysis) doc.Section {
	r := a.Retraining
	facts := historyFacts(a.Memory, a.Window)
	add := func(name, value string, shown bool) {
		if shown {
			facts = append(facts, doc.Fact{Name: name, Value: value})
		}
	}
	add("Spectral radius", spectralRadius(r.Radius), r.Radius.Defined())
	if r.Trial != nil {
		add("Trial run", trialSummary(r.Trial), true)
	}
	add("Other starts", doc.Count(r.Converged)+" of "+doc.Count(r.Tried)+" converged", r.Tried > 0)
	if len(r.Sweep) > 0 {
		add("Sensitivity", sensitivitySummary(r), true)
	}
	section := doc.Section{Title: "Retraining", Blocks: []doc.Block{facts}}
	for _, t := range r.Remedies {
		section.Add(trialBlocks(a, "Instead, ", t)...)
	}
	if a.Method != nil {
		section.Add(trialBlocks(a, "As asked, ", a.Method)[0])
	}
	if r.Converges == analysis.Locally && len(r.Map[0]) > 0 {
		section.Add(doc.Paragraph("For the starts from which the gradient flow reaches each equilibrium:"), doc.Command{"loopcheck", "basins", a.Problem})
	}
	return section
}

// spectralRadius has enough digits to show on which side of 1 it lies, unless rounding decides that.
func spectralRadius(radius number.Float) string {
	digits := 6
	for digits < 12 && doc.Digits(radius, digits) == "1" {
		digits++
	}
	return doc.Digits(radius, digits)
}

func historyFacts(memory float64, window int) (facts doc.Facts) {
	if memory > 0 {
		facts = append(facts, doc.Fact{Name: "Memory", Value: doc.Number(memory)})
	}
	if window > 1 {
		facts = append(facts, doc.Fact{Name: "Window", Value: doc.Plural(window, "deployment")})
	}
	return facts
}

const localMinimizer = " Each retraining takes the lowest local minimizer found, which is not proved to be global."

// trialBlocks describes a method's trial, and gives the command that repeats it.
func trialBlocks(a *analysis.Analysis, opening string, t *analysis.Trial) []doc.Block {
	text, flags := opening+trialName(t), []string{t.Method}
	if t.Radius.Defined() {
		text += " has a spectral radius of " + spectralRadius(t.Radius) + "; a trial run "
	} else {
		text += " was run, and "
	}
	text += trialSummary(t) + "."
	if t.Stable {
		text += cost(a, t)
	}
	if t.Step.Defined() {
		flags = append(flags, "--step", exactly(float64(t.Step)))
	}
	if t.Window > 1 {
		flags = append(flags, "--window", strconv.Itoa(t.Window))
	}
	return []doc.Block{doc.Paragraph(text), simulateCommand(a, t.Start, append(flags, "--steps", strconv.Itoa(t.Rounds))...)}
}

func trialName(t *analysis.Trial) string {
	name := t.Method
	if t.Step.Defined() {
		name += " with step " + doc.Number(t.Step)
	}
	if t.Window > 1 {
		name += " on a window of " + doc.Count(t.Window)
	}
	return name
}

// cost is a sentence on what the equilibrium of a trial gives up.
func cost(a *analysis.Analysis, t *analysis.Trial) string {
	switch {
	case t.Cost == nil:
		return ""
	case a.Optimum == nil:
		return " It settles at a risk of " + doc.Digits(t.Cost.Risk, 4) + "; no optimum was found to compare with."
	case t.Cost.ExcessRisk == 0:
		return " It gives up nothing against the optimum."
	}
	digits := 4
	for digits < 12 && doc.Digits(t.Cost.Risk, digits-1) == doc.Digits(a.Optimum.Risk, digits-1) {
		digits++
	}
	return " It settles at a risk of " + doc.Digits(t.Cost.Risk, digits) + ", where the optimum has " + doc.Digits(a.Optimum.Risk, digits) + "."
}

func trialSummary(t *analysis.Trial) string {
	rounds := doc.Plural(t.Rounds, "round")
	switch {
	case t.Stop == analysis.Converged:
		return "converged in " + rounds
	case t.Stop == analysis.Cycle:
		return "fell into a cycle of " + doc.Plural(t.Period, "round")
	case t.Stop == analysis.Diverged:
		return "diverged within " + rounds
	case t.Stop == analysis.Undefined:
		return "stopped after " + rounds + ": " + t.Why
	case !t.Remaining.Defined():
		return "reached no equilibrium in " + rounds
	}
	return "was at " + doc.Digits(t.Remaining, 2) + " times its first distance after " + rounds
}

func sensitivitySummary(r analysis.Retraining) string {
	if r.CriticalSensitivity.Defined() {
		return "by a numerical estimate, retraining stops converging at " + doc.Roughly(r.CriticalSensitivity)
	}
	return "retraining was stable at each one tried, up to " + doc.Number(r.Sweep[len(r.Sweep)-1].Sensitivity)
}

var convergenceVerdicts = map[analysis.Convergence]doc.Verdict{
	analysis.Always:    {Status: doc.Good, Text: "Retraining converges from every start."},
	analysis.Observed:  {Status: doc.Good, Text: "Retraining converged in a trial run; no theorem guarantees it."},
	analysis.Locally:   {Status: doc.Noted, Text: "Retraining converges from near a stable equilibrium; no theorem covers every start."},
	analysis.Sometimes: {Status: doc.Bad, Text: "Retraining converges from some starts only, and no equilibrium was shown to be stable."},
	analysis.No:        {Status: doc.Bad, Text: "Retraining does not converge."},
	analysis.Marginal:  {Status: doc.Warning, Text: "Retraining is at the edge of stability: a spectral radius of 1 does not tell whether it converges."},
	analysis.Unknown:   {Status: doc.Warning, Text: "Whether retraining converges could not be decided."},
}

// retrainingVerdict says what becomes of retraining, and then what to do about it.
func retrainingVerdict(a *analysis.Analysis) doc.Verdict {
	r := a.Retraining
	v := convergenceVerdict(a)
	if r.LocalMinimizer {
		v.Text += localMinimizer
	}
	switch critical := r.CriticalSensitivity; {
	case critical < a.Sensitivity && r.Safe() && !a.ChosenStart:
		v.Text += " That may be luck: it fails at some lower sensitivities, from about " + doc.Roughly(critical) + "."
	case critical.Defined():
		v.Text += " It stops converging at a sensitivity of about " + doc.Roughly(critical) + "."
	}
	switch {
	case r.Instead != nil:
		v.Text += " Run " + trialName(r.Instead) + " instead." + pace(" With it, each", r.Instead)
		if r.Instead.Cost != nil && r.Instead.Cost.ExcessRisk > 0 {
			v.Text += cost(a, r.Instead)
		}
	case r.Converges == analysis.No && !slices.ContainsFunc(a.Equilibria, func(e analysis.Equilibrium) bool { return e.Attracting || !e.Evidence.Decides() }):
		certainty := "do"
		if a.Data != nil { // where the search is least thorough
			certainty = "may"
		}
		v.Text += " Shorter steps " + certainty + " not help: no equilibrium was found that attracts the gradient flow."
	}
	if t := a.Method; t != nil {
		v.Text += " In a trial run, " + trialName(t) + " " + trialSummary(t) + "."
		if t.Stop != analysis.Converged && (t.Stop != analysis.Budget || !t.Stable) {
			v.Status = doc.Bad
		} else if t.Stop != analysis.Converged && v.Status == doc.Good {
			v.Status = doc.Noted
		}
	}
	return v
}

func convergenceVerdict(a *analysis.Analysis) doc.Verdict {
	r := a.Retraining
	v, t := convergenceVerdicts[r.Converges], r.Trial
	switch {
	case r.WithinDomain:
		v.Text = "Retraining converges from every start in the domain."
	case r.Converges == analysis.Observed && r.Tried > 0:
		v.Text = "Retraining converged in all " + doc.Count(r.Tried+1) + " trial runs, to one equilibrium; no theorem guarantees it."
	case t == nil, t.Stop == analysis.Converged, r.Converges == analysis.Always:
	case r.Converges == analysis.No && a.Search == analysis.Partial && t.Stop == analysis.Budget && len(a.Equilibria) > 0:
		v.Text = "Retraining does not converge to any equilibrium that was found."
	case r.Converges == analysis.No && t.Stop != analysis.Undefined:
	case r.Converges == analysis.Locally && t.Stop == analysis.Budget && t.Stable && t.Remaining < 1 && t.Radius > 0.9:
		v.Text += pace(" It is slow: each", t)
	default:
		if v.Text += " A trial run " + trialSummary(t) + "."; r.Converges == analysis.Locally {
			v.Status = doc.Bad
		}
	}
	return v
}

// pace is a sentence about a stable method, unless its trial converged.
func pace(opening string, t *analysis.Trial) string {
	if t.Stop == analysis.Converged || !t.Stable || !t.Radius.Defined() {
		return ""
	}
	return opening + " tenfold gain takes about " + doc.Plural(int(math.Ceil(-1/math.Log10(float64(t.Radius)))), "round") + "."
}

package reports

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/number"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// Analysis reports what theory says of a problem.
func Analysis(a *analysis.Analysis) Document {
	d := Document{Title: "Analysis of " + a.Problem, Verdict: retrainingVerdict(a)}
	if a.Data != nil {
		d.Add(append(datasetFacts(a.Data), Fact{"Sensitivity", Number(a.Sensitivity)}))
	}
	d.Add(problemConstantsSection(a.Constants), equilibriaSection(a), optimumSection(a.Optimum), Section{Title: "Theorems", Blocks: theoremBlocks(a)})
	if a.Target.Defined() {
		d.Add(plansSection(a))
	}
	d.Add(retrainingSection(a))
	return d
}

func datasetFacts(data *problem.Dataset) Facts {
	return Facts{
		{"Data", data.Path},
		{"Rows", fmt.Sprintf("%s read, %s dropped for a missing cell, %s used, %s of them positive",
			Count(data.Read), Count(data.Dropped), Count(data.Used), Count(data.Positives))},
		{"Coordinates", strings.Join(data.Features, ", ") + ", intercept"},
	}
}

func problemConstantsSection(c analysis.Constants) Section {
	table := Table{Columns: []Column{{Title: "Constant", Kind: Names}, {Title: "Value", Kind: Numbers}, {Title: "Basis"}, {Title: "Meaning"}}}
	add := func(name, value, meaning string) { table.Add(Plain, name, value, string(c.Basis[name]), meaning) }
	add("alpha", Number(c.Alpha), "strong convexity of the loss")
	add("L", Number(c.L), "smoothness of the loss")
	add("gamma_beta", Number(c.GammaBeta), "how much a deployment moves the gradient")
	add("rho", Number(c.Rho), "gamma_beta / alpha")
	add("sigma2", Number(c.Sigma2), "variance of a sampled gradient")
	if c.Lambda > 0 {
		add("lambda", Number(c.Lambda), "ridge of the regularizer")
	}
	return Section{Title: "Constants", Blocks: []Block{table, Note(c.How)}}
}

var searchSummaries = map[analysis.Search]string{
	analysis.Unique:     "there is provably no other",
	analysis.Exhaustive: "there is no other in the domain",
	analysis.Partial:    "by a local search; there may be others",
}

func equilibriaSection(a *analysis.Analysis) Section {
	const mostShown = 12
	section := Section{Title: "Equilibria", Summary: Count(len(a.Equilibria)) + " found; " + searchSummaries[a.Search]}
	for _, e := range a.Equilibria[:min(len(a.Equilibria), mostShown)] {
		section.Add(stabilitySection(e))
	}
	if hidden := len(a.Equilibria) - mostShown; hidden > 0 {
		section.Add(Note("The JSON document has " + Count(hidden) + " more."))
	}
	return section
}

func optimumSection(optimum *analysis.Optimum) Section {
	section := Section{Title: "Performative optimum", Summary: "no minimizer was found"}
	if optimum == nil {
		return section
	}
	section.Summary = "the best that a local search found"
	if optimum.Basis == analysis.Exact {
		section.Summary = "exact"
	}
	section.Add(Facts{{"At", Vector(optimum.X)}, {"Risk", Number(optimum.Risk)}})
	return section
}

func stabilitySection(e analysis.Equilibrium) Section {
	risk := Number(e.Risk)
	if e.ExcessRisk.Defined() {
		risk += ", which gives up " + Digits(e.ExcessRisk, 4) + " against the optimum"
	}
	section := Section{Title: "Equilibrium", Summary: "does not attract the gradient flow", Blocks: []Block{Facts{{"At", Vector(e.X)}, {"Risk", risk}}}}
	if e.Attracting {
		section.Summary = "attracts the gradient flow"
	}
	table := Table{Columns: []Column{{Title: "Method", Kind: Names}, {Title: "Step", Kind: Numbers}, {Title: "Spectral radius", Kind: Numbers}, {Title: "Near it"}}}
	for _, s := range e.Stability {
		status, word := Noted, "not stable"
		if s.Stable {
			status, word = Good, "stable"
		}
		table.Add(status, s.Method, Digits(s.Step, 4), Number(s.Radius), word)
	}
	if e.Attracting || slices.ContainsFunc(e.Stability, func(s analysis.Stability) bool { return s.Stable }) {
		section.Add(table)
	} else {
		section.Add(Detail{table})
	}
	return section
}

func theoremBlocks(a *analysis.Analysis) []Block {
	blocks := []Block{theoremTable(a.Theorems), Note("Theorems that need a step size are judged at " + Number(a.Step) + ".")}
	if !slices.ContainsFunc(a.Theorems, func(t analysis.Theorem) bool { return t.Applies && t.Basis != analysis.Estimate }) {
		summary := "No theorem applies with proved constants."
		if a.Retraining.Radius.Defined() {
			summary += " What is known is local: the spectral radius of retraining is " + Number(a.Retraining.Radius) + "."
		}
		blocks = append(blocks, Paragraph(summary))
	}
	return blocks
}

// theoremTable gives one row to neighbors that fail for the same reason.
func theoremTable(theorems []analysis.Theorem) Table {
	table := Table{Columns: []Column{{Title: "Theorem"}, {Title: "Applies"}, {Title: "Why"}}}
	for i, t := range theorems {
		switch why := strings.TrimPrefix(t.Why, "hypothesis not met: "); {
		case t.Applies && t.Basis == analysis.Estimate:
			table.Add(Noted, t.ID, "by estimate", why)
		case t.Applies:
			table.Add(Good, t.ID, "yes", why)
		case i > 0 && theorems[i-1].Why == t.Why:
			table.Rows[len(table.Rows)-1].Cells[0] += ", " + t.ID
		default:
			table.Add(Plain, t.ID, "no", why)
		}
	}
	return table
}

func plansSection(a *analysis.Analysis) Section {
	section := Section{Title: "Reaching an expected error of " + Number(a.Target)}
	if len(a.Plans) == 0 {
		section.Add(Paragraph("No theorem guarantees it for this problem."))
		return section
	}
	table := Table{Columns: []Column{
		{Title: "Method", Kind: Names}, {Title: "Error"}, {Title: "Samples", Kind: Numbers}, {Title: "Deployments", Kind: Numbers},
		{Title: "Steps"}, {Title: "Theorem", Kind: Names, Detail: true},
	}}
	cheapest := a.Plans[0]
	for _, plan := range a.Plans {
		samples, steps := "all", ""
		if stages := plan.Schedule; len(stages) > 0 {
			samples = Count(plan.Samples)
			steps = Digits(stages[0].Step, 3) + " to " + Digits(stages[len(stages)-1].Step, 3) + " in " + Plural(len(stages), "stage")
			if len(cheapest.Schedule) == 0 || plan.Samples < cheapest.Samples {
				cheapest = plan
			}
		}
		table.Add(Plain, strings.Join(planMethod(plan), " "), string(plan.Of), samples, Count(plan.Deployments), steps, plan.Theorem)
	}
	section.Add(table)
	if len(cheapest.Schedule) > 0 {
		stages := Table{Columns: []Column{{Title: "Step", Kind: Numbers}, {Title: "Deployments", Kind: Numbers}, {Title: "Samples in each", Kind: Numbers}}}
		for _, stage := range cheapest.Schedule {
			stages.Add(Plain, Number(stage.Step), Count(stage.Deployments), Count(stage.Inner))
		}
		section.Add(Paragraph("The schedule with the fewest samples, from "+Vector(a.Start)+":"), stages,
			simulateCommand(a, nil, append(planMethod(cheapest), "--target", exactly(float64(a.Target)))...))
	}
	return section
}

func planMethod(plan analysis.Plan) []string {
	words := []string{plan.Method}
	if plan.Inner != "" {
		words = append(words, "--inner", plan.Inner)
	}
	if plan.Average {
		words = append(words, "--average")
	}
	return words
}

func exactly(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

// simulateCommand returns the command that runs a method on the analyzed problem.
// A nil start means the analysis's own.
func simulateCommand(a *analysis.Analysis, start []float64, method ...string) Command {
	command := append(Command{"loopcheck", "simulate", a.Problem, "--method"}, method...)
	if a.Sensitivity.Defined() {
		command = append(command, "--sensitivity", exactly(float64(a.Sensitivity)))
	}
	if start == nil && a.ChosenStart {
		start = a.Start
	}
	if start != nil {
		coordinates := make([]string, len(start))
		for i, v := range start {
			coordinates[i] = exactly(v)
		}
		command = append(command, "--start", strings.Join(coordinates, ","))
	}
	return command
}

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

// roughly keeps three digits, and writes 3950 rather than 3.95e3.
func roughly(v number.Float) string { return Number(numeric.Round(float64(v), 3)) }

package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
	"github.com/loopcheck/loopcheck/problem"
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

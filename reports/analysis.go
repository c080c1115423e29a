package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/problem"
)

// Analysis reports what theory says of a problem.
func Analysis(a *analysis.Analysis) Document {
	d := Document{Title: "Analysis of " + a.Problem, Verdict: retrainingVerdict(a)}
	if a.Better != nil {
		d.Verdict.Text += " An equilibrium is not the best decision here: " + a.Better.Method + " reaches a lower risk."
	}
	if a.Estimated {
		d.Verdict.Text += " This takes the fitted response for the true one."
	}
	if figure, ok := retrainingFigure(a); ok {
		d.Add(figure)
	}
	if a.Data != nil {
		d.Add(append(datasetFacts(a.Data), doc.Fact{"Sensitivity", doc.Number(a.Sensitivity)}))
	}
	// A page is read from the top, and a terminal from the bottom.
	retraining := retrainingSection(a)
	d.Add(doc.Detail{retraining})
	d.Add(problemConstantsSection(a.Constants), equilibriaSection(a), optimumSection(a), doc.Section{Title: "Theorems", Blocks: theoremBlocks(a)})
	if a.Target.Defined() {
		d.Add(plansSection(a))
	}
	d.Add(doc.Brief{retraining})
	return d
}

func problemConstantsSection(c analysis.Constants) doc.Section {
	table := doc.Table{Columns: []doc.Column{{Title: "Constant", Kind: doc.Names}, {Title: "Value", Kind: doc.Numbers}, {Title: "Basis"}, {Title: "Meaning"}}}
	add := func(name, value, meaning string) { table.Add(doc.Plain, name, value, string(c.Basis[name]), meaning) }
	add("alpha", doc.Number(c.Alpha), "strong convexity of the loss")
	add("L", doc.Number(c.L), "smoothness of the loss")
	add("gamma_beta", doc.Number(c.GammaBeta), "how much a deployment moves the gradient")
	add("rho", doc.Number(c.Rho), "gamma_beta / alpha")
	add("sigma2", doc.Number(c.Sigma2), "variance of a sampled gradient")
	if c.Lambda > 0 {
		add("lambda", doc.Number(c.Lambda), "ridge of the regularizer")
	}
	return doc.Section{Title: "Constants", Blocks: []doc.Block{table, doc.Note(c.How)}}
}

var searchSummaries = map[analysis.Search]string{
	analysis.Unique:     "there is provably no other",
	analysis.Exhaustive: "there is no other in the domain",
	analysis.Partial:    "there may be others",
}

func equilibriaSection(a *analysis.Analysis) doc.Section {
	const mostShown = 12
	section := doc.Section{Title: "Equilibria", Summary: doc.Count(len(a.Equilibria)) + " found; " + searchSummaries[a.Search]}
	for _, e := range a.Equilibria[:min(len(a.Equilibria), mostShown)] {
		section.Add(stabilitySection(a.Data, e))
	}
	if hidden := len(a.Equilibria) - mostShown; hidden > 0 {
		section.Add(doc.Note("The JSON document has " + doc.Count(hidden) + " more."))
	}
	return section
}

func optimumSection(a *analysis.Analysis) doc.Section {
	data, optimum := a.Data, a.Optimum
	section := doc.Section{Title: "Performative optimum", Summary: "no minimizer was found"}
	if optimum == nil {
		return section
	}
	section.Summary = "the best that a local search found"
	if optimum.Basis == analysis.Exact {
		section.Summary = "exact"
	}
	section.Add(doc.Facts{{"At", decision(data, optimum.X)}, {"Risk", doc.Number(optimum.Risk)}})
	if b := a.Better; b != nil {
		section.Add(doc.Paragraph(fmt.Sprintf("%s seeks the optimum, not an equilibrium. After %s it gave up %s, in the mean of %s:",
			b.Method, doc.Plural(b.Steps, "deployment"), doc.Digits(b.ExcessRisk, 2), doc.Plural(b.Replicas, "trial run"))),
			simulateCommand(a, nil, b.Method, "--steps", strconv.Itoa(b.Steps)))
	}
	return section
}

func stabilitySection(data *problem.Dataset, e analysis.Equilibrium) doc.Section {
	risk := doc.Number(e.Risk)
	if e.ExcessRisk.Defined() {
		risk += ", which gives up " + doc.Digits(e.ExcessRisk, 4) + " against the optimum"
	}
	facts := doc.Facts{{"At", decision(data, e.X)}, {"Risk", risk}}
	if e.Retrained != nil {
		facts = append(facts, doc.Fact{"Retrained", "to " + doc.Vector(e.Retrained) + ", since this point is stationary but not the best for its own data"})
	}
	section := doc.Section{Title: "Equilibrium", Summary: "does not attract the gradient flow", Blocks: []doc.Block{facts}}
	if e.Attracting {
		section.Summary = "attracts the gradient flow"
	} else if !e.Evidence.Decides() {
		section.Summary = "is not known to attract the gradient flow"
	}
	table := doc.Table{Columns: []doc.Column{{Title: "Method", Kind: doc.Names}, {Title: "Step", Kind: doc.Numbers}, {Title: "Spectral radius", Kind: doc.Numbers}, {Title: "Near it"}}}
	table.Marks = map[doc.Status]string{doc.Good: "returns from nearby", doc.Warning: "not known", doc.Bad: "does not return"}
	for _, s := range e.Stability {
		status, words := stabilityWords(s)
		table.Add(status, s.Method, doc.Digits(s.Step, 4), spectralRadius(s.Radius), words)
	}
	if e.Attracting || slices.ContainsFunc(e.Stability, func(s analysis.Stability) bool { return s.Stable }) {
		section.Add(table)
	} else {
		section.Add(doc.Detail{table})
	}
	return section
}

func stabilityWords(s analysis.Stability) (doc.Status, string) {
	status, words := doc.Bad, "not stable"
	if s.Stable {
		status, words = doc.Good, "stable"
	}
	switch s.Evidence {
	case analysis.Tried:
		return status, words + ", in trial runs"
	case analysis.Conflict:
		return doc.Warning, "undecided: trial runs disagree"
	case analysis.Undecided:
		return doc.Warning, "undecided"
	default:
		return status, words
	}
}

func theoremBlocks(a *analysis.Analysis) []doc.Block {
	blocks := []doc.Block{theoremTable(a.Theorems), doc.Note("Theorems that need a step size are judged at " + doc.Number(a.Step) + ".")}
	if !slices.ContainsFunc(a.Theorems, func(t analysis.Theorem) bool { return t.Applies && t.Basis != analysis.Estimate }) {
		summary := "No theorem applies with proved constants."
		if a.Retraining.Radius.Defined() {
			summary += " What is known is local: the spectral radius of retraining is " + spectralRadius(a.Retraining.Radius) + "."
		}
		blocks = append(blocks, doc.Paragraph(summary))
	}
	return blocks
}

// theoremTable gives one row to neighbors that fail for the same reason.
func theoremTable(theorems []analysis.Theorem) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: "Theorem"}, {Title: "Applies"}, {Title: "Why"}}}
	for i, t := range theorems {
		switch why := cmp.Or(t.Need, t.Why); {
		case t.Applies && t.Basis == analysis.Estimate:
			table.Add(doc.Noted, t.ID, "by estimate", why)
		case t.Applies:
			table.Add(doc.Good, t.ID, "yes", why)
		case i > 0 && theorems[i-1].Why == t.Why:
			table.Rows[len(table.Rows)-1].Cells[0] += ", " + t.ID
		default:
			table.Add(doc.Plain, t.ID, "no", why)
		}
	}
	return table
}

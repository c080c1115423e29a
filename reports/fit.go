package reports

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/fit"
	"github.com/loopcheck/loopcheck/internal/number"
)

// Fit reports what a log of deployments shows.
func Fit(r *fit.Result) Document {
	d := Document{Title: "Fit of " + r.Log, Verdict: fitVerdict(r)}
	d.Add(fitFacts(r))
	if r.Feedback != nil {
		d.Add(fitFigure(r), responseTable(r), modelTests(r))
	}
	if len(r.Next) > 0 {
		d.Add(nextDeployments(r))
	}
	if r.ProblemFile != "" {
		d.Add(doc.Paragraph("The fitted problem, whose constants are estimates:"), doc.Command{"loopcheck", "analyze", r.ProblemFile})
	}
	return d
}

func fitVerdict(r *fit.Result) doc.Verdict {
	if r.Verdict == fit.CannotTell {
		return doc.Verdict{Status: doc.Warning, Text: "Cannot tell whether retraining converges: " + r.Why + "."}
	}
	status := doc.Good
	if r.Verdict == fit.DoesNotConverge {
		status = doc.Bad
	}
	return doc.Verdict{Status: status, Text: fmt.Sprintf("Retraining %s, provided that %s: at 95%% confidence, %s.", r.Verdict, r.Assumes, r.Why)}
}

func fitFacts(r *fit.Result) doc.Facts {
	log := doc.Plural(r.Rows, "row") + " in " + doc.Plural(r.Deployments, "deployment")
	if r.Unit == fit.Pairs {
		log += ", as " + doc.Plural(r.Deployments/2, "pair")
	}
	if r.Incomplete > 0 {
		log += "; " + doc.Plural(r.Incomplete, "row") + " left out for a missing cell"
	}
	if r.Unpaired > 0 {
		log += "; " + doc.Plural(r.Unpaired, "row") + " left out for being in no pair"
	}
	trainer := "forecasts the mean of " + strings.Join(r.Outcomes, ", ")
	if r.Trainer != "" {
		trainer = "minimizes the loss of " + r.Trainer
	}
	facts := doc.Facts{{"Log", log}, {"Retraining", trainer}}
	if r.Feedback != nil {
		facts = append(facts, doc.Fact{"Radius", doc.Digits(r.RadiusEstimate, 3) + ", " + between(r.Radius)}, doc.Fact{"rho", between(r.Rho)})
	}
	for _, v := range r.Unidentified {
		facts = append(facts, doc.Fact{"Not varied along", doc.Tuple(v, func(x float64) string { return doc.Number(math.Round(1000*x) / 1000) })})
	}
	return facts
}

// between rounds an interval outward, so that it keeps its side of 1.
func between(ends [2]number.Float) string {
	low, high := math.Floor(1000*float64(ends[0]))/1000, math.Ceil(1000*float64(ends[1]))/1000
	return "between " + doc.Number(low) + " and " + doc.Number(high)
}

// fitOutputs names what the retraining matrix has a row for.
func fitOutputs(r *fit.Result) []string {
	if r.Trainer == "" {
		return r.Outcomes
	}
	names := make([]string, len(r.Decisions))
	for i, name := range r.Decisions {
		names[i] = "retrained " + name
	}
	return names
}

func responseTable(r *fit.Result) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: "Response of", Kind: doc.Names}}}
	for _, name := range r.Decisions {
		table.Columns = append(table.Columns, doc.Column{Title: "to " + name, Kind: doc.Numbers})
	}
	for i, name := range fitOutputs(r) {
		cells := []string{name}
		for j, slope := range r.Retraining[i] {
			cells = append(cells, doc.Roughly(slope)+" ± "+doc.Digits(r.HalfWidths[i][j], 2))
		}
		table.Add(doc.Plain, cells...)
	}
	if r.Trainer != "" {
		for i, name := range r.Outcomes {
			cells := []string{name}
			for _, slope := range r.Feedback[i] {
				cells = append(cells, doc.Roughly(slope))
			}
			table.Add(doc.Plain, cells...)
		}
	}
	return table
}

func modelTests(r *fit.Result) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: "Test for"}, {Title: "p", Kind: doc.Numbers}, {Title: "Finding"}}}
	table.Marks = map[doc.Status]string{doc.Good: "the log agrees with the model", doc.Warning: "it does not"}
	for _, test := range []struct {
		name    string
		p       number.Float
		finding string
	}{
		{"curvature", r.Tests.Curvature, "found, so the intervals do not hold; fit a narrower range of decisions"},
		{"memory", r.Tests.Memory, "found, so the intervals do not hold; log only the rows after each deployment has settled"},
		{"shared shocks", r.Tests.Shocks, "found, so each deployment counts as one observation"},
		{"a fixed order", r.Tests.Order, "found, so the pairs count as ordinary deployments"},
	} {
		if fit.Fails(test.p) {
			table.Add(doc.Warning, test.name, doc.Digits(test.p, 2), test.finding)
		} else if test.p.Defined() {
			table.Add(doc.Good, test.name, doc.Digits(test.p, 2), "not found")
		}
	}
	return table
}

func nextDeployments(r *fit.Result) doc.Section {
	table := doc.Table{Columns: []doc.Column{{Title: "One deployment"}, {Title: "The other"}}}
	whole := func(x float64) string { return doc.Digits(x, 15) }
	for i := 0; i < len(r.Next); i += 2 {
		table.Add(doc.Plain, doc.Tuple(r.Next[i], whole), doc.Tuple(r.Next[i+1], whole))
	}
	advice := fmt.Sprintf("Deploy each pair about %s times, each time in the order of a coin toss. Number the pairs in a column, and pass it as --pair.", doc.Count(r.Repeats))
	if r.Unit != fit.Pairs {
		advice = "Only random order tells feedback from drift. " + advice
	}
	return doc.Section{Title: "Deploy next", Blocks: []doc.Block{doc.Paragraph(advice), table}}
}

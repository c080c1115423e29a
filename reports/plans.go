package reports

import (
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
)

func plansSection(a *analysis.Analysis) doc.Section {
	section := doc.Section{Title: "Reaching an expected error of " + doc.Number(a.Target)}
	if len(a.Plans) == 0 {
		section.Add(doc.Paragraph("No theorem guarantees it for this problem."))
		return section
	}
	table := doc.Table{Columns: []doc.Column{
		{Title: "Method", Kind: doc.Names}, {Title: "Error"}, {Title: "Samples", Kind: doc.Numbers}, {Title: "Deployments", Kind: doc.Numbers},
		{Title: "Steps"}, {Title: "Theorem", Kind: doc.Names, Detail: true},
	}}
	var cheapest analysis.Plan
	for _, plan := range a.Plans {
		samples, steps, stages := doc.Count(plan.Samples), "", plan.Schedule
		switch {
		case len(stages) == 1:
			steps = doc.Digits(stages[0].Step, 3)
		case len(stages) > 1:
			steps = doc.Digits(stages[0].Step, 3) + " to " + doc.Digits(stages[len(stages)-1].Step, 3) + " in " + doc.Plural(len(stages), "stage")
		}
		if plan.Samples == 0 && plan.Deployments > 0 {
			samples = "all"
		} else if plan.Samples > 0 && len(stages) > 0 && (cheapest.Samples == 0 || plan.Samples < cheapest.Samples) {
			cheapest = plan
		}
		table.Add(doc.Plain, strings.Join(planMethod(plan), " "), string(plan.Of), samples, doc.Count(plan.Deployments), steps, plan.Theorem)
	}
	section.Add(table)
	if len(cheapest.Schedule) > 0 {
		stages := doc.Table{Columns: []doc.Column{{Title: "Step", Kind: doc.Numbers}, {Title: "Deployments", Kind: doc.Numbers}, {Title: "Samples in each", Kind: doc.Numbers}}}
		for _, stage := range cheapest.Schedule {
			stages.Add(doc.Plain, doc.Number(stage.Step), doc.Count(stage.Deployments), doc.Count(stage.Inner))
		}
		section.Add(doc.Paragraph("The schedule with the fewest samples, from "+doc.Vector(a.Start)+":"), stages,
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
func simulateCommand(a *analysis.Analysis, start []float64, method ...string) doc.Command {
	command := append(doc.Command{"loopcheck", "simulate", a.Problem, "--method"}, method...)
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

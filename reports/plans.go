package reports

import (
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/analysis"
)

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
	var cheapest analysis.Plan
	for _, plan := range a.Plans {
		samples, steps, stages := Count(plan.Samples), "", plan.Schedule
		switch {
		case len(stages) == 1:
			steps = Digits(stages[0].Step, 3)
		case len(stages) > 1:
			steps = Digits(stages[0].Step, 3) + " to " + Digits(stages[len(stages)-1].Step, 3) + " in " + Plural(len(stages), "stage")
		}
		if plan.Samples == 0 && plan.Deployments > 0 {
			samples = "all"
		} else if plan.Samples > 0 && len(stages) > 0 && (cheapest.Samples == 0 || plan.Samples < cheapest.Samples) {
			cheapest = plan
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

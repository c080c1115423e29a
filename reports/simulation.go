package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// Simulation reports a run beside its bounds.
func Simulation(s *analysis.Simulation) Document {
	d := Document{Title: s.Method + " on " + s.Problem, Verdict: stopVerdict(s)}
	var facts doc.Facts
	if s.Data != nil {
		facts = datasetFacts(s.Data)
	}
	if s.Sensitivity != nil {
		facts = append(facts, doc.Fact{"Sensitivity", doc.Number(*s.Sensitivity)})
	}
	if s.Step.Defined() {
		facts = append(facts, doc.Fact{"Step", doc.Number(s.Step) + ", " + string(s.Schedule)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		facts = append(facts, doc.Fact{name, doc.Number(s.Parameters[name])})
	}
	for _, count := range (doc.Facts{{"Batch", s.Batch}, {"Inner steps", s.InnerSteps}}) {
		if count.Value != "" {
			facts = append(facts, count)
		}
	}
	facts = append(facts, historyFacts(s.Memory, s.Window)...)
	if s.LocalMinimizer {
		d.Verdict.Text += localMinimizer
	}
	errors, output, equilibrium := "exact", "Last iterate", "none found"
	if s.Sampled {
		errors = fmt.Sprintf("means of %s, seed %d", doc.Plural(s.Replicas, "sampled run"), s.Seed)
	}
	if s.Average {
		output = "Last average"
	}
	if s.Equilibrium != nil {
		equilibrium = decision(s.Data, s.Equilibrium)
	}
	facts = append(facts, doc.Fact{"Errors", errors}, doc.Fact{"Equilibrium", equilibrium})
	shown := errorSeries
	if s.SeeksOptimum {
		shown = nil
	}
	if s.SeeksOptimum || optimumIsElsewhere(s) {
		facts, shown = append(facts, optimumFact(s)), append(slices.Clip(shown), []stepSeries{dist2OptSeries}, []stepSeries{excessRiskSeries})
	}
	d.Add(append(facts, doc.Fact{output, decision(s.Data, s.Steps[len(s.Steps)-1].Mean)}),
		doc.Figure{Caption: "The errors, beside the least bound that applies, and the mean decision.", Draw: func() figures.Figure { return stepsFigure(s.Data, s.Steps, shown) }},
		stepsTable(s.Steps, slices.Concat(shown...)), theoremTable(s.Bounds))
	if s.Sampled && slices.ContainsFunc(s.Steps, func(s analysis.Step) bool { return s.Dist2 > s.Dist2Bound || s.Gap > s.GapBound }) {
		d.Add(doc.Note("The bounds are on expectations, so a mean of sampled runs can pass a tight one by chance."))
	}
	if s.Trace != "" {
		runs, steps := s.Traced()
		extent := doc.Plural(runs, "run")
		if steps < s.Steps[len(s.Steps)-1].T {
			extent += ", all but the first cut to " + doc.Plural(steps, "step")
		}
		d.Add(doc.Facts{{"Trace", s.Trace + " (" + extent + ")"}})
	}
	return d
}

func optimumIsElsewhere(s *analysis.Simulation) bool {
	if s.Optimum == nil || s.Equilibrium == nil {
		return s.Optimum != nil
	}
	return floats.Distance(s.Optimum.X, s.Equilibrium, 2) > 1e-6*max(floats.Norm(s.Optimum.X, 2), math.Sqrt(float64(s.Steps[0].Dist2)), 1e-6)
}

func optimumFact(s *analysis.Simulation) doc.Fact {
	switch {
	case s.Optimum == nil:
		return doc.Fact{"Optimum", "none found"}
	case s.Optimum.Basis != analysis.Exact:
		return doc.Fact{"Optimum", decision(s.Data, s.Optimum.X) + ", the best that a local search found"}
	}
	return doc.Fact{"Optimum", decision(s.Data, s.Optimum.X)}
}

func stopVerdict(s *analysis.Simulation) doc.Verdict {
	first, last := s.Steps[0], s.Steps[len(s.Steps)-1]
	steps := doc.Plural(last.T, "step")
	_, dist2 := s.Goal()
	goal, anyGoal, name := "the equilibrium", "an equilibrium", "dist2"
	if s.SeeksOptimum {
		goal, anyGoal, name = "the optimum", "the optimum", "dist2_opt"
	}
	switch {
	case s.Stop == analysis.Converged && dist2(first) == 0:
		return doc.Verdict{Status: doc.Noted, Text: "The run converged, but only in that it started at " + goal + "; choose another --start."}
	case s.Stop == analysis.Converged:
		return doc.Verdict{Status: doc.Good, Text: "The run converged to " + goal + " in " + steps + "."}
	case s.Stop == analysis.Cycle:
		return doc.Verdict{Status: doc.Bad, Text: "The run fell into a cycle: after " + steps + ", it repeats every " + doc.Plural(s.Period, "step") + "."}
	case s.Stop == analysis.Diverged:
		if len(last.Mean) > 1 {
			steps += ", most of all in " + coordinateName(s.Data, byMovement(s.Steps)[0], "x")
		}
		return doc.Verdict{Status: doc.Bad, Text: "The run diverged, growing without bound after " + steps + "."}
	}
	text := "The run spent its budget of " + steps + " without reaching " + anyGoal
	if dist2(last).Defined() {
		text += "; " + name + " went from " + doc.Digits(dist2(first), 3) + " to " + doc.Digits(dist2(last), 3)
	}
	return doc.Verdict{Status: doc.Noted, Text: text + "."}
}

// A stepSeries is one of the numbers in a step.
type stepSeries struct {
	name  string
	value func(analysis.Step) number.Float
}

// errorSeries pairs each error with its bound.
var errorSeries = [][]stepSeries{
	{{"dist2", func(s analysis.Step) number.Float { return s.Dist2 }}, {"bound", func(s analysis.Step) number.Float { return s.Dist2Bound }}},
	{{"gap", func(s analysis.Step) number.Float { return s.Gap }}, {"bound", func(s analysis.Step) number.Float { return s.GapBound }}},
}

// The errors against the optimum.
var (
	dist2OptSeries   = stepSeries{"dist2_opt", func(s analysis.Step) number.Float { return s.Dist2Opt }}
	excessRiskSeries = stepSeries{"excess_risk", func(s analysis.Step) number.Float { return s.ExcessRisk }}
)

var errorNames = map[string]string{"dist2": "squared distance", "gap": "gap", "dist2_opt": "squared distance to the optimum", "excess_risk": "excess risk"}

func (s stepSeries) definedIn(steps []analysis.Step) bool {
	return slices.ContainsFunc(steps, func(step analysis.Step) bool { return s.value(step).Defined() })
}

// stepsTable shows steps 0, 1, 2, 5, 10, 20, … and the last.
func stepsTable(steps []analysis.Step, shown []stepSeries) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: "t", Kind: doc.Numbers}}}
	shown = slices.DeleteFunc(shown, func(series stepSeries) bool { return !series.definedIn(steps) })
	for _, series := range shown {
		table.Columns = append(table.Columns, doc.Column{Title: series.name, Kind: doc.Numbers})
	}
	table.Columns = append(table.Columns, doc.Column{Title: "mean", Detail: len(steps[0].Mean) > 3})
	for i := range steps {
		if leading := strings.TrimRight(strconv.Itoa(steps[i].T), "0"); !slices.Contains([]string{"", "1", "2", "5"}, leading) && i < len(steps)-1 {
			continue
		}
		cells := []string{doc.Count(steps[i].T)}
		for _, series := range shown {
			cells = append(cells, doc.Number(series.value(steps[i])))
		}
		table.Add(doc.Plain, append(cells, doc.Vector(steps[i].Mean))...)
	}
	return table
}

// byMovement returns the coordinates, from the one that gets farthest from its start.
func byMovement(steps []analysis.Step) []int {
	order, farthest := make([]int, len(steps[0].Mean)), make([]float64, len(steps[0].Mean))
	for i := range order {
		order[i] = i
		for _, step := range steps {
			farthest[i] = max(farthest[i], math.Abs(step.Mean[i]-steps[0].Mean[i]))
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(farthest[j], farthest[i]) })
	return order
}

// coordinateName returns a feature's name, or else the prefix and a number.
func coordinateName(data *problem.Dataset, i int, prefix string) string {
	if data == nil {
		return prefix + strconv.Itoa(i+1)
	}
	return data.Coordinates()[i]
}

// stepsFigure draws each error, with its bound if one follows it, and the decision.
func stepsFigure(data *problem.Dataset, steps []analysis.Step, errors [][]stepSeries) figures.Figure {
	values := func(value func(analysis.Step) number.Float) []float64 {
		all := make([]float64, len(steps))
		for i, step := range steps {
			all[i] = float64(value(step))
		}
		return all
	}
	times, time := values(func(s analysis.Step) number.Float { return number.Float(s.T) }), figures.Axis{Label: "step"}
	var panels []figures.Panel
	for _, group := range errors {
		measured := group[0]
		if !measured.definedIn(steps) {
			continue
		}
		layers := []figures.Layer{figures.Line{Label: "measured", X: times, Y: values(measured.value)}}
		if bound := group[len(group)-1]; len(group) > 1 && bound.definedIn(steps) {
			layers = append(layers, figures.Line{Label: "bound", X: times, Y: values(bound.value), Color: figures.Orange, Dashed: true})
		}
		panels = append(panels, figures.Panel{X: time, Y: figures.Axis{Label: errorNames[measured.name], Log: true}, Layers: layers})
	}
	const mostCoordinates = 7 // as there are colors
	decision := figures.Panel{X: time, Y: figures.Axis{Label: "mean decision"}}
	shown := byMovement(steps)
	if len(shown) > mostCoordinates {
		decision.Title = fmt.Sprintf("The %d of %d coordinates that move most", mostCoordinates, len(shown))
		shown = shown[:mostCoordinates]
	}
	slices.Sort(shown)
	for k, i := range shown {
		label := coordinateName(data, i, "x_")
		if data != nil {
			label = strings.ReplaceAll(label, "_", " ") // which would begin a subscript
		}
		coordinate := values(func(s analysis.Step) number.Float { return number.Float(s.Mean[i]) })
		decision.Layers = append(decision.Layers, figures.Line{Label: label, X: times, Y: coordinate, Color: figures.Nth(k)})
	}
	return figures.Of(append(panels, decision)...)
}

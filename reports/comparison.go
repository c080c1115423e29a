package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// Methods reports several methods on one problem.
func Methods(c *analysis.Comparison) Document {
	first := c.Methods[0]
	var shown []stepSeries // the first ranks the methods
	for _, series := range []stepSeries{excessRiskSeries, dist2OptSeries, errorSeries[0][0]} {
		if slices.ContainsFunc(c.Methods, func(s *analysis.Simulation) bool { return series.definedIn(s.Steps) }) {
			shown = append(shown, series)
		}
	}
	var facts doc.Facts
	if first.Data != nil {
		facts = datasetFacts(first.Data)
	}
	if first.Optimum != nil {
		facts = append(facts, optimumFact(first))
	}
	if first.Equilibrium != nil {
		facts = append(facts, doc.Fact{"Equilibrium", decision(first.Data, first.Equilibrium)})
	}
	if i := slices.IndexFunc(c.Methods, func(s *analysis.Simulation) bool { return s.Sampled }); i >= 0 {
		facts = append(facts, doc.Fact{"Errors", fmt.Sprintf("means of %s, seed %d", doc.Plural(c.Methods[i].Replicas, "sampled run"), first.Seed)})
	}
	d := Document{Title: doc.Plural(len(c.Methods), "method") + " on " + first.Problem, Verdict: bestMethod(c, shown)}
	d.Add(facts, doc.Figure{
		Caption: "Each method's errors against what it has used. One that draws no samples appears only against deployments.",
		Draw:    func() figures.Figure { return methodsFigure(c, shown) },
	}, methodsTable(c, shown))
	return d
}

func lastStep(s *analysis.Simulation) analysis.Step { return s.Steps[len(s.Steps)-1] }

func bestMethod(c *analysis.Comparison, shown []stepSeries) doc.Verdict {
	ranked := slices.DeleteFunc(slices.Clone(c.Methods), func(s *analysis.Simulation) bool {
		return len(shown) == 0 || s.Stop == analysis.Diverged || !shown[0].value(lastStep(s)).Defined()
	})
	if len(ranked) == 0 {
		return doc.Verdict{Status: doc.Warning, Text: "No method ended at a known distance from an optimum or an equilibrium."}
	}
	final := func(s *analysis.Simulation) float64 { return float64(shown[0].value(lastStep(s))) }
	slices.SortStableFunc(ranked, func(a, b *analysis.Simulation) int { return cmp.Compare(final(a), final(b)) })
	results := make([]string, len(ranked))
	for i, s := range ranked {
		results[i] = s.Method + " " + doc.Digits(final(s), 3)
	}
	return doc.Verdict{Status: doc.Noted, Text: "The final " + errorNames[shown[0].name] + ", from the least: " + strings.Join(results, ", ") + "."}
}

func methodsTable(c *analysis.Comparison, shown []stepSeries) doc.Table {
	table := doc.Table{Columns: []doc.Column{{Title: "Method", Kind: doc.Names}, {Title: "Step", Detail: true}, {Title: "Deployments", Kind: doc.Numbers}, {Title: "Samples", Kind: doc.Numbers}}}
	for _, series := range shown {
		table.Columns = append(table.Columns, doc.Column{Title: series.name, Kind: doc.Numbers})
	}
	table.Columns = append(table.Columns, doc.Column{Title: "Stop"}, doc.Column{Title: "Mean", Detail: len(c.Methods[0].Steps[0].Mean) > 1})
	for _, s := range c.Methods {
		last, step := lastStep(s), ""
		if s.Step.Defined() {
			step = doc.Number(s.Step) + ", " + string(s.Schedule)
		}
		cells := []string{s.Method, step, doc.Count(last.T), doc.Count(last.Samples)}
		for _, series := range shown {
			cells = append(cells, doc.Digits(series.value(last), 3))
		}
		table.Add(doc.Plain, append(cells, string(s.Stop), doc.Vector(last.Mean))...)
	}
	return table
}

func methodsFigure(c *analysis.Comparison, shown []stepSeries) figures.Figure {
	figure := figures.Figure{Columns: 2}
	for _, series := range shown {
		name := errorNames[series.name]
		if series.name == dist2OptSeries.name && shown[0].name != series.name { // it looks like the excess risk
			continue
		} else if series.name == "dist2" {
			name += " to the equilibrium"
		}
		for _, cost := range []struct {
			name string
			of   func(analysis.Step) int
		}{{"samples", func(s analysis.Step) int { return s.Samples }}, {"deployments", func(s analysis.Step) int { return s.T }}} {
			panel := figures.Panel{
				Title: series.name + " by " + cost.name,
				X:     figures.Axis{Label: cost.name, Log: true}, Y: figures.Axis{Label: name, Log: true},
			}
			for i, s := range c.Methods {
				if cost.of(lastStep(s)) == 0 {
					continue
				}
				line := figures.Line{Label: s.Method, Color: figures.Nth(i), Dashed: i%2 == 1} // methods often end on one line
				for _, step := range s.Steps {
					if value := series.value(step); value > 1e-10*series.value(s.Steps[0]) { // a plunge to rounding would flatten the rest
						line.X, line.Y = append(line.X, float64(cost.of(step))), append(line.Y, float64(value))
					}
				}
				panel.Layers = append(panel.Layers, line)
			}
			if panel.Layers != nil {
				figure.Panels = append(figure.Panels, panel)
			}
		}
	}
	return figure
}

package reports_test

import (
	"log"
	"os"

	"github.com/loopcheck/loopcheck/reports"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func ExampleDocument() {
	table := reports.Table{Columns: []reports.Column{
		{Title: "theorem", Kind: reports.Names},
		{Title: "rate", Kind: reports.Numbers},
		{Title: "why"},
	}}
	table.Add(reports.Good, "retraining", reports.Number(0.5), "ρ < 1")
	table.Add(reports.Warning, "accelerated", "", "needs ρ < 1/2")

	document := reports.Document{
		Title:   "Chasing the mean",
		Verdict: reports.Verdict{Status: reports.Good, Text: "Retraining converges."},
	}
	document.Add(
		reports.Facts{{Name: "ρ", Value: "0.5"}, {Name: "equilibrium", Value: reports.Vector([]float64{3, -7})}},
		reports.Section{Title: "Theorems", Blocks: []reports.Block{table}},
		reports.Figure{Caption: "Only the HTML page draws this.", Draw: func() figures.Figure {
			return figures.Of(figures.Panel{
				X:      figures.Axis{Label: "step t"},
				Y:      figures.Axis{Label: "distance", Log: true},
				Layers: []figures.Layer{figures.Line{Y: []float64{1, 0.5, 0.25}}},
			})
		}},
	)
	if err := document.WriteText(os.Stdout, reports.TextOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Chasing the mean
	//
	// ρ            0.5
	// equilibrium  (3, -7)
	//
	// Theorems
	//     theorem      rate  why
	//   ✓ retraining    0.5  ρ < 1
	//   ? accelerated        needs ρ < 1/2
	//
	// ✓ Retraining converges.
}

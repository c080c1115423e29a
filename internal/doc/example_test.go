package doc_test

import (
	"log"
	"os"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func ExampleDocument() {
	table := doc.Table{Columns: []doc.Column{
		{Title: "theorem", Kind: doc.Names},
		{Title: "rate", Kind: doc.Numbers},
		{Title: "why"},
	}}
	table.Add(doc.Good, "retraining", doc.Number(0.5), "ρ < 1")
	table.Add(doc.Warning, "accelerated", "", "needs ρ < 1/2")

	document := doc.Document{
		Title:   "Chasing the mean",
		Verdict: doc.Verdict{Status: doc.Good, Text: "Retraining converges."},
	}
	document.Add(
		doc.Facts{{Name: "ρ", Value: "0.5"}, {Name: "equilibrium", Value: doc.Vector([]float64{3, -7})}},
		doc.Section{Title: "Theorems", Blocks: []doc.Block{table}},
		doc.Figure{Caption: "Only the HTML page draws this.", Draw: func() figures.Figure {
			return figures.Of(figures.Panel{
				X:      figures.Axis{Label: "step t"},
				Y:      figures.Axis{Label: "distance", Log: true},
				Layers: []figures.Layer{figures.Line{Y: []float64{1, 0.5, 0.25}}},
			})
		}},
	)
	if err := document.WriteText(os.Stdout, doc.TextOptions{}); err != nil {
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

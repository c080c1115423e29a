package figures_test

import (
	"bytes"
	"fmt"
	"log"
	"math"

	"github.com/loopcheck/loopcheck/reports/figures"
)

func Example() {
	steps, bound := figures.Sample(0, 3, 4, func(t float64) float64 { return math.Pow(0.5, t) })
	figure := figures.Of(figures.Panel{
		X: figures.Axis{Label: "step t"},
		Y: figures.Axis{Label: "‖x_t − x̄‖", Log: true},
		Layers: []figures.Layer{
			figures.Line{Label: "run", X: steps, Y: []float64{1, 0.4, 0.1, 0}},
			figures.Line{Label: "ρ^t", X: steps, Y: bound, Color: figures.Orange, Dashed: true},
		},
	})

	var file bytes.Buffer
	if err := figure.Write(&file, figures.PDF); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", file.Next(4))
	// Output: %PDF
}

package gallery

import (
	"context"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func sampleCounts() Recipe {
	const kappa, rho, sigma = 100, 0.2, 0.1
	return Recipe{
		Name:   "samples",
		Title:  "Samples against accuracy, beside the bound",
		Source: "loopcheck",
		Caption: "The samples until the expected error stays under ε, on the schedule that theory prescribes. They grow like " +
			"ln(1/ε) at first and like 1/ε once noise dominates. N(ε) is the bound of the talk, with constants derived by loopcheck.",
		Setting: fmt.Sprintf("The planar quadratic of loopcheck bench, with κ = %v, ρ = %v and σ = %v. Counts come from exact moments.",
			kappa, rho, sigma),
		Compute: func(ctx context.Context) (figure figures.Figure, _ error) {
			_, targets := figures.Sample(-7, -1, 13, func(e float64) float64 { return math.Pow(10, e) })
			for _, method := range []string{"sg", "asg", "inexact-rm"} {
				needed := figures.Line{Label: "needed", X: targets, Marker: figures.Dot}
				bound := figures.Line{Label: "N(ε)", X: targets, Color: figures.Orange, Dashed: true}
				measure := "squared distance"
				for _, target := range targets {
					experiment, err := bench.Workload{Method: method, Kappa: kappa, Rho: rho, Sigma: sigma, Epsilon: target}.Experiment()
					if err != nil {
						return figure, err
					}
					cost, err := experiment.Measure(ctx)
					if err != nil {
						return figure, err
					}
					if experiment.Run.Gap {
						measure = "gap"
					}
					needed.Y, bound.Y = append(needed.Y, float64(cost.Samples)), append(bound.Y, experiment.Bound)
				}
				figure.Panels = append(figure.Panels, figures.Panel{
					Title:  method,
					X:      figures.Axis{Label: "target ε for the " + measure, Log: true},
					Y:      figures.Axis{Label: "samples", Log: true, Min: 1, Max: 1e7},
					Layers: []figures.Layer{needed, bound},
				})
			}
			return figure, nil
		},
	}
}

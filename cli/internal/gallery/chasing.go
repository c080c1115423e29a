package gallery

import (
	"context"
	"fmt"

	"github.com/loopcheck/loopcheck/reports/figures"
	"github.com/loopcheck/loopcheck/sim"
)

const chasingSetting = "Loss |x − z|^2 with z ~ N(ρ(x_2, x_1), I). The equilibrium x̄ is the origin."

// chasing returns a square panel of the plane for each ρ of the talk.
func chasing(layers func(p sim.Problem) ([]figures.Layer, error)) (figure figures.Figure, _ error) {
	const reach = 10
	for _, rho := range []float64{0.25, 0.5, 0.99, 1.25} {
		drawn, err := layers(sim.ChasingTheMean(rho))
		if err != nil {
			return figure, err
		}
		figure.Panels = append(figure.Panels, figures.Panel{
			Title:  fmt.Sprint("ρ = ", rho),
			Square: true,
			X:      figures.Axis{Label: "x_1", Min: -reach, Max: reach},
			Y:      figures.Axis{Label: "x_2", Min: -reach, Max: reach},
			Layers: append(drawn, figures.Points{Label: "equilibrium", X: []float64{0}, Y: []float64{0}, Color: figures.Ink}),
		})
	}
	return figure, nil
}

func chasingFields() Recipe {
	return Recipe{
		Name:   "chasing-fields",
		Title:  "Chasing the mean: where the gradients point",
		Source: talk,
		Caption: "Under the distribution at equilibrium, descent heads straight for it. Under the deployed one it bends " +
			"toward the diagonal, stalls there as ρ nears 1, and beyond 1 leads away.",
		Setting: chasingSetting + " Arrows are negative gradients; each field has its own scale.",
		Compute: func(context.Context) (figures.Figure, error) {
			return chasing(func(p sim.Problem) ([]figures.Layer, error) {
				risk, err := p.Population()
				descent := func(x, deployed []float64) (dx, dy float64) {
					g := make([]float64, 2)
					risk.Gradient(g, x, deployed)
					return -g[0], -g[1]
				}
				return []figures.Layer{
					figures.Field{Label: "data at equilibrium", Color: figures.Gray, At: func(x, y float64) (float64, float64) {
						return descent([]float64{x, y}, []float64{0, 0})
					}},
					figures.Field{Label: "data at x", At: func(x, y float64) (float64, float64) {
						return descent([]float64{x, y}, []float64{x, y})
					}},
				}, err
			})
		},
	}
}

func chasingPaths() Recipe {
	const step, steps = 0.02, 1000
	starts := [][]float64{{-3, 9}, {9, -3}, {3, -9}, {-9, 3}}
	return Recipe{
		Name:    "chasing-paths",
		Title:   "Chasing the mean: paths of stochastic gradient",
		Source:  talk + ours,
		Caption: "For ρ < 1 the iterates settle around the equilibrium, ever more slowly as ρ nears 1. Beyond 1 they leave along the diagonal.",
		Setting: fmt.Sprintf("%s One path from each of four starts, %d steps of size η = %v.", chasingSetting, steps, step),
		Compute: func(ctx context.Context) (figures.Figure, error) {
			return chasing(func(p sim.Problem) (layers []figures.Layer, _ error) {
				marks := figures.Points{Label: "start", Color: figures.Ink, Marker: figures.Ring}
				for i, start := range starts {
					result, err := sim.Simulate(ctx, sim.Run{
						Problem: p, Method: sim.SG{}, Schedule: sim.Constant(step), Start: start, Steps: steps, Seed: uint64(i), Mean: true,
					})
					if err != nil {
						return nil, err
					}
					path := figures.Line{Color: figures.Nth(i), Thin: true}
					for _, point := range result.Points {
						path.X, path.Y = append(path.X, point.Mean[0]), append(path.Y, point.Mean[1])
					}
					layers = append(layers, path)
					marks.X, marks.Y = append(marks.X, start[0]), append(marks.Y, start[1])
				}
				return append(layers, marks), nil
			})
		},
	}
}

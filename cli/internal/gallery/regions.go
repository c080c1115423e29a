package gallery

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/reports"
	"github.com/loopcheck/loopcheck/reports/figures"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

func exampleSystem(name string) (*basin.System, error) {
	p, err := problem.Load("example:" + name)
	if err != nil {
		return nil, err
	}
	return basin.New(p.Problem, p.Model)
}

func curvature() Recipe {
	const radius = 0.5
	return Recipe{
		Name:   "curvature",
		Title:  "The constants of Assumption 1 in the Bernoulli example",
		Source: paper + ", Figure 3",
		Caption: "The tightest constants with c_1 x^2 ≤ PR(x) ≤ c_2 x^2 and c_3|x| ≤ |PR′(x)| ≤ c_4|x| for |x| ≤ r. " +
			"Theorem 1 admits starts within r√(c_1/c_2) only while also ε < c_3^2/c_4, which fails once r passes 0.062.",
		Setting: "At the minimizer 0, with δ = 0. The constants are found by sampling and a local search. Panel (c) uses r = 0.5.",
		Compute: func(ctx context.Context) (figures.Figure, error) {
			system, err := exampleSystem("bernoulli")
			if err != nil {
				return figures.Figure{}, err
			}
			radii, _ := figures.Sample(0.005, 1, 200, math.Abs)
			all, err := system.Constants(ctx, []float64{0}, radii)
			if err != nil {
				return figures.Figure{}, err
			}
			against := func(label string, color figures.Color, f func(attraction.Constants) float64) figures.Line {
				line := figures.Line{Label: label, X: radii, Color: color}
				for _, c := range all {
					line.Y = append(line.Y, f(attraction.Constants{
						C1: float64(c.C1), C2: float64(c.C2), C3: float64(c.C3), C4: float64(c.C4), Radius: c.Radius,
					}))
				}
				return line
			}
			chosen, err := system.Constants(ctx, []float64{0}, []float64{radius})
			if err != nil {
				return figures.Figure{}, err
			}
			c1, c2 := float64(chosen[0].C1), float64(chosen[0].C2)
			return figures.Of(
				panel("(a) Bounds on the risk", "radius r", "constant",
					against("c_1", figures.Blue, func(c attraction.Constants) float64 { return c.C1 }),
					against("c_2", figures.Orange, func(c attraction.Constants) float64 { return c.C2 }),
					dashed(against("r√(c_1/c_2)", figures.Green, attraction.Constants.AdmissibleStart))),
				panel("(b) Bounds on its gradient", "radius r", "constant",
					against("c_3", figures.Blue, func(c attraction.Constants) float64 { return c.C3 }),
					against("c_4", figures.Orange, func(c attraction.Constants) float64 { return c.C4 })),
				panel("(c) The risk between its bounds", "decision x", "risk",
					curve("PR(x)", figures.Ink, -radius, radius, performativeRisk(flow.Bernoulli{})),
					dashed(curve("c_1 x^2", figures.Blue, -radius, radius, func(x float64) float64 { return c1 * x * x })),
					dashed(curve("c_2 x^2", figures.Orange, -radius, radius, func(x float64) float64 { return c2 * x * x }))),
			), nil
		},
	}
}

func basinMaps() Recipe {
	return Recipe{
		Name:   "basins",
		Title:  "Basins of attraction: observed, certified, and by Theorem 1",
		Source: "loopcheck",
		Caption: "The shading shows where simulated starts end up, and proves nothing. The regions certified by " +
			"interval arithmetic cover far more of it than the balls of Theorem 1.",
		Setting: "The RGD flow of example:bernoulli, example:ring and example:hahn, as loopcheck basins analyzes it by default.",
		Compute: func(ctx context.Context) (figure figures.Figure, _ error) {
			for _, name := range []string{"bernoulli", "ring", "hahn"} {
				system, err := exampleSystem(name)
				if err != nil {
					return figure, err
				}
				result, err := basin.Analyze(ctx, system, basin.Options{})
				if err != nil {
					return figure, err
				}
				panel := reports.BasinPanel(result)
				panel.Title, panel.Square = "example:"+name, true
				figure.Panels = append(figure.Panels, panel)
			}
			return figure, nil
		},
	}
}

package gallery

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/loopcheck/loopcheck/reports/figures"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A contender is a method at a constant step, under its name in a legend.
type contender struct {
	label  string
	method sim.Method
	step   float64
}

// race runs each contender as run describes, and plots an error against the steps.
func race(ctx context.Context, run sim.Run, contenders []contender, measure func(sim.Point) float64) (panel figures.Panel, err error) {
	if run.Equilibrium, err = run.Problem.Equilibrium(ctx, nil); err != nil {
		return panel, err
	}
	for i, c := range contenders {
		run.Method, run.Schedule = c.method, sim.Constant(c.step)
		result, err := sim.Simulate(ctx, run)
		if err != nil {
			return panel, fmt.Errorf("%s: %w", c.label, err)
		}
		line := figures.Line{Label: c.label, Color: figures.Nth(i), Dashed: i == 0}
		for _, point := range result.Points {
			line.X, line.Y = append(line.X, float64(point.T)), append(line.Y, measure(point))
		}
		panel.Layers = append(panel.Layers, line)
	}
	return panel, nil
}

// turning returns a planar problem whose mean is the decision turned by a right
// angle and scaled so that γβ/α is rho. Its Hessian is diag(1, kappa).
func turning(kappa, rho, deviation float64) sim.Problem {
	return sim.Problem{
		Loss: sim.Quadratic{Hessian: [][]float64{{1, 0}, {0, kappa}}},
		Map: sim.Location{
			Feedback: [][]float64{{0, -rho}, {rho / kappa, 0}},
			Scale:    [][]float64{{deviation, 0}, {0, deviation / kappa}},
		},
	}
}

// strategicClassification returns logistic regression on synthetic applicants
// who move both features against the deployed classifier.
func strategicClassification(rows int, sensitivity, ridge float64) (sim.Problem, error) {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // data for a figure
	features, labels := make([][]float64, rows), make([]float64, rows)
	for i := range rows {
		labels[i] = float64(2*(i%2) - 1)
		features[i] = []float64{labels[i] + random.NormFloat64(), labels[i]/2 + random.NormFloat64()}
	}
	applicants, err := sim.NewStrategic(features, labels, []float64{sensitivity, sensitivity})
	return sim.Problem{Loss: sim.Logistic{Ridge: ridge}, Map: applicants}, err
}

func proxPoint() Recipe {
	const rows, sensitivity, ridge, rho = 400, 10, 0.05, 1.25
	return Recipe{
		Name:   "prox-point",
		Title:  "Proximal point against repeated minimization at ρ > 1",
		Source: talk + ours,
		Caption: "When the data moves against the decision, retraining overshoots and a short proximal step restores " +
			"convergence. When the data follows the decision, no step does.",
		Setting: fmt.Sprintf("Strategic classification: logistic loss with ridge %v on %d synthetic rows, with label y = ±1 and "+
			"features N((y, y/2), I) that move by −%vx. The other two: loss (x − z)^2/2 with z = ∓%vx. Every coordinate starts at 1.",
			ridge, rows, sensitivity, rho),
		Compute: func(ctx context.Context) (figure figures.Figure, _ error) {
			strategic, err := strategicClassification(rows, sensitivity, ridge)
			if err != nil {
				return figure, err
			}
			mean := func(feedback float64) sim.Problem {
				return sim.Problem{Loss: sim.Quadratic{Hessian: [][]float64{{1}}}, Map: sim.Location{Feedback: [][]float64{{feedback}}}}
			}
			contenders := []contender{
				{"repeated minimization", sim.RepeatedMinimization{}, 1},
				{"proximal point, η = 2", sim.ProxPoint{}, 2},
				{"proximal point, η = 0.2", sim.ProxPoint{}, 0.2},
			}
			titles := []string{"Strategic classification", "The mean opposes the decision", "The mean follows the decision"}
			for i, problem := range []sim.Problem{strategic, mean(-rho), mean(rho)} {
				run := sim.Run{Problem: problem, Start: []float64{1, 1}[:problem.Dim()], Steps: 30}
				panel, err := race(ctx, run, contenders, func(p sim.Point) float64 { return math.Sqrt(p.Dist2) })
				if err != nil {
					return figure, err
				}
				panel.Title, panel.X.Label, panel.Y = titles[i], "deployments", figures.Axis{Label: "distance to equilibrium", Log: true}
				figure.Panels = append(figure.Panels, panel)
			}
			return figure, nil
		},
	}
}

func acceleration() Recipe {
	const rho, deviation, replicas = 0.2, 0.01, 1000
	return Recipe{
		Name:   "acceleration",
		Title:  "Accelerated against plain stochastic gradient",
		Source: talk + ours,
		Caption: "The steps that it takes to reach the noise floor grow like κ for plain SG, and like √κ with acceleration. " +
			"At the same step size, the accelerated floor is higher.",
		Setting: fmt.Sprintf("Loss (x − z)^⊤H(x − z)/2 with H = diag(1, κ), and Hz ~ N(%v(−x_2, x_1), %v^2 I), so that ρ = %[1]v. "+
			"Constant step η = 1/κ from (1, 1); mean of %[3]d replicas.", rho, deviation, replicas),
		Compute: func(ctx context.Context) (figure figures.Figure, _ error) {
			for _, kappa := range []float64{25, 400} {
				problem := turning(kappa, rho, deviation)
				constants, err := problem.Constants()
				if err != nil {
					return figure, err
				}
				modulus, err := theory.AcceleratedModulus(constants)
				if err != nil {
					return figure, err
				}
				run := sim.Run{Problem: problem, Start: []float64{1, 1}, Steps: int(10 * kappa), Every: int(kappa / 25), Replicas: replicas, Gap: true}
				contenders := []contender{{"SG", sim.SG{}, 1 / kappa}, {"accelerated SG", sim.ASG{Modulus: modulus}, 1 / kappa}}
				panel, err := race(ctx, run, contenders, func(p sim.Point) float64 { return p.Gap })
				if err != nil {
					return figure, err
				}
				panel.Title, panel.X.Label, panel.Y = fmt.Sprint("κ = ", kappa), "samples", figures.Axis{Label: "mean gap", Log: true}
				figure.Panels = append(figure.Panels, panel)
			}
			return figure, nil
		},
	}
}

func models() Recipe {
	const kappa, rho, deviation, steps, replicas = 10, 0.2, 0.1, 200, 200
	return Recipe{
		Name:    "models",
		Title:   "The three models against the step size",
		Source:  talk + ours,
		Caption: "At small steps the three agree. Beyond 2/L the gradient model diverges, while the clipped and proximal ones stay bounded.",
		Setting: fmt.Sprintf("Loss (x − z)^⊤H(x − z)/2 with H = diag(1, %v), and Hz ~ N(%v(−x_2, x_1), %v^2 I). "+
			"Gap after %d steps of constant size from (1, 1); mean of %d replicas.", kappa, rho, deviation, steps, replicas),
		Compute: func(ctx context.Context) (figures.Figure, error) {
			panel := figures.Panel{
				X:      figures.Axis{Label: "step size η", Log: true},
				Y:      figures.Axis{Label: "mean final gap", Log: true, Min: 1e-5, Max: 100},
				Layers: []figures.Layer{figures.Rule{Label: "2/L", At: 2.0 / kappa, Vertical: true, Color: figures.Gray}},
			}
			run := sim.Run{
				Problem: turning(kappa, rho, deviation), Start: []float64{1, 1}, Equilibrium: []float64{0, 0},
				Steps: steps, Every: steps, Replicas: replicas, Gap: true,
			}
			_, sizes := figures.Sample(-2.4, 2.6, 26, func(e float64) float64 { return 2.0 / kappa * math.Pow(10, e) })
			labels, markers := []string{"gradient", "clipped", "proximal point"}, []figures.Marker{figures.Ring, figures.Cross, 0}
			for i, method := range []sim.Method{sim.SG{}, sim.Clipped{}, sim.StochasticProxPoint{}} {
				line := figures.Line{Label: labels[i], X: sizes, Color: figures.Nth(i), Marker: markers[i]}
				for _, size := range sizes {
					run.Method, run.Schedule = method, sim.Constant(size)
					result, err := sim.Simulate(ctx, run)
					if err != nil {
						return figures.Figure{}, err
					}
					gap := result.Last().Gap
					if result.Diverged {
						gap = sim.DivergenceLimit // off the top of the panel
					}
					line.Y = append(line.Y, gap)
				}
				panel.Layers = append(panel.Layers, line)
			}
			return figures.Of(panel), nil
		},
	}
}

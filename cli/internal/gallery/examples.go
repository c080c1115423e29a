package gallery

import (
	"context"

	"github.com/loopcheck/loopcheck/reports/figures"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// curve returns the graph of f between lo and hi.
func curve(label string, color figures.Color, lo, hi float64, f func(x float64) float64) figures.Line {
	xs, ys := figures.Sample(lo, hi, 400, f)
	return figures.Line{Label: label, X: xs, Y: ys, Color: color}
}

func dashed(line figures.Line) figures.Line {
	line.Dashed = true
	return line
}

// panel returns a panel with linear axes.
func panel(title, x, y string, layers ...figures.Layer) figures.Panel {
	return figures.Panel{Title: title, X: figures.Axis{Label: x}, Y: figures.Axis{Label: y}, Layers: layers}
}

// performativeRisk returns R(x, x) of a scalar risk.
func performativeRisk(risk flow.Risk) func(x float64) float64 {
	return func(x float64) float64 { return risk.Value([]float64{x}, []float64{x}) }
}

// gradient returns what the flow of a scalar risk descends.
func gradient(risk flow.Risk, kind flow.Kind) func(x float64) float64 {
	velocity := flow.Velocity(risk, kind)
	return func(x float64) float64 {
		var v [1]float64
		velocity(v[:], []float64{x})
		return -v[0]
	}
}

// landscape returns the performative risk of a scalar problem, and the
// gradients that its two flows descend.
func landscape(risk flow.Risk, riskTitle, gradientTitle string, lo, hi float64) []figures.Panel {
	return []figures.Panel{
		panel(riskTitle, "decision x", "PR(x)", curve("", figures.Blue, lo, hi, performativeRisk(risk))),
		panel(gradientTitle, "decision x", "gradient",
			figures.Rule{Color: figures.Gray},
			curve("PRM: of PR(x)", figures.Blue, lo, hi, gradient(risk, flow.PRM)),
			dashed(curve("RGD: distribution held fixed", figures.Orange, lo, hi, gradient(risk, flow.RGD))),
		),
	}
}

func bernoulliExample() Recipe {
	return Recipe{
		Name:   "bernoulli",
		Title:  "Squared loss on a Bernoulli outcome",
		Source: paper + ", Figure 1",
		Caption: "Both flows are attracted to 0 and to 1. Their gradients change sign at different points " +
			"in between, so some starts reach one outcome under RGD and the other under PRM.",
		Setting: "Loss (x − z)^2/2 with z ~ Bernoulli(φ(x)), where φ(x) = exp(1 − 1/(x(2 − x))) between 0 and 1.",
		Compute: func(context.Context) (figures.Figure, error) {
			const lo, hi = -0.5, 1.5
			var risk flow.Bernoulli
			probability := func(x float64) float64 { p, _ := risk.Response(x); return p }
			slope := func(x float64) float64 { _, s := risk.Response(x); return s }
			response := panel("(a) The response", "decision x", "probability, and its slope",
				curve("φ(x)", figures.Blue, lo, hi, probability), dashed(curve("φ′(x)", figures.Orange, lo, hi, slope)))
			rest := landscape(risk, "(b) Performative risk", "(c) Gradients", lo, hi)
			return figures.Of(response, rest[0], rest[1]), nil
		},
	}
}

func adversarialExample() Recipe {
	return Recipe{
		Name:   "adversarial",
		Title:  "Classifying adversarial agents",
		Source: paper + ", Figure 2",
		Caption: "With the sign that the paper prints, RGD has the two stable points that its text announces. " +
			"With the opposite sign, which fits its story of agents who cause false predictions, RGD has one.",
		Setting: "Logistic loss on a feature z ~ N(y, 1) with label y = ±1. With probability exp(−λ_1 (x/k)^2) " +
			"an agent moves its feature by ±yx/k, where λ_1 = 0.04 and k = 0.4. Expectations by quadrature.",
		Compute: func(context.Context) (figures.Figure, error) {
			return figures.Of(append(
				landscape(flow.Adversarial{}, "Risk, printed sign", "Gradients, printed sign", -3, 5),
				landscape(flow.Adversarial{Flipped: true}, "Risk, opposite sign", "Gradients, opposite sign", -7, 9)...,
			)...), nil
		},
	}
}

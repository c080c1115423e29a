package reports

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// retrainingFigure shows where retraining fails, and its trial beside those of the
// remedies. It reports false if there is nothing to show.
func retrainingFigure(a *analysis.Analysis) (doc.Figure, bool) {
	r := a.Retraining
	var panels []figures.Panel
	caption := ""
	if len(r.Sweep) > 0 {
		panels = append(panels, sweepPanel(a))
		caption = "A method returns to the equilibrium from nearby while its spectral radius is below 1. "
	}
	if len(r.Map[0]) > 0 {
		panels = append(panels, mapPanel(a))
		caption = "Retraining rests where its curve meets the diagonal. "
	}
	if moves := movesPanel(a); len(moves.Layers) > 0 {
		panels = append(panels, moves)
		caption += "A run converges when its moves die away."
	}
	return doc.Figure{Caption: caption, Draw: func() figures.Figure { return figures.Of(panels...) }}, len(panels) > 0
}

var remedyColors = []figures.Color{figures.Green, figures.Purple}

func sweepPanel(a *analysis.Analysis) figures.Panel {
	r, here := a.Retraining, []float64{float64(a.Sensitivity)}
	line := figures.Line{Label: "retraining", Marker: figures.Dot}
	missed := figures.Points{Label: "stable, but not reached", Color: figures.Red, Marker: figures.Cross}
	for _, point := range r.Sweep {
		line.X, line.Y = append(line.X, point.Sensitivity), append(line.Y, float64(point.Radius))
		if point.Missed {
			missed.X, missed.Y = append(missed.X, point.Sensitivity), append(missed.Y, float64(point.Radius))
		}
	}
	layers := []figures.Layer{figures.Rule{Label: "edge of stability", At: 1, Color: figures.Gray}, line}
	if len(missed.X) > 0 {
		layers = append(layers, missed)
	}
	if r.CriticalSensitivity.Defined() {
		layers = append(layers, figures.Rule{Label: "stops converging at " + doc.Roughly(r.CriticalSensitivity), At: float64(r.CriticalSensitivity), Vertical: true, Color: figures.Red})
	}
	layers = append(layers, figures.Points{Label: "this problem", X: here, Y: []float64{float64(r.Radius)}, Color: figures.Ink, Marker: figures.Ring})
	for i, t := range r.Remedies {
		layers = append(layers, figures.Points{Label: trialName(t), X: here, Y: []float64{float64(t.Radius)}, Color: remedyColors[i], Marker: figures.Square})
	}
	return figures.Panel{X: figures.Axis{Label: "sensitivity", Log: true}, Y: figures.Axis{Label: "spectral radius", Log: true}, Layers: layers}
}

func mapPanel(a *analysis.Analysis) figures.Panel {
	deployed, retrained := a.Retraining.Map[0], a.Retraining.Map[1]
	stable := figures.Points{Label: "stable", Color: figures.Green, Marker: figures.Dot}
	other := figures.Points{Label: "not shown stable", Color: figures.Red, Marker: figures.Ring}
	for _, e := range a.Equilibria {
		marks := &other
		if slices.ContainsFunc(e.Stability, func(s analysis.Stability) bool { return s.Stable && s.Method == a.Retraining.Trial.Method }) {
			marks = &stable
		}
		if e.Retrained == nil {
			marks.X, marks.Y = append(marks.X, e.X[0]), append(marks.Y, e.X[0])
		}
	}
	ends := []float64{slices.Min(slices.Concat(deployed, stable.X, other.X)), slices.Max(slices.Concat(deployed, stable.X, other.X))}
	layers := []figures.Layer{
		figures.Line{Label: "diagonal", X: ends, Y: ends, Color: figures.Gray, Dashed: true, Thin: true},
		brokenAtJumps(figures.Line{Label: "retraining"}, deployed, retrained),
	}
	for _, marks := range []figures.Points{stable, other} {
		if len(marks.X) > 0 {
			layers = append(layers, marks)
		}
	}
	return figures.Panel{X: figures.Axis{Label: "deployed decision"}, Y: figures.Axis{Label: "retrained decision"}, Layers: layers}
}

// brokenAtJumps gives a line its points, with a gap wherever it rises far more
// steeply than on either side. A stroke there would seem to cross the diagonal.
func brokenAtJumps(line figures.Line, xs, ys []float64) figures.Line {
	rise := func(i int) float64 { return math.Abs(ys[min(max(i, 0), len(ys)-1)] - ys[min(max(i-1, 0), len(ys)-1)]) }
	for i, x := range xs {
		if rise(i) > 8*max(rise(i-2), rise(i+2)) && rise(i) > 4*(xs[1]-xs[0]) {
			line.X, line.Y = append(line.X, x), append(line.Y, math.NaN())
		}
		line.X, line.Y = append(line.X, x), append(line.Y, ys[i])
	}
	return line
}

func movesPanel(a *analysis.Analysis) figures.Panel {
	panel := figures.Panel{X: figures.Axis{Label: "round"}, Y: figures.Axis{Label: "length of the move", Log: true}}
	add := func(t *analysis.Trial, label string, color figures.Color) {
		line := figures.Line{Label: label, Color: color}
		for i, move := range t.Moves {
			if move > 1e6*max(t.Moves[0], 1) { // the rest would flatten every other line
				break
			}
			if move > 0 {
				line.X, line.Y = append(line.X, float64(i+1)), append(line.Y, move)
			}
		}
		if len(line.X) < 20 {
			line.Marker = figures.Dot
		}
		if len(line.X) > 0 {
			panel.Layers = append(panel.Layers, line)
		}
	}
	if t := a.Retraining.Trial; t != nil {
		add(t, "retraining", figures.Blue)
	}
	for i, t := range a.Retraining.Remedies {
		add(t, trialName(t), remedyColors[i])
	}
	if a.Method != nil {
		add(a.Method, trialName(a.Method), figures.Orange)
	}
	return panel
}

package reports

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/fit"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// mostSlopes is how many rows of the retraining matrix are plotted.
const mostSlopes = 6

func fitFigure(r *fit.Result) doc.Figure {
	caption := "Each point is a deployment, with the trend and the other decisions taken out. "
	if r.Unit == fit.Pairs {
		caption = "Each point is the difference within a pair, with the other decisions taken out. "
	}
	caption += "The dashed lines have the least and greatest slopes that the log allows. Residuals that wander suggest drift or memory."
	return doc.Figure{Caption: caption, Draw: func() figures.Figure {
		names, time := fitOutputs(r), figures.Axis{Label: "deployment"}
		deployed := figures.Panel{X: time, Y: figures.Axis{Label: "deployed decision"}}
		residuals := figures.Panel{X: time, Y: figures.Axis{Label: "residual"}}
		if r.Unit == fit.Pairs {
			residuals.X.Label = "pair"
		}
		var panels []figures.Panel
		for i, name := range names[:min(len(names), mostSlopes)] {
			slope := r.Slope(i)
			panels = append(panels, slopePanel(r, i, name, slope))
			deployed.Layers = append(deployed.Layers, figures.Line{Label: r.Decisions[i], Y: r.Deployed(i), Color: figures.Nth(i)})
			residuals.Layers = append(residuals.Layers, figures.Line{Label: name, Y: slope.Residuals, Color: figures.Nth(i)})
		}
		return figures.Of(append(panels, deployed, residuals)...)
	}}
}

func slopePanel(r *fit.Result, output int, name string, s fit.Slope) figures.Panel {
	ends := []float64{min(slices.Min(s.X), s.Center[0]), max(slices.Max(s.X), s.Center[0])}
	line := func(label string, slope float64, dashed bool) figures.Line {
		at := func(x float64) float64 { return s.Center[1] + slope*(x-s.Center[0]) }
		return figures.Line{Label: label, X: ends, Y: []float64{at(ends[0]), at(ends[1])}, Color: figures.Orange, Dashed: dashed}
	}
	slope, width := r.Retraining[output][s.Decision], float64(r.HalfWidths[output][s.Decision])
	return figures.Panel{
		X: figures.Axis{Label: r.Decisions[s.Decision]}, Y: figures.Axis{Label: name},
		Layers: []figures.Layer{
			figures.Points{Label: "observed", X: s.X, Y: s.Y}, line("fit", slope, false),
			line("95% limits", slope-width, true), line("95% limits", slope+width, true),
		},
	}
}

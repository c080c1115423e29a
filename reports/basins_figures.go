package reports

import (
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// BasinPanel draws the observed basins with the certified regions over them.
// Above two dimensions it shows the slice that was observed.
func BasinPanel(r *basin.Result) figures.Panel {
	panel := figures.Panel{Title: strings.ToUpper(r.Flow) + " flow", X: figures.Axis{Min: r.Domain[0][0], Max: r.Domain[0][1]}}
	if len(r.Domain) == 1 {
		panel.X.Label, panel.Y, panel.Layers = "start", figures.Axis{Label: "where it ends"}, lineLayers(r)
		panel.Y.Min, panel.Y.Max = panel.X.Min-(panel.X.Max-panel.X.Min)/8, panel.X.Max
		return panel
	}
	panel.X.Label, panel.Y, panel.Square = "x_1", figures.Axis{Label: "x_2", Min: r.Domain[1][0], Max: r.Domain[1][1]}, true
	if r.Observed != nil {
		panel.Layers = append(panel.Layers, observedLayer(r))
		panel.Layers = append(panel.Layers, regionLayers(r)...)
	}
	if len(r.Domain) == 2 {
		panel.Layers = append(panel.Layers, equilibriumLayers(r)...)
	}
	return panel
}

func basinCaption(r *basin.Result) string {
	if len(r.Domain) == 1 {
		return "Where simulated starts end, and as bars, the " + certifiedWord(r) + " intervals."
	}
	caption := "Colors show where simulated starts end; from blank parts they go far away. Outlines are the " + certifiedWord(r) + " regions."
	if len(r.Domain) > 2 {
		return "A slice through the first attractor. " + caption
	}
	return caption
}

func lineLayers(r *basin.Result) (layers []figures.Layer) {
	limits := make([]figures.Line, len(r.Attractors))
	if m := r.Observed; m != nil {
		for i, fate := range m.Fates {
			if fate >= 0 {
				limits[fate].X = append(limits[fate].X, m.Start(r.Domain, i)[0])
				limits[fate].Y = append(limits[fate].Y, r.Attractors[fate].X[0])
			}
		}
	}
	for k, a := range r.Attractors {
		limits[k].Color, limits[k].Label = figures.Nth(k), "observed"
		layers = append(layers, limits[k])
		if a.Interval != nil {
			layers = append(layers, figures.Span{Label: certifiedWord(r), From: a.Interval[0], To: a.Interval[1], Color: figures.Nth(k), Lane: 1})
		}
		if radius := float64(a.Theorem1Radius); radius > 0 {
			layers = append(layers, figures.Span{Label: "Theorem 1", From: a.X[0] - radius, To: a.X[0] + radius, Color: figures.Red, Lane: 2})
		}
	}
	for _, part := range r.Undecided {
		layers = append(layers, figures.Span{Label: "undecided", From: part.Box[0][0], To: part.Box[0][1], Color: figures.Gray})
	}
	return append(layers, equilibriumLayers(r)...)
}

// equilibriumLayers marks the equilibria; those of the line, on the diagonal.
func equilibriumLayers(r *basin.Result) (layers []figures.Layer) {
	markers := map[basin.Stability]figures.Marker{basin.Attracting: figures.Dot, basin.Unstable: figures.Ring, basin.Undetermined: figures.Cross}
	for _, stability := range []basin.Stability{basin.Attracting, basin.Unstable, basin.Undetermined} {
		points := figures.Points{Label: string(stability), Color: figures.Ink, Marker: markers[stability]}
		for _, e := range r.Points {
			if e.Stability == stability {
				points.X, points.Y = append(points.X, e.X[0]), append(points.Y, e.X[len(e.X)-1])
			}
		}
		if points.X != nil {
			layers = append(layers, points)
		}
	}
	return layers
}

func observedLayer(r *basin.Result) figures.Map {
	m := figures.Map{
		XMin: r.Domain[0][0], XMax: r.Domain[0][1], YMin: r.Domain[1][0], YMax: r.Domain[1][1],
		Columns: r.Observed.Columns, Cells: slices.Clone(r.Observed.Fates),
	}
	for k, a := range r.Attractors {
		class := figures.Class{Color: figures.Nth(k)}
		if len(r.Attractors) <= 4 {
			class.Label = "observed to reach " + doc.Tuple(a.X, doc.Roughly)
		}
		m.Classes = append(m.Classes, class)
	}
	if slices.Contains(m.Cells, basin.Unsettled) {
		for i, fate := range m.Cells {
			if fate == basin.Unsettled {
				m.Cells[i] = len(m.Classes)
			}
		}
		m.Classes = append(m.Classes, figures.Class{Label: "observed not to settle", Color: figures.Gray})
	}
	return m
}

func regionLayers(r *basin.Result) (layers []figures.Layer) {
	edges := figures.Line{Label: certifiedWord(r), Color: figures.Ink, Thin: true}
	for _, a := range r.Attractors[:min(len(r.Attractors), basinRows)] {
		xs, ys := regionEdge(r, a)
		edges.X, edges.Y = append(edges.X, xs...), append(edges.Y, ys...)
		if radius := float64(a.Theorem1Radius); radius > 0 && len(a.X) == 2 {
			xs, ys := figures.Circle(a.X[0], a.X[1], radius)
			layers = append(layers, figures.Line{Label: "Theorem 1", X: xs, Y: ys, Color: figures.Red, Dashed: true})
		}
	}
	if len(edges.X) > 0 {
		layers = append(layers, edges)
	}
	return layers
}

func constantPanels(table []basin.Constants) figures.Figure {
	labels := []string{"c_1", "c_2", "c_3", "c_4", "ε"}
	lines := make([]figures.Line, len(labels))
	for _, c := range table {
		for k, v := range []number.Float{c.C1, c.C2, c.C3, c.C4, c.Epsilon} {
			lines[k] = figures.Line{
				Label: labels[k], Color: figures.Nth(k), Dashed: k == 4,
				X: append(lines[k].X, c.Radius), Y: append(lines[k].Y, float64(v)),
			}
		}
	}
	radius, value := figures.Axis{Label: "r"}, figures.Axis{Label: "constant"}
	return figures.Of(
		figures.Panel{Title: "Risk", X: radius, Y: value, Layers: []figures.Layer{lines[0], lines[1]}},
		figures.Panel{Title: "Gradients", X: radius, Y: value, Layers: []figures.Layer{lines[2], lines[3], lines[4]}},
	)
}

package reports

import (
	"math"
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
		panel.Y = figures.Axis{Label: "where it ends", Min: panel.X.Min - (panel.X.Max-panel.X.Min)/8, Max: panel.X.Max}
		panel.X.Label, panel.Layers = "start", lineLayers(r, panel.Y)
		return panel
	}
	panel.X.Label, panel.Y, panel.Square = "x_1", figures.Axis{Label: "x_2", Min: r.Domain[1][0], Max: r.Domain[1][1]}, true
	if r.Observed != nil {
		panel.Layers = planeLayers(r)
	}
	if len(r.Domain) == 2 {
		panel.Layers = append(panel.Layers, equilibriumLayers(r)...)
	}
	return panel
}

func basinCaption(r *basin.Result) string {
	if len(r.Domain) == 1 {
		return "Each start is drawn at the height of the attractor that it reaches: solid where that is " + provedWord(r) + ", and dashed where it was only observed."
	}
	caption := "Each start has the color of the attractor that it reaches: strong where that is " + provedWord(r) + ", and pale where it was only observed."
	if len(r.Domain) > 2 {
		return "A slice through the first attractor. " + caption
	}
	return caption
}

func provedWord(r *basin.Result) string {
	if r.Evidence == basin.Numeric {
		return "shown numerically"
	}
	return "proved"
}

// A destination is how a picture shows the starts that reach one attractor.
type destination struct {
	color            figures.Color
	proved, observed string
}

// destinationOf gives each attractor a color of its own. If they are too many, the
// last color stands for all the rest.
func destinationOf(r *basin.Result, k int) destination {
	const colors, few = int(figures.Gray), 3
	name := doc.Tuple(r.Attractors[k].X, doc.Roughly)
	if len(r.Attractors) > colors && k >= colors-1 {
		k, name = colors-1, "another"
	}
	o := destination{figures.Nth(k), provedWord(r) + " to reach " + name, "only observed to reach " + name}
	if len(r.Attractors) > few { // or the legend would not fit
		o.observed = "in any color: only observed"
	}
	return o
}

// strays are the starts that reach no attractor.
var strays = []struct {
	fate  int
	label string
	fill  figures.Fill
}{{basin.Departed, "observed to go far away", figures.Hatched}, {basin.Unsettled, "observed not to settle", figures.Pale}}

// withStrays gives the starts that reach no attractor their classes in a map.
func withStrays(m figures.Map, fates basin.Fates) figures.Map {
	for _, stray := range strays {
		if !slices.Contains(fates, stray.fate) {
			continue
		}
		for i, fate := range fates {
			if fate == stray.fate {
				m.Cells[i] = len(m.Classes)
			}
		}
		m.Classes = append(m.Classes, figures.Class{Label: stray.label, Color: figures.Gray, Fill: stray.fill})
	}
	return m
}

func lineLayers(r *basin.Result, y figures.Axis) (layers []figures.Layer) {
	var fates basin.Fates
	if r.Observed != nil {
		fates = r.Observed.Fates
		background := figures.Map{XMin: r.Domain[0][0], XMax: r.Domain[0][1], YMin: y.Min, YMax: y.Max, Columns: len(fates), Cells: slices.Repeat([]int{-1}, len(fates))}
		if background = withStrays(background, fates); len(background.Classes) > 0 {
			layers = append(layers, background)
		}
	}
	for k, a := range r.Attractors {
		o := destinationOf(r, k)
		if a.Interval != nil {
			layers = append(layers, figures.Line{Label: o.proved, X: a.Interval[:], Y: []float64{a.X[0], a.X[0]}, Color: o.color})
		}
		observed, seen := figures.Line{Label: o.observed, Color: o.color, Dashed: true, Thin: true}, false
		for i, fate := range fates {
			start, height := r.Observed.Start(r.Domain, i), math.NaN()
			if fate == k && !a.Contains(start) {
				height, seen = a.X[0], true
			}
			observed.X, observed.Y = append(observed.X, start[0]), append(observed.Y, height)
		}
		if seen {
			layers = append(layers, observed)
		}
		if radius := float64(a.Theorem1Radius); radius > 0 {
			layers = append(layers, figures.Span{Label: "covered by Theorem 1", From: a.X[0] - radius, To: a.X[0] + radius, Color: figures.Ink, Lane: 1})
		}
	}
	for _, part := range r.Undecided {
		layers = append(layers, figures.Span{Label: "undecided", From: part.Box[0][0], To: part.Box[0][1], Color: figures.Gray, Lane: 2})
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

// planeLayers colors the observed slice, and outlines the certified regions.
func planeLayers(r *basin.Result) []figures.Layer {
	observed := r.Observed
	m := figures.Map{
		XMin: r.Domain[0][0], XMax: r.Domain[0][1], YMin: r.Domain[1][0], YMax: r.Domain[1][1],
		Columns: observed.Columns, Cells: slices.Repeat([]int{-1}, len(observed.Fates)),
	}
	classOf := func(class figures.Class) int {
		if !slices.Contains(m.Classes, class) {
			m.Classes = append(m.Classes, class)
		}
		return slices.Index(m.Classes, class)
	}
	edges, balls := figures.Line{Color: figures.Ink, Thin: true}, []figures.Layer{}
	for k, a := range r.Attractors {
		o, inside := destinationOf(r, k), &raster{}
		if k < basinRows {
			inside = rasterize(r, a)
		}
		xs, ys := inside.edge(r.Domain)
		edges.X, edges.Y = append(edges.X, xs...), append(edges.Y, ys...)
		proved, seen := -1, -1
		if len(xs) > 0 {
			proved = classOf(figures.Class{Label: o.proved, Color: o.color, Fill: figures.Strong})
		}
		for i, fate := range observed.Fates {
			row, column := (2*(i/observed.Columns)+1)*outlineCells/(2*observed.Rows), (2*(i%observed.Columns)+1)*outlineCells/(2*observed.Columns)
			switch {
			case fate != k:
			case inside[row+1][column+1]:
				m.Cells[i] = proved
			case seen < 0:
				seen = classOf(figures.Class{Label: o.observed, Color: o.color})
				fallthrough
			default:
				m.Cells[i] = seen
			}
		}
		if radius := float64(a.Theorem1Radius); radius > 0 && len(a.X) == 2 {
			xs, ys := figures.Circle(a.X[0], a.X[1], radius)
			balls = append(balls, figures.Line{Label: "covered by Theorem 1", X: xs, Y: ys, Color: figures.Ink, Dashed: true})
		}
	}
	return append([]figures.Layer{withStrays(m, observed.Fates), edges}, balls...)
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

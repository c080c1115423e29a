package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/prove"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func worstCaseFigure(r *prove.Result) doc.Figure {
	return doc.Figure{
		Caption: "The witness: its error at each step, its path, and its shape along the line from the equilibrium through the start.",
		Draw:    func() figures.Figure { return figures.Of(worstCourse(r), worstPath(r.Witness), worstShape(r.Witness)) },
	}
}

func worstCourse(r *prove.Result) figures.Panel {
	w := r.Witness
	panel := figures.Panel{
		Title: "Error of the witness", X: figures.Axis{Label: "step"}, Y: figures.Axis{Label: string(r.Question.Of), Log: true},
		Layers: []figures.Layer{figures.Line{Label: "witness", Y: w.Values, Color: figures.Blue}},
	}
	if steps := r.Question.Steps; steps > 0 {
		bound := figures.Points{Label: "certified bound", X: []float64{float64(steps)}, Y: []float64{float64(r.Upper)}, Color: figures.Orange, Marker: figures.Ring}
		panel.Layers = append(panel.Layers, bound)
		return panel
	}
	slope := make([]float64, len(w.Values))
	for t := range slope {
		slope[t] = math.Pow(float64(r.Upper), float64(t))
	}
	panel.Layers = append(panel.Layers, figures.Line{Label: "certified rate", Y: slope, Color: figures.Orange, Dashed: true})
	if r.Floor.Defined() {
		panel.Layers = append(panel.Layers, figures.Rule{Label: "certified floor", At: float64(r.Floor), Color: figures.Gray})
	}
	return panel
}

// worstPath plots the two coordinates that move furthest.
func worstPath(w *prove.Witness) figures.Panel {
	axes, extent := make([]int, w.Instance.Dim), make([]float64, w.Instance.Dim)
	for i := range axes {
		axes[i] = i
		for _, x := range slices.Concat(w.Paths...) {
			extent[i] = max(extent[i], math.Abs(x[i]))
		}
	}
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(extent[j], extent[i]) })
	flat := len(axes) == 1 || extent[axes[1]] < 1e-6*extent[axes[0]]
	panel := figures.Panel{Title: "Path of the witness", X: figures.Axis{Label: "step"}, Y: figures.Axis{Label: fmt.Sprint("x_", axes[0]+1)}}
	for _, path := range w.Paths {
		line := figures.Line{Label: "iterates", Color: figures.Blue, Marker: figures.Dot, Thin: len(w.Paths) > 1}
		for _, x := range path {
			if line.Y = append(line.Y, x[axes[0]]); !flat {
				line.X = append(line.X, x[axes[1]])
			}
		}
		panel.Layers = append(panel.Layers, line)
	}
	if flat {
		panel.Layers = append(panel.Layers, figures.Rule{Label: "equilibrium", Color: figures.Ink})
		return panel
	}
	panel.X.Label = fmt.Sprint("x_", axes[1]+1)
	panel.Layers = append(panel.Layers, figures.Points{Label: "equilibrium", X: []float64{0}, Y: []float64{0}, Color: figures.Ink, Marker: figures.Cross})
	return panel
}

func worstShape(w *prove.Witness) figures.Panel {
	places, slopes, pushes := w.Section()
	return figures.Panel{
		Title: "Shape of the witness", X: figures.Axis{Label: "position along the line"}, Y: figures.Axis{Label: "gradient along the line"},
		Layers: []figures.Layer{
			figures.Line{Label: "slope of the loss", X: places, Y: slopes, Color: figures.Blue},
			figures.Line{Label: "change from deploying there", X: places, Y: pushes, Color: figures.Orange},
		},
	}
}

func sweepVerdict(s *prove.Sweep) doc.Verdict {
	var sentences []string
	for _, e := range s.Edges {
		side := "down to"
		if e.Above {
			side = "up to"
		}
		sentence := fmt.Sprintf("Convergence is certified at the values tried %s %s = %s", side, s.Name, doc.Number(e.Stable))
		if e.Unstable.Defined() {
			sentence += fmt.Sprintf(", and fails on a quadratic at %s", doc.Number(e.Unstable))
		}
		sentences = append(sentences, sentence+".")
	}
	switch {
	case len(sentences) > 0:
		return doc.Verdict{Status: doc.Noted, Text: strings.Join(sentences, " ")}
	case s.Points[0].Stable:
		return doc.Verdict{Status: doc.Good, Text: fmt.Sprintf("Convergence is certified at all %d values of %s that were tried.", len(s.Points), s.Name)}
	}
	return doc.Verdict{Status: doc.Noted, Text: fmt.Sprintf("No linear rate below 1 is certified at the %d values of %s that were tried.", len(s.Points), s.Name)}
}

func proofSweepTable(r *prove.Result) doc.Table {
	s := r.Sweep
	table := doc.Table{Columns: []doc.Column{{Title: s.Name, Kind: doc.Numbers}}}
	noisy := slices.ContainsFunc(s.Points, func(p prove.SweepPoint) bool { return p.Floor.Defined() })
	for _, title := range []string{"Attained", "Certified", "Catalog", "Floor"} {
		if noisy || title != "Floor" {
			table.Columns = append(table.Columns, doc.Column{Title: title, Kind: doc.Numbers})
		}
	}
	if slices.ContainsFunc(s.Points, func(p prove.SweepPoint) bool { return p.Why != "" }) {
		table.Columns = append(table.Columns, doc.Column{Title: "No answer, since"})
	}
	for i, p := range s.Points {
		if i > 0 && p.Why != "" && p.Why == s.Points[i-1].Why {
			table.Rows[len(table.Rows)-1].Cells[0] = strings.Fields(table.Rows[len(table.Rows)-1].Cells[0])[0] + " to " + doc.Number(p.Value)
			continue
		}
		cells := []string{doc.Number(p.Value), doc.Digits(p.Lower, proofDigits), roundedUp(float64(p.Upper)), doc.Digits(p.Catalog, proofDigits)}
		if noisy {
			cells = append(cells, roundedUp(float64(p.Floor)))
		}
		if p.Why != "" {
			cells = append(cells, p.Why)
		}
		table.Add(doc.Plain, cells...)
	}
	return table
}

func proofSweepFigure(r *prove.Result) doc.Figure {
	s, subject := r.Sweep, proofSubject(r.Question)
	return doc.Figure{Caption: "The worst " + subject + " lies between the certified bound and the attained value.", Draw: func() figures.Figure {
		var values, upper, lower, catalog, floor []float64
		label := ""
		for _, p := range s.Points {
			values, upper, lower = append(values, p.Value), append(upper, float64(p.Upper)), append(lower, float64(p.Lower))
			catalog, floor, label = append(catalog, float64(p.Catalog)), append(floor, float64(p.Floor)), cmp.Or(label, p.CatalogID)
		}
		across := figures.Axis{Label: strings.ReplaceAll(s.Name, "_", " "), Log: prove.Logarithmic(values[0], values[len(values)-1])}
		panel := figures.Panel{Title: "Worst " + subject, X: across, Y: figures.Axis{Label: subject, Log: r.Question.Steps > 0}, Layers: []figures.Layer{
			figures.Line{Label: "certified", X: values, Y: upper, Color: figures.Orange, Marker: figures.Ring},
			figures.Line{Label: "attained", X: values, Y: lower, Color: figures.Blue, Marker: figures.Dot},
		}}
		if label != "" {
			panel.Layers = append(panel.Layers, figures.Line{Label: "catalog: " + label, X: values, Y: catalog, Color: figures.Green, Dashed: true})
		}
		for _, e := range s.Edges {
			panel.Layers = append(panel.Layers, figures.Rule{Label: "last certified to converge", At: e.Stable, Vertical: true, Color: figures.Red})
		}
		if !slices.ContainsFunc(s.Points, func(p prove.SweepPoint) bool { return p.Floor.Defined() }) {
			return figures.Of(panel)
		}
		return figures.Of(panel, figures.Panel{
			Title: "Noise floor", X: across, Y: figures.Axis{Label: "dist2", Log: true},
			Layers: []figures.Layer{figures.Line{Label: "certified", X: values, Y: floor, Color: figures.Orange, Marker: figures.Ring}},
		})
	}}
}

package figures

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
)

// Name returns what the panel shows, in a few words.
func (p Panel) Name() string { return cmp.Or(p.Title, p.Y.Label, p.X.Label) }

// writeCSV writes a row for each point of each layer. A [Rule] or a [Span] has
// only one coordinate, a [Map] has the center of each cell, and a [Field] has no rows.
func (f Figure) writeCSV(w io.Writer) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"plot", "series", "x", "y"}) // the writer keeps its first error
	for _, panel := range f.Panels {
		row := func(series string, x, y float64) {
			_ = table.Write([]string{textCell(panel.Name()), textCell(series), numberCell(x), numberCell(y)})
		}
		uses := map[string]int{} // layers may share a legend entry, but are not one series
		for _, layer := range panel.Layers {
			if m, ok := layer.(Map); ok {
				m.eachCell(row)
				continue
			}
			series := "series"
			for _, entry := range layer.legend() {
				series = cmp.Or(entry.label, series)
			}
			if uses[series]++; uses[series] > 1 {
				series += " (" + strconv.Itoa(uses[series]) + ")"
			}
			xs, ys := layer.extent()
			for i := range max(len(xs), len(ys)) {
				row(series, at(xs, i), at(ys, i))
			}
		}
	}
	table.Flush()
	return table.Error()
}

func (m Map) eachCell(visit func(class string, x, y float64)) {
	if m.Columns <= 0 {
		return
	}
	width, height := (m.XMax-m.XMin)/float64(m.Columns), (m.YMax-m.YMin)/float64(len(m.Cells)/m.Columns)
	for i, class := range m.Cells {
		if class >= 0 && class < len(m.Classes) {
			visit(m.Classes[class].Label, m.XMin+(float64(i%m.Columns)+0.5)*width, m.YMin+(float64(i/m.Columns)+0.5)*height)
		}
	}
}

func at(values []float64, i int) float64 {
	if i < len(values) {
		return values[i]
	}
	return math.NaN()
}

func numberCell(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// textCell keeps a spreadsheet from taking a label for a formula.
func textCell(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

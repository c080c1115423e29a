package figures

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is about as wide as a phone or a column of a paper, so that its text
// is legible in both without scaling.
const (
	panelWidth   vg.Length = 288
	plotHeight   vg.Length = 180
	stripHeight  vg.Length = 56
	squareHeight vg.Length = 264
	padding      vg.Length = 6
	titleHeight  vg.Length = 18
	legendRow    vg.Length = 13
	sampleWidth  vg.Length = 16
	innerWidth             = panelWidth - 2*padding
)

// A legendEntry is a label and a function that draws its sample in a box.
type legendEntry struct {
	label  string
	sample func(box draw.Canvas)
}

// A placedEntry is a legend entry and its place under the plot.
type placedEntry struct {
	legendEntry
	x   vg.Length
	row int
}

// layOutLegend sets the panel's entries in rows, like words in a paragraph.
func (p Panel) layOutLegend() (entries []placedEntry, rows int) {
	const gap, space, maxRows = 4, 10, 8
	style := textStyle(smallSize)
	seen := map[string]bool{"": true}
	x := innerWidth
	for _, layer := range p.Layers {
		for _, entry := range layer.legend() {
			if seen[entry.label] {
				continue
			}
			seen[entry.label] = true
			entry.label = fit(entry.label, style, innerWidth-sampleWidth-gap)
			width := sampleWidth + gap + style.Width(entry.label)
			if x+width > innerWidth {
				x, rows = 0, rows+1
			}
			if rows > maxRows {
				return append(entries, placedEntry{legendEntry{"and more", func(draw.Canvas) {}}, 0, maxRows}), rows
			}
			entries = append(entries, placedEntry{entry, x, rows - 1})
			x += width + space
		}
	}
	return entries, rows
}

// plotBottom is the distance from the top of the panel to the top of its legend.
func (p Panel) plotBottom() vg.Length {
	bottom := padding + plotHeight
	if p.Square {
		bottom = padding + squareHeight
	} else if p.Strip {
		bottom = padding + stripHeight
	}
	if p.Title != "" {
		bottom += titleHeight
	}
	return bottom
}

func (p Panel) height() vg.Length {
	_, rows := p.layOutLegend()
	return p.plotBottom() + vg.Length(rows)*legendRow + 2*padding
}

// draw draws the panel from the top of c down.
func (p Panel) draw(c draw.Canvas) {
	legendTop := c.Max.Y - p.plotBottom()
	c = draw.Crop(c, padding, -padding, legendTop-c.Min.Y, -padding)
	if p.Title != "" {
		style := textStyle(titleSize)
		style.XAlign = draw.XCenter
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y - titleSize}, fit(p.Title, style, innerWidth))
		c.Max.Y -= titleHeight
	}
	p.drawPlot(c)

	entries, _ := p.layOutLegend()
	for _, entry := range entries {
		at := vg.Point{X: c.Min.X + entry.x, Y: legendTop - padding/2 - vg.Length(entry.row+1)*legendRow}
		box := vg.Rectangle{Min: at, Max: at.Add(vg.Point{X: sampleWidth, Y: 8})}
		entry.sample(draw.Canvas{Canvas: c.Canvas, Rectangle: box})
		c.FillText(textStyle(smallSize), at.Add(vg.Point{X: sampleWidth + 4}), entry.label)
	}
}

func (p Panel) drawPlot(c draw.Canvas) {
	var xs, ys []float64
	for _, layer := range p.Layers {
		x, y := layer.extent()
		xs, ys = append(xs, x...), append(ys, y...)
	}
	flush := slices.ContainsFunc(p.Layers, func(l Layer) bool { _, ok := l.(Map); return ok })
	x, y := newScale(p.X, xs, flush), newScale(p.Y, ys, flush)

	axes := plot.New()
	axes.BackgroundColor = nil
	setUpAxis(&axes.X, p.X.Label, x, c.Size().X-40)
	setUpAxis(&axes.Y, p.Y.Label, y, c.Size().Y-10)
	axes.X.Tick.Label.YAlign -= 0.2 // room for exponents under the ticks
	axes.X.Label.Padding += 2
	spaceOut(&axes.X, c.Size().X-40)
	if p.Strip {
		axes.HideY()
	}
	if p.Square {
		size := axes.DataCanvas(c).Size()
		spareX, spareY := max(size.X-size.Y, 0), max(size.Y-size.X, 0)
		c = draw.Crop(c, spareX/2, -spareX/2, spareY, 0)
	}
	axes.Draw(c)

	f := frame{axes.DataCanvas(c), x, y}
	if !flush && !p.Strip {
		drawGrid(f)
	}
	for _, layer := range p.Layers {
		layer.draw(f)
	}
}

func setUpAxis(axis *plot.Axis, label string, s scale, room vg.Length) {
	line := draw.LineStyle{Color: Gray.solid(), Width: 0.7}
	axis.Min, axis.Max, axis.Padding, axis.LineStyle = 0, 1, 0, line
	axis.Tick.Marker, axis.Tick.Length, axis.Tick.LineStyle = s.ticks(), 3, line
	for style, size := range map[*draw.TextStyle]vg.Length{&axis.Label.TextStyle: labelSize, &axis.Tick.Label: smallSize} {
		ours := textStyle(size)
		style.Color, style.Font, style.Handler = ours.Color, ours.Font, ours.Handler
	}
	axis.Label.Text, axis.Label.Padding = fit(label, axis.Label.TextStyle, room), 3
}

// spaceOut leaves every other tick unlabeled if the labels would collide.
func spaceOut(axis *plot.Axis, room vg.Length) {
	ticks := axis.Tick.Marker.Ticks(0, 1)
	for i := 1; i < len(ticks); i++ {
		if axis.Tick.Label.Width(ticks[i].Label)+4 > room*vg.Length(ticks[i].Value-ticks[i-1].Value) {
			for j := 1; j < len(ticks); j += 2 {
				ticks[j].Label = ""
			}
			return
		}
	}
}

func drawGrid(f frame) {
	var grid vg.Path
	for _, tick := range f.x.ticks() {
		grid.Move(vg.Point{X: f.X(tick.Value), Y: f.Min.Y})
		grid.Line(vg.Point{X: f.X(tick.Value), Y: f.Max.Y})
	}
	for _, tick := range f.y.ticks() {
		grid.Move(vg.Point{X: f.Min.X, Y: f.Y(tick.Value)})
		grid.Line(vg.Point{X: f.Max.X, Y: f.Y(tick.Value)})
	}
	f.SetLineStyle(draw.LineStyle{Color: Gray.faded(0.22), Width: 0.5})
	f.Stroke(grid)
}

package figures

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Line joins points in order.
type Line struct {
	Label string
	// X may be nil, for 0, 1, 2, ….
	X, Y  []float64
	Color Color
	// Dashed suits a bound or a prediction; Thin, one path among many.
	Dashed, Thin bool
	// Marker, if set, is drawn at each point as well.
	Marker Marker
}

func (l Line) extent() (xs, ys []float64) { return orIndices(l.X, len(l.Y)), l.Y }

func (l Line) style() draw.LineStyle {
	style := draw.LineStyle{Color: l.Color.solid(), Width: 1.6}
	if l.Thin {
		style.Width = 0.8
	}
	if l.Dashed {
		style.Dashes = []vg.Length{4.5, 3}
	}
	return style
}

func (l Line) draw(f frame) {
	for _, run := range f.runs(l.X, l.Y) {
		if len(run) == 1 && l.Marker == 0 { // would be invisible as a line
			f.DrawGlyph(draw.GlyphStyle{Color: l.Color.solid(), Radius: 1.5, Shape: draw.CircleGlyph{}}, run[0])
		}
		f.StrokeLines(l.style(), f.ClipLinesXY(run)...)
	}
	if l.Marker != 0 {
		Points{X: l.X, Y: l.Y, Color: l.Color, Marker: l.Marker}.draw(f)
	}
}

func (l Line) legend() []legendEntry {
	return []legendEntry{{l.Label, func(c draw.Canvas) {
		c.StrokeLine2(l.style(), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
		if l.Marker != 0 {
			c.DrawGlyph(l.Marker.style(l.Color), c.Center())
		}
	}}}
}

// A Marker is the shape drawn at a point.
type Marker int

// The markers.
const (
	Dot Marker = iota + 1
	Ring
	Cross
	Square
	Triangle
)

func (m Marker) style(c Color) draw.GlyphStyle {
	shapes := [...]draw.GlyphDrawer{
		Dot:      draw.CircleGlyph{},
		Ring:     ringGlyph{},
		Cross:    crossGlyph{},
		Square:   draw.BoxGlyph{},
		Triangle: draw.PyramidGlyph{},
	}
	return draw.GlyphStyle{Color: c.solid(), Radius: 2.8, Shape: shapes[max(m, Dot)]}
}

// gonum's own ring and cross are hairlines, which vanish on a map.
type (
	ringGlyph  struct{}
	crossGlyph struct{}
)

func (ringGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var ring vg.Path
	ring.Move(vg.Point{X: at.X + style.Radius, Y: at.Y})
	ring.Arc(at, style.Radius, 0, 2*math.Pi)
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.2})
	c.Stroke(ring)
}

func (crossGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	line, r := draw.LineStyle{Color: style.Color, Width: 1.4}, style.Radius
	c.StrokeLine2(line, at.X-r, at.Y-r, at.X+r, at.Y+r)
	c.StrokeLine2(line, at.X-r, at.Y+r, at.X+r, at.Y-r)
}

// Points are markers that are not joined.
type Points struct {
	Label string
	// X may be nil, for 0, 1, 2, ….
	X, Y  []float64
	Color Color
	// Marker is Dot unless set.
	Marker Marker
}

func (p Points) extent() (xs, ys []float64) { return orIndices(p.X, len(p.Y)), p.Y }

func (p Points) draw(f frame) {
	style := p.Marker.style(p.Color)
	xs, ys := p.extent()
	covered := make(map[[2]int]bool) // a marker on top of another adds only bytes
	for i := range min(len(xs), len(ys)) {
		at, ok := f.point(xs[i], ys[i])
		cell := [2]int{int(at.X / style.Radius), int(at.Y / style.Radius)}
		if ok && f.Contains(at) && !covered[cell] {
			covered[cell] = true
			f.DrawGlyph(style, at)
		}
	}
}

func (p Points) legend() []legendEntry {
	return []legendEntry{{p.Label, func(c draw.Canvas) { c.DrawGlyph(p.Marker.style(p.Color), c.Center()) }}}
}

// A Rule is a dashed line across the panel: y = At, or x = At if Vertical.
type Rule struct {
	Label    string
	At       float64
	Vertical bool
	Color    Color
}

func (r Rule) extent() (xs, ys []float64) {
	if r.Vertical {
		return []float64{r.At}, nil
	}
	return nil, []float64{r.At}
}

func (r Rule) line() Line { return Line{Label: r.Label, Color: r.Color, Dashed: true, Thin: true} }

func (r Rule) draw(f frame) {
	line := r.line()
	line.X, line.Y = []float64{f.x.value(0), f.x.value(1)}, []float64{r.At, r.At}
	if r.Vertical {
		line.X, line.Y = line.Y, []float64{f.y.value(0), f.y.value(1)}
	}
	line.draw(f)
}

func (r Rule) legend() []legendEntry { return r.line().legend() }

package figures

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// tint is the opacity of filled areas, which leaves lines over them legible.
const tint = 0.3

func swatch(label string, c Color) legendEntry {
	return legendEntry{label, func(box draw.Canvas) {
		box.SetColor(c.faded(tint))
		box.Fill(box.Path())
	}}
}

// A Span shades the stretch From ≤ x ≤ To, such as a basin on the line.
type Span struct {
	Label    string
	From, To float64
	Color    Color
	// Lane, if positive, draws a solid bar in place of the shade, in that lane
	// from the bottom, so that overlapping spans can be compared.
	Lane int
}

func (s Span) extent() (xs, ys []float64) { return []float64{s.From, s.To}, nil }

const laneHeight vg.Length = 7.5

func (s Span) draw(f frame) {
	from, to := max(f.x.position(s.From), 0), min(f.x.position(s.To), 1)
	if !(from <= to) {
		return
	}
	box := vg.Rectangle{Min: vg.Point{X: f.X(from), Y: f.Min.Y}, Max: vg.Point{X: f.X(to), Y: f.Max.Y}}
	f.SetColor(s.Color.faded(tint))
	if s.Lane > 0 {
		box.Max.Y = f.Min.Y + vg.Length(s.Lane)*laneHeight
		box.Min.Y = box.Max.Y - laneHeight*2/3
		f.SetColor(s.Color.solid())
	}
	f.Fill(box.Path())
}

func (s Span) legend() []legendEntry {
	if s.Lane == 0 {
		return []legendEntry{swatch(s.Label, s.Color)}
	}
	return []legendEntry{{s.Label, func(c draw.Canvas) {
		c.StrokeLine2(draw.LineStyle{Color: s.Color.solid(), Width: laneHeight * 2 / 3}, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}}}
}

// Circle returns the coordinates of a circle, for a [Line].
func Circle(x, y, radius float64) (xs, ys []float64) {
	const corners = 120
	_, xs = Sample(0, 2*math.Pi, corners, func(a float64) float64 { return x + radius*math.Cos(a) })
	_, ys = Sample(0, 2*math.Pi, corners, func(a float64) float64 { return y + radius*math.Sin(a) })
	return xs, ys
}

// A Map colors a rectangle cell by cell, and is stored as an image. It needs
// linear axes, and sets their range.
type Map struct {
	XMin, XMax, YMin, YMax float64
	// Cells holds an index into Classes for each cell, in rows of Columns
	// cells from YMin up. Any other number leaves the cell empty.
	Cells   []int
	Columns int
	Classes []Class
}

// A Class is one kind of cell in a [Map].
type Class struct {
	Label string
	Color Color
	Fill  Fill
}

// A Fill tells apart classes of one color.
type Fill int

// The fills.
const (
	Pale Fill = iota
	Strong
	Hatched
)

// paint fills an area with pixels of the class, if any, that at gives to each
// place, as shares of the area from its lower left. The image has the area's
// proportions, since a browser would not stretch it.
func paint(area draw.Canvas, width int, classes []Class, at func(x, y float64) int) {
	height := max(int(math.Round(float64(vg.Length(width)*area.Size().Y/area.Size().X))), 1)
	colors := color.Palette{color.Transparent}
	for _, class := range classes[:min(len(classes), math.MaxUint8)] {
		colors = append(colors, class.Color.faded([...]float64{Pale: tint, Strong: 0.8, Hatched: 0.8}[class.Fill]))
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), colors)
	for py := range height {
		for px := range width {
			class := at((float64(px)+0.5)/float64(width), 1-(float64(py)+0.5)/float64(height))
			if class >= 0 && class+1 < len(colors) && (classes[class].Fill != Hatched || (px+py)%12 < 2) {
				picture.SetColorIndex(px, py, uint8(class)+1)
			}
		}
	}
	area.DrawImage(area.Rectangle, picture)
}

func (m Map) extent() (xs, ys []float64) {
	return []float64{m.XMin, m.XMax}, []float64{m.YMin, m.YMax}
}

func (m Map) draw(f frame) {
	if m.Columns <= 0 || len(m.Cells) < m.Columns {
		return
	}
	rows := len(m.Cells) / m.Columns
	// Viewers blur a small image as they enlarge it, so the cells are sampled
	// at a fixed size. That also crops the map to the axes.
	const side = 640
	index := func(s scale, place, from, to float64, count int) int {
		if share := (s.value(place) - from) / (to - from); share >= 0 && share < 1 {
			return int(share * float64(count))
		}
		return -1
	}
	paint(f.Canvas, side, m.Classes, func(x, y float64) int {
		row, column := index(f.y, y, m.YMin, m.YMax, rows), index(f.x, x, m.XMin, m.XMax, m.Columns)
		if row < 0 || column < 0 {
			return -1
		}
		return m.Cells[row*m.Columns+column]
	})
}

func (m Map) legend() []legendEntry {
	entries := make([]legendEntry, len(m.Classes))
	for i, class := range m.Classes {
		entries[i] = legendEntry{class.Label, func(box draw.Canvas) {
			paint(box, 32, m.Classes, func(_, _ float64) int { return i })
		}}
	}
	return entries
}

// A Field draws a vector field as a grid of arrows, longer where the field is
// stronger. It covers the range that the axes or the other layers set.
type Field struct {
	Label string
	At    func(x, y float64) (dx, dy float64)
	Color Color
}

func (Field) extent() (xs, ys []float64) { return nil, nil }

func (v Field) draw(f frame) {
	const across = 11
	type arrow struct {
		center, direction vg.Point
		strength          float64
	}
	var (
		arrows    []arrow
		strongest float64
	)
	size := f.Size()
	for i := range across * across {
		s, t := (float64(i%across)+0.5)/across, (float64(i/across)+0.5)/across
		dx, dy := v.At(f.x.value(s), f.y.value(t))
		dx, dy = dx*float64(size.X)/(f.x.hi-f.x.lo), dy*float64(size.Y)/(f.y.hi-f.y.lo)
		if strength := math.Hypot(dx, dy); strength > 0 && numeric.Finite(strength) {
			direction := vg.Point{X: vg.Length(dx / strength), Y: vg.Length(dy / strength)}
			arrows = append(arrows, arrow{vg.Point{X: f.X(s), Y: f.Y(t)}, direction, strength})
			strongest = max(strongest, strength)
		}
	}
	longest := 0.85 * min(size.X, size.Y) / across
	var path vg.Path
	for _, a := range arrows {
		addArrow(&path, a.center, a.direction, longest*vg.Length(0.3+0.7*math.Sqrt(a.strength/strongest)))
	}
	v.stroke(f.Canvas, path)
}

func (v Field) stroke(c draw.Canvas, path vg.Path) {
	c.SetLineStyle(draw.LineStyle{Color: v.Color.solid(), Width: 0.9})
	c.Stroke(path)
}

func addArrow(path *vg.Path, center, direction vg.Point, length vg.Length) {
	tip := center.Add(direction.Scale(length / 2))
	neck := tip.Sub(direction.Scale(3))
	barb := vg.Point{X: -direction.Y, Y: direction.X}.Scale(1.5)
	path.Move(center.Sub(direction.Scale(length / 2)))
	path.Line(tip)
	path.Move(neck.Add(barb))
	path.Line(tip)
	path.Line(neck.Sub(barb))
}

func (v Field) legend() []legendEntry {
	return []legendEntry{{v.Label, func(c draw.Canvas) {
		var path vg.Path
		addArrow(&path, c.Center(), vg.Point{X: 1}, c.Size().X)
		v.stroke(c, path)
	}}}
}

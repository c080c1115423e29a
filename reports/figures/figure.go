// Package figures draws plots as SVG, PDF or PNG.
//
// A [Figure] is a plain description: panels, each with two axes and a list of
// layers. Any numbers may be given. Points that are not finite, or not
// positive on a logarithmic axis, leave a gap; long series are thinned to what
// the eye can resolve; legends stand outside the data. In titles and labels,
// _ starts a subscript and ^ a superscript, as in "‖x_t − x̄‖^2".
package figures

import "image/color"

// A Figure is a grid of panels.
type Figure struct {
	Panels []Panel
	// Columns is the number of panels in a row of a file. Zero means up to
	// three, or two when there are four panels. A page sets as many in a row
	// as fit its width.
	Columns int
}

// Of returns the figure made of the given panels.
func Of(panels ...Panel) Figure { return Figure{Panels: panels} }

// A Panel is one pair of axes and what is drawn on them.
type Panel struct {
	Title string
	X, Y  Axis
	// Layers are drawn in order. Those with a label enter the legend, once for
	// each label.
	Layers []Layer
	// Square makes the data area a square, as suits a picture of the plane.
	Square bool
	// Strip makes the panel low and leaves out the y axis, as suits the lanes
	// of a few [Span] layers.
	Strip bool
}

// An Axis describes one direction of a panel.
type Axis struct {
	Label string
	// Log asks for a logarithmic axis. If no value is positive, the axis is
	// linear after all, so that a run of zeros can still be seen.
	Log bool
	// Min and Max fix the range when Min < Max. Otherwise it fits the data.
	Min, Max float64
}

// A Color is one of the Okabe-Ito palette, whose members readers with any
// common color blindness can tell apart, on white and on black.
type Color int

// The colors. Ink is the color of text: black in a file, and light on a dark page.
const (
	Blue Color = iota
	Orange
	Green
	Purple
	Sky
	Red
	Yellow
	Gray
	Ink
)

// Nth returns the color of the i-th of several series.
func Nth(i int) Color { return Color(i) % Gray }

var palette = [...]color.NRGBA{
	Blue:   {0x0a, 0x7c, 0xc4, 0xff}, // a little lighter than Okabe and Ito's, for dark pages
	Orange: {0xe6, 0x9f, 0x00, 0xff},
	Green:  {0x00, 0x9e, 0x73, 0xff},
	Purple: {0xcc, 0x79, 0xa7, 0xff},
	Sky:    {0x56, 0xb4, 0xe9, 0xff},
	Red:    {0xd5, 0x5e, 0x00, 0xff},
	Yellow: {0xd6, 0xc9, 0x2b, 0xff}, // darker, for white ones
	Gray:   {0x8a, 0x8f, 0x98, 0xff},
	Ink:    {0x1f, 0x23, 0x28, 0xff},
}

func (c Color) solid() color.NRGBA { return palette[c] }

func (c Color) faded(opacity float64) color.NRGBA {
	faded := palette[c]
	faded.A = uint8(255 * opacity)
	return faded
}

// A Layer is a [Line], [Points], [Rule], [Span], [Field] or [Map].
type Layer interface {
	// extent returns coordinates that the axes must cover.
	extent() (xs, ys []float64)
	draw(f frame)
	legend() []legendEntry
}

// Sample returns n evenly spaced points from lo to hi, and f at each.
func Sample(lo, hi float64, n int, f func(x float64) float64) (xs, ys []float64) {
	xs, ys = make([]float64, n), make([]float64, n)
	for i := range xs {
		xs[i] = lo + (hi-lo)*float64(i)/float64(max(n-1, 1))
		ys[i] = f(xs[i])
	}
	return xs, ys
}

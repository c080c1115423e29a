package figures

import (
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/loopcheck/loopcheck/internal/notation"
)

const (
	titleSize vg.Length = 11
	labelSize vg.Length = 10
	smallSize vg.Length = 9.5
)

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   Ink.solid(),
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: scriptHandler{plot.DefaultTextHandler},
	}
}

// fit returns label as one line no wider than width, cut short if need be.
func fit(label string, style text.Style, width vg.Length) string {
	const longest = 200 // more runes than any panel can show
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) { // XML has no way to write most of these
			return ' '
		}
		return r
	}, spellMissing.Replace(label)))
	label = string(runes)
	for n := min(len(runes), longest); n > 0 && style.Width(label) > width; n-- {
		label = string(runes[:n-1]) + "…"
	}
	return label
}

// spellMissing stands in for the symbols of this field that the font lacks.
var spellMissing = strings.NewReplacer("∇", "grad ", "⋆", "*", "∗", "*", "⟨", "‹", "⟩", "›", "𝔼", "E", "∈", "in")

const combiningBar = "\u0304"

// A scriptHandler sets one line of text with subscripts and superscripts.
type scriptHandler struct{ text.Handler }

// layOut calls place for each span of label, and returns the whole width.
func (h scriptHandler) layOut(label string, base font.Font, place func(font.Face, vg.Point, string)) vg.Length {
	var x vg.Length
	for _, span := range notation.Parse(label) {
		size, rise := base.Size, vg.Length(0)
		switch span.Level {
		case notation.Superscript:
			size, rise = 0.75*base.Size, 0.38*base.Size
		case notation.Subscript:
			size, rise = 0.75*base.Size, -0.2*base.Size
		case notation.Baseline:
		}
		face := h.Cache().Lookup(base, size)
		for i, piece := range strings.Split(span.Text, combiningBar) {
			if i > 0 { // only a browser would center the bar on its letter
				place(face, vg.Point{X: x - face.Width("x")/2 - face.Width("ˉ")/2, Y: rise}, "ˉ")
			}
			// SVG drops the spaces that a piece of text starts with.
			if trimmed := strings.TrimLeft(piece, " "); trimmed != "" {
				place(face, vg.Point{X: x + face.Width(piece[:len(piece)-len(trimmed)]), Y: rise}, trimmed)
			}
			x += face.Width(piece)
		}
	}
	return x
}

// Box implements [text.Handler].
func (h scriptHandler) Box(label string, base font.Font) (width, height, depth vg.Length) {
	extents := h.Extents(base)
	return h.layOut(label, base, func(font.Face, vg.Point, string) {}), extents.Ascent, extents.Descent
}

// Draw implements [text.Handler].
func (h scriptHandler) Draw(c vg.Canvas, label string, style text.Style, at vg.Point) {
	width, height, depth := h.Box(label, style.Font)
	if style.Rotation != 0 {
		c.Push()
		defer c.Pop()
		c.Translate(at)
		c.Rotate(style.Rotation)
		at = vg.Point{}
	}
	at.X += vg.Length(style.XAlign) * width
	at.Y += vg.Length(style.YAlign)*(height+depth) + style.Font.Size - height
	c.SetColor(style.Color)
	h.layOut(label, style.Font, func(face font.Face, offset vg.Point, piece string) {
		c.FillString(face, at.Add(offset), piece)
	})
}

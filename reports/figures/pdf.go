package figures

import (
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// A pdfCanvas makes gonum's PDF look like its other formats.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor keeps translucent colors from darkening: vgpdf takes Go's
// premultiplied channels for straight ones.
func (c pdfCanvas) SetColor(paint color.Color) {
	if straight, ok := paint.(color.NRGBA); ok {
		paint = color.RGBA(straight)
	}
	c.Canvas.SetColor(paint)
}

// Stroke breaks path at its sharp corners, where the mitered joins that vgpdf
// always uses would draw spikes that are not in the data.
func (c pdfCanvas) Stroke(path vg.Path) {
	var blunt vg.Path
	for i, part := range path {
		if i >= 2 && part.Type == vg.LineComp && path[i-1].Type == vg.LineComp {
			corner := path[i-1].Pos
			if corner.Sub(path[i-2].Pos).Dot(part.Pos.Sub(corner)) < 0 {
				blunt.Move(corner)
			}
		}
		blunt = append(blunt, part)
	}
	c.Canvas.Stroke(blunt)
}

// DrawImage draws picture the right way up, and translucent: vgpdf turns an
// image over, and drops the alpha of a palette.
func (c pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	direct := image.NewNRGBA(picture.Bounds())
	draw.Draw(direct, direct.Rect, picture, direct.Rect.Min, draw.Src)
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: box.Min.Y + box.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(box, direct)
}

// FillString draws text as outlines, as vgpdf's fonts have no Greek.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	var (
		buffer  sfnt.Buffer
		outline vg.Path
	)
	em := fixed.I(int(face.Face.UnitsPerEm()))
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(em)))
	}
	for _, r := range text {
		// The font is built in and sound; a rune that it lacks is glyph 0, a box.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		var pen vg.Point
		for _, s := range segments {
			end := place(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				outline.Move(end)
			case sfnt.SegmentOpLineTo:
				outline.Line(end)
			default: // TrueType has only quadratic curves, and PDF only cubic ones
				control := end
				end = place(s.Args[1])
				outline.CubeTo(pen.Add(control.Sub(pen).Scale(2.0/3)), end.Add(control.Sub(end).Scale(2.0/3)), end)
			}
			pen = end
		}
		at.X += face.Width(string(r))
	}
	if len(outline) > 0 {
		c.Fill(outline)
	}
}

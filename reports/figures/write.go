package figures

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PDF Format = "pdf"
	PNG Format = "png"
	CSV Format = "csv" // the plotted numbers, under the header plot,series,x,y
)

const dotsPerInch = 192

// Write draws the figure on a white ground, or lists its numbers.
func (f Figure) Write(w io.Writer, format Format) error {
	if len(f.Panels) == 0 {
		return errors.New("the figure has no panels")
	}
	rows := slices.Collect(slices.Chunk(f.Panels, f.columns()))
	width, height := panelWidth*vg.Length(len(rows[0])), vg.Length(0)
	for _, row := range rows {
		height += rowHeight(row)
	}

	var canvas vg.CanvasWriterTo
	switch format {
	case CSV:
		return f.writeCSV(w)
	case SVG:
		canvas = svgCanvas{vgsvg.New(width, height)}
	case PDF:
		canvas = pdfCanvas{vgpdf.New(width, height)}
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	default:
		return fmt.Errorf("unknown figure format %q: use svg, pdf, png or csv", format)
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for _, row := range rows {
		for i, panel := range row {
			left := vg.Length(i) * panelWidth
			panel.draw(draw.Crop(page, left, left+panelWidth-width, 0, 0))
		}
		page.Max.Y -= rowHeight(row)
	}
	_, err := canvas.WriteTo(w)
	return err
}

func (f Figure) columns() int {
	switch {
	case f.Columns > 0:
		return f.Columns
	case len(f.Panels) == 4:
		return 2
	}
	return 3
}

func rowHeight(row []Panel) (height vg.Length) {
	for _, panel := range row {
		height = max(height, panel.height())
	}
	return height
}

// InlineSVG returns the panel as an svg element for an HTML page. It has no
// ground, and its ink is the color of the text around it.
func (p Panel) InlineSVG() string {
	canvas := svgCanvas{vgsvg.New(panelWidth, p.height())}
	p.draw(draw.New(canvas))
	_, element, _ := strings.Cut(canvas.String(), "<svg")
	return followPage.Replace("<svg" + element)
}

var followPage = strings.NewReplacer(
	"fill:#1F2328", "fill:currentColor",
	"stroke:#1F2328", "stroke:currentColor",
)

// An svgCanvas mends gonum's SVG, which names a font that few readers have
// without a fallback, and calls its PNG images JPEG.
type svgCanvas struct{ *vgsvg.Canvas }

var mendSVG = strings.NewReplacer(
	"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;", "",
	"<svg ", `<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round" `,
	`href="data:image/jpg;`, `href="data:image/png;`,
)

func (c svgCanvas) String() string {
	var file bytes.Buffer
	_, _ = c.Canvas.WriteTo(&file) // a Buffer does not fail
	return mendSVG.Replace(file.String())
}

// WriteTo implements [io.WriterTo].
func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	n, err := io.WriteString(w, c.String())
	return int64(n), err
}

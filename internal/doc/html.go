package doc

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/loopcheck/loopcheck/reports/figures"
)

//go:embed page.html page.css
var pageFiles embed.FS

// WriteHTML writes the document as one page that needs no network and no
// JavaScript, fits a phone, and follows the reader's light or dark theme.
func (d Document) WriteHTML(w io.Writer) error {
	return pageTemplate().ExecuteTemplate(w, "page", d)
}

// nested is a block, or a list of them, and the level of its headings.
type nested[T any] struct {
	Of    T
	Level int
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	page := template.New("")
	return template.Must(page.Funcs(template.FuncMap{
		"render": func(block Block, level int) (template.HTML, error) {
			var b strings.Builder
			err := page.ExecuteTemplate(&b, block.template(), nested[Block]{block, level})
			return template.HTML(b.String()), err //nolint:gosec // the output of a template
		},
		"inside": func(blocks []Block, level int) nested[[]Block] { return nested[[]Block]{blocks, level + 1} },
		"text":   func(v any) string { return visible(fmt.Sprint(v)) },
		"math":   mathHTML,
		"prose":  proseHTML,
		"svg":    panelHTML,
		"anchor": anchorID,
		"cell":   Row.cell,
		"mark":   Status.Mark,
		"class":  func(s Status) string { return statusStyles[s].class },
		"kind":   func(k Kind) string { return [...]string{"words", "numbers", "names", "formula"}[k] },
		"legend": Table.legend,
		"layout": tableLayout,
		"draw":   func(f Figure) []figures.Panel { return f.Draw().Panels },
	}).ParseFS(pageFiles, "page.html", "page.css"))
})

func mathHTML(text string) template.HTML {
	return template.HTML(withScripts(visible(text), italicize)) //nolint:gosec // italicize escapes
}

func proseHTML(text Prose) template.HTML {
	return template.HTML(withScripts(visible(string(text)), template.HTMLEscapeString)) //nolint:gosec // escaped
}

func panelHTML(p figures.Panel) template.HTML {
	return template.HTML(p.InlineSVG()) //nolint:gosec // the SVG writer escapes labels
}

// anchorID spells any name in characters that an id and a URL take unchanged,
// keeping distinct names distinct.
func anchorID(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "_%02x", c)
		}
	}
	return b.String()
}

// tableLayout returns the class of a table, by the characters that a row needs:
// "narrow" fits a phone; "wide" fits a laptop, and becomes cards on a phone;
// "wide crowded" fits only if names and numbers are broken.
func tableLayout(t Table) string {
	const phone, laptop = 36, 104
	width := 0
	for c, column := range t.Columns {
		widest := 0
		for _, row := range t.Rows {
			widest = max(widest, screen.StringWidth(row.cell(c)))
		}
		if column.Kind == Words || column.Kind == Formula {
			widest = min(widest, 16) // longer text wraps
		}
		width += max(widest, min(len(column.Title), 9)) + 2
	}
	switch {
	case width <= phone:
		return "narrow"
	case width <= laptop:
		return "wide"
	}
	return "wide crowded"
}

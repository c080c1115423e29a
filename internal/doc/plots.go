package doc

import (
	"cmp"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// A Plot is one panel of a document's figures, fit to stand alone in a file.
type Plot struct {
	// Name is unique in the document and safe as a file name.
	Name   string
	Figure figures.Figure
}

// Plots draws all that the page plots. Each is named by the anchor of the
// section that holds it, if there is one, and by what it shows.
func (d Document) Plots() (plots []Plot) {
	taken := map[string]bool{}
	var walk func(anchor string, blocks []Block)
	walk = func(anchor string, blocks []Block) {
		for _, block := range blocks {
			switch b := block.(type) {
			case Section:
				walk(cmp.Or(b.Anchor, anchor), b.Blocks)
			case Detail:
				walk(anchor, b)
			case Beside:
				walk(anchor, b)
			case Figure:
				for _, panel := range b.Draw().Panels {
					stem := cmp.Or(text.Slug(anchor+" "+panel.Name()), "plot")
					name := stem
					for n := 2; taken[name]; n++ {
						name = fmt.Sprint(stem, "-", n)
					}
					taken[name] = true
					plots = append(plots, Plot{name, figures.Of(panel)})
				}
			}
		}
	}
	walk("", d.Attention)
	walk("", d.Blocks)
	return plots
}

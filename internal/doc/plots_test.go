package doc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func TestPlotsHaveDistinctSafeNames(t *testing.T) {
	figure := doc.Figure{Draw: func() figures.Figure {
		return figures.Of(figures.Panel{Title: "../Gap"}, figures.Panel{Y: figures.Axis{Label: "gap"}}, figures.Panel{Title: "ρ"})
	}}
	d := doc.Document{Blocks: []doc.Block{figure, doc.Brief{figure}, doc.Detail{doc.Section{Anchor: "a/b", Blocks: []doc.Block{doc.Beside{figure}}}}}}
	var names []string
	for _, plot := range d.Plots() {
		names = append(names, plot.Name)
	}
	assert.Equal(t, []string{"gap", "gap-2", "plot", "a-b-gap", "a-b-gap-2", "a-b"}, names)
}

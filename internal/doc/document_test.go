package doc_test

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/stretchr/testify/assert"

	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/doc/doctest"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func everyBlock() doc.Document {
	table := doc.Table{Columns: []doc.Column{
		{Title: "claim", Kind: doc.Names},
		{Title: "worst ratio", Kind: doc.Numbers},
		{Title: "bound", Kind: doc.Formula},
		{Title: "source", Detail: true},
		{Title: "why"},
	}}
	table.Rows = []doc.Row{{Status: doc.Good, Link: "a/b", Cells: []string{"a/b", "0.5", "ρ^t d_0", "the talk", "short"}}}
	table.Add(doc.Bad, "收入", "12.25", "x̄", "", strings.Repeat("a reason that goes on ", 6))
	table.Add(doc.Plain, "bare")
	return doc.Document{
		Title:   "Every block",
		Verdict: doc.Verdict{Status: doc.Bad, Text: "One claim is violated."},
		Blocks: []doc.Block{
			doc.Paragraph(strings.Repeat("Running text wraps at spaces. ", 5)),
			doc.Facts{{"seed", "7"}, {"instance", "α = 1\nL = 2"}},
			table,
			doc.Table{Columns: table.Columns},
			doc.Section{Title: "Outer", Blocks: []doc.Block{
				doc.Section{Title: "Inner", Status: doc.Noted, Summary: "in a few words", Anchor: "a/b", Folded: true, Blocks: []doc.Block{
					doc.Math{Label: "As printed", Given: []string{"ρ < 1", "η ≤ 1/L"}, Text: "‖x_{t+1} − x̄‖ ≤ e^(−c_2 t), for a convex loss\ngamma_beta < 1"},
					doc.Command{"loopcheck", "replay", "out/it's here.json"},
					doc.Code("[claim]\n  id = 1\n"),
				}},
				doc.Verdict{Status: doc.Warning, Text: "A verdict within."},
			}},
			doc.Section{Title: "Only on the page", Blocks: []doc.Block{
				doc.Detail{doc.Paragraph("At length.")},
				doc.Figure{Caption: "A caption.", Draw: func() figures.Figure {
					return figures.Of(figures.Panel{X: figures.Axis{Label: "t"}, Y: figures.Axis{Label: "distance"}})
				}},
			}},
			doc.Brief{doc.Paragraph("In brief.")},
			doc.Note("Small print."),
		},
	}
}

func TestWriters(t *testing.T) {
	d := everyBlock()
	doctest.Golden(t, "blocks.txt", doctest.Text(t, d, doc.TextOptions{}))
	doctest.Golden(t, "blocks.md", doctest.Markdown(t, d))
	doctest.Golden(t, "blocks.html", doctest.Outline(t, d))
}

func TestTextFitsTheTerminal(t *testing.T) {
	for width, limit := range map[int]int{0: 100, 60: 60, 80: 80, 300: 100} {
		for line := range strings.Lines(doctest.Text(t, everyBlock(), doc.TextOptions{Width: width})) {
			assert.LessOrEqual(t, runewidth.StringWidth(line), limit, line)
		}
	}
}

func TestLongNamesKeepTheirColumnsAligned(t *testing.T) {
	table := doc.Table{Columns: []doc.Column{{Title: "name", Kind: doc.Names}, {Title: "n", Kind: doc.Numbers}}}
	table.Add(doc.Plain, strings.Repeat("a", 99), "1")
	table.Add(doc.Plain, strings.Repeat("b", 110), "2")
	for line := range strings.Lines(doctest.Text(t, doc.Document{Blocks: []doc.Block{table}}, doc.TextOptions{})) {
		assert.Len(t, line, 110+len("  n\n"))
	}
}

func TestOnlyVariablesAreItalic(t *testing.T) {
	page := doctest.HTML(t, doc.Document{Blocks: []doc.Block{doc.Math{Text: "s < Theorem 1's bound, for a convex ρ"}}})
	assert.Contains(t, page, "<var>s</var> &lt; Theorem 1&#39;s bound, for a convex <var>ρ</var>")
}

func TestColorChangesNothingElse(t *testing.T) {
	colored := doctest.Text(t, everyBlock(), doc.TextOptions{Color: true})
	assert.Contains(t, colored, "\x1b[1;31m✗")
	assert.Equal(t, doctest.Text(t, everyBlock(), doc.TextOptions{}), regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, ""))
}

func TestOnlyThePageDrawsFigures(t *testing.T) {
	drawn := 0
	d := doc.Document{Blocks: []doc.Block{doc.Figure{Draw: func() figures.Figure { drawn++; return figures.Figure{} }}}}
	doctest.Text(t, d, doc.TextOptions{})
	doctest.Markdown(t, d)
	assert.Zero(t, drawn)
	doctest.HTML(t, d)
	assert.Equal(t, 1, drawn)
}

// filledWith returns a document that has text in each place that takes any,
// and the number of places that all three forms show.
func filledWith(text string) (d doc.Document, places int) {
	table := doc.Table{Columns: []doc.Column{{Title: text}, {Kind: doc.Names}, {Kind: doc.Numbers}, {Kind: doc.Formula}}}
	table.Rows = []doc.Row{{Link: text, Cells: []string{text, text, text, text}}}
	return doc.Document{Title: text, Verdict: doc.Verdict{Status: doc.Good, Text: text}, Blocks: []doc.Block{
		doc.Section{Title: text, Summary: text, Anchor: text, Blocks: []doc.Block{
			doc.Paragraph(text), doc.Note(text), doc.Facts{{text, text}}, doc.Math{Label: text, Given: []string{text}, Text: text}, table, doc.Beside{doc.Prose(text)},
		}},
	}}, 17
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `<script>]]>|=1+1"*[a](b)`
	d, places := filledWith(hostile)
	assert.Equal(t, places, strings.Count(doctest.Text(t, d, doc.TextOptions{}), hostile))

	page := doctest.HTML(t, d)
	assert.NotContains(t, page, "<script")
	assert.Equal(t, places+1, strings.Count(doctest.Reading(page), hostile), "the title stands twice")

	assert.Equal(t, places, strings.Count(doctest.Markdown(t, d), `&lt;script&gt;\]\]&gt;\|=1+1"\*\[a\](b)`))
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const hostile = "a\x1b[2J\rb\u202e\u009b\x00\xff"
	d, _ := filledWith(hostile)
	d.Add(doc.Command{hostile}, doc.Code(hostile))
	for _, output := range []string{doctest.Text(t, d, doc.TextOptions{}), doctest.Markdown(t, d), doctest.HTML(t, d)} {
		assert.False(t, strings.ContainsAny(output, "\x1b\r\u202e\u009b\x00"))
		assert.Contains(t, output, `\x1b`)
		assert.Equal(t, strings.ToValidUTF8(output, ""), output)
	}
}

func TestMarkdownStartsNoBlockOfItsOwn(t *testing.T) {
	for text, want := range map[string]string{
		"# heading":          `\# heading`,
		"- item":             `\- item`,
		"12. item":           `12\. item`,
		"---":                `\---`,
		"    code":           "code",
		"a\n\n# b":           `a  \# b`,
		"-1.5":               "-1.5",
		"0.25":               "0.25",
		"http://example.com": `http\://example.com`,
	} {
		assert.Equal(t, want+"\n", doctest.Markdown(t, doc.Document{Blocks: []doc.Block{doc.Paragraph(text)}}))
	}
	assert.Equal(t, "``````text\n```\n``````\n", doctest.Markdown(t, doc.Document{Blocks: []doc.Block{doc.Code("```")}}))
}

func TestCommandQuoting(t *testing.T) {
	assert.Equal(t, `loopcheck --seed=1 out/θ.json '' 'a b' '$(x);*' 'it'\''s' '=1+1'`,
		doc.Command{"loopcheck", "--seed=1", "out/θ.json", "", "a b", "$(x);*", "it's", "=1+1"}.String())
}

func TestNumberFormats(t *testing.T) {
	for want, got := range map[string]string{
		"0.333333":       doc.Number(1.0 / 3),
		"1.5e-7":         doc.Number(1.5e-7),
		"1e100":          doc.Number(1e100),
		"1.2e4":          doc.Digits(12345.0, 2),
		"0":              doc.Number(math.Copysign(0, -1)),
		"2":              doc.Vector([]float64{2}),
		"(–, ∞, -∞)":     doc.Vector([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}),
		"-123,456":       doc.Count(-123456),
		"1 claim":        doc.Plural(1, "claim"),
		"1,000,000 runs": doc.Plural(1e6, "run"),
	} {
		assert.Equal(t, want, got)
	}
}

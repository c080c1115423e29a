package reports

import (
	"flag"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/reports/figures"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

// assertGolden compares got with the file of that name under testdata.
func assertGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *updateGolden {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got, "if the change is intended, run: go test ./reports -update")
}

func textOf(t *testing.T, d Document, options TextOptions) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteText(&b, options))
	return b.String()
}

func markdownOf(t *testing.T, d Document) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteMarkdown(&b))
	return b.String()
}

func htmlOf(t *testing.T, d Document) string {
	t.Helper()
	var b strings.Builder
	require.NoError(t, d.WriteHTML(&b))
	return b.String()
}

var (
	styleAndPlots = regexp.MustCompile(`(?s)<style>.*?</style>|<svg .*?</svg>\n`)
	htmlTag       = regexp.MustCompile(`<[^>]*>`)
)

// outlineOf returns the page without its styles and plots.
func outlineOf(t *testing.T, d Document) string {
	t.Helper()
	return styleAndPlots.ReplaceAllString(htmlOf(t, d), "…")
}

// readingOf returns the text that a browser would show of a page.
func readingOf(page string) string { return html.UnescapeString(htmlTag.ReplaceAllString(page, "")) }

func everyBlock() Document {
	table := Table{Columns: []Column{
		{Title: "claim", Kind: Names},
		{Title: "worst ratio", Kind: Numbers},
		{Title: "bound", Kind: Formula},
		{Title: "source", Detail: true},
		{Title: "why"},
	}}
	table.Rows = []Row{{Status: Good, Link: "a/b", Cells: []string{"a/b", "0.5", "ρ^t d_0", "the talk", "short"}}}
	table.Add(Bad, "收入", "12.25", "x̄", "", strings.Repeat("a reason that goes on ", 6))
	table.Add(Plain, "bare")
	return Document{
		Title:   "Every block",
		Verdict: Verdict{Bad, "One claim is violated."},
		Blocks: []Block{
			Paragraph(strings.Repeat("Running text wraps at spaces. ", 5)),
			Facts{{"seed", "7"}, {"instance", "α = 1\nL = 2"}},
			table,
			Table{Columns: table.Columns},
			Section{Title: "Outer", Blocks: []Block{
				Section{Title: "Inner", Status: Noted, Summary: "in a few words", Anchor: "a/b", Folded: true, Blocks: []Block{
					Math{Label: "As printed", Given: []string{"ρ < 1", "η ≤ 1/L"}, Text: "‖x_{t+1} − x̄‖ ≤ e^(−c_2 t), for a convex loss\ngamma_beta < 1"},
					Command{"loopcheck", "replay", "out/it's here.json"},
					Code("[claim]\n  id = 1\n"),
				}},
				Verdict{Warning, "A verdict within."},
			}},
			Section{Title: "Only on the page", Blocks: []Block{
				Detail{Paragraph("At length.")},
				Figure{Caption: "A caption.", Draw: func() figures.Figure {
					return figures.Of(figures.Panel{X: figures.Axis{Label: "t"}, Y: figures.Axis{Label: "distance"}})
				}},
			}},
			Brief{Paragraph("In brief.")},
			Note("Small print."),
		},
	}
}

func TestWriters(t *testing.T) {
	d := everyBlock()
	assertGolden(t, "blocks.txt", textOf(t, d, TextOptions{}))
	assertGolden(t, "blocks.md", markdownOf(t, d))
	assertGolden(t, "blocks.html", outlineOf(t, d))
}

func TestTextFitsTheTerminal(t *testing.T) {
	for width, limit := range map[int]int{0: 100, 60: 60, 80: 80, 300: 100} {
		for line := range strings.Lines(textOf(t, everyBlock(), TextOptions{Width: width})) {
			assert.LessOrEqual(t, screen.StringWidth(line), limit, line)
		}
	}
}

func TestLongNamesKeepTheirColumnsAligned(t *testing.T) {
	table := Table{Columns: []Column{{Title: "name", Kind: Names}, {Title: "n", Kind: Numbers}}}
	table.Add(Plain, strings.Repeat("a", 99), "1")
	table.Add(Plain, strings.Repeat("b", 110), "2")
	for line := range strings.Lines(textOf(t, Document{Blocks: []Block{table}}, TextOptions{})) {
		assert.Len(t, line, 110+len("  n\n"))
	}
}

func TestOnlyVariablesAreItalic(t *testing.T) {
	assert.Equal(t, "<var>s</var> &lt; Theorem 1&#39;s bound, for a convex <var>ρ</var>", italicize("s < Theorem 1's bound, for a convex ρ"))
}

func TestColorChangesNothingElse(t *testing.T) {
	colored := textOf(t, everyBlock(), TextOptions{Color: true})
	assert.Contains(t, colored, "\x1b[1;31m✗")
	assert.Equal(t, textOf(t, everyBlock(), TextOptions{}), regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, ""))
}

func TestOnlyThePageDrawsFigures(t *testing.T) {
	drawn := 0
	d := Document{Blocks: []Block{Figure{Draw: func() figures.Figure { drawn++; return figures.Figure{} }}}}
	textOf(t, d, TextOptions{})
	markdownOf(t, d)
	assert.Zero(t, drawn)
	htmlOf(t, d)
	assert.Equal(t, 1, drawn)
}

// filledWith returns a document that has text in each place that takes any,
// and the number of places that all three forms show.
func filledWith(text string) (d Document, places int) {
	table := Table{Columns: []Column{{Title: text}, {Kind: Names}, {Kind: Numbers}, {Kind: Formula}}}
	table.Rows = []Row{{Link: text, Cells: []string{text, text, text, text}}}
	return Document{Title: text, Verdict: Verdict{Good, text}, Blocks: []Block{
		Section{Title: text, Summary: text, Anchor: text, Blocks: []Block{
			Paragraph(text), Note(text), Facts{{text, text}}, Math{text, []string{text}, text}, table, Beside{Prose(text)},
		}},
	}}, 17
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `<script>]]>|=1+1"*[a](b)`
	d, places := filledWith(hostile)
	assert.Equal(t, places, strings.Count(textOf(t, d, TextOptions{}), hostile))

	page := htmlOf(t, d)
	assert.NotContains(t, page, "<script")
	assert.Equal(t, places+1, strings.Count(readingOf(page), hostile), "the title stands twice")

	assert.Equal(t, places, strings.Count(markdownOf(t, d), `&lt;script&gt;\]\]&gt;\|=1+1"\*\[a\](b)`))
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const hostile = "a\x1b[2J\rb\u202e\u009b\x00\xff"
	d, _ := filledWith(hostile)
	d.Add(Command{hostile}, Code(hostile))
	for _, output := range []string{textOf(t, d, TextOptions{}), markdownOf(t, d), htmlOf(t, d)} {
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
		assert.Equal(t, want, escapeMarkdown(text))
	}
	assert.Equal(t, "``````text\n```\n``````\n", markdownOf(t, Document{Blocks: []Block{Code("```")}}))
}

func TestCommandQuoting(t *testing.T) {
	assert.Equal(t, `loopcheck --seed=1 out/θ.json '' 'a b' '$(x);*' 'it'\''s' '=1+1'`,
		Command{"loopcheck", "--seed=1", "out/θ.json", "", "a b", "$(x);*", "it's", "=1+1"}.String())
}

func TestNumberFormats(t *testing.T) {
	for want, got := range map[string]string{
		"0.333333":       Number(1.0 / 3),
		"1.5e-7":         Number(1.5e-7),
		"1e100":          Number(1e100),
		"1.2e4":          Digits(12345.0, 2),
		"0":              Number(math.Copysign(0, -1)),
		"2":              Vector([]float64{2}),
		"(–, ∞, -∞)":     Vector([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}),
		"-123,456":       Count(-123456),
		"1 claim":        Plural(1, "claim"),
		"1,000,000 runs": Plural(1e6, "run"),
	} {
		assert.Equal(t, want, got)
	}
}

package doc

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// TextOptions describe the terminal that text is written for.
type TextOptions struct {
	// Color allows ANSI colors.
	Color bool
	// Width is the number of columns, at most and by default 100. Commands and
	// code are never broken, so that they can be copied, and nor by default is the verdict.
	Width int
}

const (
	minWidth, maxWidth = 40, 100

	bold, dim = "1", "2" // ANSI styles
)

// WriteText writes the document as aligned plain text.
func (d Document) WriteText(w io.Writer, options TextOptions) error {
	t := terminal{color: options.Color, width: maxWidth}
	if options.Width > 0 {
		t.width = min(max(options.Width, minWidth), maxWidth)
	}
	t.paragraph(oneLine(d.Title), bold)
	t.blocks(d.Blocks)
	t.blocks(d.Attention)
	t.blocks([]Block{d.Files})
	if options.Width == 0 {
		t.width = math.MaxInt32 // a script reads the verdict from the last line
	}
	t.verdict(d.Verdict)
	_, err := io.WriteString(w, t.out.String())
	return err
}

type terminal struct {
	out    strings.Builder
	color  bool
	width  int
	indent int
	// separate is whether a blank line must precede the next block.
	separate bool
}

func (t *terminal) blocks(blocks []Block) {
	for _, block := range blocks {
		switch b := block.(type) {
		case Verdict:
			t.verdict(b)
		case Section:
			t.section(b)
		case Brief:
			t.blocks(b)
		case Beside:
			t.blocks(b)
		case Prose:
			t.paragraph(visible(string(b)), "")
		case Paragraph:
			t.paragraph(visible(string(b)), "")
		case Note:
			t.paragraph(visible(string(b)), dim)
		case Facts:
			t.facts(b)
		case Math:
			t.math(b)
		case Command:
			t.write([]string{"  " + t.styled(oneLine(b.String()), bold)})
		case Code:
			t.write(prefixed("  ", "  ", strings.Split(strings.TrimRight(visible(string(b)), "\n"), "\n")))
		case Table:
			t.table(b)
		}
	}
}

// write writes the lines of one block.
func (t *terminal) write(lines []string) {
	if len(lines) == 0 {
		return
	}
	if t.separate {
		t.out.WriteByte('\n')
	}
	for _, line := range lines {
		t.out.WriteString(strings.TrimRight(strings.Repeat(" ", t.indent)+line, " "))
		t.out.WriteByte('\n')
	}
	t.separate = true
}

func (t *terminal) room() int { return t.width - t.indent }

func (t *terminal) styled(text, style string) string {
	if !t.color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (t *terminal) paragraph(text, style string) {
	lines := wrap(text, t.room())
	for i, line := range lines {
		lines[i] = t.styled(line, style)
	}
	t.write(lines)
}

func (t *terminal) verdict(v Verdict) {
	if v.Text != "" {
		t.paragraph(v.Status.marked(oneLine(v.Text)), statusStyles[v.Status].ansi)
	}
}

func (t *terminal) section(s Section) {
	if len(s.Blocks) > 0 && !showsInText(s.Blocks) {
		return
	}
	title := s.Title
	if s.Summary != "" {
		title += ": " + s.Summary
	}
	style := bold
	if s.Status != Plain {
		style = statusStyles[s.Status].ansi
	}
	t.paragraph(s.Status.marked(oneLine(title)), style)
	t.indent, t.separate = t.indent+2, false
	t.blocks(s.Blocks)
	t.indent, t.separate = t.indent-2, true
}

// showsInText reports whether the terminal and Markdown show any of blocks.
func showsInText(blocks []Block) bool {
	return slices.ContainsFunc(blocks, func(block Block) bool {
		switch b := block.(type) {
		case Detail, Figure:
			return false
		case Section:
			return len(b.Blocks) == 0 || showsInText(b.Blocks)
		}
		return true
	})
}

func (t *terminal) facts(facts Facts) {
	if len(facts) == 0 {
		return
	}
	rows := make([][]string, len(facts))
	for i, fact := range facts {
		rows[i] = []string{oneLine(fact.Name), visible(fact.Value)}
	}
	columns := []Column{{Kind: Names}, {}}
	widths := fitColumns(columns, rows, t.room())
	var lines []string
	for _, row := range rows {
		lines = append(lines, t.row(columns, widths, row, dim, "")...)
	}
	t.write(lines)
}

func (t *terminal) math(m Math) {
	var lines []string
	if m.Label != "" {
		lines = append(lines, t.styled(oneLine(m.Label)+":", dim))
	}
	lead := "  "
	if len(m.Given) > 0 {
		lead = "  then  "
		given := wrap(visible(strings.Join(m.Given, "\n")), t.room()-len(lead))
		lines = append(lines, prefixed("  if    ", "        ", given)...)
	}
	t.write(append(lines, prefixed(lead, strings.Repeat(" ", len(lead)), wrap(visible(m.Text), t.room()-len(lead)))...))
}

// prefixed puts first before the first of lines, and rest before the others.
func prefixed(first, rest string, lines []string) []string {
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
}

// screen measures text the same way in every locale.
var screen = &runewidth.Condition{StrictEmojiNeutral: true}

// wrap breaks text at spaces into lines of at most width columns. A longer
// word, such as a path, is left whole so that it can be copied.
func wrap(text string, width int) (lines []string) {
	for paragraph := range strings.Lines(text) {
		paragraph = strings.TrimSuffix(paragraph, "\n")
		start, end, used := 0, 0, 0
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if word != " " && used > 0 && used+screen.StringWidth(strings.TrimSuffix(word, " ")) > width {
				lines = append(lines, strings.TrimRight(paragraph[start:end], " "))
				start, used = end, 0
			}
			end, used = end+len(word), used+screen.StringWidth(word)
		}
		lines = append(lines, strings.TrimRight(paragraph[start:], " "))
	}
	return lines
}

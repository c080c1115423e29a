package doc

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// WriteMarkdown writes the document as GitHub-flavored Markdown.
func (d Document) WriteMarkdown(w io.Writer) error {
	var m markdown
	if d.Title != "" {
		m.add("# " + escapeMarkdown(d.Title))
	}
	m.blocks(slices.Concat([]Block{d.Verdict}, d.Attention, d.Blocks), 2)
	_, err := io.WriteString(w, strings.Join(m.parts, "\n\n")+"\n")
	return err
}

type markdown struct{ parts []string }

func (m *markdown) add(lines ...string) {
	if text := strings.Join(lines, "\n"); text != "" {
		m.parts = append(m.parts, text)
	}
}

func (m *markdown) blocks(blocks []Block, level int) {
	for _, block := range blocks {
		switch b := block.(type) {
		case Verdict:
			if b.Text != "" {
				m.add("**" + b.Status.marked(escapeMarkdown(b.Text)) + "**")
			}
		case Section:
			m.section(b, level)
		case Brief:
			m.blocks(b, level)
		case Beside:
			m.blocks(b, level)
		case Prose:
			m.add(markdownMath(strings.TrimSpace(string(b))))
		case Paragraph:
			m.add(escapeMarkdown(string(b)))
		case Note:
			m.add(escapeMarkdown(string(b)))
		case Facts:
			lines := make([]string, len(b))
			for i, fact := range b {
				lines[i] = fmt.Sprintf("- **%s:** %s", escapeMarkdown(fact.Name), escapeMarkdown(fact.Value))
			}
			m.add(lines...)
		case Math:
			m.math(b)
		case Command:
			m.fenced("sh", oneLine(b.String()))
		case Code:
			m.fenced("text", strings.TrimRight(visible(string(b)), "\n"))
		case Table:
			m.table(b)
		}
	}
}

func (m *markdown) section(s Section, level int) {
	if len(s.Blocks) > 0 && !showsInText(s.Blocks) {
		return
	}
	m.add(strings.Repeat("#", min(level, 6)) + " " + s.Status.marked(escapeMarkdown(s.Title)))
	m.add(escapeMarkdown(s.Summary))
	m.blocks(s.Blocks, level+1)
}

func (m *markdown) math(b Math) {
	formula := markdownMath
	if b.Typed {
		formula = escapeMarkdown
	}
	var lines []string
	if b.Label != "" {
		lines = append(lines, "**"+escapeMarkdown(b.Label)+"**")
	}
	if len(b.Given) > 0 {
		lines = append(lines, "*If* "+formula(strings.Join(b.Given, "; "))+", *then*")
	}
	for line := range strings.Lines(b.Text) {
		lines = append(lines, formula(strings.TrimSpace(line)))
	}
	m.add("> " + strings.Join(lines, "\\\n> "))
}

func (m *markdown) fenced(language, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	m.add(fence+language, text, fence)
}

var plainName = regexp.MustCompile(`^[\w./=:+-]+$`)

func (m *markdown) table(t Table) {
	shown := t.brief()
	if len(t.Rows) == 0 || len(shown) == 0 {
		return
	}
	line := func(cell func(c int) string) string {
		cells := make([]string, len(shown))
		for i, c := range shown {
			cells[i] = cell(c)
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{
		line(func(c int) string { return escapeMarkdown(t.Columns[c].Title) }),
		line(func(c int) string {
			if t.Columns[c].Kind == Numbers {
				return "--:"
			}
			return "---"
		}),
	}
	for _, row := range t.Rows {
		lines = append(lines, line(func(c int) string {
			text := markdownCell(t.Columns[c].Kind, row.cell(c))
			if c == shown[0] {
				return row.Status.marked(text)
			}
			return text
		}))
	}
	m.add(lines...)
}

func markdownCell(kind Kind, text string) string {
	switch {
	case kind == Formula:
		return markdownMath(text)
	case kind == Names && plainName.MatchString(text):
		return "`" + text + "`"
	}
	return escapeMarkdown(text)
}

var (
	markdownInline = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`, "://", `\://`, "www.", `www\.`,
	)
	// markdownOpener matches the start of a list or a rule.
	markdownOpener = regexp.MustCompile(`^(?:([0-9]+)([.)](?: |$))|([-+](?: |--|$)))`)
)

// escapeMarkdown returns one line of Markdown that renders as text.
func escapeMarkdown(text string) string {
	return escapeOpener(markdownInline.Replace(strings.TrimSpace(oneLine(text))))
}

func escapeOpener(line string) string { return markdownOpener.ReplaceAllString(line, `$1\$2$3`) }

func markdownMath(text string) string {
	return escapeOpener(withScripts(oneLine(text), markdownInline.Replace))
}

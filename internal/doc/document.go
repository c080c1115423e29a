// Package doc is the model of a report, and writes it as terminal text, as
// Markdown and as a self-contained HTML page.
//
// All strings in a [Document] are plain text: the writers escape them, so
// whatever users named their claims, files and columns stays text.
package doc

import (
	"regexp"
	"strings"

	"github.com/loopcheck/loopcheck/reports/figures"
)

// A Document is a report, independent of its form.
type Document struct {
	Title string
	// Verdict says in a line what the report comes to. It heads a page, and
	// ends the terminal text, where the last line is the one in view.
	Verdict Verdict
	// Attention holds what the verdict rests on, and stands next to it in each form.
	Attention []Block
	Blocks    []Block

	// MadeBy says, on the page, which program wrote it and from which inputs.
	MadeBy Facts
	// Files says, in the terminal, where the report was stored.
	Files Note
}

// Add appends blocks to the document.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// A Status says how a reader should take a result. It is shown as a mark and a
// color, never as a color alone.
type Status int

// The statuses.
const (
	Plain   Status = iota // no judgment
	Good                  // as it should be
	Noted                 // as expected, but worth knowing
	Warning               // no verdict
	Bad                   // a finding
)

var statusStyles = [...]struct{ class, mark, ansi, meaning string }{
	Plain:   {"plain", "", "", ""},
	Good:    {"good", "✓", "32", "as it should be"},
	Noted:   {"noted", "•", "36", "worth knowing"},
	Warning: {"warning", "?", "33", "undecided"},
	Bad:     {"bad", "✗", "1;31", "a finding"},
}

// Mark returns the sign that stands for s.
func (s Status) Mark() string { return statusStyles[s].mark }

// marked returns text after the mark of s.
func (s Status) marked(text string) string {
	if s == Plain {
		return text
	}
	return s.Mark() + " " + text
}

// A Block is a part of a document: one of the types below.
type Block interface {
	// template names the block's HTML template.
	template() string
}

// A Verdict is a sentence with a status. As a block, it stands out from the
// text around it.
type Verdict struct {
	Status Status
	Text   string
}

// A Section is a titled group of blocks. Sections may nest.
type Section struct {
	Title  string
	Status Status
	// Anchor, if set, is the name by which a [Row] links here.
	Anchor string
	// Summary is a few words that follow the title.
	Summary string
	// Folded makes a page show only the title and summary until it is opened.
	Folded bool
	Blocks []Block
}

// Add appends blocks to the section.
func (s *Section) Add(blocks ...Block) { s.Blocks = append(s.Blocks, blocks...) }

// Detail holds blocks that only the HTML page shows.
type Detail []Block

// Brief holds blocks that only the terminal and Markdown show, in place of a
// [Detail] that says more.
type Brief []Block

// Beside holds blocks that a wide page sets side by side.
type Beside []Block

// A Paragraph is running text.
type Paragraph string

// Prose is a paragraph with scripts, as in [Math].
type Prose string

// A Note is a paragraph in small print.
type Note string

// Facts are named values, one to a line.
type Facts []Fact

// A Fact is a named value.
type Fact = struct{ Name, Value string }

// Math is a statement in Unicode mathematics, in which _ starts a subscript
// and ^ a superscript: "‖x_{t+1} − x̄‖ ≤ ρ^t d_0". Line breaks are kept.
type Math struct {
	// Label, if set, says what the statement is, such as "As printed".
	Label string
	// Given lists the hypotheses under which Text holds.
	Given []string
	Text  string
	// Typed shows the formulas character for character, so that they paste back.
	Typed bool
}

// A Command is a program and its arguments, shown ready to paste into a shell.
type Command []string

var shellWord = regexp.MustCompile(`^[\pL\pN_@%+:,./-][\pL\pN_@%+=:,./-]*$`)

// String returns the command line, quoted for a POSIX shell.
func (c Command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		if !shellWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// Code is text whose lines and spacing are kept.
type Code string

// A Figure is a plot with a caption. Only the HTML page shows it.
type Figure struct {
	Caption string
	// Draw is called when, and only if, the page is written.
	Draw func() figures.Figure
}

func (Verdict) template() string   { return "verdict" }
func (Section) template() string   { return "section" }
func (Detail) template() string    { return "blocks" }
func (Brief) template() string     { return "nothing" }
func (Beside) template() string    { return "beside" }
func (Prose) template() string     { return "prose" }
func (Paragraph) template() string { return "paragraph" }
func (Note) template() string      { return "note" }
func (Facts) template() string     { return "facts" }
func (Math) template() string      { return "math" }
func (Command) template() string   { return "command" }
func (Code) template() string      { return "code" }
func (Table) template() string     { return "table" }
func (Figure) template() string    { return "figure" }

// Package table reads named columns from a delimited text file, as people and
// spreadsheets save it.
//
// The caller says which columns it wants, and that settles most of what is
// otherwise guesswork: the header is the first row that names them, and the
// separator is the one under which it does. What stays ambiguous is an error.
package table

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/internal/text"
)

// Limits on a table.
const (
	maxBytes     = 512 * text.MiB
	maxLineBytes = text.MiB
	maxColumns   = 10_000
	maxCells     = 100_000_000 // in the wanted columns
)

// A Want asks for one column. If every required name is a whole number, the
// names are positions, counted from 1, and the file needs no header.
type Want struct {
	Name     string
	Aliases  []string // other names, tried in order
	Text     bool     // labels rather than numbers
	Optional bool
	Precise  bool // its digits count toward the table's Precision
	Units    bool // its cells may all be percentages, sums in one currency, or truth values
	Words    bool // its cells may instead all be text, which makes it a Text column
}

// A NoColumnError reports that the header lacks a required column.
type NoColumnError struct {
	Path   string
	Line   int
	Name   string
	Header string // the row that looks most like one

	hint string
}

func (e *NoColumnError) Error() string {
	return fmt.Sprintf("%s:%d: no column is named %q%s", e.Path, e.Line, e.Name, e.hint)
}

// A Column holds one value per row. A missing cell is NaN.
type Column struct {
	Name   string    // the name or alias that found it
	Values []float64 // for a text column, indices into Levels
	Levels []string  // the distinct cells of a text column, in order of appearance
}

// A Table holds the wanted columns of a file.
type Table struct {
	Columns   []*Column // one for each Want; nil for an optional one that is absent
	Precision Precision
	// Appended is the first row below a repeat of the header, where a second file
	// was joined on. It is 0 if there is none.
	Appended int

	path   string
	header []string
	lines  []int32
}

// Rows returns the number of data rows, which is at least one.
func (t *Table) Rows() int { return len(t.lines) }

// Has reports whether the header names a column, wanted or not.
func (t *Table) Has(name string) bool { return len(matches(t.header, name)) > 0 }

// Errorf returns an error located at the line of a data row.
func (t *Table) Errorf(row int, format string, args ...any) error {
	return errorAt(t.path, int(t.lines[row]), format, args...)
}

func errorAt(path string, line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...))
}

// Read reads the wanted columns of a file.
func Read(path string, wants []Want) (*Table, error) {
	data, err := text.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return parse(path, data, wants)
}

func parse(path string, data []byte, wants []Want) (*Table, error) {
	if err := checkSize(path, data, len(wants)); err != nil {
		return nil, err
	}
	layout, err := findLayout(path, data, wants)
	if err != nil {
		return nil, err
	}
	first := &scanner{path: path, layout: layout, wants: wants}
	table, err := first.scan(data)
	if err != nil {
		return nil, err
	}
	if slices.Contains(first.units, word) {
		wants = slices.Clone(wants)
		for i, unit := range first.units {
			wants[i].Text = wants[i].Text || unit == word
		}
		return parse(path, data, wants)
	}
	grouping, err := first.notation.grouping(path, layout.separator)
	if err != nil {
		return nil, err
	}
	if grouping == 0 {
		return table, nil
	}
	// Cells such as 1,234 were read as fractions, and others proved them thousands.
	second := &scanner{path: path, layout: layout, wants: wants, notation: notation{groupMark: grouping}}
	return second.scan(data)
}

// checkSize refuses a table before its cells claim any memory.
func checkSize(path string, data []byte, wanted int) error {
	line, rows := 0, 0
	for content := range bytes.Lines(data) {
		if line++; len(content) > maxLineBytes {
			return errorAt(path, line, "the line is longer than the limit of %d MiB", maxLineBytes/text.MiB)
		}
		if len(content) > 1 {
			rows++
		}
		if rows*wanted > maxCells {
			return fmt.Errorf("%s: the columns in use hold more than the limit of %d cells", path, maxCells)
		}
	}
	return nil
}

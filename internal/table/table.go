// Package table reads named columns from a delimited text file, as people and
// spreadsheets save it.
//
// The caller says which columns it wants, and that settles most of what is
// otherwise guesswork: the header is the first row that names them, and the
// separator is the one under which it does. What stays ambiguous is an error.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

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
}

// A Column holds one value per row. A missing cell is NaN.
type Column struct {
	Values []float64 // for a text column, indices into Levels
	Levels []string  // the distinct cells of a text column, in order of appearance
}

// A Table holds the wanted columns of a file.
type Table struct {
	Columns   []*Column // one for each Want; nil for an optional one that is absent
	Precision Precision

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

// A scanner makes one pass over the data rows.
type scanner struct {
	path     string
	layout   layout
	wants    []Want
	notation notation

	table  *Table
	levels []map[string]int
	width  int // of the first data row
}

func (s *scanner) scan(data []byte) (*Table, error) {
	body := data[s.layout.offset:]
	s.allocate(body)
	reader := newReader(body, s.layout.separator)
	reader.ReuseRecord = true
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, errorAt(s.path, s.layout.linesAbove+syntax.StartLine, "%w; a cell that holds a quote must be quoted, with that quote doubled", syntax.Err)
		}
		line, _ := reader.FieldPos(0)
		line += s.layout.linesAbove
		if err := s.addRow(record, line); err != nil {
			return nil, errorAt(s.path, line, "%w", err)
		}
	}
	if s.table.Rows() == 0 {
		return nil, fmt.Errorf("%s: there are no rows of data below the header", s.path)
	}
	return s.table, nil
}

func (s *scanner) allocate(body []byte) {
	// A row has a separator or a line end for each column, which bounds the
	// room that a file of blank lines can claim.
	rows := min(countLines(body)+1, len(body)/s.layout.width+1, maxCells/len(s.wants))
	s.table = &Table{path: s.path, header: s.layout.header, Columns: make([]*Column, len(s.wants)), lines: make([]int32, 0, rows)}
	s.levels = make([]map[string]int, len(s.wants))
	for i, position := range s.layout.positions {
		if position >= 0 {
			s.table.Columns[i] = &Column{Values: make([]float64, 0, rows)}
			s.levels[i] = map[string]int{}
		}
	}
}

func (s *scanner) addRow(record []string, line int) error {
	if filledWidth(record) == 0 || slices.Equal(record, s.layout.header) || s.isComment(record) {
		return nil
	}
	if err := s.checkWidth(record); err != nil {
		return err
	}
	for i, position := range s.layout.positions {
		if position < 0 {
			continue
		}
		value, err := s.value(i, strings.TrimSpace(record[position]), line)
		if err != nil {
			return fmt.Errorf("column %q: %w", s.wants[i].Name, err)
		}
		s.table.Columns[i].Values = append(s.table.Columns[i].Values, value)
	}
	s.table.lines = append(s.table.lines, int32(line))
	return nil
}

// isComment tells a remark from a row whose first cell, such as #N/A or #12,
// happens to begin with the same sign.
func (s *scanner) isComment(record []string) bool {
	return strings.HasPrefix(record[0], "# ") && (len(record) != s.layout.width || len(record) == 1)
}

// checkWidth refuses a row whose cells may have slipped into other columns.
// Rows may end in empty cells that the header lacks, if they do from the first.
func (s *scanner) checkWidth(record []string) error {
	if s.width == 0 {
		s.width = len(record)
	}
	if len(record) == s.layout.width {
		return nil
	}
	if len(record) == s.width && len(record) >= s.layout.filled && filledWidth(record) <= s.layout.width {
		return nil
	}
	hint := ""
	if len(record) > s.layout.width && s.layout.separator == ',' {
		hint = "; a cell that holds a comma must be quoted"
	}
	return fmt.Errorf("the row has %d cells, but the table has %d columns%s", len(record), s.layout.width, hint)
}

func (s *scanner) value(i int, cell string, line int) (float64, error) {
	want := &s.wants[i]
	if want.Text {
		return s.level(i, cell), nil
	}
	value, plain, ok := s.notation.parse(cell, line)
	switch {
	case ok && want.Precise:
		s.table.Precision.observe(plain)
	case ok:
	case isMissing(cell):
		return math.NaN(), nil
	default:
		return 0, fmt.Errorf("%.40q is text, not a number", cell)
	}
	return value, nil
}

func (s *scanner) level(i int, cell string) float64 {
	index, seen := s.levels[i][cell]
	if !seen {
		if isMissing(cell) {
			return math.NaN()
		}
		column := s.table.Columns[i]
		index, cell = len(column.Levels), strings.Clone(cell)
		s.levels[i][cell] = index
		column.Levels = append(column.Levels, cell)
	}
	return float64(index)
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null":
		return true
	}
	return false
}

// filledWidth returns the number of cells up to the last that is not blank.
func filledWidth(record []string) int {
	width := len(record)
	for width > 0 && strings.TrimSpace(record[width-1]) == "" {
		width--
	}
	return width
}

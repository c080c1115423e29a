package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// ErrMixed matches the error for a column that may hold words, and has both words and numbers.
var ErrMixed = errors.New("it mixes text and numbers")

// A scanner makes one pass over the data rows.
type scanner struct {
	path     string
	layout   layout
	wants    []Want
	notation notation

	table  *Table
	levels []map[string]int
	units  []string // of each column's first value
	width  int      // of the first data row

	firstWords map[int]string // of the columns that hold words, with their places
	subheaded  bool           // a second header has been skipped
}

func (s *scanner) scan(data []byte) (*Table, error) {
	body := data[s.layout.offset:]
	s.allocate(body)
	reader := newReader(body, s.layout.separator)
	reader.ReuseRecord = true
	for {
		start := reader.InputOffset()
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, errorAt(s.path, s.layout.linesAbove+syntax.StartLine, "%w; a cell that holds a quote must be quoted, with that quote doubled", syntax.Err)
		}
		line, _ := reader.FieldPos(0)
		line += s.layout.linesAbove
		if s.joinsRows(body[start:reader.InputOffset()]) {
			return nil, errorAt(s.path, line, "a quote opens here and closes in a later row, which would hide the rows between; a cell that holds a quote must be quoted, with that quote doubled")
		}
		if err := s.addRow(record, line); err != nil {
			return nil, errorAt(s.path, line, "%w", err)
		}
	}
	if s.table.Rows() == 0 {
		return nil, fmt.Errorf("%s: there are no rows of data below the header", s.path)
	}
	if s.endsInMidNumber(body) {
		return nil, s.table.Errorf(s.table.Rows()-1, "the file ends in a number that looks cut short, as when its writer is stopped; delete this row, or end it with a line break if it is whole")
	}
	return s.table, nil
}

// endsInMidNumber reports whether the last line has no end, and its last cell is
// one whose digits count and is much shorter than those above it.
func (s *scanner) endsInMidNumber(body []byte) bool {
	const compared, shorter = 3, 3
	last := slices.Index(s.layout.positions, s.layout.width-1)
	if last < 0 || !s.wants[last].Precise || s.table.Rows() <= compared || bytes.HasSuffix(body, []byte("\n")) {
		return false
	}
	var lengths [1 + compared]int
	for i := range lengths {
		start := bytes.LastIndexByte(body, '\n') + 1
		line := bytes.TrimSpace(body[start:])
		cell := line[bytes.LastIndexByte(line, byte(s.layout.separator))+1:]
		if !isNumber(string(cell)) {
			return false
		}
		lengths[i], body = len(cell), body[:max(start-1, 0)]
	}
	return lengths[0]+shorter <= slices.Min(lengths[1:])
}

func (s *scanner) allocate(body []byte) {
	// A row has a separator or a line end for each column, which bounds the
	// room that a file of blank lines can claim.
	rows := min(countLines(body)+1, len(body)/s.layout.width+1, maxCells/len(s.wants))
	s.table = &Table{path: s.path, header: s.layout.header, Columns: make([]*Column, len(s.wants)), lines: make([]int32, 0, rows)}
	s.levels, s.units = make([]map[string]int, len(s.wants)), slices.Repeat([]string{noValueYet}, len(s.wants))
	s.firstWords = map[int]string{}
	for i, position := range s.layout.positions {
		if position >= 0 {
			s.table.Columns[i] = &Column{Name: s.layout.names[i], Values: make([]float64, 0, rows)}
			s.levels[i] = map[string]int{}
		}
	}
}

// joinsRows reports whether the text of one record begins with two lines that
// are each a whole row. Two stray quotes, such as ditto marks, are valid CSV.
func (s *scanner) joinsRows(record []byte) bool {
	first, rest, spans := bytes.Cut(bytes.Trim(record, "\n"), []byte("\n"))
	if !spans {
		return false
	}
	second, _, _ := bytes.Cut(bytes.TrimLeft(rest, "\n"), []byte("\n"))
	isRow := func(line []byte) bool {
		cells := strings.Split(string(line), string(s.layout.separator))
		return len(cells) == s.layout.width && holdsData(cells, s.wants, s.layout.positions)
	}
	return isRow(first) && isRow(second)
}

func (s *scanner) addRow(record []string, line int) error {
	record[0] = strings.TrimPrefix(record[0], "\ufeff") // of a file that was joined on
	if slices.Equal(record, s.layout.header) {
		s.table.Appended = cmp.Or(s.table.Appended, s.table.Rows())
		return nil
	}
	if filledWidth(record) == 0 || s.isComment(record) || isRule(record) || s.width == 0 && s.isSubheader(record) {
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
	if len(record) == 1 && s.layout.width > 1 {
		return strings.HasPrefix(record[0], "#")
	}
	return strings.HasPrefix(record[0], "# ") && (len(record) != s.layout.width || len(record) == 1)
}

// isRule recognizes the line that Markdown and database shells draw under a header.
func isRule(record []string) bool {
	drawn := false
	for _, cell := range record {
		for _, c := range []byte(cell) {
			if c != '-' && c != '+' && c != ':' && c != ' ' {
				return false
			}
		}
		drawn = drawn || strings.Contains(cell, "---")
	}
	return drawn
}

// isSubheader recognizes a row of units or of longer names. It takes two words
// in place of numbers, since one may be a mistyped value.
func (s *scanner) isSubheader(record []string) bool {
	if s.subheaded || len(record) != s.layout.width || slices.ContainsFunc(record, isNumber) {
		return false
	}
	words := 0
	for i, position := range s.layout.positions {
		if position >= 0 && !s.wants[i].Text && isWord(record[position]) {
			words++
		}
	}
	s.subheaded = words >= 2
	return s.subheaded
}

// isWord is false of a number in disguise, such as tensor(3.5).
func isWord(cell string) bool {
	return strings.TrimSpace(cell) != "" && !isValue(cell) && !strings.Contains(cell, ".")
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
	switch {
	case len(record) == 1:
		return fmt.Errorf("%.40q is not a row of %d cells; delete it, or begin it with # to make it a remark", record[0], s.layout.width)
	case len(record) > s.layout.width && s.layout.separator == ',':
		hint = "; a cell that holds a comma must be quoted"
	case len(record) == s.layout.width+1 && s.table.Rows() == 0:
		hint = "; if the rows begin with an index, give it a name in the header"
	}
	return fmt.Errorf("the row has %d cells, but the table has %d columns%s", len(record), s.layout.width, hint)
}

func (s *scanner) value(i int, cell string, line int) (float64, error) {
	want := &s.wants[i]
	if want.Text {
		return s.level(i, cell), nil
	}
	unit := ""
	value, plain, ok := s.notation.parse(cell, line)
	if !ok && isMissing(cell) {
		return math.NaN(), nil
	}
	if !ok && want.Units {
		value, unit, ok = s.notation.parseUnit(cell, line)
	}
	switch before := s.units[i]; {
	case want.Words && !ok && (before == noValueYet || before == truth): // yes and no may be two of several words
		s.units[i], s.firstWords[i] = word, fmt.Sprintf("%.40q in line %d", cell, line)
		return 0, nil
	case before == word && (!ok || unit == truth):
		return 0, nil
	case before == word:
		return 0, fmt.Errorf("%w: %s is text, but %.40q is a number", ErrMixed, s.firstWords[i], cell)
	case want.Words && !ok:
		return 0, fmt.Errorf("%w: %.40q is text, but the values above it are numbers", ErrMixed, cell)
	case !ok:
		return 0, fmt.Errorf("%.40q is text, not a number", cell)
	case s.units[i] == noValueYet:
		s.units[i] = unit
	case s.units[i] != unit:
		return 0, fmt.Errorf("%.40q is %s, but the first value is %s; write the whole column one way", cell, describeUnit(unit), describeUnit(s.units[i]))
	}
	if want.Precise {
		s.table.Precision.observe(plain)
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
	case "", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", ".", `\n`:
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

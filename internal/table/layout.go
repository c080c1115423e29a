package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/loopcheck/loopcheck/internal/text"
)

// The header, or the first row of data, must lie within this much of the top.
const (
	headRows  = 100
	headBytes = maxLineBytes
)

// separators are in order of preference: a comma or a space is more likely
// than the others to be part of a cell.
const separators = "\t;|, "

// A layout says where the wanted columns are.
type layout struct {
	separator  rune
	header     []string // nil if the columns go by position
	width      int      // cells in the header, or else in the first row
	filled     int      // the least number of cells in a row
	positions  []int    // of each wanted column; -1 if absent
	names      []string // by which each was found
	offset     int      // of the first byte of data
	linesAbove int
}

// A headRow is a row near the top of the file under one choice of separator.
type headRow struct {
	separator  rune
	cells      []string
	line       int
	start, end int // byte offsets
}

func newReader(data []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// Trimming is slow, and between tabs it would swallow empty cells. Only
	// runs of spaces and a space before an opening quote need it.
	reader.TrimLeadingSpace = separator == ' ' || separator != '\t' && bytes.Contains(data, []byte(` "`))
	// Where no cell is quoted, the quote in 5" disk is a character like any other.
	reader.LazyQuotes = !quotesCells(data, separator)
	return reader
}

// quotesCells reports whether any quote stands where it could open a cell.
func quotesCells(data []byte, separator rune) bool {
	for {
		before, after, found := bytes.Cut(data, []byte(`"`))
		if !found {
			return false
		}
		last, _ := utf8.DecodeLastRune(before)
		if len(before) == 0 || last == separator || unicode.IsSpace(last) {
			return true
		}
		data = after
	}
}

func countLines(data []byte) int { return bytes.Count(data, []byte("\n")) }

// head returns the first rows that are not blank, under every separator.
func head(data []byte) []headRow {
	var rows []headRow
	for _, separator := range separators {
		reader := newReader(data[:min(len(data), headBytes)], separator)
		for range headRows {
			start := int(reader.InputOffset())
			cells, err := reader.Read()
			if err != nil || filledWidth(cells) == 0 {
				continue // a title may hold stray quotes
			}
			line, _ := reader.FieldPos(0)
			rows = append(rows, headRow{separator, cells, line, start, int(reader.InputOffset())})
		}
	}
	return rows
}

func findLayout(path string, data []byte, wants []Want) (layout, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return layout{}, fmt.Errorf("%s: the file is empty", path)
	}
	var found layout
	var err error
	if positions, ok := asPositions(wants); ok {
		found, err = layoutByPosition(path, head(data), wants, positions)
	} else {
		found, err = layoutByName(path, data, wants)
	}
	if err != nil {
		return layout{}, err
	}
	if found.width > maxColumns {
		return layout{}, fmt.Errorf("%s: the table has more than the limit of %d columns", path, maxColumns)
	}
	for i, position := range found.positions {
		if first := slices.Index(found.positions, position); position >= 0 && first < i {
			return layout{}, fmt.Errorf("%s: %q and %q are the same column", path, wants[first].Name, wants[i].Name)
		}
	}
	found.linesAbove = countLines(data[:found.offset])
	return found, nil
}

func layoutByName(path string, data []byte, wants []Want) (layout, error) {
	rows := head(data)
	if len(rows) == 0 {
		return layout{}, fmt.Errorf("%s: found no header in the first %d rows", path, headRows)
	}
	header := likeliestHeader(rows, wants)
	names := header.cells
	if header.separator == ' ' && names[0] == "#" && len(names) > 1 {
		names = names[1:] // as NumPy writes a header
	}
	separator := header.separator
	if header.isRemark() {
		separator = separatorBelow(rows, header, len(names))
	} else if hasRowNames(data, rows, header) {
		names = append([]string{""}, names...)
	}
	found := layout{separator: separator, header: names, width: len(names), filled: filledWidth(names), offset: header.end}
	for _, want := range wants {
		name, positions := want.find(names)
		found.names = append(found.names, name)
		switch {
		case len(positions) == 1:
			found.positions = append(found.positions, positions[0])
		case len(positions) > 1:
			return layout{}, errorAt(path, header.line, "columns %d and %d are both named %q", positions[0]+1, positions[1]+1, name)
		case want.Optional:
			found.positions = append(found.positions, -1)
		default:
			missing := &NoColumnError{Path: path, Line: header.line, Name: want.Name, Header: strings.Join(names, ", ")}
			missing.explain(unwanted(names, wants))
			return layout{}, missing
		}
	}
	return found, nil
}

func (e *NoColumnError) explain(candidates []string) {
	e.hint = cmp.Or(text.Suggest(e.Name, candidates), fmt.Sprintf("; the row that looks most like a header is %.200q", e.Header))
	accented := utf8.RuneCountInString(e.Name) < len(e.Name)
	if accented && strings.ContainsRune(e.Header, utf8.RuneError) {
		e.hint = "; the header is in another encoding, so save the file as UTF-8"
	}
}

func (r headRow) isRemark() bool { return strings.HasPrefix(r.cells[0], "#") }

// below returns the row after the header, under a separator.
func below(rows []headRow, header headRow, separator rune) (headRow, bool) {
	i := slices.IndexFunc(rows, func(row headRow) bool { return row.separator == separator && row.start >= header.end })
	if i < 0 {
		return headRow{}, false
	}
	return rows[i], true
}

// separatorBelow returns the separator of the data under a header that is a
// remark. NumPy writes that as it was typed, whatever it puts between numbers.
func separatorBelow(rows []headRow, header headRow, width int) rune {
	if own, ok := below(rows, header, header.separator); !ok || len(own.cells) > 1 {
		return header.separator
	}
	for _, separator := range separators {
		row, _ := below(rows, header, separator)
		if len(row.cells) == width && !slices.ContainsFunc(row.cells, func(cell string) bool { return !isNumber(cell) }) {
			return separator
		}
	}
	return header.separator
}

// hasRowNames recognizes R's write.table, whose rows begin with a cell that the
// header lacks: a count that, unlike other numbers, is quoted.
func hasRowNames(data []byte, rows []headRow, header headRow) bool {
	row, ok := below(rows, header, header.separator)
	if !ok || filledWidth(row.cells) != len(header.cells)+1 {
		return false
	}
	typed := data[row.start:row.end]
	return typed[0] == '"' && isNumber(row.cells[0]) && bytes.Count(typed, []byte(`"`)) < 2*len(row.cells)
}

// unwanted returns the names that no Want claims.
func unwanted(names []string, wants []Want) []string {
	rest := slices.Clone(names)
	for _, want := range wants {
		_, positions := want.find(names)
		for _, position := range positions {
			rest[position] = ""
		}
	}
	return rest
}

// likeliestHeader returns the row that names the most wanted columns. Of
// those it takes the widest, as a title may repeat a name, then one that is no
// remark, and then the first.
func likeliestHeader(rows []headRow, wants []Want) headRow {
	wanted := map[string]bool{}
	for _, want := range wants {
		for _, name := range want.names() {
			wanted[fold(name)] = true
		}
	}
	best, bestScore := rows[0], []int{-1}
	for _, row := range rows {
		named := map[string]bool{}
		for _, cell := range row.cells {
			if name := fold(cell); wanted[name] {
				named[name] = true
			}
		}
		score := []int{len(named), len(row.cells), 1}
		if row.isRemark() {
			score[2] = 0
		}
		if row.separator == ' ' {
			score[1] = 0 // any sentence splits at spaces
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = row, score
		}
	}
	return best
}

func (w Want) names() []string { return append([]string{w.Name}, w.Aliases...) }

// find returns the first of w's names that the header bears, and where.
func (w Want) find(header []string) (string, []int) {
	for _, name := range w.names() {
		if positions := matches(header, name); len(positions) > 0 {
			return name, positions
		}
	}
	return "", nil
}

// matches returns the columns that bear a name: exactly if any does, and
// otherwise up to letter case and spacing.
func matches(header []string, name string) []int {
	var exact, loose []int
	folded := fold(name)
	for i, cell := range header {
		if strings.TrimSpace(cell) == name {
			exact = append(exact, i)
		} else if folded != "" && fold(cell) == folded {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '\'' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(strings.TrimPrefix(name, "#")))
}

func asPositions(wants []Want) ([]int, bool) {
	positions := make([]int, len(wants))
	for i, want := range wants {
		number, err := strconv.Atoi(want.Name)
		if err != nil {
			return nil, false
		}
		positions[i] = number - 1
	}
	return positions, true
}

// layoutByPosition starts the data at the first row with a number in a wanted
// column. What lies above it is a title or a header.
func layoutByPosition(path string, rows []headRow, wants []Want, positions []int) (layout, error) {
	if slices.Min(positions) < 0 {
		return layout{}, fmt.Errorf("%s: columns are numbered from 1", path)
	}
	needed := slices.Max(positions) + 1
	for _, row := range rows {
		if !holdsData(row.cells, wants, positions) || len(row.cells) < needed && !hasWideRow(rows, row.separator, needed) {
			continue
		}
		if countsColumns(row.cells) {
			return layout{}, errorAt(path, row.line, "this row counts the columns, so it may be a header or data; delete it, or give the columns names")
		}
		width := max(len(row.cells), needed)
		found := layout{separator: row.separator, width: width, filled: width, positions: positions, offset: row.start}
		for _, want := range wants {
			found.names = append(found.names, want.Name)
		}
		return found, nil
	}
	return layout{}, fmt.Errorf("%s: none of the first %d rows has %d columns, with numbers in those in use", path, headRows, needed)
}

func holdsData(cells []string, wants []Want, positions []int) bool {
	for i, position := range positions {
		if !wants[i].Text && 0 <= position && position < len(cells) && isValue(cells[position]) {
			return true
		}
	}
	return false
}

func hasWideRow(rows []headRow, separator rune, width int) bool {
	return slices.ContainsFunc(rows, func(row headRow) bool { return row.separator == separator && len(row.cells) >= width })
}

// countsColumns recognizes the header 0,1,2,… or 1,2,3,… of a data frame with no names.
func countsColumns(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	countsFrom := func(first int) bool {
		for i, cell := range cells {
			if cell != strconv.Itoa(first+i) {
				return false
			}
		}
		return true
	}
	return len(cells) > 2 && (countsFrom(0) || countsFrom(1))
}

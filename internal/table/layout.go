package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	return reader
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
		found, err = layoutByName(path, head(data), wants)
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

func layoutByName(path string, rows []headRow, wants []Want) (layout, error) {
	if len(rows) == 0 {
		return layout{}, fmt.Errorf("%s: found no header in the first %d rows", path, headRows)
	}
	header := likeliestHeader(rows, wants)
	names := header.cells
	if header.separator == ' ' && names[0] == "#" && len(names) > 1 {
		names = names[1:] // as NumPy writes a header
	}
	found := layout{separator: header.separator, header: names, width: len(names), filled: filledWidth(names), offset: header.end}
	for _, want := range wants {
		switch positions := want.find(names); {
		case len(positions) == 1:
			found.positions = append(found.positions, positions[0])
		case len(positions) > 1:
			return layout{}, errorAt(path, header.line, "columns %d and %d are both named %q", positions[0]+1, positions[1]+1, want.Name)
		case want.Optional:
			found.positions = append(found.positions, -1)
		default:
			hint := text.Suggest(want.Name, unwanted(names, wants))
			if hint == "" {
				hint = fmt.Sprintf("; the row that looks most like a header is %.200q", strings.Join(names, ", "))
			}
			return layout{}, errorAt(path, header.line, "no column is named %q%s", want.Name, hint)
		}
	}
	return found, nil
}

// unwanted returns the names that no Want claims.
func unwanted(names []string, wants []Want) []string {
	rest := slices.Clone(names)
	for _, want := range wants {
		for _, position := range want.find(names) {
			rest[position] = ""
		}
	}
	return rest
}

// likeliestHeader returns the row that names the most wanted columns. Of
// those it takes the widest, as a title may repeat a name, and then the first.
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
		score := []int{len(named), len(row.cells)}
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

func (w Want) find(header []string) []int {
	for _, name := range w.names() {
		if positions := matches(header, name); len(positions) > 0 {
			return positions
		}
	}
	return nil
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
		if unicode.IsSpace(r) || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(strings.TrimPrefix(name, "# ")))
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
		if !holdsData(row, wants, positions) || len(row.cells) < needed && !hasWideRow(rows, row.separator, needed) {
			continue
		}
		if countsColumns(row.cells) {
			return layout{}, errorAt(path, row.line, "this row counts the columns, so it may be a header or data; delete it, or give the columns names")
		}
		width := max(len(row.cells), needed)
		return layout{separator: row.separator, width: width, filled: width, positions: positions, offset: row.start}, nil
	}
	return layout{}, fmt.Errorf("%s: none of the first %d rows has %d columns, with numbers in those in use", path, headRows, needed)
}

func holdsData(row headRow, wants []Want, positions []int) bool {
	for i, position := range positions {
		if wants[i].Text || position >= len(row.cells) {
			continue
		}
		cell := strings.TrimSpace(row.cells[position])
		if _, ok := Number(cell); ok || cell != "" && isMissing(cell) {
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

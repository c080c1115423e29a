package doc

import (
	"slices"
	"strings"
)

const columnGap = "  "

func (t *terminal) table(table Table) {
	shown := table.brief()
	if len(table.Rows) == 0 || len(shown) == 0 {
		return
	}
	var columns []Column
	rows := make([][]string, len(table.Rows)+1)
	for _, c := range shown {
		columns = append(columns, table.Columns[c])
		rows[0] = append(rows[0], oneLine(table.Columns[c].Title))
		for r, row := range table.Rows {
			rows[r+1] = append(rows[r+1], oneLine(row.cell(c)))
		}
	}
	margin := ""
	if slices.ContainsFunc(table.Rows, func(r Row) bool { return r.Status != Plain }) {
		margin = "  "
	}
	widths := fitColumns(columns, rows, t.room()-len(margin))

	lines := prefixed(margin, margin, t.row(columns, widths, rows[0], dim, dim))
	for r, row := range table.Rows {
		mark, style := margin, ""
		if row.Status != Plain {
			mark = t.styled(row.Status.Mark(), statusStyles[row.Status].ansi) + " "
		}
		if row.Status >= Warning {
			style = statusStyles[row.Status].ansi
		}
		lines = append(lines, prefixed(mark, margin, t.row(columns, widths, rows[r+1], style, style))...)
	}
	t.write(lines)
}

// row returns the lines of one row: more than one if a cell wraps.
func (t *terminal) row(columns []Column, widths []int, cells []string, firstStyle, style string) []string {
	wrapped := make([][]string, len(cells))
	height := 1
	for c, cell := range cells {
		wrapped[c] = wrap(cell, widths[c])
		height = max(height, len(wrapped[c]))
	}
	lines := make([]string, height)
	for l := range lines {
		parts := make([]string, len(cells))
		for c := range cells {
			var text string
			if l < len(wrapped[c]) {
				text = wrapped[c][l]
			}
			fill := strings.Repeat(" ", max(widths[c]-screen.StringWidth(text), 0))
			if c == 0 {
				text = t.styled(text, firstStyle)
			} else {
				text = t.styled(text, style)
			}
			if columns[c].Kind == Numbers {
				parts[c] = fill + text
			} else {
				parts[c] = text + fill
			}
		}
		lines[l] = strings.Join(parts, columnGap)
	}
	return lines
}

// fitColumns returns column widths that add up to at most room, if wrapping
// at spaces can achieve that. It narrows columns of words before the others.
func fitColumns(columns []Column, rows [][]string, room int) []int {
	widths, least := make([]int, len(columns)), make([]int, len(columns))
	excess := len(columnGap)*(len(columns)-1) - room
	for c := range columns {
		longest := make([]int, len(rows)) // word of each row
		for r, row := range rows {
			for line := range strings.SplitSeq(row[c], "\n") {
				widths[c] = max(widths[c], min(screen.StringWidth(line), room))
			}
			for word := range strings.FieldsSeq(row[c]) {
				longest[r] = max(longest[r], screen.StringWidth(word))
			}
		}
		// A rare outsize word overflows its own row and spares the rest. Common ones widen the table.
		slices.Sort(longest)
		if least[c] = longest[len(rows)-1]; longest[len(rows)/2] <= room*2/3 {
			least[c] = min(least[c], room*2/3)
		}
		widths[c] = max(widths[c], least[c])
		excess += widths[c]
	}
	const comfortable = 24 // narrower columns of words are hard to read
	for _, wordsOnly := range []bool{true, false} {
		for ; excess > 0; excess-- {
			widest := -1
			for c, column := range columns {
				prose := (column.Kind == Words || column.Kind == Formula) && widths[c] > comfortable
				if widths[c] > least[c] && (prose || !wordsOnly) && (widest < 0 || widths[c] > widths[widest]) {
					widest = c
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}

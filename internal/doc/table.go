package doc

import (
	"cmp"
	"slices"
)

// A Table is rows of text under column titles. With no rows, it is left out.
type Table struct {
	Columns []Column
	Rows    []Row
	// Marks says what the rows' statuses mean here. A page explains those in use
	// under the table, in general words where this says nothing.
	Marks map[Status]string
}

// Add appends a row.
func (t *Table) Add(status Status, cells ...string) {
	t.Rows = append(t.Rows, Row{Status: status, Cells: cells})
}

// A Column describes one column of a [Table].
type Column struct {
	Title string
	Kind  Kind
	// Detail leaves the column out of the terminal and Markdown.
	Detail bool
}

// A Kind is what a column holds.
type Kind int

// The kinds of column.
const (
	Words   Kind = iota // text, which may wrap
	Numbers             // aligned on the right
	Names               // identifiers, in a fixed-width font
	Formula             // mathematics, as in [Math]
)

// A Row is one line of a [Table]. Missing cells are empty.
type Row struct {
	Status Status
	Cells  []string
	// Link, if set, makes the first cell a link to the [Section] with that anchor.
	Link string
}

func (r Row) cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// brief returns the indices of the columns that are not detail.
func (t Table) brief() (columns []int) {
	for i, column := range t.Columns {
		if !column.Detail {
			columns = append(columns, i)
		}
	}
	return columns
}

// legend explains the marks that the rows have.
func (t Table) legend() (marks []Verdict) {
	for status := Good; status <= Bad; status++ {
		if slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Status == status }) {
			marks = append(marks, Verdict{status, cmp.Or(t.Marks[status], statusStyles[status].meaning)})
		}
	}
	return marks
}

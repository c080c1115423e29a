package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/table"
)

// A Dataset describes the table behind a strategic problem and how it was prepared.
type Dataset struct {
	Path string `json:"path"`
	// Features are in the order of a decision; the intercept follows them. A text
	// column has one for each level, named column=level.
	Features  []string `json:"features"`
	Read      int      `json:"rows_read"`
	Dropped   int      `json:"rows_dropped"` // for a missing cell in a column in use
	Used      int      `json:"rows_used"`
	Positives int      `json:"positives"`
	// Each feature was standardized by its mean and population standard
	// deviation over all complete rows.
	Mean      []float64 `json:"mean"`
	Deviation []float64 `json:"deviation"`
	// Collinear lists groups of features of which one is a combination of the
	// others. It is empty if a ridge makes the fit unique all the same.
	Collinear [][]string `json:"collinear,omitempty"`
	// Loop says who moves, toward which class, and what the trainer penalizes.
	Loop string `json:"loop,omitempty"`
}

// Coordinates returns the names of a decision's coordinates.
func (d *Dataset) Coordinates() []string { return append(slices.Clone(d.Features), "intercept") }

// prepared holds the rows in use.
type prepared struct {
	features [][]float64 // standardized, and followed by a one
	labels   []float64   // 1 for a positive row, 0 for a negative one
	columns  []int       // for each feature, which of the selection's it comes from
	classes  [2]string   // negative and positive, as the file spells them
}

// A selection says which part of a table to use.
type selection struct {
	path            string
	features        []string
	categorical     []bool // for each of them, whether its numbers are only names; may be nil
	label, positive string
	maxNegatives    int
}

func (s selection) read() (*table.Table, error) {
	wants := make([]table.Want, len(s.features))
	for i, name := range s.features {
		wants[i] = table.Want{Name: name, Units: true, Words: true, Text: s.categorical != nil && s.categorical[i]}
	}
	rows, err := table.Read(s.path, append(wants, table.Want{Name: s.label, Text: true}))
	if errors.Is(err, table.ErrMixed) {
		err = fmt.Errorf("%w; correct it or, if every value names a category, list the column in categorical", err)
	}
	return rows, err
}

func loadDataset(s selection) (*Dataset, *prepared, error) {
	rows, err := s.read()
	if err != nil {
		return nil, nil, err
	}
	complete, err := completeRows(rows, s)
	if err != nil {
		return nil, nil, err
	}
	positive, classes, err := readClasses(rows, complete, s)
	if err != nil {
		return nil, nil, err
	}
	features, err := readFeatures(rows, complete, s)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.path, err)
	}
	d := &Dataset{Path: s.path, Read: rows.Rows(), Dropped: rows.Rows() - len(complete)}
	examples := &prepared{labels: make([]float64, 0, len(complete)), classes: classes}
	for _, f := range features {
		d.Features, d.Mean, d.Deviation = append(d.Features, f.name), append(d.Mean, f.mean), append(d.Deviation, f.deviation)
		examples.columns = append(examples.columns, f.column)
	}
	labels, used := rows.Columns[len(s.features)], complete[:0]
	for _, row := range complete {
		switch {
		case positive[int(labels.Values[row])]:
			examples.labels = append(examples.labels, 1)
			d.Positives++
		case len(used)-d.Positives < s.maxNegatives:
			examples.labels = append(examples.labels, 0)
		default:
			continue
		}
		used = append(used, row)
	}
	if d.Used = len(used); d.Used*len(features) > maxCells {
		return nil, nil, fmt.Errorf("%s: with an indicator for each level, the rows in use hold more than the limit of %d cells", s.path, maxCells)
	}
	examples.features = standardized(features, used)
	return d, examples, nil
}

// completeRows returns the rows with no missing cell.
func completeRows(rows *table.Table, s selection) ([]int, error) {
	missing := make([]bool, rows.Rows())
	for i, name := range append(slices.Clip(s.features), s.label) {
		present := false
		for row, value := range rows.Columns[i].Values {
			switch {
			case math.IsNaN(value):
				missing[row] = true
			case math.Abs(value) > maxMagnitude:
				return nil, rows.Errorf(row, "column %q: %g is beyond the limit of %g", name, value, maxMagnitude)
			default:
				present = true
			}
		}
		if !present {
			return nil, fmt.Errorf("%s: column %q is empty", s.path, name)
		}
	}
	complete := make([]int, 0, rows.Rows())
	for row := range missing {
		if !missing[row] {
			complete = append(complete, row)
		}
	}
	if len(complete) == 0 {
		return nil, fmt.Errorf("%s: every row has a missing cell in a column in use", s.path)
	}
	return complete, nil
}

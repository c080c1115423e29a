package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/table"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Dataset describes the table behind a strategic problem and how it was prepared.
type Dataset struct {
	Path      string   `json:"path"`
	Features  []string `json:"features"` // in the order of a decision; the intercept follows them
	Read      int      `json:"rows_read"`
	Dropped   int      `json:"rows_dropped"` // for a missing cell in a column in use
	Used      int      `json:"rows_used"`
	Positives int      `json:"positives"`
	// Each feature was standardized by its mean and population standard
	// deviation over all complete rows.
	Mean      []float64 `json:"mean"`
	Deviation []float64 `json:"deviation"`
	// Collinear lists groups of columns of which one is a combination of the
	// others. It is empty if a ridge makes the fit unique all the same.
	Collinear [][]string `json:"collinear,omitempty"`
}

// prepared holds the rows in use.
type prepared struct {
	features [][]float64 // standardized, and followed by a one
	labels   []float64   // 1 for a positive row, 0 for a negative one
}

// A selection says which part of a table to use.
type selection struct {
	path            string
	features        []string
	label, positive string
	maxNegatives    int
}

func loadDataset(s selection) (*Dataset, *prepared, error) {
	wants := make([]table.Want, len(s.features))
	for i, name := range s.features {
		wants[i] = table.Want{Name: name, Units: true}
	}
	rows, err := table.Read(s.path, append(wants, table.Want{Name: s.label, Text: true}))
	if err != nil {
		return nil, nil, err
	}
	complete, err := completeRows(rows, s)
	if err != nil {
		return nil, nil, err
	}
	labels := rows.Columns[len(s.features)]
	positive, err := positiveLevels(rows, complete, s)
	if err != nil {
		return nil, nil, err
	}
	d := &Dataset{Path: s.path, Features: s.features, Read: rows.Rows(), Dropped: rows.Rows() - len(complete)}
	if err := d.measure(rows, complete); err != nil {
		return nil, nil, err
	}
	used, classes := complete[:0], make([]float64, 0, len(complete))
	for _, row := range complete {
		switch {
		case positive[int(labels.Values[row])]:
			classes = append(classes, 1)
			d.Positives++
		case len(used)-d.Positives < s.maxNegatives:
			classes = append(classes, 0)
		default:
			continue
		}
		used = append(used, row)
	}
	d.Used = len(used)
	return d, &prepared{d.standardized(rows, used), classes}, nil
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

// positiveLevels says which spellings of the label mean the positive class. A
// third class is refused, since it may be the positive one misspelled.
func positiveLevels(rows *table.Table, complete []int, s selection) (map[int]bool, error) {
	labels := rows.Columns[len(s.features)]
	positive := map[int]bool{}
	var classes []string
	for _, row := range complete {
		level := int(labels.Values[row])
		if _, seen := positive[level]; seen {
			continue
		}
		name := labels.Levels[level]
		positive[level] = sameLabel(name, s.positive)
		if slices.ContainsFunc(classes, func(class string) bool { return sameLabel(class, name) }) {
			continue
		}
		if len(classes) == 2 {
			return nil, rows.Errorf(row, "label %q has a third class, %.40q, after %.40q and %.40q; it must have two", s.label, name, classes[0], classes[1])
		}
		classes = append(classes, name)
	}
	if len(classes) == 1 {
		return nil, fmt.Errorf("%s: label %q has only one class, %.40q, in the complete rows; it must have two", s.path, s.label, classes[0])
	}
	if !sameLabel(classes[0], s.positive) && !sameLabel(classes[1], s.positive) {
		return nil, fmt.Errorf("%s: label %q is never %q; its classes are %.40q and %.40q, so set positive to one of them", s.path, s.label, s.positive, classes[0], classes[1])
	}
	return positive, nil
}

// sameLabel equates "Bad" with "bad", and "1" with "1.0" and "TRUE".
func sameLabel(a, b string) bool {
	x, aIsNumber := labelValue(a)
	y, bIsNumber := labelValue(b)
	return strings.EqualFold(a, b) || aIsNumber && bIsNumber && x == y
}

func labelValue(label string) (float64, bool) {
	if value, ok := table.Truth(label); ok {
		return value, true
	}
	return table.Number(label)
}

func (d *Dataset) measure(rows *table.Table, complete []int) error {
	const rounding = 1e-13 // of a computed column, or of one printed with 15 digits
	values := make([]float64, len(complete))
	for i, name := range d.Features {
		for k, row := range complete {
			values[k] = rows.Columns[i].Values[row]
		}
		lowest, highest, count := slices.Min(values), slices.Max(values), float64(len(values))
		mean := vec.Sum(values) / count
		deviation := math.Sqrt(vec.SquaredDistance(values, []float64{mean}) / count)
		if highest-lowest <= rounding*math.Abs(mean) || deviation == 0 {
			return fmt.Errorf("%s: column %q is constant (always %.12g, up to rounding), so it cannot be standardized; remove it from features", d.Path, name, values[0])
		}
		d.Mean, d.Deviation = append(d.Mean, mean), append(d.Deviation, deviation)
	}
	return nil
}

func (d *Dataset) standardized(rows *table.Table, used []int) [][]float64 {
	width := len(d.Features) + 1
	cells, features := make([]float64, len(used)*width), make([][]float64, len(used))
	for k, row := range used {
		features[k] = cells[k*width:][:width]
		for i := range d.Features {
			features[k][i] = (rows.Columns[i].Values[row] - d.Mean[i]) / d.Deviation[i]
		}
		features[k][width-1] = 1
	}
	return features
}

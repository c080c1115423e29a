package problem

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/table"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// maxCells limits the rows times the features, as package table does the columns.
const maxCells = 100_000_000

// A feature is a column of numbers, or the indicator of one level of a text column.
type feature struct {
	name            string
	column          int // among the selection's
	values          []float64
	level           float64 // that it indicates, or -1
	mean, deviation float64
}

func (f *feature) at(row int) float64 {
	switch {
	case f.level < 0:
		return f.values[row]
	case f.values[row] == f.level:
		return 1
	}
	return 0
}

// readFeatures returns those of the selection, measured over the complete rows.
func readFeatures(rows *table.Table, complete []int, s selection) ([]feature, error) {
	var features []feature
	for i, name := range s.features {
		column := rows.Columns[i]
		if column.Levels == nil {
			features = append(features, feature{name: name, column: i, values: column.Values, level: -1})
			continue
		}
		levels := mergeLevels(column, complete)
		others := len(features) + len(s.features) - i - 1
		switch first := column.Levels[levels[0]]; {
		case len(levels) == 1:
			return nil, fmt.Errorf("column %q is constant (always %.40q); remove it from features", name, first)
		case len(levels) > max(len(complete)/2, 10):
			return nil, fmt.Errorf("column %q is text, such as %.40q, and differs in most rows, as a name, a date or a number with a unit would; "+
				"remove it from features, or save it as plain numbers", name, first)
		case others+len(levels) >= maxDimension:
			return nil, fmt.Errorf("column %q is text with %d levels, such as %.40q, and an indicator for each would pass the limit of %d features",
				name, len(levels), first, maxDimension-1)
		}
		for _, level := range levels {
			features = append(features, feature{name: name + "=" + column.Levels[level], column: i, values: column.Values, level: float64(level)})
		}
	}
	scratch := make([]float64, len(complete))
	for i := range features {
		if err := features[i].measure(scratch, complete); err != nil {
			return nil, err
		}
	}
	return features, nil
}

// mergeLevels gives the spellings of a level, such as Red and red, the index of
// the first. It returns the levels of the complete rows, sorted.
func mergeLevels(column *table.Column, complete []int) (levels []int) {
	first, merged := map[meaning]int{}, slices.Repeat([]int{-1}, len(column.Levels))
	for _, row := range complete {
		level := int(column.Values[row])
		if merged[level] < 0 {
			key := meaningOf(column.Levels[level])
			if _, seen := first[key]; !seen {
				first[key], levels = level, append(levels, level)
			}
			merged[level] = first[key]
		}
		column.Values[row] = float64(merged[level])
	}
	numbers := make([]float64, len(column.Levels))
	for _, level := range levels {
		var isNumber bool
		if numbers[level], isNumber = table.Number(column.Levels[level]); !isNumber {
			clear(numbers) // one word makes them all words
			break
		}
	}
	slices.SortFunc(levels, func(a, b int) int {
		return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(column.Levels[a], column.Levels[b]))
	})
	return levels
}

func (f *feature) measure(values []float64, complete []int) error {
	const rounding = 1e-13 // of a computed column, or of one printed with 15 digits
	for k, row := range complete {
		values[k] = f.at(row)
	}
	count := float64(len(values))
	f.mean = vec.Sum(values) / count
	f.deviation = math.Sqrt(vec.SquaredDistance(values, []float64{f.mean}) / count)
	varies := func(v float64) bool { return math.Abs(v-values[0]) > rounding*math.Abs(f.mean) }
	if !slices.ContainsFunc(values, varies) || f.deviation == 0 {
		return fmt.Errorf("column %q is constant (always %.12g, up to rounding), so it cannot be standardized; remove it from features", f.name, values[0])
	}
	return nil
}

// standardized returns the given rows, each followed by a one.
func standardized(features []feature, used []int) [][]float64 {
	width := len(features) + 1
	cells, rows := make([]float64, len(used)*width), make([][]float64, len(used))
	for k, row := range used {
		rows[k] = cells[k*width:][:width]
		for i := range features {
			f := &features[i]
			rows[k][i] = (f.at(row) - f.mean) / f.deviation
		}
		rows[k][width-1] = 1
	}
	return rows
}

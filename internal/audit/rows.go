package audit

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/table"
)

// holdsStepSizes tells the two meanings of a column called step apart.
func holdsStepSizes(c *table.Column) bool {
	fractional := func(v float64) bool { return v > math.Trunc(v) }
	return c.Name == "step" && (slices.ContainsFunc(c.Values, fractional) || slices.Min(c.Values) == slices.Max(c.Values))
}

// deal gives each row to its run. The runs may be interleaved.
func (t *trace) deal(rows *table.Table) error {
	others := rows.Columns[t.dim:]
	counts, epochs, names, sizes := others[countColumn], others[epochColumn], others[runColumn], others[sizeColumn]
	if counts != nil && holdsStepSizes(counts) {
		counts = nil
	}
	if names != nil && names.Name == "seed" && (len(names.Levels) == 0 || len(names.Levels) == rows.Rows()) {
		names = nil // there is no seed, or one for each step
	}
	if counts == nil && names == nil && 0 < rows.Appended && rows.Appended < rows.Rows() {
		return rows.Errorf(rows.Appended, "the header repeats above this row, where a new run may begin; %s", nameTheRuns)
	}
	if names == nil {
		names = &table.Column{Levels: []string{""}, Values: make([]float64, rows.Rows())}
	}
	for _, name := range names.Levels {
		t.runs = append(t.runs, &run{name: name, epoch: math.NaN()})
	}
	blank := slices.Repeat([]float64{math.NaN()}, t.dim)
	for row, index := range names.Values {
		if math.IsNaN(index) {
			return rows.Errorf(row, "the row belongs to no run")
		}
		r := t.runs[int(index)]
		repeats, err := r.follow(counts, epochs, row)
		if err != nil {
			return rows.Errorf(row, "%w", err)
		}
		if !repeats {
			r.rows, r.iterates = append(r.rows, int32(row)), append(r.iterates, blank...)
			if sizes != nil {
				r.sizes = append(r.sizes, math.NaN())
			}
		}
		// Loggers may spread the numbers of one step over several rows.
		x := t.at(r, len(r.rows)-1)
		for i, column := range rows.Columns[:t.dim] {
			if !fillIn(&x[i], column.Values[row]) {
				return rows.Errorf(row, "%s is %g again, with another %s; %s", counts.Name, r.count, column.Name, nameTheRuns)
			}
		}
		if sizes != nil && !fillIn(&r.sizes[len(r.rows)-1], sizes.Values[row]) {
			return rows.Errorf(row, "%s is %g again, with another %s", counts.Name, r.count, sizes.Name)
		}
	}
	return nil
}

const nameTheRuns = "give each run its own name in a column called run"

// fillIn sets a cell that is missing, and reports whether there is no conflict.
func fillIn(cell *float64, value float64) bool {
	if math.IsNaN(*cell) {
		*cell = value
	}
	return *cell == value || math.IsNaN(value)
}

// follow checks the counters of the run's next row, and reports whether it is
// about the same step as the last. The count may start again with each epoch.
func (r *run) follow(counts, epochs *table.Column, row int) (repeats bool, err error) {
	newEpoch := false
	if epochs != nil && !math.IsNaN(epochs.Values[row]) {
		epoch, last := epochs.Values[row], r.epoch
		r.epoch, newEpoch = epoch, epoch > last
		switch {
		case counts != nil:
		case epoch < last:
			return false, fmt.Errorf("%s starts again at %g; %s", epochs.Name, epoch, nameTheRuns)
		case epoch > last+1:
			return false, fmt.Errorf("%s goes from %g to %g; a trace holds every iterate, in order", epochs.Name, last, epoch)
		case len(r.rows) == 0 && epoch == 1:
			r.first = 1
		}
	}
	if counts == nil {
		return false, nil
	}
	count, last := counts.Values[row], r.count
	r.count = count
	switch atStart := count == 0 || count == 1; {
	case len(r.rows) == 0 && atStart:
		r.first = int(count)
	case len(r.rows) == 0:
		err = fmt.Errorf("%s is %g, but a run must be logged from its start, at 0 or 1", counts.Name, count)
	case count == last+1 || newEpoch && atStart:
	case count == last:
		repeats = true
	case atStart:
		err = fmt.Errorf("%s starts again at %g; %s", counts.Name, count, nameTheRuns)
	default:
		err = fmt.Errorf("%s is %g, but %g comes next; a trace holds every iterate, in order", counts.Name, count, last+1)
	}
	return repeats, err
}

package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/table"
)

// A Trace holds the iterates that some program logged.
type Trace struct {
	Name      string
	Dimension int
	Runs      []TraceRun
	// Rounding bounds how far printing may have moved a value of coordinate i,
	// counted from 0. Nil means that the numbers are exact.
	Rounding func(i int, value float64) float64
}

// A TraceRun is one replica of a trace.
type TraceRun struct {
	Name     string    // its cell in the run column, if there is one
	First    int       // the number that the file gives its first iterate: 0 or 1
	Iterates []float64 // one after another, from the start
}

// LoadTrace reads a table with the columns x1, x2, … and, optionally, t and run.
func LoadTrace(path string, dimension int) (*Trace, error) {
	wants := make([]table.Want, dimension, dimension+2)
	for i := range wants {
		wants[i] = table.Want{Name: "x" + strconv.Itoa(i+1), Precise: true}
	}
	if dimension == 1 {
		wants[0].Aliases = []string{"x"}
	}
	rows, err := table.Read(path, append(wants,
		table.Want{Name: "t", Aliases: []string{"iteration", "iter", "step"}, Optional: true},
		table.Want{Name: "run", Aliases: []string{"replica", "run_id", "seed"}, Optional: true, Text: true}))
	if missing, ok := errors.AsType[*table.NoColumnError](err); ok {
		return nil, fmt.Errorf("%s:%d: no column is named %q; a trace needs a header that names the coordinates %s, and the row that looks most like one is %.200q",
			path, missing.Line, missing.Name, coordinateNames(dimension), missing.Header)
	} else if err != nil {
		return nil, err
	}
	for _, stray := range []string{"x0", "x" + strconv.Itoa(dimension+1)} {
		if rows.Has(stray) {
			return nil, fmt.Errorf("%s: there is a column %s, but the problem's coordinates are %s", path, stray, coordinateNames(dimension))
		}
	}
	roundings := make([]func(float64) float64, dimension)
	for i := range roundings {
		roundings[i] = rows.Precision.Rounding(rows.Columns[i].Values)
	}
	trace := &Trace{Name: path, Dimension: dimension, Rounding: func(i int, value float64) float64 { return roundings[i](value) }}
	if err := trace.fill(rows); err != nil {
		return nil, err
	}
	return trace, nil
}

func coordinateNames(dimension int) string {
	if dimension == 1 {
		return "x1"
	}
	return "x1 to x" + strconv.Itoa(dimension)
}

// holdsStepSizes tells the two meanings of a column called step apart.
func holdsStepSizes(c *table.Column) bool {
	fractional := slices.ContainsFunc(c.Values, func(v float64) bool { return v != math.Trunc(v) })
	return c.Name == "step" && (fractional || slices.Min(c.Values) == slices.Max(c.Values))
}

// fill deals the rows out to their runs, which may be interleaved.
func (t *Trace) fill(rows *table.Table) error {
	coordinates, times, names := rows.Columns[:t.Dimension], rows.Columns[t.Dimension], rows.Columns[t.Dimension+1]
	if times != nil && holdsStepSizes(times) {
		times = nil
	}
	if names != nil && names.Name == "seed" && (len(names.Levels) == 0 || len(names.Levels) == rows.Rows()) {
		names = nil // there is no seed, or one for each step
	}
	if times == nil && names == nil && 0 < rows.Appended && rows.Appended < rows.Rows() {
		return rows.Errorf(rows.Appended, "the header repeats above this row, where a new run may begin; give each run its own name in a column called run")
	}
	t.Runs = make([]TraceRun, 1)
	if names != nil {
		t.Runs = make([]TraceRun, len(names.Levels))
	}
	for row := range rows.Rows() {
		index := 0
		if names != nil {
			if math.IsNaN(names.Values[row]) {
				return rows.Errorf(row, "the row belongs to no run")
			}
			index = int(names.Values[row])
			t.Runs[index].Name = names.Levels[index]
		}
		run := &t.Runs[index]
		if times != nil {
			if err := run.checkTime(times.Values[row], len(run.Iterates)/t.Dimension); err != nil {
				return rows.Errorf(row, "%w", err)
			}
		}
		for i, column := range coordinates {
			value := column.Values[row]
			if !numeric.Finite(value) {
				return rows.Errorf(row, "x%d is missing or not finite; if the run blew up, audit the rows above this one", i+1)
			}
			run.Iterates = append(run.Iterates, value)
		}
	}
	return nil
}

// checkTime checks the t of the iterate that follows the given number of them.
func (r *TraceRun) checkTime(t float64, iterates int) error {
	switch expected := r.First + iterates; {
	case iterates == 0 && (t == 0 || t == 1):
		r.First = int(t)
	case iterates == 0:
		return fmt.Errorf("t is %g, but a run must be logged from its start, at t = 0 or 1", t)
	case t == float64(expected):
	case t == float64(r.First):
		return fmt.Errorf("t starts again at %g; give each run its own name in a column called run", t)
	default:
		return fmt.Errorf("t is %g, but %d comes next; a trace holds every iterate, in order", t, expected)
	}
	return nil
}

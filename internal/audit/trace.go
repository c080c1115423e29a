package audit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/table"
)

// A trace holds the iterates that some program logged.
type trace struct {
	path  string
	dim   int
	names []string // of the coordinates' columns
	runs  []*run

	narrow       table.Format              // that the iterates were stored in; it has no name if there is none
	single       bool                      // every number could be a float32
	sizeRounding func(eta float64) float64 // of a logged step size
}

// A run is one replica of a trace.
type run struct {
	name     string    // its cell in the run column, if there is one
	first    int       // the number that the file gives its first iterate: 0 or 1
	iterates []float64 // one after another, from the start
	sizes    []float64 // of the step that leaves each iterate; nil if they were not read
	rounding []float64 // bounds how far storing and printing moved each iterate

	count, epoch float64 // the counters of its last row
	rows         []int32 // the first of each iterate, while the trace is read
}

func (r *run) steps() int { return len(r.rounding) - 1 }

func (t *trace) at(r *run, step int) []float64 { return r.iterates[step*t.dim:][:t.dim] }

// The columns that follow the coordinates.
const (
	countColumn = iota
	epochColumn
	runColumn
	sizeColumn
)

var otherColumns = []table.Want{
	countColumn: {Name: "t", Aliases: []string{"iteration", "iter", "global_step", "trainer/global_step", "step"}, Optional: true},
	epochColumn: {Name: "epoch", Aliases: []string{"round"}, Optional: true},
	runColumn:   {Name: "run", Aliases: []string{"replica", "run_id", "seed"}, Optional: true, Text: true},
	sizeColumn:  {Name: "lr", Aliases: []string{"learning_rate", "lr-SGD", "step_size"}, Optional: true},
}

// readTrace reads a table with a column for each coordinate, under its name or as
// x1, x2, …. It looks for step sizes only if asked to.
func readTrace(path string, names []string, withSizes bool) (*trace, error) {
	dim, others := len(names), otherColumns
	if !withSizes {
		others = others[:sizeColumn]
	}
	wants := make([]table.Want, dim)
	for i, name := range names {
		wants[i] = table.Want{Name: "x" + strconv.Itoa(i+1), Precise: true}
		if !isReserved(name, dim) {
			wants[i].Aliases = append(wants[i].Aliases, name)
		}
		if name == "intercept" {
			wants[i].Aliases = append(wants[i].Aliases, "bias")
		} else if dim == 1 {
			wants[i].Aliases = append(wants[i].Aliases, "x")
		}
	}
	rows, err := table.Read(path, append(wants, others...))
	if missing, ok := errors.AsType[*table.NoColumnError](err); ok {
		return nil, fmt.Errorf("%s:%d: no column is named %q; a trace needs a header that names the coordinates %s, and the row that looks most like one is %.200q",
			path, missing.Line, missing.Name, describeCoordinates(names), missing.Header)
	} else if err != nil {
		return nil, err
	}
	for _, stray := range []string{"x0", "x" + strconv.Itoa(dim+1)} {
		if rows.Has(stray) && !slices.Contains(names, stray) {
			return nil, fmt.Errorf("%s: there is a column %s, but the problem's coordinates are %s", path, stray, describeCoordinates(names))
		}
	}
	rows.Columns = append(rows.Columns, nil) // for the step sizes, if they were not asked for
	t := &trace{path: path, dim: dim}
	if err := t.deal(rows); err != nil {
		return nil, err
	}
	return t, t.measure(rows)
}

// isReserved reports whether a feature's name already means another column.
func isReserved(name string, dim int) bool {
	for i := range dim {
		if table.SameName(name, "x"+strconv.Itoa(i+1)) {
			return true
		}
	}
	return slices.ContainsFunc(otherColumns, func(want table.Want) bool {
		return slices.ContainsFunc(append([]string{want.Name}, want.Aliases...), func(other string) bool { return table.SameName(name, other) })
	})
}

func describeCoordinates(names []string) string {
	described := "x1"
	if len(names) > 1 {
		described += " to x" + strconv.Itoa(len(names))
	}
	if last := names[len(names)-1]; last != "x" && last != "x"+strconv.Itoa(len(names)) {
		described += fmt.Sprintf(", or %q to %q", names[0], last)
	}
	return described
}

// measure checks the numbers of each run, and finds how they were rounded.
func (t *trace) measure(rows *table.Table) error {
	sizes, moves := rows.Columns[t.dim+sizeColumn], false
	var iterates [][]float64
	leastSize := 1e-30
	if sizes != nil {
		t.sizeRounding, leastSize = table.SettingRounding(sizes.Values), max(leastSize, 1e-15*floats.Max(sizes.Values))
	}
	for _, r := range t.runs {
		if j := slices.IndexFunc(r.iterates, func(v float64) bool { return !numeric.Finite(v) }); j >= 0 {
			return rows.Errorf(int(r.rows[j/t.dim]), "%s is missing or not finite; if the run blew up, audit the rows above this one", rows.Columns[j%t.dim].Name)
		}
		if sizes != nil {
			r.sizes = r.sizes[:len(r.rows)-1] // no step leaves the last iterate
			if j := slices.IndexFunc(r.sizes, func(v float64) bool { return v < 0 || !numeric.Finite(v) }); j >= 0 {
				return rows.Errorf(int(r.rows[j]), "%s must be the size of the step that leaves this row, 0 or more; or give --step or --schedule", sizes.Name)
			}
			// A warm-up begins at 0, where no method is defined. A step this short moves nothing either.
			for j, size := range r.sizes {
				r.sizes[j] = cmp.Or(size, leastSize)
			}
		}
		// The start may have been logged as it was typed, before it was stored.
		iterates, moves = append(iterates, r.iterates[t.dim:]), moves || len(r.rows) > 1
	}
	if !moves {
		return errors.New(t.path + ": no run has a second iterate, so there is no step to check")
	}
	printing := make([]func(float64) float64, t.dim)
	for i := range printing {
		printing[i], t.names = rows.Precision.Rounding(rows.Columns[i].Values), append(t.names, rows.Columns[i].Name)
	}
	narrow, isNarrow := table.StoredAs(iterates...)
	t.narrow, t.single = narrow, true
	each := make([]float64, t.dim)
	for _, r := range t.runs {
		r.rounding, r.rows = make([]float64, len(r.rows)), nil
		for step := range r.rounding {
			for i, v := range t.at(r, step) {
				each[i] = printing[i](v)
				// A float32 printed with its shortest digits has nine at most.
				t.single = t.single && (step == 0 || math.Abs(float64(float32(v))-v) <= each[i] || each[i] >= 1e-10*math.Abs(v))
				if isNarrow {
					each[i] += narrow.Spacing(v)
				}
			}
			r.rounding[step] = norm(each)
		}
	}
	return nil
}

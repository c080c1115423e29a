package fit

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/table"
)

// Limits on a log.
const (
	maxColumns   = 32   // of decisions, and of outcomes
	maxMagnitude = 1e40 // so that a fitted problem is within the limit of problem files
)

// Columns names the parts of a log.
type Columns struct {
	Decisions, Outcomes []string
	// Deployment labels the rows of one deployment. Without it, neighboring rows
	// with equal decisions are one.
	Deployment string
	// Pair labels two deployments that were made in random order.
	Pair string
}

// A Log holds deployments in order of time, each reduced to what a fit needs.
type Log struct {
	name    string
	columns Columns

	decisions, means dense.Matrix // a row for each deployment
	counts           []float64    // of each deployment's rows
	scatter          dense.Matrix // of all rows about their deployments' means
	paired           bool         // deployments 2k and 2k + 1 are a pair

	rows, incomplete, unpaired int // in use, and left out
}

// Load reads a log with a row for each observation. It leaves out the rows that
// lack a decision or an outcome and, if there are pairs, those in none.
func Load(path string, c Columns) (*Log, error) {
	wants, err := c.wants()
	if err != nil {
		return nil, err
	}
	rows, err := table.Read(path, wants)
	if err != nil {
		return nil, err
	}
	n, m := len(c.Decisions), len(c.Outcomes)
	r := &reader{Table: rows, log: &Log{name: path, columns: c}, decisions: rows.Columns[:n], outcomes: rows.Columns[n : n+m]}
	if c.Deployment != "" {
		r.labels = rows.Columns[n+m]
	}
	if c.Pair != "" {
		r.pairs, r.log.paired = rows.Columns[len(wants)-1], true
	}
	if err := r.group(); err != nil {
		return nil, err
	}
	order := r.chronology()
	if r.pairs != nil {
		if order, err = r.pairUp(order); err != nil {
			return nil, err
		}
	}
	r.summarize(order)
	return r.log, nil
}

func (c Columns) wants() ([]table.Want, error) {
	if n, m := len(c.Decisions), len(c.Outcomes); min(n, m) < 1 || max(n, m) > maxColumns {
		return nil, fmt.Errorf("there are %d decisions and %d outcomes; a fit takes 1 to %d of each", n, m, maxColumns)
	}
	var wants []table.Want
	for _, name := range slices.Concat(c.Decisions, c.Outcomes) {
		wants = append(wants, table.Want{Name: strings.TrimSpace(name), Units: true})
	}
	for _, name := range []string{c.Deployment, c.Pair} {
		if name != "" {
			wants = append(wants, table.Want{Name: strings.TrimSpace(name), Text: true})
		}
	}
	for i, want := range wants {
		if slices.ContainsFunc(wants[:i], func(w table.Want) bool { return strings.EqualFold(w.Name, want.Name) }) {
			return nil, fmt.Errorf("column %q is named twice; each has one role", want.Name)
		}
	}
	return wants, nil
}

// A reader sorts the rows of a table into deployments.
type reader struct {
	*table.Table

	log                 *Log
	decisions, outcomes []*table.Column
	labels, pairs       *table.Column // nil unless named

	deploymentOf []int32 // for each row; -1 if it is left out
	firstRows    []int   // for each deployment
}

func (r *reader) group() error {
	r.deploymentOf = slices.Repeat([]int32{-1}, r.Rows())
	key := cmp.Or(r.labels, r.pairs)
	var labeled [][]int // the deployments of each label or, without labels, of each pair
	if key != nil {
		labeled = make([][]int, len(key.Levels))
	}
	for row := range r.Rows() {
		used, err := r.uses(row)
		if err != nil {
			return err
		}
		if !used {
			continue
		}
		candidates := []int{len(r.firstRows) - 1}[:min(len(r.firstRows), 1)]
		if key != nil {
			candidates = labeled[int(key.Values[row])]
		}
		i := slices.IndexFunc(candidates, func(d int) bool { return r.sameDecision(row, r.firstRows[d]) })
		deployment := len(r.firstRows)
		switch {
		case i >= 0:
			deployment = candidates[i]
		case r.labels != nil && len(candidates) == 1:
			return r.Errorf(row, "deployment %.40q had another decision in an earlier row; give each deployment its own label", level(r.labels, row))
		case len(candidates) == 2:
			return r.Errorf(row, "pair %.40q has a third decision; a pair is two deployments", level(r.pairs, row))
		default:
			r.firstRows = append(r.firstRows, row)
			if key != nil {
				labeled[int(key.Values[row])] = append(labeled[int(key.Values[row])], deployment)
			}
		}
		r.deploymentOf[row] = int32(deployment)
		r.log.rows++
	}
	switch {
	case r.log.rows > 0:
		return nil
	case r.log.unpaired > 0:
		return fmt.Errorf("%s: no complete row has a label in column %q", r.log.name, r.log.columns.Pair)
	}
	for _, column := range r.Columns {
		if !slices.ContainsFunc(column.Values, numeric.Finite) {
			return fmt.Errorf("%s: column %q is empty", r.log.name, column.Name)
		}
	}
	return fmt.Errorf("%s: every row lacks a decision or an outcome", r.log.name)
}

// uses checks a row, and counts it if it is left out.
func (r *reader) uses(row int) (bool, error) {
	complete := true
	for _, column := range r.Columns[:len(r.decisions)+len(r.outcomes)] {
		value := column.Values[row]
		if math.Abs(value) > maxMagnitude {
			return false, r.Errorf(row, "column %q: %g is beyond the limit of %g", column.Name, value, maxMagnitude)
		}
		complete = complete && !math.IsNaN(value)
	}
	switch {
	case !complete:
		r.log.incomplete++
	case r.pairs != nil && math.IsNaN(r.pairs.Values[row]):
		r.log.unpaired++
	case r.labels != nil && math.IsNaN(r.labels.Values[row]):
		return false, r.Errorf(row, "column %q is empty, so the row belongs to no deployment", r.labels.Name)
	default:
		return true, nil
	}
	return false, nil
}

func (r *reader) sameDecision(a, b int) bool {
	return !slices.ContainsFunc(r.decisions, func(c *table.Column) bool { return c.Values[a] != c.Values[b] })
}

func level(c *table.Column, row int) string { return c.Levels[int(c.Values[row])] }

var isoDate = regexp.MustCompile(`^\d{4}-\d\d(-\d\d|$)`)

// chronology lists the deployments by their labels if those are numbers or ISO
// dates, and otherwise as they first appear.
func (r *reader) chronology() []int {
	order, times := make([]int, len(r.firstRows)), make([]float64, len(r.firstRows))
	numbers, dates := r.labels != nil, r.labels != nil
	for d, row := range r.firstRows {
		order[d] = d
		if numbers {
			times[d], numbers = table.Number(level(r.labels, row))
		}
		dates = dates && isoDate.MatchString(level(r.labels, row))
	}
	switch {
	case numbers:
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(times[a], times[b]), a-b) })
	case dates:
		slices.SortFunc(order, func(a, b int) int {
			return strings.Compare(level(r.labels, r.firstRows[a]), level(r.labels, r.firstRows[b]))
		})
	}
	return order
}

// pairUp puts the two deployments of each pair side by side.
func (r *reader) pairUp(order []int) ([]int, error) {
	for row, d := range r.deploymentOf {
		if d >= 0 && r.pairs.Values[row] != r.pairs.Values[r.firstRows[d]] {
			return nil, r.Errorf(row, "deployment %.40q is in two pairs", level(r.labels, row))
		}
	}
	members := make([][]int, len(r.pairs.Levels))
	for _, d := range order {
		pair := int(r.pairs.Values[r.firstRows[d]])
		members[pair] = append(members[pair], d)
	}
	var paired []int
	for _, d := range order {
		row := r.firstRows[d]
		switch pair := members[int(r.pairs.Values[row])]; {
		case len(pair) != 2 || r.sameDecision(r.firstRows[pair[0]], r.firstRows[pair[1]]):
			return nil, r.Errorf(row, "pair %.40q is not two deployments with different decisions; empty its cells in column %q to leave it out",
				level(r.pairs, row), r.pairs.Name)
		case pair[0] == d:
			paired = append(paired, pair...)
		}
	}
	return paired, nil
}

// summarize fills the log with the deployments in the given order.
func (r *reader) summarize(order []int) {
	log, m, position := r.log, len(r.outcomes), make([]int, len(order))
	log.decisions, log.means = dense.New(len(order), len(r.decisions)), dense.New(len(order), m)
	log.counts, log.scatter = make([]float64, len(order)), dense.New(m, m)
	for t, d := range order {
		position[d] = t
		for j, column := range r.decisions {
			log.decisions.Row(t)[j] = column.Values[r.firstRows[d]]
		}
	}
	outcome := make([]float64, m)
	for row, d := range r.deploymentOf {
		if d >= 0 {
			for i, column := range r.outcomes {
				outcome[i] = column.Values[row]
			}
			log.observe(position[d], outcome)
		}
	}
}

// observe adds an outcome to deployment t by Welford's update, and overwrites it.
func (l *Log) observe(t int, outcome []float64) {
	l.counts[t]++
	mean := l.means.Row(t)
	for i := range outcome {
		outcome[i] -= mean[i]
		mean[i] += outcome[i] / l.counts[t]
	}
	if l.counts[t] > 1 {
		l.scatter.AddOuter(1-1/l.counts[t], outcome)
	}
}

// Package gate compares two files of Go benchmark results and, unlike
// benchstat, reaches a verdict that can fail a build.
//
// A regression is any rise in an exact count, a timing that is both
// significantly and substantially worse, or a benchmark that went missing.
package gate

import (
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
)

// Limits says when a noisy measurement counts as changed. It must pass both.
type Limits struct {
	Alpha     float64 `json:"alpha"`     // of the Mann-Whitney U test
	Threshold float64 `json:"threshold"` // of the relative change in the median
}

// DefaultLimits need five runs a side. Significance alone, at 0.05, would fail
// a suite of twenty unchanged benchmarks on about one night in three.
var DefaultLimits = Limits{Alpha: 0.01, Threshold: 0.10}

// A Comparison is the JSON document of loopcheck compare.
type Comparison struct {
	Format  int      `json:"format"`
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Limits  Limits   `json:"limits"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons,omitempty"` // why some rows were not judged
	Rows    []Row    `json:"rows"`
}

// Verdict sums up a comparison.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "regression"
	Undecided Verdict = "undecided" // something could not be judged, or the run failed
)

// A Row compares one benchmark in one unit.
type Row struct {
	Package string       `json:"package,omitempty"`
	Name    string       `json:"name"`
	Unit    string       `json:"unit"`
	Exact   bool         `json:"exact"`
	Old     Summary      `json:"old"`
	New     Summary      `json:"new"`
	Change  number.Float `json:"change"` // new/old − 1
	P       number.Float `json:"p"`      // undefined for an exact count
	Outcome Outcome      `json:"outcome"`

	owed bool // the old file measures it and it has a worse side, so a pass needs it judged
}

// A Summary describes one side of a row. With no runs, its numbers are undefined.
type Summary struct {
	Center number.Float `json:"center"` // the median, or an exact count
	Spread number.Float `json:"spread"` // relative half-width of the 95% interval; needs six runs
	Runs   int          `json:"runs"`
}

// Outcome is the finding of one row.
type Outcome string

// The outcomes. Regressed and Missing fail the gate.
const (
	Unchanged  Outcome = "unchanged"
	Improved   Outcome = "improved"
	Regressed  Outcome = "regressed"
	Missing    Outcome = "missing"
	Added      Outcome = "added"
	TooFewRuns Outcome = "too few runs"
	NotJudged  Outcome = "not judged" // see [Comparison.Reasons]
)

// Compare judges the new measurements against the old.
func Compare(before, after *File, limits Limits) (*Comparison, error) {
	if !(limits.Alpha > 0 && limits.Alpha < 1) || !(limits.Threshold >= 0) || !number.Float(limits.Threshold).Defined() {
		return nil, fmt.Errorf("alpha is %v and the threshold %v: need 0 < alpha < 1 and a finite threshold >= 0", limits.Alpha, limits.Threshold)
	}
	c := &Comparison{Format: 1, Old: before.Path, New: after.Path, Limits: limits}
	c.explain(after.failed)
	j := judge{before: before, after: after, limits: limits}
	forOld, forNew := namings(before, after)
	unmatched := forNew.index(after)
	ran := map[key]bool{}
	for k := range unmatched {
		ran[key{pkg: k.pkg, name: k.name}] = true
	}
	for _, s := range before.Series {
		k := forOld.key(s)
		row, reason := j.row(k, s, unmatched[k], ran[key{pkg: k.pkg, name: k.name}])
		delete(unmatched, k)
		c.Rows = append(c.Rows, row)
		c.explain(reason)
	}
	for _, s := range after.Series {
		k := forNew.key(s)
		if _, added := unmatched[k]; added {
			row, reason := j.row(k, Series{}, s, true)
			c.Rows = append(c.Rows, row)
			c.explain(reason)
		}
	}
	c.conclude(after.failed != "")
	return c, nil
}

func (c *Comparison) explain(reason string) {
	const mostReasons = 20
	if reason != "" && len(c.Reasons) < mostReasons && !slices.Contains(c.Reasons, reason) {
		c.Reasons = append(c.Reasons, reason)
	}
}

// Count returns the number of rows with any of the given outcomes.
func (c *Comparison) Count(outcomes ...Outcome) int {
	n := 0
	for _, row := range c.Rows {
		if slices.Contains(outcomes, row.Outcome) {
			n++
		}
	}
	return n
}

// conclude passes only what was judged. It never passes a run that failed: a new
// benchmark that breaks leaves no row.
func (c *Comparison) conclude(runFailed bool) {
	judged := func(r Row) bool { return r.Outcome == Unchanged || r.Outcome == Improved }
	timings := slices.DeleteFunc(slices.Clone(c.Rows), func(r Row) bool { return !Timing(r.Unit) })
	c.Verdict = Undecided
	switch {
	case c.Count(Missing, Added) == len(c.Rows):
		c.explain(fmt.Sprintf("nothing to compare: %s and %s have no measurement in common", c.Old, c.New))
	case c.Count(Regressed, Missing) > 0:
		c.Verdict = Fail
	case runFailed, !slices.ContainsFunc(c.Rows, judged), slices.ContainsFunc(c.Rows, func(r Row) bool { return r.owed && !judged(r) }):
		// The rows have given the reasons.
	case len(timings) > 0 && !slices.ContainsFunc(timings, judged):
		c.explain(fmt.Sprintf("no timing was judged: %s has none of those in %s", c.Old, c.New))
	default:
		c.Verdict = Pass
	}
}

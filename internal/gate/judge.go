package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A judge decides the rows of one comparison.
type judge struct {
	before, after *File
	limits        Limits
}

// row compares two series, either of which may be empty; ran says whether the
// new file has the benchmark in any unit. It also says why, if it cannot judge.
func (j judge) row(k key, before, after Series, ran bool) (_ Row, reason string) {
	row := Row{Package: k.pkg, Name: k.name, Unit: k.unit, Exact: j.before.Exact(k.unit) || j.after.Exact(k.unit), P: number.Undefined()}
	better := j.better(k.unit, row.Exact)
	row.Old, row.New = summarize(before.Values, row.Exact, better), summarize(after.Values, row.Exact, better)
	if row.Change = (row.New.Center - row.Old.Center) / number.Float(math.Abs(float64(row.Old.Center))); row.New.Center == row.Old.Center {
		row.Change = 0
	}
	row.owed = before.Unit != "" && better != 0
	gain := float64(row.Change) * float64(better)

	switch {
	case before.flaw != "" || after.flaw != "":
		row.Outcome, reason = NotJudged, cmp.Or(after.flaw, before.flaw)
	case row.Old.Runs == 0:
		row.Outcome = Added
	case row.New.Runs == 0 && (!ran || row.Exact || Timing(k.unit)):
		row.Outcome = Missing
	case row.New.Runs == 0:
		row.Outcome, reason = NotJudged, fmt.Sprintf("%s does not measure %s", j.after.Path, k.unit)
	case row.Exact:
		const rounding = 1e-12
		row.Outcome = classify(gain, rounding)
	case better == 0:
		row.Outcome, reason = NotJudged, fmt.Sprintf(`%s is not judged: no line "Unit %[1]s better=lower" or "better=higher" says which way is worse`, k.unit)
	case Timing(k.unit) && before.CPU != after.CPU && before.CPU != "" && after.CPU != "":
		row.Outcome, reason = NotJudged, fmt.Sprintf("timings are not compared, because the cpu lines differ: %q and %q", before.CPU, after.CPU)
	case leastP(row.Old.Runs, row.New.Runs) > j.limits.Alpha:
		row.Outcome, reason = TooFewRuns, fmt.Sprintf("too few runs to tell: %d and %d cannot reach p <= %g; run each build ten times", row.Old.Runs, row.New.Runs, j.limits.Alpha)
	default:
		row.P, row.Outcome = number.Float(mannWhitney(before.Values, after.Values)), Unchanged
		if float64(row.P) <= j.limits.Alpha {
			row.Outcome = classify(gain, j.limits.Threshold)
		}
	}
	return row, reason
}

// better returns +1 if higher values are better, −1 if lower ones are, and 0 if that is unknown.
func (j judge) better(unit string, exact bool) int {
	switch declared := cmp.Or(j.before.units.GetBetter(unit), j.after.units.GetBetter(unit)); {
	case declared != 0:
		return declared
	case isRate(unit):
		return +1
	case exact || isDuration(unit):
		return -1
	}
	return 0
}

func classify(gain, threshold float64) Outcome {
	switch {
	case gain < -threshold:
		return Regressed
	case gain > threshold:
		return Improved
	}
	return Unchanged
}

func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

func summarize(values []float64, exact bool, better int) Summary {
	s := Summary{Center: number.Undefined(), Spread: number.Undefined(), Runs: len(values)}
	switch {
	case len(values) == 0:
	case exact && better > 0: // should a count vary after all, its worst run is judged
		s.Center = number.Float(slices.Min(values))
	case exact:
		s.Center = number.Float(slices.Max(values))
	default:
		summary := benchmath.AssumeNothing.Summary(sample(values), 0.95)
		s.Center = number.Float(summary.Center)
		s.Spread = number.Float(max(summary.Hi-summary.Center, summary.Center-summary.Lo) / math.Abs(summary.Center))
	}
	return s
}

package reports

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/reports/figures"
)

// WorstCase returns a figure of the claim's worst trajectory beside its bound:
// the counterexample if there is one, or else the case that came closest.
// The figure has no panels, and cannot be written, if the claim compares no
// numbers.
func WorstCase(result check.ClaimResult) figures.Figure {
	w := plotted(result)
	if !hasTrace(w) {
		return figures.Figure{}
	}
	panel := witnessPanel(w, result.Failure)
	panel.Title = result.ID
	return figures.Of(panel)
}

// plotted prefers a trajectory to the single comparison that may be worse.
func plotted(result check.ClaimResult) *check.Witness { return cmp.Or(result.Trajectory, result.Worst) }

func hasTrace(w *check.Witness) bool { return w != nil && len(w.Trace) > 0 }

// witnessFigure is WorstCase as a part of a page.
func witnessFigure(w *check.Witness, failure *check.Counterexample) []doc.Block {
	if !hasTrace(w) {
		return nil
	}
	return []doc.Block{doc.Figure{Draw: func() figures.Figure { return figures.Of(witnessPanel(w, failure)) }}}
}

func witnessPanel(w *check.Witness, failure *check.Counterexample) figures.Panel {
	var ts, lhs, rhs []float64
	for _, p := range w.Trace {
		ts, lhs, rhs = append(ts, float64(p.T)), append(lhs, float64(p.LHS)), append(rhs, float64(p.RHS))
	}
	seen, limits, bound := lhs, rhs, "bound"
	if w.Lower {
		seen, limits, bound = rhs, lhs, "lower bound"
	} else if !w.Ratio.Defined() { // it may be an equation
		bound = "claimed"
	}
	if len(ts) == 1 {
		return figures.Panel{Strip: true, X: figures.Axis{Label: w.Bound}, Layers: []figures.Layer{
			bar("observed", seen[0], 2, figures.Blue), bar(bound, limits[0], 1, figures.Orange),
		}}
	}

	// What matters is near the bound, so small observed values do not call for a logarithmic axis.
	panel := figures.Panel{Y: figures.Axis{Label: w.Bound, Log: spansDecades(slices.Concat(limits, []float64{slices.Max(seen)}))}}
	xs := limits
	limit := figures.Line{Label: bound, Color: figures.Orange, Dashed: true}
	if isCourse(ts) {
		observed := figures.Line{Label: "observed", X: ts, Y: seen}
		if len(ts) <= 20 {
			observed.Marker = figures.Dot
		}
		xs, limit.X, limit.Y = ts, ts, limits
		panel.X, panel.Layers = figures.Axis{Label: "t", Log: isGeometric(ts) && (!panel.Y.Log || !keepsItsRate(ts, limits))}, []figures.Layer{observed, limit}
	} else {
		// Separate comparisons are set against their bounds, which form the diagonal.
		limit.X = slices.Sorted(slices.Values(finiteOrZero(slices.Concat(lhs, rhs))))
		limit.Y = limit.X
		panel.X = figures.Axis{Label: bound, Log: panel.Y.Log}
		panel.Layers = []figures.Layer{figures.Points{Label: "observed", X: limits, Y: seen}, limit}
	}
	if failure == nil {
		panel.Layers = append(panel.Layers, excused(w.Trace, xs, seen)...)
	} else if v := failure.Violation; v != nil {
		x, y := v.RHS, v.LHS
		if w.Lower {
			x, y = y, x
		}
		if isCourse(ts) {
			x = v.Step
		}
		panel.Layers = append(panel.Layers, figures.Points{
			Label: "first violation", X: []float64{float64(x)}, Y: []float64{float64(y)}, Color: figures.Ink, Marker: figures.Cross,
		})
	}
	return panel
}

// excused marks the points of a passing case that lie visibly past their bound,
// as they may below its rounding floor or by sampling error.
func excused(trace []check.TracePoint, xs, ys []float64) []figures.Layer {
	points := figures.Points{Label: "past it only by numerical or sampling error", Color: figures.Gray, Marker: figures.Ring}
	for i, p := range trace {
		if float64(p.LHS-p.RHS) > 0.01*math.Abs(float64(p.RHS)) {
			points.X, points.Y = append(points.X, xs[i]), append(points.Y, ys[i])
		}
	}
	if points.X == nil {
		return nil
	}
	return []figures.Layer{points}
}

func bar(name string, value float64, lane int, color figures.Color) figures.Span {
	return figures.Span{Label: name + ": " + doc.Number(value), From: min(value, 0), To: max(value, 0), Lane: lane, Color: color}
}

// isCourse reports whether ts are the times of one trajectory.
func isCourse(ts []float64) bool {
	return !slices.ContainsFunc(ts, math.IsNaN) && slices.IsSorted(ts) && ts[0] < ts[len(ts)-1]
}

// isGeometric reports whether most of ts would crowd the start of a linear axis.
func isGeometric(ts []float64) bool { return len(ts) > 4 && ts[len(ts)/2] < ts[len(ts)-1]/20 }

// keepsItsRate reports whether a curve, on a logarithmic scale, still has a good
// part of its way to go at half time. Linear time then shows its rate as a slope.
func keepsItsRate(ts, ys []float64) bool {
	last := len(ts) - 1
	half, _ := slices.BinarySearch(ts, ts[last]/2)
	return math.Log(ys[last]/ys[half])/math.Log(ys[last]/ys[0]) > 0.25
}

// spansDecades reports whether values call for a logarithmic axis.
func spansDecades(values []float64) bool {
	positive := slices.DeleteFunc(finiteOrZero(values), func(v float64) bool { return v <= 0 })
	return 3*len(positive) > 2*len(values) && slices.Max(positive) > 50*slices.Min(positive)
}

// finiteOrZero returns a copy of values with zero in place of those that are not finite.
func finiteOrZero(values []float64) []float64 {
	values = slices.Clone(values)
	for i, v := range values {
		if !numeric.Finite(v) {
			values[i] = 0
		}
	}
	return values
}

package conjecture

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/expect"
)

// Exact moments skip ahead by squaring. For a critically damped method the error
// of that grows with the length of a skip, so a late violation must also show
// with skips of at most this many steps.
const shortSkip = 64

// judgeBy holds the trial against its run.
func (tr *trial) judgeBy(judged *expect.Trial, route expect.Route) error {
	if !tr.conjecture.remembers || !tr.conjecture.skips(route == expect.Exact) {
		return judged.Judge(route, tr)
	}
	first := &wary{trial: tr}
	if err := judged.Judge(route, first); err != nil || !first.stopped {
		return err
	}
	for t := shortSkip; t < judged.Run.Steps; t += shortSkip {
		judged.Run.At = append(judged.Run.At, t)
	}
	slices.Sort(judged.Run.At)
	tr.pass.Spend(float64(len(judged.Run.At)) / 200) // about the points of a usual case
	return judged.Judge(route, resumed{tr, tr.previous.T})
}

// wary compares a run up to the first late step that seems to fail.
type wary struct {
	*trial
	stopped bool
}

func (w *wary) Compare(point expect.Point) {
	if point.T > 16*shortSkip && !w.stopped && !w.done() {
		before, values, errors := *w.trial, slices.Clone(w.values), slices.Clone(w.errors)
		w.stopped = w.visit(point, w.previous.Dist2) && w.fails()
		*w.trial = before
		copy(w.values, values)
		copy(w.errors, errors)
	}
	if !w.stopped {
		w.trial.Compare(point)
	}
}

// resumed compares a second run after a step that the first has covered.
type resumed struct {
	*trial
	after int
}

func (r resumed) Compare(point expect.Point) {
	if point.T == r.after {
		r.visit(point, 0)
	} else if point.T > r.after {
		r.trial.Compare(point)
	}
}

package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/theory"
)

// An outcome is how one case ended.
type outcome int

const (
	passed outcome = iota
	discarded
	violated
	broken // an error, a panic or NaN
)

func (o outcome) failed() bool { return o == violated || o == broken }

// A trial is one case that has been run.
type trial[I any] struct {
	instance I
	point    point // nil unless a family built the instance
	pass     *Pass
	outcome  outcome
	reason   error // why it was discarded or broken
}

// kept returns a trial that outlives the next one, which may reuse its point's memory.
func (t trial[I]) kept() trial[I] {
	t.point = slices.Clone(t.point)
	return t
}

var errNothingCompared = errors.New("the case compared nothing")

// try runs one case.
func try[I any](run func(*Pass, I) error, instance I, pass *Pass) trial[I] {
	t := trial[I]{instance: instance, pass: pass}
	err := guard(func() error { return run(pass, instance) })
	switch {
	case errors.Is(err, theory.ErrHypothesis): // whatever it compared was then no bound
		t.outcome, t.reason = discarded, err
	case pass.violation != nil:
		t.outcome = violated
	case pass.err != nil:
		t.outcome, t.reason = broken, pass.err
	case err != nil:
		t.outcome, t.reason = broken, err
	case !pass.compared:
		t.outcome, t.reason = discarded, errNothingCompared
	}
	return t
}

// tryPoint runs the case that a family builds from a draw.
func tryPoint[I any](run func(*Pass, I) error, family Family[I], d Draw, pass *Pass) trial[I] {
	var instance I
	var read point
	if err := guard(func() error { instance, read = family.at(d); return nil }); err != nil {
		return generatorFailure[I](err, pass)
	}
	t := try(run, instance, pass)
	t.point = read
	return t
}

func generatorFailure[I any](err error, pass *Pass) trial[I] {
	return trial[I]{pass: pass, outcome: broken, reason: fmt.Errorf("the generator failed: %w", err)}
}

// guard turns a panic in a claim's code into an error, so that one broken
// claim does not take the results of the others with it.
func guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return f()
}

// message describes a failed trial in one line.
func (t trial[I]) message() string {
	if t.outcome == violated {
		return t.pass.violation.Message
	}
	return t.reason.Error()
}

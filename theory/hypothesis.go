package theory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// ErrHypothesis matches, under [errors.Is], every error that reports an unmet
// hypothesis. Such an error means that a theorem says nothing about the given
// numbers, not that it is false.
var ErrHypothesis = errors.New("hypothesis not met")

// A Value is a named number that a hypothesis was judged on.
type Value struct {
	Name   string
	Number float64
}

// A HypothesisError names a condition that does not hold and the values that break it.
type HypothesisError struct {
	Condition string // such as "rho < 1"
	Values    []Value
}

func (e *HypothesisError) Error() string { return ErrHypothesis.Error() + ": " + e.need() }

// Need returns an error's text for a place that already says that a hypothesis
// is not met, such as "need rho < 1, but rho = 2".
func Need(err error) string {
	if unmet, ok := errors.AsType[*HypothesisError](err); ok {
		return unmet.need()
	}
	return err.Error()
}

func (e *HypothesisError) need() string {
	message := "need " + e.Condition
	if len(e.Values) == 0 {
		return message
	}
	values := make([]string, len(e.Values))
	for i, v := range e.Values {
		values[i] = fmt.Sprintf("%s = %.6g", v.Name, v.Number)
	}
	return message + ", but " + strings.Join(values, ", ")
}

// Unwrap returns [ErrHypothesis].
func (*HypothesisError) Unwrap() error { return ErrHypothesis }

// Is names a number for [Require].
func Is(name string, number float64) Value { return Value{name, number} }

// Require returns nil if holds is true, and otherwise a [*HypothesisError].
// Write holds as the condition itself, not as a negated opposite, so that NaN
// is refused:
//
//	err := theory.Require(rho < 1, "rho < 1", theory.Is("rho", rho))
//
// Join several with [cmp.Or] to report the first that fails.
func Require(holds bool, condition string, values ...Value) error {
	if holds {
		return nil
	}
	// The copy keeps values on the caller's stack when the condition holds.
	return &HypothesisError{condition, append([]Value(nil), values...)}
}

// The three conditions below return before they build their message, as bounds
// are evaluated in inner loops.

// RequirePositive is [Require] for 0 < v < ∞.
func RequirePositive(name string, v float64) error {
	if v > 0 {
		return finite(name, v)
	}
	return Require(false, name+" > 0", Is(name, v))
}

// RequireNonnegative is [Require] for 0 ≤ v < ∞.
func RequireNonnegative(name string, v float64) error {
	if v >= 0 {
		return finite(name, v)
	}
	return Require(false, name+" >= 0", Is(name, v))
}

func finite(name string, v float64) error {
	if numeric.Finite(v) {
		return nil
	}
	return Require(false, name+" to be finite", Is(name, v))
}

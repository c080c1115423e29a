// Package conjecture turns a bound that is typed as a formula into an ordinary
// claim, which package check then fuzzes, climbs, simplifies and replays.
//
// The assumptions are solved, not filtered: instances are drawn from the region
// that they allow, up to its edges. A comparison fails only if it still fails in
// interval arithmetic, with every measured value widened by its error.
// docs/conjectures.md lists the names, the ranges searched and the limits.
package conjecture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loopcheck/loopcheck/check"
)

// Limits on a [Definition].
const (
	MaxAssumptions = 32 // conditions, counting each side of an "and"
	MaxComparisons = 8  // in the bound
	MaxParameters  = 16
)

// A Definition is a conjecture as typed.
type Definition struct {
	ID    string
	Title string // optional

	// Family is "quadratic", "non-quadratic", "reweighted" or "logistic", as in
	// package gen, or "flow".
	Family string
	// Method is one of [sim.MethodNames], or for flows "rgd" (the default) or "prm".
	Method string
	// Average measures the average of the iterates in place of the last.
	Average bool
	// Regularizers lists the terms that an instance may have: "ridge", "l1",
	// "box" and "ball". Instances without them are searched too.
	Regularizers []string

	// Parameters holds further names for the formulas, each with its closed range.
	// One that is more than a single number is searched, and cannot be negative.
	Parameters map[string][2]float64

	Assume []string // conditions on the constants, and on the step t
	Bound  string   // comparisons that are to hold at every step

	// Text is the file that all this was read from. Counterexamples carry it.
	Text string
}

// A FieldError is a fault in one field of a [Definition].
type FieldError struct {
	Field string // in lower case; "parameters.NAME" for a parameter
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// A Conjecture is a compiled [Definition].
type Conjecture struct {
	claim    check.Checker
	iterates *iterates // nil for a flow
}

const flowFamily = "flow"

var families = []string{"quadratic", "non-quadratic", "reweighted", "logistic", flowFamily}

const longestID = 200

// New compiles a definition. Every error is a [*FieldError].
func New(d Definition) (*Conjecture, error) {
	if strings.TrimSpace(d.ID) == "" || utf8.RuneCountInString(d.ID) > longestID {
		return nil, &FieldError{"id", fmt.Errorf("give a name of 1 to %d characters", longestID)}
	}
	var err error
	if d.Family, err = choose("family", d.Family, families); err != nil {
		return nil, err
	}
	if d.Family == flowFamily {
		f, err := newFlows(d)
		if err != nil {
			return nil, err
		}
		return &Conjecture{claim: newClaim(f.info(), f.space, f.draw, f.run)}, nil
	}
	it, err := newIterates(d)
	if err != nil {
		return nil, err
	}
	return &Conjecture{newClaim(it.info(), it.space, it.draw, it.run), it}, nil
}

func newClaim[I any](info check.Info, s *space, draw check.Family[I], run func(*check.Pass, I) error) check.Checker {
	return &check.Claim[I]{Info: info, Family: draw, Run: func(p *check.Pass, instance I) error { return s.explain(run(p, instance)) }}
}

// Claim returns the claim that the conjecture holds.
func (c *Conjecture) Claim() check.Checker { return c.claim }

// info describes a conjecture about the given subject.
func (d Definition) info(subject string, evidence check.Evidence, note string) check.Info {
	return check.Info{
		ID: d.ID, Title: cmp.Or(d.Title, subject), Statement: d.Bound, Hypotheses: append([]string{subject}, d.Assume...),
		Note: note, Origin: check.Conjectured, Evidence: evidence, Definition: d.Text,
	}
}

// choose returns the choice that was typed, whatever its case and word separators.
func choose(field, typed string, choices []string) (string, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(plain(c), plain(typed)) }); i >= 0 {
		return choices[i], nil
	}
	// The list is short, and the nearest spelling often means something else, as rgd does for sgd.
	fault := fmt.Sprintf("%.80q is not known", typed)
	if typed == "" {
		fault = "a value is required"
	}
	return "", &FieldError{field, fmt.Errorf("%s; expected one of %s", fault, strings.Join(choices, ", "))}
}

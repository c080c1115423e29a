// Package conjecture turns a claim file, in which a bound is typed as a formula,
// into an ordinary claim, which package check then fuzzes, climbs, simplifies and
// replays.
//
// The assumptions are solved, not filtered: instances are drawn from the region
// that they allow, up to its edges. A comparison fails only if it still fails in
// interval arithmetic, with every measured value widened by its error.
// docs/conjectures.md lists the names, the ranges searched and the limits.
package conjecture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/props/gen"
)

// Limits on a definition.
const (
	maxAssumptions = 32 // conditions, counting each side of an "and"
	maxComparisons = 8  // in the bound
	maxParameters  = 16
	longestID      = 200
)

// A definition is a conjecture as typed; docs/conjectures.md describes the keys.
type definition struct {
	ID, Title, Family string

	Method  string       // a built-in one, unless there is a Form
	Form    *linear.Form // of the user's own
	Average string       // "", theoryAverage or plainMean

	Schedule, Batch, InnerSteps string

	Regularizers []string
	Parameters   map[string][2]float64 // closed ranges
	Assume       []string
	Bound        string

	Text   string // the file, with its method; counterexamples carry it
	Stored bool   // it comes from a counterexample, so an earlier release may have accepted it
}

// The averages.
const (
	theoryAverage = "true"
	plainMean     = "mean"
)

// A fieldError is a fault in one key of a definition.
type fieldError struct {
	field string // "parameters.NAME" for a parameter
	err   error
}

func (e *fieldError) Error() string { return e.field + ": " + e.err.Error() }
func (e *fieldError) Unwrap() error { return e.err }

func faultIn(field, format string, args ...any) error {
	return &fieldError{field, fmt.Errorf(format, args...)}
}

// A Conjecture is a compiled claim file.
type Conjecture struct {
	subject
	space    *space
	iterates *iterates // nil for a flow
}

// A subject is what a conjecture is about: iterates, or a flow.
type subject interface {
	// claim returns the claim that searches a space.
	claim(*space) check.Checker
	// moved returns an instance with another value of a parameter, and with its
	// constants as near to the given ones as the assumptions then allow.
	moved(instance json.RawMessage, name string, value float64) (json.RawMessage, error)
}

const flowFamily = "flow"

var families = []string{string(gen.NonQuadratic), string(gen.Quadratic), string(gen.General), string(gen.Reweighted), string(gen.Logistic), flowFamily}

// compile returns only errors of the type [*fieldError].
func compile(d definition) (*Conjecture, error) {
	if strings.TrimSpace(d.ID) == "" || utf8.RuneCountInString(d.ID) > longestID {
		return nil, faultIn("id", "give a name of 1 to %d characters", longestID)
	}
	var err error
	if d.Family != "" {
		if d.Family, err = choose("family", d.Family, families); err != nil {
			return nil, err
		}
	}
	if d.Family == flowFamily {
		f, err := newFlows(d)
		if err != nil {
			return nil, err
		}
		return &Conjecture{subject: f, space: f.space}, nil
	}
	it, err := newIterates(d)
	if err != nil {
		return nil, err
	}
	return &Conjecture{it, it.space, it}, nil
}

func newClaim[I any](info check.Info, s *space, draw func(*check.Draw, *space) I, run func(*check.Pass, I) error) *check.Claim[I] {
	return &check.Claim[I]{
		Info:   info,
		Family: func(d *check.Draw) I { return draw(d, s) },
		Run:    func(p *check.Pass, instance I) error { return s.explain(run(p, instance)) },
	}
}

// Claim returns the claim that the conjecture holds.
func (c *Conjecture) Claim() check.Checker { return c.claim(c.space) }

// info describes a conjecture about the given subject.
func (d definition) info(subject string, evidence check.Evidence, note string) check.Info {
	hypotheses := []string{subject}
	for _, key := range [][2]string{{"eta", d.Schedule}, {"batch", d.Batch}, {"inner_steps", d.InnerSteps}} {
		if key[1] != "" {
			hypotheses = append(hypotheses, key[0]+" == "+key[1])
		}
	}
	return check.Info{
		ID: d.ID, Title: cmp.Or(d.Title, subject), Statement: d.Bound, Hypotheses: append(hypotheses, d.Assume...),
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
	fault := fmt.Errorf("%.80q is not known", typed)
	if typed == "" {
		fault = errors.New("a value is required")
	}
	return "", faultIn(field, "%w; expected one of %s", fault, strings.Join(choices, ", "))
}

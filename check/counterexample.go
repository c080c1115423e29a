package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A Counterexample is a failing instance. It stores values, not random bits,
// so it outlives a change of generator and can be edited by hand.
type Counterexample struct {
	Format   int             `json:"format"`
	Claim    string          `json:"claim"`
	Instance json.RawMessage `json:"instance"`

	Message   string     `json:"message"`             // the failure in one line
	Violation *Violation `json:"violation,omitempty"` // nil if the case ended in an error

	Tighten    float64 `json:"tighten,omitempty"` // the factor on the bounds, if not 1
	Seed       uint64  `json:"seed,omitempty"`    // for a claim that uses randomness
	Level      float64 `json:"level,omitempty"`   // of its sampled tests
	Definition string  `json:"definition,omitempty"`
}

// A Witness is one case with the course of one of its bounds, for plotting.
type Witness struct {
	Bound    string          `json:"bound"`
	Ratio    number.Float    `json:"ratio"`
	Instance json.RawMessage `json:"instance"`
	Trace    []TracePoint    `json:"trace"`           // thinned; empty for a qualitative finding
	Lower    bool            `json:"lower,omitempty"` // the left sides are the bound; see [Bound.Lower]
}

// outranks orders trajectories: those long enough to show a rate first, then by
// ratio, and ties by content, so that the choice does not depend on their order.
func (w *Witness) outranks(other *Witness) bool {
	if w == nil || other == nil {
		return w != nil
	}
	if order := cmp.Or(compareLengths(len(w.Trace), len(other.Trace)), cmp.Compare(w.Ratio, other.Ratio)); order != 0 {
		return order > 0
	}
	a, _ := json.Marshal(w) // a stored witness may be indented, which this undoes
	b, _ := json.Marshal(other)
	return bytes.Compare(a, b) < 0
}

// compareLengths prefers the longer of two trajectories, until both show a rate.
func compareLengths(a, b int) int {
	const enough = 12
	return cmp.Compare(min(a, enough), min(b, enough))
}

// A TracePoint is one comparison. T is undefined if the claim has no steps.
type TracePoint struct {
	T   number.Float `json:"t"`
	LHS number.Float `json:"lhs"`
	RHS number.Float `json:"rhs"`
}

// Replayed is what a stored instance does today.
type Replayed struct {
	Format  int             `json:"format"`
	Info    Info            `json:"claim"`
	Failure *Counterexample `json:"failure"` // nil if the instance now passes
	Witness *Witness        `json:"witness"`
}

// Replay runs a stored instance against a claim. It is an error if the instance
// does not fit the claim's type or misses its hypotheses.
func Replay(claim Checker, stored Counterexample) (Replayed, error) { return claim.replay(stored) }

func (c *Claim[I]) replay(stored Counterexample) (Replayed, error) {
	if len(stored.Instance) == 0 || string(stored.Instance) == "null" {
		return Replayed{}, errors.New("it holds no instance")
	}
	instance, err := DecodeInstance[I](stored.Instance)
	if err != nil {
		return Replayed{}, fmt.Errorf("its instance does not fit claim %q: %w", c.ID, err)
	}
	t := try(c.Run, instance, &Pass{settings: settings{
		tolerance: c.Evidence.Tolerance(),
		seed:      stored.Seed,
		level:     cmp.Or(stored.Level, caseLevel(1)),
		tighten:   cmp.Or(stored.Tighten, 1),
		replaying: true,
	}})
	if t.outcome == discarded {
		return Replayed{}, t.reason
	}
	r := Replayed{Format: Format, Info: c.Info, Witness: c.witness(t, "")}
	if t.outcome.failed() {
		r.Failure = c.counterexample(t)
	}
	return r, nil
}

func (c *Claim[I]) counterexample(t trial[I]) *Counterexample {
	stored := &Counterexample{
		Format: Format, Claim: c.ID, Message: t.message(), Violation: t.pass.violation,
		Seed: t.pass.seed, Definition: c.Definition,
	}
	if t.pass.tighten != 1 {
		stored.Tighten = t.pass.tighten
	}
	if t.pass.tests > 0 {
		stored.Level = t.pass.level
	}
	var err error
	if stored.Instance, err = json.Marshal(t.instance); err != nil {
		stored.Message += fmt.Sprintf(" (the instance %+v cannot be stored: %v)", t.instance, err)
	}
	return stored
}

// witness runs a case again to trace one bound: the named one, or else the one
// that failed or came closest.
func (c *Claim[I]) witness(t trial[I], bound string) *Witness {
	pass := try(c.Run, t.instance, &Pass{settings: t.pass.settings, tracing: true}).pass
	w := &Witness{Bound: bound, Ratio: number.Undefined()}
	w.Instance, _ = json.Marshal(t.instance) // left null if it cannot be stored
	if bound == "" {
		w.Bound = pass.telling()
	}
	if b := pass.find(w.Bound); b != nil {
		// A claim may follow one course by two routes, each from its start.
		slices.SortStableFunc(b.trace, func(x, y TracePoint) int { return cmp.Compare(x.T, y.T) })
		w.Ratio, w.Trace, w.Lower = number.Float(b.worst), thin(b.trace), b.lower
	}
	return w
}

// telling names the bound that says most about a case.
func (p *Pass) telling() string {
	if p.violation != nil {
		return p.violation.Bound
	}
	name, worst := "", math.Inf(-1)
	for _, b := range p.bounds {
		if name == "" || b.worst > worst {
			name = b.name
		}
		if b.worst > worst {
			worst = b.worst
		}
	}
	return name
}

// thin keeps the first point and, from each stretch of the rest, the one that
// comes closest to its bound, so that no violation disappears from a plot.
func thin(trace []TracePoint) []TracePoint {
	const stretches = 120
	if len(trace) <= stretches {
		return trace
	}
	kept, rest := []TracePoint{trace[0]}, trace[1:]
	for i := range stretches {
		stretch := rest[i*len(rest)/stretches : (i+1)*len(rest)/stretches]
		closest := stretch[0]
		for _, p := range stretch {
			if p.LHS/p.RHS > closest.LHS/closest.RHS {
				closest = p
			}
		}
		kept = append(kept, closest)
	}
	return kept
}

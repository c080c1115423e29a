package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/number"
)

// A Result is the outcome of a run, and the JSON document of loopcheck verify.
// It holds no times, so equal runs give equal documents.
type Result struct {
	Format     int           `json:"format"`
	Seed       uint64        `json:"seed"`
	Cases      int           `json:"cases"` // asked of each fuzzed claim; with Seed, it repeats the run
	Tighten    float64       `json:"tighten"`
	Budgeted   bool          `json:"budgeted,omitempty"`   // a time budget chose Cases
	Shard      Shard         `json:"shard,omitzero"`       // zero for a whole run
	Incomplete bool          `json:"incomplete,omitempty"` // the run was interrupted
	Claims     []ClaimResult `json:"claims"`
	Faults     []FaultResult `json:"faults,omitzero"` // nil unless they were asked for
	Best       *Best         `json:"best,omitempty"`  // nil unless it was asked for
}

// Best says where a claim stops holding as one of its parameters moves.
type Best struct {
	Name     string `json:"name"`
	Greatest bool   `json:"greatest"` // otherwise the least value was sought
	// The nearest values on either side. One is undefined if none was found.
	Holds number.Float `json:"holds"`
	Fails number.Float `json:"fails"`

	Failure *Counterexample `json:"failure,omitempty"` // at Fails
	Path    Optional        `json:"counterexample"`
}

// A ClaimResult is the outcome of one claim.
//
// A claim stops at its first failure. Cases is then the position of the failing
// case in the run, and the other figures are those of its batch.
type ClaimResult struct {
	Info
	Status        Status       `json:"status"`
	Fuzzed        bool         `json:"fuzzed"` // false if it has only worked cases
	Cases         int          `json:"cases"`  // valid ones; the climb's are not counted
	Discarded     int          `json:"discarded"`
	DiscardReason string       `json:"discard_reason,omitempty"` // of an early one
	Replayed      int          `json:"replayed,omitempty"`       // cases from the corpus
	WorstRatio    number.Float `json:"worst_ratio"`              // largest lhs/rhs; an estimate if sampled
	Undecided     string       `json:"undecided,omitempty"`      // see [Pass.Undecided]
	Reach         Reach        `json:"reach,omitzero"`           // zero unless the claim calls [Pass.Reached]

	Bounds []BoundResult `json:"bounds,omitempty"`
	Worst  *Witness      `json:"worst,omitempty"` // the failure, or the case with the worst ratio
	Batch  int           `json:"batch"`           // where Worst was found
	// Trajectory is the worst of the cases that follow a bound over several steps,
	// which Worst need not do. It is nil after a failure.
	Trajectory *Witness `json:"trajectory,omitempty"`

	Failure *Counterexample `json:"failure,omitempty"`
	Path    Optional        `json:"counterexample"` // where [Result.SaveCounterexamples] put Failure
}

// A BoundResult is the worst ratio of one named bound of a claim.
type BoundResult struct {
	Name       string       `json:"name"`
	WorstRatio number.Float `json:"worst_ratio"`
}

// Status is the verdict on one claim.
type Status string

// The statuses of a claim.
const (
	Held         Status = "held"         // no violation was found, which is not a proof
	Violated     Status = "violated"     // a claim expected to hold failed
	Refuted      Status = "refuted"      // a claim expected to be false failed
	Inconclusive Status = "inconclusive" // too few valid cases, one too close to call, or a false claim was not refuted
	Errored      Status = "error"        // a case could not be judged
)

// Optional is a string that is written as null when empty.
type Optional string

// MarshalJSON implements [json.Marshaler].
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}

// Verdict sums up a run.
type Verdict int

// The verdicts on a run, each outranking those before it.
const (
	AllWell     Verdict = iota
	NoVerdict           // some claim is inconclusive or ended in an error
	Interrupted         // the run did not finish
	Finding             // a violation, or a fault that survived
)

// Verdict sums up the run. A shard leaves inconclusive claims to [Merge].
func (r *Result) Verdict() Verdict {
	verdict := AllWell
	if r.Incomplete {
		verdict = Interrupted
	}
	for _, c := range r.Claims {
		if c.Status == Violated {
			return Finding
		}
		if c.Status == Errored || c.Status == Inconclusive && r.Shard.Count <= 1 {
			verdict = max(verdict, NoVerdict)
		}
	}
	if slices.ContainsFunc(r.Faults, func(f FaultResult) bool { return f.CaughtBy == "" }) {
		return Finding
	}
	return verdict
}

// decide sets the status, given the cases that were asked for. Half of them,
// or of the default if that is less, must have been valid.
func (r *ClaimResult) decide(asked int) {
	enough := 1
	if r.Fuzzed {
		enough = max(1, (min(asked, DefaultCases)+1)/2)
	}
	switch {
	case r.Failure != nil && r.Failure.Violation == nil:
		r.Status = Errored
	case r.Failure != nil && r.False:
		r.Status = Refuted
	case r.Failure != nil:
		r.Status = Violated
	case r.False || r.Undecided != "" || r.Cases < enough || !r.Fuzzed && r.Discarded > 0:
		r.Status = Inconclusive
	default:
		r.Status = Held
	}
}

// WhyInconclusive explains the status [Inconclusive].
func (r *ClaimResult) WhyInconclusive() string {
	switch {
	case r.Undecided != "":
		return r.Undecided
	case r.False && r.Cases > 0:
		return fmt.Sprintf("it is expected to be false, but %d cases did not refute it", r.Cases)
	case r.Discarded > 0:
		return fmt.Sprintf("%d cases were valid and %d were discarded (%s)", r.Cases, r.Discarded, r.DiscardReason)
	default:
		return fmt.Sprintf("only %d cases were run", r.Cases)
	}
}

// combine joins the results of two sets of batches. The order does not matter,
// which is why workers and shards do not.
func combine(a, b ClaimResult) ClaimResult {
	if b.Batch < a.Batch {
		a, b = b, a
	}
	switch {
	case a.Failure != nil:
		return a
	case b.Failure != nil:
		return b
	}
	a.Cases += b.Cases
	a.Discarded += b.Discarded
	a.Replayed += b.Replayed
	if a.DiscardReason == "" || b.DiscardReason != "" && b.DiscardReason < a.DiscardReason {
		a.DiscardReason = b.DiscardReason
	}
	if a.Undecided == "" || b.Undecided != "" && b.Undecided < a.Undecided {
		a.Undecided = b.Undecided
	}
	a.Reach.join(b.Reach)
	if b.Evidence == Sampled {
		a.Evidence = Sampled
	}
	if b.Worst != nil && (a.Worst == nil || b.WorstRatio > a.WorstRatio) {
		a.WorstRatio, a.Worst, a.Batch = b.WorstRatio, b.Worst, b.Batch
	}
	if b.Trajectory.outranks(a.Trajectory) {
		a.Trajectory = b.Trajectory
	}
	a.Bounds = combineBounds(a.Bounds, b.Bounds)
	return a
}

func combineBounds(a, b []BoundResult) []BoundResult {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y BoundResult) int { return strings.Compare(x.Name, y.Name) })
	for i := len(all) - 1; i > 0; i-- {
		if all[i].Name == all[i-1].Name {
			all[i-1].WorstRatio = worse(all[i-1].WorstRatio, all[i].WorstRatio)
		}
	}
	return slices.CompactFunc(all, func(x, y BoundResult) bool { return x.Name == y.Name })
}

// worse returns the larger ratio, or the one that is defined.
func worse(a, b number.Float) number.Float {
	if !a.Defined() || b > a {
		return b
	}
	return a
}

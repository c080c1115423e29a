package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A Claim is a statement about instances of type I, with the means to attack it.
// It needs a Family, a Gen or Worked cases; the last can join either of the others.
type Claim[I any] struct {
	Info

	// Family builds the instances, which should meet the hypotheses by construction.
	Family Family[I]
	// Gen replaces Family with a plain rapid generator, at the price of the climb.
	Gen *rapid.Generator[I]
	// Worked lists fixed instances, which run before the drawn ones.
	Worked []I

	// Run checks one instance. It must be safe to call concurrently, leave the
	// instance unchanged, and take any randomness from [Pass.Seed].
	Run func(*Pass, I) error

	// Faults are broken versions of Run, each of which must end in a violation.
	Faults []Fault[I]
}

// A Fault is a deliberate mistake that shows a claim is able to fail.
type Fault[I any] struct {
	Name  string // unique within its claim: "stale-sample"
	Kind  FaultKind
	Title string // "samples at the previous iterate"
	Run   func(*Pass, I) error
}

// A Checker is a [*Claim] of any instance type, so that claims can share a list.
type Checker interface {
	// Describe returns the claim's Info.
	Describe() Info
	// Fuzzed reports whether the claim draws instances, beyond its worked ones.
	Fuzzed() bool
	// PlantedFaults describes the claim's faults, those of its tight bounds first.
	PlantedFaults() []FaultInfo

	validate() error
	runBatch(ctx context.Context, b batch) ClaimResult
	runRapid(tb rapid.TB, done func(ClaimResult))
	runFuzz(t *testing.T, input []byte, failed func(ClaimResult))
	hunt(ctx context.Context, fault int, seed uint64) FaultResult
	replay(c Counterexample) (Replayed, error)
}

// Describe returns the claim's Info.
func (c *Claim[I]) Describe() Info { return c.Info }

// Fuzzed reports whether the claim draws instances, beyond its worked ones.
func (c *Claim[I]) Fuzzed() bool { return c.Family != nil || c.Gen != nil }

func (c *Claim[I]) validate() error {
	switch {
	case c.ID == "":
		return errors.New("it has no ID")
	case c.Run == nil:
		return errors.New("it has no Run function")
	case !slices.Contains([]Evidence{Exact, Numeric, Sampled}, c.Evidence):
		return fmt.Errorf("its Evidence is %q, not check.Exact, check.Numeric or check.Sampled", c.Evidence)
	case c.Family != nil && c.Gen != nil:
		return errors.New("it has both a Family and a Gen")
	case !c.Fuzzed() && len(c.Worked) == 0:
		return errors.New("it has no Family, Gen or Worked cases")
	case len(c.Worked) > maxWorked:
		return fmt.Errorf("it has more than %d Worked cases", maxWorked)
	}
	for _, f := range c.Faults {
		if f.Name == "" || f.Run == nil {
			return errors.New("one of its faults has no Name or no Run function")
		}
	}
	return c.storable()
}

// Validate reports the first claim that is malformed or repeats an id.
func Validate(claims []Checker) error {
	if len(claims) > maxClaims {
		return fmt.Errorf("%d claims: the false-alarm rate holds for at most %d in a run", len(claims), maxClaims)
	}
	seen := map[string]bool{}
	for _, c := range claims {
		id := c.Describe().ID
		if err := c.validate(); err != nil {
			return fmt.Errorf("claim %q: %w", id, err)
		}
		ids := []string{id}
		for _, f := range c.PlantedFaults() {
			ids = append(ids, f.ID)
		}
		for _, id := range ids {
			if seen[id] {
				return fmt.Errorf("the id %q is used twice", id)
			}
			seen[id] = true
		}
	}
	return nil
}

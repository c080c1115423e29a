// Package checktest runs claims under go test.
//
// Cases are drawn by rapid, so -rapid.checks and -rapid.seed work as usual. A
// failure is simplified, saved under out/counterexamples in the test's folder,
// and printed with the command that replays it.
package checktest

import (
	"flag"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/loopcheck/loopcheck/check"
)

// Run checks each claim in a subtest named by its id. A claim marked false
// must be refuted; any other must hold.
func Run(t *testing.T, claims ...check.Checker) {
	t.Helper()
	each(t, claims, func(t *testing.T, claim check.Checker) { Check(t, claim) })
}

// Faults checks, in a subtest for each claim, that every planted fault is caught.
func Faults(t *testing.T, claims ...check.Checker) {
	t.Helper()
	each(t, claims, func(t *testing.T, claim check.Checker) { CheckFaults(t, claim) })
}

func each(t *testing.T, claims []check.Checker, test func(*testing.T, check.Checker)) {
	t.Helper()
	for _, claim := range claims {
		t.Run(claim.Describe().ID, func(t *testing.T) {
			t.Parallel()
			test(t, claim)
		})
	}
}

// Check is [Run] for one claim, without a subtest. It returns the result, from
// which package reports can draw a figure.
func Check(tb testing.TB, claim check.Checker) check.ClaimResult {
	tb.Helper()
	var result check.ClaimResult
	if claim.Describe().False || !claim.Fuzzed() {
		// Refuting takes a search of known length, whatever -rapid.checks says.
		run := verify(tb, claim, check.Config{Cases: max(check.DefaultCases, int(rapidFlag("rapid.checks")))})
		result = run.Claims[0]
		if result.Status == check.Inconclusive {
			tb.Logf("repeat with -rapid.seed=%d", run.Seed)
		}
		report(tb, result)
		return result
	}
	if err := check.Validate([]check.Checker{claim}); err != nil {
		tb.Fatal(err)
	}
	check.UnderRapid(tb, claim, func(r check.ClaimResult) {
		result = r
		report(tb, r)
	})
	return result
}

// CheckFaults is [Faults] for one claim, without a subtest.
func CheckFaults(tb testing.TB, claim check.Checker) {
	tb.Helper()
	run := verify(tb, claim, check.Config{Cases: 1, Faults: true})
	for _, f := range run.Faults {
		if f.CaughtBy == "" {
			tb.Errorf("fault %s (%s) survived %d cases; repeat with -rapid.seed=%d", f.ID, f.Title, f.Cases, run.Seed)
		} else {
			tb.Logf("fault %s caught after %d cases", f.ID, f.Cases)
		}
	}
}

func verify(tb testing.TB, claim check.Checker, config check.Config) *check.Result {
	tb.Helper()
	config.Workers = 1
	if config.Seed = rapidFlag("rapid.seed"); config.Seed == 0 {
		config.Seed = check.NewSeed()
	}
	result, err := check.Verify(tb.Context(), []check.Checker{claim}, config)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func rapidFlag(name string) uint64 {
	value, _ := strconv.ParseUint(flag.Lookup(name).Value.String(), 10, 64) // 0 if negative
	return value
}

func report(tb testing.TB, r check.ClaimResult) {
	tb.Helper()
	switch r.Status {
	case check.Held:
		tb.Logf("held on %d cases (%s), worst ratio %.4g", r.Cases, r.Evidence, r.WorstRatio)
	case check.Refuted:
		tb.Logf("refuted, as expected: %s\ninstance: %s", r.Failure.Message, r.Failure.Instance)
	case check.Inconclusive:
		tb.Errorf("inconclusive: %s", r.WhyInconclusive())
	case check.Violated, check.Errored:
		tb.Errorf("%s: %s\ninstance: %s", r.Status, r.Failure.Message, r.Failure.Instance)
		dir, _ := filepath.Abs(filepath.Join("out", "counterexamples")) // Save reports a missing working directory
		if path, err := r.Failure.Save(dir); err != nil {
			tb.Error(err)
		} else {
			tb.Logf("replay: loopcheck replay %s", path)
		}
	}
}

// Package checktest runs claims under go test.
//
// rapid draws and shrinks the cases, so -rapid.checks and -rapid.seed work as
// usual. A failure is saved under out/counterexamples in the test's folder,
// and printed with the command that replays it: go test -loopcheck.replay FILE
// runs that one instance, and skips the other claims.
package checktest

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/loopcheck/loopcheck/check"
)

// The loopcheck command knows only the built-in claims, so a test replays its own.
var replayFile = flag.String("loopcheck.replay", "", "run only the counterexample in this `file`")

// Run checks each claim in a subtest named by its id. A claim marked false
// must be refuted; any other must hold.
func Run(t *testing.T, claims ...check.Checker) {
	t.Helper()
	each(t, claims, func(t *testing.T, claim check.Checker) { Check(t, claim) })
}

// Faults checks, in a subtest for each claim, that every planted fault is caught.
// A claim that should hold must have one.
func Faults(t *testing.T, claims ...check.Checker) {
	t.Helper()
	each(t, claims, func(t *testing.T, claim check.Checker) { CheckFaults(t, claim) })
}

// Fuzz offers the claims that should hold to go test -fuzz, which steers the
// draws toward code that no case has reached. Without that flag it runs one case of each.
func Fuzz(f *testing.F, claims ...check.Checker) {
	f.Helper()
	if err := check.Validate(claims); err != nil {
		f.Fatal(err)
	}
	claims = slices.DeleteFunc(slices.Clone(claims), func(c check.Checker) bool { return c.Describe().False || !c.Fuzzed() })
	if len(claims) == 0 {
		f.Fatal("none of the claims draws instances and should hold")
	}
	// By default go test spends a minute shortening each input that reaches new
	// code, and tries no others meanwhile. A failure is simplified here anyway.
	if minimize := flag.Lookup("test.fuzzminimizetime"); minimize.Value.String() == minimize.DefValue {
		_ = minimize.Value.Set("0s") // a valid duration
	}
	random := rand.NewChaCha8([32]byte{})
	for _, claim := range claims {
		input := make([]byte, 2048)
		_, _ = random.Read(input) // it never fails
		f.Add(claim.Describe().ID, input)
	}
	f.Fuzz(func(t *testing.T, id string, input []byte) {
		// An id keeps a stored input with its claim. One that the fuzzer has changed picks another.
		i := slices.IndexFunc(claims, func(c check.Checker) bool { return c.Describe().ID == id })
		if i < 0 {
			i = int(crc32.ChecksumIEEE([]byte(id)) % uint32(len(claims)))
		}
		if *replayFile != "" {
			replay(t, claims[i], *replayFile)
		}
		check.UnderFuzz(t, claims[i], input, func(r check.ClaimResult) { report(t, r) })
	})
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
	if *replayFile != "" {
		replay(tb, claim, *replayFile)
	}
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
	if *replayFile != "" {
		tb.Skip("only the counterexample is run")
	}
	if len(claim.PlantedFaults()) == 0 && !claim.Describe().False {
		tb.Fatal("the claim has no planted fault; give it Faults, or name a bound in Info.Tight")
	}
	run := verify(tb, claim, check.Config{Cases: 1, Faults: true})
	for _, f := range run.Faults {
		if f.CaughtBy == "" {
			tb.Errorf("fault %s (%s) survived %d cases; repeat with -rapid.seed=%d", f.ID, f.Title, f.Cases, run.Seed)
		} else {
			tb.Logf("fault %s caught after %d cases", f.ID, f.Cases)
		}
	}
}

// replay ends the test, which fails if the stored instance still does.
func replay(tb testing.TB, claim check.Checker, path string) {
	tb.Helper()
	stored, err := check.LoadCounterexample(path)
	if err != nil {
		tb.Fatal(err)
	}
	if stored.Claim != claim.Describe().ID {
		tb.Skipf("%s is a counterexample to %q", path, stored.Claim)
	}
	replayed, err := check.Replay(claim, *stored)
	if err != nil {
		tb.Fatalf("%s: %v", path, err)
	}
	if replayed.Failure != nil {
		tb.Fatalf("still fails: %s\ninstance: %s", replayed.Failure.Message, replayed.Failure.Instance)
	}
	tb.Skip("the instance now passes; no other case was run")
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
		tb.Errorf("%s %s: %s\ninstance: %s", r.ID, r.Status, r.Failure.Message, r.Failure.Instance)
		path, err := r.Failure.Save(filepath.Join("out", "counterexamples"))
		if err != nil {
			tb.Fatal(err)
		}
		dir, _ := os.Getwd() // Save has just used it
		test, _, _ := strings.Cut(tb.Name(), "/")
		tb.Logf("replay, in %s: go test -run '^%s$' -loopcheck.replay %s", dir, test, filepath.ToSlash(path))
	}
}

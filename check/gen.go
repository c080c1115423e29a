package check

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// rapidFlags guards rapid's settings, which are process-wide flags: drawing
// reads them, and shrinking outside go test has to write them.
var rapidFlags sync.RWMutex

// initRapid lets rapid.Check, which asks for testing.Short, run outside go test.
var initRapid = sync.OnceFunc(func() {
	if !testing.Testing() {
		testing.Init()
		_ = flag.CommandLine.Parse(nil) // no arguments, no error
	}
})

// drawFromRapid runs one case of a claim with a plain generator, and shrinks it if it fails.
func (s *search[I]) drawFromRapid(ctx context.Context) trial[I] {
	pass := s.newPass()
	seed := s.random.Uint64()>>33 | 1 // fits an int; zero would mean "random"
	instance, err := example(s.claim.Gen, seed)
	if err != nil {
		return trial[I]{pass: pass, outcome: discarded, reason: err}
	}
	t := try(s.run, instance, pass)
	if t.outcome.failed() && !s.tolerant {
		return s.shrink(ctx, t, seed)
	}
	return t
}

// example is Generator.Example without its silent retries, which hide panics
// and give values that rapid.Check does not reproduce from the same seed.
func example[I any](gen *rapid.Generator[I], seed uint64) (instance I, err error) {
	rapidFlags.RLock()
	defer rapidFlags.RUnlock()
	rapid.Custom(func(t *rapid.T) bool {
		err = guard(func() error { instance = gen.Draw(t, ""); return nil })
		return rapid.Bool().Draw(t, "") // Custom insists on a draw
	}).Example(int(seed))
	if err != nil {
		err = fmt.Errorf("the generator gave no instance: %w", err)
	}
	return instance, err
}

// shrink has rapid.Check find the failure again from its seed, and shrink it.
func (s *search[I]) shrink(ctx context.Context, failure trial[I], seed uint64) trial[I] {
	initRapid()
	rapidFlags.Lock()
	defer rapidFlags.Unlock()
	for name, value := range map[string]string{
		"rapid.seed":       strconv.FormatUint(seed, 10),
		"rapid.checks":     "5", // -short divides by five
		"rapid.shrinktime": "1h",
		"rapid.nofailfile": "true",
		"rapid.failfile":   "",
	} {
		setting := flag.Lookup(name).Value
		old := setting.String()
		_ = setting.Set(value) // both values are well formed
		defer func() { _ = setting.Set(old) }()
	}
	runs := 0
	rapid.Check(silentTB{}, func(t *rapid.T) {
		instance := s.claim.Gen.Draw(t, "")
		if runs++; runs > maxSimplifyRuns || ctx.Err() != nil {
			return
		}
		if next := try(s.run, instance, &Pass{settings: failure.pass.settings}); next.outcome == failure.outcome {
			failure = next
			t.FailNow()
		}
	})
	return failure
}

// silentTB has the methods that rapid.Check calls on its test, and drops the output.
type silentTB struct{ rapid.TB }

func (silentTB) Name() string          { return "loopcheck-shrink" }
func (silentTB) Helper()               {}
func (silentTB) Log(...any)            {}
func (silentTB) Logf(string, ...any)   {}
func (silentTB) Errorf(string, ...any) {}
func (silentTB) Failed() bool          { return false }

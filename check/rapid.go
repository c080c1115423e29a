package check

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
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

// Generator returns the family as a rapid generator.
func (f Family[I]) Generator() *rapid.Generator[I] {
	return rapid.Custom(func(t *rapid.T) I {
		instance, _ := f.at(Draw{fresh: rapidKnobs(t)})
		return instance
	})
}

// rapidKnobs lets rapid draw and shrink a point. Its numbers crowd near zero,
// so they only seed the usual even draw; zero itself, toward which they shrink,
// stands for the plainest value.
func rapidKnobs(t *rapid.T) func(discrete bool) knob {
	word := rapid.Uint64()
	salt, index := word.Draw(t, "salt"), uint64(0)
	source := rand.NewPCG(salt, 0)
	knobs := randomKnobs(rand.New(source))
	return func(discrete bool) knob {
		index++
		w := word.Draw(t, "coordinate")
		if w == 0 {
			return knob{digits: plainest}
		}
		source.Seed(salt+index*0x9e3779b97f4a7c15, w)
		return knobs(discrete)
	}
}

// A drawnCase is what rapid draws under go test.
type drawnCase[I any] struct {
	instance I
	point    point
	seed     uint64
}

// GoString keeps rapid's log to the instance.
func (d drawnCase[I]) GoString() string { return fmt.Sprintf("%+v", d.instance) }

// rapidCase is the case number that sets the level of every case that rapid
// draws. Shrinking needs a level that does not change between runs, and this
// one keeps 10⁸ cases within a claim's share of the false-alarm rate.
const rapidCase = 10_000

// UnderRapid checks a fuzzed claim with [rapid.Check], so that rapid's flags
// apply, and then climbs. It passes the result to done, also when rapid ends
// the test on a failure. Most tests want package checktest instead.
func UnderRapid(tb rapid.TB, claim Checker, done func(ClaimResult)) {
	tb.Helper()
	claim.runRapid(tb, done)
}

func (c *Claim[I]) runRapid(tb rapid.TB, done func(ClaimResult)) {
	tb.Helper()
	ctx := context.Background()
	s := c.newSearch(batch{tighten: 1})
	for _, instance := range c.Worked {
		s.count(try(c.Run, instance, s.newPass()))
	}
	cases := rapid.Custom(func(t *rapid.T) (d drawnCase[I]) {
		if c.Family != nil {
			d.instance, d.point = c.Family.at(Draw{fresh: rapidKnobs(t)})
		} else {
			d.instance = c.Gen.Draw(t, "instance")
		}
		d.seed = rapid.Uint64Max(1<<53-1).Draw(t, "seed")
		return d
	})
	defer func() {
		s.batch.cases = min(s.cases, BatchSize)
		s.climb(ctx)
		r := s.result(ctx)
		r.decide(1) // rapid itself fails a test that discards too much
		done(r)
	}()
	rapidFlags.RLock()
	defer rapidFlags.RUnlock()
	rapid.Check(tb, func(t *rapid.T) {
		d := cases.Draw(t, "instance")
		s.random = stream(d.seed, c.ID, 0) // so that rapid's seed repeats the climb too
		pass := &Pass{settings: settings{tolerance: c.Evidence.Tolerance(), seed: d.seed, level: caseLevel(rapidCase), tighten: 1}}
		result := try(c.Run, d.instance, pass)
		result.point = d.point
		s.count(result) // the last failure that it sees is the shrunk one
		if result.outcome == discarded {
			t.Skip(result.reason)
		}
		if result.outcome.failed() {
			t.Fatal(result.message())
		}
	})
}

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

package check

import (
	"context"
	"encoding/json"
	"math"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Generator returns the family as a rapid generator, which shrinks toward first
// choices, plain values and few digits.
func (f Family[I]) Generator() *rapid.Generator[I] {
	return rapid.Custom(func(t *rapid.T) I {
		instance, _ := f.at(Draw{fresh: rapidKnobs(t)})
		return instance
	})
}

var (
	rapidWord = rapid.Uint64()
	// With words of two bits, every coordinate is special. Bounds break where
	// several are at once, so a case draws one limit for all of its words.
	rapidWordLimit = rapid.IntRange(2, 64)
	rapidSeed      = rapid.Uint64Max(1<<53 - 1)
)

// rapidKnobs lets rapid draw and shrink each coordinate of a point.
func rapidKnobs(t *rapid.T) func(choices int) knob {
	mask := uint64(math.MaxUint64) >> (64 - rapidWordLimit.Draw(t, "precision"))
	return func(choices int) knob {
		if choices > 0 {
			return knob{u: (float64(rapid.IntRange(0, choices-1).Draw(t, "choice")) + 0.5) / float64(choices)}
		}
		return knobOf(rapidWord.Draw(t, "coordinate") & mask)
	}
}

// knobOf reads a word backward, as the binary digits of a position: 1 is the
// middle of the range, 4 to 7 the middles of its quarters, and so on. rapid's words
// are often short but even in their low bits, so positions are even at every
// precision. Dropping high bits, as rapid shrinks, keeps the place and sheds digits.
func knobOf(word uint64) knob {
	const bitsPerDigit, mostDigits = 4, 6
	switch word {
	case 0:
		return knob{digits: plainest}
	case 2, 3: // the two halves stand for the exact ends
		return knob{u: float64(word - 2)}
	}
	k := knob{u: math.Ldexp(float64(bits.Reverse64(word)), -64), digits: 1 + (bits.Len64(word)-2)/bitsPerDigit}
	if k.digits > mostDigits {
		k.digits = allDigits
	}
	return k
}

// A drawnCase is what rapid draws under go test.
type drawnCase[I any] struct {
	instance I
	point    point
	seed     uint64
}

// GoString keeps rapid's log to the instance, as a counterexample stores it.
func (d drawnCase[I]) GoString() string {
	text, _ := json.Marshal(d.instance) // the counterexample says so if it cannot be stored
	return string(text)
}

// rapidCase is the case number that sets the level of every case that rapid
// draws. Shrinking needs a level that does not change between runs, and this
// one keeps 10⁸ cases within a claim's share of the false-alarm rate.
const rapidCase = 10_000

// property returns the claim as rapid checks it. The search counts every case,
// so the last failure that it holds is the shrunk one.
func (s *search[I]) property() func(*rapid.T) {
	c := s.claim
	cases := rapid.Custom(func(t *rapid.T) (d drawnCase[I]) {
		d.seed = rapidSeed.Draw(t, "seed") // first, so that it keeps its place as the instance shrinks
		if c.Family != nil {
			d.instance, d.point = c.Family.at(Draw{fresh: rapidKnobs(t)})
		} else {
			d.instance = c.Gen.Draw(t, "instance")
		}
		return d
	})
	return func(t *rapid.T) {
		d := cases.Draw(t, "instance")
		// rapid's seed repeats the climb too. Its own draws crowd near 0, so each stirs the stream.
		s.random = stream(d.seed^s.random.Uint64(), c.ID, 0)
		pass := &Pass{settings: settings{tolerance: c.Evidence.Tolerance(), seed: d.seed, level: caseLevel(rapidCase), tighten: 1}}
		result := try(c.Run, d.instance, pass)
		result.point = d.point
		s.count(result)
		if result.outcome == discarded {
			t.Skip(result.reason)
		}
		if result.outcome.failed() {
			t.Fatal(result.message())
		}
	}
}

// UnderRapid checks a fuzzed claim with [rapid.Check], so that rapid's flags
// apply, and then climbs. It passes the result to done, also when rapid ends
// the test on a failure. Most tests want package checktest instead.
func UnderRapid(tb rapid.TB, claim Checker, done func(ClaimResult)) {
	tb.Helper()
	claim.runRapid(tb, done)
}

func (c *Claim[I]) runRapid(tb rapid.TB, done func(ClaimResult)) {
	tb.Helper()
	s := c.newSearch(batch{tighten: 1})
	for _, instance := range c.Worked {
		s.count(try(c.Run, instance, s.newPass()))
	}
	defer func() {
		s.batch.cases = min(s.cases, BatchSize)
		s.climb(context.Background())
		done(s.rapidResult())
	}()
	rapidFlags.RLock()
	defer rapidFlags.RUnlock()
	rapid.Check(tb, s.property())
}

// UnderFuzz runs the case that rapid draws from a fuzzer's input. If it fails,
// failed gets the result before the test ends. Most tests want package checktest.
func UnderFuzz(t *testing.T, claim Checker, input []byte, failed func(ClaimResult)) {
	t.Helper()
	claim.runFuzz(t, input, failed)
}

func (c *Claim[I]) runFuzz(t *testing.T, input []byte, failed func(ClaimResult)) {
	t.Helper()
	s := c.newSearch(batch{tighten: 1})
	defer func() {
		if s.failure != nil {
			failed(s.rapidResult())
		}
	}()
	// rapid skips an input that runs out. Zeros complete it with the plainest values.
	const padding = 16 << 10
	rapid.MakeFuzz(s.property())(t, slices.Concat(input, make([]byte, padding)))
}

func (s *search[I]) rapidResult() ClaimResult {
	r := s.result(context.Background())
	r.decide(1) // rapid itself fails a test that discards too much
	return r
}

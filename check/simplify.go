package check

import (
	"context"
	"math/rand/v2"
	"slices"
)

const (
	// maxSimplifyRuns limits simplification by work, not time, so that the
	// counterexample does not depend on the machine.
	maxSimplifyRuns = 3000
	dearestRun      = 250 // counts for this many at most; see [Pass.Spend]
	// A lower dimension or another branch seldom fails at the very same
	// coordinates, so its neighbors are tried too.
	neighborsPerChoice = 12
	maxChoicesTried    = 8
)

// A simplifier edits a failing point for as long as it fails in the same way.
// It never leaves the family, so what held by construction still holds.
type simplifier[I any] struct {
	run    func(*Pass, I) error
	family Family[I]
	random *rand.Rand
	best   trial[I]
	runs   int
}

// simplify makes the discrete choices small, then the numbers plain, then the rest short.
func simplify[I any](ctx context.Context, run func(*Pass, I) error, family Family[I], failure trial[I], random *rand.Rand) trial[I] {
	s := simplifier[I]{run: run, family: family, random: random, best: failure}
	// The second round reaches what the first made possible.
	//nolint:intrange // a simpler point may have fewer coordinates, so the lengths are read afresh
	for range 2 {
		for i := 0; i < len(s.best.point); i++ {
			s.lowerChoice(ctx, i)
		}
		for g := 0; g < len(s.best.point.groups()); g++ {
			s.shorten(ctx, plainest, s.best.point.groups()[g]...)
		}
		for _, digits := range []int{plainest, 1, 2, 3, 4, 6, 9} {
			for i := 0; i < len(s.best.point); i++ {
				s.shorten(ctx, digits, i)
			}
		}
	}
	return s.best
}

func (s *simplifier[I]) lowerChoice(ctx context.Context, i int) {
	c := s.best.point[i]
	if c.choices == 0 {
		return
	}
	current := c.choice()
	stride := 1 + (current-1)/maxChoicesTried
	for choice := 0; choice < current; choice += stride {
		candidate := s.best.point
		for n := range 1 + neighborsPerChoice/s.best.pass.cost(dearestRun) {
			if n > 0 {
				candidate = s.neighbor()
			}
			candidate = slices.Clone(candidate)
			candidate[i].knob = knob{u: (float64(choice) + 0.5) / float64(c.choices)}
			if s.accept(ctx, candidate) {
				return
			}
		}
	}
}

// neighbor moves the best point's numbers but not its choices.
func (s *simplifier[I]) neighbor() point {
	next := mutate(slices.Clone(s.best.point), s.random)
	for i, c := range s.best.point {
		if c.choices > 0 {
			next[i] = c
		}
	}
	return next
}

// shorten tries to keep fewer digits in the given coordinates.
func (s *simplifier[I]) shorten(ctx context.Context, digits int, indices ...int) {
	candidate, changed := slices.Clone(s.best.point), false
	for _, i := range indices {
		if c := &candidate[i]; c.choices == 0 && (c.digits == allDigits || digits < c.digits) {
			c.digits, changed = digits, true
		}
	}
	if changed {
		s.accept(ctx, candidate)
	}
}

func (s *simplifier[I]) accept(ctx context.Context, candidate point) bool {
	if s.runs >= maxSimplifyRuns || ctx.Err() != nil {
		return false
	}
	t := tryPoint(s.run, s.family, Draw{given: candidate, fresh: plainestKnobs}, &Pass{settings: s.best.pass.settings})
	s.runs += t.pass.cost(dearestRun)
	if t.outcome != s.best.outcome || t.point == nil {
		return false
	}
	s.best = t
	return true
}

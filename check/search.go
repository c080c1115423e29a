package check

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/number"
)

// BatchSize is the number of valid cases in a batch. A climb of as many steps
// follows, for each [Pass.Regime].
const BatchSize = 250

const (
	attemptsPerCase = 10 // a batch gives up when it discards more than nine cases in ten
	maxWorked       = 1000
	trajectorySteps = 4 // fewer make no curve
	// trialsPerBatch spaces the batches' case numbers, which set the levels of sampled tests.
	trialsPerBatch = maxWorked + BatchSize*attemptsPerCase + BatchSize
)

// A batch is one unit of work on a claim.
type batch struct {
	seed    uint64
	index   int
	cases   int
	tighten float64
	corpus  []Counterexample // of this claim; replayed by batch 0
	// found is told of a failure before it is simplified and traced, which may take long.
	found func(ClaimResult)
}

// A search runs one batch of a claim, or of one of its faults, up to the first failure.
type search[I any] struct {
	claim    *Claim[I]
	run      func(*Pass, I) error
	batch    batch
	only     string // the one bound to tighten and climb; empty for all
	tolerant bool   // go on past errors, which do not count as catching a fault
	random   *rand.Rand
	spare    point // memory for the next case, which spares the collector most of its work

	trials, cases, discarded int
	work                     int // the cost of the trials
	discardReason            error
	sampled                  bool
	undecided                string
	reach                    Reach
	starts                   []leader[I] // of climbs aside
	leaders                  []leader[I]
	trajectory               *leader[I] // the worst of the bounds that were followed over several steps
	failure                  *trial[I]
}

// A leader is the case with the worst ratio so far for one bound in one regime.
type leader[I any] struct {
	bound string
	ratio float64
	trial trial[I]
}

func (l leader[I]) regime() string { return l.trial.pass.regime }

// yieldsTo reports whether b makes the better trajectory, as in [Witness.outranks].
func (l leader[I]) yieldsTo(b *Bound) bool {
	return cmp.Or(compareLengths(b.steps, l.trial.pass.find(l.bound).steps), cmp.Compare(b.worst, l.ratio)) > 0
}

func (c *Claim[I]) newSearch(b batch) *search[I] {
	return &search[I]{claim: c, run: c.Run, batch: b, random: stream(b.seed, c.ID, b.index)}
}

func (c *Claim[I]) runBatch(ctx context.Context, b batch) ClaimResult {
	for i, stored := range b.corpus {
		stored.Tighten = b.tighten // a run judges its own bounds, not those of the run that saved it
		// An instance that no longer fits is for LoadCorpus to refuse.
		if r, _ := c.replay(stored); r.Failure != nil {
			return ClaimResult{Info: c.Info, Fuzzed: c.Fuzzed(), Replayed: i + 1, WorstRatio: r.Witness.Ratio, Worst: r.Witness, Failure: r.Failure}
		}
	}
	s := c.newSearch(b)
	s.explore(ctx)
	result := s.result(ctx)
	result.Replayed = len(b.corpus)
	return result
}

func (s *search[I]) explore(ctx context.Context) {
	if s.batch.index == 0 {
		for _, instance := range s.claim.Worked {
			if s.going(ctx) {
				s.count(try(s.run, instance, s.newPass()))
			}
		}
	}
	if !s.claim.Fuzzed() {
		return
	}
	goal := s.cases + s.batch.cases
	for n := 0; s.cases < goal && n < attemptsPerCase*s.batch.cases && s.going(ctx); n++ {
		s.count(s.draw(ctx))
	}
	s.climb(ctx)
	s.climbAside(ctx)
}

func (s *search[I]) going(ctx context.Context) bool { return s.failure == nil && ctx.Err() == nil }

func (s *search[I]) newPass() *Pass {
	s.trials++
	return &Pass{settings: settings{
		tolerance: s.claim.Evidence.Tolerance(),
		seed:      caseSeed(s.random),
		level:     caseLevel(s.batch.index*trialsPerBatch + s.trials),
		tighten:   s.batch.tighten,
		only:      s.only,
	}}
}

func (s *search[I]) draw(ctx context.Context) trial[I] {
	if s.claim.Family != nil {
		return s.tryAt(nil)
	}
	return s.drawFromRapid(ctx)
}

// tryAt runs the case at a point, completed at random. The trial's point lasts
// until the next call; see [trial.kept].
func (s *search[I]) tryAt(given point) trial[I] {
	t := tryPoint(s.run, s.claim.Family, Draw{given: given, fresh: randomKnobs(s.random), read: s.spare[:0]}, s.newPass())
	s.spare, s.work = t.point, s.work+t.pass.cost(dearestStep)
	return t
}

// count tallies a worked or random case.
func (s *search[I]) count(t trial[I]) {
	if t.outcome == discarded {
		s.discarded++
		if s.discardReason == nil {
			s.discardReason = t.reason
		}
		return
	}
	s.cases++
	s.noteStart(t)
	s.observe(t)
}

// observe keeps what a valid case adds: a failure, or a new worst ratio.
func (s *search[I]) observe(t trial[I]) {
	s.sampled, s.undecided = s.sampled || t.pass.tests > 0, cmp.Or(s.undecided, t.pass.undecided)
	s.reach.add(t.pass.reached)
	if t.outcome == violated || t.outcome == broken && !s.tolerant {
		s.failure = new(t.kept())
	}
	for _, b := range t.pass.bounds {
		if b.steps >= trajectorySteps && (s.trajectory == nil || s.trajectory.yieldsTo(b)) {
			s.trajectory = &leader[I]{b.name, b.worst, t.kept()}
		}
		if math.IsNaN(b.worst) {
			continue
		}
		i, found := slices.BinarySearchFunc(s.leaders, b.name, func(l leader[I], name string) int {
			return cmp.Or(strings.Compare(l.regime(), t.pass.regime), strings.Compare(l.bound, name))
		})
		if !found {
			s.leaders = slices.Insert(s.leaders, i, leader[I]{b.name, b.worst, t.kept()})
		} else if b.worst > s.leaders[i].ratio {
			s.leaders[i] = leader[I]{b.name, b.worst, t.kept()}
		}
	}
}

// result sums up the batch, simplifying its failure if it has one.
func (s *search[I]) result(ctx context.Context) ClaimResult {
	r := ClaimResult{Info: s.claim.Info, Fuzzed: s.claim.Fuzzed(), Cases: s.cases, Discarded: s.discarded, Batch: s.batch.index}
	if s.discardReason != nil {
		r.DiscardReason = s.discardReason.Error()
	}
	r.Undecided, r.Reach = s.undecided, s.reach
	if s.sampled {
		r.Evidence = Sampled
	}
	var worst *leader[I]
	for i, l := range s.leaders {
		r.Bounds = combineBounds(r.Bounds, []BoundResult{{l.bound, number.Float(l.ratio)}})
		if worst == nil || l.ratio > worst.ratio {
			worst = &s.leaders[i]
		}
	}
	r.WorstRatio = number.Undefined()
	if worst != nil {
		r.WorstRatio = number.Float(worst.ratio)
	}
	if s.failure != nil {
		r.Cases += s.batch.index * BatchSize
		if s.batch.found != nil {
			found := r
			found.Failure, found.Bounds, found.WorstRatio = s.claim.counterexample(*s.failure), nil, number.Undefined()
			s.batch.found(found)
		}
		simple := simplify(ctx, s.run, s.claim.Family, *s.failure, s.random)
		r.Failure, r.Worst = s.claim.counterexample(simple), s.claim.witness(simple, "")
		if r.Worst.Ratio.Defined() {
			r.Bounds = combineBounds(r.Bounds, []BoundResult{{r.Worst.Bound, r.Worst.Ratio}})
		}
		// A failure may have no ratio, as against a bound of 0. That of other cases would then mislead.
		if r.WorstRatio = worse(r.WorstRatio, r.Worst.Ratio); r.WorstRatio <= 1 {
			r.WorstRatio = number.Undefined()
		}
		return r
	}
	if worst != nil {
		r.Worst = s.claim.witness(worst.trial, worst.bound)
	}
	if s.trajectory != nil {
		r.Trajectory = s.claim.witness(s.trajectory.trial, s.trajectory.bound)
	}
	return r
}

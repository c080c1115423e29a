package expect

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/betting"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	pilotReplicas  = 16
	fewestReplicas = 32
	// MostReplicas is as many as one test draws.
	MostReplicas = 1 << 15

	maxSpread = 256 // beyond it, the smallest stake of a lower test is too large to win
	// plainly is the standard errors at which an estimate leaves no practical doubt.
	plainly = 6
	// A replay that finds nothing goes on to this many times the replicas and the work.
	persistence = 8
	// decisive is below the level of any case, so a test that alarms at it needs no more replicas.
	decisive = 1e-26
)

// ErrUntestable discards a case, so that steps which nothing judged never count as a pass.
var ErrUntestable = theory.Require(false,
	"a bound that sampling can test: an upper bound on a sum of expectations, a lower one in a small enough box or ball, or one that holds on every path")

// A Test claims that, at step T, the expectation of a sum is at most Limit.
type Test struct {
	T     int
	Terms []Term
	Limit float64
	Floor float64                          // the absolute error of the sum
	Bound func(floor float64) *check.Bound // records the outcome
}

// A Term is a multiple of a quantity.
type Term struct {
	Of      *Quantity
	Weight  float64
	Earlier bool // by one step
}

func (t *Trial) sample(c Claim) error {
	tests, err := c.Tests(t.Run.Steps, func() ([]Point, error) {
		run := t.Run
		run.Replicas, run.Seed = pilotReplicas, t.Pass.Seed()+t.Stream
		points, _, err := t.follow(Sampled, run)
		return points, err
	})
	for i := 0; i < len(tests) && !t.Pass.Failed(); i++ {
		s := sampler{Trial: t, Test: tests[i], seed: random.Derive(random.Derive(t.Pass.Seed(), t.Stream), uint64(i))}
		err = cmp.Or(s.judge(), err)
		t.ReplicaSteps += s.samples
		if s.diverged {
			c.Diverged(s.T)
		}
	}
	return err
}

// A sampler draws the replicas of one test.
type sampler struct {
	*Trial
	Test
	seed uint64

	gains, losses []float64 // for each replica, its terms of positive and of negative weight
	samples       float64   // drawn so far
	diverged      bool
}

func (s *sampler) judge() error {
	positive := slices.ContainsFunc(s.Terms, func(term Term) bool { return term.Weight > 0 })
	negative := slices.ContainsFunc(s.Terms, func(term Term) bool { return term.Weight < 0 })
	switch t, spread := float64(s.T), s.spread(); {
	case !negative:
		return s.bet(betting.NewUpperTest(s.Limit, decisive).Add, func(b *check.Bound) { b.MeanAtMost(t, s.gains, s.Limit) })
	case !positive && spread <= maxSpread:
		sure := betting.NewLowerTest(-s.Limit, spread, decisive)
		return s.bet(sure.Add, func(b *check.Bound) { b.MeanAtLeast(t, s.losses, -s.Limit, spread) })
	}
	return s.judgePaths()
}

// bet draws more replicas for as long as they look like a violation, which the
// betting tests allow: most cases are cheap, and the suspect ones get the power.
// A stored case may have been found on other replicas than it gets now, so a replay
// goes on until they plainly meet the bound.
func (s *sampler) bet(sure func(samples ...float64) bool, record func(*check.Bound)) error {
	var sums, sizes []float64 // of each replica's terms, which all have one sign
	round := func(effort, doubt float64) error {
		err := s.drawWhile(effort, func(from int) bool {
			for i := from; i < len(s.gains); i++ {
				sums, sizes = append(sums, s.gains[i]-s.losses[i]), append(sizes, s.gains[i]+s.losses[i])
			}
			mean, deviation := stat.MeanStdDev(sums, nil)
			return !sure(sizes[from:]...) && mean+doubt*deviation/math.Sqrt(float64(len(sums))) > s.Limit
		})
		if err == nil && !s.diverged {
			record(s.Bound(s.Floor))
		}
		return err
	}
	if err := round(1, 0); err != nil || s.diverged || s.Pass.Failed() || !s.Pass.Replaying() {
		return err
	}
	return round(persistence, plainly)
}

// judgePaths takes a sum that no betting test can judge. It needs none if it holds
// on each path. If instead it plainly fails on average, the claim must not be
// held on the strength of its other cases.
func (s *sampler) judgePaths() error {
	const enough = 1024 // replicas
	var mean, noise float64
	var excesses []float64
	measure := func(from int) bool {
		for i := from; i < len(s.gains); i++ {
			excesses = append(excesses, s.gains[i]-s.losses[i]-s.Limit-s.Floor-check.Exact.Tolerance()*s.gains[i])
		}
		mean, noise = stat.MeanStdDev(excesses, nil)
		noise /= math.Sqrt(float64(len(excesses)))
		return mean > 0 && len(excesses) < enough
	}
	if err := s.drawWhile(1, measure); err != nil || s.diverged {
		return err
	}
	switch {
	case slices.Max(excesses) <= 0:
		s.Bound(s.Floor).Identity(float64(s.T), stat.Mean(s.gains, nil), s.Limit+stat.Mean(s.losses, nil))
	case len(excesses) >= enough && mean > plainly*noise:
		s.Bound(s.Floor).Identity(float64(s.T), 0, 0)
		s.Pass.Undecided("the bound seems to fail in some noisy runs, but no test of a mean can confirm that; try the quadratic family, or the first steps")
	default:
		return ErrUntestable
	}
	return nil
}

// spread returns that of a [betting.LowerTest] on the negative terms. If X ≤ m and
// E X ≥ limit, then E X² ≤ m E X ≤ (m/limit) (E X)².
func (s *sampler) spread() float64 {
	most := 0.0
	for _, term := range s.Terms {
		if term.Weight < 0 {
			most -= term.Weight * term.Of.ceiling(s.Setup)
		}
	}
	return max(most/max(-s.Limit, 0), 1)
}

// drawWhile doubles the replicas while suspect is true of those from a given one on,
// up to a multiple of the usual limits.
func (s *sampler) drawWhile(effort float64, suspect func(from int) bool) error {
	for {
		from := len(s.gains)
		if err := s.draw(max(from, fewestReplicas, min(s.Run.Replicas, MostReplicas))); err != nil || s.diverged {
			return err
		}
		if !suspect(from) || float64(len(s.gains)) >= effort*MostReplicas || s.Work > 0 && 2*s.samples > effort*s.Work {
			return nil
		}
	}
}

func (s *sampler) draw(replicas int) error {
	run := s.Run
	run.Steps, run.At, run.Finals = s.T, []int{}, true
	run.Replicas, run.Seed = replicas, random.Derive(s.seed, uint64(len(s.gains)))
	if slices.ContainsFunc(s.Terms, func(term Term) bool { return term.Earlier }) {
		run.At, run.Paths = []int{s.T - 1}, true
	}
	result, err := sim.Simulate(context.Background(), run)
	if err != nil {
		return err
	}
	if s.diverged = result.Diverged; s.diverged {
		return nil
	}
	s.samples += float64(replicas) * float64(result.Last().Samples)
	gains, losses, values := make([]float64, replicas), make([]float64, replicas), make([]float64, replicas)
	for _, term := range s.Terms {
		at := term.Of.At(s.Setup)
		for k, replica := range result.Replicas {
			x := replica.X
			if term.Earlier {
				x = replica.Path[len(replica.Path)-2]
			}
			values[k] = at(x)
		}
		floats.AddScaled(gains, max(term.Weight, 0), values)
		floats.AddScaled(losses, max(-term.Weight, 0), values)
	}
	s.gains, s.losses = append(s.gains, gains...), append(s.losses, losses...)
	return nil
}

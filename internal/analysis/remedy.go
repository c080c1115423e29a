package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/sim"
)

// remedies returns ways to reach an equilibrium that retraining misses, or to
// reach it at least twice as fast: shorter steps, and a window. Each was run from
// the start.
func (s *subject) remedies(ctx context.Context, r *Retraining, start []float64, found *survey) ([]*Trial, error) {
	limit := 1.0
	switch t := r.Trial; {
	case t.Stop == Converged && r.Converges != No, r.Converges == Always && s.Data == nil:
		return nil, nil
	case t.Stable && t.Stop == Budget && t.Radius.Defined() && !t.wanders(t.Radius) && !t.lags(float64(t.Radius)):
		limit = square(float64(t.Radius))
	}
	attractors := slices.DeleteFunc(slices.Clone(found.equilibria), func(e Equilibrium) bool { return !e.Attracting })
	slices.SortStableFunc(attractors, func(a, b Equilibrium) int { return cmp.Compare(a.Risk, b.Risk) })
	var steps, windows []candidate
	for _, e := range attractors[:min(len(attractors), 4)] {
		steps = append(steps, ranked(s.shorterSteps(ctx, e.local), limit)...)
		if e.Retrained == nil {
			windows = append(windows, ranked(s.windows(ctx, e.local), limit)...)
		}
	}
	shorter, err := s.firstToWork(ctx, steps, start, trialRounds, 20, found)
	if err != nil {
		return nil, err
	}
	window, err := s.firstToWork(ctx, windows, start, 3*retrainingRounds, 4, found)
	return slices.DeleteFunc([]*Trial{shorter, window}, func(t *Trial) bool { return t == nil }), cmp.Or(err, ctx.Err())
}

// ranked returns the candidates whose radius is below a limit, fastest first.
func ranked(candidates []candidate, limit float64) []candidate {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !(c.radius < limit-marginal) })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.radius, b.radius) })
	return candidates
}

// A candidate is a remedy with its spectral radius. At a kink that is only a guess.
type candidate struct {
	setup   Setup
	radius  float64
	caution float64 // grows as its steps shorten
}

// firstToWork returns the trial of the first candidate that converges to a stable
// equilibrium, or gains about as much as its spectral radius predicts.
func (s *subject) firstToWork(ctx context.Context, candidates []candidate, start []float64, rounds, trials int, found *survey) (*Trial, error) {
	for ; trials > 0 && len(candidates) > 0; trials-- {
		c := candidates[0]
		// Should it fail, the next must be clearly more cautious.
		candidates = slices.DeleteFunc(candidates, func(other candidate) bool {
			return other.setup.Method == c.setup.Method && other.caution < 2*c.caution
		})
		p, err := s.newProcedure(c.setup, start)
		if err != nil {
			return nil, err
		}
		t, err := s.audition(ctx, p, c.radius, start, rounds, found)
		if err != nil {
			return nil, err
		}
		if t == nil {
			continue
		}
		err = s.describe(ctx, t, p, found)
		predicted := math.Pow(float64(t.Radius), float64(t.Rounds))
		if err != nil || t.Stable && (t.Stop == Converged || float64(t.Remaining) < min(max(10*predicted, 0.01), 1)) {
			return t, err
		}
	}
	return nil, nil
}

// audition gives a remedy ever longer trials, and returns the last, or nil as soon
// as one goes badly. On data each round is a fit, so there the first trial is brief,
// and the longest is left out if the data is large.
func (s *subject) audition(ctx context.Context, p *procedure, radius float64, start []float64, rounds int, found *survey) (t *Trial, err error) {
	const mostCells = 300_000_000 // in all the fits of the longest trial
	lengths := []int{retrainingRounds, rounds}
	if s.Data != nil {
		if lengths = []int{p.glance(), retrainingRounds, rounds}; s.Data.Used*s.Dim()*max(p.Window, 1) > mostCells/rounds {
			lengths = lengths[:2]
		}
	}
	for _, length := range lengths {
		if t, err = s.try(ctx, p, start, length, found); err != nil || t.Stop == Converged {
			return t, err
		}
		if t.failed() || length < rounds && (t.wanders(0) || s.Data != nil && t.lags(radius)) {
			return nil, nil
		}
	}
	return t, nil
}

// shorterSteps returns proximal point and gradient descent at round step sizes.
func (s *subject) shorterSteps(ctx context.Context, l linearization) (candidates []candidate) {
	if !l.attracting() || l.pinned {
		return nil
	}
	lowest := int(math.Floor(math.Log10(min(1, -l.growth/l.scale) / l.scale)))
	highest := int(math.Ceil(math.Log10(-10 / l.growth)))
	for decade := max(lowest-1, highest-12); decade <= highest && ctx.Err() == nil; decade++ {
		for _, digit := range []float64{1, 2, 5} {
			eta := digit * math.Pow10(decade)
			candidates = append(candidates,
				candidate{Setup{Method: proxPoint, Step: eta}, l.radius(sim.ProxPoint{}, eta), 1 / eta},
				candidate{Setup{Method: gradientDescent, Step: eta}, l.radius(sim.RGD{}, eta), 1 / eta})
		}
	}
	return candidates
}

// windows returns retraining on windows of several lengths.
func (s *subject) windows(ctx context.Context, l linearization) (candidates []candidate) {
	const mostEigenvalues, mostCells = 300, 3_000_000 // of data, in the whole window
	longest := mostEigenvalues / s.Dim()
	if s.Data != nil {
		longest = min(longest, max(mostCells/(s.Data.Used*s.Dim()), 2))
	}
	for _, window := range []int{2, 3, 4, 5, 7, 10, 15, 20} {
		if window <= longest && window != s.retrainer.Window && ctx.Err() == nil {
			radius := l.radius(sim.Pooled{Method: sim.RepeatedMinimization{}, Window: window}, 1)
			candidates = append(candidates, candidate{Setup{Method: retraining, Window: window}, radius, float64(window)})
		}
	}
	return candidates
}

package check

import (
	"context"
	"slices"
)

// These coordinates steer the search. No random draw or climb moves them.
const (
	depthName = "\x00depth"
	shapeName = "\x00shape"
)

func (c coordinate) steers() bool { return c.name == depthName || c.name == shapeName }

// Depth returns 0, except where the search follows a worst case further. It then
// returns 1, 2, … up to most, for as long as the ratio rises. Use it for effort
// that only the worst cases deserve, such as a longer run.
func (d *Draw) Depth(most int) int {
	c := coordinate{name: depthName, choices: most + 1}
	if i := d.given.index(depthName); i >= 0 {
		c.knob = d.given[i].knob
	}
	d.read = append(d.read, c)
	return c.choice()
}

// Shape says that the coordinates read so far are the claim's constants, and the
// rest only choose among the problems that have them. The search then also climbs
// at fixed constants, which keeps it out of a corner where the bound is attained.
func (d *Draw) Shape() { d.read = append(d.read, coordinate{name: shapeName, choices: 1}) }

func (p point) index(name string) int {
	return slices.IndexFunc(p, func(c coordinate) bool { return c.name == name })
}

const (
	// A case this near its bound is left to the main climbs.
	attained = 0.999
	// A climb aside ends after this many steps without a gain of that share.
	patience, gain = 24, 1e-3
	// A batch spends this many steps aside for each of its cases.
	workAside = 6
)

// noteStart keeps a random case from which to climb aside.
func (s *search[I]) noteStart(t trial[I]) {
	if t.point.index(shapeName) < 0 {
		return
	}
	for _, b := range t.pass.bounds {
		if b.worst < attained && (s.only == "" || s.only == b.name) {
			s.starts = append(s.starts, leader[I]{b.name, b.worst, t.kept()})
		}
	}
}

// climbAside makes many short climbs, each at first at the constants of its start.
func (s *search[I]) climbAside(ctx context.Context) {
	pick := func() leader[I] { return s.starts[s.random.IntN(len(s.starts))] }
	for end := s.work + workAside*s.batch.cases; len(s.starts) > 0 && s.work < end && s.trials < trialsPerBatch && s.going(ctx); {
		start := pick()
		for range s.random.IntN(4) { // good starts are likelier, but none is ruled out
			if rival := pick(); rival.ratio > start.ratio {
				start = rival
			}
		}
		best := s.climbFrom(ctx, start, ascent{steps: end - s.work, patience: patience, shapeOnly: true})
		if best.ratio < attained {
			best = s.climbFrom(ctx, best, ascent{steps: end - s.work, patience: patience / 2})
		}
		s.follow(ctx, best)
	}
}

// follow deepens a case for as long as its ratio rises fast enough to pass 1.
func (s *search[I]) follow(ctx context.Context, best leader[I]) {
	for before := 0.0; s.trials < trialsPerBatch && s.going(ctx); {
		next := slices.Clone(best.trial.point)
		i := next.index(depthName)
		if i < 0 || next[i].choice()+1 == next[i].choices {
			return
		}
		next[i].knob = knob{u: (float64(next[i].choice()) + 1.5) / float64(next[i].choices)}
		t := s.tryAt(next)
		if t.outcome == discarded {
			return
		}
		s.observe(t)
		s.work += t.pass.cost(s.batch.cases/4+1) - 1
		ratio := t.pass.ratio(best.bound)
		rise := ratio - best.ratio
		// Rises that shrink are taken to go on shrinking at that rate, with room to spare.
		if !(rise > gain*best.ratio) || rise < before && ratio+1.2*rise*rise/(before-rise) < 1+gain {
			return
		}
		best.ratio, best.trial, before = ratio, t.kept(), rise
	}
}

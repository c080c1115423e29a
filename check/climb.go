package check

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// climbsPerBatch limits how many bounds one batch climbs in a regime, since a short
// climb gets nowhere. Batches take the bounds in turn.
const climbsPerBatch = 2

// dearestStep is the most steps that one of a climb counts for; see [Pass.Spend].
const dearestStep = 8

// climb pushes the worst ratios up from the best random cases.
//
// It is a stochastic hill climb rather than a simplex or quasi-Newton method:
// a family has tens to hundreds of coordinates, some discrete, the budget is a
// few hundred runs, and the worst cases lie on faces of the cube, which a jump
// reaches at once.
func (s *search[I]) climb(ctx context.Context) {
	starts := slices.DeleteFunc(slices.Clone(s.leaders), func(l leader[I]) bool {
		return l.trial.point == nil || s.only != "" && l.bound != s.only
	})
	for len(starts) > 0 { // they are sorted by regime
		n := 1
		for n < len(starts) && starts[n].regime() == starts[0].regime() {
			n++
		}
		climbs := min(n, climbsPerBatch)
		for i := range climbs {
			s.follow(ctx, s.climbFrom(ctx, starts[(s.batch.index*climbs+i)%n], ascent{steps: s.batch.cases / climbs}))
		}
		starts = starts[n:]
	}
}

// An ascent limits one climb.
type ascent struct {
	steps     int
	patience  int  // steps without a real gain; 0 for any number
	shapeOnly bool // see [Draw.Shape]
}

func (s *search[I]) climbFrom(ctx context.Context, best leader[I], a ascent) leader[I] {
	var neighbor point
	var previous point // set while the last move gained, to go on in its direction
	for step, gained, end := 0, 0, s.work+a.steps; s.work < end && step-gained < cmp.Or(a.patience, a.steps) && s.trials < trialsPerBatch && s.going(ctx); step++ {
		next := extrapolate(previous, best.trial.point)
		if next == nil {
			neighbor = append(neighbor[:0], best.trial.point...)
			if next = neighbor; a.shapeOnly {
				mutate(neighbor[neighbor.index(shapeName)+1:], s.random)
			} else {
				mutate(neighbor, s.random)
			}
		}
		previous = nil
		t := s.tryAt(next)
		if t.outcome == discarded {
			continue
		}
		s.observe(t)
		if t.pass.regime != best.regime() {
			continue
		}
		r := t.pass.ratio(best.bound)
		if r > best.ratio*(1+gain) {
			gained = step
		}
		if r > best.ratio {
			previous = best.trial.point
		}
		if r >= best.ratio { // ties drift across plateaus
			best.ratio, best.trial = r, t.kept()
		}
	}
	return best
}

// extrapolate continues the move between two points for twice its length. It
// returns nil if they differ in shape or the move has nowhere to go.
func extrapolate(from, to point) point {
	if len(from) != len(to) {
		return nil
	}
	var next point
	for i, c := range to {
		u := clampUnit(c.u + 2*(c.u-from[i].u))
		if c.choices > 0 || c.digits == plainest || c.name != from[i].name || u == c.u {
			continue
		}
		if next == nil {
			next = slices.Clone(to)
		}
		next[i].knob = knob{u: u}
	}
	return next
}

// mutate moves p to a neighbor, in place, and returns it. It picks among names,
// not coordinates, so that a step size gets as much attention as a whole matrix.
func mutate(p point, r *rand.Rand) point {
	groups := p.groups()
	if len(groups) == 0 {
		return p
	}
	for moves := 1 + r.IntN(2)*r.IntN(4); moves > 0; moves-- {
		group := groups[r.IntN(len(groups))]
		if r.IntN(2) == 0 {
			i := r.IntN(len(group))
			group = group[i : i+1]
		}
		special, step, kind := specialKnob(r), smallStep(r), r.IntN(8)
		for _, i := range group {
			switch c := &p[i]; {
			case c.choices > 0 || kind == 0:
				c.knob = knob{u: r.Float64()}
			case kind <= 3:
				c.knob = special
			default:
				c.knob = knob{u: clampUnit(c.u + step*(4*r.Float64()-2))}
			}
		}
	}
	return p
}

// groups lists the indices of the coordinates that share each name.
func (p point) groups() [][]int {
	var groups [][]int
	for i, c := range p {
		g := len(groups) - 1
		for c.nth > 0 && g >= 0 && p[groups[g][0]].name != c.name {
			g--
		}
		if c.nth > 0 && g >= 0 {
			groups[g] = append(groups[g], i)
		} else if !c.steers() {
			groups = append(groups, []int{i})
		}
	}
	return groups
}

func clampUnit(u float64) float64 { return min(max(u, 0), 1) }

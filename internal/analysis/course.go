package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// A course is a run without noise, followed until its fate is clear.
type course struct {
	points []sim.Point
	stop   Stop
	period int   // of a cycle
	why    error // it is undefined

	goal, rounds int // which goal it reached, and when; or else its length
}

// A goal is an equilibrium, and how near it a run has arrived.
type goal struct {
	x      []float64
	within float64
}

func (g goal) holds(x []float64) bool { return distance(x, g.x) <= g.within+float64(1e-11*norm(g.x)) }

func (c *course) last() []float64 { return c.points[len(c.points)-1].Mean }

// follow runs a procedure from a start, for at most so many rounds. One that
// samples takes its mean step.
func (s *subject) follow(ctx context.Context, p *procedure, start []float64, rounds int, goals []goal) (*course, error) {
	problem, traits := s.Problem.Problem, sim.Describe(p.plain)
	if !traits.Deterministic {
		problem.Loss, problem.Map, problem.Risk = s.risk, sim.Echo{Dim: s.Dim()}, s.risk
	}
	state, run := &sim.State{Width: 1, X: slices.Clone(start)}, p.run(p.plain)
	runner, err := sim.NewRunner(problem, p.plain, state, sim.NewStream(0, 0))
	if err != nil {
		return nil, err
	}
	c := &course{points: []sim.Point{{Mean: start, Dist2: math.NaN()}}, stop: Budget, goal: -1}
	// A run has arrived, or stopped, once it has stayed for as long as it can recall.
	hold, stayed, still := 3+traits.Window, 0, 0
	for t := 1; t <= rounds && c.stop == Budget && (still < hold || s.Memory > 0); t++ {
		stage, err := run.StageFrom(t - 1)
		if err != nil {
			return nil, err
		}
		stage.Batch = 1
		failure, last, x := runner.Advance(ctx, &stage), c.last(), slices.Clone(state.Output())
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if failure != nil || !(norm(x) <= sim.DivergenceLimit) {
			c.fail(failure, !math.IsNaN(norm(x)) && failure == nil)
			break
		}
		c.points, c.rounds = append(c.points, sim.Point{T: t, Mean: x, Dist2: math.NaN()}), t
		reached := slices.IndexFunc(goals, func(g goal) bool { return g.holds(x) })
		if stayed++; reached < 0 || reached != c.goal {
			c.goal, stayed = reached, 1
		}
		if still++; distance(x, last) > 1e-15*norm(x) {
			still = 0
		}
		if err := s.check(x); err != nil {
			c.fail(err, false)
		} else if reached >= 0 && stayed >= hold {
			c.stop, c.rounds = Converged, t-stayed+1
		} else if t%10 == 0 && t > 2*hold && !p.stepsVary() {
			if c.period = periodOf(c.points, 1e-11*norm(x)); c.period > 0 {
				c.stop = Cycle
			}
		}
	}
	if (c.stop == Budget && still < hold && c.escaped() || !s.linear() && thrownOut(c.points)) && !p.stepsVary() {
		c.stop = Diverged
	}
	return c, nil
}

// fail ends a course that cannot go on. Far out, that is the doing of overflow.
func (c *course) fail(why error, overflowed bool) {
	if overflowed || c.escaped() {
		c.stop = Diverged
		return
	}
	c.stop, c.why = Undefined, cmp.Or(why, noStepFrom(c.last()))
}

func (c *course) escaped() bool {
	size := norm(c.last())
	return !numeric.Finite(size) || size > escape*max(norm(c.points[0].Mean), 1)
}

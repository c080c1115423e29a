package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/sim"
)

// check returns an error if the problem has no value while x is deployed, as only
// a formula can lack.
func (s *subject) check(x []float64) error {
	if s.Model == nil {
		return nil
	}
	return s.Model.Check(x)
}

func noStepFrom(x []float64) error {
	return fmt.Errorf("the step from %s has no value", text.Point(x))
}

var errNoSearch = errors.New("only a formula is searched for its minimizer")

// best is [sim.Problem.Best] for a formula. Any other problem's equilibria are
// known to be their own best decisions, or to have none.
func (s *subject) best(ctx context.Context, y []float64) (x []float64, doubt bool, err error) {
	if s.Model == nil {
		return nil, false, errNoSearch
	}
	if err := s.check(y); err != nil {
		return nil, false, err
	}
	return s.Best(ctx, y)
}

// fixed reports whether retraining on a formula returns x, up to rounding.
func (s *subject) fixed(ctx context.Context, x []float64) bool {
	retrained, _, err := s.best(ctx, x)
	return err == nil && s.coincide(x, retrained)
}

// restNear returns x if retraining leaves it in place, or else the point close by
// that retraining takes it to, if that one stays. Otherwise it returns nil.
func (s *subject) restNear(ctx context.Context, x []float64) []float64 {
	retrained, _, err := s.best(ctx, x)
	switch {
	case err != nil:
		return nil
	case s.coincide(x, retrained):
		return x
	case distance(retrained, x) <= nearby*s.scaleAt(x) && s.fixed(ctx, retrained):
		return retrained
	}
	return nil
}

// coincide reports whether y is x up to rounding.
func (s *subject) coincide(x, y []float64) bool { return distance(x, y) <= 1e-11*s.scaleAt(x) }

// confirm returns nil unless x is an equilibrium of a formula. Beside a pole or a
// jump, a search can close in on a point that is none, so there a round point
// nearby is judged too.
func (s *subject) confirm(ctx context.Context, x []float64) []float64 {
	if x == nil || s.check(x) != nil {
		return nil
	}
	// Far out, a steady drift or a whole term is lost in rounding, and points seem to rest.
	if size := norm(x); size > 1e6 {
		if l := s.linearize(x); l.margin == roughMargin || s.Model.Rounding(x) > 1e-9*size*l.scale {
			return nil
		}
	}
	around := s.cube(x, nearby*s.scaleAt(x))
	if !around.Bounded() || s.Model.SmoothOver(around) {
		return x
	}
	switch round := around.Simplest(); {
	case s.fixed(ctx, round):
		return round
	case s.check(round) == nil && s.Stationary(round), distance(round, x) > 1e-9*s.scaleAt(x) && s.fixed(ctx, x):
		return x
	}
	return nil
}

// refuseInvalid returns an error if the search for an equilibrium ends where the
// outcome has no distribution.
func (s *subject) refuseInvalid(ctx context.Context) error {
	x, err := s.Equilibrium(ctx, s.start)
	if err != nil || s.Model == nil || s.Model.DistributedOver(interval.Points(x)) || s.check(x) == nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s has no equilibrium at which its outcome has a distribution: %w", s.Name, s.check(x))
}

// checkStep returns an error if a run from start has come to where a formula has
// no value, which is not to be taken for divergence. Far out, overflow is to blame.
func (s *subject) checkStep(t int, x, start []float64) error {
	if err := s.check(x); err != nil && norm(x) < escape*max(norm(start), 1) {
		return fmt.Errorf("step %d: %w", t, err)
	}
	return nil
}

// checkReplicas applies checkStep to each replica of a formula's run, after so many steps.
func (s *subject) checkReplicas(ctx context.Context, run sim.Run, steps int) error {
	if s.Model == nil || run.Replicas == 1 {
		return nil
	}
	run.Steps, run.Finals, run.Every, run.Drain = steps, true, max(steps, 1), nil
	result, err := sim.Simulate(ctx, run)
	for i := 0; err == nil && i < len(result.Replicas); i++ {
		if x := result.Replicas[i].X; x != nil {
			err = s.checkStep(steps, x, run.Start)
		}
	}
	return err
}

// scaleAt returns a length that is large, but not vast, for the surroundings of x.
func (s *subject) scaleAt(x []float64) float64 {
	return max(min(max(norm(x), 1), cmp.Or(s.width, math.Inf(1))), 1e-3*norm(x))
}

// cube returns the points of the regularizer's box within a radius of x along each axis.
func (s *subject) cube(x []float64, radius float64) interval.Box {
	box := make(interval.Box, len(x))
	for i, v := range x {
		bounds := interval.Interval{Lo: math.Inf(-1), Hi: math.Inf(1)}
		if s.penalty.Lower != nil {
			bounds = interval.Interval{Lo: s.penalty.Lower[i], Hi: s.penalty.Upper[i]}
		}
		box[i] = interval.Around(v, radius).Tighten(bounds)
	}
	return box
}

package attraction

import (
	"context"
	"iter"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

const (
	// tolerance is the integrator's for each step, relative to the size of the ball.
	tolerance = 1e-8
	// drift allows for the errors of a hundred steps to add up.
	drift = 100 * tolerance
)

// A course is a flow from a start near a minimizer.
type course struct {
	risk    flow.Risk
	kind    flow.Kind
	ball    flows.Ball
	start   flows.Arrow
	horizon float64
}

// floor returns the error of a distance along the course.
func (c course) floor() float64 { return drift * c.ball.Size() }

// riskFloor returns the error of V along the course.
func (c course) riskFloor(constants attraction.Constants) float64 {
	return c.floor() * constants.C4 * c.ball.Radius
}

func rgdCourse(l flows.Landscape) course {
	return course{l.Risk(), flow.RGD, l.Ball, l.Start, l.Horizon}
}

func (c course) flow() flow.Flow {
	return flow.Flow{Risk: c.risk, Kind: c.kind, Relative: tolerance, Absolute: tolerance * c.ball.Radius / 10}
}

// follow integrates the course, for as long as it stays within reach of x*.
func (c course) follow(reach float64) (*flow.Trajectory, error) {
	f := c.flow()
	f.Until = func(x []float64) bool { return distance(x, c.ball.Center) > reach }
	return f.Trajectory(context.Background(), c.start.From(c.ball.Center), c.horizon)
}

// A decay is a bound on s(t) that never rises.
type decay interface{ At(t float64) float64 }

// followUnder ends the course once s is far above the bound, which is then violated.
func (c course) followUnder(bound decay) (*flow.Trajectory, error) {
	return c.follow(2*bound.At(0) + c.ball.Radius)
}

// distances yields t and s(t) at each step of the integrator.
func (c course) distances(trajectory *flow.Trajectory) iter.Seq2[float64, float64] {
	return func(yield func(t, s float64) bool) {
		for k, t := range trajectory.Times() {
			if !yield(t, distance(trajectory.Point(k), c.ball.Center)) {
				return
			}
		}
	}
}

// compare records that a trajectory stays under a bound that falls toward limit.
func (c course) compare(p *check.Pass, trajectory *flow.Trajectory, bound decay, limit float64) {
	b := p.Decaying("distance", c.floor(), bound.At(0), limit)
	for t, s := range c.distances(trajectory) {
		b.AtMost(t, s, bound.At(t))
	}
}

// staysUnder follows the course and compares it with the bound.
func (c course) staysUnder(p *check.Pass, bound decay, limit float64) error {
	trajectory, err := c.followUnder(bound)
	if err == nil {
		c.compare(p, trajectory, bound, limit)
	}
	return err
}

// The names of an envelope's two bounds.
const (
	transientDistance = "transient distance"
	ultimateDistance  = "ultimate distance"
)

// staysWithin is staysUnder for an envelope, whose two parts are judged apart.
func (c course) staysWithin(p *check.Pass, e attraction.Envelope) error {
	trajectory, err := c.followUnder(e)
	if err != nil {
		return err
	}
	transient, ultimate := p.Decaying(transientDistance, c.floor(), e.Initial, 0), p.Bound(ultimateDistance, c.floor())
	for t, s := range c.distances(trajectory) {
		switch decayed := e.Transient(t); {
		case decayed > e.Ultimate:
			transient.AtMost(t, s, decayed)
		case decayed > e.Ultimate/2:
			// Here a start at the bound would make it look tight, whatever its value.
			ultimate.Identity(t, s, e.Ultimate)
		default:
			ultimate.AtMost(t, s, e.Ultimate)
		}
	}
	return nil
}

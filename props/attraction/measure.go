package attraction

import (
	"context"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/props/gen/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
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

func distance(x, y []float64) float64 { return math.Sqrt(vec.SquaredDistance(x, y)) }

// excessRisk returns V at x.
func excessRisk(risk flow.Risk, x, center []float64) float64 {
	return risk.Value(x, x) - risk.Value(center, center)
}

// gradients returns F and g at x.
func gradients(risk flow.Risk, x []float64) (gradient, perturbation []float64) {
	gradient, perturbation = make([]float64, len(x)), make([]float64, len(x))
	risk.Gradient(gradient, x)
	risk.Perturbation(perturbation, x)
	return gradient, perturbation
}

// steepness returns |G| at x.
func steepness(risk flow.Risk, x []float64) float64 {
	gradient, perturbation := gradients(risk, x)
	floats.Add(gradient, perturbation)
	return floats.Norm(gradient, 2)
}

// signedAtMost records lhs ≤ rhs after moving a negative side across.
func signedAtMost(b *check.Bound, lhs, rhs float64) {
	b.AtMost(check.NoStep, max(lhs, 0)+max(-rhs, 0), max(rhs, 0)+max(-lhs, 0))
}

// A journey is a start and a duration in one dimension.
type journey struct {
	Start float64 `json:"start"`
	Time  float64 `json:"time"`
}

// end returns where the journey ends, well within [drift].
func (j journey) end(risk flow.Risk, kind flow.Kind) (float64, error) {
	f := flow.Flow{Risk: risk, Kind: kind, Relative: tolerance / 100, Absolute: tolerance / 100}
	trajectory, err := f.Trajectory(context.Background(), []float64{j.Start}, j.Time)
	if err != nil {
		return 0, err
	}
	return trajectory.End()[0], nil
}

// passes records whether a journey toward a minimizer at 0 gets past a point on
// its way. No finite run refutes a limit, but an equilibrium in between does.
func (j journey) passes(p *check.Pass, formula string, kind flow.Kind, point float64) error {
	risk, err := typed(formula)
	if err != nil {
		return err
	}
	end, err := j.end(risk, kind)
	if err != nil {
		return err
	}
	velocity := make([]float64, 1)
	flow.Velocity(risk, kind)(velocity, []float64{point})
	blocked := math.Abs(velocity[0]) <= check.Rounding(point) && end >= point-drift
	p.Holds("convergence to 0", !blocked,
		fmt.Sprintf("from %g the flow stalls at %.6g, behind the equilibrium %.6g", j.Start, end, point))
	return nil
}

// typedEnd is end for a risk given as a formula of x and y.
func (j journey) typedEnd(formula string, kind flow.Kind) (float64, error) {
	risk, err := typed(formula)
	if err != nil {
		return 0, err
	}
	return j.end(risk, kind)
}

func typed(formula string) (*symbolic.Model, error) {
	return symbolic.New(symbolic.Definition{Risk: formula, Domain: [][2]float64{{-4, 4}}})
}

// run is the type of a claim's Run function, and of its faults'.
type run[I any] = func(*check.Pass, I) error

func boundFault[I any](name, title string, r run[I]) check.Fault[I] {
	return check.Fault[I]{Name: name, Kind: check.BoundFault, Title: title, Run: r}
}

func algorithmFault[I any](name, title string, r run[I]) check.Fault[I] {
	return check.Fault[I]{Name: name, Kind: check.AlgorithmFault, Title: title, Run: r}
}

// unchanged is the edit that plants no fault.
func unchanged[T any](*T) {}

// Package expect judges claims about the expectations along a run.
//
// A [Trial] obtains the expectations of some [Quantities] by one of three
// routes, and holds a [Claim] against them. A [Curve] is the usual claim.
// [Observed] judges runs that some other program made.
package expect

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A Route is a way to obtain expectations.
type Route int

// The routes.
const (
	Exact     Route = iota // the moment recursion
	Noiseless              // one run, which nothing random enters
	Sampled                // replicas, and the betting test
)

// A Point holds the expectations after T steps, or estimates of them.
type Point struct {
	T, Samples int
	Dist2      float64   // always measured, since the others' errors depend on it
	Values     []float64 // one for each of the trial's quantities
}

// A Claim is a statement about the expectations along a run.
type Claim interface {
	// Compare judges a point whose values are the expectations themselves. Points
	// come in order, from the start.
	Compare(Point)
	// Diverged is told that the run overflowed before its last step.
	Diverged(last int)
	// Tests returns what to put to the betting test. It may choose by the
	// estimates of a small pilot run, whose replicas no test uses.
	Tests(last int, pilot func() ([]Point, error)) ([]Test, error)
}

// A Trial is a run whose expectations are to be judged.
type Trial struct {
	Pass  *check.Pass
	Setup *gen.Setup
	Run   sim.Run     // with its At or Every, the steps to compare; its Replicas are the fewest for a test
	Of    []*Quantity // any that is of the optimum needs the setup to have one

	// Work limits the samples that one test draws, over all its replicas. 0 is no limit.
	Work float64
	// Stream sets apart the randomness of several trials in one case.
	Stream uint64

	// Steps and ReplicaSteps count those that single runs, and replicas, have taken.
	Steps, ReplicaSteps float64
}

// Judge holds a claim against the run.
func (t *Trial) Judge(route Route, c Claim) error {
	if route == Sampled {
		return t.sample(c)
	}
	points, diverged, err := t.follow(route, t.Run)
	for i := 0; i < len(points) && !t.Pass.Failed(); i++ {
		c.Compare(points[i])
	}
	if diverged {
		c.Diverged(t.Run.Steps)
	}
	return err
}

// follow returns the means of a run's quantities, for as long as they fit.
func (t *Trial) follow(route Route, run sim.Run) (points []Point, diverged bool, err error) {
	for _, q := range t.Of {
		if run.Gap = run.Gap || q == Gap; q.recorded == nil {
			run.Metrics = append(slices.Clip(run.Metrics), q.metric(t.Setup, route))
		}
	}
	simulate := sim.Simulate
	if route == Exact {
		simulate = exact.Simulate
	}
	result, err := simulate(context.Background(), run)
	if err != nil {
		return nil, false, err
	}
	if last := result.Last(); route == Sampled {
		t.ReplicaSteps += float64(run.Replicas) * float64(last.Samples)
	} else {
		t.Steps += float64(max(last.T, last.Samples))
	}
	points = make([]Point, len(result.Points))
	values := make([]float64, 0, len(points)*len(t.Of))
	for i, p := range result.Points {
		for _, q := range t.Of {
			if q.recorded != nil {
				values = append(values, q.recorded(p))
			} else {
				values, p.Values = append(values, p.Values[0]), p.Values[1:]
			}
		}
		points[i] = Point{T: p.T, Samples: p.Samples, Dist2: p.Dist2, Values: values[i*len(t.Of):]}
	}
	return points, result.Diverged, nil
}

// A Curve claims that a quantity's expectation stays below known values. Its
// trial measures that quantity alone. The start is not compared, and sampling
// tests the last step.
type Curve struct {
	Setup *gen.Setup
	Of    *Quantity
	// At returns the value at step t, and the bound that records the comparison
	// once its floor is known.
	At func(t int) (limit float64, bound func(floor float64) *check.Bound)
}

// Judge holds the curve against a run.
func (c Curve) Judge(p *check.Pass, route Route, run sim.Run, stream uint64) error {
	trial := Trial{Pass: p, Setup: c.Setup, Run: run, Of: []*Quantity{c.Of}, Stream: stream}
	return trial.Judge(route, curveClaim{c, route})
}

type curveClaim struct {
	Curve
	route Route
}

func (c curveClaim) Compare(p Point) {
	if p.T == 0 {
		return
	}
	limit, bound := c.At(p.T)
	floor, roundings := c.Of.FloorAt(c.Setup, limit), 1+float64(p.Samples)/256
	if c.route == Exact { // the recursion follows the error itself, so its rounding is relative
		floor += check.Rounding(limit) * roundings
	} else {
		floor *= roundings
	}
	bound(floor).AtMost(float64(p.T), p.Values[0], limit)
}

func (c curveClaim) Diverged(last int) {
	limit, bound := c.At(last)
	bound(0).AtMost(float64(last), math.Inf(1), limit)
}

func (c curveClaim) Tests(last int, _ func() ([]Point, error)) ([]Test, error) {
	limit, bound := c.At(last)
	return []Test{{
		T: last, Terms: []Term{{Of: c.Of, Weight: 1}}, Limit: limit,
		Floor: c.Of.FloorAt(c.Setup, limit), Bound: bound,
	}}, nil
}

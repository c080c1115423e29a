package conjecture

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/sim/flow"
)

const (
	flowTolerance = 1e-9
	flowSteps     = 4000 // of the integrator, in one trajectory
	// A leg ends once the flow is this many times nearer to the minimizer.
	legShrinkage = 1000
)

// A leg is a stretch of a trajectory, integrated with an absolute tolerance of
// its own. One tolerance throughout would lose the late part of a decay, where
// a rate that is slightly too fast overcomes a generous constant.
type leg struct {
	*flow.Trajectory
	from  float64 // the time at its start
	scale float64 // of its coordinates
}

// follow compares a trajectory at each step of the integrator. Near the edge of
// a basin, a flow magnifies the integrator's errors, so from the first apparent
// violation on it is checked against a far more accurate one.
func (c *flowCase) follow(j *judge, kind flow.Kind) error {
	const margin = 300 // from the error of one step to that of a trajectory
	legs, err := c.integrate(kind, flowTolerance, flowSteps)
	if err != nil {
		return err
	}
	var accurate []leg
	for _, l := range legs {
		for k, elapsed := range l.Times() {
			t, s := l.from+elapsed, c.distance(l.Point(k))
			l.scale = max(l.scale, s)
			allowance := margin * flowTolerance * (s + l.scale/legShrinkage)
			j.set(step, t, 0)
			j.set("s", s, allowance)
			if accurate == nil && j.fails() {
				if accurate, err = c.integrate(kind, flowTolerance/1000, 5*flowSteps); err != nil {
					return err
				}
			}
			if accurate != nil {
				better, reached := c.distanceAt(accurate, t)
				if !reached {
					return nil
				}
				j.set("s", better, allowance+2*math.Abs(better-s))
			}
			if j.compare(); j.done() {
				return nil
			}
		}
	}
	return nil
}

// integrate follows the flow until the horizon, the budget of steps, its escape
// or the brink of underflow.
func (c *flowCase) integrate(kind flow.Kind, tolerance float64, budget int) (legs []leg, err error) {
	const escape, vanished = 1e6, 1e-100 // in radii
	// Only a flow that can rest at the origin keeps its digits on the way there.
	offset := c.Push.Length/c.Surface.Constants().C4 + floats.Norm(c.Center, 2)
	risk, x, t := c.Risk(), c.Start.From(c.Center), 0.0
	for {
		l := leg{from: t, scale: cmp.Or(c.distance(x)+offset, c.Radius)}
		shrunk := func(x []float64) bool { s := c.distance(x); return s > 0 && s+offset < l.scale/legShrinkage }
		l.Trajectory, err = flow.Flow{
			Risk: risk, Kind: kind, Relative: tolerance, Absolute: tolerance * l.scale / legShrinkage, MaxSteps: budget,
			Until: func(x []float64) bool { return shrunk(x) || c.distance(x) > escape*c.Radius },
		}.Trajectory(context.Background(), x, c.Horizon-t)
		if err != nil && !errors.Is(err, flow.ErrBudget) {
			return nil, err
		}
		steps := len(l.Times()) - 1
		legs, x, t, budget = append(legs, l), l.Point(steps), t+l.Duration(), budget-steps
		if !shrunk(x) || t >= c.Horizon || budget <= 0 || l.scale < vanished*c.Radius {
			return legs, nil
		}
	}
}

func (c *flowCase) distance(x []float64) float64 { return floats.Distance(x, c.Center, 2) }

// distanceAt interpolates a trajectory, and reports whether it lasts until t.
func (c *flowCase) distanceAt(legs []leg, t float64) (s float64, reached bool) {
	for _, l := range legs {
		if t <= (l.from+l.Duration())*(1+0x1p-50) {
			x := make([]float64, len(c.Center))
			l.At(x, min(t-l.from, l.Duration()))
			return c.distance(x), true
		}
	}
	return 0, false
}

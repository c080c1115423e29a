package attraction

import (
	"context"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim/flow"
	"github.com/loopcheck/loopcheck/sim/symbolic"
)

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

func drawJourney(d *check.Draw, rate float64) journey {
	return journey{Start: d.Range("start", 0.1, 2), Time: d.Range("time", 0.1/rate, 5/rate)}
}

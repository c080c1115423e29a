package ode

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// denseWeights give the quartic term of the method's fourth-order interpolant.
var denseWeights = []float64{
	-12715105075. / 11282082432, 0, 87487479700. / 32700410799, -10690763975. / 1880347072,
	701980252875. / 199316789632, -1453857185. / 822651844, 69997945. / 29380423,
}

// A Solution is a trajectory that can be read at any time it covers.
type Solution struct {
	dim   int
	times []float64
	knots []float64 // for each time: the point, its slope, and the quartic term of the step that led there
}

// Solve integrates from start, which must not be empty, at time 0 up to the
// horizon. With [ErrBlowUp] or [ErrBudget] it also returns the part it covered.
func Solve(ctx context.Context, field Field, start []float64, horizon float64, options Options) (*Solution, error) {
	options, err := options.complete(horizon)
	if err != nil {
		return nil, err
	}
	const usualSteps = 48
	dim := len(start)
	solution := &Solution{dim, make([]float64, 0, usualSteps), make([]float64, 0, 3*dim*usualSteps)}
	s := newStepper(field, dim, 1, horizon, options)
	s.load(0, start)
	l := &s.lanes[0]
	for !l.done {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.attempt()
		s.settle()
		if len(solution.times) == 0 || l.time > solution.End() {
			solution.record(s)
		}
	}
	if l.err != nil {
		return solution, fmt.Errorf("at t = %.6g: %w", l.time, l.err)
	}
	return solution, nil
}

// record appends the step that the stepper's only lane has just taken.
func (sol *Solution) record(s *stepper) {
	sol.times = append(sol.times, s.lanes[0].time)
	vec.Fill(s.point, 1)
	vec.Advance(s.errors, s.zeros, s.point, denseWeights, s.slopes[:])
	sol.knots = append(append(append(sol.knots, s.x...), s.slopes[stages-1]...), s.errors...)
}

// Times returns the increasing times at which steps ended, starting with 0.
func (sol *Solution) Times() []float64 { return sol.times }

// End returns the last time covered.
func (sol *Solution) End() float64 { return sol.times[len(sol.times)-1] }

// Point returns the point at Times()[k].
func (sol *Solution) Point(k int) []float64 { return sol.knot(k)[:sol.dim:sol.dim] }

func (sol *Solution) knot(k int) []float64 { return sol.knots[3*sol.dim*k:][:3*sol.dim] }

// At stores the point at time t in dst. That is NaN unless 0 ≤ t ≤ End().
func (sol *Solution) At(dst []float64, t float64) {
	if !(t >= 0 && t <= sol.End()) {
		vec.Fill(dst, math.NaN())
		return
	}
	k, exact := slices.BinarySearch(sol.times, t)
	if exact {
		copy(dst, sol.Point(k))
		return
	}
	from, to, d := sol.knot(k-1), sol.knot(k), sol.dim
	step := sol.times[k] - sol.times[k-1]
	u := (t - sol.times[k-1]) / step
	for i := range d {
		// The cubic through both ends and their slopes, plus a term that vanishes there.
		change := to[i] - from[i]
		lead := step*from[d+i] - change
		lag := change - step*to[d+i] - lead
		dst[i] = from[i] + u*(change+(1-u)*(lead+u*(lag+(1-u)*step*to[2*d+i])))
	}
}

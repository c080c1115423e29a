package analysis

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// A Stop says how a run ended.
type Stop string

// The ways that a run can end.
const (
	Converged Stop = "converged" // at an equilibrium, or at the optimum if the method seeks that
	Budget    Stop = "budget"    // out of steps, and none of the others
	Cycle     Stop = "cycle"     // repeating itself
	Diverged  Stop = "diverged"
	Undefined Stop = "undefined" // a trial came to where the problem has no value, or no minimizer
)

const (
	// arrival is how near the equilibrium a run must end to have converged,
	// relative to its first distance or to 1, whichever is less.
	arrival = 1e-6
	// escape is the growth in distance at which a nonlinear run has diverged.
	escape = 1e12
	// longestPeriod is that of the longest cycle that is looked for.
	longestPeriod = 1000
)

// stop judges the points of a run, and returns the period of a cycle.
func (s *subject) stop(p *procedure, result *sim.Result, equilibrium []float64) (stop Stop, period int) {
	first, last := result.Points[0], result.Last()
	initial, final := math.Sqrt(first.Dist2), math.Sqrt(last.Dist2)
	if equilibrium == nil {
		initial, final = norm(first.Mean), distance(last.Mean, first.Mean)
	}
	rounding := 1e-11 * norm(equilibrium)
	period = periodOf(result.Points, rounding)
	switch {
	case result.Diverged, final <= initial && !p.stepsVary() && !s.linear() && thrownOut(result.Points):
		return Diverged, 0
	case period > 0 && distance(last.Mean, result.Points[len(result.Points)-2].Mean) > arrival*min(initial, 1):
		return Cycle, period // though it may pass through a stationary point
	case equilibrium != nil && final <= arrival*min(initial, 1)+rounding:
		return Converged, 0
	case p.stepsVary(): // long early steps can throw it far out, and yet it returns
	case final > escape*max(initial, 1), final > initial && s.unstable(p, last.T):
		return Diverged, 0
	}
	if period > 0 {
		return Cycle, period
	}
	return Budget, 0
}

// thrownOut reports whether a run went vastly farther out than it began or ended.
// There its terms cancel to rounding, and only that can have brought it back.
func thrownOut(points []sim.Point) bool {
	limit := escape * max(norm(points[0].Mean), norm(points[len(points)-1].Mean), 1)
	return slices.ContainsFunc(points, func(p sim.Point) bool { return norm(p.Mean) > limit })
}

// unstable reports whether a linear method is certain to grow without bound if
// it goes on as it is at step t.
func (s *subject) unstable(p *procedure, t int) bool {
	if !s.linear() {
		return false
	}
	eta := p.schedule.From(t).Step
	step, err := exact.StepOf(s.Problem.Problem, p.plain, t, eta)
	return err == nil && step.Radius() > 1+1e-9
}

// periodOf returns the least period with which the last two points repeat
// earlier ones, or 0. A run that has merely stopped moving has none.
func periodOf(points []sim.Point, rounding float64) int {
	n := len(points) - 1
	if n < 3 {
		return 0
	}
	move := distance(points[n].Mean, points[n-1].Mean)
	if move <= 1000*rounding {
		return 0
	}
	repeats := func(a, b sim.Point) bool {
		return distance(a.Mean, b.Mean) <= 1e-7*move && !(math.Abs(a.Dist2-b.Dist2) > 1e-6*max(a.Dist2, move*move))
	}
	for period := 2; period < min(n, longestPeriod+1); period++ {
		if repeats(points[n], points[n-period]) && repeats(points[n-1], points[n-1-period]) {
			return period
		}
	}
	return 0
}

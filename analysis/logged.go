package analysis

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// How far, relative to the iterates' size, one step of a correct program may be
// from loopcheck's.
const (
	doubleArithmetic = 1e-12
	singleArithmetic = 5e-7
	solverAccuracy   = 1e-6 // for methods that minimize in each step
	looseSolver      = 1e-2 // what a library's default stopping rule may leave; it is not allowed for
)

// logged is a trace, with the doubt about each of its iterates.
type logged struct {
	runs              []problem.TraceRun
	dim               int
	shortest, longest int // in steps

	// errors bound how far each iterate may be from what an exact step from the
	// program's own last iterate would give.
	errors [][]float64
	// drift bounds, for each run, the part of an error that later steps inherit.
	drift []float64

	rounding func(i int, value float64) float64
}

// newLogged allows each step a relative error of accuracy, or what the trace's
// arithmetic explains if that is more.
func newLogged(trace *problem.Trace, accuracy, scale, tolerance float64) logged {
	l := logged{runs: trace.Runs, dim: trace.Dimension, shortest: math.MaxInt, drift: make([]float64, len(trace.Runs)), rounding: trace.Rounding}
	if l.rounding == nil {
		l.rounding = func(int, float64) float64 { return 0 }
	}
	accuracy = max(accuracy, l.arithmetic())
	for k, run := range l.runs {
		steps := len(run.Iterates)/l.dim - 1
		l.shortest, l.longest = min(l.shortest, steps), max(l.longest, steps)
		errors, start := make([]float64, steps+1), norm(l.at(k, 0))
		for t := range errors {
			computing := tolerance + accuracy*(scale+start+norm(l.at(k, t)))
			errors[t] = l.printing(l.at(k, t)) + computing
			if t == 0 {
				l.drift[k] = 2 * computing
			}
		}
		l.errors = append(l.errors, errors)
	}
	return l
}

// printing bounds how far the trace's digits would move x.
func (l *logged) printing(x []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += square(l.rounding(i, v))
	}
	return math.Sqrt(sum)
}

// arithmetic allows for single precision if every number could be a float32.
func (l *logged) arithmetic() float64 {
	for _, run := range l.runs {
		for j, v := range run.Iterates {
			// A float32 printed with its shortest digits has nine at most.
			if rounding := l.rounding(j%l.dim, v); math.Abs(float64(float32(v))-v) > rounding && rounding < 1e-10*math.Abs(v) {
				return doubleArithmetic
			}
		}
	}
	return singleArithmetic
}

// accuracyOf returns the relative error that a correct program may make in a
// step of the method, beyond that of its arithmetic.
func accuracyOf(method sim.Method) float64 {
	switch method.(type) {
	case sim.RepeatedMinimization, sim.ProxPoint, sim.StochasticProxPoint:
		return solverAccuracy
	}
	return 0
}

// at returns iterate t of run k.
func (l *logged) at(k, t int) []float64 { return l.runs[k].Iterates[t*l.dim:][:l.dim] }

// steps yields each t ≥ 1, in order, with each run k that reaches it.
func (l *logged) steps(yield func(t, k int) bool) {
	alive := make([]int, len(l.runs))
	for k := range alive {
		alive[k] = k
	}
	for t := 1; t <= l.longest; t++ {
		if t > l.shortest {
			alive = slices.DeleteFunc(alive, func(k int) bool { return t >= len(l.errors[k]) })
		}
		for _, k := range alive {
			if !yield(t, k) {
				return
			}
		}
	}
}

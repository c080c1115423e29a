package guarantee

import (
	"cmp"
	"iter"
	"math"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// mostInnerSteps limits those that a bound follows one by one. Exact moments can
// skip over many more.
const mostInnerSteps = 1 << 28

// Setting describes a run's method, steps and batches to the table of guarantees.
// It leaves the start to [Start].
func Setting(facts theory.Facts, run sim.Run) theory.Setting {
	traits := sim.Describe(run.Method)
	s := theory.Setting{Facts: facts, Method: traits.Name, Batch: run.Batch, Window: traits.Window}
	varying, isVarying := run.Schedule.(sim.Varying)
	if !isVarying {
		varying.Schedule = run.Schedule
	}
	if varying.Batch != nil {
		s.Batch = 1 // the least that it can be
	}
	switch steps := varying.Schedule.(type) {
	case nil:
	case sim.Constant:
		s.Step = float64(steps)
	default:
		s.Steps = func(t int) float64 { return steps.From(t - 1).Step }
	}
	if traits.InnerSteps == 0 {
		return s
	}
	s.Method, s.Inner, s.InnerSteps = "inexact-rm", traits.Name, traits.InnerSteps
	if s.Steps != nil || varying.Inner != nil || varying.Within != nil {
		s.Steps, s.Within = nil, within(varying, traits.InnerSteps)
	}
	return s
}

func within(schedule sim.Varying, innerSteps int) func(t int) iter.Seq[float64] {
	return func(t int) iter.Seq[float64] {
		return func(yield func(float64) bool) {
			stage := schedule.From(t - 1)
			count := cmp.Or(stage.Inner, innerSteps)
			if count > mostInnerSteps/t {
				yield(math.NaN())
				return
			}
			for j := range count {
				if schedule.Within != nil {
					stage.Step = schedule.Within(t-1, j)
				}
				if !yield(stage.Step) {
					return
				}
			}
		}
	}
}

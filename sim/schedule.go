package sim

import (
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// A Schedule gives the step size of each step of a run.
type Schedule interface {
	// From returns the stage that holds from step t on, counting from 0: its
	// step size, for how many more deployments it lasts (at least 1), and the
	// steps of each. Only [Inexact] reads the last; 0 leaves it to the method.
	From(t int) theory.Stage
}

// Constant is the same step size throughout.
type Constant float64

// From implements [Schedule].
func (s Constant) From(int) theory.Stage {
	return theory.Stage{Step: float64(s), Deployments: math.MaxInt}
}

// Decaying is the step size Scale/(t + Offset) at step t = 0, 1, ….
type Decaying struct {
	Scale, Offset float64
}

// From implements [Schedule].
func (s Decaying) From(t int) theory.Stage {
	return theory.Stage{Step: s.Scale / (float64(t) + s.Offset), Deployments: 1}
}

// Staged follows the schedule of a [theory.Plan]. Its last stage goes on forever.
type Staged theory.Schedule

// From implements [Schedule].
func (s Staged) From(t int) theory.Stage {
	var stage theory.Stage
	for _, stage = range s {
		if t < stage.Deployments {
			stage.Deployments -= t
			return stage
		}
		t -= stage.Deployments
	}
	stage.Deployments = math.MaxInt
	return stage
}

// A ScheduleFunc returns the step size of step t = 0, 1, ….
type ScheduleFunc func(t int) float64

// From implements [Schedule].
func (s ScheduleFunc) From(t int) theory.Stage { return theory.Stage{Step: s(t), Deployments: 1} }

func checkSchedule(s Schedule) error {
	if f, isFunc := s.(ScheduleFunc); isFunc && f == nil {
		return errors.New("the schedule is a nil function")
	}
	stages, _ := s.(Staged)
	for k, stage := range stages {
		if min(stage.Deployments, stage.Inner) < 0 {
			return fmt.Errorf("stage %d has %d deployments of %d steps; neither may be negative", k, stage.Deployments, stage.Inner)
		}
	}
	return nil
}

// UsesStepSize reports whether m reads the step size that it is given.
// Repeated minimization and the online methods do not.
func UsesStepSize(m Method) bool {
	switch m := m.(type) {
	case RepeatedMinimization, OnlineProxGradient, FTRL, DualAveraging:
		return false
	case Averaged:
		_, plain := m.Weight.(RunningMean)
		return UsesStepSize(m.Method) || !plain && m.Weight != nil
	case Inexact:
		return UsesStepSize(m.Inner)
	}
	return true
}

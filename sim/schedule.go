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

// Varying is a schedule that changes more than the step size. Each function is
// given the deployment t = 0, 1, …, from several goroutines at once, and may be nil.
type Varying struct {
	Schedule // of the step sizes; nil if the method ignores them or Within is set

	Within func(t, j int) float64 // the size of step j = 0, 1, … in a deployment of [Inexact]
	Inner  func(t int) int        // the number of those steps
	Batch  func(t int) int        // in place of [Run.Batch]
}

// From implements [Schedule].
func (s Varying) From(t int) theory.Stage {
	stage := theory.Stage{Step: 1, Deployments: math.MaxInt}
	if s.Within != nil {
		stage = theory.Stage{Step: s.Within(t, 0), Deployments: 1}
	} else if s.Schedule != nil {
		stage = s.Schedule.From(t)
	}
	if s.Inner != nil {
		stage.Inner = s.Inner(t)
	}
	if s.Inner != nil || s.Batch != nil {
		stage.Deployments = 1
	}
	return stage
}

// complete adds to a stage what [Varying.From] cannot return.
func (s Varying) complete(stage *Stage, t int) error {
	if s.Batch != nil {
		stage.Batch = s.Batch(t)
	}
	if within := s.Within; within != nil {
		stage.Within = func(j int) float64 { return within(t, j) }
	}
	return theory.Require(stage.Batch > 0 && (s.Inner == nil || stage.Inner > 0), "batches and inner steps of 1 or more", theory.Is("t", float64(t+1)))
}

func checkSchedule(s Schedule) error {
	if varying, ok := s.(Varying); ok {
		s = varying.Schedule
	}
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

package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/theory"
)

// A Run describes a simulation.
type Run struct {
	Problem  Problem
	Method   Method
	Schedule Schedule // may be nil if the method ignores the step size
	Start    []float64
	Steps    int // for [Inexact], deployments
	Batch    int // samples for each gradient; 0 means 1

	Replicas int    // independent repetitions; 0 means 1
	Seed     uint64 // with Replicas, it determines the result
	Workers  int    // 0 means one a processor

	// Equilibrium is the point that distances and gaps are measured from. If it
	// is nil, they are NaN.
	Equilibrium []float64

	// What to record besides the squared distance. Each costs time, and the last
	// two cost memory for every replica.
	Mean   bool // Point.Mean
	Gap    bool // Point.Gap and Replica.Gap
	Finals bool // Result.Replicas
	Paths  bool // Result.Replicas, with their paths

	Metrics []Metric // Point.Values and Replica.Values

	// Every thins the record to the start, each multiple of Every, and the last
	// step. 0 means 1.
	Every int
	// At, if not nil, takes the place of the multiples of Every. It ascends.
	At []int
	// Drain, if not nil, is given the points a few thousand at a time, in place of
	// the result, so that memory does not grow with the steps. Its error ends the run.
	Drain func([]Point) error
}

// A Result is the record of a run.
type Result struct {
	Points []Point // the first is the start
	// Diverged reports that some replica became NaN, or moved further than
	// [DivergenceLimit]. Points then ends before that step.
	Diverged bool
	// Replicas is filled on request. If the run diverged, it holds only paths.
	Replicas []Replica
}

// DivergenceLimit is the distance at which a run counts as diverged: far beyond
// any real problem, yet small enough that squares and gaps do not overflow.
const DivergenceLimit = 1e100

// Last returns the last recorded point.
func (r *Result) Last() Point { return r.Points[len(r.Points)-1] }

// A Point describes a method's output after T steps, averaged over replicas.
type Point struct {
	T                    int
	Samples, Deployments int // used so far by one replica
	Mean                 []float64
	Dist2                float64   // squared distance to the equilibrium
	Gap                  float64   // NaN unless requested
	Values               []float64 // of the run's metrics
}

// A Replica is how one repetition ended.
type Replica struct {
	X          []float64
	Dist2, Gap float64
	Values     []float64   // of the run's metrics
	Path       [][]float64 // its output at each of the result's points
}

// maxRecorded bounds the numbers in a result, at 4 GiB.
const maxRecorded = 1 << 29

// Validate reports what is wrong with a run's description, other than a method
// that is not defined for the problem.
func (r *Run) Validate() error {
	if err := r.Problem.validateAt("the start", r.Start); err != nil {
		return err
	}
	switch {
	case r.Method == nil:
		return errors.New("the run has no method")
	case r.Schedule == nil && UsesStepSize(r.Method):
		return errors.New("the method needs a step size, but the run has no schedule")
	case min(r.Steps, r.Replicas, r.Workers, r.Every, r.Batch) < 0:
		return fmt.Errorf("the run has Steps = %d, Replicas = %d, Workers = %d, Every = %d and Batch = %d; none may be negative",
			r.Steps, r.Replicas, r.Workers, r.Every, r.Batch)
	case r.batched() && !Describe(r.Method).Batches:
		return theory.Require(false, "a method that can draw a batch, such as one that samples gradients")
	case !slices.IsSorted(r.At) || len(r.At) > 0 && r.At[0] < 0:
		return errors.New("the steps to record are negative or not in ascending order")
	case r.Drain != nil && (r.Finals || r.Paths):
		return errors.New("a run that is drained cannot record each replica")
	case r.Drain == nil && r.recordSize() > maxRecorded:
		return fmt.Errorf("the run would record %.3g numbers, over the limit of %d; record fewer steps or replicas",
			r.recordSize(), maxRecorded)
	}
	return cmp.Or(checkSchedule(r.Schedule), checkOptional("the equilibrium", r.Equilibrium, len(r.Start)))
}

func (r *Run) batched() bool {
	varying, _ := r.Schedule.(Varying)
	return r.Batch > 1 || varying.Batch != nil
}

func (r *Run) recordSize() float64 {
	overhead := float64(13 + len(r.Metrics)) // words in a Point or a Replica
	points, dim := float64(r.recordedSteps())+2, float64(len(r.Start))
	size := product(points, overhead)
	if r.Mean {
		size += product(points, dim)
	}
	if r.Finals || r.Paths {
		size += product(float64(r.Replicas), dim+overhead)
	}
	if r.Paths {
		size += product(float64(cmp.Or(r.Replicas, 1))*points, dim+3)
	}
	return size
}

// recordedSteps bounds the number of points between the first and the last.
func (r *Run) recordedSteps() int {
	if r.At != nil {
		return len(r.At)
	}
	return r.Steps / cmp.Or(r.Every, 1)
}

// NextRecorded returns the first step after t that the run records.
func (r *Run) NextRecorded(t int) int {
	if r.At != nil {
		if i, _ := slices.BinarySearch(r.At, t+1); i < len(r.At) {
			return min(r.At[i], r.Steps)
		}
		return r.Steps
	}
	every := cmp.Or(r.Every, 1)
	return t + min(every-t%every, r.Steps-t)
}

// StageFrom returns the schedule's stage from step t on, or an error that
// matches [theory.ErrHypothesis] if the method cannot take such a step.
func (r *Run) StageFrom(t int) (stage Stage, err error) {
	err = r.setStage(&stage, t)
	return stage, err
}

// setStage writes field by field: copying whole stages shows in the time of a step.
func (r *Run) setStage(stage *Stage, t int) error {
	schedule := r.Schedule
	if schedule == nil {
		schedule = Constant(1)
	}
	given := schedule.From(t)
	stage.Step, stage.Deployments, stage.Inner, stage.Batch = given.Step, max(given.Deployments, 1), max(given.Inner, 0), max(r.Batch, 1)
	if _, ok := schedule.(Varying); ok {
		return cmp.Or(schedule.(Varying).complete(stage, t), checkStepSize(r.Method, stage.Step))
	}
	return checkStepSize(r.Method, stage.Step)
}

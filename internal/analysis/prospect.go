package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// EnoughRuns is how many noisy runs it takes an audit to pass a bound in expectation.
const EnoughRuns = 1000

// logged is the schedule of step sizes that come with a trace.
const logged Schedule = "logged"

// A Prospect is what to expect of another program that follows a [Setup].
type Prospect struct {
	Run       sim.Run // of the iterates, from the default equilibrium; it has no length
	Schedule  Schedule
	Noiseless bool
	Bounds    []Bound
	// Constants returns those that are proved, and estimates of the rest.
	Constants func() theory.Constants
	// Nearest returns the equilibrium from which to measure a run that ended at x, or nil.
	Nearest func(ctx context.Context, x []float64) ([]float64, error)
}

// A Bound is a guarantee about a [Prospect].
type Bound struct {
	ID      string
	Of      theory.Quantity
	Average sim.Weight // nil if it is about the iterate
	End     int        // if not 0, it is about this step alone, from the prospect's start
	Unmet   error      // a hypothesis that fails from every start
	From    func(x []float64, start theory.Start) (theory.Curve, error)
}

// LeavesStepOpen reports whether the setup says nothing of the step sizes.
func (u Setup) LeavesStepOpen() (bool, error) {
	return u.Step == 0 && u.Set["eta"] == "" && u.Schedule == "" && u.Target == 0, u.validate()
}

// Prospect fits the setup to a problem and a start. If there are logged step
// sizes, they are its schedule.
func (u Setup) Prospect(ctx context.Context, p *problem.Problem, start, sizes []float64) (*Prospect, error) {
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	if sizes != nil {
		u.Step = sizes[0]
	}
	procedure, err := s.newProcedure(u, start)
	if err != nil {
		return nil, err
	}
	if procedure.seeks() {
		return nil, theory.Require(false, "a method whose iterates determine its steps; those of "+procedure.Method+" depend on probes, which a trace does not hold")
	}
	if sizes != nil && slices.Min(sizes) < slices.Max(sizes) {
		varying, _ := procedure.schedule.(sim.Varying)
		varying.Schedule = sim.ScheduleFunc(func(t int) float64 { return sizes[min(t, len(sizes)-1)] })
		procedure.Schedule, procedure.schedule = logged, varying
	}
	prospect := &Prospect{
		Run:      sim.Run{Problem: p.Problem, Method: procedure.plain, Schedule: procedure.schedule, Batch: procedure.batch, Equilibrium: s.equilibrium},
		Schedule: procedure.Schedule, Noiseless: s.noiseless(procedure.plain), Constants: s.constants, Nearest: s.equilibriumNear,
	}
	_, unmet := s.startAt(s.start)
	for _, b := range s.bounds(procedure) {
		prospect.Bounds = append(prospect.Bounds, Bound{b.id, b.of, b.average, cmp.Or(procedure.plan, &Plan{}).Deployments, unmet, b.from})
	}
	return prospect, nil
}

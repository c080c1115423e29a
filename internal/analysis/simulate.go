package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// Limits on a simulation.
const (
	MaxSteps    = 2_000_000
	MaxReplicas = 10_000_000
	MaxRecorded = 25_000_000 // steps times the dimension
	maxUpdates  = 1e12       // an hour or more
)

// DefaultReplicas is how many runs of a noisy method are averaged unless told otherwise.
const DefaultReplicas = 1000

// maxGapRows limits the rows that are summed, over all steps and replicas, to
// measure the gap on a data set. Beyond it the gap is left undefined.
const maxGapRows = 200_000_000

// SimulateOptions say what to run.
type SimulateOptions struct {
	Setup

	Steps    int       // for inexact-rm, deployments; with a staged schedule, zero means all of it
	Start    []float64 // nil means [problem.Problem.DefaultStart]
	Replicas int       // zero means [DefaultReplicas]
	Exact    bool      // compute the expectations, rather than sample
	Seed     uint64
}

// A Simulation is the record of a run, beside its bounds.
type Simulation struct {
	Format      int              `json:"format"`
	Problem     string           `json:"problem"`
	Data        *problem.Dataset `json:"data,omitempty"`
	Sensitivity *float64         `json:"sensitivity,omitempty"` // of the data

	Method     string             `json:"method"`
	Parameters map[string]float64 `json:"parameters,omitempty"` // those that were set, and a probe's length
	Batch      string             `json:"batch,omitempty"`
	Window     int                `json:"window,omitempty"`
	Memory     float64            `json:"memory,omitempty"`
	InnerSteps string             `json:"inner_steps,omitempty"`
	Step       number.Float       `json:"eta"` // the first; undefined if the method has none
	Schedule   Schedule           `json:"schedule"`
	Plan       *Plan              `json:"plan,omitempty"`
	Average    bool               `json:"average"`
	// Sampled tells means over Replicas runs from expectations, which have no
	// sampling error.
	Sampled  bool   `json:"sampled"`
	Replicas int    `json:"replicas"`
	Seed     uint64 `json:"seed"`

	Stop   Stop `json:"stop"`
	Period int  `json:"period,omitempty"` // of a cycle
	// LocalMinimizer is as in [Retraining], at the run's end.
	LocalMinimizer bool `json:"local_minimizer,omitempty"`
	// Equilibrium is where distances and gaps are measured from: where there are
	// several, the one found nearest to the run's end. It is nil if none was found.
	Equilibrium []float64 `json:"equilibrium"`
	// Optimum is where dist2_opt and excess_risk are measured from. It is nil if
	// none was found, and on data unless the run is compared or SeeksOptimum.
	Optimum      *Optimum `json:"optimum,omitempty"`
	SeeksOptimum bool     `json:"seeks_optimum,omitempty"` // so Stop is about the optimum
	// Bounds are the theorems about the method. Steps holds the least that applies.
	Bounds []Theorem `json:"bounds"`
	Trace  string    `json:"trace,omitempty"` // where the caller has stored [Simulation.WriteTrace]
	// Steps is only a sample of a run of over 10,000. [Simulation.WriteJSON] writes them all.
	Steps []Step `json:"steps"`

	log      *stepLog
	iterates sim.Run // the run without its average, for a trace
	logged   bool    // the log's means are the iterates of that run's only replica
}

// Close frees the steps of a long run, after which they cannot be written.
func (r *Simulation) Close() { r.log.reset() }

// Validate reports what is wrong with the options whatever the problem.
func (o SimulateOptions) Validate() error {
	switch err := o.validate(); {
	case err != nil:
		return err
	case o.Steps < 0 || o.Steps > MaxSteps:
		return fmt.Errorf("there are %d steps, but the limit is 0 to %d", o.Steps, MaxSteps)
	case o.Replicas < 0 || o.Replicas > MaxReplicas:
		return fmt.Errorf("there are %d replicas, but the limit is 1 to %d", o.Replicas, MaxReplicas)
	}
	return nil
}

// Simulate runs a method on a problem. Divergence is a result, not an error.
func Simulate(ctx context.Context, p *problem.Problem, options SimulateOptions) (*Simulation, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.simulate(ctx, options, false)
}

func (s *subject) simulate(ctx context.Context, options SimulateOptions, compared bool) (_ *Simulation, err error) {
	p := s.Problem
	start, err := s.chooseStart(options.Start)
	if err != nil {
		return nil, err
	}
	procedure, err := s.newProcedure(options.Setup, start)
	if err != nil {
		return nil, err
	}
	run, err := s.newRun(procedure, start, options)
	if err != nil {
		return nil, err
	}
	optimum, err := s.measureOptimum(&run, compared || procedure.seeks())
	if err != nil {
		return nil, err
	}
	noisy := !s.noiseless(run.Method)
	exactMoments, engine := noisy && options.Exact, sim.Simulate
	if exactMoments {
		engine = simulateExactly
	}
	log := &stepLog{}
	defer func() {
		if err != nil {
			log.reset()
		}
	}()
	run.Drain = func(points []sim.Point) error {
		progress.Report(ctx, "simulating", float64(log.count+len(points))/float64(run.Steps+1))
		for i := 0; i < len(points) && run.Replicas == 1; i++ {
			if err := s.checkStep(points[i].T, points[i].Mean, start); err != nil {
				return err
			}
		}
		return log.add(points)
	}
	result, err := s.measureRun(ctx, engine, &run, log)
	if err == nil && result.Diverged {
		err = s.checkReplicas(ctx, run, log.count-1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s on %s: %w", options.Method, p.Name, err)
	}

	simulation := &Simulation{
		Format: format, Problem: p.Name, Data: p.Data,
		Method: procedure.Method, Parameters: procedure.parameters, Batch: options.Batch, Window: options.Window, Memory: p.Memory, InnerSteps: options.InnerSteps,
		Step: procedure.firstStep(), Schedule: procedure.Schedule, Plan: procedure.plan, Average: procedure.Average,
		Sampled: noisy && !exactMoments, Replicas: run.Replicas, Seed: options.Seed,
		Optimum: optimum, SeeksOptimum: procedure.seeks(),
		Equilibrium: run.Equilibrium, log: log, logged: run.Replicas == 1 && !procedure.Average && !exactMoments,
		iterates: sim.Run{Problem: run.Problem, Method: procedure.plain, Schedule: run.Schedule, Batch: run.Batch, Start: start, Steps: log.count - 1, Replicas: run.Replicas, Seed: run.Seed},
	}
	if p.Data != nil {
		simulation.Sensitivity = &p.Sensitivity
	}
	if sim.Describe(procedure.plain).Solves {
		_, simulation.LocalMinimizer, _ = s.best(ctx, log.last)
	}
	simulation.addBounds(s, procedure, start)
	if simulation.Steps, err = log.sample(); err != nil {
		return nil, err
	}
	goal, dist2 := simulation.Goal()
	for _, step := range simulation.Steps {
		result.Points = append(result.Points, sim.Point{T: step.T, Mean: step.Mean, Dist2: float64(dist2(step))})
	}
	simulation.Stop, simulation.Period = s.stop(procedure, result, goal)
	return simulation, nil
}

// Goal returns the point that the method seeks, or nil if none was found, and a
// step's squared distance to it.
func (r *Simulation) Goal() (goal []float64, dist2 func(Step) number.Float) {
	if !r.SeeksOptimum {
		return r.Equilibrium, func(s Step) number.Float { return s.Dist2 }
	}
	return cmp.Or(r.Optimum, &Optimum{}).X, func(s Step) number.Float { return s.Dist2Opt }
}

func simulateExactly(ctx context.Context, run sim.Run) (*sim.Result, error) {
	result, err := exact.Simulate(ctx, run)
	if errors.Is(err, theory.ErrHypothesis) {
		err = fmt.Errorf("there are no exact moments, so sample instead: %w", err)
	}
	return result, err
}

func (s *subject) chooseStart(start []float64) ([]float64, error) {
	switch {
	case start == nil:
		return s.start, nil
	case len(start) != s.Dim():
		return nil, fmt.Errorf("the start has %d coordinates, but a decision of %s has %d", len(start), s.Name, s.Dim())
	case !(norm(start) <= 1e50):
		return nil, errors.New("the start must be finite, and of length at most 1e50")
	case !s.penalty.Contains(start):
		return nil, fmt.Errorf("the start lies outside the box or ball of %s", s.Name)
	}
	return start, nil
}

func (s *subject) newRun(p *procedure, start []float64, options SimulateOptions) (sim.Run, error) {
	run := sim.Run{
		Problem: s.Problem.Problem, Method: p.method, Schedule: p.schedule, Batch: p.batch, Start: start, Steps: options.Steps,
		Replicas: cmp.Or(options.Replicas, DefaultReplicas), Seed: options.Seed, Equilibrium: s.equilibrium, Mean: true,
	}
	if options.Exact || s.noiseless(p.method) {
		run.Replicas = 1
	}
	if p.plan != nil && run.Steps == 0 {
		run.Steps = p.plan.Deployments
	}
	if run.Steps > MaxSteps || run.Steps*s.Dim() > MaxRecorded {
		return run, fmt.Errorf("the run has %d steps of %d coordinates, but the limit is %d steps and %d numbers", run.Steps, s.Dim(), MaxSteps, MaxRecorded)
	}
	if err := checkUpdates(run, options.Exact); err != nil {
		return run, err
	}
	run.Gap = s.Data == nil || float64(s.Data.Used)*float64(run.Steps)*float64(run.Replicas) <= maxGapRows
	return run, nil
}

// checkUpdates refuses a run that would not end. Exact moments draw no batches.
func checkUpdates(run sim.Run, exact bool) error {
	updates, inner := 0.0, sim.Describe(run.Method).InnerSteps
	for t := 0; t < run.Steps; {
		stage, err := run.StageFrom(t)
		if err != nil {
			return fmt.Errorf("step %d: %w", t+1, err)
		}
		if exact {
			stage.Batch = 1
		}
		n := min(stage.Deployments, run.Steps-t)
		t, updates = t+n, updates+float64(n)*float64(cmp.Or(stage.Inner, inner, 1))*float64(stage.Batch)*float64(run.Replicas)
	}
	if updates > maxUpdates {
		return fmt.Errorf("the run has %.3g updates (steps times inner steps times batch times replicas), but the limit is %g", updates, maxUpdates)
	}
	return nil
}

// measureRun runs again, on the same random numbers, if the run ends at or near
// another equilibrium than the one it was measured from.
func (s *subject) measureRun(ctx context.Context, engine func(context.Context, sim.Run) (*sim.Result, error), run *sim.Run, log *stepLog) (*sim.Result, error) {
	result, err := engine(ctx, *run)
	if err != nil || result.Diverged || s.unique() {
		return result, err
	}
	end := log.last
	if s.Data != nil && run.Equilibrium != nil {
		// A search costs many passes over the data, so it waits for a sign.
		if residual, err := s.Residual(end); err != nil || residual >= arrival*distance(end, run.Equilibrium) {
			return result, ctx.Err()
		}
	}
	nearest, err := s.equilibriumNear(ctx, end)
	if err != nil || nearest == nil || run.Equilibrium != nil && distance(nearest, run.Equilibrium) <= 1e-11*norm(nearest) {
		return result, err
	}
	run.Equilibrium = nearest
	log.reset()
	return engine(ctx, *run)
}

func (p *procedure) firstStep() number.Float {
	if !sim.UsesStepSize(p.plain) {
		return number.Undefined()
	}
	eta := p.schedule.From(0).Step
	return number.Float(eta)
}

func (r *Simulation) addBounds(s *subject, p *procedure, x []float64) {
	start, noStart := s.startAt(x)
	r.Bounds = []Theorem{}
	for _, b := range s.bounds(p) {
		at, err := b.from(x, start)
		err = cmp.Or(noStart, err, p.reports(b))
		r.Bounds = append(r.Bounds, s.theorem(b.id, "bounds "+string(b.of), err))
		if err == nil {
			r.log.curves = append(r.log.curves, quantityCurve{b.of, at})
		}
	}
}

// reports returns nil if a bound is about what the procedure reports.
func (p *procedure) reports(b bound) error {
	switch {
	case p.plan != nil:
		return nil
	case b.average == nil:
		return theory.Require(!p.Average, "the last iterate, not an average")
	case !p.Average:
		return theory.Require(false, "an average, not the last iterate")
	}
	same := false
	switch weight := sim.Describe(p.method).Weight.(type) {
	case sim.RunningMean:
		same = weight == b.average
	case sim.Geometric:
		theirs, ok := b.average.(sim.Geometric)
		same = ok && weight(p.Step) == theirs(p.Step)
	}
	return theory.Require(same, "the theorem's own averaging weights")
}

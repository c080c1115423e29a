package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Simulate returns the result that [sim.Simulate] approaches as the number of
// replicas grows. It ignores the run's Replicas, Seed and Workers. If the steps
// are not linear, the error matches [theory.ErrHypothesis].
//
// The steps between two recorded points take logarithmic time while the step
// size stays the same; see the run's Every and At.
func Simulate(ctx context.Context, run sim.Run) (*sim.Result, error) {
	if run.Finals || run.Paths {
		return nil, errors.New("exact moments have no replicas to record")
	}
	if err := run.Validate(); err != nil {
		return nil, err
	}
	r, err := newRecursion(&run)
	if err != nil {
		return nil, err
	}
	start, _ := r.point()
	result := &sim.Result{Points: []sim.Point{start}}
	for r.deployments < run.Steps {
		if err := r.advance(ctx, run.NextRecorded(r.deployments)); err != nil {
			return nil, err
		}
		point, bounded := r.point()
		if result.Diverged = !bounded; result.Diverged {
			break
		}
		result.Points = append(result.Points, point)
	}
	return result, nil
}

// A recursion is a run in progress.
type recursion struct {
	*system

	run                *sim.Run
	center             []float64
	state              transition // the state's mean and covariance
	steps, deployments int

	// The last deployment's transition serves again while its key is the same.
	round    transition
	roundKey roundKey
}

type roundKey struct {
	eta          float64
	inner, until int // until is the step at which the transition changes
}

func newRecursion(run *sim.Run) (*recursion, error) {
	center := run.Equilibrium
	if len(center) == 0 {
		center = run.Start
	}
	s, err := newSystem(run.Problem, run.Method, center)
	if err != nil {
		return nil, err
	}
	mean := dense.New(s.size, 1)
	for i := range mean.Data {
		mean.Data[i] = run.Start[i%s.dim] - center[i%s.dim]
	}
	return &recursion{system: s, run: run, center: center, state: transition{offset: mean}}, nil
}

// advance runs until the given number of deployments is reached.
func (r *recursion) advance(ctx context.Context, until int) error {
	for r.deployments < until {
		stage, err := r.run.StageFrom(r.deployments)
		if err != nil {
			return err
		}
		inner, alike := r.innerSteps(stage), r.alike(r.steps)
		n := min(until-r.deployments, stage.Deployments, max(alike/inner, 1))
		if err := checkCount(r.steps, float64(n), inner); err != nil {
			return err
		}
		if key := (roundKey{stage.Step, inner, r.steps + alike}); key != r.roundKey || alike < inner {
			if r.round, err = r.deployment(ctx, r.steps, inner, stage.Step); err != nil {
				return err
			}
			r.roundKey = key
		}
		if r.state, err = r.state.thenRepeat(ctx, r.round, n); err != nil {
			return err
		}
		r.deployments += n
		r.steps += n * inner
	}
	return nil
}

// checkCount refuses further deployments whose steps an int could not count.
func checkCount(taken int, deployments float64, inner int) error {
	const limit = math.MaxInt / 2
	if steps := float64(taken) + deployments*float64(inner); steps > limit {
		return fmt.Errorf("the run takes at least %.3g steps, over the limit of %.3g", steps, float64(limit))
	}
	return nil
}

func (s *system) innerSteps(stage theory.Stage) int {
	if s.inner == 0 {
		return 1
	}
	return cmp.Or(stage.Inner, s.inner)
}

// deployment returns the transition of one deployment that begins at step t.
func (s *system) deployment(ctx context.Context, t, inner int, eta float64) (transition, error) {
	if s.inner == 0 {
		return s.step(t, eta)
	}
	round := s.deploy()
	for inner > 0 {
		step, err := s.step(t, eta)
		if err != nil {
			return round, err
		}
		n := min(inner, s.alike(t))
		if round, err = round.thenRepeat(ctx, step, n); err != nil {
			return round, err
		}
		t, inner = t+n, inner-n
	}
	return round, nil
}

// point describes the output now, and reports whether it is within the
// divergence limit.
func (r *recursion) point() (sim.Point, bool) {
	point := sim.Point{T: r.deployments, Deployments: r.deployments, Gap: math.NaN()}
	if !sim.Deterministic(r.method) {
		point.Samples = r.steps
	}
	scale, mean := r.outputScale(r.steps), r.state.offset.Data[r.average:][:r.dim]
	distance2, gap := dense.Dot(mean, mean), 0.0
	for i := range r.dim {
		gap += float64(mean[i] * dense.Dot(r.curvature.Row(i), mean))
		if r.state.noise.Rows > 0 {
			covariance := r.state.noise.Row(r.average + i)[r.average:]
			distance2 += covariance[i]
			gap += dense.Dot(r.curvature.Row(i), covariance)
		}
	}
	point.Dist2 = scale * scale * distance2
	bounded := point.Dist2 <= sim.DivergenceLimit*sim.DivergenceLimit
	if r.run.Mean {
		point.Mean = make([]float64, r.dim)
		vec.AddScaled(point.Mean, r.center, scale, mean)
	}
	switch {
	case len(r.run.Equilibrium) == 0:
		point.Dist2 = math.NaN()
	case r.run.Gap:
		point.Gap = scale * scale * gap / 2
	}
	return point, bounded
}

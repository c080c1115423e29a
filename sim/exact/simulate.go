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
	for _, metric := range run.Metrics {
		if len(metric.Weights) != r.dim || len(metric.Center) != r.dim {
			return nil, theory.Require(false, "quantities that are quadratic in the decision for exact moments")
		}
	}
	start, _ := r.point()
	result := &sim.Result{Points: []sim.Point{start}}
	drain := func(least int) (err error) {
		if run.Drain != nil && len(result.Points) >= least {
			err, result.Points = run.Drain(result.Points), nil
		}
		return err
	}
	for r.deployments < run.Steps {
		if err := cmp.Or(drain(4096), r.advance(ctx, run.NextRecorded(r.deployments))); err != nil {
			return nil, err
		}
		point, bounded := r.point()
		if result.Diverged = !bounded; result.Diverged {
			break
		}
		result.Points = append(result.Points, point)
	}
	return result, drain(0)
}

// A recursion is a run in progress.
type recursion struct {
	*system

	run                *sim.Run
	state              transition // the state's mean and covariance
	steps, deployments int
	samples            int

	// The last deployment's transition serves again while its key is the same.
	round    squares
	roundKey roundKey
}

type roundKey struct {
	eta                 float64
	inner, batch, until int // until is the step at which the transition changes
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
		if part := i / s.dim; part >= len(s.Registers) || !s.Registers[part].Zero {
			mean.Data[i] = run.Start[i%s.dim] - center[i%s.dim]
		}
	}
	return &recursion{system: s, run: run, state: transition{offset: mean}}, nil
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
		if err := checkCount(max(r.steps, r.samples), float64(n)*float64(max(r.Draws(), 1))*float64(stage.Batch), inner); err != nil {
			return err
		}
		if key := (roundKey{stage.Step, inner, stage.Batch, r.steps + alike}); key != r.roundKey || alike < inner || stage.Within != nil {
			round, err := r.deployment(ctx, r.steps, stage)
			if err != nil {
				return err
			}
			r.round, r.roundKey = append(r.round[:0], round), key
		}
		if r.state, err = r.state.thenRepeat(ctx, &r.round, n); err != nil {
			return err
		}
		r.deployments += n
		r.steps += n * inner
		r.samples += n * inner * stage.Batch * r.Draws()
	}
	return nil
}

// checkCount refuses further deployments whose steps an int could not count.
func checkCount(taken int, deployments float64, inner int) error {
	const limit = math.MaxInt / 2
	if steps := float64(taken) + float64(deployments*float64(inner)); steps > limit {
		return fmt.Errorf("the run takes at least %.3g steps, over the limit of %.3g", steps, float64(limit))
	}
	return nil
}

func (s *system) innerSteps(stage sim.Stage) int {
	if s.deployed == 0 {
		return 1
	}
	return cmp.Or(stage.Inner, s.traits.InnerSteps)
}

// deployment returns the transition of one deployment that begins at step t.
func (s *system) deployment(ctx context.Context, t int, stage sim.Stage) (transition, error) {
	if s.deployed == 0 {
		return s.step(t, stage.Step, stage.Batch)
	}
	round := s.deploy()
	for j, inner := 0, s.innerSteps(stage); j < inner; {
		eta, n := stage.Step, min(inner-j, s.alike(t+j))
		if stage.Within != nil {
			eta, n = stage.Within(j), 1
			if err := theory.RequirePositive("eta", eta); err != nil {
				return round, err
			}
		}
		step, err := s.step(t+j, eta, stage.Batch)
		if err != nil {
			return round, err
		}
		if round, err = round.thenRepeat(ctx, &squares{step}, n); err != nil {
			return round, err
		}
		j += n
	}
	return round, nil
}

// point describes the output now, and reports whether it is within the
// divergence limit.
func (r *recursion) point() (sim.Point, bool) {
	point := sim.Point{T: r.deployments, Samples: r.samples, Deployments: r.deployments, Gap: math.NaN()}
	first := r.average * r.dim
	scale, mean := r.outputScale(r.steps), r.state.offset.Data[first:][:r.dim]
	distance2 := dense.Dot(mean, mean)
	for i := first; i < first+r.dim && r.state.noise.Rows > 0; i++ {
		distance2 += r.state.noise.Row(i)[i]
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
		point.Gap = scale * scale * r.expectQuadratic(r.curvature, mean) / 2
	}
	for _, metric := range r.run.Metrics {
		shifted := make([]float64, r.dim)
		vec.Sub(shifted, r.center, metric.Center)
		vec.AddScaled(shifted, mean, 1/scale, shifted)
		point.Values = append(point.Values, scale*scale*r.expectQuadratic(dense.FromRows(metric.Weights), shifted))
	}
	return point, bounded
}

// expectQuadratic returns E eᵀ·weights·e, where e has this mean and the
// covariance of the state's output.
func (r *recursion) expectQuadratic(weights dense.Matrix, mean []float64) float64 {
	first, sum := r.average*r.dim, 0.0
	for i := range r.dim {
		sum += float64(mean[i] * dense.Dot(weights.Row(i), mean))
		if r.state.noise.Rows > 0 {
			sum += dense.Dot(weights.Row(i), r.state.noise.Row(first + i)[first:])
		}
	}
	return sum
}

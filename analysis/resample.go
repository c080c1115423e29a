package analysis

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// Of the steps drawn from each logged iterate, the pilots choose what to
// measure, and the rivals are compared with the logged step.
const (
	pilots = 8
	rivals = 8
)

// A resampler checks noisy steps that have no closed form. If the trace is
// right, its step and those drawn from the same iterate are interchangeable, so
// no measure of them favors either.
type resampler struct {
	*auditor

	mean, noise *panel
	discerning  int

	draws             dense.Matrix // a row for each pilot, then each rival, then the logged step
	center, direction []float64
	measures          []float64

	// doubt bounds the rounding in the logged step. foreseen stands for it where
	// a bet is sized: doubt grows with that step, which would favor one side.
	doubt, foreseen float64
}

func (a *auditor) resample(ctx context.Context) ([]Check, error) {
	const width = pilots + rivals
	stepper, err := a.newStepper(width)
	if err != nil {
		return nil, err
	}
	r := &resampler{
		auditor: a, mean: newMeanPanel(a.dim), noise: newNoisePanel(0), draws: dense.New(width+1, a.dim),
		center: make([]float64, a.dim), direction: make([]float64, a.dim), measures: make([]float64, width+1),
	}
	steps, hidden, v, memory := 0, 0, make([]float64, a.dim), make([]float64, a.dim)
	for t, k := range a.steps {
		if !a.recall(memory, k, t-1) {
			hidden++
			continue
		}
		a.momentum(v, k, t-1)
		block, err := stepper.step(ctx, t, a.at(k, t-1), v, memory)
		if err != nil && !errors.Is(err, sim.ErrNoConvergence) {
			return nil, err
		}
		if err != nil || !numeric.AllFinite(block...) {
			if !r.mean.violated() {
				r.mean.Status, r.mean.Why = Inconclusive, fmt.Sprintf("step %d could not be repeated: the method has no finite step there", a.runs[k].First+t)
			}
			break
		}
		for i, value := range block {
			r.draws.Row(i % width)[i/width] = value
		}
		copy(r.draws.Row(width), a.at(k, t))
		r.examine(k, t)
		steps++
	}
	checks := []Check{r.mean.conclude(steps, r.discerning), r.noise.conclude(steps, r.discerning)}
	for i := range checks {
		if hidden > 0 && !checks[i].violated() {
			checks[i].Why += fmt.Sprintf("; %d of %d steps were left out, since the iterate does not reveal the method's state", hidden, hidden+steps)
		}
	}
	return checks, nil
}

func (r *resampler) examine(k, t int) {
	clear(r.center)
	for j := range pilots {
		floats.AddScaled(r.center, 1.0/pilots, r.draws.Row(j))
	}
	for j := range r.draws.Rows {
		floats.Sub(r.draws.Row(j), r.center)
		r.measures[j] = math.Sqrt(floats.Dot(r.draws.Row(j), r.draws.Row(j)))
	}
	inherited := r.magnification(t) * r.stateError(k, t)
	r.doubt, r.foreseen = inherited+r.errors[k][t], inherited+r.printing(r.center)+doubleArithmetic*norm(r.center)
	if spread := r.compare(r.noise, 0, k, t); spread > 10*r.doubt || spread < r.doubt/1000 {
		r.discerning++
	}

	along := func(i int, direction []float64) {
		if length := norm(direction); length > 0 {
			r.draws.Apply(r.measures, direction)
			floats.Scale(1/length, r.measures)
			r.compare(r.mean, i, k, t)
		}
	}
	along(alongStep, floats.SubTo(r.direction, r.center, r.at(k, t-1)))
	if t > 1 {
		along(alongLastMove, floats.SubTo(r.direction, r.at(k, t-1), r.at(k, t-2)))
	}
	for i := range r.dim {
		for j := range r.measures {
			r.measures[j] = r.draws.Row(j)[i]
		}
		r.compare(r.mean, leadingDirections+i, k, t)
	}
}

// magnification bounds, as far as the constants do, how much step t magnifies an
// error in its start.
func (r *resampler) magnification(t int) float64 {
	c := r.constants()
	eta, _ := r.procedure.stepAt(t - 1)
	if !sim.UsesStepSize(r.procedure.plain) {
		eta = 1 / (r.onlineCurvature() * float64(t))
	}
	if factor := 1 + eta*(c.L+c.GammaBeta); numeric.Finite(factor) {
		return 2 * factor
	}
	return 2
}

// compare bets on the logged measure being above, or below, the rivals'. It
// returns the size of the pilots' measures.
func (r *resampler) compare(p *panel, i, k, t int) float64 {
	spread := math.Sqrt(floats.Dot(r.measures[:pilots], r.measures[:pilots]) / pilots)
	// Each bet pays doubt/scale for rounding, so the scale stays well above that.
	scale := max(2*spread, 100*r.foreseen, math.SmallestNonzeroFloat64)
	lean, logged := 0.0, r.measures[pilots+rivals]
	for _, rival := range r.measures[pilots:][:rivals] {
		lean += min(max((logged-rival)/scale, -1), 1) / rivals
	}
	p.bet(r.runs[k], t, i, 1+lean-r.doubt/scale, 1-lean-r.doubt/scale)
	return spread
}

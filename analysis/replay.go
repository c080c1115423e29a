package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/sim"
)

// A replayer repeats the steps of a noiseless trace.
type replayer struct {
	*auditor

	stepper  *forcedStepper
	v        []float64
	memories [][]float64 // for each run, of a method that remembers
	inherits []float64   // for each run, the sum of its errors so far
}

// replay requires each iterate to be the method's step from the one before.
func (a *auditor) replay(ctx context.Context) ([]Check, error) {
	c := newCheck("step", check.Exact, "each iterate is the method's step from the one before")
	if a.hidesState() {
		c.Status, c.Why = Inapplicable, "the method has a state that its iterates do not reveal"
		return []Check{c}, nil
	}
	stepper, err := a.newStepper(1)
	if err != nil {
		return nil, err
	}
	r := replayer{a, stepper, make([]float64, a.dim), make([][]float64, len(a.runs)), make([]float64, len(a.runs))}
	expected, discerning := make([]float64, a.dim), false
	for t, k := range a.steps {
		allowed, err := r.predict(ctx, expected, k, t)
		if errors.Is(err, sim.ErrNoConvergence) {
			c.Status, c.Why = Inconclusive, fmt.Sprintf("step %d could not be repeated: %v", a.runs[k].First+t, err)
			return []Check{c}, nil
		} else if err != nil {
			return nil, err
		}
		if miss := distance(expected, a.at(k, t)); !(miss <= allowed) {
			c.violate(a.runs[k], t, "the iterate is %.3g away from the method's step, where rounding explains %.2g: expected %s, found %s",
				miss, allowed, formatPoint(expected), formatPoint(a.at(k, t)))
			if accuracyOf(a.procedure.core()) > 0 && miss < looseSolver*norm(expected) {
				c.Why += "; a solver that stops early would explain it, so tighten that or give a tolerance"
			}
			return []Check{c}, nil
		}
		discerning = discerning || distance(expected, a.at(k, t-1)) > 2*allowed
	}
	if !discerning {
		c.Status, c.Why = Inconclusive, stepsBlurred
	}
	return []Check{c}, nil
}

// predict sets expected to step t of run k, and returns how far from it
// rounding could have put the logged iterate.
func (r replayer) predict(ctx context.Context, expected []float64, k, t int) (allowed float64, err error) {
	if t == 1 && r.remembers() {
		r.memories[k] = make([]float64, r.dim)
	}
	r.momentum(r.v, k, t-1)
	next, err := r.stepper.step(ctx, t, r.at(k, t-1), r.v, r.memories[k])
	if err != nil {
		return 0, err
	}
	copy(expected, next)
	before, after := r.stateError(k, t), r.errors[k][t]
	if r.remembers() { // every earlier error has its share in the mean
		r.inherits[k] += before
		c := r.constants()
		return after + (1+(c.L+c.GammaBeta)/r.onlineCurvature())*r.inherits[k]/float64(t), nil
	}
	if distance(expected, r.at(k, t)) <= after+before {
		return after + before, nil
	}
	// A step that expands also magnifies the rounding of its input.
	magnified, err := r.magnify(ctx, expected, k, t, before)
	return after + max(before, 2*magnified), err
}

// magnify returns how far the step's end moves, in all, as its start moves by
// the given distance along each axis.
func (r replayer) magnify(ctx context.Context, end []float64, k, t int, by float64) (float64, error) {
	total := 0.0
	for i := range r.dim {
		farthest := 0.0
		for _, move := range []float64{by, -by} {
			x, v := slices.Clone(r.at(k, t-1)), slices.Clone(r.v)
			x[i], v[i] = x[i]+move, v[i]+move
			moved, err := r.stepper.step(ctx, t, x, v, nil)
			if err != nil {
				return 0, err
			}
			if shift := distance(moved, end); numeric.Finite(shift) {
				farthest = max(farthest, shift)
			}
		}
		total += farthest
	}
	return total, nil
}

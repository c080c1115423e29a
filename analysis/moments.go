package analysis

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
)

// hasExactStep reports whether the mean and covariance of each iterate follow in
// closed form from those before it.
func (a *auditor) hasExactStep() bool {
	eta, _ := a.procedure.stepAt(0)
	_, err := exact.StepOf(a.Problem.Problem, a.procedure.plain, 0, eta)
	return err == nil && !a.hidesState() && !a.remembers()
}

// An exactStep is x⁺ = keep·(x, v) + offset + w, where w has mean zero.
type exactStep struct {
	keep   dense.Matrix
	offset []float64
	// whiten maps w to uncorrelated coordinates of variance 1. silent maps it to
	// those in which it vanishes.
	whiten, silent dense.Matrix

	magnification float64 // of an error in the state
	leastNoise    float64 // the smallest deviation that whiten divides by
	silentNoise   float64 // bounds what was taken for no noise
}

func (a *auditor) exactStepAt(t int) (*exactStep, error) {
	eta, inner := a.procedure.stepAt(t - 1)
	method := a.procedure.plain
	if inexact, ok := method.(sim.Inexact); ok && inner > 0 {
		method = sim.Inexact{Inner: inexact.Inner, Steps: inner}
	}
	step, err := exact.StepOf(a.Problem.Problem, method, t-1, eta)
	if err != nil {
		return nil, err
	}
	// A deployed decision, like v in every method but asg, is the iterate.
	e := &exactStep{keep: dense.FromRows(step.Matrix[:a.dim]), offset: step.Offset[:a.dim], leastNoise: math.Inf(1)}
	covariance, response := dense.New(a.dim, a.dim), dense.New(a.dim, a.dim)
	for i := range a.dim {
		copy(covariance.Row(i), step.Covariance[i])
		for j, v := range step.Matrix[i] {
			response.Row(i)[j%a.dim] += v
		}
	}
	variances, directions, ok := spectrum.Symmetric(covariance)
	if !ok {
		return nil, errors.New("the method's step overflows at this step size")
	}
	negligible := 1e-13 * variances[a.dim-1]
	var whiten, silent [][]float64
	for i, variance := range variances {
		direction := directions.Row(i)
		if variance <= negligible {
			silent = append(silent, direction)
			continue
		}
		floats.Scale(1/math.Sqrt(variance), direction)
		whiten, e.leastNoise = append(whiten, direction), min(e.leastNoise, math.Sqrt(variance))
	}
	e.whiten, e.silent = dense.FromRows(whiten), dense.FromRows(silent)
	e.magnification, e.silentNoise = spectrum.Norm(response), 20*math.Sqrt(negligible)
	return e, nil
}

// A momentChecker compares each step's departure from its exact mean with the
// problem's noise.
type momentChecker struct {
	*auditor

	mean, noise *panel
	silent      Check
	discerning  int

	step                        *exactStep
	staleGradient, staleSample  dense.Matrix // how each fault turns the last move into a drift
	state, expected, residual   []float64
	move, drift, white, bearing []float64
}

func (a *auditor) checkMoments(ctx context.Context) ([]Check, error) {
	vector := func() []float64 { return make([]float64, a.dim) }
	m := &momentChecker{
		auditor: a, mean: newMeanPanel(a.dim), noise: newNoisePanel(a.dim),
		silent: newCheck("step", check.Exact, "where there is no noise, each iterate is the method's step from the one before"),
		state:  make([]float64, 2*a.dim), expected: vector(), residual: vector(), move: vector(), drift: vector(), white: vector(), bearing: vector(),
	}
	m.staleGradient, m.staleSample, _ = a.Derivatives(a.start, a.start)
	m.staleGradient.AddBlock(0, 0, 1, m.staleSample)
	level := testLevel / float64(2*len(m.noise.pairs))
	for i := range m.noise.pairs {
		m.noise.pairs[i].low = check.NewLowerTest(1, 3, level) // the noise is Gaussian
	}

	steps, prepared, anySilent := 0, 0, false
	for t, k := range a.steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if prepared == 0 || t != prepared && !a.procedure.sameStep(prepared, t) {
			var err error
			if m.step, err = a.exactStepAt(t); err != nil {
				return nil, err
			}
			prepared, anySilent = t, anySilent || m.step.silent.Rows > 0
		}
		m.examine(k, t)
		steps++
	}
	checks := []Check{m.mean.conclude(steps, m.discerning), m.noise.conclude(steps, m.discerning)}
	if anySilent {
		checks = append(checks, m.silent)
	}
	return checks, nil
}

// sameStep reports whether two steps, counted from 1, are the same map.
func (p *procedure) sameStep(a, b int) bool {
	etaA, innerA := p.stepAt(a - 1)
	etaB, innerB := p.stepAt(b - 1)
	return sim.UsesStepSize(p.plain) && etaA == etaB && innerA == innerB
}

func (m *momentChecker) examine(k, t int) {
	step, run := m.step, m.runs[k]
	copy(m.state, m.at(k, t-1))
	m.momentum(m.state[m.dim:], k, t-1)
	step.keep.Apply(m.expected, m.state[:step.keep.Cols])
	floats.Add(m.expected, step.offset)
	floats.SubTo(m.residual, m.at(k, t), m.expected)
	doubt := m.errors[k][t] + step.magnification*m.stateError(k, t)

	if silent := m.white[:step.silent.Rows]; len(silent) > 0 && !m.silent.violated() {
		step.silent.Apply(silent, m.residual)
		if miss := norm(silent); !(miss <= doubt+step.silentNoise) {
			m.silent.violate(run, t, "in a direction with no noise, the iterate is %.3g away from the method's step", miss)
		}
	}
	white := m.white[:step.whiten.Rows]
	if len(white) == 0 {
		return
	}
	step.whiten.Apply(white, m.residual)
	if doubt /= step.leastNoise; doubt < 0.1 {
		m.discerning++
	}
	m.betOnNoise(k, t, white, doubt)
	m.betOnMean(k, t, white, doubt)
}

func (m *momentChecker) betOnNoise(k, t int, white []float64, doubt float64) {
	bet := func(i int, length, freedom float64) {
		m.noise.bet(m.runs[k], t, i, square(max(length-doubt, 0))/freedom, square(length+doubt)/freedom)
	}
	bet(0, math.Sqrt(floats.Dot(white, white)), float64(len(white)))
	for i, w := range white {
		bet(1+i, math.Abs(w), 1)
	}
}

// betOnMean uses that, for a unit vector u known before the step, ⟨u, white⟩ is
// symmetric about zero whatever the variance. So a wrong variance is not taken
// for a wrong mean.
func (m *momentChecker) betOnMean(k, t int, white []float64, doubt float64) {
	bearing := m.bearing[:len(white)]
	along := func(i int, direction []float64) {
		m.step.whiten.Apply(bearing, direction)
		length := math.Sqrt(floats.Dot(bearing, bearing))
		if !(length > 0) {
			return
		}
		const clip = 2 // deviations
		lean := min(max(floats.Dot(bearing, white)/length/clip, -1), 1)
		m.mean.bet(m.runs[k], t, i, 1+lean-doubt/clip, 1-lean-doubt/clip)
	}
	along(alongStep, floats.SubTo(m.move, m.expected, m.at(k, t-1)))
	if t > 1 {
		floats.SubTo(m.move, m.at(k, t-1), m.at(k, t-2))
		m.staleGradient.Apply(m.drift, m.move)
		along(alongStaleGradient, m.drift)
		m.staleSample.Apply(m.drift, m.move)
		along(alongStaleSample, m.drift)
		along(alongLastMove, m.move)
	}
	for i := range m.dim {
		clear(m.drift)
		m.drift[i] = 1
		along(leadingDirections+i, m.drift)
	}
}

package exact

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
)

// A Step is one deployment of a linear method, as a random map of its state:
//
//	s⁺ = Matrix·s + Offset + w,  with E w = 0 and Cov w = Covariance.
//
// The state stacks the iterate and, where the method has them, its further
// registers, the average of [sim.Averaged] (for a [sim.RunningMean], the sum),
// the deployed decision of [sim.Inexact], and what the data responded to in the
// deployments that its memory or a window recalls. The state is not centered.
type Step struct {
	Matrix, Covariance [][]float64
	Offset             []float64
}

// StepOf returns deployment number t, counting from 0, of a method at the step
// size eta. If it is not linear, the error matches [theory.ErrHypothesis].
func StepOf(p sim.Problem, m sim.Method, t int, eta float64) (Step, error) {
	if err := p.Validate(); err != nil {
		return Step{}, err
	}
	run := sim.Run{Problem: p, Method: m, Schedule: sim.Constant(eta), Start: make([]float64, p.Dim()), Steps: t, Every: max(t, 1)}
	if err := run.Validate(); err != nil {
		return Step{}, err
	}
	stage, err := run.StageFrom(t)
	if err != nil {
		return Step{}, err
	}
	s, err := newSystem(p, m, run.Start)
	if err != nil {
		return Step{}, err
	}
	inner := s.innerSteps(stage)
	if err := checkCount(0, float64(t)+1, inner); err != nil {
		return Step{}, err
	}
	round, err := s.deployment(context.Background(), t*inner, stage)
	if err != nil {
		return Step{}, err
	}
	if round.noise.Rows == 0 {
		round.noise = dense.New(s.size, s.size)
	}
	round.change.AddDiagonal(1)
	return Step{round.change.ToRows(), round.noise.ToRows(), round.offset.Data}, nil
}

// Radius returns the spectral radius of the step's matrix: repeating the step
// converges from every start exactly when it is below 1. It is NaN if the matrix
// is not square and finite.
func (s Step) Radius() float64 {
	if n := len(s.Matrix); n == 0 || slices.ContainsFunc(s.Matrix, func(row []float64) bool { return len(row) != n }) {
		return math.NaN()
	}
	return spectrum.Radius(dense.FromRows(s.Matrix))
}

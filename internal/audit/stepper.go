package audit

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

// A stepper runs the method from any logged state, for a block of replicas that
// differ only in their samples.
type stepper struct {
	*auditor

	state     sim.State
	runner    *sim.Runner
	registers []*[]float64 // where the state keeps each
}

func (a *auditor) newStepper(width int) (*stepper, error) {
	// A trace from simulate must not share its random numbers with these.
	const stream = math.MaxUint32
	s := &stepper{auditor: a, state: sim.State{Width: width, X: make([]float64, a.dim*width)}}
	var err error
	s.runner, err = sim.NewRunner(a.Run.Problem, a.Run.Method, &s.state, sim.NewStream(0, stream))
	for _, part := range []*[]float64{&s.state.X, &s.state.V, &s.state.Memory} {
		if *part != nil {
			s.registers = append(s.registers, part)
		}
	}
	for i := range s.state.Registers {
		s.registers = append(s.registers, &s.state.Registers[i])
	}
	return s, err
}

func (s *stepper) set(from *state) {
	for i, register := range s.registers {
		vec.Broadcast(*register, from.registers[i])
	}
	s.state.Recall(from.registers[len(s.registers):], from.t)
	s.state.Steps = from.passes
}

// advance takes step t of a run, and returns the state's block of iterates.
func (s *stepper) advance(ctx context.Context, r *run, t int) ([]float64, error) {
	stage, err := s.stage(r, t)
	if err == nil {
		err = s.runner.Advance(ctx, stage)
	}
	return s.state.X, err
}

// stage returns how step t ≥ 1 of a run is taken. The next call overwrites it.
func (a *auditor) stage(r *run, t int) (_ *sim.Stage, err error) {
	if since := t - a.stageFrom; since < 0 || since >= a.lastStage.Deployments {
		if a.lastStage, err = a.Run.StageFrom(t - 1); err != nil {
			return nil, err
		}
		a.stageFrom = t
	}
	if r.sizes != nil {
		a.lastStage.Step = r.sizes[t-1]
	}
	return &a.lastStage, nil
}

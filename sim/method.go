package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// State is all that a method carries from one step to the next, for one replica
// or a block of them. A method sets up the parts it needs and finds nil.
type State struct {
	Width int // replicas in the block; [Step] and [Outcomes] ignore it
	Steps int // taken so far

	X        []float64 // the iterate
	V        []float64 // the second sequence of [ASG]
	Deployed []float64 // where [Inexact] samples
	Average  []float64 // the output of [Averaged]
	Memory   []float64 // the running mean of [FTRL] or [DualAveraging], or a [Rule]'s own

	Registers [][]float64 // the further states of a typed method, by name

	// A [Runner] sets these for the stepper.
	Batch  int // samples for each call; 0 means 1
	Random *Stream
	// A stepper sets Midway while its step needs another query.
	Midway bool

	history past
}

// Output returns the decision that a method reports: its average if it keeps
// one, and otherwise its iterate.
func (s *State) Output() []float64 {
	if s.Average != nil {
		return s.Average
	}
	return s.X
}

// transformed applies f to each part of the state.
func (s *State) transformed(width int, f func(part []float64) []float64) State {
	t := State{Width: width, Steps: s.Steps, X: f(s.X), V: f(s.V), Deployed: f(s.Deployed), Average: f(s.Average), Memory: f(s.Memory)}
	for _, register := range s.Registers {
		t.Registers = append(t.Registers, f(register))
	}
	return t
}

// widened returns a block of copies of a single replica.
func (s *State) widened(width int) State {
	return s.transformed(width, func(v []float64) []float64 { return broadcast(v, width) })
}

// replica returns a copy of replica k of a block.
func (s *State) replica(k int) State {
	return s.transformed(1, func(block []float64) []float64 { return column(block, s.Width, k) })
}

// validate checks a single replica that the caller supplied.
func (s *State) validate(p Problem) error {
	if err := p.validateAt("the iterate", s.X); err != nil {
		return err
	}
	if s.Steps < 0 {
		return fmt.Errorf("the state has taken %d steps, want 0 or more", s.Steps)
	}
	dim := len(s.X)
	return cmp.Or(
		checkOptional("the state's V", s.V, dim), checkOptional("the deployed decision", s.Deployed, dim),
		checkOptional("the average", s.Average, dim),
	)
}

// orStart fills in a part of the state that was not given with the iterate.
func (s *State) orStart(part *[]float64) {
	if *part == nil {
		*part = slices.Clone(s.X)
	}
}

// A Method is an algorithm, written for a block of replicas. To write one for a
// single replica, see [Rule].
type Method interface {
	// Start returns a Stepper that advances s, and may exchange its slices. Where
	// the method is not defined for p, the error matches [theory.ErrHypothesis]. The caller sees to
	// it that p is valid and that s.X is a block of s.Width ≥ 1 decisions.
	Start(p Problem, s *State) (Stepper, error)
}

// A Stepper advances one block. Each step is a call to Query, a draw from the
// distribution there, and a call to Update, repeated while State.Midway is set;
// the caller then adds one to State.Steps.
type Stepper interface {
	// Query returns the block of decisions to sample at, or nil if the method
	// uses the whole distribution.
	Query(eta float64) []float64
	// Update takes a step of size eta, given a block of outcomes.
	Update(ctx context.Context, z []float64, eta float64) error
}

// A Deployer is a Stepper that takes several steps for each deployment.
type Deployer interface {
	Stepper
	// Deploy begins a deployment, and returns how many steps it lasts unless the
	// schedule says otherwise.
	Deploy() (steps int)
}

// A stepper samples at a fixed block, usually the iterate.
type stepper struct {
	query  []float64
	update func(ctx context.Context, z []float64, eta float64) error
}

func (s stepper) Query(float64) []float64 { return s.query }

func (s stepper) Update(ctx context.Context, z []float64, eta float64) error {
	return s.update(ctx, z, eta)
}

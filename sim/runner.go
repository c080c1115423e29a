package sim

import (
	"cmp"
	"context"

	"github.com/loopcheck/loopcheck/theory"
)

// A Stage is how a method takes one or more deployments.
type Stage struct {
	theory.Stage

	Batch int // samples for each call; 0 means 1
	// Within, if not nil, takes the place of Step. It is given j = 0, 1, … in a
	// deployment of [Inexact].
	Within func(j int) float64
}

// A Runner advances one block of replicas. It is the one loop of query, sample
// and update. Between deployments the caller may read the state, or rewrite its
// parts in place.
type Runner struct {
	Samples  int       // drawn so far by one replica
	Outcomes []float64 // the last block of them

	state    *State
	stepper  Stepper
	deployer Deployer
	sample   func(z, y []float64, random *Stream)
}

// NewRunner starts a method on a block, which then draws from random. The caller
// sees to it that the problem is valid.
func NewRunner(p Problem, m Method, s *State, random *Stream) (*Runner, error) {
	_, outcome := p.Map.Dims()
	s.Random = random
	s.history.begin(p.Memory, s.X)
	stepper, err := m.Start(p, s)
	deployer, _ := stepper.(Deployer)
	return &Runner{
		Outcomes: make([]float64, outcome*s.Width), state: s, stepper: stepper, deployer: deployer, sample: Sampler(p.Map, s.Width),
	}, err
}

// Advance takes the steps of one deployment.
func (r *Runner) Advance(ctx context.Context, stage *Stage) error {
	s, steps, eta := r.state, 1, stage.Step
	if r.deployer != nil {
		steps = cmp.Or(stage.Inner, r.deployer.Deploy())
	}
	s.Batch = stage.Batch
	for j := range steps {
		if stage.Within != nil {
			if eta = stage.Within(j); !validStep(eta) {
				return theory.RequirePositive("eta", eta)
			}
		}
		for more := true; more; more = s.Midway {
			if err := ctx.Err(); err != nil {
				return err
			}
			if at := r.stepper.Query(eta); at != nil {
				r.sample(r.Outcomes, s.history.respond(at), s.Random)
				r.Samples++
			}
			if err := r.stepper.Update(ctx, r.Outcomes, eta); err != nil {
				return err
			}
		}
		s.Steps++
	}
	s.history.end()
	return nil
}

package online

import (
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// leaderRounds are few, since each needs a solve over all the earlier ones.
const leaderRounds = 4

// followTheLeader returns the method that plays the best decision in hindsight.
// It serves one replica.
func followTheLeader(theory.Constants) sim.Method { return leader{} }

type leader struct{}

type leaderStepper struct {
	problem  sim.Problem
	x        []float64
	outcomes [][]float64
}

func (leader) Start(p sim.Problem, s *sim.State) (sim.Stepper, error) {
	return &leaderStepper{problem: p, x: s.X}, nil
}

func (l *leaderStepper) Query(float64) []float64 { return l.x }

func (l *leaderStepper) Update(ctx context.Context, z []float64, _ float64) error {
	l.outcomes = append(l.outcomes, slices.Clone(z))
	equal := slices.Repeat([]float64{1 / float64(len(l.outcomes))}, len(l.outcomes))
	l.problem.Map = sim.Reweighted{Atoms: l.outcomes, From: equal, To: equal, Share: sim.Ramp{Slope: make([]float64, len(l.x))}}
	best, err := l.problem.Retrain(ctx, l.x)
	copy(l.x, best)
	return err
}

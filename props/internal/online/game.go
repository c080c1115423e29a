package online

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
)

// maxRounds bounds the work that a hand-edited instance can ask for.
const maxRounds = 1_000_000

// A game is an online method against an adversary, who sees each decision before
// choosing its outcome.
type game struct {
	gen.Instance

	Rounds    int    `json:"rounds"`
	Adversary string `json:"adversary"`
	// Push is the offset of the alternating adversary.
	Push []float64 `json:"push,omitempty"`
}

// The adversaries.
const (
	// alternating centers the loss on either side of the decision in turn. Every
	// gradient then has the same length, which is the worst case. Logistic losses
	// have no center, and meet the greedy adversary instead.
	alternating = "alternating"
	// greedy draws twice from D(x) and takes the costlier outcome.
	greedy = "greedy"
	// indifferent draws from D(x).
	indifferent = "indifferent"
)

func games(space gen.Space) check.Family[game] {
	return func(d *check.Draw) game {
		g := game{
			Instance:  space.Draw(d),
			Rounds:    int(math.Round(d.Log("rounds", 1, 200))),
			Adversary: check.Pick(d, "adversary", alternating, greedy, indifferent),
		}
		if g.Adversary == alternating {
			g.Push = d.Vector("push", g.Dim, -g.Length(), g.Length())
		}
		return g
	}
}

// An adversary returns the outcome of round t, counting from 0, for decision x.
type adversary func(t int, x []float64) []float64

func (g game) adversary(p sim.Problem, seed uint64) (adversary, error) {
	if g.Adversary == alternating && g.Family != gen.Logistic {
		if len(g.Push) != g.Dim {
			return nil, fmt.Errorf("push has length %d, want %d", len(g.Push), g.Dim)
		}
		return func(t int, x []float64) []float64 {
			z := floats.AddScaledTo(make([]float64, len(x)), x, float64(1-t%2*2), g.Push)
			if g.Family == gen.NonQuadratic { // whose center is z/α
				floats.Scale(g.Alpha, z)
			}
			return z
		}, nil
	}
	if !slices.Contains([]string{alternating, greedy, indifferent}, g.Adversary) {
		return nil, fmt.Errorf("unknown adversary %q", g.Adversary)
	}
	_, outcome := p.Map.Dims()
	sample, random, rival := sim.Sampler(p.Map, 1), sim.NewStream(seed, 0), make([]float64, outcome)
	return func(_ int, x []float64) []float64 {
		z := make([]float64, outcome)
		sample(z, x, random)
		if g.Adversary != indifferent {
			if sample(rival, x, random); p.Loss.Value(x, rival) > p.Loss.Value(x, z) {
				copy(z, rival)
			}
		}
		return z
	}, nil
}

func checkRounds(rounds int) error {
	if rounds < 1 || rounds > maxRounds {
		return fmt.Errorf("the instance has %d rounds, want 1 to %d", rounds, maxRounds)
	}
	return nil
}

// play runs a method from start and returns its rounds. It stops early at a
// decision so large that the regret would overflow: unconstrained dual averaging
// with L ≫ λ overshoots that far before it settles.
func play(p sim.Problem, m sim.Method, start []float64, rounds int, outcome adversary) ([]sim.Round, error) {
	state := sim.State{Width: 1, X: slices.Clone(start)}
	stepper, err := m.Start(p, &state)
	if err := cmp.Or(err, checkRounds(rounds)); err != nil {
		return nil, err
	}
	played := make([]sim.Round, rounds)
	for t := range played {
		state.Steps = t
		x := slices.Clone(stepper.Query(1))
		if t > 0 && floats.Norm(x, 1) > sim.DivergenceLimit {
			return played[:t], nil
		}
		played[t] = sim.Round{Decision: x, Outcome: outcome(t, x)}
		if err := stepper.Update(context.Background(), played[t].Outcome, 1); err != nil {
			return nil, err
		}
	}
	return played, nil
}

// A score is the regret of some rounds, with what its bound needs to know.
type score struct {
	regret   float64
	gradient float64 // the longest, G
	floor    float64 // the rounding error of the regret
}

func scoreOf(p sim.Problem, smoothness float64, rounds []sim.Round) (score, error) {
	regret, err := p.Regret(context.Background(), rounds)
	s, size, g := score{regret: regret}, 0.0, make([]float64, p.Dim())
	for _, round := range rounds {
		p.Loss.Gradient(g, round.Decision, round.Outcome)
		s.gradient, size = max(s.gradient, math.Sqrt(floats.Dot(g, g))), max(size, floats.Norm(round.Decision, 1))
	}
	r, _ := p.Penalty()
	size += s.gradient / smoothness
	s.floor = check.Rounding(float64(len(rounds)) * size * (r.L1 + (smoothness+r.Ridge)*size))
	return s, err
}

// regularizerAt returns r(x) − min r for a generated problem, whose regularizer
// has minimum 0.
func regularizerAt(p sim.Problem, x []float64) float64 {
	r, _ := p.Penalty()
	return r.Value(x)
}

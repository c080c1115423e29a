package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Round is one decision of an online method and the outcome that it met.
type Round struct {
	Decision, Outcome []float64
}

// Regret returns the total cost of the rounds, less that of the best fixed
// decision in hindsight:
//
//	Σ [ℓ(xᵢ, zᵢ) + r(xᵢ)] − min_x Σ [ℓ(x, zᵢ) + r(x)].
//
// It does not sample the problem's map, so the outcomes may come from an
// adversary.
func (p Problem) Regret(ctx context.Context, rounds []Round) (float64, error) {
	if err := p.Validate(); err != nil || len(rounds) == 0 {
		return 0, err
	}
	decision, outcome := p.Map.Dims()
	for i, round := range rounds {
		if err := cmp.Or(checkVector("the decision", round.Decision, decision), checkVector("the outcome", round.Outcome, outcome)); err != nil {
			return 0, fmt.Errorf("round %d: %w", i+1, err)
		}
	}
	best, err := p.hindsight(ctx, rounds)
	if err != nil {
		return 0, err
	}
	regret, slope := 0.0, make([]float64, len(best))
	for _, round := range rounds {
		regret += p.difference(p.Loss, round.Decision, best, round.Outcome, slope)
	}
	return regret, nil
}

// hindsight returns the best fixed decision for the rounds' outcomes.
func (p Problem) hindsight(ctx context.Context, rounds []Round) ([]float64, error) {
	best, weight := slices.Clone(rounds[len(rounds)-1].Decision), 1/float64(len(rounds))
	f, z := p.Loss, make([]float64, len(rounds[0].Outcome))
	if _, ok := asAffineLoss(f); ok { // only the mean outcome matters
		for _, round := range rounds {
			vec.AddScaled(z, z, weight, round.Outcome)
		}
	} else {
		atoms := make([]Atom, len(rounds))
		for i, round := range rounds {
			atoms[i] = Atom{weight, round.Outcome}
		}
		f = &finiteRisk{loss: f, support: func([]float64) []Atom { return atoms }}
	}
	return best, newMinimizer(f, p.Regularizer, len(best)).minimize(ctx, best, z, math.Inf(1))
}

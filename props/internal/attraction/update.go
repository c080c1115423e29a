package attraction

import (
	"cmp"
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/flows"
	"github.com/loopcheck/loopcheck/sim/flow"
)

var noisyUpdate = &check.Claim[flows.Update]{
	Info: check.Info{
		ID:         "eq3-noisy-rgd",
		Title:      "one noisy step of repeated gradient descent contracts, up to its noise",
		Statement:  "s⁺ ≤ q s + h |η|\nE s⁺² ≤ q² s² + h² E|η|²\nq² = 1 − 2ah + L²h²",
		Hypotheses: []string{"⟨F, x − x_e⟩ ≥ a s² and |F| ≤ L s, where s = |x − x_e|", "for the second bound, E η = 0"},
		Source:     "loopcheck, for " + paper + "equation 3",
		Note:       "The noise is ±η with equal chances, so the expectation is a sum of two terms.",
		Origin:     check.Derived, Evidence: check.Exact, Tight: []string{"distance", "mean square"},
	},
	Family: flows.Updates,
	Run:    runUpdate(-1, 1),
	Faults: []check.Fault[flows.Update]{
		algorithmFault("biased-noise", "the noise does not have mean zero", runUpdate(-0.9, 1)),
		algorithmFault("long-step", "the step taken is 10% too long", runUpdate(-1, 1.1)),
	},
}

// runUpdate steps with the noises η and mirror·η, and a step stretched by the given factor.
func runUpdate(mirror, stretch float64) run[flows.Update] {
	return func(p *check.Pass, u flows.Update) error {
		m, s, noise := u.Constants(), u.Start.Length, u.Noise.Length
		bound, err1 := m.Distance(u.Step, s, noise)
		meanSquare, err2 := m.MeanSquare(u.Step, s, noise*noise)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		eta, sign := u.Noise.From(make([]float64, len(u.Center))), 1.0
		descent := flow.Descent{Risk: u.Risk(), Step: stretch * u.Step, Noise: func(dst, _ []float64, _ *rand.Rand) {
			floats.ScaleTo(dst, sign, eta)
			sign = mirror // the two runs share a block, and take their turns in order
		}}
		start := u.Start.From(u.Center)
		ends, err := descent.Ends(context.Background(), [][]float64{start, start}, 1)
		if err != nil {
			return err
		}
		first, second := distance(ends[0].X, u.Center), distance(ends[1].X, u.Center)
		reach := u.Size()*(1+u.Step*m.Lipschitz) + u.Step*noise
		p.Decaying("distance", check.Rounding(reach), s, 0).AtMost(1, max(first, second), bound)
		p.Decaying("mean square", check.Rounding(reach*reach), s*s, 0).AtMost(1, (first*first+second*second)/2, meanSquare)
		return nil
	}
}

package ownmethod

import (
	"cmp"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/check/checktest"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// curved is the new method. It minimizes the loss's quadratic lower model,
// ℓ(x,z) + ⟨g, y−x⟩ + α|y−x|²/2, plus r(y) + |y−x|²/(2η).
type curved struct{ alpha float64 }

func (m curved) Update(p sim.Problem, s *sim.State, z []float64, eta float64) {
	g, step := make([]float64, len(s.X)), eta/(1+eta*m.alpha)
	p.Loss.Gradient(g, s.X, z)
	floats.AddScaled(s.X, -step, g)
	p.Prox(s.X, step)
}

// Does a step make the progress that theory proves for the proximal point model?
func TestCurvedModel(t *testing.T) {
	checktest.Run(t, &check.Claim[gen.Instance]{
		Info:   check.Info{ID: "curved-model", Evidence: check.Exact},
		Family: gen.Space{Noises: []gen.Noise{gen.Discrete}}.Draw, // finite, so expectations are sums
		Run: func(p *check.Pass, in gen.Instance) error {
			s, err := in.Build()
			if err != nil {
				return err
			}
			c, eta, before := s.Constants, 0.5/s.Constants.L, s.Distance2(s.Start)
			outcomes, err := sim.Outcomes(s.Problem, sim.PerReplica(curved{c.Alpha}), sim.State{X: s.Start}, eta)
			after := sim.Expect(outcomes, func(next sim.State) float64 { return s.Distance2(next.X) })
			bound, unmet := theory.ModelDistanceStep(c, theory.ProxPointModel(c), eta)
			lhs, rhs := bound.Sides(theory.Transition{Next: after, Current: before})
			p.Bound("distance", s.Distance2Floor(before+after)).AtMost(1, lhs, rhs)
			return cmp.Or(err, unmet)
		},
	})
}

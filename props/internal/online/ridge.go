package online

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A chase is a long game on [−Radius, Radius] with losses α(x − z)²/2, whose
// center z is always the end of the interval farther from x.
type chase struct {
	Alpha  float64 `json:"alpha"`
	Radius float64 `json:"radius"`
	Rounds int     `json:"rounds"`
}

var dualAveragingWithoutRidge = &check.Claim[chase]{
	Info: check.Info{
		ID:    "regret-dual-averaging/without-ridge",
		Title: "curved losses give dual averaging logarithmic regret, even with no ridge",
		Statement: "x_1 = 0,  x_{t+1} = the point of the domain nearest to −(g_1 + … + g_t)/(α√t)\n" +
			"R_t ≤ G² (2 + H_{t−1})/(2α)",
		Hypotheses: []string{"each ℓ_i is α-strongly convex", "r is the indicator of an interval", "g_i = ∇ℓ_i(x_i) and |g_i| ≤ G"},
		Source:     "loopcheck's regret bound, with α in place of λ",
		Note: "Dual averaging sees only gradients, so the losses' curvature is lost on it, and its regret grows like √t. " +
			"Without a ridge it needs the usual √t prox term. This is not an error in the talk, which names no variant of the method.",
		Origin:      check.Derived,
		Evidence:    check.Numeric,
		False:       true,
		CorrectedBy: "regret-dual-averaging",
	},
	Family: func(d *check.Draw) chase {
		return chase{Alpha: d.Log("alpha", 1e-3, 1e3), Radius: d.Log("radius", 1e-3, 1e3), Rounds: 100 * d.Int("rounds", 1, 30)}
	},
	Run: func(p *check.Pass, c chase) error {
		scored, err := c.score()
		if err != nil {
			return err
		}
		bound, err := theory.DualAveragingRegret(c.Alpha, scored.gradient, c.Rounds)
		if err != nil {
			return err
		}
		p.Bound("regret", scored.floor).AtMost(float64(c.Rounds), scored.regret, bound)
		return nil
	},
}

func (c chase) score() (score, error) {
	p := sim.Problem{
		Loss:        sim.Quadratic{Hessian: [][]float64{{c.Alpha}}},
		Map:         sim.Echo{Dim: 1}, // only its dimensions matter
		Regularizer: sim.Penalty{Lower: []float64{-c.Radius}, Upper: []float64{c.Radius}},
	}
	if err := cmp.Or(theory.Require(c.Alpha > 0, "alpha > 0", theory.Is("alpha", c.Alpha)), p.Validate()); err != nil {
		return score{}, err
	}
	sum, g := 0.0, make([]float64, 1)
	method := sim.RuleFunc(func(p sim.Problem, s *sim.State, z []float64, _ float64) {
		p.Loss.Gradient(g, s.X, z)
		sum += g[0]
		s.X[0] = -sum / (c.Alpha * math.Sqrt(float64(s.Steps+1)))
		p.Prox(s.X, 1)
	})
	rounds, err := play(p, method, []float64{0}, c.Rounds, func(_ int, x []float64) []float64 {
		if x[0] <= 0 {
			return []float64{c.Radius}
		}
		return []float64{-c.Radius}
	})
	if err != nil {
		return score{}, err
	}
	return scoreOf(p, c.Alpha, rounds)
}

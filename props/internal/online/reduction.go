package online

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	reductionSource = talk + ", reduction to online convex optimization"
	gapDefinition   = "gap(x) = φ(x) − min φ, where φ(x) = E ℓ(x,z) + r(x) under the equilibrium's distribution"
)

// A loop is an online method fed with outcomes z_i ~ D(x_i).
type loop struct {
	gen.Instance

	Method string  `json:"method"`
	Eta    float64 `json:"eta,omitempty"`
	Rounds int     `json:"rounds"`
}

const (
	drawnPaths = 32      // how many paths a drawn instance may have
	maxPaths   = 100_000 // and a hand-edited one
)

var reduction = &check.Claim[loop]{
	Info: check.Info{
		ID:         "online-reduction",
		Title:      "small regret puts the average decision near the equilibrium",
		Statement:  "E gap(mean(x_1, …, x_t)) ≤ E R_t/((1 − 2ρ) t)\n" + gapDefinition,
		Hypotheses: []string{"ρ = γβ/α < 1/2", "R_t is the regret of any online method", "z_i ~ D(x_i)"},
		Source:     reductionSource,
		Note: "Distributions have finite support, and both expectations are sums over every path of outcomes. " +
			"The best decision in hindsight comes from a Newton solver.",
		Origin:   check.Printed,
		Evidence: check.Numeric,
		Tight:    []string{"gap"},
	},
	Family: func(d *check.Draw) loop {
		space := gen.Space{Noises: []gen.Noise{gen.Discrete}, MaxKappa: 100, RhoBelow: gen.Below(0.5)}
		l := loop{Instance: space.Draw(d)}
		stepped := []string{"sg", "stochastic-prox-point", "clipped"}
		methods := append([]string{"online-prox-gradient", "ftrl"}, stepped...)
		if l.Ridge > 0 {
			methods = append(methods, "dual-averaging")
		}
		if l.Method = check.Pick(d, "method", methods...); slices.Contains(stepped, l.Method) {
			smoothness := l.Constants().L
			l.Eta = d.Log("eta", 0.01/smoothness, 2/smoothness)
		}
		longest := 12
		if len(l.Atoms) > 1 {
			longest = int(math.Log2(drawnPaths) / math.Log2(float64(len(l.Atoms))))
		}
		l.Rounds = d.Int("rounds", 1, longest)
		return l
	},
	Run: reductionCheck{meanDecision, theory.OnlineReduction}.run,
	Faults: []check.Fault[loop]{
		{
			Name: "feedback-dropped", Kind: check.BoundFault, Title: "drops the factor 1 − 2ρ",
			Run: reductionCheck{meanDecision, func(c theory.Constants, regret float64, t int) (float64, error) {
				c.GammaBeta = 0
				return theory.OnlineReduction(c, regret, t)
			}}.run,
		},
		{
			Name: "last-iterate", Kind: check.AlgorithmFault, Title: "reports the last decision, not the mean",
			Run: reductionCheck{func(rounds []sim.Round) []float64 { return rounds[len(rounds)-1].Decision }, theory.OnlineReduction}.run,
		},
	},
}

func meanDecision(rounds []sim.Round) []float64 {
	mean := make([]float64, len(rounds[0].Decision))
	for _, round := range rounds {
		floats.AddScaled(mean, 1/float64(len(rounds)), round.Decision)
	}
	return mean
}

type reductionCheck struct {
	output func([]sim.Round) []float64
	bound  func(c theory.Constants, regret float64, t int) (float64, error)
}

func (r reductionCheck) run(p *check.Pass, l loop) error {
	s, err := l.Build()
	if err := cmp.Or(err, checkRounds(l.Rounds)); err != nil {
		return err
	}
	method, err := sim.NewMethod(l.Method, s.Problem, sim.Options{Constants: &s.Constants})
	if err != nil {
		return err
	}
	var (
		gap, regret, regretFloor, distance2 float64
		paths                               int
		walk                                func(sim.State, []sim.Round, float64) error
	)
	walk = func(state sim.State, rounds []sim.Round, probability float64) error {
		if len(rounds) == l.Rounds {
			if paths++; paths > maxPaths {
				return fmt.Errorf("the instance has more than %d paths", maxPaths)
			}
			scored, err := scoreOf(s.Problem, s.Constants.L, rounds)
			output := r.output(rounds)
			gap += probability * s.Gap(output)
			distance2 += probability * s.Distance2(output)
			regret += probability * scored.regret
			regretFloor += probability * scored.floor
			return err
		}
		outcomes, err := sim.Outcomes(s.Problem, method, state, l.Eta)
		for _, outcome := range outcomes {
			if err == nil && outcome.Probability > 0 {
				round := sim.Round{Decision: state.X, Outcome: outcome.Sample}
				err = walk(outcome.State, append(rounds, round), probability*outcome.Probability)
			}
		}
		return err
	}
	if err := walk(sim.State{X: s.Start}, nil, 1); err != nil {
		return err
	}
	bound, err := r.bound(s.Constants, max(regret, 0), l.Rounds)
	floor, floorErr := theory.OnlineReduction(s.Constants, regretFloor, l.Rounds)
	if err := cmp.Or(err, floorErr); err != nil {
		return err
	}
	p.Bound("gap", floor+s.GapFloor(distance2)).AtMost(float64(l.Rounds), gap, bound)
	return nil
}

// A target is an accuracy for a method whose regret is at most C(1 + ln t).
type target struct {
	Rho     float64 `json:"rho"`
	C       float64 `json:"C"`
	Epsilon float64 `json:"epsilon"`
}

var reductionSamples = &check.Claim[target]{
	Info: check.Info{
		ID:         "online-reduction/samples",
		Title:      "logarithmic regret reaches accuracy ε in about log(1/ε)/ε rounds",
		Statement:  "C(1 + ln N)/((1 − 2ρ) N) ≤ ε\nN = ⌈2u ln(2u) + 2u⌉,  u = max(1, C/((1 − 2ρ) ε))",
		Hypotheses: []string{"ρ < 1/2", "R_t ≤ C(1 + ln t)"},
		Source:     reductionSource,
		Note:       "The left side is the bound of online-reduction after N rounds.",
		Origin:     check.Derived,
		Evidence:   check.Exact,
	},
	Family: func(d *check.Draw) target {
		t := target{Rho: d.Range("rho", 0, 0.4995), C: d.Log("C", 1e-3, 1e3)}
		t.Epsilon = d.Log("epsilon", 1e-8*t.C, 10*t.C)
		return t
	},
	Run: func(p *check.Pass, t target) error { return t.check(p, t.Rho) },
	Faults: []check.Fault[target]{{
		Name: "feedback-dropped", Kind: check.BoundFault, Title: "counts the rounds as if ρ were 0",
		Run: func(p *check.Pass, t target) error { return t.check(p, 0) },
	}},
}

// check counts the rounds for the assumed ρ, and compares what they achieve with ε.
func (t target) check(p *check.Pass, assumed float64) error {
	rounds, err := theory.OnlineSamples(theory.Constants{Alpha: 1, L: 1, GammaBeta: assumed}, t.C, t.Epsilon)
	if err != nil {
		return err
	}
	gap, err := theory.OnlineReduction(theory.Constants{Alpha: 1, L: 1, GammaBeta: t.Rho}, t.C*(1+math.Log(float64(rounds))), rounds)
	if err != nil {
		return err
	}
	p.Bound("gap", 0).AtMost(float64(rounds), gap, t.Epsilon)
	return nil
}

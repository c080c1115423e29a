package online

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/props/internal/faulty"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	regretDefinition = "R_t = Σ_i [ℓ_i(x_i) + r(x_i)] − min_x Σ_i [ℓ_i(x) + r(x)]"
	regretBound      = "R_t ≤ G² H_t/(2α) + r(x_1) − min r,  H_t = 1 + 1/2 + … + 1/t"
	regretNote       = "The talk prints O(G² log t/α). Outcomes come from adversaries who see each decision first, " +
		"and G is the longest gradient that the run met. The best decision in hindsight comes from a Newton solver."
)

var (
	regretHypotheses = []string{"each ℓ_i is α-strongly convex", "|∇ℓ_i(x_i)| ≤ G", "x_1 lies in dom r"}

	// Regret does not depend on how outcomes arise, so any ρ will do.
	anyProblem    = gen.Space{MaxKappa: 100}
	ridgedProblem = gen.Space{MaxKappa: 100, Regularizers: []gen.Terms{
		gen.Ridge, gen.Ridge | gen.L1, gen.Ridge | gen.Box, gen.Ridge | gen.Ball, gen.Ridge | gen.L1 | gen.Box | gen.Ball,
	}}
)

var proxGradientRegret = &check.Claim[game]{
	Info: check.Info{
		ID:         "regret-prox-gradient",
		Title:      "online proximal gradient has logarithmic regret",
		Statement:  "x_{t+1} = prox_{ηr}(x_t − η∇ℓ_t(x_t)),  η = 1/(αt)\n" + regretDefinition + "\n" + regretBound,
		Hypotheses: regretHypotheses,
		Source:     talk + ", online convex optimization, after Duchi and Singer (2009)",
		Note:       regretNote,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{"regret"},
	},
	Family: games(anyProblem),
	Run:    regretCheck{proxGradient, startAsDrawn, logarithmicRegret}.run,
	Faults: []check.Fault[game]{
		{
			Name: "prox-skipped", Kind: check.AlgorithmFault, Title: "skips the proximal step",
			Run: regretCheck{skippingProx(proxGradient), startAsDrawn, logarithmicRegret}.run,
		},
		{
			Name: "short-steps", Kind: check.AlgorithmFault, Title: "steps by 1/(Lt), not 1/(αt)",
			Run: regretCheck{func(c theory.Constants) sim.Method { return sim.OnlineProxGradient{Alpha: c.L} }, startAsDrawn, logarithmicRegret}.run,
		},
		{
			Name: "no-logarithm", Kind: check.BoundFault, Title: "drops the factor H_t",
			Run: regretCheck{proxGradient, startAsDrawn, func(c theory.Constants, gradient, excess float64, _ int) (float64, error) {
				return logarithmicRegret(c, gradient, excess, 1)
			}}.run,
		},
	},
}

var regretWithoutStartTerm = &check.Claim[game]{
	Info: check.Info{
		ID:         "regret-prox-gradient/without-start-term",
		Title:      "the regret bound holds for every t without the term r(x_1) − min r",
		Statement:  "R_t ≤ G² H_t/(2α)",
		Hypotheses: regretHypotheses,
		Source:     "loopcheck's regret bound, less one term",
		Note: "The first round costs r(x_1), which no gradient reflects. This is not an error in the talk, " +
			"whose O(G² log t/α) describes large t and absorbs that constant.",
		Origin:      check.Derived,
		Evidence:    check.Numeric,
		False:       true,
		CorrectedBy: "regret-prox-gradient",
	},
	Family: games(anyProblem),
	Run: regretCheck{proxGradient, startAsDrawn, func(c theory.Constants, gradient, _ float64, t int) (float64, error) {
		return logarithmicRegret(c, gradient, 0, t)
	}}.run,
}

var ftrlRegret = &check.Claim[game]{
	Info: check.Info{
		ID:         "regret-ftrl",
		Title:      "following the regularized leader has logarithmic regret",
		Statement:  "x_{t+1} = prox_{r/α}(mean over i ≤ t of x_i − ∇ℓ_i(x_i)/α)\n" + regretDefinition + "\n" + regretBound,
		Hypotheses: regretHypotheses,
		Source:     talk + ", online convex optimization, after McMahan (2011)",
		Note:       regretNote + " The leader of the full losses has the same bound, and is followed for the first rounds.",
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{"regret"},
	},
	Family: games(anyProblem),
	Run: func(p *check.Pass, g game) error {
		if err := (regretCheck{ftrl, startAsDrawn, logarithmicRegret}).run(p, g); err != nil {
			return err
		}
		g.Rounds = min(g.Rounds, leaderRounds)
		return regretCheck{followTheLeader, startAsDrawn, logarithmicRegret}.runAs("regret of the leader", p, g)
	},
	Faults: []check.Fault[game]{
		{
			Name: "prox-skipped", Kind: check.AlgorithmFault, Title: "skips the proximal step",
			Run: regretCheck{skippingProx(ftrl), startAsDrawn, logarithmicRegret}.run,
		},
		{
			Name: "forgetful", Kind: check.AlgorithmFault, Title: "follows the last round alone",
			Run: regretCheck{forgetful(ftrl), startAsDrawn, logarithmicRegret}.run,
		},
	},
}

var dualAveragingRegret = &check.Claim[game]{
	Info: check.Info{
		ID:    "regret-dual-averaging",
		Title: "dual averaging with a ridge has logarithmic regret",
		Statement: "x_{t+1} = argmin_x ⟨mean over i ≤ t of ∇ℓ_i(x_i), x⟩ + r(x)\n" + regretDefinition +
			"\nR_t ≤ G² (2 + H_{t−1})/(2λ)",
		Hypotheses: []string{"each ℓ_i is convex", "r is λ-strongly convex, λ > 0", "|∇ℓ_i(x_i)| ≤ G", "x_1 = argmin r"},
		Source:     talk + ", online convex optimization, after Xiao (2010)",
		Note:       regretNote,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
		Tight:      []string{"regret"},
	},
	Family: games(ridgedProblem),
	Run:    regretCheck{dualAveraging, startAtLeastPenalty, ridgeRegret}.run,
	Faults: []check.Fault[game]{
		{
			Name: "forgetful", Kind: check.AlgorithmFault, Title: "uses the last gradient, not the mean",
			Run: regretCheck{forgetful(dualAveraging), startAtLeastPenalty, ridgeRegret}.run,
		},
		{
			Name: "any-start", Kind: check.BoundFault, Title: "drops the hypothesis x_1 = argmin r",
			Run: regretCheck{dualAveraging, startAsDrawn, ridgeRegret}.run,
		},
	},
}

func proxGradient(c theory.Constants) sim.Method { return sim.OnlineProxGradient{Alpha: c.Alpha} }
func ftrl(c theory.Constants) sim.Method         { return sim.FTRL{Alpha: c.Alpha} }
func dualAveraging(theory.Constants) sim.Method  { return sim.DualAveraging{} }

func startAsDrawn(s *gen.Setup) []float64 { return s.Start }

func startAtLeastPenalty(s *gen.Setup) []float64 {
	r, _ := s.Problem.Penalty()
	start := make([]float64, len(s.Start))
	copy(start, r.Origin)
	return start
}

func logarithmicRegret(c theory.Constants, gradient, excess float64, t int) (float64, error) {
	return theory.Regret(c.Alpha, gradient, excess, t)
}

func ridgeRegret(c theory.Constants, gradient, _ float64, t int) (float64, error) {
	return theory.DualAveragingRegret(c.Lambda, gradient, t)
}

// A regretCheck compares a method's regret with a bound.
type regretCheck struct {
	method func(theory.Constants) sim.Method
	start  func(*gen.Setup) []float64
	bound  func(c theory.Constants, gradient, excess float64, t int) (float64, error)
}

func (r regretCheck) run(p *check.Pass, g game) error { return r.runAs("regret", p, g) }

func (r regretCheck) runAs(name string, p *check.Pass, g game) error {
	s, err := g.Build()
	if err != nil {
		return err
	}
	outcome, err := g.adversary(s.Problem, p.Seed())
	if err != nil {
		return err
	}
	start := r.start(s)
	rounds, err := play(s.Problem, r.method(s.Constants), start, g.Rounds, outcome)
	if err != nil {
		return err
	}
	// Each comparison needs a solve, so they are spaced out.
	for t := 1; !p.Failed(); t = min(max(2, t*t), len(rounds)) {
		scored, err := scoreOf(s.Problem, s.Constants.L, rounds[:t])
		if err != nil {
			return err
		}
		bound, err := r.bound(s.Constants, scored.gradient, regularizerAt(s.Problem, start), t)
		if err != nil {
			return err
		}
		// A gradient's rounding comes from its terms, however small their sum is.
		reach := scored.gradient / s.Constants.Alpha
		if b := p.Bound(name, scored.floor+float64(t)*s.GapFloor(reach*reach)); t == 1 {
			b.Identity(1, max(scored.regret, 0), bound) // the method has not moved yet
		} else {
			b.AtMost(float64(t), max(scored.regret, 0), bound)
		}
		if t == len(rounds) {
			break
		}
	}
	return nil
}

func skippingProx(method func(theory.Constants) sim.Method) func(theory.Constants) sim.Method {
	return func(c theory.Constants) sim.Method { return faulty.SkipProx(method(c)) }
}

// forgetful makes a method believe that every round is the first.
func forgetful(method func(theory.Constants) sim.Method) func(theory.Constants) sim.Method {
	return func(c theory.Constants) sim.Method {
		return faulty.MethodFunc(func(p sim.Problem, s *sim.State) (sim.Stepper, error) {
			return method(c).Start(p, &sim.State{Width: s.Width, X: s.X})
		})
	}
}

package field

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	twoStageSource = "After " + miller + ", Algorithm 1"
	twoStageIs     = "x̂ minimizes ℓ(x, μ̂ + Âx) on a box or ball, for the least-squares fit to N rows from the deployments ±δe_i"
)

var (
	oneRound    = mistake{"first-round", check.AlgorithmFault, "the fit made from the first round alone"}
	onlyTheMean = mistake{"exact-response", check.BoundFault, "the term Eᵀp dropped"}
	oneSample   = mistake{"more-rows", check.BoundFault, "the bound for four times the rows"}
)

var twoStage = checkedBy(check.Claim[search]{
	Info: check.Info{
		ID:    "two-stage",
		Title: "a fitted response gives a decision whose excess risk is quadratic in the fit's error",
		Statement: "PR(x̂) − PR(x*) ≤ |Eᵀp(x̂) + (J + QE)ᵀe|²/(2m), where E = Â − A and e = μ̂ − μ + Ex̂\n" +
			twoStageIs,
		Hypotheses: []string{generalQuadratic, convexRisk, slopeInZ},
		Source:     twoStageSource,
		Note: "The bound holds on every path, so the errors of the rows are drawn and climbed. The authors draw their deployments " +
			"from a normal law, and fit the mean on a second half of the rows; this variant pools both halves.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
		Tight:    []string{"excess risk"},
	},
	Family: func(d *check.Draw) search {
		s := drawSearch(d, gen.Space{Regularizers: []gen.Terms{gen.Box, gen.Ball}, Noiseless: true})
		s.drawErrors(d, 2*s.Dim*d.Int("rounds", 1, 2))
		return s
	},
}, checkTwoStage, oneRound, onlyTheMean)

func checkTwoStage(p *check.Pass, s search, m mistake) error {
	t, err := s.terrain(theory.Require(s.Box+s.Ball > 0, "a box or ball"),
		theory.Require(len(s.Errors) > 0 && len(s.Errors)%(2*max(s.Dim, 1)) == 0, "whole rounds of errors"))
	if err != nil {
		return err
	}
	w, err := startWalker(t.Problem, sim.TwoStage{Delta: s.Delta}, t.Start)
	for k := 0; err == nil && k < len(s.Errors) && (m != oneRound || k < 2*s.Dim); k++ {
		_, err = t.deploy(w, 1, s.Errors[k])
	}
	if err != nil {
		return err
	}
	risk, fit := performativeRisk(t.Setup), misfitOf(s.Errors, t.Start, s.Delta)
	p.Bound("excess risk", riskFloor(t.Setup, w.X, t.optimum.X)).
		AtMost(check.NoStep, risk(w.X)-risk(t.optimum.X), t.excessBound(fit, w.X, t.optimum.Least, m))
	return nil
}

// A misfit is the error of a fitted response: mean + slope·(x − center) at x.
type misfit struct {
	center, mean []float64
	slope        dense.Matrix
}

// misfitOf takes the errors of whole rounds of the deployments center ± δe_i. Those
// are orthogonal, so the fit's errors are means of the rows' errors.
func misfitOf(errors [][]float64, center []float64, delta float64) misfit {
	rows, n, outcomes := float64(len(errors)), len(center), len(errors[0])
	fit := misfit{center, make([]float64, outcomes), dense.New(outcomes, n)}
	for k, row := range errors {
		probe := float64(1-2*(k/n%2)) * delta
		for i, e := range row {
			fit.slope.Row(i)[k%n] += e * float64(n) / (rows * probe)
			fit.mean[i] += e / rows
		}
	}
	return fit
}

// excessBound returns the right side of two-stage at x̂ = x, for the least curvature of PR.
func (r response) excessBound(fit misfit, x []float64, least float64, m mistake) float64 {
	miss, wrong, part := make([]float64, len(fit.mean)), make([]float64, len(x)), make([]float64, len(x))
	fit.slope.Apply(miss, floats.SubTo(part, x, fit.center))
	floats.Add(miss, fit.mean)
	coupling := r.q.Times(fit.slope)
	coupling.AddBlock(0, 0, 1, r.j)
	coupling.Transposed().Apply(wrong, miss)
	if m != onlyTheMean {
		fit.slope.Transposed().Apply(part, r.slopeAt(x))
		floats.Add(wrong, part)
	}
	return floats.Dot(wrong, wrong) / (2 * least)
}

var twoStageSampled = checkedBy(check.Claim[search]{
	Info: check.Info{
		ID:    "two-stage/sampled",
		Title: "a fitted response has an excess risk of the order 1/N",
		Statement: "E PR(x̂) − PR(x*) ≤ v (p_{max} + (|J| + √(3v) |Q|) √(1 + R²))²/(2m), where v = tr(C)(1 + n²/δ²)/N\n" +
			twoStageIs,
		Hypotheses: []string{generalQuadratic, convexRisk, slopeInZ, "ξ is normal", "|x| ≤ R and |p(x)| ≤ p_{max} on the box or ball"},
		Source:     twoStageSource,
		Note:       "With δ² = n the order is n/N, as in the authors' Theorem 4.1. The bound is attained in one dimension, as δ → 0 with B = Q = 0.",
		Origin:     check.Derived,
		Evidence:   check.Sampled,
		Tight:      []string{"excess risk"},
	},
	Family: func(d *check.Draw) search {
		s := drawSearch(d, gen.Space{Regularizers: []gen.Terms{gen.Box, gen.Ball}, Noises: []gen.Noise{gen.Gaussian}, Noisy: true})
		// More noise than this would only send every run to the boundary.
		s.Sigma2 *= 1e-4 * (s.Delta / s.Length()) * (s.Delta / s.Length())
		s.Steps = 2 * s.Dim
		return s
	},
	// Nearly tight. The excess is a multiple of χ²₁, so it takes thousands of replicas to show 10% of it.
	Worked: []search{{Delta: 0.01, Steps: 2, Replicas: expect.MostReplicas, Instance: gen.Instance{
		Family: gen.General, Dim: 1, Noise: gen.Gaussian, Couplings: []float64{1e-4}, Tilt: []float64{1},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Sigma2: 1e-14, Distance: 1, Regularizer: gen.Regularizer{Ball: 1}},
	}}},
}, func(p *check.Pass, s search, m mistake) error {
	t, err := s.terrain(theory.Require(s.Box+s.Ball > 0 && s.Origin == nil, "a centered box or ball"), theory.Require(s.Noise == gen.Gaussian, "normal noise"),
		theory.Require(s.Steps > 0 && s.Steps%(2*max(s.Dim, 1)) == 0 && s.Steps <= 128*s.Dim, "1 to 64 whole rounds"))
	if err != nil {
		return err
	}
	r, _ := t.Problem.Penalty()
	origin, n, reach, j := make([]float64, s.Dim), float64(s.Dim), r.Reach(s.Dim), spectrum.Norm(t.j)
	v := dense.FromRows(t.outcomes.CovarianceAt(nil)).Trace() * (1 + n*n/(s.Delta*s.Delta)) / float64(s.Steps)
	if m == oneSample {
		v /= 4
	}
	root := floats.Norm(t.slopeAt(origin), 2) + j*reach + (j+math.Sqrt(3*v)*spectrum.Norm(t.q))*math.Hypot(1, reach)
	run := t.Run(sim.TwoStage{Delta: s.Delta}, sim.Constant(1), s.Steps)
	run.Start, run.Replicas = origin, s.Replicas
	return expect.Curve{Setup: t.Setup, Of: expect.Named("excess_risk"), At: func(int) (float64, func(float64) *check.Bound) {
		return v * root * root / (2 * t.optimum.Least), func(floor float64) *check.Bound {
			return p.Bound("excess risk", floor+riskFloor(t.Setup, t.optimum.X, t.Start))
		}
	}}.Judge(p, expect.Sampled, run, 0)
}, oneSample)

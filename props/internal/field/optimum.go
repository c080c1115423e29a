package field

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// performativeRisk returns PR, on the regularizer's domain.
func performativeRisk(s *gen.Setup) func(x []float64) float64 {
	r, _ := s.Problem.Penalty()
	return func(x []float64) float64 { return s.Risk.Value(x, x) + r.Value(x) }
}

// riskFloor returns the absolute error of PR at points about as far out as the
// given ones. Its terms can cancel, so their sizes count and not its own.
func riskFloor(s *gen.Setup, points ...[]float64) float64 {
	reach, value := 0.0, 0.0
	for _, x := range points {
		reach, value = max(reach, floats.Norm(x, 2)), max(value, math.Abs(s.Risk.Value(x, x)))
	}
	c := s.Constants
	terms := value + (s.Slope()+(c.L+c.Lambda)*reach)*reach + c.Sigma2/c.Alpha
	if loss, ok := s.Problem.Loss.(sim.Quadratic); ok && loss.General() {
		outcomes, loss := s.Problem.Map.(sim.Location), loss.Expanded()
		z := floats.Norm(outcomes.Mean, 2) + size(outcomes.Feedback)*reach + size(outcomes.Scale)
		terms += z * (size(loss.Coupling)*reach + size(loss.OutcomeHessian)*z + floats.Norm(loss.OutcomeSlope, 2))
	}
	return check.Rounding(terms) + s.GapFloor(reach*reach)
}

// size is the Frobenius norm.
func size(m [][]float64) float64 { return floats.Norm(slices.Concat(m...), 2) }

var wholeModulus = mistake{"whole-modulus", check.BoundFault, "L_z γ/a in place of the bound on the distance"}

var optimumOnASegment = checkedBy(check.Claim[gen.Instance]{
	Info: check.Info{
		ID:        "optimum-distance/nonconvex",
		Title:     "the stable point is near the optimum, even where the performative risk is not convex",
		Statement: "|x* − x̄| ≤ L_z γ/max(a/2, a − γβ), where a = α + λ\nPR(x̄) − PR(x*) ≤ (L_z γ)²/(2a)",
		Hypotheses: []string{
			generalQuadratic, "x lies on a segment, and x* is a global minimizer of " + riskIs,
			"L_z bounds the mean gradient in z at x*, under the data of x* and of x̄",
		},
		Source: perdomo + ", Theorem 4.3, sharpened",
		Note: "The first branch, 2 L_z γ/α, is the printed one. It is attained only where PR is not convex, " +
			"which optimum-distance does not draw. On a segment the global minimizer is an end or the stationary point.",
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{"distance under strong feedback", "distance under weak feedback", "excess risk"},
	},
	Family: gen.Space{
		Families: []gen.Family{gen.General}, Regularizers: []gen.Terms{gen.Box, gen.Box, gen.Box | gen.Ridge},
		MaxDim: 1, MaxRidge: 1, Noiseless: true, RhoBelow: gen.Below(1.5),
	}.Draw,
	// ℓ = x²/2 − xz + cz with z = ρx, on a segment that starts at x̄. Its two ends are almost equally good.
	Worked: []gen.Instance{{
		Family: gen.General, Dim: 1, Anchor: []float64{-1}, Tilt: []float64{-0.501},
		Scalars: gen.Scalars{Alpha: 1, Kappa: 1, Rho: 2.0 / 3, Distance: 1, Regularizer: gen.Regularizer{Box: 1}},
	}},
}, checkOptimumOnASegment, wholeModulus)

func checkOptimumOnASegment(p *check.Pass, in gen.Instance, m mistake) error {
	s, err := in.Build()
	if err := cmp.Or(err, theory.Require(in.Family == gen.General && in.Dim == 1 && in.Box > 0 && in.L1+in.Ball == 0 && in.Origin == nil,
		"a general quadratic on a centered segment")); err != nil {
		return err
	}
	risk, low, high := performativeRisk(s), []float64{-in.Box}, []float64{in.Box}
	candidates := [][]float64{low, high}
	if curvature, _ := s.Problem.RiskHessian(); curvature[0][0] > 0 {
		slope := (risk(high) - risk(low)) / (2 * in.Box)
		candidates = append(candidates, []float64{min(max(-slope/curvature[0][0], -in.Box), in.Box)})
	}
	optimum := slices.MinFunc(candidates, func(x, y []float64) int { return cmp.Compare(risk(x), risk(y)) })

	c, force, floor := s.Constants, gen.LzGamma(s.Problem, s.Equilibrium, optimum), riskFloor(s, low, high)
	a := c.Alpha + c.Lambda
	name, modulus := "distance under strong feedback", a/2
	if c.GammaBeta < a/2 {
		name, modulus = "distance under weak feedback", a-c.GammaBeta
	}
	if m == wholeModulus {
		modulus = a
	}
	// A point whose risk is within the floor of the least may be this much further out.
	p.Bound(name, 2*math.Sqrt(floor/a)).AtMost(check.NoStep, math.Sqrt(s.Distance2(optimum)), force/modulus)
	p.Bound("excess risk", floor).AtMost(check.NoStep, risk(s.Equilibrium)-risk(optimum), force*force/(2*a))
	return nil
}

// A chord joins the start to another decision, given as an offset from the equilibrium.
type chord struct {
	gen.Instance

	Other []float64 `json:"other"`
	Mix   float64   `json:"t"`
}

const convexityStatement = "PR(tx + (1 − t)y) ≤ t PR(x) + (1 − t) PR(y) − (α + λ − 2γβ) t(1 − t)|x − y|²/2\n" + riskIs

var feedbackOnce = mistake{"feedback-once", check.BoundFault, "α + λ − γβ in place of α + λ − 2γβ"}

var riskConvexity = checkedBy(check.Claim[chord]{
	Info: check.Info{
		ID:         "risk-convexity",
		Title:      "the performative risk is convex up to ρ = 1/2",
		Statement:  convexityStatement,
		Hypotheses: []string{regular, "mixture dominance: y ↦ f_y(x) is convex for every x"},
		Source:     miller + ", Theorem 3.1",
		Note:       "Dominance holds where the decision shifts the data and ℓ is convex in z, as in every family but the reweighted one.",
		Origin:     check.Printed,
		Evidence:   check.Exact,
		Tight:      []string{"curvature"},
	},
	Family: func(d *check.Draw) chord {
		c := chord{Instance: gen.Space{
			Families: []gen.Family{gen.General, gen.General, gen.Quadratic, gen.NonQuadratic, gen.Logistic}, RhoBelow: gen.Below(2),
		}.Draw(d)}
		c.Other, c.Mix = d.Vector("other", c.Dim, -2*c.Length(), 2*c.Length()), d.Range("t", 0.05, 0.95)
		return c
	},
}, func(p *check.Pass, c chord, m mistake) error {
	s, err := c.Build()
	if err := cmp.Or(err, theory.Require(c.Family != gen.Reweighted && len(c.Folds) == 0, "data that shifts linearly, for mixture dominance")); err != nil {
		return err
	}
	if m == feedbackOnce {
		s.Constants.GammaBeta /= 2
	}
	x, y := s.Start, s.Point(c.Other)
	return compareChord(p, s.Constants, performativeRisk(s), x, y, c.Mix, riskFloor(s, x, y))
}, feedbackOnce)

// compareChord has α + λ on the left, and on the right the curvature that the
// chord shows plus 2γβ, so that both sides are positive.
func compareChord(p *check.Pass, c theory.Constants, risk func([]float64) float64, x, y []float64, t, floor float64) error {
	between := make([]float64, len(x))
	floats.AddScaled(floats.ScaleTo(between, t, x), 1-t, y)
	length := floats.Distance(x, y, 2)
	sag, unit := t*risk(x)+(1-t)*risk(y)-risk(between), t*(1-t)*length*length/2
	p.Bound("curvature", floor).AtMost(check.NoStep, (c.Alpha+c.Lambda)*unit+max(-sag, 0), 2*c.GammaBeta*unit+max(sag, 0))
	return theory.Require(0 <= t && t <= 1, "0 <= t <= 1", theory.Is("t", t))
}

// A ripple is the loss x²/2 + z with z = sin(Frequency·x), and a chord.
type ripple struct {
	Frequency float64 `json:"frequency"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
}

var convexityWithoutDominance = &check.Claim[ripple]{
	Info: check.Info{
		ID:         "risk-convexity/without-dominance",
		Title:      "weak feedback alone makes the performative risk convex",
		Statement:  convexityStatement,
		Hypotheses: []string{regular},
		Source:     miller + ", Theorem 3.1, less one hypothesis",
		Note:       "The loss x²/2 + z with z = sin 2x has γβ = 0, yet PR″ = 1 − 4 sin 2x is negative in places.",
		Origin:     check.Derived,
		Evidence:   check.Exact,
		False:      true, CorrectedBy: "risk-convexity",
	},
	Family: func(d *check.Draw) ripple {
		return ripple{d.Range("frequency", 2, 4), d.Range("x", -2, 2), d.Range("y", -2, 2)}
	},
	Run: func(p *check.Pass, r ripple) error {
		risk := func(x []float64) float64 { return x[0]*x[0]/2 + math.Sin(r.Frequency*x[0]) }
		return compareChord(p, theory.Constants{Alpha: 1, L: 1}, risk, []float64{r.X}, []float64{r.Y}, 0.5, check.Rounding(1+r.X*r.X+r.Y*r.Y))
	},
}

// A hill is the loss α|x|²/2 − β⟨x,z⟩ with z = γx, on a ball. The start is in units of the radius.
type hill struct {
	Alpha  float64   `json:"alpha"`
	Rho    float64   `json:"rho"`
	Gamma  float64   `json:"gamma"`
	Radius float64   `json:"radius"`
	Start  []float64 `json:"start"`
}

var (
	frozenData   = mistake{"frozen-data", check.AlgorithmFault, "the risk measured on the data of the previous deployment"}
	lazyResponse = mistake{"weaker-response", check.SamplerFault, "the response 1% too weak"}
)

var stableMaximizer = checkedBy(check.Claim[hill]{
	Info: check.Info{
		ID:    "stable-maximizer",
		Title: "retraining can converge to the worst decision there is",
		Statement: "PR(x_t) = −α(ρ − 1/2) ρ^{2t} |x_0|², which rises with t\n" +
			"x_t → x̄ = 0, the only maximizer of PR, and PR(x̄) − min PR = α(ρ − 1/2)R²",
		Hypotheses: []string{"ℓ = α|x|²/2 − β⟨x,z⟩ and z = γx, on the ball of radius R", "1/2 < ρ < 1"},
		Source:     miller + ", Proposition 2.1",
		Note:       "The path of retraining and the risk on the ball's edge are checked as equalities.",
		Origin:     check.Printed,
		Evidence:   check.Numeric,
	},
	Family: func(d *check.Draw) hill {
		h := hill{Alpha: d.Log("alpha", 1e-3, 1e3), Rho: d.Range("rho", 0.501, 0.999), Gamma: d.Log("gamma", 0.1, 10), Radius: d.Log("radius", 1e-2, 1e2)}
		h.Start = append([]float64{d.Range("first coordinate", 0.1, 0.55)}, d.Vector("start", d.Int("more dimensions", 0, 2), -0.55, 0.55)...)
		return h
	},
}, checkHill, frozenData, lazyResponse)

func checkHill(p *check.Pass, h hill, m mistake) error {
	const rounds = 8
	length, dim := floats.Norm(h.Start, 2), len(h.Start)
	if err := cmp.Or(theory.RequirePositive("alpha", h.Alpha), theory.RequirePositive("gamma", h.Gamma), theory.RequirePositive("radius", h.Radius),
		theory.Require(0.5 < h.Rho && h.Rho < 1, "1/2 < rho < 1", theory.Is("rho", h.Rho)),
		theory.Require(0 < length && length <= 1, "a start in the ball, off its center")); err != nil {
		return err
	}
	scalar := func(v float64) [][]float64 { return dense.Scalar(dim, v).ToRows() }
	response := h.Gamma
	if m == lazyResponse {
		response *= 0.99
	}
	problem := sim.Problem{
		Loss:        sim.Quadratic{Hessian: scalar(h.Alpha), Coupling: scalar(h.Alpha * h.Rho / h.Gamma), OutcomeHessian: scalar(0)},
		Map:         sim.Location{Mean: make([]float64, dim), Feedback: scalar(response)},
		Regularizer: sim.Penalty{Radius: h.Radius},
	}
	risk, errRisk := problem.Population()
	start := floats.ScaleTo(make([]float64, dim), h.Radius, h.Start)
	result, errRun := sim.Simulate(context.Background(), sim.Run{
		Problem: problem, Method: sim.RepeatedMinimization{}, Start: start, Steps: rounds, Mean: true, Workers: 1,
	})
	if err := cmp.Or(errRisk, errRun); err != nil {
		return err
	}
	depth := h.Alpha * (h.Rho - 0.5) * h.Radius * h.Radius
	floor := check.Rounding(h.Alpha * h.Radius * h.Radius)
	for t, point := range result.Points {
		deployed := point.Mean
		if m == frozenData {
			deployed = result.Points[max(t-1, 0)].Mean
		}
		p.Bound("risk", floor).Equal(float64(t), risk.Value(point.Mean, deployed), -depth*math.Pow(h.Rho, 2*float64(t))*length*length)
	}
	edge, center := floats.ScaleTo(make([]float64, dim), 1/length, start), make([]float64, dim)
	p.Bound("excess risk", floor).Equal(check.NoStep, risk.Value(center, center)-risk.Value(edge, edge), depth)
	return nil
}

package field

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

const (
	perfGDSource = "The update is that of the code of Izzo, Ying and Zou"
	perfGDUpdate = "x⁺ = x − η(∇ℓ(x, z̄) + Âᵀ∇_z ℓ(x, z̄)), where Â = ΔZ pinv(ΔX) from the k earlier deployments"
)

var (
	noReaction     = mistake{"no-reaction", check.AlgorithmFault, "the term Âᵀp left out, which leaves stochastic gradient"}
	responseIsTrue = mistake{"exact-response", check.BoundFault, "ε = 0, as if Â were A"}
	meansAreTrue   = mistake{"exact-mean", check.BoundFault, "the term e|J| dropped"}
)

var perfGD = checkedBy(check.Claim[search]{
	Info: check.Info{
		ID:    "perfgd",
		Title: "performative gradient descent nears the optimum, up to the error of its estimates",
		Statement: "|x⁺ − x*| ≤ (1 − ηm)|x − x*| + η(ε|p(x)| + e(|J| + ε|Q|)), where ε = 2e√k/s_{min}\n" +
			perfGDUpdate,
		Hypotheses: []string{
			generalQuadratic, convexRisk, slopeInZ, "r = 0 and η ≤ 2/(m + M)",
			"ΔX has full rank, and its least singular value is s_{min}", "each batch mean z̄ errs by at most e",
		},
		Source:   perfGDSource,
		Note:     "The bound holds on every path, so the errors are drawn and climbed like any other number. The method is in pathwise form, with its whole history.",
		Origin:   check.Derived,
		Evidence: check.Numeric,
		Tight:    []string{"distance"},
	},
	Family: func(d *check.Draw) search {
		s := drawSearch(d, gen.Space{Regularizers: []gen.Terms{0}, Noiseless: true})
		s.Pace = d.Range("pace", 0.2, 1)
		s.drawErrors(d, s.Dim+d.Int("steps", 1, 4))
		return s
	},
}, checkPerfGD, noReaction, responseIsTrue, meansAreTrue)

func checkPerfGD(p *check.Pass, s search, m mistake) error {
	t, err := s.terrain(theory.Require(s.Box+s.Ball == 0, "r = 0"), theory.RequirePositive("delta", s.Delta),
		theory.Require(0 < s.Pace && s.Pace <= 1, "0 < pace <= 1"))
	if err != nil {
		return err
	}
	var method sim.Method = sim.PerfGD{Delta: s.Delta}
	if m == noReaction {
		method = sim.SG{}
	}
	w, err := startWalker(t.Problem, method, t.Start)
	least, eta := t.optimum.Least, s.Pace*2/(t.optimum.Least+t.optimum.Most)
	j, q, a := spectrum.Norm(t.j), spectrum.Norm(t.q), size(t.outcomes.Feedback)
	var deployed [][]float64
	for k, e := 0, 0.0; err == nil && k < len(s.Errors); k++ {
		x := slices.Clone(w.X)
		var y []float64
		if y, err = t.deploy(w, eta, s.Errors[k]); err != nil {
			break
		}
		e = max(e, floats.Norm(s.Errors[k], 2))
		narrowest, widest := spreadAbout(x, deployed)
		if deployed = append(deployed, y); k < s.Dim || !(narrowest > 1e-4*widest) {
			continue
		}
		slope := floats.Norm(t.slopeAt(x), 2)
		drift := func(e, misfit float64) float64 { return eta * (misfit*slope + e*(j+misfit*q)) }
		misfit := 2 * e * math.Sqrt(float64(k)) / narrowest
		// Outcomes are rounded, and the method's pseudoinverse has a ridge of 2⁻⁴⁴ times the trace.
		rounding := check.Rounding(floats.Norm(t.meanAt(x), 2) + a*(floats.Norm(x, 2)+widest))
		blur := 2*rounding*math.Sqrt(float64(k))/narrowest + check.Rounding(10*(a+misfit)*widest*widest/(narrowest*narrowest))
		floor := 2*t.optimumFloor() + drift(e+rounding, misfit+blur) - drift(e, misfit)
		bound := drift(e, misfit)
		switch m {
		case responseIsTrue:
			bound = drift(e, 0)
		case meansAreTrue:
			bound -= eta * e * j
		}
		bound += (1 - eta*least) * floats.Distance(x, t.optimum.X, 2)
		p.Bound("distance", floor).AtMost(float64(k), floats.Distance(w.X, t.optimum.X, 2), bound)
	}
	return err
}

// spreadAbout returns the least and the largest singular value of the points' differences from x.
func spreadAbout(x []float64, points [][]float64) (narrowest, widest float64) {
	gram, difference := dense.New(len(x), len(x)), make([]float64, len(x))
	for _, point := range points {
		gram.AddOuter(1, floats.SubTo(difference, point, x))
	}
	least, most := spectrum.Extremes(gram)
	return math.Sqrt(max(least, 0)), math.Sqrt(most)
}

// A trough is the loss |x|²/2 + z with z = Response·x₂, and a start on the first axis.
type trough struct {
	Response float64 `json:"response"`
	Start    float64 `json:"start"`
	Step     float64 `json:"eta"`
}

var perfGDWithoutRank = &check.Claim[trough]{
	Info: check.Info{
		ID:         "perfgd/without-rank",
		Title:      "without noise, performative gradient descent nears the optimum from any history",
		Statement:  "|x⁺ − x*| ≤ (1 − ηm)|x − x*|\n" + perfGDUpdate,
		Hypotheses: []string{generalQuadratic, convexRisk, "r = 0 and η ≤ 2/(m + M)", "there is no noise, and k is at least the dimension"},
		Source:     perfGDSource,
		Note: "Iterates that stay on one axis never learn the response along another. " +
			"With ℓ = |x|²/2 + z, z = x_2 and x_0 = (1, 0) they converge to x̄ = 0, although x* = (0, −1).",
		Origin:   check.Derived,
		Evidence: check.Numeric,
		False:    true, CorrectedBy: "perfgd",
	},
	Family: func(d *check.Draw) trough {
		return trough{d.Log("response", 0.1, 10), d.Log("start", 0.1, 10), d.Range("eta", 0.5, 0.9)}
	},
	Run: func(p *check.Pass, in trough) error {
		problem := sim.Problem{
			Loss: sim.Quadratic{
				Hessian: [][]float64{{1, 0}, {0, 1}}, Coupling: [][]float64{{0}, {0}}, OutcomeHessian: [][]float64{{0}}, OutcomeSlope: []float64{1},
			},
			Map: sim.Location{Mean: []float64{0}, Feedback: [][]float64{{0, in.Response}}},
		}
		result, err := sim.Simulate(context.Background(), sim.Run{
			Problem: problem, Method: sim.PerfGD{}, Schedule: sim.Constant(in.Step), Steps: 8, Workers: 1,
			Start: []float64{in.Start, 0}, Equilibrium: []float64{0, -in.Response}, // distances are from the optimum
		})
		for t := 3; err == nil && t < len(result.Points); t++ {
			p.Bound("distance", 0).AtMost(float64(t), math.Sqrt(result.Points[t].Dist2), (1-in.Step)*math.Sqrt(result.Points[t-1].Dist2))
		}
		return err
	},
}

package field

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// An averagedRun is stochastic gradient with the steps Step·k^(−Power), whose mean
// is looked at along a direction.
type averagedRun struct {
	gen.Instance

	Step      float64   `json:"eta"`
	Power     float64   `json:"power"`
	Direction []float64 `json:"direction"`
}

var (
	staticCovariance = mistake{"static-covariance", check.BoundFault, "H in place of W = H − BA, as if there were no feedback"}
	transposedW      = mistake{"transposed", check.BoundFault, "Wᵀ in place of W"}
	noStartTerm      = mistake{"no-start-term", check.BoundFault, "the term e_0/η_1 dropped from R_t"}
)

var averagedCovariance = checkedBy(check.Claim[averagedRun]{
	Info: check.Info{
		ID:    "averaged-covariance",
		Title: "the mean of the iterates has a covariance that feedback shapes",
		Statement: "V_t = t E (x̂ − x̄)(x̂ − x̄)ᵀ → V = W^{−1} BCBᵀ W^{−ᵀ}, where x̂ = mean(x_0, …, x_{t−1}) and W = H − BA\n" +
			"|√(uᵀV_t u) − √(uᵀVu)| ≤ |W^{−ᵀ}u| R_t/√t for every unit u\n" +
			"R_t = e_t/η_t + Σ_k (1/η_k − 1/η_{k−1}) e_{k−1}, where e_k² = E|x_k − x̄|² and 1/η_0 = 0",
		Hypotheses: []string{generalQuadratic, "r = 0 and ρ < 1", "stochastic gradient with η_k = η k^{−s}, for 0 ≤ s < 1 and η ≤ 2/(α + L)"},
		Source:     "After Cutler, Diaz and Drusvyatskiy",
		Note: "All moments are exact. Decaying steps near the limit too slowly to see it, so they are followed for 32 steps, " +
			"and constant ones for up to 2⁴⁰. The authors' nonlinear case is not checked.",
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{"deviation"},
	},
	Family: func(d *check.Draw) averagedRun {
		r := averagedRun{Instance: gen.Space{
			Families: []gen.Family{gen.General}, Regularizers: []gen.Terms{0}, MaxDim: 3, MaxKappa: 100, Noises: []gen.Noise{gen.Gaussian, gen.Discrete},
		}.Draw(d)}
		c := r.Constants()
		r.Step, r.Direction = d.Log("eta", 0.01/c.L, 2/(c.Alpha+c.L)), d.Vector("direction", r.Dim, -1, 1)
		if d.Bool("decaying") {
			r.Power = d.Range("power", 0, 0.99)
		}
		return r
	},
}, checkCovariance, staticCovariance, transposedW, noStartTerm)

func checkCovariance(p *check.Pass, r averagedRun, m mistake) error {
	s, err := r.Build()
	if err := cmp.Or(err,
		theory.Require(r.Family == gen.General && r.Regularizer == gen.Regularizer{}, "a general quadratic with r = 0"),
		theory.Require(0 <= r.Power && r.Power < 1, "0 <= power < 1"), theory.Require(len(r.Direction) == r.Dim, "a direction for each coordinate"),
	); err != nil {
		return err
	}
	u := make([]float64, r.Dim)
	if u[0] = 1; floats.Norm(r.Direction, 2) > 0 {
		floats.ScaleTo(u, 1/floats.Norm(r.Direction, 2), r.Direction)
	}
	limit, gain := limitingSpread(s.Problem, u, m)

	run := s.Run(sim.SG{}, sim.Constant(r.Step), 1<<40)
	run.At = []int{1, 2, 16, 1 << 8, 1 << 16, 1 << 28}
	if r.Power > 0 {
		run.Schedule, run.Steps, run.At = powerSteps(r.Step, r.Power), 32, nil
	}
	iterates, errIterates := exact.Simulate(context.Background(), run)
	spreads, errSpreads := averagedSpreads(run, u)
	if err := cmp.Or(errIterates, errSpreads, theory.Require(r.Rho < 1, "rho < 1", theory.Is("rho", r.Rho))); err != nil {
		return err
	}
	sum, reciprocal := 0.0, 0.0 // of R_t, which grows only where the step changes
	for i, point := range iterates.Points[1:] {
		t, next := float64(point.T), 1/run.Schedule.From(point.T-1).Step
		if m != noStartTerm || i > 0 {
			sum += (next - reciprocal) * math.Sqrt(iterates.Points[i].Dist2)
		}
		reciprocal = next
		remainder := sum + math.Sqrt(point.Dist2)*reciprocal
		// A variance is rounded on the scale of all directions, and its root more so near 0.
		// The equilibrium's own error stays in the mean, as a bias.
		whole := (math.Sqrt(r.Sigma2) + remainder/math.Sqrt(t)) / (r.Alpha * (1 - r.Rho))
		rounding := check.Rounding(whole * whole)
		floor := rounding/max(limit, math.Sqrt(rounding), math.SmallestNonzeroFloat64) + math.Sqrt(t)*s.DistanceFloor()/(1-r.Rho)
		p.Bound("deviation", floor).AtMost(t, math.Abs(spreads[i]-limit), gain*remainder/math.Sqrt(t))
	}
	return nil
}

func powerSteps(first, power float64) sim.Schedule {
	return sim.ScheduleFunc(func(t int) float64 { return first * math.Pow(float64(t+1), -power) })
}

// limitingSpread returns √(uᵀVu) and |W⁻ᵀu|.
func limitingSpread(p sim.Problem, u []float64, m mistake) (spread, gain float64) {
	loss, outcomes := p.Loss.(sim.Quadratic).Expanded(), p.Map.(sim.Location)
	coupling, w := dense.FromRows(loss.Coupling), dense.FromRows(loss.Hessian)
	if m != staticCovariance {
		w.AddBlock(0, 0, -1, coupling.Times(dense.FromRows(outcomes.Feedback)))
	}
	if m == transposedW {
		w = w.Transposed()
	}
	inverse, _ := w.Inverse() // ρ < 1
	weights := dense.FromRows([][]float64{u}).Times(inverse)
	noise := weights.Times(coupling)
	variance := noise.Times(dense.FromRows(outcomes.CovarianceAt(nil))).Times(noise.Transposed())
	return math.Sqrt(max(variance.Data[0], 0)), floats.Norm(weights.Data, 2)
}

// averagedSpreads returns √(uᵀV_t u) at each step t ≥ 1 that the run records.
func averagedSpreads(run sim.Run, u []float64) ([]float64, error) {
	along := dense.New(len(u), len(u))
	along.AddOuter(1, u)
	run.Method, run.Metrics = sim.Averaged{Method: run.Method}, []sim.Metric{sim.QuadraticMetric(along.ToRows(), run.Equilibrium)}
	// The mean of t iterates is there after t − 1 steps.
	at := run.At
	run.Steps, run.At = run.Steps-1, nil
	for _, t := range at {
		run.At = append(run.At, t-1)
	}
	result, err := exact.Simulate(context.Background(), run)
	if err != nil {
		return nil, err
	}
	spreads := make([]float64, len(result.Points))
	for i, point := range result.Points {
		spreads[i] = math.Sqrt(float64(point.T+1) * max(point.Values[0], 0))
	}
	return spreads, nil
}

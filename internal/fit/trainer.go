package fit

import (
	"fmt"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// A trainer is how retraining turns the mean outcome into a decision.
type trainer struct {
	name    string // of its problem file; "" for the forecast of the mean
	loss    sim.Quadratic
	penalty sim.Penalty

	alpha     float64
	curvature dense.Matrix // H + λI
	k         dense.Matrix // (H + λI)⁻¹B
}

func newTrainer(p *problem.Problem, c Columns) (*trainer, error) {
	n, m := len(c.Decisions), len(c.Outcomes)
	t := &trainer{loss: sim.Quadratic{Hessian: dense.Scalar(n, 1).ToRows()}}
	if p == nil && m != n {
		return nil, fmt.Errorf("--decisions names %d and --outcomes %d, but retraining forecasts each outcome's mean unless a --trainer says otherwise", n, m)
	}
	if p != nil {
		var quadratic bool
		if t.loss, quadratic = p.Loss.(sim.Quadratic); !quadratic {
			return nil, fmt.Errorf("%s: a trainer needs a [quadratic] table", p.Name)
		}
		if decision, outcome := p.Map.Dims(); decision != n || outcome != m {
			return nil, fmt.Errorf("%s: the trainer's decisions have length %d and its outcomes %d, but --decisions names %d and --outcomes %d", p.Name, decision, outcome, n, m)
		}
		t.name = p.Name
		t.penalty, _ = p.Penalty()
	}
	t.curvature, t.k = dense.FromRows(t.loss.Hessian), dense.FromRows(t.loss.Expanded().Coupling)
	t.alpha, _ = spectrum.Extremes(t.curvature)
	t.curvature.AddDiagonal(t.penalty.Ridge)
	if !t.curvature.Clone().Cholesky() || !t.curvature.Clone().Solve(t.k) {
		return nil, fmt.Errorf("%s: retraining has no unique minimizer, since the hessian plus the ridge is not positive definite", t.name)
	}
	return t, nil
}

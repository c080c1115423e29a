package sim

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// ExcessRisk returns the metric f_x(x) + r(x), less its value at the given
// performative optimum. The problem must have a [Problem.Population].
func (p Problem) ExcessRisk(optimum []float64) Metric {
	hessian, quadratic := p.RiskHessian()
	r, isPenalty := p.Penalty()
	if !quadratic || !isPenalty {
		return Metric{Block: func(width int) func(values, x []float64) { return p.subtractedRisks(optimum, width) }}
	}
	// As for the gap, this form keeps its digits near the optimum.
	curved := QuadraticMetric(dense.FromRows(hessian).Scaled(0.5).ToRows(), optimum)
	if r.Linear() {
		return curved
	}
	slope := make([]float64, len(optimum))
	risk, _ := p.population()
	reaction, _ := p.reaction(risk)
	performativeRisk{risk, reaction, slices.Clone(slope)}.Gradient(slope, optimum, nil)
	return Metric{Block: func(width int) func(values, x []float64) {
		curves, rises := curved.Block(width), make([]float64, width)
		return func(values, x []float64) {
			curves(values, x)
			r.rises(rises, x, optimum, slope)
			vec.Add(values, values, rises)
		}
	}}
}

func (p Problem) subtractedRisks(optimum []float64, width int) func(values, x []float64) {
	risk, _ := p.population()
	risks, xs := Problem{Loss: risk, Map: Echo{len(optimum)}}.values(width), newLane(len(optimum), width)
	r, isPenalty := p.Penalty()
	least := risk.Value(optimum, optimum) + p.regularizer().Value(optimum)
	return func(values, x []float64) {
		risks(values, x, x)
		for k := 0; k < width && (!isPenalty || r.L1+r.Ridge > 0); k++ {
			values[k] += p.Regularizer.Value(xs.read(x, k))
		}
		vec.Linear(values, 1, values, -least)
	}
}

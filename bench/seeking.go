package bench

import (
	"math"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// seeking turns the experiment into pricing, whose optimum is not its equilibrium:
// the loss is xᵀHx/2 − xᵀHz, and the data oppose the decision. The optimum is
// planted where the equilibrium was, and distances are measured from it.
func (e Experiment) seeking(w Workload, method sim.Seeker) (Experiment, error) {
	loss, data := e.Run.Problem.Loss.(sim.Quadratic), e.Run.Problem.Map.(sim.Location)
	loss.OutcomeHessian = [][]float64{{0, 0}, {0, 0}}
	for i, optimum := range e.Run.Equilibrium {
		curvature := loss.Hessian[i][i]
		data.Feedback[i][i], data.Mean[i] = -data.Feedback[i][i], math.FMA(curvature+2*w.Rho, optimum, l1Weight)/curvature
	}
	least, most := 1+2*w.Rho, w.Kappa+2*w.Rho
	e.Run.Problem.Loss, e.Run.Replicas, e.Run.Schedule = loss, replicas, method.Steps(least, most)
	// A constant step leaves a floor of noise, which a batch must bring under the target.
	if _, constant := e.Run.Schedule.(sim.Constant); constant && sim.UsesStepSize(method) {
		e.Run.Batch = int(math.Ceil(16 * w.Sigma * w.Sigma / w.Epsilon))
	}
	return e, theory.Require(w.Regularized, "a box, for a method that seeks the optimum")
}

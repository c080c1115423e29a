package gen

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// An Optimum is the decision of least performative risk, with the constants that
// relate it to the equilibrium.
type Optimum struct {
	X []float64
	// Least and Most bound the curvature of the performative risk, ridge included.
	Least, Most float64
	// LzGamma is |A| times the larger norm of the mean gradient in z at X, under
	// the data of X or of the equilibrium.
	LzGamma float64
}

// Optimum solves for the performative optimum of a quadratic or general quadratic
// instance. Unless the performative risk is strongly convex, which makes the
// result the global minimizer, the error matches [theory.ErrHypothesis].
func (s *Setup) Optimum() (Optimum, error) { return s.optimum() }

func (s *Setup) solveOptimum() (Optimum, error) {
	hessian, ok := s.Problem.RiskHessian()
	if !ok {
		return Optimum{}, theory.Require(false, "a quadratic loss with linear feedback for the optimum")
	}
	var o Optimum
	o.Least, o.Most = spectrum.Extremes(dense.FromRows(hessian))
	err := theory.Require(o.Least > 1e-9*max(o.Most, s.Constants.L), "a strongly convex performative risk", theory.Is("least curvature", o.Least))
	if err != nil {
		return o, err
	}
	if o.X, err = s.Problem.Optimum(context.Background(), s.Equilibrium); err != nil { // a few small steps
		return o, err
	}
	o.LzGamma = LzGamma(s.Problem, s.Equilibrium, o.X)
	return o, nil
}

// LzGamma returns [Optimum.LzGamma] for a quadratic loss with linear feedback, given
// a minimizer of its performative risk, which need not be convex.
func LzGamma(p sim.Problem, equilibrium, optimum []float64) float64 {
	outcomes, slopes := p.Map.(sim.Location), p.Loss.(sim.Quadratic).OutcomeGradients()
	lz, mean, slope := 0.0, make([]float64, len(outcomes.Mean)), make([]float64, len(outcomes.Mean))
	for _, deployed := range [][]float64{equilibrium, optimum} {
		outcomes.MeanAt(mean, deployed)
		slopes(slope, optimum, mean)
		lz = max(lz, norm(slope))
	}
	return lz * spectrum.Norm(dense.FromRows(outcomes.Feedback))
}

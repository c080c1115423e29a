package attraction

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim/flow"
)

func distance(x, y []float64) float64 { return math.Sqrt(vec.SquaredDistance(x, y)) }

// excessRisk returns V at x.
func excessRisk(risk flow.Risk, x, center []float64) float64 {
	return risk.Value(x, x) - risk.Value(center, center)
}

// gradients returns F and g at x.
func gradients(risk flow.Risk, x []float64) (gradient, perturbation []float64) {
	gradient, perturbation = make([]float64, len(x)), make([]float64, len(x))
	risk.Gradient(gradient, x)
	risk.Perturbation(perturbation, x)
	return gradient, perturbation
}

// steepness returns |G| at x.
func steepness(risk flow.Risk, x []float64) float64 {
	gradient, perturbation := gradients(risk, x)
	floats.Add(gradient, perturbation)
	return floats.Norm(gradient, 2)
}

// signedAtMost records lhs ≤ rhs after moving a negative side across.
func signedAtMost(b *check.Bound, lhs, rhs float64) {
	b.AtMost(check.NoStep, max(lhs, 0)+max(-rhs, 0), max(rhs, 0)+max(-lhs, 0))
}

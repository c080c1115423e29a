package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// A Slope shows one entry of the retraining matrix against the log. Each unit is
// a point, with the trend and the other decisions taken out. A pair is a difference.
type Slope struct {
	Decision  int // the one that moves the output most
	X, Y      []float64
	Center    [2]float64 // the fitted line passes through it
	Residuals []float64
}

// Slope returns the view of one output. The result must have a Feedback.
func (r *Result) Slope(output int) Slope {
	e, k := r.estimate, r.trainer.k.Row(output)
	var s Slope
	strongest := -1.0
	for j, g := range r.Retraining[output] {
		x := column(e.x, e.nuisance+j)
		if effect := math.Abs(g) * (floats.Max(x) - floats.Min(x)); effect > strongest {
			strongest, s.Decision, s.X = effect, j, x
		}
	}
	theta := make([]float64, e.x.Cols)
	e.coefficients.Apply(theta, k)
	s.Y, s.Residuals = make([]float64, len(s.X)), make([]float64, len(s.X))
	for t := range s.X {
		s.Y[t] = dense.Dot(k, e.z.Row(t))
		s.Residuals[t] = s.Y[t] - dense.Dot(theta, e.x.Row(t))
	}
	if e.unit != Pairs {
		floats.AddConst(e.log.decisions.Row(0)[s.Decision], s.X)
		s.Center = [2]float64{stat.Mean(s.X, e.weights), stat.Mean(s.Y, e.weights) + dense.Dot(k, e.log.means.Row(0))}
	}
	for t, x := range s.X {
		s.Y[t] = s.Center[1] + r.Retraining[output][s.Decision]*(x-s.Center[0]) + s.Residuals[t]
	}
	return s
}

// Deployed returns one coordinate of the decisions, in order of time.
func (r *Result) Deployed(decision int) []float64 { return column(r.estimate.log.decisions, decision) }

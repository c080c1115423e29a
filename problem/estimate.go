package problem

import (
	"iter"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Complete returns the constants of the problem's facts, with estimates for those
// that have no basis. It measures them across the domain or, without one, at the points.
// On a large data set that takes a while.
func (p *Problem) Complete(f Facts, points ...[]float64) theory.Constants {
	if domain := p.Domain(); domain != nil {
		points = random.Spread(domain, 256)
	}
	c := f.Constants
	if f.Basis["L"] == "" || f.Basis["gamma_beta"] == "" {
		var alpha float64
		if alpha, c.L, c.GammaBeta = p.estimateCurvature(points); f.Basis["alpha"] == "" {
			c.Alpha = alpha
		}
	}
	if f.Basis["sigma2"] == "" {
		c.Sigma2 = math.NaN()
		if risk, err := p.Population(); err == nil {
			c.Sigma2 = p.estimateVariance(risk, points)
		}
	}
	return c
}

// estimateCurvature takes the extremes over the points, each deployed itself
// and paired with another.
func (p *Problem) estimateCurvature(points [][]float64) (alpha, smoothness, feedback float64) {
	var curvatures, feedbacks []float64
	for k, x := range points {
		for _, y := range slices.CompactFunc([][]float64{x, points[len(points)-1-k]}, slices.Equal) {
			if hessian, cross, ok := p.Derivatives(x, y); ok {
				least, greatest := spectrum.Extremes(hessian)
				curvatures = append(curvatures, least, greatest)
				feedbacks = append(feedbacks, spectrum.Norm(cross))
			}
		}
	}
	if len(curvatures) == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	return slices.Min(curvatures), max(slices.Max(curvatures), -slices.Min(curvatures)), slices.Max(feedbacks)
}

// estimateVariance returns the largest variance of a sampled gradient at the points.
func (p *Problem) estimateVariance(risk sim.Risk, points [][]float64) float64 {
	largest := math.NaN()
	mean, g := make([]float64, p.Dim()), make([]float64, p.Dim())
	for _, x := range points[:min(len(points), 64)] {
		risk.Gradient(mean, x, x)
		variance := 0.0
		for probability, z := range p.outcomes(x) {
			p.Loss.Gradient(g, x, z)
			vec.Sub(g, g, mean)
			variance += float64(probability * dense.Dot(g, g))
		}
		if numeric.Finite(variance) && !(variance <= largest) {
			largest = variance
		}
	}
	return largest
}

// outcomes yields those of D(y) with their probabilities or, if they cannot be
// listed, a sample. It is drawn from the same random numbers for every y, so that
// a maximum over y does not pick out a lucky one.
func (p *Problem) outcomes(y []float64) iter.Seq2[float64, []float64] {
	const draws = 5000
	return func(yield func(float64, []float64) bool) {
		var atoms []sim.Atom
		if listed, ok := p.Map.(sim.FiniteMap); ok {
			atoms = listed.Support(y)
		}
		for _, atom := range atoms {
			if !yield(atom.Probability, atom.Outcome) {
				return
			}
		}
		_, outcome := p.Map.Dims()
		stream, sample, z := sim.NewStream(0, 0), sim.Sampler(p.Map, 1), make([]float64, outcome)
		for k := 0; k < draws && atoms == nil; k++ {
			if sample(z, y, stream); !yield(1.0/draws, z) {
				return
			}
		}
	}
}

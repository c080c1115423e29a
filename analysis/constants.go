package analysis

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// Constants are those of [theory.Constants], with how each was obtained. Alpha
// and Rho leave out the regularizer, whose ridge is Lambda.
type Constants struct {
	Alpha     number.Float `json:"alpha"`
	L         number.Float `json:"L"`
	GammaBeta number.Float `json:"gamma_beta"`
	Rho       number.Float `json:"rho"`
	Sigma2    number.Float `json:"sigma2"`
	Lambda    number.Float `json:"lambda"`

	Basis map[string]Basis `json:"basis"` // by the names above
	How   string           `json:"how"`
}

// A proof holds the constants of a problem as far as they are guaranteed.
type proof struct {
	constants theory.Constants
	basis     Basis
	how       string

	unproved      error // why α, L and γβ are not guaranteed
	noiseUnproved error // why σ² is not
	confined      bool  // they hold only within the regularizer's box or ball
}

// noiseless returns the constants for methods that use the whole distribution.
func (p proof) noiseless() (theory.Constants, error) {
	c := p.constants
	c.Sigma2 = 0
	return c, cmp.Or(p.unproved, c.Validate())
}

// noisy returns the constants for methods that sample.
func (p proof) noisy() (theory.Constants, error) {
	_, err := p.noiseless()
	return p.constants, cmp.Or(err, p.noiseUnproved)
}

// everywhere returns the constants for accelerated methods, which sample
// outside the regularizer's domain.
func (p proof) everywhere() (theory.Constants, error) {
	c, err := p.noisy()
	return c, cmp.Or(err, theory.Require(!p.confined, "constants that hold outside the box or ball, where the method samples"))
}

func (s *subject) prove() proof {
	if s.Kind == problem.Formula {
		return s.proveFormula()
	}
	c, err := s.Constants()
	loss, isStrategic := s.Loss.(sim.Logistic)
	if !isStrategic {
		c.L = max(c.L, -c.Alpha) // of an indefinite Hessian
		return proof{constants: c, basis: Exact, how: "Closed forms in the problem's matrices.", unproved: err, noiseUnproved: err}
	}
	p := proof{constants: c, basis: Bounded, unproved: err, noiseUnproved: err, confined: true}
	alpha, rest := "α is the ridge.", "The rest are bounds from the longest row, within the box or ball."
	if err != nil {
		p.basis, rest = Estimate, "The rest have no bound without a box or ball, and were measured at the equilibrium."
	}
	if loss.FreeIntercept {
		alpha = "α is 0: the intercept is not penalized, so the loss is not strongly convex."
		p.unproved = theory.Require(false, "alpha > 0, and so a penalized intercept", theory.Is("alpha", 0))
	}
	p.how = alpha + " " + rest
	return p
}

func (s *subject) completeConstants() theory.Constants {
	c := s.proof.constants
	points := [][]float64{s.start}
	switch {
	case s.Kind == problem.Formula:
		points = spread(s.Model.Definition().Domain, 256)
	case s.equilibrium != nil:
		points[0] = s.equilibrium
	}
	if s.proof.basis == Estimate {
		alpha := c.Alpha
		c.Alpha, c.L, c.GammaBeta = s.estimateCurvature(points)
		if s.Kind == problem.Strategic {
			c.Alpha = alpha
		}
	}
	if s.proof.noiseUnproved != nil {
		c.Sigma2 = s.estimateVariance(points)
	}
	return c
}

func (s *subject) reportConstants() Constants {
	c, basis := s.constants(), s.proof.basis
	report := Constants{
		Alpha: number.Float(c.Alpha), L: number.Float(c.L), GammaBeta: number.Float(c.GammaBeta),
		Rho: number.Undefined(), Sigma2: number.Float(c.Sigma2), Lambda: number.Float(c.Lambda),
		Basis: map[string]Basis{"alpha": basis, "L": basis, "gamma_beta": basis, "rho": basis, "sigma2": basis, "lambda": Exact},
		How:   s.proof.how,
	}
	if c.Alpha > 0 {
		report.Rho = number.Float(c.Rho())
	}
	if s.Kind == problem.Strategic {
		report.Basis["alpha"] = Exact
	}
	if s.proof.noiseUnproved != nil {
		report.Basis["sigma2"] = Estimate
	} else if c.Sigma2 == 0 {
		report.Basis["sigma2"] = Exact
	}
	return report
}

// spread returns the middle of a box, its two extreme corners, and further
// points that fill it at random, the same on every call.
func spread(box [][2]float64, count int) [][]float64 {
	random, shares := sim.NewStream(0, 0), make([]float64, len(box))
	points := make([][]float64, count)
	for k := range points {
		random.Uniforms(shares)
		for i, side := range box {
			if k < 3 {
				shares[i] = [...]float64{0.5, 0, 1}[k]
			}
			points[k] = append(points[k], side[0]+shares[i]*(side[1]-side[0]))
		}
	}
	return points
}

// derivatives returns the derivatives of the risk's gradient in the decision
// and in the deployed decision, and whether they are finite.
func (s *subject) derivatives(x, y []float64) (hessian, cross dense.Matrix, ok bool) {
	hessian, cross = dense.New(len(x), len(x)), dense.New(len(x), len(x))
	switch s.Kind {
	case problem.Quadratic:
		sim.Hessian(hessian.Data, s.Loss, x, y)
		if location, ok := s.Map.(sim.Location); ok {
			cross = hessian.Times(dense.FromRows(location.Feedback)).Scaled(-1)
		}
	case problem.Formula:
		xx, xy := s.Model.Hessians(x, y)
		hessian, cross = dense.FromRows(xx), dense.FromRows(xy)
	default:
		sim.Hessian(hessian.Data, s.risk, x, y)
		cross = s.strategicRisk().cross(hessian, x, y)
	}
	return hessian, cross, numeric.AllFinite(square(norm(hessian.Data)), square(norm(cross.Data)))
}

// estimateCurvature takes the extremes over the points, each deployed itself
// and paired with another.
func (s *subject) estimateCurvature(points [][]float64) (alpha, smoothness, feedback float64) {
	var curvatures, feedbacks []float64
	for k, x := range points {
		for _, y := range slices.CompactFunc([][]float64{x, points[len(points)-1-k]}, slices.Equal) {
			hessian, cross, ok := s.derivatives(x, y)
			if eigenvalues, _, found := spectrum.Symmetric(hessian); ok && found {
				curvatures = append(curvatures, eigenvalues...)
				feedbacks = append(feedbacks, spectrum.Norm(cross))
			}
		}
	}
	if len(curvatures) == 0 {
		return math.NaN(), math.NaN(), math.NaN()
	}
	return slices.Min(curvatures), floats.Norm(curvatures, math.Inf(1)), slices.Max(feedbacks)
}

// estimateVariance returns the largest variance of a sampled gradient at the points.
func (s *subject) estimateVariance(points [][]float64) float64 {
	largest := math.NaN()
	mean, g := make([]float64, s.Dim()), make([]float64, s.Dim())
	for _, x := range points[:min(len(points), 64)] {
		s.risk.Gradient(mean, x, x)
		variance := 0.0
		for probability, z := range s.outcomes(x) {
			s.Loss.Gradient(g, x, z)
			floats.Sub(g, mean)
			variance += probability * floats.Dot(g, g)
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
func (s *subject) outcomes(y []float64) iter.Seq2[float64, []float64] {
	const draws = 5000
	return func(yield func(float64, []float64) bool) {
		var atoms []sim.Atom
		if listed, ok := s.Map.(sim.FiniteMap); ok {
			atoms = listed.Support(y)
		}
		for _, atom := range atoms {
			if !yield(atom.Probability, atom.Outcome) {
				return
			}
		}
		_, outcome := s.Map.Dims()
		random, sample, z := sim.NewStream(0, 0), sim.Sampler(s.Map, 1), make([]float64, outcome)
		for k := 0; k < draws && atoms == nil; k++ {
			if sample(z, y, random); !yield(1.0/draws, z) {
				return
			}
		}
	}
}

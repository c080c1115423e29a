package gen

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// A Family is a kind of problem; see the package documentation.
type Family string

// The families.
const (
	Quadratic    Family = "quadratic"
	Reweighted   Family = "reweighted"
	NonQuadratic Family = "non-quadratic"
	Logistic     Family = "logistic"
	// General is drawn only where a [Space] names it. Its loss may be negative.
	General Family = "general-quadratic"
	// Interpolated is never drawn. It holds the worst cases that a semidefinite program finds.
	Interpolated Family = "interpolated"
)

// A Noise is the law of ξ in the families with z = μ + Ax + ξ.
type Noise string

// The laws of noise. All but Discrete have independent coordinates.
const (
	Gaussian   Noise = "gaussian"
	Rademacher Noise = "rademacher"
	Uniform    Noise = "uniform"
	Laplace    Noise = "laplace"
	Student    Noise = "student"  // with 5 degrees of freedom
	Discrete   Noise = "discrete" // a few atoms, in general skewed
)

// Scalars are the numbers of an instance that theorems speak of.
type Scalars struct {
	Alpha float64 `json:"alpha"`
	// Kappa is L/α. The logistic family needs κ > 1.
	Kappa float64 `json:"kappa"`
	// Rho is γβ/α, and may exceed 1.
	Rho float64 `json:"rho"`
	// Sigma2 is σ². The reweighted family needs σ² > 0 for its feedback. The
	// logistic family leaves it out, as its σ² is 4α(κ−1).
	Sigma2 float64 `json:"sigma2,omitempty"`
	// NoiseGrowth times |x − x̄|² adds to the gradient's variance. It needs
	// z = μ + Ax + ξ, and noise that is not Discrete.
	NoiseGrowth float64 `json:"noise_growth,omitempty"`
	// Memory is that of the population; see [sim.Problem].
	Memory float64 `json:"memory,omitempty"`
	// Distance is how far the start is from the equilibrium, unless a box or
	// ball keeps it closer.
	Distance float64 `json:"distance"`

	Regularizer
}

// A Regularizer is L1·|x|₁ + Ridge·|x|²/2 on a centered box and ball. Zero
// leaves a part out.
type Regularizer struct {
	L1    float64 `json:"l1,omitempty"`
	Ridge float64 `json:"ridge,omitempty"`
	Box   float64 `json:"box,omitempty"`  // half the width
	Ball  float64 `json:"ball,omitempty"` // the radius; required by the logistic family
}

// An Instance is a problem and a start, given by the parameters that were drawn.
// Angles are in degrees. A vector that is left out is zero, and a direction that
// is zero is the first axis.
type Instance struct {
	Family Family `json:"family"`
	Dim    int    `json:"dim"`
	Scalars

	// Heading is the direction from the equilibrium to the start.
	Heading []float64 `json:"heading,omitempty"`
	// Anchor plants the equilibrium at prox_{r/α}(Anchor). Not for the logistic family.
	Anchor []float64 `json:"anchor,omitempty"`

	// Spectrum holds the eigenvalues of H/α between the first, 1, and the last, κ.
	Spectrum []float64 `json:"spectrum,omitempty"`
	// Axes turns the eigenvectors of H, or the rows of Q, by one angle in each
	// plane of neighboring coordinates.
	Axes []float64 `json:"axes,omitempty"`

	// Gains and Turns shape the feedback: the mean gradient moves by −ραRGx,
	// where G is diagonal with the Gains, scaled so that the largest in size is
	// ±1, and R turns as Axes does. Gains that are left out are equal.
	Gains []float64 `json:"gains,omitempty"`
	Turns []float64 `json:"turns,omitempty"`

	// Noise is the law of ξ. Spread is the direction of the gradient noise's
	// standard deviations, unless the law is Discrete.
	Noise  Noise     `json:"noise,omitempty"`
	Spread []float64 `json:"spread,omitempty"`

	// Atoms, up to scale, are the gradient noise of the Discrete law and the
	// reweighted family, or the logistic family's examples. Weights need not add
	// up to 1.
	Atoms   [][]float64 `json:"atoms,omitempty"`
	Weights []float64   `json:"weights,omitempty"`

	// In the reweighted family, probability moves from Weights to Reweights as x
	// moves along Slope. At the equilibrium the part Share has moved.
	Reweights []float64 `json:"reweights,omitempty"`
	Slope     []float64 `json:"slope,omitempty"`
	Share     float64   `json:"share,omitempty"`

	// In the non-quadratic family, ψ is Huber's function or ln cosh, k is
	// Sharpness, and the loss is most curved at Bend from the equilibrium.
	Huber     bool      `json:"huber,omitempty"`
	Sharpness float64   `json:"sharpness,omitempty"`
	Bend      []float64 `json:"bend,omitempty"`
	// With Knots, ψ is piecewise quadratic, as in [sim.NonQuadratic]. With Folds,
	// which ascend, the response to each coordinate of x − x̄ turns back at each.
	Knots      []float64 `json:"knots,omitempty"`
	Curvatures []float64 `json:"curvatures,omitempty"`
	Folds      []float64 `json:"folds,omitempty"`

	// In the general quadratic family, B/α is diagonal with the Couplings, which
	// are 1 if left out. Q/α has the eigenvalues OutcomeSpectrum, and OutcomeAxes
	// as H has Axes. Tilt is the mean gradient in z at the equilibrium, over α:
	// without it the equilibrium is a stationary point of the performative risk.
	Couplings       []float64 `json:"couplings,omitempty"`
	OutcomeSpectrum []float64 `json:"outcome_spectrum,omitempty"`
	OutcomeAxes     []float64 `json:"outcome_axes,omitempty"`
	Tilt            []float64 `json:"tilt,omitempty"`

	// Labels, ±1, go with the logistic family's Atoms. Lookahead makes its
	// constants hold on three times the ball, where accelerated methods sample.
	Labels    []float64 `json:"labels,omitempty"`
	Lookahead bool      `json:"lookahead,omitempty"`

	Interpolant *Interpolant `json:"interpolant,omitempty"` // of the interpolated family

	// Origin moves the whole problem, regularizer included, and Offset is added
	// to the loss. Neither is drawn, and neither is for the logistic family.
	Origin []float64 `json:"origin,omitempty"`
	Offset float64   `json:"offset,omitempty"`
}

// Constants returns the constants that the instance is built to have.
func (in Instance) Constants() theory.Constants {
	c := theory.Constants{
		Alpha: in.Alpha, L: in.Alpha * in.Kappa, GammaBeta: in.Alpha * in.Rho, Sigma2: in.Sigma2, Lambda: in.Ridge,
	}
	if in.Family == Logistic {
		c.Sigma2 = 4 * in.Alpha * (in.Kappa - 1)
	}
	return c
}

// Length returns the scale of the instance's decisions, for drawing more points.
func (s Scalars) Length() float64 { return cmp.Or(s.Distance, 1) }

// featureBound returns B, the length that no moved example of the logistic
// family exceeds. It follows from L = α + B²/4.
func (s Scalars) featureBound() float64 { return 2 * math.Sqrt(s.Alpha*(s.Kappa-1)) }

// reach returns the radius on which the logistic constants hold, in ball radii.
func (in Instance) reach() float64 {
	if in.Lookahead {
		return 3
	}
	return 1
}

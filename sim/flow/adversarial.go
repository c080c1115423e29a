package flow

import "math"

// Adversarial is the second example of Dong, Zhang and Ratliff: logistic
// regression on a feature U ~ N(1, 1), which a share w(y) = exp(−y²/4) of the
// agents moves by y/0.4:
//
//	R(x, y) = (1 − w) E softplus(−xU) + w E softplus(−x(U + y/0.4)).
//
// The expectations come from quadrature, with an error near rounding for every x.
type Adversarial struct {
	// Flipped moves the feature by −y/0.4. That fits the paper's story of agents
	// who cause false predictions, but only the printed sign gives the several
	// stable points that it announces.
	Flipped bool
}

// mobility returns how far agents move for each unit of y.
func (a Adversarial) mobility() float64 {
	if a.Flipped {
		return -1 / 0.4
	}
	return 1 / 0.4
}

// groups returns the share of agents who move, and the loss of each group.
func (a Adversarial) groups(x, y float64) (share float64, still, moved softplusMean) {
	return math.Exp(-y * y / 4), expectSoftplus(-x, x), expectSoftplus(-x*(1+a.mobility()*y), x)
}

// Dim returns 1.
func (Adversarial) Dim() int { return 1 }

// Value implements [Risk].
func (a Adversarial) Value(x, y []float64) float64 {
	share, still, moved := a.groups(x[0], y[0])
	return (1-share)*still.value + share*moved.value
}

// Gradient implements [Risk].
func (a Adversarial) Gradient(dst, x []float64) {
	share, still, moved := a.groups(x[0], x[0])
	dst[0] = (1-share)*(still.byScale-still.byMean) + share*(moved.byScale-(1+a.mobility()*x[0])*moved.byMean)
}

// Perturbation implements [Risk].
func (a Adversarial) Perturbation(dst, x []float64) {
	share, still, moved := a.groups(x[0], x[0])
	dst[0] = -share * x[0] * ((moved.value-still.value)/2 + a.mobility()*moved.byMean)
}

// A softplusMean is E softplus(mean + scale·Z), for standard normal Z, with its
// partial derivatives.
type softplusMean struct{ value, byMean, byScale float64 }

// The trapezoid rule converges geometrically on an analytic integrand. With
// poles no nearer than π to the real line, this spacing leaves about 1e-15.
const spacing = 0.5

type node struct{ at, weight float64 }

var (
	normalNodes   = trapezoid(9, normalDensity)
	logisticNodes = trapezoid(40, func(l float64) float64 { return 1 / (2 + 2*math.Cosh(l)) })
)

func trapezoid(reach float64, density func(float64) float64) (nodes []node) {
	for at := -reach; at <= reach; at += spacing {
		nodes = append(nodes, node{at, spacing * density(at)})
	}
	return nodes
}

func normalDensity(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }

func expectSoftplus(mean, scale float64) (e softplusMean) {
	deviation := math.Abs(scale)
	if deviation <= 1 {
		for _, n := range normalNodes {
			t := mean + scale*n.at
			softplus := max(t, 0) + math.Log1p(math.Exp(-math.Abs(t)))
			slope := math.Exp(t - softplus)
			e.value += n.weight * softplus
			e.byMean += n.weight * slope
			e.byScale += n.weight * slope * n.at
		}
		return e
	}
	// A larger scale brings the poles of softplus too near. But softplus(t) is
	// E max(t − L, 0) for logistic L, so integrate over Z in closed form instead.
	for _, n := range logisticNodes {
		z := (mean - n.at) / deviation
		below, density := math.Erfc(-z/math.Sqrt2)/2, normalDensity(z)
		e.value += n.weight * deviation * (z*below + density)
		e.byMean += n.weight * below
		e.byScale += n.weight * density
	}
	e.byScale = math.Copysign(e.byScale, scale)
	return e
}

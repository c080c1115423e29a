package flow

import (
	"math"
	"math/rand/v2"
)

// Bernoulli is the first example of Dong, Zhang and Ratliff: the loss (x − z)²/2
// with z ~ Bernoulli(p(y)), so that
//
//	R(x, y) = (x² + p(y)(1 − 2x))/2.
//
// Both flows have the attractors 0 and 1. Their basins meet at 0.227360 under
// RGD and at 0.398966 under PRM.
type Bernoulli struct{}

// Response returns p(y) and its slope. Between 0 and 1, p(y) is
// exp(1 − 1/(y(2 − y))); it is 0 below and 1 above.
func (Bernoulli) Response(y float64) (p, slope float64) {
	switch {
	case y <= 1e-4: // p underflows here, and its slope would be 0/0 nearer zero
		return 0, 0
	case y >= 1:
		return 1, 0
	}
	bump := y * (2 - y)
	p = math.Exp(1 - 1/bump)
	return p, p * 2 * (1 - y) / (bump * bump)
}

// Dim returns 1.
func (Bernoulli) Dim() int { return 1 }

// Value implements [Risk].
func (b Bernoulli) Value(x, y []float64) float64 {
	p, _ := b.Response(y[0])
	return (x[0]*x[0] + p*(1-2*x[0])) / 2
}

// Gradient implements [Risk].
func (b Bernoulli) Gradient(dst, x []float64) {
	p, _ := b.Response(x[0])
	dst[0] = x[0] - p
}

// Perturbation implements [Risk].
func (b Bernoulli) Perturbation(dst, x []float64) {
	_, slope := b.Response(x[0])
	dst[0] = (0.5 - x[0]) * slope
}

// OneSample is a [Descent.Noise]: the error of estimating F from a single draw of z.
func (b Bernoulli) OneSample(dst, x []float64, rng *rand.Rand) {
	p, _ := b.Response(x[0])
	dst[0] = p
	if rng.Float64() < p {
		dst[0]--
	}
}

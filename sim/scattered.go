package sim

import (
	"cmp"
	"errors"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Scattered adds w·|x − Center|²/2 to a [Quadratic] or [NonQuadratic] loss, where
// w is one more coordinate of the outcome, of mean zero. The risk stays the same,
// and the gradient's variance grows with the distance from Center.
type Scattered struct {
	Base   Loss
	Center []float64
}

// Value implements [Loss].
func (l Scattered) Value(x, z []float64) float64 {
	last := len(z) - 1
	return l.Base.Value(x, z[:last]) + float64(z[last]*distance2(x, l.Center)/2)
}

// Gradient implements [Loss].
func (l Scattered) Gradient(g, x, z []float64) {
	last := len(z) - 1
	l.Base.Gradient(g, x, z[:last])
	for i, center := range l.Center {
		g[i] += float64(z[last] * (x[i] - center))
	}
}

// Gradients implements [BlockLoss].
func (l Scattered) Gradients(width int) func(g, x, z []float64) {
	base, offsets := l.Base.(BlockLoss).Gradients(width), make([]float64, len(l.Center)*width)
	return func(g, x, z []float64) {
		last := len(z) - width
		base(g, x, z[:last])
		vec.SubVector(offsets, x, l.Center)
		vec.CombineColumns(g, z[last:], offsets, 1, g)
	}
}

func (l Scattered) bregman(x, base, z []float64) float64 {
	last := len(z) - 1
	return bregman(l.Base, x, base, z[:last]) + float64(z[last]*distance2(x, base)/2)
}

func (l Scattered) noiseCost(covariance [][]float64) float64 {
	n := len(covariance) - 1
	own := dense.New(n, n)
	for i := range n {
		copy(own.Row(i), covariance[i])
	}
	return l.Base.(affineLoss).noiseCost(own.ToRows())
}

func (l Scattered) validate(decision, outcome int) error {
	if _, ok := asAffineLoss(l.Base); !ok {
		return errors.New("only a quadratic or non-quadratic loss can be scattered")
	}
	return cmp.Or(l.Base.(validator).validate(decision, outcome-1), checkVector("the center of the scatter", l.Center, decision))
}

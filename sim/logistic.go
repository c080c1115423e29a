package sim

import (
	"cmp"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Logistic is the loss ln(1 + exp⟨a, x⟩) − b⟨a, x⟩ + Ridge·|x|²/2. An outcome
// holds the features a, followed by the label b, which is 0 or 1.
type Logistic struct {
	Ridge float64
	// FreeIntercept leaves the last coordinate out of the ridge. The loss is
	// then not strongly convex.
	FreeIntercept bool
}

// penalized returns how many of dim coordinates the ridge covers.
func (l Logistic) penalized(dim int) int {
	if l.FreeIntercept {
		return dim - 1
	}
	return dim
}

func (l Logistic) ridgeValue(x []float64) float64 {
	x = x[:l.penalized(len(x))]
	return float64(l.Ridge * dense.Dot(x, x) / 2)
}

func (l Logistic) ridgeBregman(x, base []float64) float64 {
	n := l.penalized(len(x))
	return float64(l.Ridge * distance2(x[:n], base[:n]) / 2)
}

func (l Logistic) addRidgeGradient(g, x []float64) {
	n := l.penalized(len(x))
	vec.AddScaled(g[:n], g[:n], l.Ridge, x[:n])
}

func (l Logistic) addRidgeHessian(h dense.Matrix) {
	for i := range l.penalized(h.Rows) {
		h.Row(i)[i] += l.Ridge
	}
}

// Value implements [Loss].
func (l Logistic) Value(x, z []float64) float64 {
	return vec.SoftplusOf((1-2*z[len(x)])*dense.Dot(x, z)) + l.ridgeValue(x)
}

// Gradient implements [Loss].
func (l Logistic) Gradient(g, x, z []float64) {
	vec.Scale(g, vec.SigmoidOf(dense.Dot(x, z))-z[len(x)], z[:len(x)])
	l.addRidgeGradient(g, x)
}

// Gradients implements [BlockLoss].
func (l Logistic) Gradients(width int) func(g, x, z []float64) {
	residuals := make([]float64, width)
	return func(g, x, z []float64) {
		features := z[:len(x)]
		logisticResiduals(residuals, x, z)
		vec.CombineColumns(g, residuals, features, l.Ridge, x)
		if l.FreeIntercept {
			last := len(x) - width
			vec.Mul(g[last:], residuals, features[last:])
		}
	}
}

// logisticResiduals sets dst to each replica's prediction less its label.
func logisticResiduals(dst, x, z []float64) {
	vec.ColumnDots(dst, x, z[:len(x)])
	vec.Sigmoid(dst, dst)
	vec.Sub(dst, dst, z[len(x):])
}

// Hessian implements [CurvedLoss].
func (l Logistic) Hessian(h, x, z []float64) {
	m, margin := dense.Matrix{Rows: len(x), Cols: len(x), Data: h}, dense.Dot(x, z)
	clear(h)
	m.AddOuter(vec.SigmoidOf(margin)*vec.SigmoidOf(-margin), z[:len(x)])
	l.addRidgeHessian(m)
}

func (l Logistic) bregman(x, base, z []float64) float64 {
	return softplusBregman(dense.Dot(base, z), dotDifference(z[:len(x)], x, base)) + l.ridgeBregman(x, base)
}

func (l Logistic) validate(decision, outcome int) error {
	return cmp.Or(
		checkNonnegative("the logistic loss's ridge", l.Ridge),
		checkLength("an outcome of the logistic loss (features, then label)", outcome, decision+1),
	)
}

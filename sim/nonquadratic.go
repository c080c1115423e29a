package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/polyline"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// NonQuadratic is the loss
//
//	α|x − z/α|²/2 + (L − α) Σᵢ ψ(k(Qx − o)ᵢ)/k² + Offset,
//
// where ψ is ln cosh or Huber's function. For orthogonal Q its curvature falls
// from L, where Qx = o, to α far from there. With Knots, ψ is instead piecewise
// quadratic, and least at 0.
type NonQuadratic struct {
	Alpha, L  float64
	Sharpness float64     // k > 0
	Rotation  [][]float64 // Q
	Center    []float64   // o; nil is zero
	Huber     bool        // ψ(u) is u²/2 for |u| ≤ 1 and |u| − 1/2 beyond
	Offset    float64     // only [Clipped] notices it

	// ψ″ is Curvatures[j], in [0, 1], between Knots[j−1] and Knots[j], which ascend.
	Knots, Curvatures []float64
}

// pieces returns ψ′, if there are knots.
func (l NonQuadratic) pieces() polyline.Function {
	return polyline.Function{Knots: l.Knots, Slopes: l.Curvatures}
}

// argument returns k(Qx − o)ᵢ.
func (l NonQuadratic) argument(i int, x []float64) float64 {
	return float64(l.Sharpness * (dense.Dot(l.Rotation[i], x) - entry(l.Center, i)))
}

// slope returns ψ′(u).
func (l NonQuadratic) slope(u float64) float64 {
	if len(l.Knots) > 0 {
		return l.pieces().At(u)
	}
	if l.Huber {
		return min(max(u, -1), 1)
	}
	return vec.TanhOf(u)
}

// bend returns ψ(u+h) − ψ(u) − hψ′(u), times (L − α)/k².
func (l NonQuadratic) bend(u, h float64) float64 {
	weight := (l.L - l.Alpha) / square(l.Sharpness)
	switch to := u + h; {
	case len(l.Knots) > 0:
		return float64(weight * l.pieces().Bregman(u, h))
	case !l.Huber: // ln cosh u = softplus(2u) − u − ln 2
		return float64(weight * softplusBregman(2*u, 2*h))
	case max(math.Abs(u), math.Abs(to)) <= 1:
		return float64(weight * square(h) / 2)
	default:
		rise := l.slope(to) - l.slope(u)
		return float64(weight * rise * (float64(rise/2) + (to - l.slope(to))))
	}
}

// Value implements [Loss].
func (l NonQuadratic) Value(x, z []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum += square(float64(l.Alpha*v)-z[i])/(2*l.Alpha) + l.bend(0, l.argument(i, x))
	}
	return sum + l.Offset
}

// Gradient implements [Loss].
func (l NonQuadratic) Gradient(g, x, z []float64) {
	for i, v := range x {
		g[i] = float64(l.Alpha*v) - z[i]
	}
	for i, q := range l.Rotation {
		vec.AddScaled(g, g, (l.L-l.Alpha)/l.Sharpness*l.slope(l.argument(i, x)), q)
	}
}

// Gradients implements [BlockLoss].
func (l NonQuadratic) Gradients(width int) func(g, x, z []float64) {
	q := dense.FromRows(l.Rotation)
	shift := make([]float64, q.Rows)
	for i := range shift {
		shift[i] = -l.Sharpness * entry(l.Center, i)
	}
	forward := vec.NewAffine(q.Rows, q.Scaled(l.Sharpness).Data, shift)
	back := vec.NewAffine(q.Rows, q.Transposed().Scaled((l.L-l.Alpha)/l.Sharpness).Data, nil)
	u, scratch := make([]float64, q.Rows*width), make([]float64, 2*q.Rows*width*min(len(l.Knots), 1))
	return func(g, x, z []float64) {
		forward.Apply(u, x)
		switch {
		case len(l.Knots) > 0:
			l.pieces().Apply(u, scratch)
		case l.Huber:
			vec.Clip(u, u, -1, 1)
		default:
			vec.Tanh(u, u)
		}
		vec.Combine(g, l.Alpha, x, -1, z)
		back.Add(g, g, u)
	}
}

// Hessian implements [CurvedLoss].
func (l NonQuadratic) Hessian(h, x, _ []float64) {
	m := dense.Matrix{Rows: len(x), Cols: len(x), Data: h}
	clear(h)
	m.AddDiagonal(l.Alpha)
	for i, q := range l.Rotation {
		slope := l.slope(l.argument(i, x))
		curvature := 1 - square(slope)
		if len(l.Knots) > 0 {
			curvature = l.pieces().Slope(l.argument(i, x))
		} else if l.Huber {
			curvature = math.Ceil(curvature)
		}
		m.AddOuter((l.L-l.Alpha)*curvature, q)
	}
}

func (l NonQuadratic) bregman(x, base, _ []float64) float64 {
	sum := 0.0
	for i, q := range l.Rotation {
		sum += float64(l.Alpha*square(x[i]-base[i])/2) +
			l.bend(l.argument(i, base), float64(l.Sharpness*dotDifference(q, x, base)))
	}
	return sum
}

func (l NonQuadratic) noiseCost(covariance [][]float64) float64 {
	return dense.FromRows(covariance).Trace() / (2 * l.Alpha)
}

func (l NonQuadratic) validate(decision, outcome int) error {
	return cmp.Or(
		theory.Require(0 < l.Alpha && l.Alpha <= l.L && numeric.Finite(l.L), "0 < alpha <= L",
			theory.Is("alpha", l.Alpha), theory.Is("L", l.L)),
		checkPositive("the loss's sharpness", l.Sharpness),
		checkMatrix("the loss's rotation", l.Rotation, decision, decision),
		checkOptional("the loss's center", l.Center, decision),
		checkLength("an outcome of the non-quadratic loss", outcome, decision),
		checkFinite("the loss's offset", l.Offset),
		l.validatePieces(),
	)
}

func (l NonQuadratic) validatePieces() error {
	if len(l.Knots)+len(l.Curvatures) == 0 {
		return nil
	}
	if err := checkVector("the loss's curvatures", l.Curvatures, max(len(l.Knots), 1)+1); err != nil {
		return err
	}
	ordered := len(l.Knots) > 0 && slices.IsSorted(l.Knots) && numeric.AllFinite(l.Knots...)
	return theory.Require(ordered && slices.Min(l.Curvatures) >= 0 && slices.Max(l.Curvatures) <= 1, "knots that ascend, and curvatures in [0, 1]")
}

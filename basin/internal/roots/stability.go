package roots

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

// Stability is what has been proved about the starts near an equilibrium.
type Stability string

// The verdicts.
const (
	Attracting   Stability = "attracting"
	Unstable     Stability = "unstable"
	Undetermined Stability = "undetermined"
)

// stability judges the one equilibrium in a box, and estimates its growth rate.
//
// Suppose that P(J − σI) is negative definite for some σ ≥ 0 and all Jacobians
// J nearby. Then uᵀPu falls along the flow: to zero if σ = 0 and P is positive
// definite, and without return once it is negative.
func stability(field *enclose.Field, box, domain interval.Box) (Stability, float64) {
	jacobian := ScaledJacobian(field, box, domain)
	if jacobian == nil {
		return Undetermined, math.NaN()
	}
	if len(box) == 1 { // isolating the root proved that the slope is not zero
		slope := jacobian[0][0]
		return [...]Stability{Attracting, Undetermined, Unstable}[slope.Sign()+1], slope.Mid()
	}
	parts := spectrum.RealParts(dense.Copy(jacobian.Mid()))
	growth, shift := slices.Max(parts), 0.0
	if growth > 0 {
		// A shift just under the largest real part keeps the equation solvable.
		below := slices.DeleteFunc(parts, func(v float64) bool { return v > 0.99*growth })
		shift = (3*growth + slices.Max(append(below, 0))) / 4.1
	}
	for i := range jacobian {
		jacobian[i][i] = jacobian[i][i].Sub(interval.Point(shift))
	}
	p := Lyapunov(jacobian.Mid())
	if p == nil || !interval.NewMatrix(len(box)).SetProduct(interval.Exactly(p), jacobian).NegativeDefinite() {
		return Undetermined, growth
	}
	var negated mat.Dense
	negated.Scale(-1, p)
	switch {
	case shift == 0 && interval.Exactly(&negated).NegativeDefinite():
		return Attracting, growth
	case hasNegativeDirection(p):
		return Unstable, growth
	}
	return Undetermined, growth
}

// ScaledJacobian encloses the Jacobian on a neighborhood of a box, in
// coordinates that make the domain a unit cube. It returns nil if there is no bound.
func ScaledJacobian(field *enclose.Field, box, domain interval.Box) interval.Matrix {
	around := make(interval.Box, len(box))
	for i, side := range box {
		around[i] = interval.Rounded(side.Lo).Hull(interval.Rounded(side.Hi))
	}
	if field.Over(around); !field.Linearize(box.Mid()) {
		return nil
	}
	scaled := interval.NewMatrix(len(box))
	for i, row := range field.Jacobian {
		for j, entry := range row {
			scaled[i][j] = entry.Mul(interval.Point(domain[j].Width()).Div(interval.Point(domain[i].Width())))
		}
	}
	if !scaled.Bounded() {
		return nil
	}
	return scaled
}

// Lyapunov returns an estimate of the P with PA + AᵀP = −I, or nil.
func Lyapunov(a *mat.Dense) *mat.SymDense {
	n, _ := a.Dims()
	system, right := mat.NewDense(n*n, n*n, nil), mat.NewVecDense(n*n, nil)
	for i := range n {
		right.SetVec(i*n+i, -1)
		for j := range n {
			row := system.RawRowView(i*n + j)
			for k := range n {
				row[i*n+k] += a.At(k, j)
				row[k*n+j] += a.At(k, i)
			}
		}
	}
	var p mat.Dense
	if err := p.Solve(system, right); errors.Is(err, mat.Condition(math.Inf(1))) {
		return nil
	}
	entries := p.RawMatrix().Data
	if !numeric.AllFinite(entries...) {
		return nil
	}
	return mat.NewSymDense(n, entries)
}

func hasNegativeDirection(p *mat.SymDense) bool {
	_, vectors, ok := spectrum.Symmetric(dense.Copy(p))
	if !ok {
		return false
	}
	v := interval.Points(vectors.Row(0))
	return v.Dot(interval.Exactly(p).Apply(make(interval.Box, len(v)), v)).Hi < 0
}

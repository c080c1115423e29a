package fit

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

// A confidenceSet holds the retraining matrices G whose every row obeys
//
//	(Gᵢ − centerᵢ) shape⁻¹ (Gᵢ − centerᵢ)ᵀ ≤ deviationsᵢ².
//
// It lies within center + DUW, |U| ≤ 1, for D = √m·diag(deviations) and WᵀW = shape.
type confidenceSet struct {
	center, shape dense.Matrix
	deviations    []float64
}

func (s confidenceSet) bounded() bool {
	return numeric.AllFinite(slices.Concat(s.center.Data, s.shape.Data, s.deviations)...)
}

// halfWidths bounds the error of each entry.
func (s confidenceSet) halfWidths() dense.Matrix {
	widths := dense.New(s.center.Rows, s.center.Cols)
	for j := range widths.Cols {
		for i, deviation := range s.deviations {
			widths.Row(i)[j] = deviation * math.Sqrt(s.shape.Row(j)[j])
		}
	}
	return widths
}

func (s confidenceSet) d() dense.Matrix {
	return dense.Copy(mat.NewDiagDense(len(s.deviations), s.deviations)).Scaled(math.Sqrt(float64(len(s.deviations))))
}

// norm bounds |JG| over the set. For any unit v it is at least |J·center·v| − |JD||Wv|.
func (s confidenceSet) norm(j dense.Matrix) (low, high float64) {
	product, gain := j.Times(s.center), spectrum.Norm(j.Times(s.d()))
	_, stretched, ok := spectrum.Symmetric(product.Transposed().Times(product))
	_, axes, alsoOK := spectrum.Symmetric(s.shape)
	if !s.bounded() || !ok || !alsoOK {
		return 0, math.Inf(1)
	}
	image := make([]float64, product.Rows)
	for _, v := range append(axes.ToRows(), stretched.Row(stretched.Rows-1)) {
		s.shape.Apply(image, v)
		slack := gain * math.Sqrt(max(dense.Dot(image, v), 0))
		product.Apply(image, v)
		low = max(low, floats.Norm(image, 2)-slack)
	}
	return low, spectrum.Norm(product) + gain*math.Sqrt(spectrum.Norm(s.shape))
}

// radius bounds the spectral radius over the set. No member has an eigenvalue on
// a clear circle, so all have as many outside it as the center has.
func (s confidenceSet) radius() (low, high float64) {
	const halvings, tries = 50, 64
	// In these coordinates D = I, so the decisions' units no longer matter.
	d, g := s.d(), s.center.Clone()
	for i, row := range g.ToRows() {
		floats.Mul(row, s.deviations)
		floats.Scale(1/s.deviations[i], row)
	}
	ball := newBall(g, d.Times(s.shape).Times(d))
	top, beyond := spectrum.Radius(g), spectrum.Norm(g)+1.001*ball.size
	if !s.bounded() || !numeric.AllFinite(top, beyond) {
		return 0, math.Inf(1)
	}
	high, _ = numeric.Bisect(beyond, top, halvings, ball.clear)

	circles := []float64{min(top, 1)}
	for j := 1; j < tries; j++ {
		circles = append(circles, top*float64(j)/tries)
	}
	slices.Sort(circles)
	blocked := top
	for _, r := range slices.Backward(circles) {
		if r < top && r > 0 && ball.clear(r) {
			low, _ = numeric.Bisect(r, blocked, halvings, ball.clear)
			break
		}
		blocked = r
	}
	return low, high
}

// A ball holds the matrices g + UW with |U| ≤ 1.
type ball struct {
	g, wtw dense.Matrix
	size   float64 // |W|
}

func newBall(g, wtw dense.Matrix) ball { return ball{g, wtw, math.Sqrt(spectrum.Norm(wtw))} }

// clear reports whether the gain |W(xI − g)⁻¹| is below 1 all round the circle
// |x| = r. It is if it is so at x = r and nowhere equals 1, and it equals 1 at
// r·λ exactly where the symplectic pencil M − λN has an eigenvalue λ of modulus 1:
//
//	M = [g/r, |W|/r; 0, I],  N = [I, 0; WᵀW/(r|W|), gᵀ/r].
func (b ball) clear(r float64) bool {
	n := b.g.Rows
	shifted := b.g.Scaled(-1)
	shifted.AddDiagonal(r)
	resolvent, ok := shifted.Inverse()
	if !ok || !(spectrum.Norm(resolvent.Transposed().Times(b.wtw).Times(resolvent)) < 1-1e-10) {
		return false
	}
	left, right, identity := dense.New(2*n, 2*n), dense.New(2*n, 2*n), dense.Scalar(n, 1)
	left.AddBlock(0, 0, 1/r, b.g)
	left.AddBlock(0, n, b.size/r, identity)
	left.AddBlock(n, n, 1, identity)
	right.AddBlock(0, 0, 1, identity)
	right.AddBlock(n, 0, 1/(r*b.size), b.wtw)
	right.AddBlock(n, n, 1/r, b.g.Transposed())

	// Cayley's transform (M − N)⁻¹(M + N) has the eigenvalues (λ + 1)/(λ − 1).
	transform := left.Clone()
	transform.AddBlock(0, 0, 1, right)
	left.AddBlock(0, 0, -1, right)
	var eigen mat.Eigen
	if !left.Solve(transform) || !numeric.AllFinite(transform.Data...) || !eigen.Factorize(view(transform), mat.EigenNone) {
		return false
	}
	return !slices.ContainsFunc(eigen.Values(nil), func(v complex128) bool {
		return math.Abs(cmplx.Abs(v+1)-cmplx.Abs(v-1)) <= 1e-6*cmplx.Abs(v-1)
	})
}

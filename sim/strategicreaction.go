package sim

import (
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Exact derivatives of a strategic risk in the deployed decision y. With
// S = diag(shift), the move u = Sy and the drop q = ⟨u, x⟩, a row a with the
// share w(⟨a, y⟩) has the margin ⟨a, x⟩ − wq. Below, r and c are the loss's first
// and second derivatives in that margin, and E is the mean over the rows.

// rowSums holds means over the rows: of a·aᵀ and of a, weighted as the caller
// chooses, and of cw² and rw.
type rowSums struct {
	outer         dense.Matrix
	first, second []float64
	cww, rw       float64
}

// sum calls weigh with each row's r, c, w and w′, for its weights in outer, first and second.
func (r *strategicRisk) sum(x, y []float64, weigh func(r, c, w, slope float64) (outer, first, second float64)) rowSums {
	dim := len(x)
	s, outer := rowSums{first: make([]float64, dim), second: make([]float64, dim)}, newGram(dim)
	scratch := dense.New(4, batchWidth)
	for b, shares := range r.batches(y) {
		width := len(shares)
		outers, firsts, seconds := scratch.Row(0)[:width], scratch.Row(1)[:width], scratch.Row(2)[:width]
		residuals, curvatures := r.residualsOf(scratch.Row(3), b, shares, x), r.curvaturesOf(b, shares, x)
		for k, w := range shares {
			outers[k], firsts[k], seconds[k] = weigh(residuals[k], curvatures[k], w, r.data.side*w*(1-w))
		}
		outer.add(b.features, outers)
		r.addWeighted(s.first, b, firsts)
		r.addWeighted(s.second, b, seconds)
		vec.Mul(curvatures, curvatures, shares)
		s.cww += vec.Dot(curvatures, shares) / r.count()
		s.rw += vec.Dot(residuals, shares) / r.count()
	}
	s.outer = outer.mean(r.count())
	vec.Scale(s.first, 1/r.count(), s.first)
	vec.Scale(s.second, 1/r.count(), s.second)
	return s
}

// drop returns q.
func (r *strategicRisk) drop(x, y []float64) float64 {
	r.deploy(y)
	return dense.Dot(r.move, x)
}

// sensitivity sets j to the derivative of the gradient in y, which is
//
//	−E[qcw′ aaᵀ] − E[cw(a − wu)](Sx)ᵀ + u E[(qcw − r)w′ a]ᵀ − E[rw] S.
func (r *strategicRisk) sensitivity(j, x, y []float64) {
	q := r.drop(x, y)
	s := r.sum(x, y, func(r, c, w, slope float64) (_, _, _ float64) {
		return -q * c * slope, c * w, (product(q*c, w) - r) * slope
	})
	shifted := make([]float64, len(x))
	vec.Mul(shifted, r.data.shift, x)
	for i, u := range r.move {
		entries := s.outer.Row(i)
		vec.AddScaled(entries, entries, product(s.cww, u)-s.first[i], shifted)
		vec.AddScaled(entries, entries, u, s.second)
		entries[i] -= product(s.rw, r.data.shift[i])
	}
	copy(j, s.outer.Data)
}

// strategicPerformative is f_x(x), as a loss that ignores its outcome. In it a
// margin has the gradient (1 − qw′)a − 2wu.
type strategicPerformative struct{ risk *strategicRisk }

func (p strategicPerformative) Value(x, _ []float64) float64 { return p.risk.Value(x, x) }

func (p strategicPerformative) Gradient(g, x, _ []float64) {
	r, total := p.risk, 0.0
	q := r.drop(x, x)
	clear(g)
	for b, shares := range r.batches(x) {
		residuals, weights := r.residualsOf(r.margins, b, shares, x), r.other[:len(shares)]
		total += vec.Dot(residuals, shares)
		vec.Linear(weights, 1, shares, -1)
		vec.Mul(weights, weights, shares)
		vec.Linear(weights, q*r.data.side, weights, 1)
		vec.Mul(weights, weights, residuals)
		r.addWeighted(g, b, weights)
	}
	vec.Combine(g, 1/r.count(), g, -2*total/r.count(), r.move)
	r.loss.addRidgeGradient(g, x)
}

// Hessian is E[(ck² − qrw″)aaᵀ] − vuᵀ − uvᵀ + 4E[cw²]uuᵀ − 2E[rw]S, with
// k = 1 − qw′ and v = 2E[(cwk + rw′)a].
func (p strategicPerformative) Hessian(h, x, _ []float64) {
	risk := p.risk
	q := risk.drop(x, x)
	s := risk.sum(x, x, func(r, c, w, slope float64) (_, _, _ float64) {
		k, bend := 1-product(q, slope), risk.data.side*slope*(1-product(2, w))
		return product(c*k, k) - product(q*r, bend), 2 * (product(c*w, k) + product(r, slope)), 0
	})
	for i, u := range risk.move {
		entries := s.outer.Row(i)
		vec.AddScaled(entries, entries, product(4*s.cww, u)-s.first[i], risk.move)
		vec.AddScaled(entries, entries, -u, s.first)
		entries[i] -= product(2*s.rw, risk.data.shift[i])
	}
	risk.loss.addRidgeHessian(s.outer)
	copy(h, s.outer.Data)
}

package sim

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A subproblem minimizes a quadratic model plus the regularizer,
//
//	⟨g, y − x⟩ + (y − x)ᵀH(y − x)/2 + r(y),
//
// over y, for a positive definite H. For a Penalty it is an active-set method,
// whose accuracy does not depend on the conditioning of H.
type subproblem struct {
	hessian, factor dense.Matrix // H, and its Cholesky factor
	penalty         Penalty      // without its ridge, which belongs in g and H
	other           Regularizer  // used instead of penalty unless nil
	// nearLast says that one problem is like the next, so that while H stays the
	// same, the last minimizer is a better guess than x.
	nearLast bool

	x, g, y []float64
	nu      float64 // the ball is replaced by ν|y − Center|²/2

	free []int
	step []float64
	face face
}

// A face holds the Cholesky factor of H + νI on some coordinates. Near a
// solution, one solve after another needs the same one.
type face struct {
	free   []int
	nu     float64
	factor dense.Matrix
	valid  bool // false once H changes
}

// update refactors if it must, and reports whether the factor exists.
func (f *face) update(hessian dense.Matrix, free []int, nu float64) bool {
	if f.valid && f.nu == nu && slices.Equal(f.free, free) {
		return true
	}
	n := len(free)
	f.free, f.nu = append(f.free[:0], free...), nu
	f.factor = dense.Matrix{Rows: n, Cols: n, Data: slices.Grow(f.factor.Data[:0], n*n)[:n*n]}
	for k, i := range free {
		from, to := hessian.Row(i), f.factor.Row(k)
		for l, j := range free[:k+1] {
			to[l] = from[j]
		}
	}
	f.factor.AddDiagonal(nu)
	f.valid = f.factor.Cholesky()
	return f.valid
}

// solve sets y to the minimizer and reports whether it found one.
func (s *subproblem) solve(y, x, g []float64) bool {
	s.x, s.g, s.y = x, g, y
	if s.other != nil {
		return s.accelerate()
	}
	r, solved := s.penalty, true
	if r.Linear() {
		copy(y, g)
		s.factor.SolveCholesky(y)
		vec.Sub(y, x, y)
		return true
	}
	guessed := x
	if s.nearLast && s.face.valid && numeric.AllFinite(y...) {
		guessed = y
	}
	for i, v := range guessed {
		y[i] = r.clip(i, v)
	}
	distance := func(nu float64) float64 {
		s.nu = nu
		solved = s.separable()
		sum := 0.0
		for i, v := range y {
			sum += square(v - entry(r.Center, i))
		}
		return math.Sqrt(sum)
	}
	// The last multiplier is a close guess, and near a solution the answer.
	guess := s.nu
	if guess > 0 && math.Abs(distance(guess)-r.Radius) <= ballTolerance*r.Radius && solved {
		return true
	}
	if outside := distance(0); r.Radius > 0 && outside > r.Radius {
		if !(guess > 0) {
			guess = s.hessian.Trace() / float64(len(x)) * ((outside - r.Radius) / r.Radius)
		}
		ballMultiplier(distance, outside, r.Radius, guess)
	}
	return solved
}

// slope returns the derivative of the smooth terms in coordinate i, at s.y.
func (s *subproblem) slope(i int) float64 {
	return s.g[i] + dotDifference(s.hessian.Row(i), s.y, s.x) + float64(s.nu*(s.y[i]-entry(s.penalty.Center, i)))
}

// piece returns the interval around v on which the l1 term and the box are
// linear in coordinate i, and their slope there. At a corner it is v alone.
func (s *subproblem) piece(i int, v float64) (lower, upper, slope float64) {
	r := &s.penalty
	lower, upper = r.bounds(i)
	switch origin := entry(r.Origin, i); {
	case v == lower || v == upper || r.L1 > 0 && v == origin:
		return v, v, 0
	case r.L1 == 0:
		return lower, upper, 0
	case v > origin:
		return max(lower, origin), upper, r.L1
	default:
		return lower, min(upper, origin), -r.L1
	}
}

// separable minimizes under the l1 term and the box, starting from s.y. It
// alternates between the minimum on the current face and a sweep of coordinate
// descent, which leaves that face unless the point is optimal.
func (s *subproblem) separable() bool {
	// Early sweeps find most of the face at a fraction of the cost of a solve.
	for range 20 {
		if s.sweep() == 0 {
			break
		}
	}
	// Where the slope just balances the l1 term, its rounding moves a coordinate
	// on and off the corner, however small the point is.
	scale := norm(s.x)
	for i, g := range s.g {
		scale += math.Abs(g) / (s.hessian.Row(i)[i] + s.nu)
	}
	for range 100 + 10*len(s.y) {
		for blocked := true; blocked; {
			blocked = s.descendFace()
		}
		if moved := s.sweep(); !(moved > 0x1p-50*(norm(s.y)+scale)) {
			return true
		}
	}
	return false
}

// sweep minimizes over each coordinate in turn. It returns the longest move
// that took a coordinate to another piece.
func (s *subproblem) sweep() (longest float64) {
	r := &s.penalty
	for i, v := range s.y {
		curvature, origin := s.hessian.Row(i)[i]+s.nu, entry(r.Origin, i)
		s.y[i] = r.clip(i, origin+vec.SoftThresholdOf(v-origin-s.slope(i)/curvature, r.L1/curvature))
		if lower, upper, _ := s.piece(i, v); !(lower < s.y[i] && s.y[i] < upper) {
			longest = max(longest, math.Abs(s.y[i]-v))
		}
	}
	return longest
}

// descendFace takes a Newton step in the coordinates that are not at a corner,
// and reports whether it had to stop at a new corner.
func (s *subproblem) descendFace() (blocked bool) {
	s.free, s.step = s.free[:0], s.step[:0]
	for i, v := range s.y {
		if lower, upper, slope := s.piece(i, v); lower < upper {
			s.free, s.step = append(s.free, i), append(s.step, -(s.slope(i)+slope))
		}
	}
	if !s.face.update(s.hessian, s.free, s.nu) {
		return false // singular to rounding, so the sweeps must do the work
	}
	s.face.factor.SolveCholesky(s.step)

	length, blocker, corner := 1.0, -1, 0.0
	for k, i := range s.free {
		lower, upper, _ := s.piece(i, s.y[i])
		if s.step[k] < 0 {
			upper = lower
		}
		if room := math.Abs((upper - s.y[i]) / s.step[k]); room < length {
			length, blocker, corner = room, i, upper
		}
	}
	for k, i := range s.free {
		lower, upper, _ := s.piece(i, s.y[i])
		s.y[i] = min(max(s.y[i]+float64(length*s.step[k]), lower), upper)
	}
	if blocker >= 0 {
		s.y[blocker] = corner
	}
	return blocker >= 0
}

// accelerate minimizes under any regularizer, by accelerated proximal gradient
// steps that restart when they turn uphill.
func (s *subproblem) accelerate() bool {
	n, lipschitz := len(s.x), 0.0
	ahead, next := make([]float64, n), make([]float64, n)
	for i := range n {
		vec.Abs(next, s.hessian.Row(i))
		lipschitz = max(lipschitz, vec.Sum(next))
	}
	copy(s.y, s.x)
	copy(ahead, s.x)
	scale, run := norm(s.x)+norm(s.g)/lipschitz, 0.0
	for range 200_000 {
		for i := range next {
			next[i] = ahead[i] - (s.g[i]+dotDifference(s.hessian.Row(i), ahead, s.x))/lipschitz
		}
		s.other.Prox(next, 1/lipschitz)
		vec.Sub(ahead, ahead, next)
		residual := norm(ahead)
		if run++; dotDifference(ahead, next, s.y) > 0 {
			run = 0
		}
		vec.Sub(ahead, next, s.y)
		vec.AddScaled(ahead, next, run/(run+3), ahead)
		copy(s.y, next)
		if !(residual > 0x1p-50*(scale+norm(next))) {
			return true
		}
	}
	return false
}

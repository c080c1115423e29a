package audit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// How far, relative to the iterates' size, one step of a correct program may be
// from loopcheck's.
const (
	doubleArithmetic = 1e-12
	singleArithmetic = 5e-7
	solverAccuracy   = 1e-6 // for methods that minimize in each step
)

// An allowance says how far a correct program's step may be from the exact one.
// Unlike the rounding of a log, such errors are inherited by later steps.
type allowance struct {
	absolute, relative float64
	coarsest           float64 // the largest share of a move that it may hide in a check that holds
	narrow             bool    // the arithmetic may be as narrow as the stored iterates
	cause              string  // in words, if it is more than float64 arithmetic
}

// allowances returns the least that a program may need, and the most that the
// trace and the method give reason for.
func (a *auditor) allowances() (strict, lenient allowance) {
	strict = allowance{absolute: a.tolerance, relative: doubleArithmetic, coarsest: 0.1}
	lenient = strict
	if a.single || a.traits.Solves { // these are only possible, so they may excuse less
		lenient.relative, lenient.coarsest, lenient.cause = singleArithmetic, 0.02, "float32 arithmetic"
	}
	if a.traits.Solves {
		lenient.relative, lenient.cause = solverAccuracy, "a solver that is off by 1e-06 of the iterates' size"
	}
	if a.narrow.Name != "" {
		lenient.narrow, lenient.coarsest, lenient.cause = true, strict.coarsest, a.narrow.Name+" arithmetic"
	}
	return strict, lenient
}

// computing bounds how far iterate t may be from what an exact step from the
// program's own last state would give.
func (a *auditor) computing(r *run, t int) float64 {
	x, before := a.at(r, t), a.at(r, max(t-1, 0))
	size := a.scale + norm(x)
	doubt := a.allowed.absolute + a.allowed.relative*max(size, norm(a.at(r, 0)), norm(before))
	if a.allowed.narrow {
		doubt += a.narrow.Spacing(max(size, norm(before)))
	}
	if r.sizes != nil && t > 0 {
		// With momentum, the gradient's part of a step may be as long as two moves.
		moves := distance(x, before) + distance(before, a.at(r, max(t-2, 0)))
		eta := r.sizes[t-1]
		doubt += 2 * moves * min(a.sizeRounding(eta)/eta, 1)
	}
	return doubt
}

// doubt bounds the whole error in iterate t.
func (a *auditor) doubt(r *run, t int) float64 { return r.rounding[t] + a.computing(r, t) }

// squaresSafely reports whether a sum of squares kept its digits. Only if not is
// the slow, scaled sum needed.
func squaresSafely(sum float64) bool { return 1e-280 < sum && sum < 1e280 }

func norm(x []float64) float64 {
	if sum := dense.Dot(x, x); squaresSafely(sum) {
		return math.Sqrt(sum)
	}
	return floats.Norm(x, 2)
}

func distance(a, b []float64) float64 {
	if sum := vec.SquaredDistance(a, b); squaresSafely(sum) {
		return math.Sqrt(sum)
	}
	return floats.Distance(a, b, 2)
}

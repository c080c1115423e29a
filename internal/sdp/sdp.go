// Package sdp solves semidefinite programs whose rows are short sums of inner
// products.
//
// The primal problem is over positive semidefinite matrices X and scalars x ≥ 0:
//
//	maximize    ⟨C, X⟩ + c·x
//	subject to  ⟨Aᵢ, X⟩ + aᵢ·x + bᵢ ≥ 0, or = 0, for each row i.
//
// Its dual has one multiplier for each row, not negative unless the row is an
// equality:
//
//	minimize    Σ yᵢbᵢ
//	subject to  C + Σ yᵢAᵢ ⪯ 0  and  c + Σ yᵢaᵢ ≤ 0.
//
// The method is the infeasible primal-dual interior-point method with the HKM
// direction and Mehrotra's corrector. It works in floating point, so what it
// returns is a proposal, for the caller to check.
package sdp

import (
	"cmp"
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// A Term is uᵀXv, where X is the matrix of one block.
type Term struct {
	Block int
	U, V  []float64
}

// An Entry is a multiple of one scalar.
type Entry struct {
	Index  int
	Weight float64
}

// A Form is an affine function of the unknowns.
type Form struct {
	Terms    []Term
	Scalars  []Entry
	Constant float64
}

// A Row requires a form to be at least 0.
type Row struct {
	Form
	// Equality requires it to be 0.
	Equality bool
	// Deferred leaves an inequality out until a solution violates it. An
	// iteration costs the cube of the number of rows that are in.
	Deferred bool
}

// A Problem is a semidefinite program. It should be scaled so that the unknowns
// and the optimum are not far from 1. The rows may have any scale.
type Problem struct {
	Blocks    []int // the order of each matrix
	Scalars   int
	Objective Form // its constant is ignored
	Rows      []Row
}

// Options steer [Solve].
type Options struct {
	// Tolerance is the relative gap, and the residual, at which to stop.
	Tolerance float64
	// Margin is added to the objective's weight on every diagonal entry and
	// scalar, so that the multipliers meet the dual constraints with room to spare.
	Margin float64
	// Enough, if set, ends the solve at the first iterate that it accepts.
	Enough func(Iterate) bool
}

// An Iterate is the dual side of one iteration, and how good it is.
type Iterate struct {
	Multipliers []float64
	// Primal and Dual are the two objectives. They bound the optimum from below
	// and above once the residual of that side is 0.
	Primal, Dual                 float64
	PrimalResidual, DualResidual float64
	// Error is the largest of the residuals and the relative gap.
	Error float64
}

// A Solution is the best iterate that was reached, whether or not it is good.
type Solution struct {
	Iterate
	Matrices []dense.Matrix
	Scalars  []float64
	// Earlier lists the iterates before it, latest first. They are further from
	// the optimum, and deeper inside the constraints.
	Earlier []Iterate
}

// MaxRows is the most rows that the working set grows to.
const MaxRows = 2500

// Solve solves p over a working set of rows, which grows until no deferred row
// is violated. It fails only if the context ends.
func Solve(ctx context.Context, p *Problem, options Options) (Solution, error) {
	var working, deferred []int
	for i, row := range p.Rows {
		if row.Deferred {
			deferred = append(deferred, i)
		} else {
			working = append(working, i)
		}
	}
	order := 0
	for _, n := range p.Blocks {
		order += n
	}
	waiting := newOperator(p, deferred)
	for {
		// A round that is bound to be repeated is not worth finishing.
		var violated []int
		outdated := func(s *state, gap float64) bool {
			if len(working) < MaxRows {
				violated = waiting.violated(s.x, max(10*gap, options.Tolerance))
			}
			return len(violated) > 0
		}
		solution, err := newState(p, working, options.Margin).run(ctx, options, outdated)
		if err != nil || len(violated) == 0 {
			return solution, err
		}
		for _, i := range violated[:min(len(violated), 2*order, MaxRows-len(working))] {
			working = append(working, deferred[i])
			waiting.constants[i] = inactive
		}
	}
}

// inactive is a constant with which no row is violated.
const inactive = 1e300

// violated returns the rows that fall short by more than the tolerance, worst first.
func (o *operator) violated(x point, tolerance float64) []int {
	values := slices.Clone(o.constants)
	o.apply(values, x)
	var rows []int
	for i, v := range values {
		if v < -tolerance {
			rows = append(rows, i)
		}
	}
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return rows
}

package sdp

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

const (
	maxIterations = 80
	// patience is how many iterations may pass near the end without progress.
	patience = 3
	// smallestValue is the optimum below which the gap is judged absolutely.
	smallestValue = 1e-6
	// nearEnd is the error from which directions are refined and deferred rows checked.
	nearEnd = 1e-4
)

// A state is the interior-point method on one working set. Each inequality has
// a slack among the scalars, so that every row is an equation.
type state struct {
	problem *Problem
	rows    []int
	*operator
	order float64 // of all matrices and scalars together

	cost   point // minus the objective
	x, z   point
	y      []float64
	dx, dz point
	dy     []float64

	primalResidual []float64
	dualResidual   point
	inverse        point // of z
	target         point // what the direction aims to make of x·z
	work, product  point
	normal, factor dense.Matrix
	correction     []float64
}

func newState(p *Problem, rows []int, margin float64) *state {
	m := len(rows)
	s := &state{
		problem: p, rows: rows, operator: newOperator(p, rows),
		y: make([]float64, m), dy: make([]float64, m), primalResidual: make([]float64, m), correction: make([]float64, m),
		normal: dense.New(m, m), factor: dense.New(m, m),
	}
	for i, r := range rows {
		if !p.Rows[r].Equality {
			s.columns = append(s.columns, []Entry{{i, -1}})
		}
	}
	for _, q := range []*point{&s.cost, &s.x, &s.z, &s.dx, &s.dz, &s.dualResidual, &s.inverse, &s.target, &s.work, &s.product} {
		*q = newPoint(p.Blocks, len(s.columns))
	}
	s.cost.addIdentity(-margin)
	clear(s.cost.scalars[p.Scalars:])
	for _, term := range p.Objective.Terms {
		for i := range term.U {
			row := s.cost.matrices[term.Block].Row(i)
			vec.AddScaled(row, row, -term.U[i]/2, term.V)
			vec.AddScaled(row, row, -term.V[i]/2, term.U)
		}
	}
	for _, e := range p.Objective.Scalars {
		s.cost.scalars[e.Index] -= e.Weight
	}
	s.x.addIdentity(max(1, largest(s.constants)))
	s.z.addIdentity(1)
	s.order = vec.Sum(s.z.all)
	return s
}

// run iterates until the tolerance is met, progress stops, or outdated says
// that the working set lacks a row.
func (s *state) run(ctx context.Context, options Options, outdated func(s *state, gap float64) bool) (Solution, error) {
	var path []Iterate
	best, bestX := 0, newPoint(s.problem.Blocks, len(s.columns))
	checkAt := nearEnd
	for i := range maxIterations {
		if err := ctx.Err(); err != nil {
			return Solution{}, err
		}
		now := s.measure()
		path = append(path, now)
		enough := options.Enough != nil && options.Enough(now)
		if i == 0 || enough || now.Error < path[best].Error {
			best = i
			copy(bestX.all, s.x.all)
		}
		if enough || now.Error < options.Tolerance || path[best].Error < 1e-5 && i > best+patience {
			break
		}
		if now.Error < checkAt {
			if checkAt = now.Error / 100; outdated(s, now.Error) {
				return Solution{}, nil
			}
		}
		if math.IsNaN(now.Error) || !s.step(now.Error < nearEnd) {
			break
		}
	}
	s.x = bestX
	outdated(s, path[best].Error/10)
	slices.Reverse(path[:best])
	return Solution{Iterate: path[best], Matrices: bestX.matrices, Scalars: bestX.scalars[:s.problem.Scalars], Earlier: path[:best]}, nil
}

// measure renews the residuals.
func (s *state) measure() Iterate {
	copy(s.primalResidual, s.constants)
	s.apply(s.primalResidual, s.x)
	s.subtractAdjoint(s.dualResidual, s.cost, s.y)
	vec.Sub(s.dualResidual.all, s.dualResidual.all, s.z.all)
	now := Iterate{
		Multipliers: make([]float64, len(s.problem.Rows)),
		Primal:      -vec.Dot(s.cost.all, s.x.all), Dual: vec.Dot(s.constants, s.y),
		PrimalResidual: largest(s.primalResidual), DualResidual: largest(s.dualResidual.all),
	}
	for i, r := range s.rows {
		now.Multipliers[r] = s.y[i] * s.scales[i]
	}
	gap := max(vec.Dot(s.x.all, s.z.all), math.Abs(now.Dual-now.Primal))
	now.Error = max(gap/max(math.Abs(now.Dual), smallestValue), now.PrimalResidual, now.DualResidual)
	return now
}

// step takes one predictor-corrector step, and reports whether it could.
func (s *state) step(refine bool) bool {
	if !s.inverse.setInverse(s.z, s.work) || !s.factorize() {
		return false
	}
	clear(s.target.all)
	s.direction(1)
	primal, dual := s.x.reach(s.dx, s.work, 1, 0.04), s.z.reach(s.dz, s.work, 1, 0.04)
	vec.AddScaled(s.work.all, s.x.all, primal, s.dx.all)
	vec.AddScaled(s.product.all, s.z.all, dual, s.dz.all)
	gap, shorter := vec.Dot(s.x.all, s.z.all), min(primal, dual)
	centering := min(1, math.Pow(max(0, vec.Dot(s.work.all, s.product.all)/gap), max(1, 3*shorter*shorter)))

	s.target.setProduct(s.dx, s.dz)
	vec.Scale(s.target.all, -1, s.target.all)
	s.target.addIdentity(centering * gap / s.order)
	if refine {
		s.direction(3)
	} else {
		s.direction(1)
	}
	share := 0.9 + 0.08*shorter // of the way to the boundary
	primal, dual = share*s.x.reach(s.dx, s.work, 1/share, 0.02), share*s.z.reach(s.dz, s.work, 1/share, 0.02)
	vec.AddScaled(s.x.all, s.x.all, primal, s.dx.all)
	vec.AddScaled(s.z.all, s.z.all, dual, s.dz.all)
	vec.AddScaled(s.y, s.y, dual, s.dy)
	return max(primal, dual) > 1e-8
}

// factorize factors the Schur complement, which near the end is singular to
// working precision unless its diagonal is raised a little.
func (s *state) factorize() bool {
	s.schur(s.normal, s.x, s.inverse)
	for _, raise := range []float64{1e-15, 1e-13, 1e-11, 1e-9} {
		copy(s.factor.Data, s.normal.Data)
		for i := range s.factor.Rows {
			s.factor.Row(i)[i] = s.normal.Row(i)[i]*(1+raise) + 1e-300
		}
		if s.factor.Cholesky() {
			return true
		}
	}
	return false
}

// direction solves the Newton equations. Each solve after the first removes
// what the last left of the primal residual, measured by the operator itself
// and not by the Schur complement, which has lost digits.
func (s *state) direction(solves int) {
	clear(s.dy)
	copy(s.dz.all, s.dualResidual.all)
	for i := 0; ; i++ {
		// dx = sym((target − x·dz)·z⁻¹) − x
		s.work.setProduct(s.x, s.dz)
		vec.Sub(s.work.all, s.target.all, s.work.all)
		s.product.setProduct(s.work, s.inverse)
		for b, m := range s.dx.matrices {
			symmetrize(m, s.product.matrices[b])
		}
		copy(s.dx.scalars, s.product.scalars)
		vec.Sub(s.dx.all, s.dx.all, s.x.all)
		if i == solves {
			return
		}
		copy(s.correction, s.primalResidual)
		s.apply(s.correction, s.dx)
		if i > 0 && largest(s.correction) < 1e-13 {
			return
		}
		s.factor.SolveCholesky(s.correction)
		vec.Sub(s.dy, s.dy, s.correction)
		s.subtractAdjoint(s.dz, s.dualResidual, s.dy)
	}
}

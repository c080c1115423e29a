package prove

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/sdp"
)

// A posed horizon is ready for the solver.
type posed struct {
	certificate.Horizon
	search  *certificate.Search
	block   *scaled
	problem *sdp.Problem
	unit    float64 // of the solver's objective
}

func pose(m *certificate.Model, h certificate.Horizon) (*posed, error) {
	search, err := m.Search(h)
	if err != nil {
		return nil, err
	}
	return poseSearch(m, h, search)
}

func poseSearch(m *certificate.Model, h certificate.Horizon, search *certificate.Search) (*posed, error) {
	plane, err := newPlane(m, h.Steps())
	if err != nil {
		return nil, err
	}
	p := &posed{Horizon: h, search: search, problem: &sdp.Problem{}}
	p.block = addProgram(p.problem, &search.Program, plane.sizes(h.Steps(), h.Given))
	p.block.add(&p.problem.Objective, 1, search.Objective)
	p.unit = normalize(&p.problem.Objective)
	return p, nil
}

// sizes estimates the unknowns of a run that uses up its limits.
func (p *plane) sizes(steps int, limits []certificate.Limit) sizes {
	most := map[certificate.Quantity]float64{}
	for _, limit := range limits {
		allowed := float(limit.AtMost)
		for _, m := range limit.Sum {
			if m.Weight.Sign() < 0 {
				allowed -= float(m.Weight) * most[m.Quantity]
			}
		}
		for _, m := range limit.Sum {
			q, size := m.Quantity, allowed/float(m.Weight)
			switch curvature := max(sqrt((p.alpha+p.ridge)*(p.l+p.ridge)), p.l/100); q {
			case certificate.Gap:
				q, size = certificate.Dist2, 2*size/curvature
			case certificate.Grad2:
				q, size = certificate.Dist2, size/(curvature*curvature)
			}
			if before, seen := most[q]; m.Weight.Sign() > 0 && (!seen || size < before) {
				most[q] = size
			}
		}
	}
	s := sizes{p.lengths(steps, most[certificate.Dist2], most[certificate.Variance]), most[certificate.Variance], most[certificate.Unit]}
	if s.variance == 0 {
		s.variance = p.l * p.l * s.points[0] * s.points[0]
	}
	if s.unit == 0 {
		s.unit = 1
	}
	return s
}

// A bound is a certified answer to a horizon.
type bound struct {
	*posed
	upper    *big.Rat // nil if none was certified
	weights  []*big.Rat
	solution sdp.Solution
}

func (b bound) proof() certificate.HorizonProof {
	return certificate.HorizonProof{Horizon: b.Horizon, Multipliers: b.block.named(b.weights)}
}

// accept takes the weights if they prove a better bound.
func (b *bound) accept(weights []*big.Rat) bool {
	upper, err := b.search.BoundBy(b.search.Objective, weights)
	if err != nil || b.upper != nil && upper.Cmp(b.upper) >= 0 {
		return false
	}
	b.upper, b.weights = upper, weights
	return true
}

// upperBound solves a horizon at its level, and checks the answer exactly.
func upperBound(ctx context.Context, m *certificate.Model, h certificate.Horizon) (bound, error) {
	p, err := pose(m, h)
	if err != nil {
		return bound{}, err
	}
	return p.solve(ctx)
}

func (p *posed) solve(ctx context.Context) (b bound, err error) {
	b.posed = p
	b.solution, _, err = certify(ctx, p.problem, func(y []float64) bool { return b.accept(p.block.weights(y, p.unit)) })
	if err == nil && (b.upper == nil || math.Abs(b.solution.Dual) < 1e-11) {
		// Where no limit holds an unknown that does not matter, its rows must have no weight at all.
		y := slices.Clone(b.solution.Multipliers)
		for i, row := range p.problem.Rows {
			if math.Abs(y[i])*row.Length() < 1e-7 {
				y[i] = 0
			}
		}
		b.accept(p.block.weights(y, p.unit*(1+allowance)))
	}
	return b, err
}

// maxGridDeployments is the most deployments for which the grid is tried. Its
// matrix grows with their square.
const maxGridDeployments = 8

// firstLevel returns the cheapest level that covers the class. At κ = 1 the grid
// is no larger than the star, and exact.
func firstLevel(m *certificate.Model) certificate.Level {
	if m.Spread.Sign() == 0 {
		return certificate.Grid
	}
	return certificate.Star
}

// refined returns the better of b and the grid's bound, if that is small enough to try.
func (b bound) refined(ctx context.Context, m *certificate.Model) (bound, error) {
	if b.Level == certificate.Grid || m.GammaBeta.Sign() == 0 || len(b.search.Shift) > maxGridDeployments+1 {
		return b, nil
	}
	h := b.Horizon
	h.Level = certificate.Grid
	grid, err := upperBound(ctx, m, h)
	switch {
	case errors.Is(err, certificate.ErrTooLarge):
		return b, nil
	case err == nil && grid.upper != nil && (b.upper == nil || grid.upper.Cmp(b.upper) < 0):
		return grid, nil
	}
	return b, err
}

// withoutNoise returns the horizon for runs that have none.
func withoutNoise(h certificate.Horizon) certificate.Horizon {
	isVariance := func(m certificate.Measure) bool { return m.Quantity == certificate.Variance }
	h.Given = slices.DeleteFunc(slices.Clone(h.Given), func(l certificate.Limit) bool { return slices.ContainsFunc(l.Sum, isVariance) })
	return h
}

func atMost(q certificate.Quantity, limit *big.Rat) certificate.Limit {
	return certificate.Limit{Sum: []certificate.Measure{{Weight: one, Quantity: q}}, AtMost: limit}
}

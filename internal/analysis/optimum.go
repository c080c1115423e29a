package analysis

import (
	"context"
	"errors"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

// An Optimum is the decision of least performative risk: the best one to deploy,
// given that the data will react to it.
type Optimum struct {
	X    []float64    `json:"x"`
	Risk number.Float `json:"risk"` // with the regularizer
	// Basis is Exact if the performative risk is convex. Otherwise X is the best
	// local minimizer that was found.
	Basis Basis `json:"basis"`
}

// excess returns how much more a risk is, or 0 if rounding could explain that.
func (o *Optimum) excess(risk number.Float) number.Float {
	if excess := risk - o.Risk; excess > number.Float(1e-13*max(risk, -risk))+1e-20 {
		return excess
	}
	return 0
}

func (s *subject) totalRisk(x []float64) float64 { return s.risk.Value(x, x) + s.penalty.Value(x) }

// optimum descends from every promising point, and returns nil if it finds no minimizer.
func (s *subject) optimum(ctx context.Context, found survey) (*Optimum, error) {
	var starts [][]float64
	for _, m := range found.minimizers {
		starts = append(starts, m.X)
	}
	for _, e := range found.equilibria {
		starts = append(starts, e.X)
	}
	domain := basin.Box(s.Domain())
	if domain != nil && len(found.minimizers) == 0 {
		starts = append(starts, random.Spread(domain, 16)...)
	}
	basis, curvesDown := Estimate, false
	switch shape := s.RiskShape(); {
	case shape == problem.Unbounded:
		return nil, nil
	case shape == problem.Convex && !s.Estimated:
		basis = Exact
	case shape == problem.Unknown && domain == nil:
		downhill := s.downhillStarts()
		starts, curvesDown = append(downhill, starts...), downhill != nil
	}

	var best *Optimum
	for _, start := range append(starts[:min(len(starts), 64)], s.start) {
		x, err := s.Optimum(ctx, start)
		if curvesDown && (errors.Is(err, sim.ErrNoConvergence) || norm(x) > sim.DivergenceLimit) {
			return nil, nil // it falls for ever along an open side of the box
		}
		if errors.Is(err, sim.ErrNoConvergence) {
			x, err = start, nil
			if basis == Exact || len(found.minimizers) == 0 {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if s.check(x) != nil || domain.Contains(start) && !domain.Contains(x) && !s.unique() {
			continue
		}
		if risk := number.Float(s.totalRisk(x)); risk.Defined() && (best == nil || risk < best.Risk) {
			best = &Optimum{x, risk, basis}
		}
	}
	return best, nil
}

// downhillStarts returns points far out along the directions in which a quadratic
// performative risk curves down. Its equilibrium may be a maximum, which no descent leaves.
func (s *subject) downhillStarts() (starts [][]float64) {
	hessian, quadratic := s.RiskHessian()
	if !quadratic {
		return nil
	}
	reach := s.penalty.Reach(s.Dim())
	if !numeric.Finite(reach) {
		reach = 1e6 * max(norm(s.start), norm(s.equilibrium), 1)
	}
	curvatures, directions, _ := spectrum.Symmetric(dense.FromRows(hessian))
	for i := 0; i < min(len(curvatures), 16) && curvatures[i] < 0; i++ {
		for _, length := range []float64{2 * reach, -2 * reach} {
			x := make([]float64, s.Dim())
			vec.AddScaled(x, s.start, length, directions.Row(i))
			starts = append(starts, s.Project(x))
		}
	}
	return starts
}

package analysis

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// A subject is a problem with what all three analyses need to know of it.
type subject struct {
	*problem.Problem

	penalty     sim.Penalty
	isPenalty   bool // otherwise penalty is zero, and the regularizer something else
	risk        sim.Risk
	width       float64   // the least of the domain's sides, and of the regularizer's box or ball
	start       []float64 // the default one
	equilibrium []float64 // the default one; nil if none was found

	retrainer *procedure // the retraining that an analysis judges

	facts problem.Facts
	// constants are those of facts where it has them, and otherwise estimates.
	// Retraining on a large data set needs none, so they are computed on demand.
	constants func() theory.Constants
	// findOptimum searches once, on demand. It returns nil if it finds none.
	findOptimum func() (*Optimum, error)
}

var errOtherRegularizer = errors.New("analysis needs the regularizer to be a sim.Penalty: a ridge, an l1 term, a box or a ball")

func newSubject(ctx context.Context, p *problem.Problem) (*subject, error) {
	s := &subject{Problem: p}
	// A constructed problem brings its equilibrium and constants, so it can be run with any regularizer.
	if s.penalty, s.isPenalty = p.Penalty(); !s.isPenalty && p.Construction == nil {
		return nil, errOtherRegularizer
	}
	s.width = 2 * s.penalty.Reach(p.Dim())
	for _, side := range p.Domain() {
		s.width = min(s.width, side[1]-side[0])
	}
	var err error
	if s.risk, err = p.Population(); err != nil {
		return nil, err
	}
	if s.start, err = p.DefaultStart(ctx); err != nil {
		return nil, err
	}
	if s.equilibrium, err = s.defaultEquilibrium(ctx); err != nil {
		return nil, err
	}
	s.facts = p.Facts()
	s.constants = sync.OnceValue(s.completeConstants)
	s.findOptimum = sync.OnceValues(func() (*Optimum, error) {
		if !s.isPenalty {
			return nil, nil
		}
		return s.optimum(ctx, survey{})
	})
	return s, nil
}

// defaultEquilibrium returns the one found from the default start, unless the
// problem suggests another that attracts where that one does not.
func (s *subject) defaultEquilibrium(ctx context.Context) ([]float64, error) {
	if s.Construction != nil {
		return s.Construction.Equilibrium, nil
	}
	near, err := s.equilibriumFrom(ctx, s.start)
	if err != nil || s.Data == nil || near != nil && s.linearize(near).attracting() {
		return near, err
	}
	far, err := s.distantEquilibrium(ctx, s.start)
	if far == nil {
		return near, err
	}
	return far, nil
}

// A finder returns an equilibrium that it reaches from x, or nil.
type finder func(ctx context.Context, x []float64) ([]float64, error)

// finders returns the ways to an equilibrium, surest first.
func (s *subject) finders() []finder { return []finder{s.distantEquilibrium, s.equilibriumFrom} }

// distantEquilibrium searches from [problem.Problem.DistantStart], if there is one.
func (s *subject) distantEquilibrium(ctx context.Context, x []float64) ([]float64, error) {
	start, err := s.DistantStart(ctx, x)
	if start == nil {
		return nil, err
	}
	return s.equilibriumFrom(ctx, start)
}

// equilibriumFrom returns nil if the search from x finds no equilibrium.
func (s *subject) equilibriumFrom(ctx context.Context, x []float64) ([]float64, error) {
	if s.linear() {
		if unique, err := exact.Equilibrium(s.Problem.Problem); err == nil {
			return unique, nil
		}
	}
	found, err := s.Equilibrium(ctx, x)
	if err != nil && !errors.Is(err, sim.ErrNoConvergence) {
		return nil, err
	}
	if s.Model == nil {
		return found, nil
	}
	// A search is accurate relative to its start, which in a wide domain is not enough.
	if found != nil && norm(x) > 1e3*max(s.scaleAt(found), norm(found)) {
		return s.equilibriumFrom(ctx, found)
	}
	// The gradient need not vanish at a kink, where Newton's method fails or strays.
	if found == nil || distance(found, x) > nearby*s.scaleAt(x) {
		if rest := s.restNear(ctx, x); rest != nil {
			found = rest
		}
	}
	return s.confirm(ctx, found), ctx.Err()
}

// equilibriumNear returns the equilibrium from which to measure a run that
// ended at x: the nearer of the default one and the one found from x.
func (s *subject) equilibriumNear(ctx context.Context, x []float64) ([]float64, error) {
	if s.unique() || s.Construction != nil {
		return s.equilibrium, nil
	}
	found, err := s.equilibriumFrom(ctx, x)
	if found == nil || s.equilibrium != nil && distance(x, s.equilibrium) <= distance(x, found) {
		return s.equilibrium, err
	}
	return found, nil
}

// unique reports whether the default equilibrium is known to be the only one.
func (s *subject) unique() bool {
	if s.linear() {
		_, err := exact.Equilibrium(s.Problem.Problem)
		return err == nil
	}
	c, err := s.facts.Noiseless()
	return s.equilibrium != nil && err == nil && theory.UniqueEquilibrium(c) == nil
}

// linear reports whether retraining is an affine map.
func (s *subject) linear() bool { return s.Affine() }

// noiseless reports whether a method takes the same steps in every run.
func (s *subject) noiseless(m sim.Method) bool {
	traits := sim.Describe(m)
	// A method that is not linear reads the loss or the outcome, whose noise sigma2 leaves out.
	if location, ok := s.Map.(sim.Location); ok && traits.Linear == nil && dense.FromRows(location.CovarianceAt(s.start)).Trace() > 0 {
		return false
	}
	return traits.Deterministic || !traits.Random && s.facts.BasisOf("sigma2") != theory.Estimate && s.facts.Sigma2 == 0
}

func square(v float64) float64 { return v * v }

func norm(x []float64) float64 { return floats.Norm(x, 2) }

func distance(a, b []float64) float64 { return floats.Distance(a, b, 2) }

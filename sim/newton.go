package sim

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// ErrNoConvergence matches the error of a solver whose residual did not become
// small. The usual cause is that no minimizer or equilibrium exists.
var ErrNoConvergence = errors.New("the solver did not converge")

const (
	// solveTolerance is the Newton step, relative to the point, at which a
	// solver stops. It still takes that step, so the error is far smaller.
	solveTolerance = 1e-12
	// stallTolerance is accepted instead when rounding has halted progress, as
	// it does at condition numbers in the millions, or at a minimum with no curvature.
	stallTolerance = 1e-8
)

// A minimizer solves
//
//	minimize f(x, z) + r(x) + |x − anchor|²/(2η)
//
// for a loss or risk f, by a proximal Newton method. It reads gradients alone:
// values stall long before the minimizer is reached.
type minimizer struct {
	f     Loss
	ridge Penalty // the smooth part of r
	model subproblem

	rows *strategicRisk // f, if it is a fit to data
	flat [][]float64    // see [Problem.Flat]

	z, anchor []float64
	pull      float64 // 1/η
	largest   float64 // the longest first guess so far, which stands for the problem's scale
	stall     float64 // the stallTolerance in force
	share     float64 // of the last Newton step that was taken
	rounding  float64 // a residual at which an earlier solve got stuck

	// A costly or constant Hessian is kept, across solves too, while it works.
	keepHessian, haveHessian bool

	g, target, step, trial, trialGradient []float64
}

func newMinimizer(f Loss, r Regularizer, dim int) *minimizer {
	scratch := dense.New(6, dim)
	m := &minimizer{
		f: f, stall: stallTolerance, model: subproblem{hessian: dense.New(dim, dim), factor: dense.New(dim, dim)},
		anchor: scratch.Row(0), g: scratch.Row(1), target: scratch.Row(2),
		step: scratch.Row(3), trial: scratch.Row(4), trialGradient: scratch.Row(5),
	}
	if penalty, ok := (Problem{Regularizer: r}).Penalty(); ok {
		m.ridge, m.model.penalty = penalty, penalty.withoutRidge()
	} else {
		m.model.other = r
	}
	switch f := f.(type) {
	case Quadratic:
		m.keepHessian = true
	case *meanRisk:
		_, m.keepHessian = f.loss.(Quadratic)
	case *strategicRisk:
		m.keepHessian, m.rows = len(f.data.batches) > 1, f
		m.flat = Problem{Loss: f.loss, Map: f.data, Regularizer: r}.Flat()
	case strategicPerformative:
		m.flat = Problem{Loss: f.risk.loss, Map: f.risk.data, Regularizer: r}.Flat()
	}
	return m
}

// gradient sets g to the gradient of the smooth terms.
func (m *minimizer) gradient(g, x []float64) {
	m.f.Gradient(g, x, m.z)
	for i, v := range x {
		g[i] += float64(m.ridge.Ridge*(v-entry(m.ridge.Origin, i))) + float64(m.pull*(v-m.anchor[i]))
	}
	m.addFlatGradient(g, x)
}

// refresh computes the Hessian at x, where the gradient is m.g, and adds to its
// diagonal until it is positive definite.
func (m *minimizer) refresh(x []float64) error {
	h, factor := m.model.hessian, m.model.factor
	m.model.face.valid = false
	Hessian(h.Data, m.f, x, m.z)
	h.AddDiagonal(m.ridge.Ridge + m.pull)
	for _, direction := range m.pinned() {
		h.AddOuter(1, direction)
	}
	size := norm(h.Data) + norm(m.g)/(1+norm(x))
	if !numeric.Finite(size) {
		m.haveHessian = false
		return fmt.Errorf("%w: the gradient or curvature is not finite at %.6g", ErrNoConvergence, x)
	}
	for shift := max(1e-10*size, 1e-100); ; shift *= 4 {
		if copy(factor.Data, h.Data); factor.Cholesky() {
			m.haveHessian = true
			return nil
		}
		h.AddDiagonal(shift)
	}
}

// aim sets m.target to the minimizer of the model at x, and m.step to the way
// there. The length of that step, which it returns, is the solver's residual:
// it vanishes exactly at a solution. It is NaN if the model was not minimized.
func (m *minimizer) aim(x []float64) float64 {
	if !m.model.solve(m.target, x, m.g) {
		return math.NaN()
	}
	vec.Sub(m.step, m.target, x)
	return norm(m.step)
}

// minimize replaces x, which is both the anchor and the first guess, by the
// minimizer. An η of +Inf drops the anchor.
func (m *minimizer) minimize(ctx context.Context, x, z []float64, eta float64) error {
	m.pose(x, z, eta)
	return m.descend(ctx, x, m.rows != nil)
}

// pose sets what [minimizer.descend] is to minimize.
func (m *minimizer) pose(anchor, z []float64, eta float64) {
	m.haveHessian = m.haveHessian && m.keepHessian && m.pull == 1/eta
	m.z, m.pull = z, 1/eta
	copy(m.anchor, anchor)
}

// descend takes Newton steps from x. If it may restart, it does so once, from the
// origin, should x prove to be the worse guess.
func (m *minimizer) descend(ctx context.Context, x []float64, mayRestart bool) error {
	m.gradient(m.g, x)
	startSize, previous := norm(x), math.Inf(1)
	residual, progress := previous, progress{best: math.Inf(1)}
	largest := m.largest
	m.largest = max(largest, startSize)
	for range 300 {
		if err := ctx.Err(); err != nil {
			return err
		}
		fresh := !m.haveHessian
		if !fresh {
			residual = m.aim(x)
			fresh = !(residual < previous/8)
		}
		if fresh {
			if err := m.refresh(x); err != nil {
				return err
			}
			residual = m.aim(x)
			if err := m.separation(x); err != nil {
				return err
			}
		}
		// A logistic loss is about 1 at the origin. A model that promises to gain
		// more has lost its curvature to predictions of 0 and 1, and misleads.
		if mayRestart && !(m.decrease() <= 1) {
			if mayRestart = false; m.restart(x) {
				m.haveHessian, m.largest = false, largest
				return m.descend(ctx, x, false)
			}
		}
		if !numeric.Finite(residual) {
			break
		}
		if stuck := progress.stuck(residual); stuck && residual <= m.stall*max(m.largest, 1) {
			m.rounding = 2 * residual
		} else if stuck && m.share < 1e-9 { // at a kink, which no step gets past
			break
		}
		if residual <= m.rounding || settled(residual, previous, startSize+norm(x)) {
			copy(x, m.target)
			return nil
		}
		full := m.advance(x)
		m.haveHessian, previous = m.keepHessian && full, residual
	}
	return fmt.Errorf("%w: minimizing left a Newton step of %.3g at %.6g", ErrNoConvergence, residual, x)
}

// decrease returns about twice what the model gains by m.step.
func (m *minimizer) decrease() float64 {
	m.model.hessian.Apply(m.trial, m.step)
	return dense.Dot(m.step, m.trial)
}

// restart replaces x by the point of r's domain nearest the origin, if the
// objective is lower there, and reports whether it did.
func (m *minimizer) restart(x []float64) bool {
	r := m.model.other
	if r == nil {
		r = m.ridge
	}
	objective := func(x []float64) float64 {
		return m.f.Value(x, m.z) + r.Value(x) + product(m.pull/2, distance2(x, m.anchor))
	}
	clear(m.trial)
	r.Prox(m.trial, 0x1p-40)
	if objective(x) <= objective(m.trial) {
		return false
	}
	copy(x, m.trial)
	return true
}

// settled reports whether a residual is small enough to stop at.
func settled(residual, previous, size float64) bool {
	return residual <= solveTolerance*size || residual >= 0.9*previous && residual <= stallTolerance*size
}

// progress notices a residual that has stopped falling for good. Near the
// origin that is the only sign of rounding, which comes from the terms of the
// gradient, however small their sum and the point are.
type progress struct {
	best float64
	idle int // iterations since the residual last halved
}

func (p *progress) stuck(residual float64) bool {
	if p.idle++; residual < p.best/2 {
		p.best, p.idle = residual, 0
	}
	return p.idle >= 8
}

// advance moves x along m.step to about where the objective stops falling,
// updates m.g, and reports whether that was the whole step.
func (m *minimizer) advance(x []float64) (full bool) {
	decrease := m.decrease()
	// Up to a factor, climb(t) bounds the objective's slope along the step. It
	// rises from −1, and is zero at t = 1 if the model is right.
	climb := func(t float64) float64 {
		if t == 1 {
			copy(m.trial, m.target) // exactly on its corners
		} else {
			vec.AddScaled(m.trial, x, t, m.step)
		}
		m.gradient(m.trialGradient, m.trial)
		if slope := dotDifference(m.step, m.trialGradient, m.g)/decrease - 1; numeric.Finite(slope) {
			return slope
		}
		return 1 // outside the loss's domain, so step back
	}
	const flat = 0.1
	atEnd := climb(1)
	// In a tiny step the slope is mostly rounding.
	full = atEnd <= flat || norm(m.step) <= 0x1p-36*norm(x)
	if m.share = 1; !full {
		m.share = findRoot(climb, 0, 1, -1, atEnd, flat)
	}
	copy(x, m.trial)
	copy(m.g, m.trialGradient)
	return full
}

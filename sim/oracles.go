package sim

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// oracles answer a linear method's calls for blocks. Only those that it makes exist.
type oracles struct {
	gradients     func(g, x, z []float64)
	gradientStep  func(dst, from, x, z []float64, eta float64)
	meanGradients func(g, x, y []float64)
	prox          func(x []float64, eta float64)
	leader        func(g []float64)

	// The solvers update solving.X: the first given decisions, the second samples.
	minimize, refit blockUpdate
	solving         State

	regularized bool
	affine      bool      // the gradient is affine in the sample
	total       []float64 // over a batch so far
}

func (o *oracles) prepare(p Problem, form *linear.Form, width int) (err error) {
	o.regularized = p.regularized()
	_, o.affine = asAffineLoss(p.Loss)
	o.solving.Width = width
	var risk Risk
	for _, in := range form.Code {
		if risk == nil && in.Deployed != linear.None && !in.Sampled {
			if risk, err = p.population(); err != nil {
				return err
			}
		}
		if in.Op == linear.Retrain && o.solving.X == nil {
			o.solving.X = make([]float64, p.Dim()*width)
		}
		switch {
		case in.Op == linear.Gradient && in.Sampled && o.gradients == nil:
			o.gradients, o.gradientStep = p.gradients(width), p.gradientSteps(width)
		case in.Op == linear.Gradient && !in.Sampled && o.meanGradients == nil:
			o.meanGradients = Problem{Loss: lossOf{risk}, Map: Echo{p.Dim()}}.gradients(width)
		case in.Op == linear.Prox && o.prox == nil:
			o.prox = p.proxes(width)
		case in.Op == linear.Retrain && in.Sampled && o.refit == nil:
			o.refit = p.refits(&o.solving)
		case in.Op == linear.Retrain && !in.Sampled && o.minimize == nil:
			o.minimize = newRetrainer(p, risk).overBlocks(&o.solving)
		case in.Op == linear.Leader && o.leader == nil:
			if o.leader, err = p.linearMinimizers(width); err != nil {
				return err
			}
		}
	}
	return nil
}

// lossOf hides a risk's block methods, which may be those of a loss on samples.
type lossOf struct{ Risk }

// A solve updates one replica's iterate x, given its outcome or the decision
// that it has deployed.
type solve func(ctx context.Context, x, z []float64, eta float64) error

// eachReplica applies update to a block, whose outcomes have the given length.
func eachReplica(s *State, outcome int, update solve) blockUpdate {
	xs, zs := newLane(len(s.X)/s.Width, s.Width), newLane(outcome, s.Width)
	return func(ctx context.Context, z []float64, eta float64) error {
		for k := range s.Width {
			if err := update(ctx, xs.read(s.X, k), zs.read(z, k), eta); err != nil {
				return err
			}
			xs.write(s.X, k)
		}
		return nil
	}
}

// refits returns the solver of argmin ℓ(·, z) + r + |· − x|²/(2η), where η may be +Inf.
func (p Problem) refits(s *State) blockUpdate {
	decision, outcome := p.Map.Dims()
	switch loss := p.Loss.(type) {
	case Quadratic:
		if r, ok := p.Penalty(); ok {
			return quadraticProxPoint(loss, r, s)
		}
	case Logistic:
		// The free intercept takes a longer step, which only a separable r allows.
		if r, ok := p.Penalty(); !loss.FreeIntercept || ok && r.Radius == 0 {
			return eachReplica(s, outcome, logisticProxPoint(loss, p))
		}
	}
	return eachReplica(s, outcome, newMinimizer(p.Loss, p.Regularizer, decision).minimize)
}

// logisticProxPoint solves for the one unknown, the predicted probability at
// the new point.
func logisticProxPoint(loss Logistic, p Problem) solve {
	y, last := make([]float64, p.Dim()), p.Dim()-1
	r, _ := p.Penalty()
	return func(ctx context.Context, x, z []float64, eta float64) error {
		if math.IsInf(eta, 1) {
			return newMinimizer(loss, p.Regularizer, len(x)).minimize(ctx, x, z, eta)
		}
		features, label, shrink := z[:len(x)], z[len(x)], 1/(1+float64(eta*loss.Ridge))
		excess := func(probability float64) float64 {
			vec.Combine(y, shrink, x, -shrink*eta*(probability-label), features)
			p.Prox(y, shrink*eta)
			if loss.FreeIntercept {
				y[last] = x[last] - product(eta*(probability-label), features[last])
				r.coordinateProx(last, y[last:], eta)
			}
			return probability - vec.SigmoidOf(dense.Dot(y, features))
		}
		// The prediction falls as the assumed probability rises.
		if atZero := excess(0); atZero < 0 {
			if atEnd := excess(-atZero); atEnd > 0 {
				findRoot(excess, 0, -atZero, atZero, atEnd, -0x1p-52*atZero)
			}
		}
		copy(x, y)
		return nil
	}
}

// A StrongRegularizer is strongly convex, and can serve [DualAveraging].
type StrongRegularizer interface {
	Regularizer
	// MinimizeLinear replaces g by the minimizer over x of ⟨g, x⟩ + r(x).
	MinimizeLinear(g []float64)
}

// linearMinimizers returns MinimizeLinear for blocks of the given width.
func (p Problem) linearMinimizers(width int) (func(g []float64), error) {
	if r, ok := p.Regularizer.(*Penalty); ok { // a StrongRegularizer even with no ridge
		p.Regularizer = *r
	}
	if r, ok := p.Penalty(); ok {
		return r.linearMinimizers(width), theory.RequirePositive("ridge", r.Ridge)
	}
	r, ok := p.Regularizer.(StrongRegularizer)
	gs := newLane(p.Dim(), width)
	return func(g []float64) {
		for k := range width {
			r.MinimizeLinear(gs.read(g, k))
			gs.write(g, k)
		}
	}, theory.Require(ok, "a strongly convex regularizer with a MinimizeLinear method")
}

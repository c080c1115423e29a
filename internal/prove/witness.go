package prove

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/sdp"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/props/gen"
)

// maxWitnessDim is the most dimensions that an instance may have.
const maxWitnessDim = 64

// classInstance returns an instance with a model's constants and nothing else.
// An instance needs α > 0, so for a convex class it gets a trace of it.
func classInstance(m *certificate.Model) gen.Instance {
	alpha := float(m.Alpha)
	if alpha == 0 {
		alpha = 1e-10 * float(m.L)
	}
	scalars := gen.Scalars{Alpha: alpha, Kappa: max(float(m.L)/alpha, 1), Rho: float(m.GammaBeta) / alpha}
	scalars.Ridge = float(m.Ridge)
	return gen.Instance{Scalars: scalars}
}

// cuts are the shares of the largest eigenvalue below which a witness drops a
// dimension, from the plainest to the most faithful.
var cuts = []float64{1e-3, 1e-6, 1e-14}

// witnesses returns real problems that come near the worst case of a horizon, one
// for each cut that makes a difference. They are the worst of the
// subclass in which a deployment only tilts the loss, and noise has two outcomes.
// It returns none if the solver finds none. Only a run tells what they attain.
func witnesses(ctx context.Context, m *certificate.Model, h certificate.Horizon, cuts ...float64) ([]gen.Instance, error) {
	h.Level = certificate.Additive
	p, err := pose(m, h)
	if err != nil {
		return nil, err
	}
	solution, err := sdp.Solve(ctx, p.problem, sdp.Options{Tolerance: tolerance / 10})
	if err != nil {
		return nil, err
	}
	return p.witnesses(m, solution, cuts), nil
}

func (p *posed) witnesses(m *certificate.Model, solution sdp.Solution, cuts []float64) (witnesses []gen.Instance) {
	values, axes, ok := spectrum.Symmetric(solution.Matrices[0])
	if !ok || !(solution.Error < 1e-2) {
		return nil
	}
	slices.Reverse(values)
	for _, cut := range cuts {
		dim := 1
		for dim < min(len(values), maxWitnessDim) && values[dim] > cut*values[0] {
			dim++
		}
		if len(witnesses) > 0 && witnesses[len(witnesses)-1].Dim == dim {
			continue
		}
		coordinates := dense.New(dim, len(values))
		for i := range dim {
			floats.ScaleTo(coordinates.Row(i), sqrt(max(values[i], 0)), axes.Row(len(values)-1-i))
		}
		witnesses = append(witnesses, p.interpolate(m, coordinates, solution.Scalars))
	}
	return witnesses
}

// interpolate returns the instance through the samples, given the coordinates of
// the basis vectors in its columns.
func (p *posed) interpolate(m *certificate.Model, coordinates dense.Matrix, values []float64) gen.Instance {
	at := func(v *certificate.Vector) []float64 {
		x := make([]float64, coordinates.Rows)
		coordinates.Apply(x, p.block.vector(v))
		return x
	}
	planes := func(samples []certificate.Sample, smooth bool) (planes []gen.Plane) {
		for _, s := range samples[1:] {
			if s.Slope == nil {
				continue
			}
			slope, x := at(s.Slope), at(s.At)
			if smooth {
				floats.Sub(x, slope)
			}
			depth := dense.Dot(slope, x) - values[s.Value]*p.block.valueSizes[s.Value]
			planes = append(planes, gen.Plane{Slope: slope, Depth: max(depth, 0)})
		}
		return planes
	}
	in := classInstance(m)
	in.Family, in.Dim, in.Heading = gen.Interpolated, coordinates.Rows, at(p.search.Start)
	in.Distance = floats.Norm(in.Heading, 2)
	in.Interpolant = &gen.Interpolant{Loss: planes(p.search.Loss, true), Penalty: planes(p.search.Penalty, false)}
	for _, s := range p.search.Shift[1:] {
		in.Interpolant.Shift = append(in.Interpolant.Shift, gen.Move{From: at(s.At), To: at(s.Slope)})
	}
	if p.search.Noise != nil {
		in.Spread = at(p.search.Noise)
		in.Sigma2 = dense.Dot(in.Spread, in.Spread)
	}
	return in
}

// A Witness is a problem of the class, with a start, and what the simulator made of it.
type Witness struct {
	Instance gen.Instance
	// Values holds the expected quantity at each step, from 0.
	Values []float64
	// Paths holds the outputs at each step, for each sequence of samples. A noisy
	// quadratic has one, the mean.
	Paths [][][]float64
}

// Value returns the quantity at the last step, or −∞ for a nil witness.
func (w *Witness) Value() float64 {
	if w == nil || math.IsNaN(w.Values[len(w.Values)-1]) {
		return math.Inf(-1)
	}
	return w.Values[len(w.Values)-1]
}

// better returns next if it attains noticeably more than w.
func (w *Witness) better(next *Witness) *Witness {
	if next.Value() > w.Value()*(1+1e-6) {
		return next
	}
	return w
}

// worstQuadratic returns the planar problem that is worst for the question.
func (q Question) worstQuadratic(ctx context.Context, m *certificate.Model) (*Witness, error) {
	p, err := newPlane(m, q.Steps)
	if err != nil {
		return nil, err
	}
	perDist2 := func(quantity certificate.Quantity, at planar) float64 {
		if quantity == certificate.Gap {
			return max(at.curvature+p.ridge, 1e-10*p.l) / 2
		}
		return 1
	}
	worst, _ := p.worst(func(at planar) float64 {
		return perDist2(q.Of, at) * p.moments(at, q.Steps, float(q.Start)/perDist2(q.From, at), float(q.variance(m)))[q.Steps][0]
	})
	in := classInstance(m)
	in.Distance, in.Sigma2 = sqrt(float(q.Start)/perDist2(q.From, worst)), float(q.variance(m))
	return q.attained(ctx, m, worst.instance(in))
}

// worstInterpolant returns the better of w and the worst case of the additive level.
func (q Question) worstInterpolant(ctx context.Context, m *certificate.Model, star bound, w *Witness) (*Witness, error) {
	var instances []gen.Instance
	var err error
	if !star.Noisy() && (m.GammaBeta.Sign() == 0 || m.Spread.Sign() == 0) && !m.Regularized {
		instances = star.witnesses(m, star.solution, cuts) // the levels are the same
	} else if instances, err = witnesses(ctx, m, star.Horizon, cuts...); errors.Is(err, certificate.ErrTooLarge) && star.Noisy() {
		instances, err = witnesses(ctx, m, withoutNoise(star.Horizon), cuts...)
	}
	if err != nil && !errors.Is(err, certificate.ErrTooLarge) {
		return nil, err
	}
	for _, in := range instances {
		in.Sigma2 = min(in.Sigma2, float(q.variance(m)))
		next, err := q.attained(ctx, m, in)
		if err != nil {
			return nil, err
		}
		if w = w.better(next); star.upper != nil && w.Value() >= float(star.upper)*(1-1e-6) {
			break
		}
	}
	return w, nil
}

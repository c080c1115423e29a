package region

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/basin/internal/sphere"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

// Global reports whether the flow provably contracts the whole space toward a
// root that is the only equilibrium in its box.
func Global(field *enclose.Field, root, domain interval.Box) bool {
	s := &shaper{field: field, root: root, domain: domain, center: root.Simplest()}
	everywhere := slices.Repeat(interval.Box{interval.Entire()}, len(root))
	return slices.ContainsFunc(s.firstShapes(), func(axes *mat.Dense) bool {
		return newProof(field, root, newEllipsoid(s.center, axes)).contracts(everywhere)
	})
}

// Around certifies an ellipsoid, in two or more dimensions, about an attracting
// root that is the only equilibrium in its box. It returns nil if it finds none.
//
// It proves the shapes that the Jacobian suggests, and then reshapes the best
// to fit the field further out.
func Around(ctx context.Context, field *enclose.Field, root, domain interval.Box, budget int) (*Ellipsoid, error) {
	const rounds = 2
	s := &shaper{field: field, root: root, domain: domain, center: root.Simplest(), budget: budget / 4}
	for _, axes := range s.firstShapes() {
		if err := s.prove(ctx, axes); err != nil {
			return nil, err
		}
	}
	for range rounds {
		if s.best == nil || s.complete {
			break
		}
		axes := s.reshape(ctx)
		if axes == nil {
			break
		}
		if err := s.prove(ctx, axes); err != nil {
			return nil, err
		}
	}
	return s.best, ctx.Err()
}

type shaper struct {
	field        *enclose.Field
	root, domain interval.Box
	center       []float64
	budget       int // for each proof

	jacobian *mat.Dense // at the root
	best     *Ellipsoid
	complete bool // best holds the domain
}

// firstShapes returns a ball, which suits every gradient flow, and the solution
// of Lyapunov's equation, which suits every attractor near enough.
func (s *shaper) firstShapes() []*mat.Dense {
	dim := len(s.center)
	scaled := roots.ScaledJacobian(s.field, s.root, s.domain)
	if scaled == nil {
		return nil
	}
	s.jacobian = s.field.Jacobian.Mid()
	var shapes []*mat.Dense
	if s.field.Jacobian.NegativeDefinite() {
		shapes = append(shapes, mat.DenseCopyOf(mat.NewDiagDense(dim, slices.Repeat([]float64{1}, dim))))
	}
	if dim == 1 {
		return shapes
	}
	normalized := scaled.Mid()
	normalized.Scale(1/mat.Norm(normalized, 1), normalized)
	var form, inverse mat.Cholesky
	var covariance mat.SymDense
	if p := roots.Lyapunov(normalized); p == nil || !form.Factorize(p) || form.InverseTo(&covariance) != nil || !inverse.Factorize(&covariance) {
		return shapes
	}
	axes := mat.DenseCopyOf(inverse.RawU().T())
	for i, side := range s.domain {
		floats.Scale(side.Width(), axes.RawRowView(i))
	}
	if len(shapes) > 0 && shortestAxis(axes) > 0.99*mat.Norm(axes, math.Inf(1)) { // the ball again
		return shapes
	}
	return append(shapes, axes)
}

// prove finds the level of a shape, and keeps it if it is the best so far.
func (s *shaper) prove(ctx context.Context, axes *mat.Dense) error {
	e := newEllipsoid(s.center, axes)
	p, ceiling := newProof(s.field, s.root, e), e.levelOf(s.domain)*(1+10*margin)
	if s.complete || !(ceiling < math.Inf(1)) || !p.core(ceiling) {
		return nil
	}
	// Closing in on a curved edge costs a power of the dimension.
	tolerance := [...]float64{2e-3, 1e-2, 3e-2}[min(len(s.center), 4)-2]
	if err := p.shell(ctx, ceiling, tolerance, s.budget); err != nil {
		return err
	}
	if s.best == nil || s.merit(axes, e.Level) > s.merit(s.best.Axes, s.best.Level) {
		s.best, s.complete = e, e.holds(s.domain)
	}
	return nil
}

// merit rates an ellipsoid, on a logarithmic scale: mostly by the ball inside
// it, then by the ball in the domain's own units, and a little by its volume.
func (s *shaper) merit(axes *mat.Dense, level float64) float64 {
	dim := float64(len(s.center))
	scaled, volume := mat.DenseCopyOf(axes), 0.0
	for i, side := range s.domain {
		floats.Scale(1/side.Width(), scaled.RawRowView(i))
		volume += math.Log(level*scaled.At(i, i)) / dim
	}
	return math.Log(level*shortestAxis(axes)) + math.Log(level*shortestAxis(scaled))/2 + volume/50
}

// reshape returns axes that promise to beat the best by at least 1%, or nil.
// The new axes are the old ones times a triangular matrix near the identity.
func (s *shaper) reshape(ctx context.Context) *mat.Dense {
	dim := len(s.center)
	rays := s.survey()
	change, axes := mat.NewDense(dim, dim, nil), mat.NewDense(dim, dim, nil)
	loss := func(parameters []float64) float64 {
		parameters = append([]float64{0}, parameters...) // the overall size is the level's business
		for i := range dim {
			row := change.RawRowView(i)
			parameters = parameters[copy(row[:i+1], parameters):]
			row[i] = math.Exp(row[i])
		}
		axes.Mul(s.best.Axes, change)
		if !(mat.Norm(change, 1) < 100) || ctx.Err() != nil {
			return math.MaxFloat64
		}
		if merit := s.merit(axes, rays.level(change)); !math.IsNaN(merit) {
			return min(-merit, math.MaxFloat64)
		}
		return math.MaxFloat64
	}
	start := make([]float64, dim*(dim+1)/2-1)
	before := loss(start)
	settings := &optimize.Settings{
		FuncEvaluations: min(100*len(start), s.budget/len(rays.rays)/50) + 1,
		Converger:       &optimize.FunctionConverge{Absolute: 1e-4, Iterations: 10 * len(start)},
	}
	result, err := optimize.Minimize(optimize.Problem{Func: loss}, start, settings, &optimize.NelderMead{SimplexSize: 0.2})
	if err != nil || !(loss(result.X) < before-0.01) {
		return nil
	}
	return axes
}

// A survey holds the field along rays from the center, in the coordinates of
// one ellipsoid, from which the level of any similar shape can be estimated
// without evaluating the field again.
type survey struct {
	distances []float64
	rays      []ray
	linear    *mat.Dense // the Jacobian
	decay     float64    // the slowest rate at which |u| falls under it
}

type ray struct {
	direction  []float64
	velocities [][]float64 // divided by the distance
}

func (s *shaper) survey() *survey {
	dim, e := len(s.center), s.best
	inverse := e.inverse.Mid()
	v := &survey{distances: floats.LogSpan(make([]float64, 32), e.Level/4, 4*e.Level), linear: new(mat.Dense)}
	v.linear.Product(inverse, s.jacobian, e.Axes)
	v.decay = slowestDecay(v.linear)
	x, velocity, step := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for _, direction := range sphere.Directions(dim, min(64<<(2*dim-4), 1024, s.budget/1000+16)) {
		r := ray{direction: direction}
		apply(step, e.Axes, direction)
		for _, distance := range v.distances {
			s.field.Estimate(velocity, floats.AddScaledTo(x, s.center, distance, step))
			floats.Scale(1/distance, velocity)
			r.velocities = append(r.velocities, apply(make([]float64, dim), inverse, velocity))
		}
		v.rays = append(v.rays, r)
	}
	return v
}

// level estimates where descent first fails once the axes are multiplied by change.
func (v *survey) level(change *mat.Dense) float64 {
	var inverse, form, linear mat.Dense
	if inverse.Inverse(change) != nil {
		return 0
	}
	// A shape that barely descends near the center could never be proved.
	if linear.Product(&inverse, v.linear, change); !(slowestDecay(&linear) > v.decay/4) {
		return 0
	}
	form.Mul(inverse.T(), &inverse)
	level, normal := math.Inf(1), make([]float64, len(v.rays[0].direction))
	for _, r := range v.rays {
		length := math.Sqrt(floats.Dot(apply(normal, &form, r.direction), r.direction))
		reached, before := 0.0, -math.SmallestNonzeroFloat64
		for k, distance := range v.distances {
			rate := floats.Dot(normal, r.velocities[k])
			if !(rate < 0) {
				if share := before / (before - rate); share <= 1 {
					reached += share * (distance - reached)
				}
				break
			}
			if reached, before = distance, rate; reached*length > level {
				break
			}
		}
		level = min(level, reached*length)
	}
	return level
}

// slowestDecay returns the smallest value of −uᵀAu on the unit sphere.
func slowestDecay(a *mat.Dense) float64 {
	var sum mat.Dense
	sum.Add(a, a.T())
	_, greatest := spectrum.Extremes(dense.Copy(&sum))
	return -greatest / 2
}

// apply stores a·x in dst and returns it, without the overhead of mat.
func apply(dst []float64, a *mat.Dense, x []float64) []float64 {
	for i := range dst {
		dst[i] = floats.Dot(a.RawRowView(i), x)
	}
	return dst
}

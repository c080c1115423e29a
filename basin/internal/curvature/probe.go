package curvature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/loopcheck/loopcheck/basin/internal/sphere"
	"github.com/loopcheck/loopcheck/internal/formula"
)

// The quantities to maximize; those for c1 and c3 are negated.
const (
	c1 = iota
	c2
	c3
	c4
	epsilon
	quantities
)

// A sample holds the quantities at center + distance·direction. At distance
// zero they are the limits along the direction.
type sample struct {
	distance  float64
	direction []float64
	values    [quantities]float64
}

// A probe takes samples about one center.
type probe struct {
	center      []float64
	risk, delta float64 // PR and |g| at the center
	noise       float64 // bounds the rounding error of PR near the center
	nearest     float64 // below this distance, ratios drown in rounding and the limit stands in

	values, slopes *formula.Evaluator
	x, out         []float64
	jacobians      []float64
	atCenter       []float64 // g
}

func newProbe(l *Landscape, center []float64, scale float64) *probe {
	p := &probe{
		center: center, values: l.values.NewEvaluator(), slopes: l.slopes.NewEvaluator(),
		x: make([]float64, l.dim), out: make([]float64, 1+2*l.dim), jacobians: make([]float64, 2*l.dim*l.dim),
	}
	size := floats.Norm(center, 2)
	p.nearest = min(max(1e-5*scale, 1e-6*size), scale/100)
	p.values.At(p.out, center)
	p.slopes.At(p.jacobians, center)
	p.risk, p.atCenter = p.out[0], slices.Clone(p.out[1+l.dim:])
	// The center is only a float64, which leaves a trace of g where there is none.
	if p.delta = floats.Norm(p.atCenter, 2); p.delta <= 1e-14*(size+scale)*floats.Norm(p.jacobians, 2) {
		p.delta = 0
	}
	// The terms of PR may be far larger than their sum, so measure its error.
	p.noise = 0x1p-48 * math.Abs(p.risk)
	for _, direction := range sphere.Directions(l.dim, 4) {
		for _, distance := range []float64{p.nearest, 1.3 * p.nearest, 1.7 * p.nearest} {
			p.values.At(p.out, floats.AddScaledTo(p.x, center, distance, direction))
			excess := p.out[0] - p.risk
			p.noise = max(p.noise, 32*math.Abs(excess-p.integral(distance, direction)))
		}
	}
	return p
}

// at samples a direction, which must have unit length and is kept.
func (p *probe) at(distance float64, direction []float64) sample {
	if distance < p.nearest {
		return p.limit(direction)
	}
	dim := len(direction)
	p.values.At(p.out, floats.AddScaledTo(p.x, p.center, distance, direction))
	gradient, perturbation := floats.Norm(p.out[1:1+dim], 2), floats.Norm(p.out[1+dim:], 2)
	excess := p.out[0] - p.risk
	// Where the difference of risks has lost digits, the integral of G has not.
	if p.noise > 1e-10*math.Abs(excess) {
		excess = min(max(p.integral(distance, direction), excess-p.noise), excess+p.noise)
	}
	return newSample(distance, direction, excess/(distance*distance), gradient/distance, (perturbation-p.delta)/distance)
}

var nodes, weights = func() (x, w []float64) {
	x, w = make([]float64, 3), make([]float64, 3)
	quad.Legendre{}.FixedLocations(x, w, 0, 1)
	return x, w
}()

func (p *probe) integral(distance float64, direction []float64) (sum float64) {
	for k, node := range nodes {
		p.values.At(p.out, floats.AddScaledTo(p.x, p.center, node*distance, direction))
		sum += weights[k] * distance * floats.Dot(p.out[1:1+len(direction)], direction)
	}
	return sum
}

// limit takes the Jacobians just off the center, so that they are those of the
// piece that the direction leads into.
func (p *probe) limit(direction []float64) sample {
	dim := len(direction)
	p.slopes.At(p.jacobians, floats.AddScaledTo(p.x, p.center, 1e-8*p.nearest, direction))
	change := p.out[1:]
	for i := range change {
		change[i] = floats.Dot(p.jacobians[i*dim:][:dim], direction)
	}
	growth := floats.Norm(change[dim:], 2)
	if p.delta > 0 {
		growth = floats.Dot(change[dim:], p.atCenter) / p.delta
	}
	return newSample(0, direction, floats.Dot(change[:dim], direction)/2, floats.Norm(change[:dim], 2), growth)
}

// newSample makes an undefined ratio the worst possible, so that it is not overlooked.
func newSample(distance float64, direction []float64, risk, gradient, perturbation float64) sample {
	s := sample{distance, direction, [quantities]float64{-risk, risk, -gradient, gradient, perturbation}}
	for q, v := range s.values {
		if math.IsNaN(v) {
			s.values[q] = math.Inf(1)
		}
	}
	return s
}

// polish climbs one quantity from a sample, within the ball, by compass search
// in the distance and the direction.
func (p *probe) polish(best sample, q int, radius float64) sample {
	dim := len(best.direction)
	trials := 0
	try := func(distance float64, direction []float64) bool {
		trials++
		s := p.at(distance, direction)
		better := s.values[q] > best.values[q]+1e-13*math.Abs(best.values[q])
		if better {
			best = s
		}
		return better
	}
	for step := 0.1; step > 1e-6 && trials < 400; {
		moved := false
		for _, signed := range []float64{step, -step} {
			if distance := min(best.distance*(1+signed), radius); distance != best.distance {
				moved = try(distance, best.direction) || moved
			}
			for i := 0; i < dim && dim > 1; i++ {
				turned := slices.Clone(best.direction)
				turned[i] += signed
				floats.Scale(1/floats.Norm(turned, 2), turned)
				moved = try(best.distance, turned) || moved
			}
		}
		if !moved {
			step /= 4
		}
	}
	return best
}

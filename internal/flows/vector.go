package flows

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
)

const maxDim = 8

// A vector is padded with zeros. As a value it lets a risk be evaluated from many
// goroutines, without scratch space or allocation.
type vector [maxDim]float64

func vectorOf(values []float64) (v vector) {
	copy(v[:], values)
	return v
}

func (v *vector) dot(w *vector) (sum float64) {
	for i := range v {
		sum += v[i] * w[i]
	}
	return sum
}

func (v *vector) norm() float64 { return math.Sqrt(v.dot(v)) }

// add adds a multiple of w to v.
func (v *vector) add(factor float64, w *vector) {
	for i := range v {
		v[i] += factor * w[i]
	}
}

// offset returns x − center.
func offset(x []float64, center *vector) (u vector) {
	for i, v := range x {
		u[i] = v - center[i]
	}
	return u
}

// swirl returns Av, for the skew matrix A that turns coordinates 2i and 2i+1 at rates[i].
func swirl(rates, v *vector) (w vector) {
	for i := range maxDim / 2 {
		w[2*i], w[2*i+1] = -rates[i]*v[2*i+1], rates[i]*v[2*i]
	}
	return w
}

// A rotation turns each coordinate toward the next, one after another.
type rotation struct {
	planes   int
	sin, cos vector
}

func newRotation(angles []float64, dim int) rotation {
	r := rotation{planes: min(len(angles), dim-1)}
	for i := range r.planes {
		r.sin[i], r.cos[i] = math.Sincos(angles[i])
	}
	return r
}

func (r *rotation) apply(v *vector) {
	for i := range r.planes {
		v[i], v[i+1] = r.cos[i]*v[i]-r.sin[i]*v[i+1], r.sin[i]*v[i]+r.cos[i]*v[i+1]
	}
}

func (r *rotation) undo(v *vector) {
	for i := r.planes - 1; i >= 0; i-- {
		v[i], v[i+1] = r.cos[i]*v[i]+r.sin[i]*v[i+1], r.cos[i]*v[i+1]-r.sin[i]*v[i]
	}
}

// An Arrow is a vector given by its length, which is what hypotheses limit, and
// its direction. A zero Heading points along the first axis.
type Arrow struct {
	Length  float64   `json:"length"`
	Heading []float64 `json:"heading"`
}

func drawArrow(d *check.Draw, name string, dim int, longest float64) Arrow {
	return Arrow{d.Range(name, 0, longest), d.Vector(name+" heading", dim, -1, 1)}
}

func (a Arrow) vector() (v vector) {
	heading := vectorOf(a.Heading)
	if norm := heading.norm(); norm > 0 {
		v.add(a.Length/norm, &heading)
		return v
	}
	return vector{a.Length}
}

// From returns the point at the arrow's tip when its tail is at origin.
func (a Arrow) From(origin []float64) []float64 {
	v, tip := a.vector(), make([]float64, len(origin))
	copy(tip, v[:])
	for i := range tip {
		tip[i] += origin[i]
	}
	return tip
}

// A Ball is the region in which an instance's constants are valid.
type Ball struct {
	Center []float64 `json:"center"` // x*
	Radius float64   `json:"radius"`
}

func drawDim(d *check.Draw) int {
	return check.Pick(d, "dimension", 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, maxDim)
}

func drawScale(d *check.Draw) float64 { return d.Log("scale", 0.03, 10) }

func drawBall(d *check.Draw, dim int) Ball {
	radius := d.Log("radius", 0.01, 100)
	return Ball{d.Vector("center", dim, -2*radius, 2*radius), radius}
}

// Size returns the largest magnitude of a coordinate in the ball.
func (b Ball) Size() float64 { return floats.Norm(b.Center, math.Inf(1)) + b.Radius }

// dim is below the length of an overlong Center, which a flow then refuses.
func (b Ball) dim() int { return min(len(b.Center), maxDim) }

// drawCurvatures draws a spectrum whose least value is scale.
func drawCurvatures(d *check.Draw, dim int, scale, spread float64) []float64 {
	curvatures := []float64{scale}
	for len(curvatures) < dim {
		curvatures = append(curvatures, d.Log("curvature", scale, spread*scale))
	}
	return curvatures
}

// drawHorizon draws a duration for a flow whose fastest motion has the given rate.
// The cost of integrating it then does not depend on the scale.
func drawHorizon(d *check.Draw, rate float64) float64 { return d.Log("horizon", 4/rate, 60/rate) }

package flows

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A Surface is a performative risk with a critical point at x*. Unless it is a
// Spiral it is a wave: with v = Qu for a rotation Q,
//
//	PR = Σ h_i v_i²/2 + 2 a_i sin²(w_i v_i/2)/w_i²,
//
// whose curvature along axis i swings between h_i − a_i and h_i + a_i.
type Surface struct {
	Ball
	Curvatures  []float64 `json:"curvatures,omitempty"`  // h
	Ripples     []float64 `json:"ripples,omitempty"`     // a; none for a quadratic
	Frequencies []float64 `json:"frequencies,omitempty"` // w
	Turns       []float64 `json:"turns,omitempty"`       // the angles of Q
	Spiral      *Spiral   `json:"spiral,omitempty"`
}

// A Spiral is the planar risk
//
//	PR = σ s² (1 + a cos(angle + b ln s))/2,  0 ≤ a < 1.
//
// Its valley winds around x*, so that descending it can lead away from x* at first.
type Spiral struct {
	Scale float64 `json:"scale"` // σ
	Depth float64 `json:"depth"` // a
	Twist float64 `json:"twist"` // b
}

// drawSurface draws a surface that meets Assumption 1.
func drawSurface(d *check.Draw) Surface {
	switch shape := check.Pick(d, "shape", "round", "quadratic", "wave", "spiral"); shape {
	case "spiral":
		return Surface{Ball: drawBall(d, 2), Spiral: &Spiral{drawScale(d), d.Range("depth", 0, 0.9), d.Range("twist", -7, 7)}}
	case "wave":
		return drawWave(d, 0.95)
	case "quadratic":
		return drawQuadratic(d, 20)
	default:
		return drawQuadratic(d, 1)
	}
}

func drawQuadratic(d *check.Draw, spread float64) Surface {
	dim := drawDim(d)
	s := Surface{Ball: drawBall(d, dim), Curvatures: drawCurvatures(d, dim, drawScale(d), spread)}
	if spread > 1 {
		s.Turns = d.Vector("turns", dim-1, -math.Pi, math.Pi)
	}
	return s
}

// drawWave draws ripples up to the given multiple of their axis's curvature.
func drawWave(d *check.Draw, roughness float64) Surface {
	s := drawQuadratic(d, 10)
	for _, h := range s.Curvatures {
		s.Ripples = append(s.Ripples, d.Range("ripple", -roughness*h, roughness*h))
		s.Frequencies = append(s.Frequencies, d.Log("frequency", 0.5/s.Radius, 30/s.Radius))
	}
	return s
}

// Constants returns those of Assumption 1 for the surface alone, with no perturbation.
func (s Surface) Constants() attraction.Constants {
	if p := s.Spiral; p != nil {
		a, j := math.Abs(p.Depth), math.Sqrt(p.Twist*p.Twist+5)
		return attraction.Constants{
			C1: p.Scale * (1 - a) / 2, C2: p.Scale * (1 + a) / 2,
			C3: p.Scale * (1 - a) / j, C4: p.Scale * (1 + a*j/2), Radius: s.Radius,
		}
	}
	least, most := math.Inf(1), 0.0
	h, a := vectorOf(s.Curvatures), vectorOf(s.Ripples)
	for i := range s.dim() {
		least, most = min(least, h[i]-math.Abs(a[i])), max(most, h[i]+math.Abs(a[i]))
	}
	return attraction.Constants{C1: least / 2, C2: most / 2, C3: least, C4: most, Radius: s.Radius}
}

// stiffness estimates the fastest rate in the surface's PRM flow.
func (s Surface) stiffness() float64 {
	if p := s.Spiral; p != nil {
		return s.Constants().C4 + p.Scale*p.Depth*math.Abs(p.Twist)/2
	}
	return s.Constants().C4
}

// A surfaceRisk realizes a surface and a perturbation g as R(x, y) = PR(x) + ⟨g(y), y − x⟩.
type surfaceRisk struct {
	dim                              int
	center                           vector
	curvatures, ripples, frequencies vector
	axes                             rotation
	spiral                           *Spiral
	perturb                          func(u, slope vector) vector // g, given u and the gradient of PR
}

func (s Surface) risk(perturb func(u, slope vector) vector) *surfaceRisk {
	r := &surfaceRisk{
		dim: s.dim(), center: vectorOf(s.Center), axes: newRotation(s.Turns, s.dim()), spiral: s.Spiral, perturb: perturb,
		curvatures: vectorOf(s.Curvatures), ripples: vectorOf(s.Ripples), frequencies: vectorOf(s.Frequencies),
	}
	if s.Spiral != nil {
		r.dim = 2
	}
	return r
}

func (r *surfaceRisk) Dim() int { return r.dim }

func (r *surfaceRisk) Value(x, y []float64) float64 {
	u, deployed := offset(x, &r.center), offset(y, &r.center)
	if u == deployed {
		return r.height(u)
	}
	g := r.perturb(deployed, r.slope(deployed))
	deployed.add(-1, &u)
	return r.height(u) + g.dot(&deployed)
}

func (r *surfaceRisk) Gradient(dst, x []float64) {
	u := offset(x, &r.center)
	slope := r.slope(u)
	g := r.perturb(u, slope)
	for i := range dst {
		dst[i] = slope[i] - g[i]
	}
}

func (r *surfaceRisk) Perturbation(dst, x []float64) {
	u := offset(x, &r.center)
	g := r.perturb(u, r.slope(u))
	copy(dst, g[:])
}

// height returns PR.
func (r *surfaceRisk) height(u vector) (sum float64) {
	if p := r.spiral; p != nil {
		_, cos := p.phase(&u)
		return p.Scale * u.dot(&u) * (1 + p.Depth*cos) / 2
	}
	r.axes.apply(&u)
	for i, v := range u[:r.dim] {
		sum += r.curvatures[i] * v * v / 2
		if a, w := r.ripples[i], r.frequencies[i]; a != 0 {
			wave := math.Sin(w*v/2) / w
			sum += 2 * a * wave * wave
		}
	}
	return sum
}

// slope returns the gradient of PR.
func (r *surfaceRisk) slope(u vector) vector {
	if p := r.spiral; p != nil {
		sin, cos := p.phase(&u)
		outward, around := p.Scale*(1+p.Depth*(cos-p.Twist*sin/2)), -p.Scale*p.Depth*sin/2
		return vector{outward*u[0] - around*u[1], outward*u[1] + around*u[0]}
	}
	r.axes.apply(&u)
	for i, v := range u[:r.dim] {
		u[i] = r.curvatures[i] * v
		if a, w := r.ripples[i], r.frequencies[i]; a != 0 {
			u[i] += a * math.Sin(w*v) / w
		}
	}
	r.axes.undo(&u)
	return u
}

// phase returns the sine and cosine of angle + b ln s.
func (p *Spiral) phase(u *vector) (sin, cos float64) {
	s := math.Sqrt(u[0]*u[0] + u[1]*u[1])
	if s == 0 {
		return 0, 1
	}
	sin, cos = math.Sincos(p.Twist * math.Log(s))
	return (sin*u[0] + cos*u[1]) / s, (cos*u[0] - sin*u[1]) / s
}

package gen

import (
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/polyline"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/sim"
)

// drawKinks reaches beyond the smooth and linear shapes. Worst cases jump between
// the extreme curvatures, and between the extreme responses, so most of these do.
func (in *Instance) drawKinks(d *check.Draw, travel float64) {
	const smooth, huber, narrow, pieces = 0, 1, 2, 3
	length := in.Length()
	switch kind := check.Pick(d, "curvature", huber, smooth, narrow, narrow, pieces, pieces, pieces, pieces); {
	case in.Kappa == 1:
		in.Sharpness = 1
	case kind == narrow && travel > 0:
		in.Huber, in.Sharpness = true, d.Log("narrowness", 0.5*travel/length, 8*travel/length)
	case kind == narrow: // slow convergence needs a steep part as narrow as 1/t
		in.Huber, in.Sharpness = true, d.Log("narrowness", 10/length, 1e6/length)
	case kind == pieces:
		in.Sharpness, in.Knots = d.Log("piece sharpness", 0.5/length, 30/length), drawKnots(d, "knots", 1)
		steep, between := d.Bool("steep at first"), rarely(d, "curvatures between", 4)
		for range len(in.Knots) + 1 {
			curvature := 0.0
			if between {
				curvature = d.Range("curvatures", 0, 1)
			} else if steep {
				curvature = 1
			}
			in.Curvatures, steep = append(in.Curvatures, curvature), !steep
		}
	default:
		in.Huber, in.Sharpness = kind == huber, d.Log("sharpness", 0.1/length, 100/length)
	}
	if in.Kappa > 1 && d.Bool("bent aside") {
		in.Bend = vector(d, "bend", in.Dim, length)
	}
	if in.Rho > 0 && (in.Kappa == 1 || d.Bool("folded")) {
		in.Folds = drawKnots(d, "folds", length)
	}
}

func drawKnots(d *check.Draw, name string, size float64) []float64 {
	knots := d.Vector(name, check.Pick(d, "number of "+name, 1, 1, 2, 2, 2, 3), -size, size)
	slices.Sort(knots)
	return knots
}

// folded is a location map that responds to x̄ + φ(y − x̄), where φ acts on each
// coordinate and has the slopes ±1. It keeps the map's Lipschitz constant.
type folded struct {
	location    sim.Location
	equilibrium []float64
	fold        polyline.Function
}

func (in Instance) folded(m sim.Location, equilibrium []float64) folded {
	slopes := filled(len(in.Folds)+1, 1)
	for j := 1; j < len(slopes); j += 2 {
		slopes[j] = -1
	}
	return folded{m, equilibrium, polyline.Function{Knots: in.Folds, Slopes: slopes}}
}

// appendSeen appends the decision that the location map responds to.
func (m folded) appendSeen(seen, y []float64) []float64 {
	for i, center := range m.equilibrium {
		seen = append(seen, center+m.fold.At(y[i]-center))
	}
	return seen
}

func (m folded) Dims() (decision, outcome int) { return m.location.Dims() }
func (m folded) Sample(z, y []float64, random *sim.Stream) {
	m.location.Sample(z, m.appendSeen(nil, y), random)
}
func (m folded) CovarianceAt(y []float64) [][]float64 { return m.location.CovarianceAt(y) }
func (m folded) Support(y []float64) []sim.Atom       { return m.location.Support(m.appendSeen(nil, y)) }

func (m folded) MeanAt(mean, y []float64) {
	var room [8]float64 // spares the usual dimensions an allocation in every step
	m.location.MeanAt(mean, m.appendSeen(room[:0], y))
}

func (m folded) Sampler(width int) func(z, y []float64, random *sim.Stream) {
	size := len(m.equilibrium) * width
	sample, seen, centers, scratch := m.location.Sampler(width), make([]float64, size), make([]float64, size), make([]float64, 2*size)
	vec.Broadcast(centers, m.equilibrium)
	return func(z, y []float64, random *sim.Stream) {
		vec.Sub(seen, y, centers)
		m.fold.Apply(seen, scratch)
		vec.Add(seen, seen, centers)
		sample(z, seen, random)
	}
}

// Kinds names the instance's loss and feedback, for a reader.
func (in Instance) Kinds() (loss, feedback string) {
	loss, feedback = string(in.Family), "linear"
	switch {
	case in.Family == Reweighted:
		loss, feedback = string(Quadratic), "reweighted"
	case in.Family == Interpolated:
		loss, feedback = "the worst", "the worst"
	case in.Family != NonQuadratic:
	case in.Kappa == 1:
		loss = string(Quadratic)
	case in.Huber || len(in.Knots) > 0:
		loss = "piecewise quadratic"
	default:
		loss = "ln cosh"
	}
	switch {
	case in.Rho == 0:
		feedback = "none"
	case len(in.Folds) > 0:
		feedback = "piecewise linear"
	}
	return loss, feedback
}

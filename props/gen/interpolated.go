package gen

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/simplex"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// An Interpolant gives the functions of the interpolated family. With x and y
// measured from the equilibrium, which is the instance's Origin,
//
//	loss        α|x|²/2 + (L − α)H(x) − ⟨x, z⟩
//	outcome     z = γβ·d(y) ± σ·Spread/|Spread|
//	regularizer Ridge·|x|²/2 + L·R(x).
//
// Whatever the numbers are, H is convex and 1-smooth, R is convex, and d is
// 1-Lipschitz, so the instance has the constants that it states.
type Interpolant struct {
	// H is the Moreau envelope of the maximum of these planes and 0.
	Loss []Plane `json:"loss,omitempty"`
	// R is the maximum of these planes and 0.
	Penalty []Plane `json:"penalty,omitempty"`
	// d takes 0 to 0, and each From to its To if a 1-Lipschitz map can.
	Shift []Move `json:"shift,omitempty"`
}

// A Plane is the function ⟨Slope, x⟩ − Depth. Its depth is not negative.
type Plane struct {
	Slope []float64 `json:"slope"`
	Depth float64   `json:"depth"`
}

// A Move is one point of a map's graph.
type Move struct {
	From []float64 `json:"from"`
	To   []float64 `json:"to"`
}

const maxPieces = 256

func (in Instance) validateInterpolant() error {
	p := in.Interpolant
	if p == nil || max(len(p.Loss), len(p.Penalty), len(p.Shift)) > maxPieces {
		return fmt.Errorf("the %s family needs an interpolant, with at most %d pieces in each part", in.Family, maxPieces)
	}
	err := theory.Require(in.L1+in.Box+in.Ball+in.NoiseGrowth == 0, "no l1, box, ball or growing noise in the interpolated family")
	for _, plane := range slices.Concat(p.Loss, p.Penalty) {
		err = cmp.Or(err, required("a slope", plane.Slope, in.Dim), within("depth", 0, math.MaxFloat64, plane.Depth))
	}
	for _, move := range p.Shift {
		err = cmp.Or(err, required("from", move.From, in.Dim), required("to", move.To, in.Dim))
	}
	return err
}

func (in Instance) interpolated(ridge sim.Penalty) (sim.Problem, []float64, error) {
	c, center := in.Constants(), padded(in.Origin, in.Dim)
	loss := envelopeLoss{newPlanes(in.Interpolant.Loss, center), c.Alpha, c.L - c.Alpha}
	shift := newExtension(in.Interpolant.Shift, center, c.GammaBeta, along(in.Spread, in.Dim, math.Sqrt(in.Sigma2)))
	p := sim.Problem{Loss: loss, Map: shift, Regularizer: ridge, Risk: envelopeRisk{loss, shift}}
	if len(in.Interpolant.Penalty) > 0 {
		p.Regularizer = polyhedral{newPlanes(in.Interpolant.Penalty, center), c.L, in.Ridge}
	}
	return p, center, nil
}

// planes are affine functions of x − center. The first is 0.
type planes struct {
	center, depths []float64
	slopes         [][]float64
}

func newPlanes(list []Plane, center []float64) planes {
	p := planes{center, []float64{0}, [][]float64{make([]float64, len(center))}}
	for _, plane := range list {
		p.depths, p.slopes = append(p.depths, plane.Depth), append(p.slopes, plane.Slope)
	}
	return p
}

func (p planes) offset(x []float64) []float64 {
	return floats.SubTo(make([]float64, len(x)), x, p.center)
}

// at returns each plane's value at an offset, divided by t.
func (p planes) at(offset []float64, t float64) []float64 {
	values := make([]float64, len(p.slopes))
	for j, slope := range p.slopes {
		values[j] = (dense.Dot(slope, offset) - p.depths[j]) / t
	}
	return values
}

type envelopeLoss struct {
	planes
	alpha, spread float64
}

func (l envelopeLoss) Value(x, z []float64) float64 {
	offset := l.offset(x)
	values := l.at(offset, 1)
	m := simplex.Maximize(l.slopes, values)
	envelope := -dense.Dot(m.Mean, m.Mean) / 2
	for k, j := range m.Points {
		envelope += m.Weights[k] * values[j]
	}
	return l.alpha*dense.Dot(offset, offset)/2 + l.spread*envelope - dense.Dot(offset, z)
}

func (l envelopeLoss) Gradient(g, x, z []float64) {
	offset := l.offset(x)
	for i, u := range simplex.Maximize(l.slopes, l.at(offset, 1)).Mean {
		g[i] = float64(l.alpha*offset[i]) + float64(l.spread*u) - z[i]
	}
}

// Hessian is that of the piece at x, where H is curved along the edges between
// the slopes in use and flat across them.
func (l envelopeLoss) Hessian(h, x, _ []float64) {
	clear(h)
	hessian := dense.Matrix{Rows: len(x), Cols: len(x), Data: h}
	hessian.AddDiagonal(l.alpha)
	var basis [][]float64
	for _, edge := range simplex.Maximize(l.slopes, l.at(l.offset(x), 1)).Edges(l.slopes).ToRows() {
		length := norm(edge)
		for _, b := range basis {
			floats.AddScaled(edge, -dense.Dot(edge, b), b)
		}
		if rest := norm(edge); rest > 1e-7*length {
			floats.Scale(1/rest, edge)
			basis = append(basis, edge)
			hessian.AddOuter(l.spread, edge)
		}
	}
}

type envelopeRisk struct {
	loss  envelopeLoss
	shift extension
}

func (r envelopeRisk) Value(x, y []float64) float64 { return r.loss.Value(x, r.shift.mean(y)) }
func (r envelopeRisk) Gradient(g, x, y []float64)   { r.loss.Gradient(g, x, r.shift.mean(y)) }
func (r envelopeRisk) Hessian(h, x, _ []float64)    { r.loss.Hessian(h, x, nil) }

type polyhedral struct {
	planes
	weight, ridge float64
}

func (r polyhedral) Value(x []float64) float64 {
	offset := r.offset(x)
	return r.ridge*dense.Dot(offset, offset)/2 + r.weight*slices.Max(r.at(offset, 1))
}

func (r polyhedral) Prox(x []float64, eta float64) {
	shrink, offset := 1/(1+float64(eta*r.ridge)), r.offset(x)
	floats.Scale(shrink, offset)
	r.proxOfPlanes(x, offset, eta*r.weight*shrink)
}

func (r polyhedral) MinimizeLinear(g []float64) {
	r.proxOfPlanes(g, floats.ScaleTo(make([]float64, len(g)), -1/r.ridge, g), r.weight/r.ridge)
}

// proxOfPlanes sets x to the proximal point of t·R at an offset.
func (r polyhedral) proxOfPlanes(x, offset []float64, t float64) {
	for i, s := range simplex.Maximize(r.slopes, r.at(offset, t)).Mean {
		x[i] = r.center[i] + (offset[i] - float64(t*s))
	}
}

// An extension is a 1-Lipschitz map through given moves. Twice the gradient of a
// convex 1-smooth function, minus the identity, is 1-Lipschitz; the map is the
// second half of that at (y, 0), for an envelope with the slopes (from, to)/2.
type extension struct {
	planes      // whose slopes are the moves' starts
	graph, ends [][]float64
	gain        float64
	atCenter    []float64
	noise       []float64
}

func newExtension(moves []Move, center []float64, gain float64, noise []float64) extension {
	zero := make([]float64, len(center))
	e := extension{planes: planes{center: center}, gain: gain, atCenter: zero, noise: noise}
	for _, move := range append([]Move{{zero, zero}}, moves...) {
		e.slopes, e.ends, e.graph = append(e.slopes, move.From), append(e.ends, move.To), append(e.graph, slices.Concat(move.From, move.To))
		e.depths = append(e.depths, (dense.Dot(move.From, move.From)-dense.Dot(move.To, move.To))/4)
	}
	e.atCenter = e.mean(center)
	return e
}

func (e extension) mean(y []float64) []float64 {
	mean := make([]float64, len(y))
	simplex.Maximize(e.graph, e.at(e.offset(y), 0.5)).Mix(mean, e.ends)
	for i, v := range mean {
		mean[i] = float64(e.gain*v) - e.atCenter[i]
	}
	return mean
}

func (e extension) Dims() (decision, outcome int) { return len(e.center), len(e.center) }

func (e extension) Support(y []float64) []sim.Atom {
	up := e.mean(y)
	down := floats.SubTo(make([]float64, len(y)), up, e.noise)
	floats.Add(up, e.noise)
	return []sim.Atom{{Probability: 0.5, Outcome: up}, {Probability: 0.5, Outcome: down}}
}

func (e extension) Sample(z, y []float64, random *sim.Stream) {
	copy(z, e.Support(y)[random.IntN(2)].Outcome)
}

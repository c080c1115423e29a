package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A BlockLoss computes the gradients of a whole block at once.
type BlockLoss interface {
	Loss
	// Gradients returns Gradient for blocks of the given width. One goroutine
	// uses the result, so it may own scratch memory.
	Gradients(width int) func(g, x, z []float64)
}

// A BlockValueLoss computes the values of a whole block at once. Only
// [Clipped] needs values.
type BlockValueLoss interface {
	Loss
	// Values returns Value for blocks of the given width, one value a replica.
	Values(width int) func(values, x, z []float64)
}

// A BlockMap draws a whole block of independent outcomes at once.
type BlockMap interface {
	Map
	// Sampler returns Sample for blocks of the given width. One goroutine uses
	// the result, so it may own scratch memory.
	Sampler(width int) func(z, y []float64, random *Stream)
}

// A BlockRegularizer applies its proximal map to a whole block at once.
type BlockRegularizer interface {
	Regularizer
	// Proxes returns Prox for blocks of the given width.
	Proxes(width int) func(x []float64, eta float64)
}

// Sampler returns a function that samples any map in blocks of the given width.
func Sampler(m Map, width int) func(z, y []float64, random *Stream) {
	if block, ok := m.(BlockMap); ok {
		return block.Sampler(width)
	}
	decision, outcome := m.Dims()
	zs, ys := newLane(outcome, width), newLane(decision, width)
	return func(z, y []float64, random *Stream) {
		for k := range width {
			m.Sample(zs.vector, ys.read(y, k), random)
			zs.write(z, k)
		}
	}
}

func (p Problem) gradients(width int) func(g, x, z []float64) {
	if block, ok := p.Loss.(BlockLoss); ok {
		return block.Gradients(width)
	}
	if width == 1 {
		return p.Loss.Gradient
	}
	decision, outcome := p.Map.Dims()
	gs, xs, zs := newLane(decision, width), newLane(decision, width), newLane(outcome, width)
	return func(g, x, z []float64) {
		for k := range width {
			p.Loss.Gradient(gs.vector, xs.read(x, k), zs.read(z, k))
			gs.write(g, k)
		}
	}
}

func (p Problem) values(width int) func(values, x, z []float64) {
	if block, ok := p.Loss.(BlockValueLoss); ok {
		return block.Values(width)
	}
	decision, outcome := p.Map.Dims()
	xs, zs := newLane(decision, width), newLane(outcome, width)
	return func(values, x, z []float64) {
		for k := range values {
			values[k] = p.Loss.Value(xs.read(x, k), zs.read(z, k))
		}
	}
}

func (p Problem) proxes(width int) func(x []float64, eta float64) {
	r := p.regularizer()
	if block, ok := r.(BlockRegularizer); ok {
		return block.Proxes(width)
	}
	xs := newLane(p.Dim(), width)
	return func(x []float64, eta float64) {
		for k := range width {
			r.Prox(xs.read(x, k), eta)
			xs.write(x, k)
		}
	}
}

// descents returns the proximal gradient step dst = prox_{ηr}(x − ηg) for
// blocks of the given width. dst may be x.
func (p Problem) descents(width int) func(dst, x, g []float64, eta float64) {
	if r, ok := p.elasticNet(); ok {
		return func(dst, x, g []float64, eta float64) { vec.Step(dst, x, g, eta, eta*r.L1, r.shrink(eta)) }
	}
	prox := p.proxes(width)
	return func(dst, x, g []float64, eta float64) {
		vec.AddScaled(dst, x, -eta, g)
		prox(dst, eta)
	}
}

// gradientSteps returns dst = prox_{ηr}(from − η∇ℓ(x, z)) for blocks of the given
// width. dst may be from or x. For the commonest losses it never stores the
// gradient, which saves a pass over the block.
func (p Problem) gradientSteps(width int) func(dst, from, x, z []float64, eta float64) {
	if r, ok := p.elasticNet(); ok {
		if c, ok := isotropicCurvature(p.Loss); ok {
			return func(dst, from, x, z []float64, eta float64) {
				vec.StepToward(dst, from, x, z, eta*c, eta*r.L1, r.shrink(eta))
			}
		}
	}
	gradients, descend, g := p.gradients(width), p.descents(width), make([]float64, p.Dim()*width)
	general := func(dst, from, x, z []float64, eta float64) {
		gradients(g, x, z)
		descend(dst, from, g, eta)
	}
	loss, ok := p.Loss.(Logistic)
	if !ok || loss.FreeIntercept {
		return general
	}
	prox, moves := p.proxes(width), make([]float64, width)
	return func(dst, from, x, z []float64, eta float64) {
		if &from[0] != &x[0] {
			general(dst, from, x, z, eta)
			return
		}
		logisticResiduals(moves, x, z)
		vec.Scale(moves, -eta, moves)
		vec.CombineColumns(dst, moves, z[:len(x)], math.FMA(-eta, loss.Ridge, 1), x)
		prox(dst, eta)
	}
}

// elasticNet returns the regularizer if it is at most l1 and ridge about zero.
func (p Problem) elasticNet() (Penalty, bool) {
	r, ok := p.Penalty()
	return r, ok && !r.Constrained() && len(r.Origin) == 0
}

// A lane carries one replica's vector out of a block and back.
type lane struct {
	vector []float64
	width  int
}

func newLane(rows, width int) lane { return lane{make([]float64, rows), width} }

// read loads replica k of the block and returns the lane's vector.
func (l lane) read(block []float64, k int) []float64 {
	for i := range l.vector {
		l.vector[i] = block[i*l.width+k]
	}
	return l.vector
}

// write stores the lane's vector as replica k of the block.
func (l lane) write(block []float64, k int) {
	for i, v := range l.vector {
		block[i*l.width+k] = v
	}
}

// column returns a copy of replica k of a block, or nil if there is no block.
func column(block []float64, width, k int) []float64 {
	if block == nil {
		return nil
	}
	return newLane(len(block)/width, width).read(block, k)
}

// broadcast returns a block whose every replica is v, or nil if v is empty.
func broadcast(v []float64, width int) []float64 {
	if len(v) == 0 {
		return nil
	}
	block := make([]float64, len(v)*width)
	vec.Broadcast(block, v)
	return block
}

func row(block []float64, width, i int) []float64 { return block[i*width:][:width] }

package symbolic

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/sim"
)

var (
	_ sim.BlockLoss      = cost{}
	_ sim.BlockValueLoss = cost{}
	_ sim.ResponsiveLoss = cost{}
	_ sim.CurvedLoss     = cost{}
	_ sim.ReactingRisk   = population{}
	_ sim.BlockResponse  = response{}
	_ sim.BlockMap       = sampler{}
)

func newProblem(typed *typedrisk.Model, risk population) sim.Problem {
	dim := len(typed.X)
	if typed.Loss == nil {
		return sim.Problem{Loss: risk.cost, Map: sim.Echo{Dim: dim}, Risk: risk}
	}
	p := sim.Problem{Loss: newCost(typed.Loss, typed.X, []string{typedrisk.Z}), Risk: risk}
	if typed.Probability != nil {
		p.Map = sim.Bernoulli{Probability: response{single(typed.Y, typed.Probability)}, Dim: dim}
	} else {
		p.Map = sampler{single(slices.Concat(typed.Y, typed.Noise), typed.Draw), dim, len(typed.Noise)}
	}
	return p
}

func single(inputs []string, e *formula.Expr) *function {
	return newFunction(inputs, func() formulas { return formulas{e} })
}

// A cost is a loss or a risk: a function of the decision and of something else.
type cost struct{ value, gradient, outcomeGradient, hessian *function }

func newCost(e *formula.Expr, decision, other []string) cost {
	inputs := slices.Concat(decision, other)
	return cost{
		value:           single(inputs, e),
		gradient:        newFunction(inputs, func() formulas { return typedrisk.Gradient(e, decision) }),
		outcomeGradient: newFunction(inputs, func() formulas { return typedrisk.Gradient(e, other) }),
		hessian:         newFunction(inputs, func() formulas { return typedrisk.Hessian(e, decision, decision) }),
	}
}

func (c cost) Value(x, z []float64) float64          { return c.value.scalar(x, z) }
func (c cost) Gradient(g, x, z []float64)            { c.gradient.at(g, x, z) }
func (c cost) Hessian(h, x, z []float64)             { c.hessian.at(h, x, z) }
func (c cost) Values(int) func(v, x, z []float64)    { return c.value.overBlocks() }
func (c cost) Gradients(int) func(g, x, z []float64) { return c.gradient.overBlocks() }

func (c cost) OutcomeGradients() func(g, x, z []float64) { return c.outcomeGradient.overBlocks() }

// A population is a model's risk, as package sim uses it.
type population struct {
	cost
	model      *Model
	landscapes func() func() *typedrisk.Landscape
}

func (p population) Reaction(g, x []float64) { p.model.Perturbation(g, x) }

func (p population) Domain() [][2]float64 { return p.model.Definition().Domain }

func (p population) Landscape() *typedrisk.Landscape { return p.landscapes()() }

type response struct{ f *function }

func (r response) At(y []float64) float64 { return r.f.scalar(y, nil) }

func (r response) Values(int) func(values, y []float64) {
	block := r.f.overBlocks()
	return func(values, y []float64) { block(values, y, nil) }
}

// A sampler draws outcomes by a formula of the deployed decision and of noise.
type sampler struct {
	draw       *function
	dim, noise int
}

func (s sampler) Dims() (decision, outcome int) { return s.dim, 1 }

func (s sampler) Sample(z, y []float64, random *sim.Stream) { s.Sampler(1)(z, y, random) }

func (s sampler) Sampler(width int) func(z, y []float64, random *sim.Stream) {
	draw, noise := s.draw.overBlocks(), make([]float64, s.noise*width)
	return func(z, y []float64, random *sim.Stream) {
		random.Normals(noise[:width])
		random.Uniforms(noise[width:])
		draw(z, y, noise)
	}
}

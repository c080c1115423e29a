package stochastic

import (
	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
)

var (
	finiteNoises     = []gen.Noise{gen.Discrete, gen.Rademacher}
	continuousNoises = []gen.Noise{gen.Gaussian, gen.Uniform, gen.Laplace, gen.Student}
	withRidge        = []gen.Terms{gen.Ridge, gen.Ridge, gen.Ridge | gen.L1, gen.Ridge | gen.Box, gen.Ridge | gen.Ball}
	// The logistic family comes once to the others' twice: its equilibrium is costly, and its bounds are slack.
	weightedFamilies = []gen.Family{
		gen.Quadratic, gen.Quadratic, gen.Reweighted, gen.Reweighted, gen.NonQuadratic, gen.NonQuadratic, gen.Logistic,
	}
)

// The spaces on which each kind of expectation is available.
var (
	wholeSpace  = gen.Space{Families: weightedFamilies}
	finiteSpace = gen.Space{Families: weightedFamilies, Noises: finiteNoises}
	linearSpace = gen.Space{Families: []gen.Family{gen.Quadratic}, Regularizers: []gen.Terms{0, gen.Ridge}, MaxKappa: 1e3}
	// These two are well conditioned, so that whole schedules can be simulated.
	noiselessSpace = gen.Space{Families: []gen.Family{gen.Quadratic, gen.NonQuadratic}, Noiseless: true, MaxKappa: 10}
	sampledSpace   = gen.Space{Families: weightedFamilies, Noises: continuousNoises, Noisy: true, MaxKappa: 3, MaxDim: 4}
)

// strongFeedback is the limit on ρ in statements that hold for any ρ.
var strongFeedback = gen.Below(3)

// contractive is the limit γβ < α + λ.
func contractive(ridge float64) float64 { return 1 + ridge }

func drawIn(d *check.Draw, space gen.Space, rhoBelow func(ridge float64) float64) scenario {
	space.RhoBelow = rhoBelow
	return scenario{Instance: space.Draw(d)}
}

// offset draws a point around the equilibrium, a few times as far as the start.
func (s scenario) offset(d *check.Draw, name string) []float64 {
	return d.Vector(name, s.Dim, -2*s.Length(), 2*s.Length())
}

// Step sizes, in units of 1/L.
const (
	shortestStep  = 1e-3
	belowFullStep = 0.999 // the longest where η < 1/L is strict
)

// drawStep draws η between the given multiples of 1/L.
func (s *scenario) drawStep(d *check.Draw, shortest, longest float64) {
	smoothness := s.Constants().L
	s.Step = d.Log("eta", shortest/smoothness, longest/smoothness)
}

// favorClipping narrows two in three cases of the clipped model to where it
// clips: a loss that comes near zero, a light ridge, and a step well beyond
// 1/(2L). It returns the shortest step to draw.
func favorClipping(d *check.Draw, m model, space *gen.Space) (shortest float64) {
	if m != clippedModel || d.Int("clipping", 0, 2) == 0 {
		return shortestStep
	}
	space.Families, space.MaxRidge = []gen.Family{gen.Quadratic, gen.Reweighted}, 0.3
	if space.Noiseless {
		space.Families = space.Families[:1]
	}
	return 0.7
}

// anyStep draws one step of any model, at any ρ.
func anyStep(d *check.Draw) scenario {
	m, space := check.Pick(d, "model", allModels...), finiteSpace
	shortest := favorClipping(d, m, &space)
	s := drawIn(d, space, strongFeedback)
	s.Model = m
	s.drawStep(d, shortest, belowFullStep)
	return s
}

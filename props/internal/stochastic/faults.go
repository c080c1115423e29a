package stochastic

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/props/internal/faulty"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A fault is a mistake planted in a trial after its method has been tuned.
type fault struct {
	name  string
	kind  check.FaultKind
	title string
	plant func(*trial)
}

// Faults in a bound, made by misinforming package theory.
var (
	noFeedback = fault{"no-feedback", check.BoundFault, "γβ dropped from the bound", func(t *trial) {
		t.Constants.GammaBeta = 0
	}}
	weakerFeedback = fault{"weaker-feedback", check.BoundFault, "0.99ρ in place of ρ", func(t *trial) {
		t.Constants.GammaBeta *= 0.99
	}}
	noNoise = fault{"no-noise", check.BoundFault, "σ² dropped from the bound", func(t *trial) {
		t.Constants.Sigma2 = 0
	}}
	faintNoise = fault{"faint-noise", check.BoundFault, "σ²/100 in the bound that sg-contraction puts on a run", func(t *trial) {
		t.misinform = func(s *theory.Setting) {
			if t.guarantee.ID == "sg-contraction" {
				s.Sigma2 /= 100
			}
		}
	}}
	quietGradients = fault{"quiet-gradients", check.BoundFault, "σ² dropped from the online methods' gradient bound", func(t *trial) {
		t.misinform = func(s *theory.Setting) {
			if t.guarantee.ID == "online-reduction" {
				s.Sigma2 = 0
			}
		}
	}}
	decayIgnored = fault{"decay-ignored", check.BoundFault, "a decaying step given the bounds of its first step", func(t *trial) {
		t.misinform = func(s *theory.Setting) { s.Step, s.Steps = t.Step, nil }
	}}
	memoryIgnored = fault{"memory-ignored", check.BoundFault, "the bounds of a population without memory", func(t *trial) {
		t.misinform = func(s *theory.Setting) { s.Memory = 0 }
	}}
	batchDoubled = fault{"batch-doubled", check.BoundFault, "the bounds of a batch twice as large", func(t *trial) {
		t.misinform = func(s *theory.Setting) { s.Batch *= 2 }
	}}
	clippedAsGradient = fault{"clipped-as-sg", check.BoundFault, "the clipped method always given the guarantees of sg", func(t *trial) {
		t.misinform = func(s *theory.Setting) {
			if s.Method == clipped {
				s.Method = stochasticGradient
			}
		}
	}}
	noTheta = fault{"no-theta", check.BoundFault, "θ = 0 in the accelerated bound", func(t *trial) {
		t.Constants.Alpha, t.Constants.GammaBeta = t.Constants.Alpha-2*t.Constants.GammaBeta, 0 // m is unchanged
	}}
	curvedClipping = fault{"curved-clipping", check.BoundFault, "α₂ = α for the clipped model", func(t *trial) {
		if t.Model == clippedModel {
			t.curvature.Alpha2 = t.Constants.Alpha
		}
	}}
	longerStep = fault{"longer-step", check.BoundFault, "steps up to 1/L allowed in place of 1/(2L)", func(t *trial) {
		t.Step *= 2
		t.Constants.Alpha /= 2
		t.Constants.L /= 2
	}}
)

// Faults in a schedule.
var (
	shortStages = fault{"short-stages", check.AlgorithmFault, "every stage a quarter as long", func(t *trial) {
		t.reviseStages(func(s *theory.Stage) { s.Deployments /= 4 })
	}}
	longStages = fault{"long-stages", check.AlgorithmFault, "every stage twice as long", func(t *trial) {
		t.reviseStages(func(s *theory.Stage) { s.Deployments *= 2 })
	}}
	oneInnerStep = fault{"one-inner-step", check.AlgorithmFault, "the inner solve stopped after one step", func(t *trial) {
		t.reviseStages(func(s *theory.Stage) { s.Inner = 1 })
	}}
	eagerDeployment = fault{"eager-deployment", check.AlgorithmFault, "a deployment after every step", func(t *trial) {
		t.reviseStages(func(s *theory.Stage) { s.Deployments, s.Inner = s.Samples(), 1 })
	}}
)

func (t *trial) reviseStages(revise func(*theory.Stage)) {
	t.revise = func(plan *theory.Plan) {
		for k := range plan.Schedule {
			revise(&plan.Schedule[k])
		}
	}
}

// Faults in an algorithm or in the data that it sees.
var (
	skippedProx = fault{"skipped-prox", check.AlgorithmFault, "the proximal map skipped", func(t *trial) {
		t.Problem.Regularizer = nil
	}}
	responseTwice = fault{"response-twice", check.AlgorithmFault, "the response applied twice", func(t *trial) {
		t.reviseLocation(func(m *sim.Location) { m.Feedback = scaled(2, m.Feedback) })
	}}
	lowVariance = fault{"low-variance", check.SamplerFault, "the variance 20% too low", func(t *trial) {
		t.reviseLocation(func(m *sim.Location) { m.Scale = scaled(math.Sqrt(0.8), m.Scale) })
	}}
	earlyStop = fault{"early-stop", check.AlgorithmFault, "each solve stopped after three gradient steps", func(t *trial) {
		t.method, t.Step = sim.Inexact{Inner: sim.RGD{}, Steps: 3}, 0.5/t.Constants.L
	}}
	explicitStep = fault{"explicit-step", check.AlgorithmFault, "the solve stopped after one gradient step", func(t *trial) {
		t.method = sim.RGD{}
	}}
	staleSample = fault{"stale-sample", check.AlgorithmFault, "samples drawn at the previous iterate", func(t *trial) {
		t.method = faulty.StaleSample(t.method)
	}}
	wrongMomentumSign = fault{"momentum-sign", check.AlgorithmFault, "the momentum's sign reversed", func(t *trial) {
		t.reviseInner(reverseMomentum)
	}}
	wrongMomentum = fault{"momentum-coefficient", check.AlgorithmFault, "the momentum tuned to four times the modulus", func(t *trial) {
		t.reviseInner(func(m sim.Method) sim.Method { return sim.ASG{Modulus: 4 * m.(sim.ASG).Modulus} })
	}}
	slowAverage = fault{"averaging-weight", check.AlgorithmFault, "the average's weight a quarter of what it should be", func(t *trial) {
		t.reweigh = func(w sim.Weight) sim.Weight {
			return sim.Geometric(func(eta float64) float64 { return w.At(1, eta) / 4 })
		}
	}}
	wholeRunAverage = fault{"averaging-window", check.AlgorithmFault, "the mean taken over the whole run", func(t *trial) {
		t.reweigh = func(sim.Weight) sim.Weight { return sim.RunningMean{} }
	}}
	standingStill = fault{"standing-still", check.AlgorithmFault, "a method that never moves, under the online methods' guarantee", func(t *trial) {
		if sim.Describe(t.method).OwnSteps {
			t.method = faulty.Motionless()
		}
	}}
)

// reviseLocation changes the distribution map of the families that have a [sim.Location].
func (t *trial) reviseLocation(revise func(*sim.Location)) {
	if m, ok := t.Problem.Map.(sim.Location); ok {
		revise(&m)
		t.Problem.Map = m
		t.Risk, _ = t.Problem.Population() // it had one before
	}
}

// reviseInner changes the method or, if it is inexact, its inner method.
func (t *trial) reviseInner(revise func(sim.Method) sim.Method) {
	if inexact, ok := t.method.(sim.Inexact); ok {
		inexact.Inner = revise(inexact.Inner)
		t.method = inexact
	} else {
		t.method = revise(t.method)
	}
}

func scaled(by float64, m [][]float64) [][]float64 { return dense.FromRows(m).Scaled(by).ToRows() }

func reverseMomentum(m sim.Method) sim.Method {
	return faulty.MethodFunc(func(p sim.Problem, s *sim.State) (sim.Stepper, error) {
		inner, err := m.Start(p, s)
		return reversedStepper{inner, s}, err
	})
}

// A reversedStepper mirrors v in x, which turns the momentum x⁺ − x around.
type reversedStepper struct {
	sim.Stepper

	state *sim.State
}

func (r reversedStepper) Update(ctx context.Context, z []float64, eta float64) error {
	err := r.Stepper.Update(ctx, z, eta)
	floats.Scale(-1, r.state.V)
	floats.AddScaled(r.state.V, 2, r.state.X)
	return err
}

package stochastic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A scenario is a problem and whatever else a claim draws. The iterate x is the
// instance's start. Other points are offsets from the equilibrium.
type scenario struct {
	gen.Instance

	Model  model   `json:"model,omitempty"`
	Step   float64 `json:"eta,omitempty"`
	Steps  int     `json:"steps,omitempty"` // of a simulated run; deployments if inexact
	Inner  int     `json:"inner,omitempty"` // steps after each deployment
	Target float64 `json:"eps,omitempty"`

	Other      []float64 `json:"other,omitempty"`      // a second decision: y, x′, v or x̂
	Deployed   []float64 `json:"deployed,omitempty"`   // where samples come from, if not x
	Redeployed []float64 `json:"redeployed,omitempty"` // a second such point

	schedule sim.Schedule // set by a case whose steps vary
	call     *call
}

// The built-in methods that the claims name.
const (
	stochasticGradient  = "sg"
	stochasticProxPoint = "stochastic-prox-point"
	clipped             = "clipped"
)

// maxSteps bounds the work of a scenario that was written by hand.
const maxSteps = 100_000

func (s scenario) pose() scenario { return s }

func (s scenario) validate() error {
	for _, offset := range [][]float64{s.Other, s.Deployed, s.Redeployed} {
		if len(offset) != 0 && len(offset) != s.Dim {
			return fmt.Errorf("the point %v has length %d, want %d", offset, len(offset), s.Dim)
		}
	}
	if min(s.Steps, s.Inner) < 0 || max(s.Steps, s.Inner) > maxSteps {
		return fmt.Errorf("steps is %d and inner is %d, want 0 to %d", s.Steps, s.Inner, maxSteps)
	}
	return nil
}

// A model names a model-based method. Empty is the gradient model.
type model string

const (
	gradientModel  model = "model-gradient"
	proxPointModel model = "model-prox-point"
	clippedModel   model = "model-clipped"
)

var modelMethods = map[model]sim.Method{
	"": sim.SG{}, gradientModel: sim.SG{}, proxPointModel: sim.StochasticProxPoint{}, clippedModel: sim.Clipped{},
}

// A trial is a scenario ready to run. Bounds are computed from its Constants and
// curvature, and measured on its Problem and method, so a fault can change one
// side without the other.
type trial struct {
	scenario
	*gen.Setup

	method    sim.Method
	curvature theory.Model
	guarantee theory.Guarantee
	described theory.Setting
	sampling  bool   // expectations come from the betting test
	streams   uint64 // of replicas drawn so far

	// These are nil but for a fault.
	misinform func(*theory.Setting)
	revise    func(*theory.Plan)
	reweigh   func(sim.Weight) sim.Weight
}

// setting describes the trial to the table of guarantees, as it was before any fault.
func (t *trial) setting() theory.Setting {
	s := t.described
	s.Constants = t.Constants
	if t.misinform != nil {
		t.misinform(&s)
	}
	return s
}

// describe gives the trial its setting, once it has its method.
func (t *trial) describe() (err error) {
	facts := theory.ExactFacts(t.Constants)
	facts.Everywhere, facts.Nonnegative = t.Family != gen.Logistic || t.Lookahead, t.Family != gen.General
	facts.L1, facts.Memory = t.L1, t.Memory
	t.described = guarantee.Setting(facts, t.run(t.method))
	t.described.Start, err = guarantee.Start(t.Problem, t.Start, t.Equilibrium)
	return err
}

// stepper names the method that takes the steps.
func (t *trial) stepper() string { return cmp.Or(t.described.Inner, t.described.Method) }

// A posed case can be stated as a scenario. Claims about one special problem
// have a case type of their own, which cannot describe any other.
type posed interface{ pose() scenario }

// A statement is a claim whose check and faults work on a trial.
type statement[I posed] struct {
	check.Info

	family  check.Family[I]
	worked  []I
	prepare func(*trial) error // sets the method; nil keeps the scenario's model
	// entries are the ids in the table of guarantees that the claim checks, one for each method.
	entries []string
	check   func(*check.Pass, *trial) error
	faults  []fault
}

func (s statement[I]) claim() *check.Claim[I] {
	if strings.Contains(s.Statement, "gap(") {
		s.Statement += "\n" + gapIs
	}
	c := &check.Claim[I]{Info: s.Info, Family: s.family, Worked: s.worked, Run: s.run(func(*trial) {})}
	for _, f := range s.faults {
		c.Faults = append(c.Faults, check.Fault[I]{Name: f.name, Kind: f.kind, Title: f.title, Run: s.run(f.plant)})
	}
	return c
}

func (s statement[I]) run(plant func(*trial)) func(*check.Pass, I) error {
	return func(p *check.Pass, drawn I) error {
		t, err := s.newTrial(drawn.pose())
		if err != nil {
			return err
		}
		plant(t)
		return s.check(p, t)
	}
}

func (s statement[I]) newTrial(sc scenario) (*trial, error) {
	setup, err := sc.Build()
	if err := cmp.Or(err, sc.validate()); err != nil {
		return nil, err
	}
	method, known := modelMethods[sc.Model]
	if !known {
		return nil, fmt.Errorf("the model is %q, want %s, %s or %s", sc.Model, gradientModel, proxPointModel, clippedModel)
	}
	t := &trial{scenario: sc, Setup: setup, method: method, sampling: s.Evidence == check.Sampled}
	t.curvature, _ = sim.ModelOf(method, t.Constants)
	if s.prepare != nil {
		err = s.prepare(t)
	}
	if err != nil || s.entries == nil {
		return t, err
	}
	if err := t.describe(); err != nil {
		return nil, err
	}
	for _, g := range t.setting().Guarantees() {
		if slices.Contains(s.entries, g.ID) {
			t.guarantee = g
			return t, nil
		}
	}
	return nil, fmt.Errorf("the table of guarantees has no entry %s for %s", s.ID, t.described.Method)
}

// using prepares a trial to run the given method.
func using(method sim.Method) func(*trial) error {
	return func(t *trial) error {
		t.method = method
		return onlyGradientModel(t)
	}
}

func onlyGradientModel(t *trial) error {
	return theory.Require(cmp.Or(t.Model, gradientModel) == gradientModel, "no other model than the claim's own")
}

// sampled returns the claim that checks a rate by the betting test.
func sampled(s statement[scenario], family check.Family[scenario], faults ...fault) check.Checker {
	s.Note = "The errors of the runs in " + s.ID + ", where they have no exact expectation: each family that it covers and every regularizer, " +
		fmt.Sprintf("with continuous noise, at κ ≤ 3 and half the range of ρ so that runs are short. A case "+
			"doubles its replicas up to %d while their mean is above the bound, so the worst ratio is only a rough estimate. "+
			"A schedule of more than %d samples is not run, and a case with nothing else to check is discarded.",
			expect.MostReplicas, sampledBudget)
	s.ID += "/sampled"
	s.Evidence, s.Tight, s.family, s.faults = check.Sampled, nil, family, faults
	return s.claim()
}

package analysis

import (
	"cmp"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Plan is a way to run a method after which a theorem guarantees that the
// expected error is at most a target.
type Plan struct {
	Theorem string   `json:"theorem"`
	Method  string   `json:"method"`
	Inner   string   `json:"inner,omitempty"`
	Average bool     `json:"average"`
	Of      Quantity `json:"of"`
	Target  float64  `json:"target"`

	Schedule    theory.Schedule `json:"schedule"` // empty if the method has no step size
	Samples     int             `json:"samples"`  // 0 if the method uses the whole distribution
	Deployments int             `json:"deployments"`
}

// plannedSetups are the ways of running a method that have a plan.
var plannedSetups = []Setup{
	{Method: retraining},
	{Method: stochasticGradient},
	{Method: stochasticGradient, Average: true},
	{Method: stochasticProxPoint},
	{Method: stochasticProxPoint, Average: true},
	{Method: accelerated},
	{Method: inexactRetraining},
	{Method: inexactRetraining, Average: true},
	{Method: inexactRetraining, Inner: accelerated},
}

// plans returns those whose theorems apply from x.
func (s *subject) plans(x []float64, target float64) []Plan {
	plans := []Plan{}
	for _, setup := range plannedSetups {
		setup.Target = target
		if p, err := s.newProcedure(setup, x); err == nil {
			plans = append(plans, *p.plan)
		}
	}
	return plans
}

// followPlan gives a procedure the schedule that reaches its target from x.
func (s *subject) followPlan(p *procedure, x []float64) error {
	p.plan = &Plan{Method: p.Method, Inner: p.Inner, Average: p.Average, Target: p.Target, Schedule: theory.Schedule{}}
	if err := s.fillPlan(p, x); err != nil {
		return fmt.Errorf("theory gives no schedule for %s on %s: %w", p.Method, s.Name, err)
	}
	stages := p.plan.Schedule
	if len(stages) == 0 {
		p.schedule = sim.Constant(1)
		return nil
	}
	p.schedule, p.plan.Samples, p.plan.Deployments = sim.Staged(stages), stages.Samples(), stages.Deployments()
	if inexact, ok := p.plain.(sim.Inexact); ok && p.Average { // the theorem is about the last stage's mean
		inexact.Inner = sim.Averaged{Method: inexact.Inner, Weight: sim.RunningMean{From: stages[:len(stages)-1].Samples() + 1}}
		p.method = inexact
	}
	return nil
}

func (s *subject) fillPlan(p *procedure, x []float64) error {
	start, err := s.startAt(x)
	if err != nil {
		return err
	}
	_, inexact := p.plain.(sim.Inexact)
	plan, planned := p.plan, theory.Plan{}
	switch p.core().(type) {
	case sim.RepeatedMinimization:
		if !inexact && !p.Average {
			return s.planRetraining(plan, start)
		}
	case sim.ASG:
		c, unproved := s.proof.everywhere()
		plan.Theorem, plan.Of = "asg-gap-rate", Gap
		planned, err = theory.AcceleratedPlan(c, start, p.Target)
		if inexact {
			plan.Theorem = "irm-asg-rate"
			planned, err = theory.InexactAcceleratedPlan(c, start, p.Target)
		}
		err = cmp.Or(unproved, err, theory.Require(!p.Average, "the last iterate, not an average"))
	case sim.SG, sim.StochasticProxPoint, sim.Clipped:
		model, constants := s.model(p.core(), s.defaultStep())
		c, unproved := constants()
		prefix, distancePlan, gapPlan := "model", theory.ModelDistancePlan, theory.ModelGapPlan
		if inexact {
			prefix, distancePlan, gapPlan = "irm", theory.InexactDistancePlan, theory.InexactGapPlan
		} else if p.Method == stochasticGradient {
			prefix = "sg"
		}
		plan.Theorem, plan.Of = prefix+"-distance-rate", Dist2
		planned, err = distancePlan(c, model, start, p.Target)
		if p.Average {
			plan.Theorem, plan.Of = prefix+"-gap-rate", Gap
			planned, err = gapPlan(c, model, start, p.Target)
			if !inexact {
				p.method = sim.Averaged{Method: p.plain, Weight: sim.ModelWeight(c, model)}
			}
		}
		err = cmp.Or(unproved, err)
	}
	plan.Schedule = planned.Schedule
	return cmp.Or(err, theory.Require(plan.Theorem != "", "repeated-minimization, sg, asg, stochastic-prox-point, clipped or inexact-rm"))
}

func (s *subject) planRetraining(plan *Plan, start theory.Start) error {
	c, unproved := s.proof.noiseless()
	factor, err := theory.RetrainingFactor(c)
	plan.Theorem, plan.Of = "repeated-minimization-rate", Dist2
	if start.Distance2 > plan.Target {
		plan.Deployments = max(1, int(math.Ceil(math.Log(plan.Target/start.Distance2)/(2*math.Log(factor)))))
	}
	return cmp.Or(unproved, err, theory.UniqueEquilibrium(c))
}

// startAt measures a start from the default equilibrium, for the theorems.
func (s *subject) startAt(x []float64) (theory.Start, error) {
	c, unproved := s.proof.noiseless()
	if err := cmp.Or(unproved, theory.UniqueEquilibrium(c), theory.Require(s.equilibrium != nil, "an equilibrium that the solver can find")); err != nil {
		return theory.Start{}, err
	}
	gap, err := s.Gap(s.equilibrium)
	if err != nil {
		return theory.Start{}, err
	}
	return theory.Start{Distance2: square(distance(x, s.equilibrium)), Gap: gap(x)}, nil
}

// bound returns the plan's promise, which is about its last step alone.
func (p *Plan) bound(method sim.Method) bound {
	b := bound{id: p.Theorem, of: p.Of, from: func([]float64, theory.Start) (curve, error) {
		return func(t int) float64 {
			if t == p.Deployments {
				return p.Target
			}
			return math.NaN()
		}, nil
	}}
	if averaged, ok := method.(sim.Averaged); ok {
		b.average = averaged.Weight
	}
	return b
}

package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/guarantee"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A Plan is a way to run a method after which a theorem guarantees that the
// expected error is at most a target.
type Plan struct {
	Theorem string          `json:"theorem"`
	Method  string          `json:"method"`
	Inner   string          `json:"inner,omitempty"`
	Average bool            `json:"average"`
	Of      theory.Quantity `json:"of"`
	Target  float64         `json:"target"`

	Schedule    theory.Schedule `json:"schedule"` // empty if the method has no step size
	Samples     int             `json:"samples"`  // 0 if the method uses the whole distribution
	Deployments int             `json:"deployments"`
}

// plans returns that of each guarantee which applies from x, for its first method.
func (s *subject) plans(x []float64, target float64) []Plan {
	plans := []Plan{}
	for _, g := range theory.Guarantees() {
		if !g.HasPlan() {
			continue
		}
		setup := Setup{Method: g.Methods[0], Average: g.Averaged(), Target: target}
		if setup.Method == retraining {
			setup.Window = s.retrainer.Window
		}
		if g.Inner != nil && g.Inner[0] != stochasticGradient {
			setup.Inner = g.Inner[0]
		}
		if p, err := s.newProcedure(setup, x); err == nil && p.plan.Theorem == g.ID {
			plans = append(plans, *p.plan)
		}
	}
	return plans
}

// followPlan gives a procedure the schedule that reaches its target from x.
func (s *subject) followPlan(p *procedure, x []float64) error {
	setting := s.setting(p)
	if p.Batch != "" {
		return errors.New("the staged schedule is for one sample a step, and takes no batch")
	}
	g, unplanned := setting.Planner(p.Average)
	var noStart error
	setting.Start, noStart = s.startAt(x)
	plan, unmet := g.Plan(setting, p.Target)
	if err := cmp.Or(noStart, unplanned, unmet); err != nil {
		return fmt.Errorf("theory gives no schedule for %s on %s: %w", p.Method, s.Name, err)
	}
	p.method, p.schedule = guarantee.Averaged(p.plain, guarantee.Weight(g, setting, plan.Schedule)), guarantee.Steps(plan)
	p.plan = &Plan{
		Theorem: g.ID, Method: p.Method, Inner: p.Inner, Average: p.Average, Of: g.Of, Target: p.Target,
		Schedule: theory.Schedule{}, Samples: plan.Schedule.Samples(), Deployments: plan.Schedule.Deployments(),
	}
	if sim.UsesStepSize(p.plain) {
		p.plan.Schedule = plan.Schedule
	}
	return nil
}

// bound returns the plan's promise, which is about its last step alone.
func (p *Plan) bound(method sim.Method) bound {
	b := bound{id: p.Theorem, of: p.Of, from: func([]float64, theory.Start) (theory.Curve, error) {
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

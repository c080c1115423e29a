package stochastic

import (
	"errors"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/theory"
)

var stagedSchedule = statement[scenario]{
	Info: check.Info{
		ID:    "staged-schedule",
		Title: "one schedule takes every method's potential to any target",
		Statement: "E W ≤ 2F_0/2^k after stage k if K > 0, and E W ≤ ε after the last\n" +
			"K = max(0, ⌈log_2(2F_0/ε)⌉), T_0 = ⌈ln⁺(W_0/max(ε/2, F_0))/c_0⌉, T_k = ⌈ln 4/c_k⌉",
		Hypotheses: []string{
			"t deployments of stage k take E W to at most (1 − c_k)^t E W + F_k, with F_k ≤ F_0/2^k",
			"the method's whole state carries over from stage to stage",
		},
		Source: talk("sample complexities, whose schedules it leaves as standard"),
		Note: "Each method's schedule is followed through the worst case that its rate allows. " +
			"No algorithm runs, so this is sharp where the rates' own claims have slack.",
		Origin:   check.Derived,
		Evidence: check.Exact,
		Tight:    []string{finalError},
	},
	family: regime{
		spaces: []gen.Space{linearSpace}, models: []model{gradientModel, proxPointModel}, share: 1,
		firstStage: firstDistanceStage, planOnly: true,
	}.draw,
	check: func(p *check.Pass, t *trial) error {
		c, m, start := t.Constants, t.curvature, t.Initial()
		return errors.Join(
			t.follow(p, func(s theory.Stage) (theory.Rate, error) {
				return theory.ModelDistanceRate(c, m, s.Step, start)
			})(theory.ModelDistancePlan(c, m, start, t.Target)),
			t.follow(p, func(s theory.Stage) (theory.Rate, error) {
				return theory.ModelGapRate(c, m, s.Step, start)
			})(theory.ModelGapPlan(c, m, start, t.Target)),
			t.follow(p, func(s theory.Stage) (theory.Rate, error) {
				return theory.AcceleratedRate(c, s.Step, start)
			})(theory.AcceleratedPlan(c, start, t.Target)),
			t.follow(p, func(s theory.Stage) (theory.Rate, error) {
				return theory.InexactDistanceRate(c, m, s.Step, s.Inner, start)
			})(theory.InexactDistancePlan(c, m, start, t.Target)),
			t.follow(p, func(s theory.Stage) (theory.Rate, error) {
				return theory.InexactAcceleratedRate(c, s.Step, s.Inner, start)
			})(theory.InexactAcceleratedPlan(c, start, t.Target)),
		)
	},
	faults: []fault{shortStages, oneInnerStep},
}

// follow returns a check of one method's plan against its rate in each stage. A
// method whose hypotheses fail has no plan, and is passed over.
func (t *trial) follow(p *check.Pass, rateIn func(theory.Stage) (theory.Rate, error)) func(theory.Plan, error) error {
	return func(plan theory.Plan, err error) error {
		if errors.Is(err, theory.ErrHypothesis) {
			return nil
		}
		if t.revise != nil {
			t.revise(&plan)
		}
		var potential, firstFloor float64
		for k, stage := range plan.Schedule {
			rate, err := rateIn(stage)
			if err != nil {
				return err
			}
			if k == 0 {
				potential, firstFloor = rate.Start, rate.Floor
			}
			rate.Start = potential
			potential = rate.At(stage.Deployments)
			if len(plan.Schedule) > 1 {
				p.Bound("stage", 0).AtMost(float64(k), potential, math.Ldexp(firstFloor, 1-k))
			}
		}
		p.Bound(finalError, 0).AtMost(check.NoStep, potential, t.Target)
		p.Bound(samples, 0).AtMost(check.NoStep, float64(plan.Schedule.Samples()), plan.SampleBound)
		p.Bound(deployments, 0).AtMost(check.NoStep, float64(plan.Schedule.Deployments()), plan.DeploymentBound)
		return err
	}
}

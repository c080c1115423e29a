package stochastic

import (
	"cmp"
	"errors"
	"slices"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/props/gen"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A call is a built-in method on a problem, as a command might be given them.
// Nothing sees to it that any theorem's hypotheses hold.
type call struct {
	scenario

	Method      string `json:"method"`
	InnerMethod string `json:"inner_method,omitempty"`
	Batch       int    `json:"batch,omitempty"`
	// Step t = 0, 1, … has the size Step/(1 + Decay·t). In inexact-rm, t counts the
	// steps of one deployment, and each deployment has one more than the last.
	Decay float64 `json:"decay,omitempty"`
}

func (c call) pose() scenario {
	s, decaying := c.scenario, sim.ScheduleFunc(func(t int) float64 { return c.Step / (1 + c.Decay*float64(t)) })
	switch s.call = &c; {
	case c.Decay != 0 && c.InnerMethod != "":
		s.schedule = sim.Varying{Within: func(_, j int) float64 { return decaying(j) }, Inner: func(t int) int { return c.Inner + t }}
	case c.Decay != 0:
		s.schedule = decaying
	}
	return s
}

const tableNote = "The method, the step and the problem are drawn without regard to any hypothesis. " +
	"Each guarantee that then says that it applies is held to its curve and to its schedule, " +
	"through the functions that analyze, simulate, audit and bench call. "

var guaranteeTable = statement[call]{
	Info: check.Info{
		ID:         "guarantee-table",
		Title:      "every bound and schedule that the commands give holds wherever they give it",
		Statement:  "E error(x_t) ≤ curve(t)\nE error ≤ ε at the end of the schedule for ε",
		Hypotheses: []string{"the table of guarantees says that the theorem applies"},
		Source:     "The claims that the table names",
		Note:       tableNote + exactRuns,
		Origin:     check.Derived,
		Evidence:   check.Numeric,
	},
	family: func(d *check.Draw) call {
		return drawCall(d, check.Pick(d, "expectation", linearSpace, noiselessSpace), noiselessBudget/solverCost)
	},
	prepare: building,
	check:   checkTable,
	faults:  []fault{faintNoise, clippedAsGradient, standingStill, decayIgnored, batchDoubled, memoryIgnored},
}

var guaranteeTableSampled = statement[call]{
	Info: check.Info{
		ID: "guarantee-table/sampled", Title: guaranteeTable.Title, Statement: guaranteeTable.Statement,
		Hypotheses: guaranteeTable.Hypotheses, Source: guaranteeTable.Source,
		Note:   tableNote + "These runs have noise and no exact expectation, so the betting test judges their last step.",
		Origin: check.Derived, Evidence: check.Sampled,
	},
	family: func(d *check.Draw) call {
		space := sampledSpace
		space.Noises = nil
		return drawCall(d, space, 64)
	},
	prepare: building,
	check:   checkTable,
	faults:  []fault{faintNoise, quietGradients},
}

// byMethod is the table of guarantees with an entry for each method.
var byMethod = func() (table []theory.Guarantee) {
	for _, g := range theory.Guarantees() {
		for _, method := range g.Methods {
			table = append(table, g)
			table[len(table)-1].Methods = []string{method}
		}
	}
	return table
}()

// drawCall draws a method that some guarantee names. It favors the problems on
// which few would otherwise apply, but leaves room on the wrong side of every
// hypothesis.
func drawCall(d *check.Draw, space gen.Space, steps int) call {
	g := check.Pick(d, "guarantee", byMethod...)
	c := call{Method: g.Methods[0]}
	if g.Inner != nil {
		c.InnerMethod = check.Pick(d, "inner method", g.Inner...)
	}
	stepper := cmp.Or(c.InnerMethod, c.Method)
	spec, _ := sim.FindMethod(stepper) // building reports an unknown name
	traits := spec.Traits()
	if !space.Noisy && (stepper == clipped || traits.OwnSteps) { // whose guarantees need more than a linear problem
		space = noiselessSpace
	}
	if traits.OwnSteps && d.Int("bounded", 0, 7) > 0 {
		space.Regularizers = []gen.Terms{gen.Box, gen.Ball, gen.Box | gen.Ridge, gen.Ball | gen.Ridge | gen.L1}
	}
	share := check.Pick(d, "limit on rho", 0.4, 0.4, 0.4, 0.55, 1.1)
	c.scenario = drawIn(d, space, func(ridge float64) float64 { return share * (1 + min(ridge, share)) })
	c.Step = d.Range("eta", 0.01, check.Pick(d, "limit on eta", 0.5, 1, 2.2)) / c.Constants().L
	if traits.Solves && stepper != clipped {
		steps = 4
	}
	if c.InnerMethod != "" {
		c.Inner = d.Int("inner", 1, min(steps, 8))
	}
	c.Steps = d.Int("steps", 1, steps/max(c.Inner, 1))
	if traits.OwnSteps { // a bound through the regret says little before many steps
		c.Steps = d.Int("rounds", 2*steps, 4*steps)
	}
	// The run has the features that the guarantee is about, and now and then another.
	example, ordinary := g.Example(theory.Setting{})
	has := func(name string, about bool) bool { return about || d.Int(name, 1, 8) == 8 }
	if has("decays", example.Steps != nil || example.Within != nil) {
		c.Decay = d.Log("decay", 0.01, 2)
		if c.InnerMethod != "" {
			c.Steps = min(c.Steps, 6)
		}
	}
	if has("remembers", !ordinary) {
		c.Memory = d.Range("memory", 0.01, 0.99)
	}
	if traits.Batches && has("batched", false) {
		c.Batch = d.Int("batch", 2, 4)
	}
	k := c.Constants()
	scale := c.Length()*c.Length() + k.Sigma2/(k.Alpha*k.L)
	if g.Of == theory.Gap {
		scale *= k.L
	}
	c.Target = d.Log("eps", scale/100, 4*scale)
	return c
}

// building makes the method as the commands do.
func building(t *trial) (err error) {
	t.method, err = sim.NewMethod(t.call.Method, t.Problem, sim.Options{Inner: t.call.InnerMethod, InnerSteps: t.Inner, Constants: &t.Constants})
	return cmp.Or(err, t.describe())
}

// checkTable discards a case only if no guarantee applies to it.
func checkTable(p *check.Pass, t *trial) error {
	var failures, unmet []error
	note := func(err error) {
		if errors.Is(err, theory.ErrHypothesis) {
			unmet = append(unmet, err)
		} else {
			failures = append(failures, err)
		}
	}
	for _, t.guarantee = range t.setting().Guarantees() {
		curve, err := t.guarantee.Curve(t.setting())
		if err == nil {
			err = t.checkCurve(p, curve, t.guarantee.ID, t.guarantee.ID)
		}
		note(err)
		plan, err := t.guarantee.Plan(t.setting(), t.Target)
		if err == nil {
			err = cmp.Or(t.checkPlanOnCurve(p, plan), t.checkPlan(p, plan))
		}
		note(err)
	}
	if len(failures) == 0 {
		return cmp.Or(slices.Concat(unmet, []error{theory.Require(false, "a method that a guarantee names")})...)
	}
	return cmp.Or(failures...)
}

// checkPlanOnCurve holds a plan of one stage to the guarantee's own curve, which
// reaches plans that are too long to run.
func (t *trial) checkPlanOnCurve(p *check.Pass, plan theory.Plan) error {
	if len(plan.Schedule) > 1 || !t.guarantee.HasCurve() {
		return nil
	}
	setting, stage := t.setting(), plan.Schedule[0]
	setting.Step, setting.Steps, setting.Within, setting.InnerSteps = stage.Step, nil, nil, stage.Inner
	curve, err := t.guarantee.Curve(setting)
	if err == nil {
		p.Bound("planned curve", 0).Identity(float64(stage.Deployments), curve(stage.Deployments), t.Target)
	}
	return err
}

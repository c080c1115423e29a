package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
)

const (
	// FalseAlarmRate bounds the chance that an audit finds fault with a correct trace.
	FalseAlarmRate = 1e-6
	// EnoughRuns is how many noisy runs it takes to pass a bound in expectation.
	EnoughRuns = 1000
	// EnoughSteps is how many noisy steps, over all runs, it takes to pass the
	// checks of single steps.
	EnoughSteps = 1000
)

// testLevel is the share of FalseAlarmRate for each sampled check of an audit.
// There are at most three bounds and two checks of steps.
const testLevel = FalseAlarmRate / 5

// AuditOptions name the method that a trace is meant to follow.
type AuditOptions struct {
	Setup

	// Tolerance is a distance by which each iterate may be off, beyond rounding,
	// as when a solver stops early on purpose.
	Tolerance float64
}

// A Status is the outcome of a check, or of a whole audit.
type Status string

// The statuses.
const (
	Held         Status = "held" // no violation was found, where one could have been
	Violated     Status = "violated"
	Inconclusive Status = "inconclusive"
	Inapplicable Status = "inapplicable" // a hypothesis is not met
)

// A Check is one way in which a trace was examined.
type Check struct {
	ID       string         `json:"id"` // a claim's, or "feasible", "step", "step-mean" or "step-noise"
	Status   Status         `json:"status"`
	Evidence check.Evidence `json:"evidence"`
	Why      string         `json:"why"`
	// Step is the first that breaks the check. For a check on many steps together,
	// it is the one by which the evidence sufficed.
	Step       number.Float `json:"step"`
	Run        string       `json:"run,omitempty"`
	WorstRatio number.Float `json:"worst_ratio"` // of the measured error to its bound
}

func newCheck(id string, evidence check.Evidence, why string) Check {
	return Check{ID: id, Status: Held, Evidence: evidence, Why: why, Step: number.Undefined(), WorstRatio: number.Undefined()}
}

// violate records that iterate t of a run breaks the check.
func (c *Check) violate(run problem.TraceRun, t int, format string, args ...any) {
	c.Status, c.Step, c.Why = Violated, number.Float(run.First+t), fmt.Sprintf(format, args...)
	if c.Evidence != check.Sampled {
		c.Run = run.Name
	}
}

// An AuditResult is the verdict on a trace.
type AuditResult struct {
	Format  int              `json:"format"`
	Problem string           `json:"problem"`
	Data    *problem.Dataset `json:"data,omitempty"`
	Trace   string           `json:"trace"`
	Method  string           `json:"method"`
	Step    number.Float     `json:"eta"`
	Runs    int              `json:"runs"`
	Steps   int              `json:"steps"` // of the longest run

	Status Status  `json:"status"`
	Why    string  `json:"why"`
	First  *Check  `json:"first_violation"` // nil if there is none
	Checks []Check `json:"checks"`
	// Curve holds the mean over the runs, at up to a thousand of the steps that
	// they all reach.
	Curve []Step `json:"curve"`
}

// An auditor holds a trace against a procedure.
type auditor struct {
	*subject
	logged

	procedure *procedure
}

// Audit checks a trace against every bound that applies to its method. Bounds
// have slack in which a bug can hide, so it also checks each step against what
// the method would have done from the logged iterate before it.
func Audit(ctx context.Context, p *problem.Problem, trace *problem.Trace, options AuditOptions) (*AuditResult, error) {
	if err := cmp.Or(options.validate(), checkOptional("the tolerance", options.Tolerance), validateTrace(trace, p.Dim())); err != nil {
		return nil, err
	}
	s, err := newSubject(ctx, p)
	if err != nil {
		return nil, err
	}
	a := &auditor{subject: s}
	if a.procedure, err = s.newProcedure(options.Setup, s.Project(trace.Runs[0].Iterates[:p.Dim()])); err != nil {
		return nil, err
	}
	accuracy := accuracyOf(a.procedure.core())
	a.logged = newLogged(trace, accuracy, norm(s.equilibrium), options.Tolerance)
	result := &AuditResult{
		Format: format, Problem: p.Name, Data: p.Data, Trace: trace.Name, Method: options.Method,
		Step: a.procedure.firstStep(), Runs: len(trace.Runs), Steps: a.longest,
	}
	if result.Checks, err = a.checkSteps(ctx); err != nil {
		return nil, err
	}
	if accuracy > 0 && slices.ContainsFunc(result.Checks, Check.blurred) {
		strict := &auditor{s, newLogged(trace, 0, norm(s.equilibrium), options.Tolerance), a.procedure}
		if err := strict.sharpen(ctx, result.Checks); err != nil {
			return nil, err
		}
	}
	guessedStep := options.Step == 0 && a.procedure.plan == nil && sim.UsesStepSize(a.procedure.plain)
	if guessedStep && slices.ContainsFunc(result.Checks, Check.violated) {
		return nil, fmt.Errorf("%s does not follow %s at the default step size, %.6g; give the step size that it used", trace.Name, options.Method, result.Step)
	}
	if s.penalty.Constrained() {
		result.Checks = append(result.Checks, a.checkFeasible())
	}
	for _, b := range s.bounds(a.procedure) {
		checked, err := a.checkBound(ctx, b)
		if err != nil {
			return nil, err
		}
		result.Checks = append(result.Checks, checked)
	}
	if result.Curve, err = a.curve(ctx); err != nil {
		return nil, err
	}
	result.conclude()
	return result, nil
}

func validateTrace(trace *problem.Trace, dim int) error {
	moves := false
	for _, run := range trace.Runs {
		if trace.Dimension != dim || len(run.Iterates) == 0 || len(run.Iterates)%dim != 0 || !numeric.AllFinite(run.Iterates...) {
			return fmt.Errorf("%s: each run must hold finite iterates of %d coordinates", trace.Name, dim)
		}
		moves = moves || len(run.Iterates) > dim
	}
	if !moves {
		return errors.New(trace.Name + ": no run has a second iterate, so there is no step to check")
	}
	return nil
}

func (a *auditor) checkSteps(ctx context.Context) ([]Check, error) {
	switch {
	case a.noiseless(a.procedure.plain):
		return a.replay(ctx)
	case a.hasExactStep():
		return a.checkMoments(ctx)
	default:
		return a.resample(ctx)
	}
}

// sharpen settles the checks that were blurred by the allowance for a solver, as
// on a short path far from the origin. The auditor makes no such allowance, so
// it can clear a trace but not convict one.
func (a *auditor) sharpen(ctx context.Context, checks []Check) error {
	strict, err := a.checkSteps(ctx)
	if err != nil {
		return err
	}
	for i, c := range strict {
		switch {
		case !checks[i].blurred():
		case c.violated():
			checks[i].Why = fmt.Sprintf("a solver that is off by %g of the iterates' size could explain why, at step %.0f, %s", solverAccuracy, c.Step, c.Why)
		default:
			checks[i] = c
		}
	}
	return nil
}

func (a *auditor) checkFeasible() Check {
	c := newCheck("feasible", check.Exact, "every iterate after the start lies in the box and ball")
	for t, k := range a.steps {
		x := a.at(k, t)
		if outside := distance(x, a.Project(x)); outside > a.errors[k][t] {
			c.violate(a.runs[k], t, "the iterate lies %.3g outside the box or ball; is the projection missing?", outside)
			break
		}
	}
	return c
}

func (c Check) violated() bool { return c.Status == Violated }

// Why a check is inconclusive when the doubt about the iterates swamps what it measures.
const (
	stepsBlurred = "no step is longer than the rounding of the iterates; log more digits, or start farther from the equilibrium"
	noiseBlurred = "the rounding of the iterates hides their noise; log more digits"
)

func (c Check) blurred() bool {
	return strings.HasPrefix(c.Why, stepsBlurred) || strings.HasPrefix(c.Why, noiseBlurred)
}

func (r *AuditResult) conclude() {
	for i, c := range r.Checks {
		if c.violated() && (r.First == nil || c.Step < r.First.Step) {
			r.First = &r.Checks[i]
		}
	}
	open := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Status == Inconclusive })
	switch {
	case r.First != nil:
		r.Status, r.Why = Violated, r.First.Why
	case open >= 0:
		r.Status, r.Why = Inconclusive, r.Checks[open].Why
	case !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Held && c.ID != "feasible" }):
		r.Status, r.Why = Inconclusive, "no bound applies, and the method's steps cannot be checked one by one"
	default:
		r.Status, r.Why = Held, "no violation found"
	}
}

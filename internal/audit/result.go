package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/problem"
)

// A Status is the outcome of a check, or of a whole audit.
type Status string

// The statuses.
const (
	Held         Status = "held" // no violation was found, where one could have been
	Violated     Status = "violated"
	Inconclusive Status = "inconclusive"
	inapplicable Status = "inapplicable" // a hypothesis is not met
)

// A Check is one way in which a trace was examined.
type Check struct {
	ID       string         `json:"id"` // a claim's, or "feasible", "step", "path", "step-mean" or "step-noise"
	Status   Status         `json:"status"`
	Evidence check.Evidence `json:"evidence"`
	Why      string         `json:"why"`
	// Step is the first that breaks the check. For a check on many steps together,
	// it is the one by which the evidence sufficed.
	Step       number.Float `json:"step"`
	Run        string       `json:"run,omitempty"`
	WorstRatio number.Float `json:"worst_ratio"` // of the measured error to its bound
	// Taken is Step counted from 0, as the curve counts.
	Taken int `json:"-"`
	// Departure shows a noiseless run that is at fault beside the method, or is nil.
	Departure *Departure `json:"-"`

	// suspect tells an inconclusive check that met something amiss from one that
	// the trace could not support.
	suspect bool
	// By what distance an iterate that breaks it is off, and the logged steps'
	// variance over the method's. They are 0 if unknown.
	miss, scatter float64
}

func newCheck(id string, evidence check.Evidence, why string) Check {
	return Check{ID: id, Status: Held, Evidence: evidence, Why: why, Step: number.Undefined(), WorstRatio: number.Undefined()}
}

func (c *Check) violated() bool { return c.Status == Violated }

// violatedBy reports whether a violation is known that iterate t of a run would not precede.
func (c *Check) violatedBy(r *run, t int) bool {
	return c.violated() && float64(c.Step) <= float64(r.first+t)
}

// violate records that iterate t of a run breaks the check.
func (c *Check) violate(r *run, t int, format string, args ...any) {
	c.Status, c.Step, c.Taken, c.Why = Violated, number.Float(r.first+t), t, fmt.Sprintf(format, args...)
	if c.Evidence != check.Sampled {
		c.Run = r.name
	}
}

// distrust records something that is no violation, but stands in the way of a pass.
func (c *Check) distrust(format string, args ...any) {
	if c.Status == Held {
		c.Status, c.Why, c.suspect = Inconclusive, fmt.Sprintf(format, args...), true
	}
}

// statusOf joins the checks of the steps. They pass if all that the trace could
// support held, and there was one.
func statusOf(checks []Check) Status {
	status := Inconclusive
	for _, c := range checks {
		if c.Status == Violated || c.Status == Held && status != Violated {
			status = c.Status
		}
	}
	if status == Held && slices.ContainsFunc(checks, func(c Check) bool { return c.suspect }) {
		return Inconclusive
	}
	return status
}

// A Result is the verdict on a trace.
type Result struct {
	Format      int               `json:"format"`
	Problem     string            `json:"problem"`
	Data        *problem.Dataset  `json:"data,omitempty"`
	Sensitivity *float64          `json:"sensitivity,omitempty"` // of the data
	Trace       string            `json:"trace"`
	Method      string            `json:"method"`
	Set         map[string]string `json:"set,omitempty"`
	Step        number.Float      `json:"eta"`                // the first
	Sizes       string            `json:"schedule,omitempty"` // where the step sizes come from
	Batch       int               `json:"batch,omitempty"`
	Stored      string            `json:"stored_as,omitempty"` // a format narrower than float32
	Runs        int               `json:"runs"`
	Steps       int               `json:"steps"` // of the longest run

	Status Status  `json:"status"`
	Why    string  `json:"why"`
	Advice string  `json:"advice,omitempty"` // what would explain the violation
	First  *Check  `json:"first_violation"`  // nil if there is none
	Checks []Check `json:"checks"`
	// Curve holds the mean over the runs, at up to a thousand of the steps that
	// they all reach.
	Curve []analysis.Step `json:"curve"`
}

// A Departure is one coordinate of a run, around the step at which it leaves the method.
type Departure struct {
	Coordinate       string
	Steps            []float64
	Logged, Expected []float64
}

// conclude gives the verdict. Bounds have slack in which a fault can hide, so they
// can convict a trace but not clear it.
func (r *Result) conclude(steps, others []Check) {
	r.Checks = slices.Concat(steps, others)
	var open []string
	for i, c := range r.Checks {
		if c.violated() && (r.First == nil || c.Step < r.First.Step) {
			r.First = &r.Checks[i]
		}
		if c.Status == Inconclusive {
			open = append(open, c.ID)
			if r.Why == "" || c.suspect {
				r.Why = c.Why
			}
		}
	}
	switch r.Status = statusOf(steps); {
	case r.First != nil:
		r.Status, r.Why = Violated, r.First.Why
	case r.Status == Held && open != nil:
		r.Why = "no violation found; the trace cannot support " + strings.Join(open, ", ")
	case r.Status == Held:
		r.Why = "no violation found"
	}
}

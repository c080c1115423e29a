// Package fit estimates, from a log of deployments, how the data responds to
// the deployed decision, and judges whether retraining converges.
//
// Rows are taken to be z = μ + drift·t + Ay + ξ, with independent Gaussian ξ.
// Retraining maps their mean to the next decision by a known matrix K, so it
// converges if G = KA has a spectral radius below 1. The confidence set for G
// stays valid when each decision y was chosen from the rows before it, where
// the textbook one does not.
package fit

import (
	"fmt"
	"math"
	"strings"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/problem"
)

// A Verdict says what retraining does.
type Verdict string

// The verdicts.
const (
	Converges       Verdict = "converges"
	DoesNotConverge Verdict = "does not converge"
	CannotTell      Verdict = "cannot tell"
)

// A Result is what a log shows.
type Result struct {
	Log         string   `json:"log"`
	Trainer     string   `json:"trainer,omitempty"`
	Decisions   []string `json:"decisions"`
	Outcomes    []string `json:"outcomes"`
	Rows        int      `json:"rows_used"`
	Incomplete  int      `json:"rows_dropped"`  // for a missing cell
	Unpaired    int      `json:"rows_unpaired"` // left out of a fit of pairs
	Deployments int      `json:"deployments"`
	Unit        Unit     `json:"unit"`

	Verdict Verdict `json:"verdict"`
	Why     string  `json:"why"`
	Assumes string  `json:"assumes"` // the condition of the verdict, which the log cannot show
	Tests   Tests   `json:"tests"`

	// Feedback is A, and Retraining is G. Both are nil if some direction of the
	// decision is Unidentified.
	Feedback     [][]float64      `json:"feedback"`
	Retraining   [][]float64      `json:"retraining"`
	HalfWidths   [][]number.Float `json:"half_widths"` // of G's entries
	Unidentified [][]float64      `json:"unidentified"`

	RadiusEstimate number.Float    `json:"radius_estimate"`
	Radius         [2]number.Float `json:"radius"` // of G
	Rho            [2]number.Float `json:"rho"`

	// Next holds pairs of decisions, one after the other, to deploy Repeats times each.
	Next    [][]float64 `json:"next"`
	Repeats int         `json:"repeats"`

	ProblemFile string `json:"problem_file"` // set by the caller that writes it

	estimate *estimate
	trainer  *trainer
}

// Tests holds the p-values of what a fit assumes. One that was not run is undefined.
type Tests struct {
	Curvature number.Float `json:"curvature"`
	Memory    number.Float `json:"memory"`
	Shocks    number.Float `json:"shocks"` // shared by a deployment's rows
	Order     number.Float `json:"order"`  // of the pairs
}

// Fails reports whether a test's p-value rejects what the fit assumes.
func Fails(p number.Float) bool { return p < testLevel }

// Fit judges the retraining of a quadratic problem, whose own map it ignores.
// Without one, retraining forecasts the mean.
func Fit(log *Log, retraining *problem.Problem) (*Result, error) {
	t, err := newTrainer(retraining, log.columns)
	if err != nil {
		return nil, err
	}
	e, unknown := log.estimate(t.k), [2]number.Float{0, number.Float(math.Inf(1))}
	r := &Result{
		Log: log.name, Trainer: t.name, Decisions: log.columns.Decisions, Outcomes: log.columns.Outcomes,
		Rows: log.rows, Incomplete: log.incomplete, Unpaired: log.unpaired, Deployments: log.decisions.Rows, Unit: e.unit,
		Assumes:        "any drift in the data was linear in time",
		Tests:          Tests{number.Undefined(), number.Undefined(), number.Float(e.shocks), number.Float(e.order)},
		RadiusEstimate: number.Undefined(), Radius: unknown, Rho: unknown, Unidentified: [][]float64{}, Next: [][]float64{},
		estimate: e, trainer: t,
	}
	if e.unit == Pairs {
		r.Assumes = "each pair's order was drawn at random"
	}
	directions := e.leastVaried()
	if e.identified() {
		r.measure()
		r.Verdict, r.Why = r.judge()
	} else {
		r.Unidentified = directions[:min(e.x.Cols-e.rank, len(directions))]
		r.Verdict, r.Why = CannotTell, r.whyUnidentified()
	}
	if r.Verdict == CannotTell || e.unit != Pairs {
		r.advise(directions)
	}
	return r, nil
}

func (r *Result) measure() {
	e, t, set := r.estimate, r.trainer, r.estimate.confidenceSet()
	r.Feedback, r.Retraining = e.feedback().ToRows(), set.center.ToRows()
	for _, row := range set.halfWidths().ToRows() {
		r.HalfWidths = append(r.HalfWidths, number.Floats(row))
	}
	r.RadiusEstimate, r.Radius = number.Float(spectrum.Radius(set.center)), between(set.radius())
	if t.alpha > 0 {
		r.Rho = between(set.norm(t.curvature.Scaled(1 / t.alpha)))
	}
	r.Tests.Curvature, r.Tests.Memory = number.Float(e.curvature()), number.Float(e.memory())
}

func between(low, high float64) [2]number.Float {
	return [2]number.Float{number.Float(low), number.Float(high)}
}

func (r *Result) judge() (Verdict, string) {
	var faults []string
	if Fails(r.Tests.Memory) {
		faults = append(faults, fmt.Sprintf("the outcomes have memory of earlier decisions (p = %.1g)", r.Tests.Memory))
	}
	if Fails(r.Tests.Curvature) {
		faults = append(faults, fmt.Sprintf("the response is curved (p = %.1g)", r.Tests.Curvature))
	}
	t := r.trainer
	switch {
	case faults != nil:
		return CannotTell, strings.Join(faults, " and ") + ", which the model leaves out"
	case !r.Radius[1].Defined():
		return CannotTell, fmt.Sprintf("there are too few %s to bound the noise", r.Unit)
	// With l1 or a constraint, G is retraining's slope only in places, and it takes a contraction.
	case !t.penalty.Linear() && float64(r.Rho[1])*t.alpha < t.alpha+t.penalty.Ridge:
		return Converges, "each round brings any two decisions closer"
	case !t.penalty.Linear():
		return CannotTell, "the trainer has l1, a box or a ball, so a verdict needs rho below 1 + ridge/alpha, which the log does not show"
	case r.Radius[1] < 1:
		return Converges, "the radius is below 1"
	case r.Radius[0] > 1:
		return DoesNotConverge, "the radius is above 1"
	}
	return CannotTell, "the radius may be on either side of 1"
}

func (r *Result) whyUnidentified() string {
	if e := r.estimate; e.x.Rows < e.x.Cols {
		units := Deployments
		if e.unit == Pairs {
			units = Pairs
		}
		return fmt.Sprintf("a fit needs at least %d %s, and the log has %d", e.x.Cols, units, e.x.Rows)
	}
	if r.Unit == Pairs {
		return "the pairs do not differ in every direction"
	}
	return "the decisions did not vary in every direction, apart from a trend"
}

// leastVaried returns the principal directions of the decisions, once the
// constant and the trend are removed, from the least varied to the most.
func (e *estimate) leastVaried() [][]float64 {
	spread := dense.Copy(view(e.triangle.Matrix).Slice(e.nuisance, e.x.Cols, e.nuisance, e.x.Cols))
	_, directions, ok := spectrum.Symmetric(spread.Transposed().Times(spread))
	if !ok {
		directions = dense.Scalar(spread.Rows, 1)
	}
	return directions.ToRows()
}

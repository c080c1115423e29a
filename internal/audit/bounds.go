package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/analysis"
	"github.com/loopcheck/loopcheck/internal/expect"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// checkPromises holds the trace to the regularizer's domain and to each bound.
func (a *auditor) checkPromises(ctx context.Context) (checks []Check, err error) {
	if a.penalty.Constrained() {
		checks = append(checks, a.checkFeasible())
	}
	for _, b := range a.Bounds {
		c, err := a.checkBound(ctx, b)
		if err != nil {
			return nil, err
		}
		checks = append(checks, c)
	}
	return checks, nil
}

func (a *auditor) checkFeasible() Check {
	c := newCheck("feasible", check.Exact, "every iterate after the start lies in the box and ball")
	for t, k := range a.inOrder {
		r := a.runs[k]
		if outside := a.outside(r, t); outside > 0 && outside > a.doubt(r, t) {
			c.violate(r, t, "the iterate lies %.3g outside the box or ball; is the projection missing?", outside)
			c.miss = outside
			break
		}
	}
	return c
}

func (a *auditor) outside(r *run, t int) float64 {
	return distance(a.at(r, t), a.problem.Project(a.at(r, t)))
}

// A gauge returns an error of the point x, and by how much that of a point within
// doubt of x may differ.
type gauge func(of theory.Quantity, x []float64, doubt float64) (value, floor float64)

func (a *auditor) newGauge() (gauge, error) {
	equilibrium, c, slope := a.Run.Equilibrium, a.Constants(), 0.0
	gap, err := a.problem.Gap(equilibrium)
	if err != nil {
		return nil, err
	}
	if r := a.penalty; !r.Linear() { // the gap has a corner at the equilibrium
		risk, err := a.problem.Population()
		if err != nil {
			return nil, err
		}
		g := make([]float64, a.dim)
		risk.Gradient(g, equilibrium, equilibrium)
		slope = norm(g) + r.L1*math.Sqrt(float64(a.dim)) + r.Ridge*(norm(equilibrium)+norm(r.Origin))
	}
	return func(of theory.Quantity, x []float64, doubt float64) (value, floor float64) {
		far := distance(x, equilibrium)
		if of == theory.Dist2 {
			return far * far, doubt * (2*far + doubt)
		}
		return gap(a.problem.Project(x)), doubt * (slope + (c.L+c.Lambda)*(far+doubt))
	}, nil
}

// curves returns a bound for each run, from the farthest that its start may have
// been, or the hypothesis that is not met.
func (a *auditor) curves(b analysis.Bound) (gauge, []theory.Curve, error) {
	longest := a.longest()
	differs := func(r *run) bool { return !slices.Equal(r.sizes, longest.sizes[:len(r.sizes)]) }
	elsewhere := func(r *run) bool { return !slices.Equal(a.at(r, 0), a.at(a.runs[0], 0)) }
	if err := cmp.Or(b.Unmet,
		theory.Require(!slices.ContainsFunc(a.runs, differs), "the same step sizes in every run"),
		theory.Require(b.End == 0 || a.shortest() >= b.End && !slices.ContainsFunc(a.runs, elsewhere), "runs from one start to the end of the schedule"),
		theory.Require(b.Average == nil || a.traits.InnerSteps == 0, "the inner iterates, which a trace does not hold"),
	); err != nil {
		return nil, nil, err
	}
	measure, err := a.newGauge()
	curves := make([]theory.Curve, len(a.runs))
	for k := 0; k < len(curves) && err == nil; k++ {
		x, doubt := a.at(a.runs[k], 0), a.doubt(a.runs[k], 0)
		if k > 0 && slices.Equal(x, a.at(a.runs[k-1], 0)) {
			curves[k] = curves[k-1]
			continue
		}
		dist2, dist2Floor := measure(theory.Dist2, x, doubt)
		gap, gapFloor := measure(theory.Gap, x, doubt)
		at, unmet := b.From(a.problem.Project(x), theory.Start{Distance2: dist2 + dist2Floor, Gap: gap + gapFloor})
		curves[k], err = rememberLast(at), cmp.Or(unmet, theory.Require(a.outside(a.runs[k], 0) <= doubt, "a start in the box and ball"))
	}
	return measure, curves, err
}

func rememberLast(at theory.Curve) theory.Curve {
	last, value := -1, 0.0
	return func(t int) float64 {
		if t != last {
			last, value = t, at(t)
		}
		return value
	}
}

// checkBound holds a noiseless trace to a bound run by run, and a noisy one by the
// mean of its runs.
func (a *auditor) checkBound(ctx context.Context, b analysis.Bound) (Check, error) {
	subject := string(b.Of)
	if b.Average != nil {
		subject += " of the average"
	}
	c := newCheck(b.ID, check.Sampled, subject+" stays within its bound")
	if a.Noiseless {
		c.Evidence = check.Exact
	}
	measure, curves, unmet := a.curves(b)
	if unmet != nil {
		c.Status, c.Why = inapplicable, theory.Need(unmet)
		return c, nil
	}
	shortest, outputs := a.shortest(), make([]output, len(a.runs))
	var seen []expect.Observation
	for t, k := range a.inOrder {
		// Noisy runs that went on longer may have been chosen for how they did.
		if c.violated() || ctx.Err() != nil || !a.Noiseless && t > shortest {
			break
		}
		r, out := a.runs[k], &outputs[k]
		if err := a.follow(out, b, r, t); err != nil {
			return c, err
		}
		o := expect.Observation{Limit: curves[k](t)}
		if math.IsNaN(o.Limit) {
			continue
		}
		if o.Value, o.Floor = measure(b.Of, out.x, out.doubt); a.Noiseless {
			if c.note(o.Judge()) {
				c.violate(r, t, "%s is %.6g, above its bound of %.6g", subject, o.Value, o.Limit)
			}
		} else if seen = append(seen, o); len(seen) == len(a.runs) {
			if ratio, exceeds := expect.Observed(seen, falseAlarmRate/2/float64(len(a.Bounds)*shortest)); c.note(ratio, exceeds) {
				c.violate(r, t, "the mean %s is %.3g times its bound", subject, ratio)
			}
			seen = seen[:0]
		}
	}
	if !a.Noiseless && c.Status == Held && (len(a.runs) < analysis.EnoughRuns || shortest == 0) {
		c.Status, c.Why = Inconclusive, fmt.Sprintf("too few runs to tell: the bound is in expectation, which takes %d runs of a step or more, and the trace has %d", analysis.EnoughRuns, len(a.runs))
	}
	return c, ctx.Err()
}

// note keeps the worst ratio, and passes on whether the bound was exceeded.
func (c *Check) note(ratio float64, exceeds bool) bool {
	if numeric.Finite(ratio) && !(float64(c.WorstRatio) >= ratio) {
		c.WorstRatio = number.Float(ratio)
	}
	return exceeds
}

// An output is the point of one run that a bound is about.
type output struct {
	x            []float64
	doubt, drift float64 // how far off it may be, and the errors that the iterates have inherited
}

// follow moves an output on to step t.
func (a *auditor) follow(out *output, b analysis.Bound, r *run, t int) error {
	if t == 1 {
		out.x, out.doubt = slices.Clone(a.at(r, 0)), a.doubt(r, 0)
	}
	out.drift += 2 * a.computing(r, t)
	share := 1.0
	if b.Average != nil {
		stage, err := a.stage(r, t)
		if err != nil {
			return err
		}
		share = b.Average.At(t, stage.Step)
	}
	floats.Scale(1-share, out.x)
	floats.AddScaled(out.x, share, a.at(r, t))
	out.doubt += share * (r.rounding[t] + out.drift - out.doubt)
	return nil
}

// curve returns the runs' mean and mean squared distance, beside the least bound on that.
func (a *auditor) curve(ctx context.Context) ([]analysis.Step, error) {
	last, share := a.shortest(), 1/float64(len(a.runs))
	equilibrium, err := a.Nearest(ctx, a.at(a.runs[0], last))
	if err != nil {
		return nil, err
	}
	var bounds [][]theory.Curve
	for _, b := range a.Bounds {
		if _, curves, unmet := a.curves(b); unmet == nil && b.Of == theory.Dist2 && b.Average == nil {
			bounds = append(bounds, curves)
		}
	}
	var steps []analysis.Step
	for t := 0; t <= last; t += last/1000 + 1 {
		none := number.Undefined()
		step := analysis.Step{T: t, Mean: make([]float64, a.dim), Gap: none, Dist2Bound: none, GapBound: none, Dist2Opt: none, ExcessRisk: none}
		for _, r := range a.runs {
			if floats.AddScaled(step.Mean, share, a.at(r, t)); equilibrium == nil {
				step.Dist2 = none
			} else {
				step.Dist2 += number.Float(share * vec.SquaredDistance(a.at(r, t), equilibrium))
			}
		}
		for _, curves := range bounds {
			var mean number.Float
			for _, at := range curves {
				mean += number.Float(share * at(t))
			}
			if !step.Dist2Bound.Defined() || mean < step.Dist2Bound {
				step.Dist2Bound = mean
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/problem"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A gauge measures the error of a point that is known only to within a distance.
type gauge struct {
	*subject

	gap   func([]float64) float64
	slope float64 // bounds that of the gap at the equilibrium
}

func (s *subject) newGauge() (gauge, error) {
	gap, err := s.Gap(s.equilibrium)
	g := gauge{subject: s, gap: gap}
	if !s.penalty.Linear() {
		slope := make([]float64, s.Dim())
		s.risk.Gradient(slope, s.equilibrium, s.equilibrium)
		g.slope = norm(slope) + s.penalty.L1*math.Sqrt(float64(s.Dim())) + s.penalty.Ridge*(norm(s.equilibrium)+norm(s.penalty.Origin))
	}
	return g, err
}

// measure returns the error of x, and by how much that of a point within doubt of x may differ.
func (g gauge) measure(of Quantity, x []float64, doubt float64) (value, floor float64) {
	far := distance(x, g.equilibrium)
	if of == Dist2 {
		return far * far, doubt * (2*far + doubt)
	}
	c := g.facts.Constants
	return g.gap(g.Project(x)), doubt * (g.slope + (c.L+c.Lambda)*(far+doubt))
}

// curves returns a bound for each run, from the farthest that its start may have been.
func (a *auditor) curves(b bound, g gauge) ([]curve, error) {
	curves := make([]curve, len(a.runs))
	for k := range curves {
		x := a.at(k, 0)
		if k > 0 && slices.Equal(x, a.at(k-1, 0)) {
			curves[k] = curves[k-1]
			continue
		}
		dist2, dist2Floor := g.measure(Dist2, x, a.errors[k][0])
		gap, gapFloor := g.measure(Gap, x, a.errors[k][0])
		at, err := b.from(a.Project(x), theory.Start{Distance2: dist2 + dist2Floor, Gap: gap + gapFloor})
		err = cmp.Or(err, theory.Require(distance(x, a.Project(x)) <= a.errors[k][0], "a start in the box and ball"))
		if err != nil {
			return nil, err
		}
		curves[k] = rememberLast(at)
	}
	return curves, nil
}

func rememberLast(at curve) curve {
	last, value := -1, 0.0
	return func(t int) float64 {
		if t != last {
			last, value = t, at(t)
		}
		return value
	}
}

// fit returns the gauge and the runs' curves, or the hypothesis that is not met.
func (a *auditor) fit(b bound) (gauge, []curve, error) {
	if _, err := a.startAt(a.start); err != nil {
		return gauge{}, nil, err
	}
	g, err := a.newGauge()
	if err != nil {
		return g, nil, err
	}
	if plan := a.procedure.plan; plan != nil {
		_, inexact := a.procedure.plain.(sim.Inexact)
		oneStart := !slices.ContainsFunc(a.runs, func(run problem.TraceRun) bool { return !slices.Equal(run.Iterates[:a.dim], a.at(0, 0)) })
		err = cmp.Or(
			theory.Require(oneStart && a.shortest >= plan.Deployments, "runs from one start to the end of the schedule"),
			theory.Require(!inexact || !plan.Average, "the inner iterates, which a trace does not hold"))
	}
	curves, unmet := a.curves(b, g)
	return g, curves, cmp.Or(err, unmet)
}

// checkBound holds a noiseless trace to a bound run by run. In a noisy one it
// bets, at each step, that the runs' mean exceeds the bound.
func (a *auditor) checkBound(ctx context.Context, b bound) (Check, error) {
	subject := string(b.of)
	if b.average != nil {
		subject += " of the average"
	}
	c := newCheck(b.id, check.Exact, subject+" stays within its bound")
	noisy := !a.noiseless(a.procedure.plain)
	if noisy {
		c.Evidence = check.Sampled
	}
	g, curves, unmet := a.fit(b)
	if unmet != nil {
		c.Status, c.Why = Inapplicable, unmet.Error()
		return c, nil
	}

	outputs := a.newOutputs(b.average)
	var ratios, leastRatios []float64 // as printed, and given every benefit of the doubt
	for t, k := range a.steps {
		if err := ctx.Err(); err != nil {
			return c, err
		}
		// Runs that went on longer may have been chosen for how they did.
		if noisy && t > a.shortest {
			break
		}
		x, doubt := outputs.advance(k, t)
		limit := curves[k](t)
		if math.IsNaN(limit) {
			continue
		}
		value, floor := g.measure(b.of, x, doubt)
		if !noisy {
			if limit > 1000*floor {
				c.noteRatio(value / limit)
			}
			if check.Exceeds(value, limit, 1e-9, floor) {
				c.violate(a.runs[k], t, "%s is %.6g, above its bound of %.6g", subject, value, limit)
				break
			}
			continue
		}
		ratios, leastRatios = append(ratios, value/limit), append(leastRatios, max(value-floor, 0)/limit)
		if len(ratios) < len(a.runs) {
			continue
		}
		mean := stat.Mean(ratios, nil)
		c.noteRatio(mean)
		// A bet on samples whose mean is below the bound cannot have gained.
		if !(stat.Mean(leastRatios, nil) <= 1) && check.NewUpperTest(1, testLevel/float64(a.shortest)).Add(leastRatios...) {
			c.violate(a.runs[k], t, "the mean %s is %.3g times its bound", subject, mean)
			break
		}
		ratios, leastRatios = ratios[:0], leastRatios[:0]
	}
	if noisy && c.Status == Held && (len(a.runs) < EnoughRuns || a.shortest == 0) {
		c.Status, c.Why = Inconclusive, fmt.Sprintf("too few runs to tell: the bound is in expectation, which takes %d runs of a step or more, and the trace has %d", EnoughRuns, len(a.runs))
	}
	return c, nil
}

func (c *Check) noteRatio(ratio float64) {
	if numeric.Finite(ratio) && !(float64(c.WorstRatio) >= ratio) {
		c.WorstRatio = number.Float(ratio)
	}
}

// outputs follows, for each run, the point that a bound is about.
type outputs struct {
	*auditor

	weight   sim.Weight // nil for the iterate itself
	averages [][]float64
	doubts   []float64
}

func (a *auditor) newOutputs(weight sim.Weight) outputs {
	o := outputs{auditor: a, weight: weight}
	for k := range a.runs {
		o.averages, o.doubts = append(o.averages, slices.Clone(a.at(k, 0))), append(o.doubts, a.errors[k][0])
	}
	return o
}

// advance returns run k's output after step t, and how far off it may be.
func (o outputs) advance(k, t int) (x []float64, doubt float64) {
	x, doubt = o.at(k, t), o.errors[k][t]+float64(t)*o.drift[k]
	if o.weight == nil {
		return x, doubt
	}
	eta, _ := o.procedure.stepAt(t - 1)
	share := o.weight.At(t, eta)
	floats.Scale(1-share, o.averages[k])
	floats.AddScaled(o.averages[k], share, x)
	o.doubts[k] += share * (doubt - o.doubts[k])
	return o.averages[k], o.doubts[k]
}

// curve returns the runs' mean and mean squared distance, beside the least bound on that.
func (a *auditor) curve(ctx context.Context) ([]Step, error) {
	equilibrium, err := a.equilibriumNear(ctx, a.at(0, a.shortest))
	if err != nil {
		return nil, err
	}
	var steps []Step
	share := 1 / float64(len(a.runs))
	for t := 0; t <= a.shortest; t += a.shortest/1000 + 1 {
		step := newStep(sim.Point{T: t, Mean: make([]float64, a.dim), Gap: math.NaN()})
		for k := range a.runs {
			floats.AddScaled(step.Mean, share, a.at(k, t))
			if equilibrium == nil {
				step.Dist2 = number.Undefined()
				continue
			}
			step.Dist2 += number.Float(share * square(distance(a.at(k, t), equilibrium)))
		}
		steps = append(steps, step)
	}
	for _, b := range a.bounds(a.procedure) {
		if _, curves, unmet := a.fit(b); unmet == nil && b.of == Dist2 {
			tighten(steps, Dist2, func(t int) (mean float64) {
				for _, at := range curves {
					mean += share * at(t)
				}
				return mean
			})
		}
	}
	return steps, nil
}

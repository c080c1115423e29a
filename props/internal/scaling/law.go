package scaling

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/bench"
	"github.com/loopcheck/loopcheck/check"
)

const (
	// slopeTolerance allows for the lower-order terms of a count. It is a fifth
	// of the smallest difference between the exponents that the laws tell apart.
	slopeTolerance = 0.1
	// unexplainedLimit is the most that a line may leave of the variance.
	unexplainedLimit = 0.01
)

// An axis is a quantity to vary, and its effect on a workload.
type axis struct {
	values []float64
	set    func(w *bench.Workload, value float64)
}

// A law says how the costs along an axis depend on its values.
type law struct {
	axis
	judge  func(p *check.Pass, costs []bench.Cost)
	method string // how it is judged, in words
}

// powerLaw says that samples grow like a power of the axis.
func powerLaw(a axis, exponent float64) law {
	judge := func(p *check.Pass, costs []bench.Cost) {
		var logValues, logSamples []float64
		for i, c := range costs {
			logValues, logSamples = append(logValues, math.Log(a.values[i])), append(logSamples, math.Log(float64(c.Samples)))
		}
		slope := fit(p, logValues, logSamples)
		p.Bound("error of the exponent", 0).Within(check.NoStep, math.Abs(slope-exponent), slopeTolerance)
	}
	return law{a, judge, fmt.Sprintf("On logarithmic axes, its slope must be within %g of %g.", slopeTolerance, exponent)}
}

// linearLaw says that deployments grow linearly along the axis. A power law
// would mistake their intercept for a different exponent.
func linearLaw(a axis) law {
	judge := func(p *check.Pass, costs []bench.Cost) {
		var deployments []float64
		for _, c := range costs {
			deployments = append(deployments, float64(c.Deployments))
		}
		middle := len(costs) / 2
		early, late := fit(p, a.values[:middle+1], deployments[:middle+1]), fit(p, a.values[middle:], deployments[middle:])
		p.Bound("change of the slope", 0).Within(check.NoStep, math.Abs(late/early-1), slopeTolerance)
	}
	return law{a, judge, fmt.Sprintf("Each half of the range gets its own line, and their slopes must agree within %g%%.", 100*slopeTolerance)}
}

// fit returns the slope of the least-squares line, and records how well it fits.
func fit(p *check.Pass, x, y []float64) float64 {
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	p.Bound("unexplained variance", 0).Within(check.NoStep, 1-stat.RSquared(x, y, nil, intercept, slope), unexplainedLimit)
	return slope
}

// A fault breaks each experiment of a fit.
type fault struct {
	name, title string
	plant       func(bench.Workload, *bench.Experiment)
}

// claim returns the claim that the law holds along its axis through each base.
func (l law) claim(info check.Info, bases []bench.Workload, faults ...fault) check.Checker {
	info.Origin, info.Evidence = check.Derived, check.Exact
	info.Note = fmt.Sprintf("A line is fitted to %d exact counts on a planar quadratic, and must explain %g%% of their variance. %s",
		len(l.values), 100*(1-unexplainedLimit), l.method)
	c := &check.Claim[bench.Workload]{Info: info, Worked: bases, Run: l.run(func(bench.Workload, *bench.Experiment) {})}
	for _, f := range faults {
		c.Faults = append(c.Faults, check.Fault[bench.Workload]{Name: f.name, Kind: check.AlgorithmFault, Title: f.title, Run: l.run(f.plant)})
	}
	return c
}

func (l law) run(plant func(bench.Workload, *bench.Experiment)) func(*check.Pass, bench.Workload) error {
	return func(p *check.Pass, w bench.Workload) error {
		costs := make([]bench.Cost, len(l.values))
		for i, value := range l.values {
			l.set(&w, value)
			e, err := w.Experiment()
			if err != nil {
				return err
			}
			plant(w, &e)
			if costs[i], err = e.Measure(context.Background()); err != nil {
				return err
			}
		}
		l.judge(p, costs)
		return nil
	}
}

package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/sim/exact"
	"github.com/loopcheck/loopcheck/theory"
)

// A Cost is what a run used until its error stayed under the target.
type Cost struct {
	Samples     int  `json:"samples"`
	Deployments int  `json:"deployments"`
	Exact       bool `json:"exact"` // from exact moments, not from replicas
	// Ratio is Samples over theory's bound, or Deployments if the method draws no samples.
	// It is left out if there is no bound, or no cost.
	Ratio float64 `json:"ratio,omitempty"`
}

// A Count is the cost of a workload.
type Count struct {
	Workload
	Cost
}

// Measure counts the workloads, on all cores. If some fail, it returns the counts
// of the others with an error that names each failure, so that one broken method
// does not hide what happened to the rest.
func Measure(ctx context.Context, workloads []Workload) ([]Count, error) {
	type outcome struct {
		cost Cost
		err  error
	}
	var (
		counts   []Count
		failures []error
	)
	err := parallel.Fold(ctx, len(workloads), 0,
		func(ctx context.Context, _, i int) (o outcome, _ error) {
			var e Experiment
			if e, o.err = workloads[i].Experiment(); o.err == nil {
				o.cost, o.err = e.Measure(ctx)
			}
			return o, ctx.Err()
		},
		func(i int, o outcome) error {
			progress.Report(ctx, "counting samples", float64(i+1)/float64(len(workloads)))
			if o.err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", workloads[i].Name(), o.err))
			} else {
				counts = append(counts, Count{workloads[i], o.cost})
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	return counts, errors.Join(failures...)
}

const (
	shortestRun = 64
	// A run may grow to this many times its first length, or to longRun steps.
	patience = 32
	longRun  = 1 << 18
	// An exact run longer than this is read at so many steps, and then between the
	// two that enclose its last crossing, so that its time grows only with the
	// logarithm of its length.
	resolution = 512
)

// Measure returns the cost of the first step from which the error stays under the
// target. To see that it stays, the run lasts at least twice as long. It is an
// error if the run diverges or does not get there.
func (e Experiment) Measure(ctx context.Context) (Cost, error) {
	e.Run.Steps = 2 * max(e.Run.Steps, shortestRun/2)
	for longest := max(patience*e.Run.Steps, longRun); e.Run.Steps <= longest; e.Run.Steps *= 2 {
		point, isExact, err := e.settle(ctx)
		if err != nil {
			return Cost{}, err
		}
		if point.T <= e.Run.Steps/2 {
			cost := Cost{Samples: point.Samples, Deployments: point.Deployments, Exact: isExact}
			if used := cmp.Or(cost.Samples, cost.Deployments); used > 0 && e.Bound > 0 {
				cost.Ratio = float64(used) / e.Bound
			}
			return cost, nil
		}
	}
	return Cost{}, fmt.Errorf("the error did not stay under %g within %d deployments", e.Target, e.Run.Steps/2)
}

// settle returns the point after the last one above the target, or else the run's last.
func (e Experiment) settle(ctx context.Context) (_ sim.Point, isExact bool, _ error) {
	run := e.Run
	for from := 0; ; {
		run.At = nil
		for t, stride := from, (run.Steps-from+resolution-1)/resolution; t < run.Steps; t += stride {
			run.At = append(run.At, t)
		}
		result, err := exact.Simulate(ctx, run)
		if isExact = !errors.Is(err, theory.ErrHypothesis); !isExact {
			result, err = sim.Simulate(ctx, e.Run)
		}
		if err != nil {
			return sim.Point{}, false, err
		}
		if result.Diverged {
			return sim.Point{}, false, fmt.Errorf("the run diverged after %d deployments", result.Last().T)
		}
		points := result.Points
		k := len(points) - 1
		for k > 0 && e.reached(points[k]) && e.reached(points[k-1]) {
			k--
		}
		if k == 0 || !e.reached(points[k]) || points[k].T-points[k-1].T == 1 {
			return points[k], isExact, nil
		}
		from, run.Steps = points[k-1].T, points[k].T
	}
}

func (e Experiment) reached(p sim.Point) bool {
	if e.Run.Gap {
		return p.Gap <= e.Target
	}
	return p.Dist2 <= e.Target
}

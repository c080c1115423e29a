package flow

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopcheck/loopcheck/internal/ode"
	"github.com/loopcheck/loopcheck/internal/parallel"
)

// The reasons why a trajectory can end short of its horizon.
var (
	// ErrBlowUp means that it escapes to infinity, overflows, or reaches a point
	// where the velocity is undefined.
	ErrBlowUp = ode.ErrBlowUp
	// ErrBudget means that it needs more than [Flow.MaxSteps] steps, as on a stiff
	// or discontinuous risk.
	ErrBudget = ode.ErrBudget
)

// A Flow is the RGD or PRM flow of a risk, integrated by the adaptive
// Dormand-Prince 5(4) method. Only Risk must be set.
type Flow struct {
	Risk Risk
	Kind Kind

	// Each step keeps its estimated error near Absolute + Relative·|x| in each
	// coordinate. The defaults are 1e-8 for Relative and 1e-10 for Absolute.
	Relative, Absolute float64
	Scales             []float64 // if set, multiplies Absolute for each coordinate
	FirstStep          float64   // by default chosen from the velocity at the start
	MaxSteps           int       // for each trajectory; by default 100,000
	Workers            int       // for Ends; by default one for each core

	// Until, if set, ends a trajectory at the first step that reaches a point for
	// which it returns true. It must be safe for concurrent use and not keep x.
	Until func(x []float64) bool
}

func (f Flow) options(starts ...[]float64) (ode.Options, error) {
	if err := check(f.Risk, f.Kind, starts); err != nil {
		return ode.Options{}, err
	}
	if len(f.Scales) > 0 && len(f.Scales) != f.Risk.Dim() {
		return ode.Options{}, fmt.Errorf("there are %d scales for %d coordinates", len(f.Scales), f.Risk.Dim())
	}
	return ode.Options{
		Relative: f.Relative, Absolute: f.Absolute, Scales: f.Scales,
		FirstStep: f.FirstStep, MaxSteps: f.MaxSteps, Until: f.Until,
	}, nil
}

// Trajectory follows the flow from start at time 0 up to the horizon. With an
// error that matches [ErrBlowUp] or [ErrBudget], it also returns the part covered.
func (f Flow) Trajectory(ctx context.Context, start []float64, horizon float64) (*Trajectory, error) {
	options, err := f.options(start)
	if err != nil {
		return nil, err
	}
	solution, err := ode.Solve(ctx, Velocity(f.Risk, f.Kind), start, horizon, options)
	if solution == nil {
		return nil, err
	}
	return &Trajectory{solution}, err
}

// A Trajectory is a solution of a flow. The slices that its methods return are
// its own, and must not be changed.
type Trajectory struct{ solution *ode.Solution }

// Times returns the increasing times at which the integrator's steps ended,
// starting with 0.
func (tr *Trajectory) Times() []float64 { return tr.solution.Times() }

// Point returns the point at Times()[k].
func (tr *Trajectory) Point(k int) []float64 { return tr.solution.Point(k) }

// Duration returns the last time covered.
func (tr *Trajectory) Duration() float64 { return tr.solution.End() }

// End returns the last point.
func (tr *Trajectory) End() []float64 { return tr.Point(len(tr.Times()) - 1) }

// At stores the point at time t in dst, interpolating to fourth order. The point
// is NaN unless 0 ≤ t ≤ Duration().
func (tr *Trajectory) At(dst []float64, t float64) { tr.solution.At(dst, t) }

// An End is where a trajectory stopped.
type End struct {
	X    []float64
	Time float64 // short of the horizon if Err is set or Until stopped it
	Err  error   // nil, ErrBlowUp or ErrBudget
}

// Ends follows the flow from each start up to the horizon, on all cores. A
// trajectory that fails says so in its own End and leaves the others alone. The
// results do not depend on the number of workers.
func (f Flow) Ends(ctx context.Context, starts [][]float64, horizon float64) ([]End, error) {
	options, err := f.options(starts...)
	if err != nil {
		return nil, err
	}
	// Each worker gets a few shares. With enough starts, one refills a block many times.
	share := min(max(len(starts)/(4*parallel.Workers(len(starts), f.Workers)), 16), 16*MaxLanes)
	shares := slices.Collect(slices.Chunk(starts, share))
	ends := make([]End, len(starts))
	err = parallel.For(ctx, len(shares), f.Workers, func(ctx context.Context, _, k int) error {
		report := func(i int, end ode.End) { ends[k*share+i] = End(end) }
		return ode.Ends(ctx, Velocity(f.Risk, f.Kind), shares[k], horizon, options, report)
	})
	if err != nil {
		return nil, err
	}
	return ends, nil
}

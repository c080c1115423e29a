package basin

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin/internal/stiff"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/parallel"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// What becomes of a start that reaches no attractor. One that does has the
// attractor's index as its fate.
const (
	Departed  = -1 // it went a hundred domains' widths away
	Unsettled = -2 // it met a pole, or was still moving, as on a cycle, or rested elsewhere
)

// A simulation follows starts until they near an attractor or depart.
type simulation struct {
	flow.Flow
	horizon    float64
	attractors []Attractor
	// closeness is the share of an attractor's certified ball or ellipsoid
	// within which a trajectory has arrived.
	closeness float64
	domain    interval.Box
	// nearby lists, for each cell of a grid over the first and last coordinates,
	// the attractors at which a point there may have arrived.
	nearby [][]int
	side   int // of that grid, in cells
}

func (s *System) newSimulation(kind flow.Kind, attractors []Attractor, closeness float64) *simulation {
	run := &simulation{attractors: attractors, closeness: closeness, domain: s.domain, horizon: 1e300}
	run.Flow = flow.Flow{
		Risk: s.risk, Kind: kind, Relative: 1e-5, Absolute: 1e-7, MaxSteps: 1000,
		Until: func(x []float64) bool { return run.fate(x) != Unsettled },
	}
	for _, side := range s.domain {
		run.Scales = append(run.Scales, side.Width())
		// Far from the origin, a relative error must still be small for the domain.
		run.Relative = min(run.Relative, 1e-5*side.Width()/side.Mag())
	}
	run.index()
	return run
}

func (s *simulation) index() {
	s.side = min(len(s.attractors), 128)
	s.nearby = make([][]int, s.side*s.side)
	last := len(s.domain) - 1
	for k, a := range s.attractors {
		var from, to [2]int
		for j, i := range []int{0, last} {
			reach := 1e-6 * s.Scales[i]
			switch {
			case a.Ellipsoid != nil:
				reach = a.Ellipsoid.Level * floats.Norm(a.Ellipsoid.Axes[i], 2)
			case a.Global:
				reach = s.Scales[i]
			case a.Interval != nil:
				reach = max(a.Interval[1]-a.Interval[0], float64(a.Radius))
			}
			from[j], to[j] = s.cell(i, a.X[i]-reach), s.cell(i, a.X[i]+reach)
		}
		for row := from[1]; row <= to[1]; row++ {
			for column := from[0]; column <= to[0]; column++ {
				s.nearby[row*s.side+column] = append(s.nearby[row*s.side+column], k)
			}
		}
	}
}

// cell returns the place along one coordinate in the grid, whose outer cells are unbounded.
func (s *simulation) cell(i int, v float64) int {
	if place := (v - s.domain[i].Lo) / s.Scales[i] * float64(s.side); place > 0 {
		return int(min(place, float64(s.side-1)))
	}
	return 0
}

func (s *simulation) candidates(x []float64) []int {
	if s.side == 1 {
		return s.nearby[0]
	}
	return s.nearby[s.cell(len(x)-1, x[len(x)-1])*s.side+s.cell(0, x[0])]
}

// fate returns the attractor at which x has arrived, Departed or Unsettled.
func (s *simulation) fate(x []float64) int {
	for _, k := range s.candidates(x) {
		if s.arrived(&s.attractors[k], x) {
			return k
		}
	}
	for i, v := range x {
		if math.Abs(v-s.domain[i].Lo) > 100*s.Scales[i] && !s.attractors[0].Global {
			return Departed
		}
	}
	return Unsettled
}

func (s *simulation) arrived(a *Attractor, x []float64) bool {
	if a.Ellipsoid != nil {
		return a.Ellipsoid.LevelAt(x) <= s.closeness*a.Ellipsoid.Level
	}
	if a.Interval != nil && x[0] >= a.X[0]+s.closeness*(a.Interval[0]-a.X[0]) && x[0] <= a.X[0]+s.closeness*(a.Interval[1]-a.X[0]) {
		return true
	}
	for i, v := range x {
		reach := 1e-6 * s.Scales[i]
		switch {
		case a.Global:
			reach = s.closeness * s.Scales[i] / 2
		case a.Radius > 0:
			reach = s.closeness * float64(a.Radius)
		}
		if !(math.Abs(v-a.X[i]) <= reach) {
			return false
		}
	}
	return true
}

// fates returns what becomes of each start.
func (s *simulation) fates(ctx context.Context, starts [][]float64) ([]int, error) {
	ends, err := s.ends(ctx, starts)
	fates := make([]int, len(ends))
	for i, end := range ends {
		fates[i] = s.lastFate(end.X)
	}
	return fates, err
}

// lastFate is fate for the end of a trajectory, which may have run out of steps
// well inside a certified region.
func (s *simulation) lastFate(x []float64) int {
	fate := s.fate(x)
	for _, k := range s.candidates(x) {
		if fate == Unsettled && s.attractors[k].Contains(x) {
			return k
		}
	}
	return fate
}

// ends follows the starts, and hands those that run out of steps to a method
// for stiff flows.
func (s *simulation) ends(ctx context.Context, starts [][]float64) ([]flow.End, error) {
	ends, err := s.Ends(ctx, starts, s.horizon)
	if err != nil {
		return nil, err
	}
	shares := slices.Collect(slices.Chunk(ends, flow.MaxLanes))
	return ends, parallel.For(ctx, len(shares), s.Workers, func(ctx context.Context, _, k int) error {
		solver := sync.OnceValue(func() *stiff.Solver {
			return stiff.NewSolver(flow.Velocity(s.Risk, s.Kind), s.Scales, s.Until)
		})
		for i := 0; i < len(shares[k]) && ctx.Err() == nil; i++ {
			if end := &shares[k][i]; errors.Is(end.Err, flow.ErrBudget) && s.lastFate(end.X) == Unsettled {
				end.Time = solver().Advance(end.X, end.Time, s.horizon)
			}
		}
		return ctx.Err()
	})
}

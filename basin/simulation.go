package basin

import (
	"context"
	"math"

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
	middle    []float64
}

func (s *System) newSimulation(kind flow.Kind, attractors []Attractor, closeness float64) *simulation {
	run := &simulation{attractors: attractors, closeness: closeness, middle: s.domain.Mid(), horizon: 1e300}
	run.Flow = flow.Flow{
		Risk: s.model, Kind: kind, Relative: 1e-5, Absolute: 1e-7, MaxSteps: 1000,
		Until: func(x []float64) bool { return run.fate(x) != Unsettled },
	}
	for _, side := range s.domain {
		run.Scales = append(run.Scales, side.Width())
		// Far from the origin, a relative error must still be small for the domain.
		run.Relative = min(run.Relative, 1e-5*side.Width()/side.Mag())
	}
	return run
}

// fate returns the attractor at which x has arrived, Departed or Unsettled.
func (s *simulation) fate(x []float64) int {
	for k := range s.attractors {
		if s.arrived(&s.attractors[k], x) {
			return k
		}
	}
	for i, v := range x {
		if math.Abs(v-s.middle[i]) > 100*s.Scales[i] && !s.attractors[0].Global {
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
	ends, err := s.Ends(ctx, starts, s.horizon)
	fates := make([]int, len(ends))
	for i, end := range ends {
		fates[i] = s.fate(end.X)
		// A stiff flow can run out of steps well inside a certified region.
		for k := 0; fates[i] == Unsettled && k < len(s.attractors); k++ {
			if s.attractors[k].Contains(end.X) {
				fates[i] = k
			}
		}
	}
	return fates, err
}

package basin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/sim/flow"
)

// Limits on the number of starts along a side of a [Map].
const (
	DefaultResolution = 512
	maxResolution     = 4096
)

// A Map is where simulated starts ended up. It is observed, and proves nothing.
//
// The starts are the middles of a grid of cells over the domain's first two
// coordinates; on the line there is one row.
type Map struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
	// Through is a point whose further coordinates all starts share.
	Through []float64 `json:"through,omitempty"`
	// Fates holds an attractor's index, [Departed] or [Unsettled] for each start,
	// row by row from the domain's lowest corner.
	Fates Fates `json:"fates"`
	// Overruled counts the starts on the line that the integrator carried past the
	// attractor of their certified interval. They have been given that attractor.
	Overruled int `json:"overruled,omitempty"`
}

// Fates are stored in JSON as runs: pairs of a fate and how often it repeats.
type Fates []int

// MarshalJSON implements [json.Marshaler].
func (f Fates) MarshalJSON() ([]byte, error) {
	var runs [][2]int
	for i, fate := range f {
		if i == 0 || fate != f[i-1] {
			runs = append(runs, [2]int{fate, 0})
		}
		runs[len(runs)-1][1]++
	}
	return json.Marshal(runs)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Fates) UnmarshalJSON(data []byte) error {
	var runs [][2]int
	if err := json.Unmarshal(data, &runs); err != nil {
		return err
	}
	*f = nil
	for _, run := range runs {
		if run[1] < 0 || run[1] > maxResolution*maxResolution-len(*f) {
			return fmt.Errorf("a map cannot hold a run of %d more starts", run[1])
		}
		*f = append(*f, slices.Repeat(run[:1], run[1])...)
	}
	return nil
}

// Shares returns the share of the starts that met each fate.
func (f Fates) Shares() map[int]float64 {
	shares := map[int]float64{}
	for _, fate := range f {
		shares[fate]++
	}
	for fate := range shares {
		shares[fate] /= float64(len(f))
	}
	return shares
}

// Start returns the start of the i-th cell of a map of the domain.
func (m *Map) Start(domain Box, i int) []float64 {
	x := make([]float64, len(domain))
	copy(x, m.Through)
	for axis, share := range []float64{(float64(i%m.Columns) + 0.5) / float64(m.Columns), (float64(i/m.Columns) + 0.5) / float64(m.Rows)} {
		if axis < len(x) {
			x[axis] = domain[axis][0] + share*(domain[axis][1]-domain[axis][0])
		}
	}
	return x
}

// Observe simulates a flow from a grid of starts, given its attractors. A
// resolution of zero means [DefaultResolution], or less above two dimensions and
// where a costly formula or a stiff flow would make that take many seconds.
func (s *System) Observe(ctx context.Context, kind flow.Kind, attractors []Attractor, resolution int) (*Map, error) {
	if err := checkResolution(resolution); err != nil {
		return nil, err
	}
	if len(attractors) == 0 {
		return nil, errors.New("a map needs an attractor")
	}
	run := s.newSimulation(kind, attractors, 0.25)
	if s.Dim() == 1 { // starts are few, so short steps are cheap, and less apt to skip a narrow well
		run.Relative, run.Absolute, run.MaxSteps = max(run.Relative/1e5, 1e-14), run.Absolute/1e5, 10*run.MaxSteps
	}
	found, err := s.search(ctx, kind)
	if err != nil {
		return nil, err
	}
	// A gradient can have a value where its risk has none.
	holes := slices.ContainsFunc(found.Undecided, func(p roots.Part) bool { return p.Reason == roots.Undefined })
	perStart, err := s.pilot(ctx, run)
	if err != nil {
		return nil, err
	}
	if resolution == 0 {
		resolution = s.affordableResolution(perStart, attractors)
	}
	m := s.newMap(resolution, attractors)
	const batch = 1 << 16 // bounds the memory
	for first := 0; first < m.Columns*m.Rows; first += batch {
		starts := m.starts(s.Domain(), first, batch)
		fates, err := run.fates(ctx, starts)
		if err != nil {
			return nil, err
		}
		for i, x := range starts {
			if holes && math.IsNaN(s.risk.Value(x, x)) {
				fates[i] = Unsettled
			}
			if s.Dim() == 1 {
				fates[i] = m.overrule(fates[i], x, attractors)
			}
		}
		m.Fates = append(m.Fates, fates...)
	}
	return m, nil
}

// affordableResolution returns the default one, given the operations that a start takes.
func (s *System) affordableResolution(perStart float64, attractors []Attractor) int {
	const affordable, coarsest = 1e10, 32
	resolution := DefaultResolution
	if s.Dim() > 2 { // a slice shows little, however fine
		resolution /= 4
	}
	for ; resolution > coarsest; resolution /= 2 {
		if m := s.newMap(resolution, attractors); perStart*float64(m.Columns*m.Rows) <= affordable {
			break
		}
	}
	return resolution
}

// overrule returns the proved fate of a start, if it has one, or else the observed one.
func (m *Map) overrule(fate int, start []float64, attractors []Attractor) int {
	for k := range attractors {
		if k != fate && attractors[k].Contains(start) {
			m.Overruled++
			return k
		}
	}
	return fate
}

func checkResolution(resolution int) error {
	if resolution < 0 || resolution > maxResolution {
		return fmt.Errorf("the resolution must be from 1 to %d, but is %d", maxResolution, resolution)
	}
	return nil
}

func (s *System) newMap(resolution int, attractors []Attractor) *Map {
	m := &Map{Columns: resolution, Rows: resolution}
	switch {
	case s.Dim() == 1:
		m.Rows = 1
	case s.Dim() > 2:
		m.Through = attractors[0].X
	}
	return m
}

// starts returns at most count starts, from the given one on.
func (m *Map) starts(domain Box, first, count int) [][]float64 {
	starts := make([][]float64, min(count, m.Columns*m.Rows-first))
	for i := range starts {
		starts[i] = m.Start(domain, first+i)
	}
	return starts
}

// pilot simulates a coarse map, and returns the operations that a start takes.
// It also sets a horizon several times as long as any arrival took, so that
// starts that circle forever are given up early.
func (s *System) pilot(ctx context.Context, run *simulation) (float64, error) {
	var steps atomic.Int64
	counted := *run
	counted.Until = func(x []float64) bool { steps.Add(1); return run.Until(x) }
	m := s.newMap(16, run.attractors)
	starts := m.starts(s.Domain(), 0, m.Columns*m.Rows)
	ends, err := counted.ends(ctx, starts)
	if err != nil {
		return 0, err
	}
	longest, circling := 0.0, false
	for _, end := range ends {
		if run.lastFate(end.X) != Unsettled {
			longest = max(longest, end.Time)
		} else if errors.Is(end.Err, flow.ErrBudget) {
			circling = true
		}
	}
	for _, a := range run.attractors {
		longest = max(longest, -5/float64(a.Growth)) // NaN if it has no rate
	}
	if circling && longest > 0 {
		run.horizon = min(4*longest, run.horizon)
		counted.horizon = run.horizon
		steps.Store(0)
		_, err = counted.ends(ctx, starts)
	}
	const stages, bookkeeping = 6, 200
	perStep := stages*s.flows[run.Kind].velocity().Cost()/4 + bookkeeping
	return float64(perStep) * float64(steps.Load()) / float64(len(starts)), err
}

package exact

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
	"github.com/loopcheck/loopcheck/theory"
)

// A system is a method on a model. Its state stacks the method's registers, then
// its average, its deployed decision and its history if it has them.
type system struct {
	*pass

	traits            sim.Traits
	average, deployed int          // which part each is; 0, like the iterate, if it is absent
	rows              dense.Matrix // scratch: the change in the state, with a vector's columns
}

func newSystem(p sim.Problem, method sim.Method, center []float64) (*system, error) {
	m, err := newModel(p, center)
	if err != nil {
		return nil, err
	}
	// Where a method is defined is for sim to say.
	if _, err := method.Start(p, &sim.State{Width: 1, X: make([]float64, m.dim)}); err != nil {
		return nil, err
	}
	s := &system{traits: sim.Describe(method)}
	if s.traits.Linear == nil {
		return nil, theory.Require(false, "a linear method, built in or from a method file, for exact moments")
	}
	parts := len(s.traits.Linear.Registers)
	place := func(present bool) int {
		if !present {
			return 0
		}
		parts++
		return parts - 1
	}
	s.average, s.deployed = place(s.traits.Weight != nil), place(s.traits.InnerSteps > 0)
	past := history{memory: p.Memory, window: max(s.traits.Window, 1)}
	past.lagged, past.first = place(p.Memory > 0 && s.deployed == 0), parts
	if parts += past.window - 1; past.window > 1 && parts*m.dim > maxPooledState {
		return nil, theory.Require(false, "a window times the dimension of at most 1000 for exact moments")
	}
	s.pass = newPass(m, s.traits.Linear, center, parts)
	past.seen, past.pooled = s.seen, s.pooled
	s.history = past
	if s.deployed > 0 {
		s.deployFrom(s.deployed)
	}
	s.rows = dense.New(s.size, s.at.move.Cols)
	return s, nil
}

// addPart adds weight times one part of the state to the change in another.
func (s *system) addPart(change dense.Matrix, to int, weight float64, from int) {
	for i := range s.dim {
		change.Row(to*s.dim + i)[from*s.dim+i] += float64(weight) // rounded, should the caller pass a product
	}
}

// columnsOf returns a copy of n columns of m.
func columnsOf(m dense.Matrix, first, n int) dense.Matrix {
	part := dense.New(m.Rows, n)
	for i := range m.Rows {
		copy(part.Row(i), m.Row(i)[first:])
	}
	return part
}

// step returns the transition of step number t, counting from 0.
func (s *system) step(t int, eta float64, batch int) (transition, error) {
	if err := s.run(t+1, eta); err != nil {
		return transition{}, err
	}
	clear(s.rows.Data)
	for r := range s.Registers {
		s.change(s.rows, r, 1, r)
	}
	s.remember()
	if s.average > 0 {
		dropped, added, err := s.shares(t+1, eta)
		if err != nil {
			return transition{}, err
		}
		s.change(s.rows, s.average, added, 0)
		s.addPart(s.rows, s.average, added, 0)
		s.addPart(s.rows, s.average, -dropped, s.average)
	}
	result := transition{change: columnsOf(s.rows, 0, s.size), offset: columnsOf(s.rows, s.size, 1)}
	for first := s.size + 1; first < s.rows.Cols; first += s.dim {
		if result.noise.Rows == 0 {
			result.noise = dense.New(s.size, s.size)
		}
		b := columnsOf(s.rows, first, s.dim)
		spread := b.Times(s.noise)
		if batch > 1 {
			spread = spread.Scaled(1 / float64(batch))
		}
		result.noise.AddProduct(spread, b.Transposed())
	}
	return result, nil
}

// shares returns how much of the average step t drops, and how much of x_t it
// adds. A running mean is carried as a sum, whose steps are all alike.
func (s *system) shares(t int, eta float64) (dropped, added float64, err error) {
	if mean, ok := s.traits.Weight.(sim.RunningMean); ok {
		if t <= mean.From {
			return 1, 1, nil
		}
		return 0, 1, nil
	}
	c, err := sim.WeightAt(s.traits.Weight, t, eta)
	return c, c, err
}

// outputScale returns the factor that turns the state's average after t steps
// into the output.
func (s *system) outputScale(t int) float64 {
	if mean, ok := s.traits.Weight.(sim.RunningMean); ok {
		return 1 / float64(1+max(t-max(mean.From, 0), 0))
	}
	return 1
}

// alike returns how many steps from number t on have the same transition, if
// the step size stays the same.
func (s *system) alike(t int) int {
	if s.traits.OwnSteps || t+1 < s.window {
		return 1
	}
	switch weight := s.traits.Weight.(type) {
	case nil, sim.Geometric:
		return math.MaxInt - t
	case sim.RunningMean:
		if t < weight.From {
			return weight.From - t
		}
		return math.MaxInt - t
	}
	return 1
}

// deploy returns the transition that deploys the iterate, or the midpoint of the
// first two registers. The deployed part is what the data then responds to.
func (s *system) deploy() transition {
	change, other, moved := dense.New(s.size, s.size), 0, 1-s.memory
	if s.traits.Midpoint {
		other = 1
	}
	s.addPart(change, s.deployed, moved/2, 0)
	s.addPart(change, s.deployed, moved/2, other)
	s.addPart(change, s.deployed, -moved, s.deployed)
	return transition{change: change, offset: dense.New(s.size, 1)}
}

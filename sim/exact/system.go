package exact

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
)

// A system is a method on a model. Its state stacks the parts that the method
// has, in the order x, v, average, deployed.
type system struct {
	model

	method sim.Method // without Inexact and Averaged
	weight sim.Weight // nil without Averaged
	inner  int        // steps in a deployment; 0 without Inexact

	size                 int // of the state
	v, average, deployed int // where each part begins; 0, like x, if it is absent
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
	s := &system{model: m, method: method, size: m.dim}
	if inexact, ok := s.method.(sim.Inexact); ok {
		s.method, s.inner = inexact.Inner, max(inexact.Steps, 1)
	}
	if averaged, ok := s.method.(sim.Averaged); ok {
		if s.method, s.weight = averaged.Method, averaged.Weight; s.weight == nil {
			s.weight = sim.RunningMean{}
		}
	}
	if sim.Deterministic(s.method) {
		s.noise = dense.Matrix{}
	}
	place := func(present bool) int {
		if !present {
			return 0
		}
		s.size += s.dim
		return s.size - s.dim
	}
	_, accelerated := s.method.(sim.ASG)
	s.v, s.average, s.deployed = place(accelerated), place(s.weight != nil), place(s.inner > 0)
	return s, nil
}

// part returns the matrix that picks from the state the part beginning at start.
func (s *system) part(start int) dense.Matrix {
	pick := dense.New(s.dim, s.size)
	for i := range s.dim {
		pick.Row(i)[start+i] = 1
	}
	return pick
}

// plus returns a + c·b.
func plus(a dense.Matrix, c float64, b dense.Matrix) dense.Matrix {
	sum := a.Clone()
	sum.AddBlock(0, 0, c, b)
	return sum
}

// step returns the transition of step number t, counting from 0.
func (s *system) step(t int, eta float64) (transition, error) {
	r, err := s.rule(s.method, t, eta)
	if err != nil {
		return transition{}, err
	}
	// The rule moves from the point x + lead. Each part of the state changes by a
	// multiple of that move, which spread holds, plus a sum of old parts.
	x, lead := s.part(0), dense.New(s.dim, s.size)
	spread, change := s.part(0), dense.New(s.size, s.size)
	if asg, ok := s.method.(sim.ASG); ok {
		q := math.Sqrt(eta * asg.Modulus)
		lead = plus(s.part(s.v), -1, x).Scaled(q / (1 + q))
		change.AddBlock(0, 0, 1, lead)
		change.AddBlock(s.v, 0, -1, lead)
		spread.AddBlock(0, 0, 1/q, s.part(s.v))
	}
	from := plus(x, 1, lead)
	if s.average > 0 {
		dropped, added, err := s.shares(t+1, eta)
		if err != nil {
			return transition{}, err
		}
		change.AddBlock(s.average, 0, 1, plus(from.Scaled(added), -dropped, s.part(s.average)))
		spread.AddBlock(0, 0, added, s.part(s.average))
	}
	sampled := from
	if s.deployed > 0 {
		sampled = s.part(s.deployed)
	}
	response, move := r.gain.Times(s.coupling), r.decay.Times(from)
	move.AddProduct(response.Times(s.feedback), sampled)
	spread = spread.Transposed()
	change.AddProduct(spread, move)

	result := transition{change: change, offset: spread.Times(r.gain.Times(s.drift)).Scaled(-1)}
	if s.noise.Rows > 0 {
		b := spread.Times(response)
		result.noise = b.Times(s.noise).Times(b.Transposed())
	}
	return result, nil
}

// shares returns how much of the average step t drops, and how much of x_t it
// adds. A running mean is carried as a sum, whose steps are all alike.
func (s *system) shares(t int, eta float64) (dropped, added float64, err error) {
	if mean, ok := s.weight.(sim.RunningMean); ok {
		if t <= mean.From {
			return 1, 1, nil
		}
		return 0, 1, nil
	}
	c, err := sim.WeightAt(s.weight, t, eta)
	return c, c, err
}

// outputScale returns the factor that turns the state's average after t steps
// into the output.
func (s *system) outputScale(t int) float64 {
	if mean, ok := s.weight.(sim.RunningMean); ok {
		return 1 / float64(1+max(t-max(mean.From, 0), 0))
	}
	return 1
}

// alike returns how many steps from number t on have the same transition, if
// the step size stays the same.
func (s *system) alike(t int) int {
	switch s.method.(type) {
	case sim.OnlineProxGradient, sim.FTRL, sim.DualAveraging:
		return 1
	}
	switch weight := s.weight.(type) {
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

// deploy returns the transition that deploys (x + v)/2, which is x if the method
// has no v.
func (s *system) deploy() transition {
	change := dense.New(s.size, s.size)
	change.AddBlock(s.deployed, 0, 0.5, plus(s.part(0), 1, s.part(s.v)))
	change.AddBlock(s.deployed, 0, -1, s.part(s.deployed))
	return transition{change: change, offset: dense.New(s.size, 1)}
}

package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// Inexact is inexact repeated minimization: it deploys a decision, takes
// several steps of an inner method on that decision's distribution, and deploys
// again. It deploys the iterate or, around [ASG], the midpoint (x + v)/2. The
// inner method's state carries over.
//
// [Simulate] counts one deployment as one step of the run.
type Inexact struct {
	Inner Method
	Steps int // per deployment, unless the schedule sets them; 0 means 1
}

// Start implements [Method]. The result is a [Deployer].
func (m Inexact) Start(p Problem, s *State) (Stepper, error) {
	if m.Steps < 0 {
		return nil, fmt.Errorf("a deployment has %d steps, want 1 or more", m.Steps)
	}
	inner, err := startInner(m.Inner, p, s)
	if err != nil {
		return nil, err
	}
	d := deployer{inner, s, cmp.Or(m.Steps, 1)}
	if s.Deployed == nil {
		s.Deployed = make([]float64, len(s.X))
		d.Deploy()
	}
	return d, nil
}

// startInner starts a method that another one wraps.
func startInner(m Method, p Problem, s *State) (Stepper, error) {
	if m == nil {
		return nil, errors.New("the inner method is missing")
	}
	inner, err := m.Start(p, s)
	if _, ok := inner.(Deployer); ok {
		return nil, errors.New("inexact repeated minimization must be the outermost method")
	}
	return inner, err
}

type deployer struct {
	Stepper

	state *State
	steps int
}

func (d deployer) Deploy() int {
	if s := d.state; s.V != nil {
		vec.Combine(s.Deployed, 0.5, s.X, 0.5, s.V)
	} else {
		copy(s.Deployed, s.X)
	}
	return d.steps
}

func (d deployer) Query(eta float64) []float64 {
	if d.Stepper.Query(eta) == nil {
		return nil
	}
	return d.state.Deployed
}

package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/sim"
)

// A forcedStepper takes one step of a procedure from any logged state, for a
// block of replicas that differ only in their samples.
type forcedStepper struct {
	procedure *procedure
	state     sim.State
	stepper   sim.Stepper
	sample    func(z, y []float64, random *sim.Stream)
	random    *sim.Stream
	z         []float64
}

func (a *auditor) newStepper(width int) (*forcedStepper, error) {
	// A trace from simulate must not share its random numbers with these.
	const stream = math.MaxUint32
	_, outcome := a.Map.Dims()
	f := &forcedStepper{
		procedure: a.procedure, state: sim.State{Width: width, X: make([]float64, a.dim*width)},
		sample: sim.Sampler(a.Map, width), random: sim.NewStream(0, stream), z: make([]float64, outcome*width),
	}
	var err error
	f.stepper, err = a.procedure.plain.Start(a.Problem.Problem, &f.state)
	return f, err
}

// step returns the block after step t ≥ 1 from the iterate x and, for the
// methods that have them, the second sequence v and the memory, which it updates.
func (f *forcedStepper) step(ctx context.Context, t int, x, v, memory []float64) ([]float64, error) {
	s := &f.state
	fill := func(block, from []float64) {
		for i := range block {
			block[i] = from[i/s.Width]
		}
	}
	fill(s.X, x)
	fill(s.V, v)
	fill(s.Memory, memory)
	s.Steps = t - 1
	eta, inner := f.procedure.stepAt(t - 1)
	steps := 1
	if deployer, ok := f.stepper.(sim.Deployer); ok {
		steps = cmp.Or(inner, deployer.Deploy())
	}
	for range steps {
		if at := f.stepper.Query(eta); at != nil {
			f.sample(f.z, at, f.random)
		}
		if err := cmp.Or(ctx.Err(), f.stepper.Update(ctx, f.z, eta)); err != nil {
			return nil, err
		}
		s.Steps++
	}
	copy(memory, s.Memory)
	return s.X, nil
}

// momentum sets v to the second sequence of asg at iterate t of run k, which
// that iterate and the one before determine. For other methods v is the iterate.
func (a *auditor) momentum(v []float64, k, t int) {
	copy(v, a.at(k, t))
	if asg, ok := a.procedure.plain.(sim.ASG); ok && t > 0 {
		eta, _ := a.procedure.stepAt(t - 1)
		q := math.Sqrt(eta * asg.Modulus)
		for i, before := range a.at(k, t-1) {
			v[i] = before + (v[i]-before)/q
		}
	}
}

// stateError bounds the error in the point from which step t of run k sets out.
func (a *auditor) stateError(k, t int) float64 {
	if _, ok := a.procedure.plain.(sim.ASG); ok && t > 1 {
		return 2*a.errors[k][t-1] + a.errors[k][t-2] // the momentum is below 1
	}
	return a.errors[k][t-1]
}

// remembers reports whether the method keeps a running mean of past gradients.
func (a *auditor) remembers() bool {
	switch a.procedure.core().(type) {
	case sim.FTRL, sim.DualAveraging:
		return true
	}
	return false
}

// recall sets the memory of a method that remembers to what iterate t of run k
// implies, and reports whether that is all of the method's state. It is not if
// the iterate touches a corner or an edge, which forgets how hard it was hit.
func (a *auditor) recall(memory []float64, k, t int) bool {
	switch {
	case t == 0:
		return true
	case a.hidesState():
		return false
	case !a.remembers():
		return true
	}
	r, x, margin := a.penalty, a.at(k, t), 2*a.errors[k][t]
	if !a.inside(x, margin) {
		return false
	}
	ftrl, isFTRL := a.procedure.plain.(sim.FTRL)
	for i, v := range x {
		offset := v
		if r.Origin != nil {
			offset -= r.Origin[i]
		}
		if r.L1 > 0 && math.Abs(offset) <= margin {
			return false
		}
		slope := r.Ridge*offset + math.Copysign(r.L1, offset)
		if memory[i] = -slope; isFTRL {
			memory[i] = v + slope/ftrl.Alpha
		}
	}
	return true
}

// inside reports whether x lies deeper than margin within the box and ball.
func (s *subject) inside(x []float64, margin float64) bool {
	margin *= math.Sqrt(float64(len(x))) // as the way out of a ball may follow no axis
	moved := slices.Clone(x)
	for i, v := range x {
		for _, end := range []float64{v - margin, v + margin} {
			if moved[i] = end; !slices.Equal(s.Project(moved), moved) {
				return false
			}
		}
		moved[i] = v
	}
	return true
}

// onlineCurvature returns the c for which an online method's step t is 1/(ct).
func (a *auditor) onlineCurvature() float64 {
	if _, ok := a.procedure.core().(sim.DualAveraging); ok {
		return a.constants().Lambda
	}
	return a.constants().Alpha
}

// hidesState reports whether a step depends on inner steps that were not logged.
func (a *auditor) hidesState() bool {
	_, inexact := a.procedure.plain.(sim.Inexact)
	_, accelerates := a.procedure.core().(sim.ASG)
	return inexact && (accelerates || !sim.UsesStepSize(a.procedure.core()) && !sim.Deterministic(a.procedure.core()))
}

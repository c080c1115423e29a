package audit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A state holds a method's registers, as far as the iterates up to t reveal them.
// With a memory or a window, they are followed by what the data responded to in the
// last deployments, the latest first.
type state struct {
	t, passes int         // inexact retraining has several passes to a step
	registers [][]float64 // the first is the iterate
	doubts    []float64   // bound their errors; +Inf for one that is hidden
}

func (a *auditor) startOf(r *run) state {
	var s state
	past := max(min(a.traits.Window-1, r.steps()), 0)
	if a.problem.Memory > 0 {
		past = max(past, 1)
	}
	for _, kept := range append(slices.Clip(a.form.Registers), make([]linear.Register, past)...) {
		register, doubt := slices.Clone(a.at(r, 0)), a.doubt(r, 0)
		if kept.Zero {
			clear(register)
			doubt = 0
		}
		if a.underWay && len(s.registers) > 0 {
			doubt = math.Inf(1)
		}
		s.registers, s.doubts = append(s.registers, register), append(s.doubts, doubt)
	}
	return s
}

func (s *state) known() bool { return numeric.AllFinite(s.doubts...) }

func (s *state) copy(from *state) {
	s.t, s.passes = from.t, from.passes
	copy(s.doubts, from.doubts)
	for i, register := range from.registers {
		copy(s.registers[i], register)
	}
}

// An observer follows the states of a trace's runs.
type observer struct {
	*auditor

	pass     linear.Tableau[float64] // the last one that was needed
	recovery recovery
	passOf   passKey

	sources  state // of the recovery
	deployed []float64
	scratch  []float64
}

type passKey struct {
	t   int // 0 if it does not matter
	eta float64
}

func (a *auditor) newObserver() *observer {
	n := len(a.form.Registers)
	return &observer{
		auditor: a, passOf: passKey{t: -1}, deployed: make([]float64, a.dim),
		sources: state{registers: dense.New(n+2, a.dim).ToRows(), doubts: make([]float64, n+2)},
	}
}

// prepare sets the pass to the one of the given number, at a step size.
func (o *observer) prepare(number int, eta float64) error {
	key := passKey{eta: eta}
	if !o.form.Stationary() {
		key.t = number
	}
	if key == o.passOf {
		return nil
	}
	if err := o.form.At(key.t, key.eta); err != nil {
		return err
	}
	o.pass, o.passOf = o.form.Tableau(), key
	o.recovery = newRecovery(o.pass)
	return nil
}

// advance moves a run's state on to its next iterate.
func (o *observer) advance(r *run, s *state) error {
	stage, err := o.stage(r, s.t+1)
	if err != nil {
		return err
	}
	passes := cmp.Or(stage.Inner, o.traits.InnerSteps, 1)
	n := len(o.form.Registers)
	o.sources.copy(&state{registers: s.registers[:n], doubts: s.doubts[:n]})
	s.t, s.passes = s.t+1, s.passes+passes
	copy(s.registers[0], o.at(r, s.t))
	s.doubts[0] = o.doubt(r, s.t)
	if len(s.registers) == 1 {
		return nil
	}
	if err := o.prepare(s.passes, stage.Step); err != nil {
		return err
	}
	sources, doubts := o.sources.registers, o.sources.doubts
	sources[n], doubts[n] = s.registers[0], s.doubts[0]
	if last := o.recovery.last; last != nil {
		doubts[n+1] = o.undo(*last, sources[n+1], sources[n], doubts[n])
	}
	weights := o.recovery.weights
	if passes > 1 {
		weights = make([][]float64, n+1)
	}
	for i := 1; i < n; i++ {
		s.doubts[i] = o.combine(s.registers[i], weights[i])
	}
	if len(s.registers) > n {
		o.remember(s.registers[n:], s.doubts[n:], weights[n])
	}
	return nil
}

// combine sets v to a combination of the sources, and returns its error.
func (o *observer) combine(v, weights []float64) float64 {
	if clear(v); weights == nil {
		return math.Inf(1)
	}
	for j, weight := range weights {
		floats.AddScaled(v, weight, o.sources.registers[j])
	}
	return weigh(weights, o.sources.doubts)
}

// remember puts the response to the step's deployment at the head of the past ones.
func (o *observer) remember(past [][]float64, doubts, weights []float64) {
	if o.traits.InnerSteps > 0 { // the deployment came before the passes
		if weights = []float64{1}; o.traits.Midpoint {
			weights = []float64{0.5, 0.5}
		}
	}
	response, memory := o.deployed, o.problem.Memory
	doubt := o.combine(response, weights)
	floats.Scale(1-memory, response)
	floats.AddScaled(response, memory, past[0])
	doubt = weigh([]float64{1 - memory, memory}, []float64{doubt, doubts[0]})
	o.deployed = past[len(past)-1]
	copy(past[1:], past)
	copy(doubts[1:], doubts)
	past[0], doubts[0] = response, doubt
}

// inherited bounds, as far as the problem's constants do, how much the errors in
// a state can move the iterate at a later step.
func (o *observer) inherited(r *run, s *state, to int) (float64, error) {
	c, n := o.Constants(), len(o.form.Registers)
	o.scratch = append(o.scratch[:0], s.doubts[:n]...)
	doubts, past := o.scratch, 0.0
	for _, doubt := range s.doubts[n:] {
		past = max(past, doubt)
	}
	for t := s.t + 1; t <= to; t++ {
		stage, err := o.stage(r, t)
		if err == nil {
			err = o.prepare(s.passes+t-s.t, stage.Step)
		}
		if err != nil {
			return 0, err
		}
		for _, call := range o.pass.Calls {
			doubt, response := weigh(call.At, doubts), c.GammaBeta*max(weigh(call.Deployed, doubts), past)
			switch call.Op {
			case linear.Gradient:
				doubt = c.L*doubt + response
			case linear.Leader:
				doubt /= c.Lambda
			case linear.Retrain:
				if curvature := max(c.Alpha+c.Lambda, 0); call.At == nil {
					doubt = response / curvature
				} else {
					doubt = (doubt + call.Step*response) / (1 + call.Step*curvature)
				}
			}
			doubts = append(doubts, doubt)
		}
		known := len(doubts)
		for _, next := range o.pass.Next {
			doubts = append(doubts, weigh(next, doubts[:known]))
		}
		doubts = append(doubts[:0], doubts[known:][:n]...)
		if t < to {
			doubts[0] += o.computing(r, t)
		}
	}
	o.scratch = doubts
	return doubts[0], nil
}

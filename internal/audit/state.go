package audit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A state holds a method's registers, as far as the iterates up to t reveal them.
type state struct {
	t, passes int         // inexact retraining has several passes to a step
	registers [][]float64 // the first is the iterate
	doubts    []float64   // bound their errors; +Inf for one that is hidden
}

func (a *auditor) startOf(r *run) state {
	var s state
	for _, kept := range a.form.Registers {
		register, doubt := slices.Clone(a.at(r, 0)), a.doubt(r, 0)
		if kept.Zero {
			clear(register)
			doubt = 0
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

// A recovery gives the registers after a pass from what a trace shows of it. Its
// sources are the registers before the pass, the new iterate, and the point whose
// proximal point that is.
type recovery struct {
	weights [][]float64           // of the sources, for each register; nil for one that they do not determine
	last    *linear.Call[float64] // the proximal call whose answer is the iterate, if there is one
}

// newRecovery eliminates the answers of the pass's calls, which are not logged.
func newRecovery(pass linear.Tableau[float64]) recovery {
	var rec recovery
	n, seen := len(pass.Next), [][]float64{pass.Next[0]}
	for j, call := range pass.Calls {
		if (call.Op == linear.Prox || call.Op == linear.Leader) && seen[0][n+j] == 1 && floats.Norm(seen[0], 1) == 1 {
			rec.last, seen = &pass.Calls[j], append(seen, call.At)
		}
	}
	for _, next := range pass.Next {
		row, shares := slices.Clone(next), make([]float64, 2)
		for k, observed := range seen {
			if j := slices.IndexFunc(observed[n:], isNonzero); j >= 0 {
				shares[k] = row[n+j] / observed[n+j]
				eliminate(row, shares[k], observed)
			}
		}
		if slices.ContainsFunc(row[n:], isNonzero) {
			rec.weights = append(rec.weights, nil)
		} else {
			rec.weights = append(rec.weights, append(row[:n], shares...))
		}
	}
	return rec
}

func isNonzero(v float64) bool { return v != 0 }

// eliminate subtracts a multiple of another row. What cancels up to rounding
// becomes zero, so that a hidden register with no weight hides nothing.
func eliminate(row []float64, multiple float64, other []float64) {
	for i, v := range row {
		if row[i] -= multiple * other[i]; math.Abs(row[i]) <= 1e-14*math.Abs(v) {
			row[i] = 0
		}
	}
}

// weigh returns the error in a combination of vectors with the given errors.
func weigh(weights, doubts []float64) (sum float64) {
	for i, doubt := range doubts[:min(len(doubts), len(weights))] {
		if weights[i] != 0 {
			sum += math.Abs(weights[i]) * doubt
		}
	}
	return sum
}

// An observer follows the states of a trace's runs.
type observer struct {
	*auditor

	pass     linear.Tableau[float64] // the last one that was needed
	recovery recovery
	passOf   passKey

	sources state
	scratch []float64
}

type passKey struct {
	t   int // 0 if it does not matter
	eta float64
}

func (a *auditor) newObserver() *observer {
	o := &observer{auditor: a, passOf: passKey{t: -1}, sources: a.startOf(a.runs[0])}
	o.sources.registers = append(o.sources.registers, nil, make([]float64, a.dim))
	o.sources.doubts = append(o.sources.doubts, 0, 0)
	return o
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
	o.sources.copy(s)
	s.t, s.passes = s.t+1, s.passes+passes
	copy(s.registers[0], o.at(r, s.t))
	s.doubts[0] = o.doubt(r, s.t)
	n := len(s.registers)
	if n == 1 {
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
	for i := 1; i < n; i++ {
		weights := o.recovery.weights[i]
		clear(s.registers[i])
		if s.doubts[i] = math.Inf(1); weights != nil && passes == 1 {
			s.doubts[i] = weigh(weights, doubts)
			for j, weight := range weights {
				floats.AddScaled(s.registers[i], weight, sources[j])
			}
		}
	}
	return nil
}

// undo sets v to the argument for which a proximal call gave x, and returns its
// error. That is +Inf at an edge or a corner, which forgets how hard it was hit.
func (a *auditor) undo(call linear.Call[float64], v, x []float64, doubt float64) float64 {
	r, margin := a.penalty, 2*doubt
	if !a.inside(x, margin) {
		return math.Inf(1)
	}
	keep, step := 1.0, call.Step
	if call.Op == linear.Leader {
		keep, step = 0, -1
	}
	for i, offset := range x {
		if r.Origin != nil {
			offset -= r.Origin[i]
		}
		if r.L1 > 0 && math.Abs(offset) <= margin {
			return math.Inf(1)
		}
		v[i] = keep*x[i] + step*(r.Ridge*offset+math.Copysign(r.L1, offset))
	}
	return doubt * (keep + math.Abs(step)*r.Ridge)
}

// inside reports whether x lies deeper than margin within the box and ball.
func (a *auditor) inside(x []float64, margin float64) bool {
	if !a.penalty.Constrained() {
		return true
	}
	margin *= math.Sqrt(float64(len(x))) // as the way out of a ball may follow no axis
	moved := slices.Clone(x)
	for i, v := range x {
		for _, end := range []float64{v - margin, v + margin} {
			if moved[i] = end; !slices.Equal(a.problem.Project(moved), moved) {
				return false
			}
		}
		moved[i] = v
	}
	return true
}

// inherited bounds, as far as the problem's constants do, how much the errors in
// a state can move the iterate at a later step.
func (o *observer) inherited(r *run, s *state, to int) (float64, error) {
	c, n := o.Constants(), len(s.doubts)
	doubts := append(o.scratch[:0], s.doubts...)
	for t := s.t + 1; t <= to; t++ {
		stage, err := o.stage(r, t)
		if err == nil {
			err = o.prepare(s.passes+t-s.t, stage.Step)
		}
		if err != nil {
			return 0, err
		}
		for _, call := range o.pass.Calls {
			doubt, response := weigh(call.At, doubts), c.GammaBeta*weigh(call.Deployed, doubts)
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

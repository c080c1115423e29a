package sim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/linear"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// A pass steps a linear method: it runs the form's instructions on blocks,
// pausing at each one that needs a sample.
type pass struct {
	*linear.Evaluator
	oracles

	state     *State
	registers []*[]float64 // where the state keeps each
	buffers   [][]float64  // as in the form's layout
	renaming  [][]float64

	begun bool
	err   error // of the coefficients, left for Update to return
	next  int   // instruction
	drawn int   // samples of its batch
}

// start returns a pass. If second is not nil, the state keeps the second register there.
func (m typed) start(p Problem, s *State, second *[]float64) (Stepper, error) {
	if !m.Regularizes() && p.regularized() {
		return nil, theory.Require(false, "a problem with no regularizer, as the method calls neither prox nor retrain")
	}
	a := &pass{Evaluator: m.NewEvaluator(), state: s, registers: append(make([]*[]float64, 0, len(m.Registers)), &s.X)}
	if second != nil {
		a.registers = append(a.registers, second)
	}
	if others := len(m.Registers) - len(a.registers); others > 0 {
		if s.Registers == nil {
			s.Registers = make([][]float64, others)
		} else if len(s.Registers) != others {
			return nil, fmt.Errorf("the state has %d further registers, want %d", len(s.Registers), others)
		}
		for i := range s.Registers {
			a.registers = append(a.registers, &s.Registers[i])
		}
	}
	for r, register := range a.registers {
		if *register == nil && m.Registers[r].Zero {
			*register = make([]float64, len(s.X))
		}
		s.orStart(register)
		if len(*register) != len(s.X) {
			return nil, checkLength("the state's memory", len(*register)/s.Width, len(s.X)/s.Width)
		}
	}
	buffers := m.Layout.Buffers
	a.buffers = make([][]float64, 2*buffers)
	a.buffers, a.renaming = a.buffers[:buffers], a.buffers[buffers:]
	for b := len(a.registers); b < buffers; b++ {
		a.buffers[b] = make([]float64, len(s.X))
	}
	return a, a.prepare(p, m.Form, s.Width)
}

func (a *pass) vector(number int) []float64 { return a.buffers[a.Layout.Of[number]] }

// result returns the block that instruction i makes.
func (a *pass) result(i int) []float64 { return a.vector(len(a.registers) + i) }

func (a *pass) begin(eta float64) {
	a.begun, a.next, a.err = true, 0, a.At(a.state.Steps+1, eta)
	for r, register := range a.registers {
		a.buffers[r] = *register
	}
}

// Query leaves the state as it was. If a solver must run before the first sample,
// it asks for none, and Update comes back for it.
func (a *pass) Query(eta float64) []float64 {
	if a.state.Midway {
		return a.vector(a.Code[a.next].Deployed)
	}
	if a.begin(eta); a.err != nil || a.Layout.Deployed == linear.None {
		return nil
	}
	for ; a.next < a.Layout.LeadIn; a.next++ {
		a.compute()
	}
	return a.vector(a.Layout.Deployed)
}

// Update runs on to the end of the pass, or until it needs another sample.
func (a *pass) Update(ctx context.Context, z []float64, eta float64) error {
	if !a.begun {
		a.begin(eta)
	}
	for fresh := true; a.next < len(a.Code) && a.err == nil; a.next++ {
		switch in := &a.Code[a.next]; {
		case in.Sampled && !fresh:
			a.state.Midway = true
			return nil
		case in.Sampled:
			if fresh = false; !a.absorb(ctx, in, z) {
				a.state.Midway = true
				return nil
			}
		case in.Op == linear.Retrain:
			a.err = a.retrain(ctx, in, a.state.history.pooled(a.deployed(in)), a.minimize)
			fresh = false
		default:
			a.compute()
		}
	}
	a.begun, a.state.Midway = false, false
	if a.Layout.Renamed != nil && a.err == nil {
		for b, from := range a.Layout.Renamed {
			a.renaming[b] = a.buffers[from]
		}
		a.buffers, a.renaming = a.renaming, a.buffers
		for r, register := range a.registers {
			*register = a.buffers[r]
		}
	}
	return a.err
}

// deployed returns the decision that the distribution of a call responds to.
func (a *pass) deployed(in *linear.Instruction) []float64 {
	if a.state.Deployed != nil {
		return a.state.history.respond(a.state.Deployed)
	}
	return a.state.history.respond(a.vector(in.Deployed))
}

// compute runs an instruction that draws no sample and cannot fail.
func (a *pass) compute() {
	switch in, dst := &a.Code[a.next], a.result(a.next); in.Op {
	case linear.Sum:
		if !a.extrapolate(in.Terms) {
			a.sum(dst, in.Terms)
		}
	case linear.Gradient:
		a.meanGradients(dst, a.vector(in.At), a.deployed(in))
	case linear.Prox:
		assign(dst, a.vector(in.At))
		a.prox(dst, a.Values[in.Step])
	case linear.Leader:
		assign(dst, a.vector(in.At))
		a.leader(dst)
	}
}

func assign(dst, src []float64) {
	if &dst[0] != &src[0] {
		copy(dst, src)
	}
}

func (a *pass) sum(dst []float64, terms []linear.Term) {
	switch len(terms) {
	case 0:
		clear(dst)
		return
	case 1:
		vec.Scale(dst, a.Values[terms[0].Weight], a.vector(terms[0].Vector))
		return
	}
	first, second := terms[0], terms[1]
	if weight := a.Values[first.Weight]; weight != 1 {
		vec.Combine(dst, weight, a.vector(first.Vector), a.Values[second.Weight], a.vector(second.Vector))
	} else {
		vec.AddScaled(dst, a.vector(first.Vector), a.Values[second.Weight], a.vector(second.Vector))
	}
	for _, term := range terms[2:] {
		vec.AddScaled(dst, dst, a.Values[term.Weight], a.vector(term.Vector))
	}
}

// follows returns the instruction after i, if no other reads the
// result of i.
func (a *pass) follows(i int) *linear.Instruction {
	if i+1 < len(a.Code) && a.Layout.LastUse[len(a.registers)+i] == i+1 {
		return &a.Code[i+1]
	}
	return nil
}

// extrapolate runs a difference, and the step along it, as one kernel if the
// instructions have that shape.
func (a *pass) extrapolate(difference []linear.Term) bool {
	step, d := a.follows(a.next), len(a.registers)+a.next
	if step == nil || len(difference) != 2 || a.Values[difference[0].Weight] != 1 || a.Values[difference[1].Weight] != -1 ||
		len(step.Terms) != 2 || a.Values[step.Terms[0].Weight] != 1 || step.Terms[0].Vector == d || step.Terms[1].Vector != d {
		return false
	}
	a.next++
	vec.StepToward(a.result(a.next), a.vector(step.Terms[0].Vector), a.vector(difference[0].Vector), a.vector(difference[1].Vector),
		-a.Values[step.Terms[1].Weight], 0, 1)
	return true
}

// absorb takes one sample of a call's batch, and reports whether the call is done.
func (a *pass) absorb(ctx context.Context, in *linear.Instruction, z []float64) (done bool) {
	batch := a.state.Batch
	if batch > 1 {
		if !a.affine && in.Op == linear.Retrain {
			a.err = theory.Require(false, "a quadratic loss to refit on a batch")
			return true
		}
		if !a.affine { // otherwise the mean sample has the mean gradient
			a.gradients(a.result(a.next), a.vector(in.At), z)
			z = a.result(a.next)
		}
		if a.drawn++; a.drawn == 1 {
			a.total = append(a.total[:0], z...)
		} else {
			vec.Add(a.total, a.total, z)
		}
		if a.drawn < batch {
			return false
		}
		if a.drawn = 0; !a.affine {
			vec.Scale(z, 1/float64(batch), a.total)
			return true
		}
		z = a.total
		vec.Scale(z, 1/float64(batch), z)
	}
	if in.Op == linear.Retrain {
		a.err = a.retrain(ctx, in, z, a.refit)
	} else if !a.descend(in, z) {
		a.gradients(a.result(a.next), a.vector(in.At), z)
	}
	return true
}

// descend runs a gradient, the step along it and any proximal map of that as one
// kernel, if the instructions have that shape.
func (a *pass) descend(gradient *linear.Instruction, z []float64) bool {
	step, g := a.follows(a.next), len(a.registers)+a.next
	if step == nil || len(step.Terms) < 2 {
		return false
	}
	others, last := step.Terms[:len(step.Terms)-1], step.Terms[len(step.Terms)-1]
	if slices.IndexFunc(step.Terms, func(term linear.Term) bool { return term.Vector == g }) != len(others) {
		return false
	}
	i, eta := a.next+1, -a.Values[last.Weight]
	if prox := a.follows(i); prox != nil && prox.Op == linear.Prox && a.Values[prox.Step] == eta {
		i++
	} else if a.regularized {
		return false
	}
	from := a.vector(others[0].Vector)
	if len(others) > 1 || a.Values[others[0].Weight] != 1 {
		from = a.result(a.next) // free, as the gradient is not stored
		a.sum(from, others)
	}
	a.gradientStep(a.result(i), from, a.vector(gradient.At), z, eta)
	a.next = i
	return true
}

// retrain runs a solver, which starts from the anchor or else from the deployed
// decision, on data that is a block of decisions or of samples.
func (a *pass) retrain(ctx context.Context, in *linear.Instruction, data []float64, solve blockUpdate) error {
	from, eta, dst := in.Deployed, math.Inf(1), a.result(a.next)
	if in.At != linear.None {
		from, eta = in.At, a.Values[in.Step]
	}
	if &dst[0] == &data[0] && &dst[0] != &a.vector(from)[0] {
		data = slices.Clone(data)
	}
	assign(dst, a.vector(from))
	a.solving.X = dst
	return solve(ctx, data, eta)
}

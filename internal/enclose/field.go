// Package enclose bounds formulas, and vector fields given by them, over boxes.
//
// A field may have kinks and jumps. Where a box straddles a condition, every
// enclosure covers both pieces and so all that lies between them. What is
// proved from it therefore holds for Filippov's solutions, which may slide
// along a seam, as well as for classical ones.
package enclose

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// Formulas are a compiled field with its Jacobian. They are safe for concurrent use.
type Formulas struct {
	dim int
	// The program's outputs are the field, the guard and the Jacobian. Each
	// stage lists the instructions that it adds to those before.
	program                *formula.Program
	field, guard, jacobian stage
	constants              interval.Box // by instruction
	velocity               *formula.Program
}

type stage struct {
	instructions []int
	cost         int
}

// Compile prepares the field with the given components. It counts as undefined
// wherever guard is: a gradient can have a value where its function has none.
func Compile(inputs []string, components []*formula.Expr, guard *formula.Expr) *Formulas {
	outputs := append(slices.Clone(components), guard)
	for _, component := range components {
		for _, input := range inputs {
			outputs = append(outputs, component.Derivative(input))
		}
	}
	dim, program := len(inputs), formula.Compile(inputs, outputs...)
	f := &Formulas{
		dim: dim, program: program, velocity: formula.Compile(inputs, components...),
		constants: make(interval.Box, len(program.Code)),
	}
	done := f.foldConstants()
	f.field = f.stage(program.Outputs[:dim], done)
	f.guard = f.stage(program.Outputs[dim:dim+1], slices.Clone(done))
	// Most guards are defined everywhere, and need never be computed.
	if f.NewField().Over(slices.Repeat(interval.Box{interval.Entire()}, dim)).Defined() {
		f.guard = stage{}
	}
	for _, i := range f.guard.instructions {
		done[i] = true
	}
	f.jacobian = f.stage(program.Outputs[dim+1:], done)
	return f
}

// foldConstants encloses the instructions that depend on no input, and marks them.
func (f *Formulas) foldConstants() (done []bool) {
	done = make([]bool, len(f.program.Code))
	for i := range f.program.Code {
		in := &f.program.Code[i]
		varies := slices.ContainsFunc(in.Args[:in.Op.Arity()], func(operand int) bool { return !done[operand] })
		if done[i] = in.Op == formula.Jump || in.Op != formula.Var && !varies; done[i] {
			f.constants[i] = operate(in, nil, f.constants, f.constants)
		}
	}
	return done
}

// stage lists the instructions that outputs need and that are not done, and marks them.
func (f *Formulas) stage(outputs []int, done []bool) (s stage) {
	wanted := make([]bool, len(done))
	for _, i := range outputs {
		wanted[i] = true
	}
	for i, in := range slices.Backward(f.program.Code) {
		if wanted[i] && !done[i] {
			s.instructions, s.cost, done[i] = append(s.instructions, i), s.cost+cost(in.Op), true
			for _, operand := range in.Args[:in.Op.Arity()] {
				wanted[operand] = true
			}
		}
	}
	slices.Reverse(s.instructions)
	return s
}

// Cost returns the work of enclosing the field and its Jacobian on one box.
func (f *Formulas) Cost() int { return 2*f.field.cost + f.guard.cost + f.jacobian.cost }

// A Field evaluates [Formulas]. Its results are overwritten by the next call,
// and each goroutine needs its own.
type Field struct {
	// Anchor and Jacobian are set by [Field.Linearize].
	Anchor   interval.Box
	Jacobian interval.Matrix
	// Work counts the operations done so far, for a budget that does not depend
	// on the machine. Callers add their own.
	Work int

	formulas          *Formulas
	floats            *formula.Evaluator
	box, point, value interval.Box
	values, anchored  interval.Box // by instruction
}

// NewField returns an evaluator of f.
func (f *Formulas) NewField() *Field {
	return &Field{
		Anchor: make(interval.Box, f.dim), Jacobian: interval.NewMatrix(f.dim),
		formulas: f, floats: f.velocity.NewEvaluator(),
		box: make(interval.Box, f.dim), point: make(interval.Box, f.dim), value: make(interval.Box, f.dim),
		values: slices.Clone(f.constants), anchored: slices.Clone(f.constants),
	}
}

// Dim returns the dimension.
func (f *Field) Dim() int { return f.formulas.dim }

// Estimate stores in dst the field at x in floating point, which proves nothing.
func (f *Field) Estimate(dst, x []float64) { f.floats.At(dst, x) }

// At encloses the field at a point.
func (f *Field) At(x []float64) interval.Box { return f.Over(f.point.SetPoint(x)) }

// Over encloses the field over a box. If any component or the guard may be
// undefined there, all components are.
func (f *Field) Over(box interval.Box) interval.Box {
	copy(f.box, box)
	f.run(f.formulas.field, f.values, f.box)
	f.run(f.formulas.guard, f.values, f.box)
	f.collect(f.value, f.values, 0)
	// A guard that is never computed keeps its first value, zero.
	if !f.values[f.formulas.program.Outputs[f.Dim()]].Defined() || !f.value.Defined() {
		for i := range f.value {
			f.value[i] = interval.Undefined()
		}
	}
	return f.value
}

// Rough reports whether the field may jump within the last box.
func (f *Field) Rough() bool {
	for _, i := range f.formulas.field.instructions {
		decision := f.values[i]
		switch in := &f.formulas.program.Code[i]; in.Op {
		case formula.Select:
			decision = f.values[in.Args[0]]
		case formula.Sign, formula.Floor:
		default:
			continue
		}
		if decision.Lo != decision.Hi {
			return true
		}
	}
	return false
}

// Linearize sets Anchor and Jacobian so that, for every x in the last box,
//
//	f(x) ∈ Anchor + Jacobian (x − center),
//
// and reports whether both are defined. The center must lie in the box.
//
// The mean value theorem fails across a jump, but holds for each piece. So the
// anchor covers the value at the center of every piece that occurs in the box,
// not only of the one that applies there.
func (f *Field) Linearize(center []float64) bool {
	if !f.value.Defined() {
		return false
	}
	f.run(f.formulas.field, f.anchored, f.point.SetPoint(center))
	f.collect(f.Anchor, f.anchored, 0)
	f.run(f.formulas.jacobian, f.values, f.box)
	defined := f.Anchor.Defined()
	for i, row := range f.Jacobian {
		f.collect(row, f.values, (i+1)*f.Dim()+1)
		defined = defined && row.Defined()
	}
	return defined
}

// Tighten narrows the result of [Field.Over] by the linearization about center,
// which must have succeeded, and returns it.
func (f *Field) Tighten(center []float64) interval.Box {
	for i, side := range f.box {
		f.point[i] = side.Sub(interval.Point(center[i]))
	}
	for i, row := range f.Jacobian {
		f.value[i] = f.value[i].Tighten(f.Anchor[i].Add(row.Dot(f.point)))
	}
	return f.value
}

func (f *Field) run(s stage, values, inputs interval.Box) {
	f.Work += s.cost
	for _, i := range s.instructions {
		values[i] = operate(&f.formulas.program.Code[i], inputs, values, f.values)
	}
}

func (f *Field) collect(dst, values interval.Box, firstOutput int) {
	for i := range dst {
		dst[i] = values[f.formulas.program.Outputs[firstOutput+i]]
	}
}

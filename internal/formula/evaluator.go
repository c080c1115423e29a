package formula

import (
	"math"
	"slices"
)

// An Evaluator runs a [Program] in floating point. Where a formula is
// undefined its value is NaN or infinite. An Evaluator holds working memory,
// so each goroutine needs its own.
type Evaluator struct {
	program *Program
	values  []float64 // by instruction; those that depend on no input are filled in once
	varies  []bool    // by instruction, whether it is one of the others
	varying []int     // those, in order

	// Blocks need these, which are made on first use.
	rows   [][]float64 // by instruction
	inputs []int       // the instructions that read an input
	steps  []rowStep
}

// NewEvaluator returns an evaluator of p.
func (p *Program) NewEvaluator() *Evaluator {
	varies := make([]bool, len(p.Code))
	e := &Evaluator{program: p, values: make([]float64, len(p.Code)), varies: varies}
	for i := range p.Code {
		in := &p.Code[i]
		varies[i] = in.Op == Var
		for _, operand := range in.operands() {
			varies[i] = varies[i] || varies[operand] && in.Op != Jump
		}
		switch {
		case varies[i]:
			e.varying = append(e.varying, i)
		case in.Op == Const:
			e.values[i] = in.Value
		default:
			e.values[i] = in.Op.apply(e.values[in.Args[0]], e.values[in.Args[1]], e.values[in.Args[2]], in.N)
		}
	}
	return e
}

// At sets outputs to the program's results at one point.
func (e *Evaluator) At(outputs, inputs []float64) {
	code, values := e.program.Code, e.values
	for _, i := range e.varying {
		in := &code[i]
		a, b := values[in.Args[0]], values[in.Args[1]]
		switch in.Op { // the commonest operations are worth saving a call
		case Var:
			values[i] = inputs[in.N]
		case Add:
			values[i] = a + b
		case Sub:
			values[i] = a - b
		case Mul:
			values[i] = a * b
		default:
			values[i] = in.Op.apply(a, b, values[in.Args[2]], in.N)
		}
	}
	for k, i := range e.program.Outputs {
		outputs[k] = values[i]
	}
}

// OutOfDomain reports whether an output of the last call to At is NaN because a
// root, logarithm or power was taken of a negative number, rather than because
// of an indeterminate form such as 0/0 or ∞ − ∞.
func (e *Evaluator) OutOfDomain(output int) bool {
	isNaN := func(i int) bool { return math.IsNaN(e.values[i]) }
	for i := e.program.Outputs[output]; isNaN(i); {
		in := &e.program.Code[i]
		operands := in.operands()
		if in.Op == Select && e.values[operands[0]] == 0 {
			operands = operands[2:]
		}
		cause := slices.IndexFunc(operands, isNaN)
		if cause < 0 {
			return in.Op == Sqrt || in.Op == Log || in.Op == Log1p || in.Op == Pow
		}
		i = operands[cause]
	}
	return false
}

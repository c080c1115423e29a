package formula

import "slices"

// A Program computes several formulas of the same inputs, evaluating each
// common subexpression once. It must not be changed, and is then safe for
// concurrent use.
type Program struct {
	Inputs  []string
	Code    []Instruction // instruction i computes value i, from earlier values
	Outputs []int         // for each formula, which value is its result
}

// An Instruction is one step of a [Program].
type Instruction struct {
	Op   Op
	Args [3]int // the first Op.Arity() are the operands, as indices into Code
	N    int    // for Var, the index of the input; for PowInt, the exponent; for Smoothstep, the order

	Value   float64 // of a Const
	Inexact bool    // the Const as typed is not Value, but lies between Value's two neighbors
}

// Compile returns the program that computes the outputs from the named inputs.
// It panics if an output has a variable that is not among them.
func Compile(inputs []string, outputs ...*Expr) *Program {
	p := &Program{Inputs: slices.Clone(inputs)}
	emitted := map[Instruction]int{}
	emit := fold(func(node *Expr, operands []int) int {
		in := Instruction{Op: node.op, N: node.n, Value: node.value, Inexact: node.inexact}
		if node.op == Add || node.op == Mul {
			slices.Sort(operands)
		}
		copy(in.Args[:], operands)
		if node.op == Var {
			if in.N = slices.Index(inputs, node.name); in.N < 0 {
				panic("formula: no input named " + node.name)
			}
		}
		index, ok := emitted[in]
		if !ok {
			index = len(p.Code)
			p.Code = append(p.Code, in)
			// Two inexact constants may differ though they round alike.
			if !in.Inexact {
				emitted[in] = index
			}
		}
		return index
	})
	for _, output := range outputs {
		p.Outputs = append(p.Outputs, emit(output))
	}
	return p
}

// operands returns the indices of the values that the instruction reads.
func (in *Instruction) operands() []int { return in.Args[:in.Op.Arity()] }

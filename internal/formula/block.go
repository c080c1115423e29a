package formula

import "github.com/loopcheck/loopcheck/internal/vec"

// lanes is how many points go through a program together: enough to hide the
// cost of interpreting it, and few enough for its values to stay in cache.
const lanes = 256

// allocateRows gives each instruction a row of lanes values. Constants keep
// theirs; the others take over rows that are no longer needed.
func (e *Evaluator) allocateRows() [][]float64 {
	code := e.program.Code
	lastUse := make([]int, len(code))
	for _, i := range e.varying {
		for _, operand := range code[i].operands() {
			lastUse[operand] = i
		}
	}
	for _, i := range e.program.Outputs {
		lastUse[i] = len(code)
	}
	rows := make([][]float64, len(code))
	var free [][]float64
	recyclable := make([]bool, len(code))
	for _, i := range e.varying {
		// Inputs and outputs live in the caller's rows.
		if recyclable[i] = code[i].Op != Var && lastUse[i] < len(code); recyclable[i] {
			if len(free) == 0 {
				free = append(free, make([]float64, lanes))
			}
			rows[i], free = free[len(free)-1], free[:len(free)-1]
		}
		for _, operand := range code[i].operands() {
			if recyclable[operand] && lastUse[operand] == i {
				free, recyclable[operand] = append(free, rows[operand]), false
			}
		}
	}
	for i := range rows {
		if !e.varies[i] && lastUse[i] > 0 {
			rows[i] = make([]float64, lanes)
			vec.Fill(rows[i], e.values[i])
		}
	}
	return rows
}

// Block evaluates the program at many points. There is one row for each input
// and each output, all of one length; column j of outputs is computed from
// column j of inputs. Outputs must not overlap inputs.
func (e *Evaluator) Block(outputs, inputs [][]float64) {
	if e.rows == nil {
		e.rows = e.allocateRows()
	}
	rows, points := e.rows, len(outputs[0])
	for from := 0; from < points; from += lanes {
		n := min(lanes, points-from)
		for k, i := range e.program.Outputs {
			if e.varies[i] { // compute it where it is wanted
				rows[i] = outputs[k][from : from+n]
			}
		}
		for _, i := range e.varying {
			in := &e.program.Code[i]
			if in.Op == Var {
				rows[i] = inputs[in.N][from : from+n]
				continue
			}
			e.applyRows(in, rows[i][:n])
		}
		for k, i := range e.program.Outputs {
			if &outputs[k][from] != &rows[i][0] {
				copy(outputs[k][from:from+n], rows[i])
			}
		}
	}
}

// applyRows sets dst, which is none of the operands' rows, to the instruction's values.
func (e *Evaluator) applyRows(in *Instruction, dst []float64) {
	rows, operands, n := e.rows, in.operands(), len(dst)
	a, b := rows[operands[0]][:n], rows[operands[len(operands)/2]][:n]
	switch {
	case in.Op == Mul && !e.varies[operands[0]]:
		vec.Scale(dst, a[0], b)
	case in.Op == Mul && !e.varies[operands[1]]:
		vec.Scale(dst, b[0], a)
	case binaryKernels[in.Op] != nil:
		binaryKernels[in.Op](dst, a, b)
	case unaryKernels[in.Op] != nil:
		unaryKernels[in.Op](dst, a)
	case in.Op == PowInt && in.N > 1:
		powerRow(dst, a, in.N)
	case in.Op == Smoothstep:
		smoothstepRow(dst, a, in.N)
	case in.Op == Select:
		for j, no := range rows[operands[2]][:n] {
			dst[j] = choose(a[j], b[j], no)
		}
	default:
		for j := range dst {
			dst[j] = in.Op.apply(a[j], b[j], 0, in.N)
		}
	}
}

var unaryKernels = [Select + 1]func(dst, a []float64){
	Neg:  func(dst, a []float64) { vec.Scale(dst, -1, a) },
	Sqrt: vec.Sqrt, Exp: vec.Exp, Log: vec.Log, Tanh: vec.Tanh, Sigmoid: vec.Sigmoid, Softplus: vec.Softplus, Abs: vec.Abs,
}

var binaryKernels = [Select + 1]func(dst, a, b []float64){
	Add: vec.Add, Sub: vec.Sub, Mul: vec.Mul, Div: vec.Div, Min: vec.Min, Max: vec.Max,
	Less: func(dst, a, b []float64) {
		for j := range dst {
			dst[j] = truth(a[j] < b[j], a[j], b[j])
		}
	},
	LessEq: func(dst, a, b []float64) {
		for j := range dst {
			dst[j] = truth(a[j] <= b[j], a[j], b[j])
		}
	},
}

// powerRow sets dst = aⁿ, for n > 1, by squaring.
func powerRow(dst, a []float64, n int) {
	root := a
	if n > 3 {
		powerRow(dst, a, n/2)
		root = dst
	}
	vec.Mul(dst, root, root)
	if n%2 == 1 {
		vec.Mul(dst, dst, a)
	}
}

package formula

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// lanes is how many points go through a program together: enough to hide the
// cost of interpreting it, and few enough for its values to stay in cache.
const lanes = 256

// Block evaluates the program at many points. There is one row for each input
// and each output, all of one length; column j of outputs is computed from
// column j of inputs. Outputs must not overlap inputs.
func (e *Evaluator) Block(outputs, inputs [][]float64) {
	if e.rows == nil {
		e.planRows()
	}
	rows, points := e.rows, len(outputs[0])
	for from := 0; from < points; from += lanes {
		n := min(lanes, points-from)
		for k, i := range e.program.Outputs {
			if e.varies[i] { // compute it where it is wanted
				rows[i] = outputs[k][from : from+n]
			}
		}
		for _, i := range e.inputs {
			rows[i] = inputs[e.program.Code[i].N][from : from+n]
		}
		for k := range e.steps {
			s := &e.steps[k]
			dst, a, b := rows[s.result][:n], rows[s.a][:n], rows[s.b][:n]
			switch {
			case s.combines:
				vec.Combine(dst, s.weights[0], a, s.weights[1], b)
			case s.unary != nil:
				s.unary(dst, a)
			default:
				s.binary(dst, a, b)
			}
		}
		for k, i := range e.program.Outputs {
			if &outputs[k][from] != &rows[i][0] {
				copy(outputs[k][from:from+n], rows[i])
			}
		}
	}
}

// A rowStep computes one instruction's row from others, none of which it overlaps.
// It is a weighted sum of the rows a and b, or else has one of the two kernels.
type rowStep struct {
	result, a, b, c int // instructions; an operand that is not needed repeats another
	combines        bool
	weights         [2]float64
	unary           func(dst, a []float64)
	binary          func(dst, a, b []float64)
}

// planRows chooses the kernels once, since on short rows that costs as much as running them.
func (e *Evaluator) planRows() {
	needed := make([]bool, len(e.program.Code))
	for _, i := range e.program.Outputs {
		needed[i] = true
	}
	for _, i := range slices.Backward(e.varying) {
		switch {
		case e.program.Code[i].Op == Var:
			e.inputs = append(e.inputs, i)
		case needed[i]: // a product is not, if sums have absorbed it
			s := e.newRowStep(i)
			needed[s.a], needed[s.b], needed[s.c] = true, true, true
			e.steps = append(e.steps, s)
		}
	}
	slices.Reverse(e.steps)
	e.allocateRows(needed)
}

func (e *Evaluator) newRowStep(i int) rowStep {
	in := &e.program.Code[i]
	operands := in.operands()
	s := rowStep{
		result: i, a: operands[0], b: operands[len(operands)/2], c: operands[len(operands)-1],
		unary: unaryKernels[in.Op], binary: binaryKernels[in.Op],
	}
	switch weight, scaled := e.asMultiple(i); {
	case scaled != i:
		s.a, s.b, s.c = scaled, scaled, scaled
		s.unary = func(dst, a []float64) { vec.Scale(dst, weight, a) }
	case in.Op == Add || in.Op == Sub:
		e.absorbFactors(&s, in.Op == Sub)
	case in.Op == PowInt && in.N > 1:
		s.unary = func(dst, a []float64) { powerRow(dst, a, in.N) }
	case in.Op == Smoothstep:
		s.unary = func(dst, a []float64) { smoothstepRow(dst, a, in.N) }
	case in.Op == Select:
		s.binary = func(dst, condition, yes []float64) {
			for j, no := range e.rows[operands[2]][:len(dst)] {
				dst[j] = choose(condition[j], yes[j], no)
			}
		}
	case s.unary == nil && s.binary == nil:
		s.binary = func(dst, a, b []float64) {
			for j := range dst {
				dst[j] = in.Op.apply(a[j], b[j], 0, in.N)
			}
		}
	}
	return s
}

// absorbFactors turns a sum or difference of multiples into one weighted sum. That
// does not round its first product, so only an exact one goes there: a block must
// give the bits that a point does.
func (e *Evaluator) absorbFactors(s *rowStep, subtract bool) {
	exact := func(weight float64) bool { fraction, _ := math.Frexp(weight); return math.Abs(fraction) == 0.5 }
	p, a := e.asMultiple(s.a)
	q, b := e.asMultiple(s.b)
	if !exact(p) && !exact(q) {
		p, a = 1, s.a
	}
	if a == s.a && b == s.b {
		return
	}
	if subtract {
		q = -q
	}
	if !exact(p) {
		p, a, q, b = q, b, p, a
	}
	s.combines, s.weights, s.a, s.b, s.c = true, [2]float64{p, q}, a, b, b
}

// asMultiple returns instruction i as a constant times another, or as 1 times itself.
func (e *Evaluator) asMultiple(i int) (weight float64, of int) {
	in := &e.program.Code[i]
	switch a, b := in.Args[0], in.Args[1]; {
	case in.Op == Neg && e.varies[a]:
		return -1, a
	case in.Op == Mul && !e.varies[a] && e.varies[b]:
		return e.values[a], b
	case in.Op == Mul && e.varies[a] && !e.varies[b]:
		return e.values[b], a
	}
	return 1, i
}

// allocateRows gives each needed instruction a row of lanes values. Constants keep
// theirs; the others take over rows that have had their last use.
func (e *Evaluator) allocateRows(needed []bool) {
	e.rows = make([][]float64, len(needed))
	for i := range e.rows {
		if needed[i] && !e.varies[i] {
			e.rows[i] = make([]float64, lanes)
			vec.Fill(e.rows[i], e.values[i])
		}
	}
	lastUse := make([]int, len(needed))
	for k, s := range e.steps {
		lastUse[s.a], lastUse[s.b], lastUse[s.c] = k, k, k
	}
	for _, i := range e.program.Outputs {
		lastUse[i] = len(e.steps)
	}
	var free [][]float64
	recyclable := make([]bool, len(needed))
	for k, s := range e.steps {
		// Inputs and outputs live in the caller's rows.
		if recyclable[s.result] = lastUse[s.result] < len(e.steps); recyclable[s.result] {
			if len(free) == 0 {
				free = append(free, make([]float64, lanes))
			}
			e.rows[s.result], free = free[len(free)-1], free[:len(free)-1]
		}
		for _, operand := range [...]int{s.a, s.b, s.c} {
			if recyclable[operand] && lastUse[operand] == k {
				free, recyclable[operand] = append(free, e.rows[operand]), false
			}
		}
	}
}

var unaryKernels = [Select + 1]func(dst, a []float64){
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

package formula

import "slices"

// maxPieces bounds the search for the pieces of one piecewise formula.
const maxPieces = 8

// Breakpoints returns values of a variable, as formulas of the others, at which
// e may have a kink or a jump. It finds those where a piecewise linear function
// of the variable changes sign, as in abs(x - z) < 1, and no others.
func (e *Expr) Breakpoints(variable string) []*Expr {
	var roots []*Expr
	fold(func(node *Expr, operands [][]*Expr) []*Expr {
		switch node.op {
		case Abs, Sign:
			roots = append(roots, linearRoots(operands[0], variable)...)
		case Smoothstep:
			roots = append(roots, linearRoots(combine(Sub, operands[0], []*Expr{zero, one}), variable)...)
		case Min, Max, Less, LessEq:
			roots = append(roots, linearRoots(combine(Sub, operands...), variable)...)
		default:
		}
		if pieces := node.pieces(operands); 0 < len(pieces) && len(pieces) <= maxPieces {
			return pieces
		}
		return []*Expr{node}
	})(e)

	var distinct []*Expr
	values := Compile(e.Variables(), roots...).Outputs
	for i, root := range roots {
		if slices.Index(values, values[i]) == i {
			distinct = append(distinct, root)
		}
	}
	return distinct
}

// pieces returns formulas one of which equals e at every point, given such
// lists for its operands.
func (e *Expr) pieces(operands [][]*Expr) []*Expr {
	switch e.op {
	case Abs:
		return slices.Concat(operands[0], combine(Neg, operands[0]))
	case Min, Max, Select:
		return slices.Concat(operands[len(operands)-2:]...)
	case Neg, Add, Sub, Mul, Div:
		return combine(e.op, operands...)
	default:
		return nil
	}
}

// combine applies a unary or binary operation to every choice of operands.
func combine(op Op, choices ...[]*Expr) []*Expr {
	var results []*Expr
	for _, a := range choices[0] {
		if len(choices) == 1 {
			results = append(results, Apply(op, a))
			continue
		}
		for _, b := range choices[1] {
			results = append(results, Apply(op, a, b))
		}
	}
	return results
}

// linearRoots returns the zeros of the formulas that are linear in the
// variable. Where the slope vanishes, 0 stands in for the zero.
func linearRoots(formulas []*Expr, variable string) []*Expr {
	var roots []*Expr
	for _, f := range formulas {
		slope := f.Derivative(variable)
		if slope.IsZero() || slices.Contains(slope.Variables(), variable) {
			continue
		}
		root := neg(div(f.Substitute(Scope{variable: zero}), slope))
		if slope.op != Const {
			root = Apply(Select, Apply(Equal, slope, zero), zero, root)
		}
		roots = append(roots, root)
	}
	return roots
}

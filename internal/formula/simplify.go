package formula

import (
	"math"
	"math/big"
)

// maxIntegerPower is the largest exponent computed by repeated multiplication.
const maxIntegerPower = 1 << 20

// simplify returns a simpler formula with the same domain and the same real
// values as the given operation, or nil.
func simplify(op Op, n int, operands []*Expr) *Expr {
	a, b := operands[0], operands[len(operands)-1]
	if a.isExact() && b.isExact() {
		if folded := foldExactly(op, a.value, b.value); folded != nil {
			return folded
		}
	}
	switch {
	case op == Neg && a.op == Const:
		negated := &Expr{op: Const, value: -a.value, inexact: a.inexact}
		if a.typed != nil {
			negated.typed = new(big.Rat).Neg(a.typed)
		}
		return negated
	case op == Neg && a.op == Neg:
		return a.args[0]
	case op == Neg && a.op == Sub:
		return sub(a.args[1], a.args[0])
	case op == Add && a.is(0), op == Mul && a.is(1):
		return b
	case (op == Add || op == Sub) && b.is(0), (op == Mul || op == Div) && b.is(1), op == PowInt && n == 1:
		return a
	case op == Sub && a.is(0), op == Mul && a.is(-1):
		return neg(b)
	case (op == Mul || op == Div) && b.is(-1):
		return neg(a)
	case op == Add && b.op == Neg:
		return sub(a, b.args[0])
	case op == Add && a.op == Neg:
		return sub(b, a.args[0])
	case op == Sub && b.op == Neg:
		return add(a, b.args[0])
	case op == Sub && a.op == Sub && a.args[0] == b && b.op == Var:
		return neg(a.args[1])
	case op == Log && logisticExponent(a) != nil:
		return Apply(Softplus, logisticExponent(a))
	case op == Div && logisticExponent(b) != nil:
		return mul(a, Apply(Sigmoid, neg(logisticExponent(b))))
	case op == Pow && b.isExact() && b.value == math.Trunc(b.value) && math.Abs(b.value) <= maxIntegerPower:
		return build(PowInt, int(b.value), a)
	case op == Mul || op == Div:
		return simplifyProduct(op, a, b)
	}
	return nil
}

// logisticExponent returns u if e is 1 + exp(u), and otherwise nil. Left as it
// is, that sum overflows in a steep response, whose slope is then ∞/∞.
func logisticExponent(e *Expr) *Expr {
	for i, term := range e.args {
		if e.op == Add && term.op == Exp && e.args[1-i].is(1) {
			return term.args[0]
		}
	}
	return nil
}

// simplifyProduct moves signs and exact factors outward, where they can meet
// and cancel: the derivative of u^2/2 becomes u u'.
func simplifyProduct(op Op, a, b *Expr) *Expr {
	switch {
	case a.op == Neg:
		return neg(build(op, 0, a.args[0], b))
	case b.op == Neg:
		return neg(build(op, 0, a, b.args[0]))
	case op == Mul && a == b:
		return square(a)
	case op == Mul && b.isExact() && !a.isExact():
		return mul(b, a)
	case op == Div && b.isExact():
		if reciprocal := foldExactly(Div, 1, b.value); reciprocal != nil {
			return mul(reciprocal, a)
		}
	case op == Mul && a.isExact() && b.op == Mul && b.args[0].isExact():
		if factor := foldExactly(Mul, a.value, b.args[0].value); factor != nil {
			return mul(factor, b.args[1])
		}
	}
	return nil
}

// foldExactly returns the result of arithmetic on two constants, or nil if a
// float64 cannot hold it exactly.
func foldExactly(op Op, a, b float64) *Expr {
	x, y := new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b)
	switch {
	case op == Add:
		x.Add(x, y)
	case op == Sub:
		x.Sub(x, y)
	case op == Mul:
		x.Mul(x, y)
	case op == Div && b != 0:
		x.Quo(x, y)
	default:
		return nil
	}
	if value, exact := x.Float64(); exact {
		return exactly(value)
	}
	return nil
}

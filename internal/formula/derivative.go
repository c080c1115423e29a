package formula

// Derivative returns the partial derivative with respect to a variable.
//
// At a kink it takes the slope of one side, or for abs the mean of both. At a
// jump it takes the slope of the piece that applies, plus a [Jump] term.
func (e *Expr) Derivative(variable string) *Expr {
	return fold(func(node *Expr, operands []slope) slope {
		if node.op == Var && node.name == variable {
			return slope{one, true}
		}
		// A Jump stands for an impulse times an unrecorded height, which any
		// variable may change.
		varies := node.op == Jump
		for _, operand := range operands {
			varies = varies || operand.varies
		}
		if !varies {
			return slope{zero, false}
		}
		return slope{node.differentiate(operands), true}
	})(e).value
}

// A slope is a node's derivative. That of a condition is zero even if it varies.
type slope struct {
	value  *Expr
	varies bool
}

// scale returns factor times a derivative. Unlike mul it drops a term whose
// derivative is zero, since the factor may be undefined where the function is not.
func scale(factor, derivative *Expr) *Expr {
	if derivative.is(0) {
		return zero
	}
	return mul(factor, derivative)
}

func (e *Expr) differentiate(operands []slope) *Expr {
	last := len(e.args) - 1
	a, da := e.args[0], operands[0].value
	b, db := e.args[last], operands[last].value
	switch e.op {
	case Not, Less, LessEq, Equal, And, Or:
		return zero
	case Jump:
		return e
	case Sign:
		return jumpAt(a, zero)
	case Floor:
		return jumpAt(a, e)
	case Smoothstep:
		smooth := scale(build(Smoothstep, e.n+1, a), da)
		if e.n >= 2 {
			return add(smooth, jumpAt(a, one))
		}
		return smooth
	case Add:
		return add(da, db)
	case Sub:
		return sub(da, db)
	case Mul:
		return add(scale(b, da), scale(a, db))
	case Div:
		if numerator := sub(da, scale(e, db)); !numerator.is(0) {
			return div(numerator, b)
		}
		return zero
	case Pow:
		return add(scale(mul(b, Apply(Pow, a, sub(b, one))), da), scale(mul(e, Apply(Log, a)), db))
	case Min:
		return piecewise(Apply(LessEq, a, b), da, db)
	case Max:
		return piecewise(Apply(LessEq, b, a), da, db)
	case Select:
		pieces := piecewise(a, operands[1].value, db)
		if operands[0].varies {
			return add(pieces, Apply(Jump, a))
		}
		return pieces
	default:
		return scale(e.outerDerivative(), da)
	}
}

// outerDerivative returns f'(a) for e = f(a), where f is continuous.
func (e *Expr) outerDerivative() *Expr {
	a := e.args[0]
	switch e.op {
	case Neg:
		return neg(one)
	case PowInt:
		if e.n == 0 {
			return zero
		}
		return mul(exactly(float64(e.n)), build(PowInt, e.n-1, a))
	case Sqrt:
		return div(exactly(0.5), e)
	case Exp:
		return e
	case Expm1:
		return Apply(Exp, a)
	case Log:
		return div(one, a)
	case Log1p:
		return div(one, add(one, a))
	case Sin:
		return Apply(Cos, a)
	case Cos:
		return neg(Apply(Sin, a))
	case Tanh:
		return sub(one, square(e))
	case Atan:
		return div(one, add(one, square(a)))
	case Erf:
		return mul(div(two, Apply(Sqrt, pi)), Apply(Exp, neg(square(a))))
	case Sigmoid:
		return mul(e, sub(one, e))
	case Softplus:
		return Apply(Sigmoid, a)
	case Abs:
		return Apply(Sign, a)
	default:
		panic("formula: operation has no derivative")
	}
}

func jumpAt(a, place *Expr) *Expr { return Apply(Jump, Apply(Equal, a, place)) }

func piecewise(condition, yes, no *Expr) *Expr {
	if yes.is(0) && no.is(0) {
		return zero
	}
	return Apply(Select, condition, yes, no)
}

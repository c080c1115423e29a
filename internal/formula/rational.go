package formula

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

const (
	roundedDigits   = 12      // kept of a value that is not rational
	maxRationalBits = 1 << 20 // of a sum, product or power; a longer one is rounded
)

// A rational is a value of [Expr.Rational], or why there is none.
type rational struct {
	value   *big.Rat
	rounded bool
	err     error
}

// Rational evaluates e in exact arithmetic, where 0.1 is one tenth. An operation
// whose result may be irrational is rounded to 12 digits where it occurs, and
// exact is then false. The result must not be changed.
func (e *Expr) Rational(values map[string]*big.Rat) (value *big.Rat, exact bool, err error) {
	result := fold(func(node *Expr, operands []rational) rational {
		switch {
		case node.op == Var && values[node.name] == nil:
			return rational{err: fmt.Errorf("%s has no value", node.name)}
		case node.op == Var:
			return rational{value: values[node.name]}
		case node.op == Const && !node.inexact:
			return rational{value: new(big.Rat).SetFloat64(node.value)}
		case node.op == Const && node.typed != nil:
			return rational{value: node.typed}
		case node.op == Const:
			return rounded(node.value)
		}
		return node.applyRational(operands)
	})(e)
	return result.value, !result.rounded, result.err
}

func rounded(v float64) rational {
	value, ok := new(big.Rat).SetString(strconv.FormatFloat(v, 'g', roundedDigits, 64))
	if !ok {
		return rational{err: errors.New("the formula has no finite value")}
	}
	return rational{value: value, rounded: true}
}

func (e *Expr) applyRational(operands []rational) rational {
	first := operands[0]
	if first.err == nil { // an operand that is not chosen may be undefined
		switch holds := first.value.Sign() != 0; {
		case e.op == Select && !holds:
			return rational{operands[2].value, first.rounded || operands[2].rounded, operands[2].err}
		case e.op == Select, e.op == And && holds, e.op == Or && !holds:
			return rational{operands[1].value, first.rounded || operands[1].rounded, operands[1].err}
		case e.op == And, e.op == Or:
			return first
		}
	}
	last := operands[len(operands)-1]
	if first.err != nil {
		return first
	} else if last.err != nil {
		return last
	}
	if value := e.op.exactly(first.value, last.value, e.n); value != nil {
		return rational{value: value, rounded: first.rounded || last.rounded}
	}
	a, _ := first.value.Float64()
	b, _ := last.value.Float64()
	return rounded(e.op.apply(a, b, 0, e.n))
}

// exactly returns the operation's value, or nil unless that is known to be rational.
func (op Op) exactly(a, b *big.Rat, n int) *big.Rat {
	result := new(big.Rat)
	condition := func(holds bool) *big.Rat { return result.SetFloat64(truth(holds, 0, 0)) }
	switch {
	case op == Neg:
		return result.Neg(a)
	case op == Abs:
		return result.Abs(a)
	case op == Sign:
		return result.SetInt64(int64(a.Sign()))
	case op == Floor:
		return result.SetInt(new(big.Int).Div(a.Num(), a.Denom()))
	case (op == Add || op == Sub || op == Mul || op == Div) && bits(a)+bits(b) > maxRationalBits:
	case op == Add:
		return result.Add(a, b)
	case op == Sub:
		return result.Sub(a, b)
	case op == Mul:
		return result.Mul(a, b)
	case op == Div && b.Sign() != 0:
		return result.Quo(a, b)
	case op == Min && a.Cmp(b) <= 0, op == Max && a.Cmp(b) >= 0:
		return a
	case op == Min, op == Max:
		return b
	case op == Not:
		return condition(a.Sign() == 0)
	case op == Less:
		return condition(a.Cmp(b) < 0)
	case op == LessEq:
		return condition(a.Cmp(b) <= 0)
	case op == Equal:
		return condition(a.Cmp(b) == 0)
	case op == Sqrt && a.Sign() >= 0:
		result.SetFrac(new(big.Int).Sqrt(a.Num()), new(big.Int).Sqrt(a.Denom()))
		if new(big.Rat).Mul(result, result).Cmp(a) == 0 {
			return result
		}
	case op == PowInt:
		return rationalPower(a, int64(n))
	case op == Pow && b.IsInt() && b.Num().IsInt64():
		return rationalPower(a, b.Num().Int64())
	}
	return nil
}

func bits(r *big.Rat) int { return r.Num().BitLen() + r.Denom().BitLen() }

func rationalPower(a *big.Rat, n int64) *big.Rat {
	if n < 0 && a.Sign() == 0 || math.Abs(float64(n))*float64(bits(a)) > maxRationalBits {
		return nil
	}
	if n < 0 {
		a, n = new(big.Rat).Inv(a), -n
	}
	return new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), big.NewInt(n), nil), new(big.Int).Exp(a.Denom(), big.NewInt(n), nil))
}

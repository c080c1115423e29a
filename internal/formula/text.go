package formula

import (
	"fmt"
	"math"
	"strings"
)

// Exponent returns N, if the outermost operation is [PowInt].
func (e *Expr) Exponent() int { return e.n }

// layouts spell the operations that can be typed.
var layouts = map[Op]string{
	Neg: "(-%s)", Sqrt: "sqrt(%s)", Exp: "exp(%s)", Expm1: "expm1(%s)", Log: "log(%s)", Log1p: "log1p(%s)", Sin: "sin(%s)", Cos: "cos(%s)",
	Tanh: "tanh(%s)", Atan: "atan(%s)", Erf: "erf(%s)", Sigmoid: "sigmoid(%s)", Softplus: "softplus(%s)", Abs: "abs(%s)", Sign: "sign(%s)",
	Floor: "floor(%s)", Not: "(not (%s))", Add: "(%s + %s)", Sub: "(%s - %s)", Mul: "(%s*%s)", Div: "(%s/%s)", Pow: "(%s^%s)",
	Min: "min(%s, %s)", Max: "max(%s, %s)", Less: "(%s < %s)", LessEq: "(%s <= %s)", Equal: "(%s == %s)", And: "(%s and %s)", Or: "(%s or %s)",
	Select: "(%s ? %s : %s)",
}

// Text returns a formula that parses to e. It reports false if there is none
// within [MaxLength], or e has an operation that cannot be typed.
func (e *Expr) Text() (text string, ok bool) {
	ok = true
	text = fold(func(node *Expr, operands []string) (text string) {
		switch {
		case node.op == Var:
			text = node.name
		case node.op == Const && node.value == math.Pi && node.typed == nil:
			text = "pi"
		case node.op == Const && node.value == math.E && node.typed == nil:
			text = "exp(1)" // a parameter may be named e
		case node.op == Const:
			value, exact, _ := node.Rational(nil)
			digits, finite := value.FloatPrec()
			text, ok = value.FloatString(digits), ok && exact && finite
			if value.Sign() < 0 {
				text = "(" + text + ")"
			}
		case node.op == PowInt:
			text = fmt.Sprintf("(%s^%d)", operands[0], node.n)
		default:
			text, ok = layouts[node.op], ok && layouts[node.op] != ""
			for _, operand := range operands {
				text = strings.Replace(text, "%s", operand, 1)
			}
		}
		if ok = ok && len(text) <= MaxLength; !ok {
			return ""
		}
		return text
	})(e)
	if strings.HasPrefix(text, "(") {
		text = text[1 : len(text)-1]
	}
	return text, ok
}

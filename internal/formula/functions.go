package formula

import "math"

// A function is something a formula can call. It is one operation, or is
// written in terms of them.
type function struct {
	arity int // or variadic
	build func(arguments ...*Expr) *Expr
}

// variadic is the arity of a function of two or more arguments.
const variadic = -1

var constants = Scope{"pi": pi, "π": pi, "e": {op: Const, value: math.E, inexact: true}}

var functions = map[string]function{
	"abs":        primitive(Abs),
	"acos":       unary(func(a *Expr) *Expr { return sub(div(pi, two), asin(a)) }),
	"asin":       unary(asin),
	"atan":       primitive(Atan),
	"ceil":       unary(func(a *Expr) *Expr { return neg(Apply(Floor, neg(a))) }),
	"clamp":      {3, func(a ...*Expr) *Expr { return Apply(Min, Apply(Max, a[0], a[1]), a[2]) }},
	"cos":        primitive(Cos),
	"cosh":       unary(func(a *Expr) *Expr { return div(add(Apply(Exp, a), Apply(Exp, neg(a))), two) }),
	"erf":        primitive(Erf),
	"exp":        primitive(Exp),
	"expm1":      primitive(Expm1),
	"floor":      primitive(Floor),
	"ln":         primitive(Log),
	"log":        primitive(Log),
	"log10":      logarithm(10),
	"log1p":      primitive(Log1p),
	"log2":       logarithm(2),
	"max":        reduction(Max),
	"min":        reduction(Min),
	"pow":        primitive(Pow),
	"sigmoid":    primitive(Sigmoid),
	"sign":       primitive(Sign),
	"sin":        primitive(Sin),
	"sinh":       unary(func(a *Expr) *Expr { return div(sub(Apply(Expm1, a), Apply(Expm1, neg(a))), two) }),
	"smoothstep": primitive(Smoothstep),
	"softplus":   primitive(Softplus),
	"sqrt":       primitive(Sqrt),
	"tan":        unary(func(a *Expr) *Expr { return div(Apply(Sin, a), Apply(Cos, a)) }),
	"tanh":       primitive(Tanh),
}

func primitive(op Op) function {
	return function{op.Arity(), func(arguments ...*Expr) *Expr { return Apply(op, arguments...) }}
}

func unary(f func(*Expr) *Expr) function {
	return function{1, func(arguments ...*Expr) *Expr { return f(arguments[0]) }}
}

func logarithm(base float64) function {
	return unary(func(a *Expr) *Expr { return div(Apply(Log, a), Apply(Log, exactly(base))) })
}

func reduction(op Op) function {
	return function{variadic, func(arguments ...*Expr) *Expr {
		result := arguments[0]
		for _, argument := range arguments[1:] {
			result = Apply(op, result, argument)
		}
		return result
	}}
}

// asin uses the half-angle form, which has no pole at ±1.
func asin(a *Expr) *Expr {
	return mul(two, Apply(Atan, div(a, add(one, Apply(Sqrt, sub(one, square(a)))))))
}

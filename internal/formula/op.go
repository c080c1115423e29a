package formula

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// An Op is an operation on up to three operands, called a, b and c below.
//
// A condition is 1 if true, 0 if false, and NaN if it compares a NaN.
type Op uint8

// The operations.
const (
	Const Op = iota // a number
	Var             // an input

	Neg        // -a
	PowInt     // a^N, for an integer N other than 1; 0^0 is 1
	Sqrt       // √a
	Exp        // eᵃ
	Expm1      // eᵃ - 1
	Log        // ln a
	Log1p      // ln(1 + a)
	Sin        // sin a
	Cos        // cos a
	Tanh       // tanh a
	Atan       // arctan a
	Erf        // the error function
	Sigmoid    // 1/(1 + e⁻ᵃ)
	Softplus   // ln(1 + eᵃ)
	Abs        // |a|
	Sign       // -1, 0 or 1
	Floor      // ⌊a⌋
	Smoothstep // the N-th derivative of exp(1 - 1/(a(2-a))), which is continued by 0 below 0 and 1 above 1
	Not        // the opposite of the condition a
	Jump       // 0 at a point; unbounded over a set on which the condition a is not constant

	Add    // a + b
	Sub    // a - b
	Mul    // a b
	Div    // a / b
	Pow    // aᵇ, as [math.Pow] has it, but NaN if a or b is
	Min    // the smaller of a and b
	Max    // the larger of a and b
	Less   // the condition a < b
	LessEq // the condition a ≤ b
	Equal  // the condition a = b
	And    // false if the condition a is, and otherwise the condition b
	Or     // true if the condition a is, and otherwise the condition b

	Select // b if the condition a holds and c if not; the other may be undefined
)

// Arity returns the number of operands.
func (op Op) Arity() int {
	switch {
	case op <= Var:
		return 0
	case op < Add:
		return 1
	case op < Select:
		return 2
	}
	return 3
}

func (op Op) isCondition() bool { return op == Not || Less <= op && op <= Or }

// apply returns the operation's value at a point.
func (op Op) apply(a, b, c float64, n int) float64 {
	switch op {
	case Neg:
		return -a
	case PowInt:
		return powInt(a, n)
	case Sqrt:
		return math.Sqrt(a)
	case Exp:
		return vec.ExpOf(a)
	case Expm1:
		return vec.Expm1Of(a)
	case Log:
		return vec.LogOf(a)
	case Log1p:
		return vec.Log1pOf(a)
	case Sin:
		return vec.SinOf(a)
	case Cos:
		return vec.CosOf(a)
	case Tanh:
		return vec.TanhOf(a)
	case Atan:
		return vec.AtanOf(a)
	case Erf:
		return vec.ErfOf(a)
	case Sigmoid:
		return vec.SigmoidOf(a)
	case Softplus:
		return vec.SoftplusOf(a)
	case Abs:
		return math.Abs(a)
	case Sign:
		return truth(a > 0, a, 0) - truth(a < 0, a, 0)
	case Floor:
		return math.Floor(a)
	case Smoothstep:
		return smoothstep(a, n)
	case Not:
		return 1 - a
	case Jump:
		return 0
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Pow:
		return truth(true, a, b) * vec.PowOf(a, b)
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Less:
		return truth(a < b, a, b)
	case LessEq:
		return truth(a <= b, a, b)
	case Equal:
		return truth(a == b, a, b)
	case And:
		return choose(a, b, 0)
	case Or:
		return choose(a, 1, b)
	case Select:
		return choose(a, b, c)
	case Const, Var:
	}
	panic("formula: operation has no operands")
}

// truth encodes the outcome of comparing a and b.
func truth(holds bool, a, b float64) float64 {
	switch {
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	case holds:
		return 1
	}
	return 0
}

func choose(condition, yes, no float64) float64 {
	switch condition {
	case 1:
		return yes
	case 0:
		return no
	}
	return math.NaN()
}

func powInt(a float64, n int) float64 {
	switch {
	case n < 0:
		return 1 / powInt(a, -n)
	case math.IsNaN(a):
		return a
	}
	power := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			power *= a
		}
		a *= a
	}
	return power
}

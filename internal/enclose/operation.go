package enclose

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A condition is enclosed as one of these, or is undefined.
var (
	no    = interval.Interval{}
	yes   = interval.Interval{Lo: 1, Hi: 1}
	maybe = interval.Interval{Lo: 0, Hi: 1}
)

// costly holds the functions that are enclosed by a series.
var costly = [formula.Select + 1]func(interval.Interval) interval.Interval{
	formula.Exp:      interval.Interval.Exp,
	formula.Expm1:    interval.Interval.Expm1,
	formula.Log:      interval.Interval.Log,
	formula.Log1p:    interval.Interval.Log1p,
	formula.Sin:      interval.Interval.Sin,
	formula.Cos:      interval.Interval.Cos,
	formula.Tanh:     interval.Interval.Tanh,
	formula.Atan:     interval.Interval.Atan,
	formula.Erf:      interval.Interval.Erf,
	formula.Sigmoid:  interval.Interval.Sigmoid,
	formula.Softplus: interval.Interval.Softplus,
}

var smoothstep = []func(interval.Interval) interval.Interval{
	interval.Interval.Smoothstep, interval.Interval.SmoothstepSlope, interval.Interval.SmoothstepCurvature,
}

// cost returns the work of an operation, in multiplications.
func cost(op formula.Op) int {
	switch {
	case op == formula.Erf:
		return 200
	case costly[op] != nil || op == formula.Pow || op == formula.Smoothstep:
		return 20
	}
	return 1
}

// operate encloses an instruction's result, given the values before it.
// Whatever can jump is read from pieces, which may hold the values over a
// larger box; see [Field.Linearize].
func operate(in *formula.Instruction, inputs, values, pieces interval.Box) interval.Interval {
	a, b := values[in.Args[0]], values[in.Args[1]]
	switch in.Op {
	case formula.Var:
		return inputs[in.N]
	case formula.Const:
		if in.Inexact {
			return interval.Rounded(in.Value)
		}
		return interval.Point(in.Value)
	case formula.Add:
		return a.Add(b)
	case formula.Sub:
		if in.Args[0] == in.Args[1] { // x − y on the diagonal
			return a.Scale(0)
		}
		return a.Sub(b)
	case formula.Mul:
		return a.Mul(b)
	case formula.Div:
		return a.Div(b)
	case formula.Neg:
		return a.Neg()
	case formula.PowInt:
		return a.Pow(interval.Point(float64(in.N)))
	case formula.Pow:
		return a.Pow(b)
	case formula.Sqrt:
		return a.Sqrt()
	case formula.Abs:
		return a.Abs()
	case formula.Min:
		return a.Min(b)
	case formula.Max:
		return a.Max(b)
	case formula.Smoothstep:
		if in.N >= len(smoothstep) {
			return interval.Undefined()
		}
		return smoothstep[in.N](a)
	case formula.Jump: // a flow follows the slope on either side of a cliff, and feels no impulse
		return no
	case formula.Sign:
		return stepwise(pieces[in.Args[0]], sign)
	case formula.Floor:
		return stepwise(pieces[in.Args[0]], math.Floor)
	case formula.Select:
		return choose(pieces[in.Args[0]], b, values[in.Args[2]])
	}
	if f := costly[in.Op]; f != nil {
		return f(a)
	}
	return decide(in, a, b)
}

// decide encloses a condition.
func decide(in *formula.Instruction, a, b interval.Interval) interval.Interval {
	switch in.Op {
	case formula.Not:
		return yes.Sub(a)
	case formula.And:
		return choose(a, b, no)
	case formula.Or:
		return choose(a, yes, b)
	case formula.Less:
		return truth(a, b, a.Hi < b.Lo, a.Lo >= b.Hi)
	case formula.LessEq:
		return truth(a, b, a.Hi <= b.Lo, a.Lo > b.Hi)
	case formula.Equal:
		return truth(a, b, a == b && a.Lo == a.Hi, a.Disjoint(b))
	}
	return interval.Undefined()
}

func truth(a, b interval.Interval, always, never bool) interval.Interval {
	switch {
	case !a.Defined() || !b.Defined():
		return interval.Undefined()
	case always:
		return yes
	case never:
		return no
	}
	return maybe
}

func choose(condition, then, otherwise interval.Interval) interval.Interval {
	switch condition {
	case yes:
		return then
	case no:
		return otherwise
	case maybe:
		return then.Hull(otherwise)
	}
	return interval.Undefined()
}

// stepwise encloses an increasing function that is computed exactly.
func stepwise(x interval.Interval, f func(float64) float64) interval.Interval {
	return interval.Interval{Lo: f(x.Lo), Hi: f(x.Hi)}
}

func sign(v float64) float64 {
	if v == 0 || math.IsNaN(v) {
		return v
	}
	return math.Copysign(1, v)
}

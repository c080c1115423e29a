package formula

import (
	"math"
	"math/big"
	"slices"
	"strconv"
)

// An Expr is a formula. It is immutable, and so safe for concurrent use.
type Expr struct {
	op      Op
	args    []*Expr
	name    string   // of a Var
	value   float64  // of a Const
	inexact bool     // of a Const
	typed   *big.Rat // of an inexact Const, unless it is irrational
	n       int      // of a PowInt or Smoothstep
}

var (
	zero = exactly(0)
	one  = exactly(1)
	two  = exactly(2)
	pi   = &Expr{op: Const, value: math.Pi, inexact: true}
)

// Variable returns the input with the given name.
func Variable(name string) *Expr { return &Expr{op: Var, name: name} }

// Number returns the shortest decimal that rounds to v: for a number read from
// a file, what its author typed.
func Number(v float64) *Expr { return decimal(strconv.FormatFloat(v, 'g', -1, 64), v) }

func exactly(v float64) *Expr { return &Expr{op: Const, value: v} }

// decimal returns the constant written as text, whose nearest float64 is v.
func decimal(text string, v float64) *Expr {
	typed, ok := new(big.Rat).SetString(text)
	return &Expr{op: Const, value: v, typed: typed, inexact: !ok || typed.Cmp(new(big.Rat).SetFloat64(v)) != 0}
}

// Apply returns op applied to its operands. For [PowInt], apply [Pow].
func Apply(op Op, operands ...*Expr) *Expr {
	if len(operands) != op.Arity() || op <= Var || op == PowInt {
		panic("formula: wrong operands for the operation")
	}
	return build(op, 0, operands...)
}

func build(op Op, n int, operands ...*Expr) *Expr {
	if simpler := simplify(op, n, operands); simpler != nil {
		return simpler
	}
	return &Expr{op: op, n: n, args: operands}
}

func neg(a *Expr) *Expr    { return build(Neg, 0, a) }
func add(a, b *Expr) *Expr { return build(Add, 0, a, b) }
func sub(a, b *Expr) *Expr { return build(Sub, 0, a, b) }
func mul(a, b *Expr) *Expr { return build(Mul, 0, a, b) }
func div(a, b *Expr) *Expr { return build(Div, 0, a, b) }
func square(a *Expr) *Expr { return build(PowInt, 2, a) }

// Op returns the outermost operation.
func (e *Expr) Op() Op { return e.op }

// Operands returns the operands of the outermost operation.
func (e *Expr) Operands() []*Expr { return slices.Clone(e.args) }

// IsZero reports whether e is the constant 0, as the derivative with respect
// to a variable that does not occur is.
func (e *Expr) IsZero() bool { return e.is(0) }

func (e *Expr) isExact() bool     { return e.op == Const && !e.inexact }
func (e *Expr) is(v float64) bool { return e.isExact() && e.value == v }

// Variables returns the names of the inputs that occur in e, sorted.
func (e *Expr) Variables() []string {
	var names []string
	fold(func(node *Expr, _ []struct{}) (nothing struct{}) {
		if node.op == Var {
			names = append(names, node.name)
		}
		return nothing
	})(e)
	slices.Sort(names)
	return slices.Compact(names)
}

// Substitute replaces the named variables, all at once.
func (e *Expr) Substitute(replacements Scope) *Expr {
	return fold(func(node *Expr, operands []*Expr) *Expr {
		if replacement, ok := replacements[node.name]; ok && node.op == Var {
			return replacement
		}
		if slices.Equal(operands, node.args) {
			return node
		}
		return build(node.op, node.n, operands...)
	})(e)
}

// fold returns a function that computes a node's result from those of its
// operands. A node is visited once, however many paths lead to it.
func fold[T any](visit func(node *Expr, operands []T) T) func(*Expr) T {
	results := map[*Expr]T{}
	var walk func(*Expr) T
	walk = func(node *Expr) T {
		result, done := results[node]
		if !done {
			operands := make([]T, len(node.args))
			for i, operand := range node.args {
				operands[i] = walk(operand)
			}
			result = visit(node, operands)
			results[node] = result
		}
		return result
	}
	return walk
}

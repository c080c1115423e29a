package region

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
)

const (
	// clearance keeps draws this far, relatively, inside a strict inequality,
	// where a bound such as 1/(1 - rho) still has digits.
	clearance = 1e-9
	// tolerance is the relative rounding error allowed in <= and ==.
	tolerance = 1e-13
)

// Tolerant returns a condition that also holds where rounding alone breaks the
// given one. Every drawn point satisfies it.
func Tolerant(condition *formula.Expr) *formula.Expr { return adjusted(condition, 0, tolerance) }

// adjusted tightens the strict comparisons of a condition and loosens the others.
func adjusted(condition *formula.Expr, tighten, loosen float64) *formula.Expr {
	return rewrite(condition, formula.And, formula.Or, func(strict bool, a, b *formula.Expr) *formula.Expr {
		if strict {
			return either(tighten, formula.Less, formula.And, a, b)
		}
		return either(-loosen, formula.LessEq, formula.Or, a, b)
	})
}

// either compares a with b, as it is and with a share of their size added.
func either(share float64, compare, join formula.Op, a, b *formula.Expr) *formula.Expr {
	plain := formula.Apply(compare, a, b)
	if share == 0 {
		return plain
	}
	// The limit keeps an infinite side, as at a pole, from swamping the other.
	size := formula.Apply(formula.Min, formula.Apply(formula.Add, magnitude(a, 3), magnitude(b, 3)), formula.Number(1e300))
	shifted := formula.Apply(formula.Add, a, formula.Apply(formula.Mul, formula.Number(share), size))
	return formula.Apply(join, plain, formula.Apply(compare, shifted, b))
}

// magnitude returns the size of a sum's terms, down to some depth, on which its
// rounding error depends.
func magnitude(e *formula.Expr, depth int) *formula.Expr {
	if terms := e.Operands(); depth > 0 && (e.Op() == formula.Add || e.Op() == formula.Sub) {
		return formula.Apply(formula.Add, magnitude(terms[0], depth-1), magnitude(terms[1], depth-1))
	}
	return formula.Apply(formula.Abs, e)
}

// shortfall returns a formula that is 0 where the condition holds, and grows
// with the distance from there.
func shortfall(condition *formula.Expr) *formula.Expr {
	return rewrite(condition, formula.Add, formula.Min, func(_ bool, a, b *formula.Expr) *formula.Expr {
		excess := formula.Apply(formula.Max, formula.Apply(formula.Sub, a, b), formula.Number(0))
		return formula.Apply(formula.Log1p, excess)
	})
}

// rewrite expresses a condition through a < b and a <= b alone, and replaces
// those, "and" and "or".
func rewrite(condition *formula.Expr, and, or formula.Op, compare func(strict bool, a, b *formula.Expr) *formula.Expr) *formula.Expr {
	type signed struct {
		*formula.Expr
		negated bool
	}
	done := map[signed]*formula.Expr{}
	var visit func(signed) *formula.Expr
	visit = func(c signed) *formula.Expr {
		if done[c] != nil {
			return done[c]
		}
		operands, both, one := c.Operands(), and, or
		a, b := operands[0], operands[len(operands)-1]
		if c.negated {
			a, b, both, one = b, a, or, and
		}
		switch c.Op() {
		case formula.Not:
			done[c] = visit(signed{a, !c.negated})
		case formula.And:
			done[c] = formula.Apply(both, visit(signed{operands[0], c.negated}), visit(signed{operands[1], c.negated}))
		case formula.Or:
			done[c] = formula.Apply(one, visit(signed{operands[0], c.negated}), visit(signed{operands[1], c.negated}))
		case formula.Equal:
			done[c] = formula.Apply(both, compare(c.negated, a, b), compare(c.negated, b, a))
		default:
			done[c] = compare((c.Op() == formula.Less) != c.negated, a, b)
		}
		return done[c]
	}
	return visit(signed{condition, false})
}

// Conjuncts splits a condition at its outermost "and"s, into distinct parts.
func Conjuncts(condition *formula.Expr) []*formula.Expr {
	var parts []*formula.Expr
	walk(condition, func(e *formula.Expr) bool { return e.Op() == formula.And }, func(e *formula.Expr) {
		if e.Op() != formula.And {
			parts = append(parts, e)
		}
	})
	return parts
}

// Comparisons returns those that a condition joins with "and", "or" and "not".
func Comparisons(condition *formula.Expr) []*formula.Expr {
	var parts []*formula.Expr
	joins := func(e *formula.Expr) bool {
		return e.Op() == formula.And || e.Op() == formula.Or || e.Op() == formula.Not
	}
	walk(condition, joins, func(e *formula.Expr) {
		if !joins(e) {
			parts = append(parts, e)
		}
	})
	return parts
}

// Branches returns the conditions that choose among the pieces of a formula.
func Branches(e *formula.Expr) []*formula.Expr {
	var conditions []*formula.Expr
	walk(e, func(*formula.Expr) bool { return true }, func(e *formula.Expr) {
		if e.Op() == formula.Select {
			conditions = append(conditions, e.Operands()[0])
		}
	})
	return conditions
}

// Jumps reports whether a formula can jump as the variable moves.
func Jumps(e *formula.Expr, variable string) (jumps bool) {
	walk(e, func(*formula.Expr) bool { return !jumps }, func(e *formula.Expr) {
		if slices.Contains([]formula.Op{formula.Floor, formula.Sign, formula.Less, formula.LessEq, formula.Equal}, e.Op()) {
			jumps = jumps || slices.Contains(e.Variables(), variable)
		}
	})
	return jumps
}

// landmarks returns formulas whose changes of sign divide a variable's range so
// that the condition is constant on each part. Poles, kinks and turning points
// come before the comparisons, two of whose roots they may be needed to separate.
func landmarks(condition *formula.Expr, variable string) []*formula.Expr {
	var marks []*formula.Expr
	walk(condition, func(*formula.Expr) bool { return true }, func(e *formula.Expr) {
		switch operands := e.Operands(); e.Op() {
		case formula.Div:
			marks = append(marks, operands[1])
		case formula.PowInt, formula.Pow:
			marks = append(marks, operands[0])
		case formula.Less, formula.LessEq, formula.Equal:
			margin := formula.Apply(formula.Sub, operands...)
			marks = append(marks, margin.Derivative(variable), margin)
		default:
		}
	})
	return marks
}

// walk visits each node once, after its operands if enter is true of it.
func walk(root *formula.Expr, enter func(*formula.Expr) bool, visit func(*formula.Expr)) {
	seen := map[*formula.Expr]bool{}
	var descend func(*formula.Expr)
	descend = func(e *formula.Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if enter(e) {
			for _, operand := range e.Operands() {
				descend(operand)
			}
		}
		visit(e)
	}
	descend(root)
}

package formula

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

// A Term is a multiple of a vector, which its [Space] knows by number.
type Term struct {
	Weight *Expr
	Vector int
}

// An Operand is a number or, if that is nil, a sum of terms.
type Operand struct {
	Number *Expr
	Terms  []Term
}

// A Space is the vectors that an assignment may use. They enter it linearly.
type Space struct {
	Vectors map[string]int
	// Sum makes a vector of several terms.
	Sum func(terms []Term) int
	// Calls make a vector from their arguments.
	Calls map[string]func(arguments []Operand) (int, error)
}

// ParseAssignment reads "name = value", where the value is a number or a vector.
// A fault at a place in the text is an [*Error].
func ParseAssignment(text string, scope Scope, space Space) (name string, value Operand, err error) {
	left, right, found := strings.Cut(text, "=")
	if name = strings.TrimSpace(left); !found || CheckName(name) != nil || strings.TrimSpace(right) == "" {
		return "", value, &Error{text, 1, "want a name, = and its new value, as in x = x - eta*grad(x)"}
	}
	// Blanks in place of the name keep the columns.
	c, root, err := newConverter(strings.Repeat(" ", utf8.RuneCountInString(left)+1)+right, scope)
	if err == nil {
		for vector := range space.Vectors { // so that they are suggested
			c.scope[vector] = Variable(vector)
		}
		value, err = (&vectorConverter{c, space, 0}).operand(root)
	}
	if located, ok := errors.AsType[*Error](err); ok {
		located.Text = text
	}
	return name, value, err
}

type vectorConverter struct {
	*converter
	space   Space
	nesting int
}

func (c *vectorConverter) operand(node ast.Node) (Operand, error) {
	if c.nesting++; c.nesting > MaxDepth {
		return Operand{}, c.errorIn(node, "operations are nested more than %d deep", MaxDepth)
	}
	defer func() { c.nesting-- }()
	if name, arguments, ok := asCall(node); ok && c.makesVector(name) {
		return c.vectorCall(node, name, arguments)
	}
	switch node := node.(type) {
	case *ast.IdentifierNode:
		if vector, ok := c.space.Vectors[node.Value]; ok {
			return Operand{Terms: []Term{{one, vector}}}, nil
		}
	case *ast.UnaryNode:
		if node.Operator == "-" || node.Operator == "+" {
			a, err := c.operand(node.Node)
			if err != nil || node.Operator == "+" {
				return a, err
			}
			return c.scaled(a, neg), nil
		}
	case *ast.BinaryNode:
		if slices.Contains([]string{"+", "-", "*", "/"}, node.Operator) {
			return c.arithmetic(node)
		}
	}
	if vector := ast.Find(node, c.isVector); vector != nil {
		return Operand{}, c.errorIn(vector, "a vector cannot stand here: vectors may only be added, subtracted and scaled")
	}
	number, err := c.number(node)
	return Operand{Number: number}, err
}

// makesVector is also true of an unknown call, which most likely was meant to.
func (c *vectorConverter) makesVector(call string) bool {
	_, numeric := functions[call]
	return c.space.Calls[call] != nil || !numeric && c.scope[call] == nil
}

func (c *vectorConverter) isVector(node ast.Node) bool {
	if identifier, ok := node.(*ast.IdentifierNode); ok {
		_, ok = c.space.Vectors[identifier.Value]
		return ok
	}
	return false
}

func (c *vectorConverter) vectorCall(node ast.Node, name string, nodes []ast.Node) (Operand, error) {
	call, known := c.space.Calls[name]
	if !known {
		return Operand{}, c.errorIn(node, "unknown function %q%s", name, suggest(name, slices.Sorted(maps.Keys(c.space.Calls))))
	}
	arguments := make([]Operand, len(nodes))
	for i, argument := range nodes {
		var err error
		if arguments[i], err = c.operand(argument); err != nil {
			return Operand{}, err
		}
	}
	vector, err := call(arguments)
	if err != nil {
		return Operand{}, c.errorIn(node, "%v", err)
	}
	return Operand{Terms: []Term{{one, vector}}}, nil
}

func (c *vectorConverter) arithmetic(node *ast.BinaryNode) (Operand, error) {
	a, err := c.operand(node.Left)
	if err != nil {
		return a, err
	}
	b, err := c.operand(node.Right)
	if err != nil {
		return b, err
	}
	switch op := binaryOperators[node.Operator]; {
	case a.Number != nil && b.Number != nil:
		return Operand{Number: Apply(op, a.Number, b.Number)}, nil
	case (op == Mul || op == Div) && b.Number != nil:
		return c.scaled(a, func(weight *Expr) *Expr { return Apply(op, weight, b.Number) }), nil
	case op == Mul && a.Number != nil:
		return c.scaled(b, func(weight *Expr) *Expr { return mul(a.Number, weight) }), nil
	case op == Mul:
		return a, c.errorIn(node, "this is a product of two vectors; one side must be a number")
	case op == Div:
		return a, c.errorIn(node, "this divides by a vector; the divisor must be a number")
	case a.Number != nil || b.Number != nil:
		return a, c.errorIn(node, "one side of this %s is a vector and the other a number", node.Operator)
	case op == Sub:
		b = c.scaled(b, neg)
	}
	return Operand{Terms: slices.Concat(a.Terms, b.Terms)}, nil
}

// scaled sums before it scales, as typed: a difference then keeps its digits.
func (c *vectorConverter) scaled(a Operand, scale func(weight *Expr) *Expr) Operand {
	if a.Number != nil {
		return Operand{Number: scale(a.Number)}
	}
	term := a.Terms[0]
	if len(a.Terms) > 1 {
		term = Term{one, c.space.Sum(a.Terms)}
	}
	return Operand{Terms: []Term{{scale(term.Weight), term.Vector}}}
}

// IsOne reports whether e is the constant 1.
func (e *Expr) IsOne() bool { return e.is(1) }

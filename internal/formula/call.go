package formula

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// A Call is something other than a number that is written like a function, such
// as a distribution. Its arguments are formulas and then further calls.
type Call struct {
	Name     string
	Formulas []*Expr
	Calls    []Call
}

// A Signature says how many arguments of each kind a [Call] takes.
type Signature struct{ Formulas, Calls int }

// ParseCall reads a call to one of the given names.
func ParseCall(text string, scope Scope, signatures map[string]Signature) (Call, error) {
	c, root, err := newConverter(text, scope)
	if err != nil {
		return Call{}, err
	}
	return c.outerCall(root, signatures)
}

func (c *converter) outerCall(node ast.Node, signatures map[string]Signature) (Call, error) {
	names := slices.Sorted(maps.Keys(signatures))
	name, nodes, ok := asCall(node)
	if !ok {
		return Call{}, c.errorIn(node, "want %s(...)", strings.Join(names, "(...) or "))
	}
	signature, ok := signatures[name]
	if !ok {
		return Call{}, c.errorIn(node, "unknown name %q%s", name, suggest(name, names))
	}
	if err := c.checkArity(node, name, signature.Formulas+signature.Calls, len(nodes)); err != nil {
		return Call{}, err
	}
	formulas, err := c.numbers(nodes[:signature.Formulas]...)
	calls := make([]Call, signature.Calls)
	for i := 0; i < len(calls) && err == nil; i++ {
		calls[i], err = c.outerCall(nodes[signature.Formulas+i], signatures)
	}
	return Call{name, formulas, calls}, err
}

// asCall takes a call apart. The parser sets apart the names it knows itself.
func asCall(node ast.Node) (name string, arguments []ast.Node, ok bool) {
	switch node := node.(type) {
	case *ast.BuiltinNode:
		return node.Name, node.Arguments, true
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.IdentifierNode); ok {
			return callee.Value, node.Arguments, true
		}
	}
	return "", nil, false
}

func (c *converter) checkArity(call ast.Node, name string, want, got int) error {
	switch {
	case want == variadic && got < 2:
		return c.errorIn(call, "%s takes two or more arguments", name)
	case want == 1 && got != 1:
		return c.errorIn(call, "%s takes one argument, not %d", name, got)
	case want > 1 && got != want:
		return c.errorIn(call, "%s takes %d arguments, not %d", name, want, got)
	}
	return nil
}

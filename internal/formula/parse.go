package formula

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"github.com/loopcheck/loopcheck/internal/text"
)

// A Scope gives names their meanings: a [Variable], a [Number] for a named
// parameter, or any other formula. The names pi and e need no entry.
type Scope map[string]*Expr

// NewScope returns a scope in which each name is a variable.
func NewScope(variables ...string) Scope {
	scope := Scope{}
	for _, name := range variables {
		scope[name] = Variable(name)
	}
	return scope
}

// Parse reads a formula whose value is a number. A fault at a place in the
// text is an [*Error].
func Parse(text string, scope Scope) (*Expr, error) { return Language{Scope: scope}.Parse(text) }

// ParseCondition reads a formula that is true or false. It turns a > b into
// b < a, a >= b into b <= a, and a < b < c into two comparisons under [And].
func ParseCondition(text string, scope Scope) (*Expr, error) {
	return Language{Scope: scope}.ParseCondition(text)
}

// A Language is all that a formula may use.
type Language struct {
	Scope Scope
	// Defaults are further names which, like pi and e, the scope or a let may hide.
	Defaults Scope
	// Sums collects the formula's finite sums. If it is nil, there may be none.
	Sums *[]Sum
}

// Parse is the function [Parse] in this language.
func (l Language) Parse(text string) (*Expr, error) { return l.parse(text, (*converter).number) }

// ParseCondition is the function [ParseCondition] in this language.
func (l Language) ParseCondition(text string) (*Expr, error) {
	return l.parse(text, (*converter).condition)
}

func (l Language) parse(text string, as func(*converter, ast.Node) (*Expr, error)) (*Expr, error) {
	c, root, err := newConverter(text, l.Defaults)
	if err != nil {
		return nil, err
	}
	maps.Copy(c.scope, l.Scope)
	c.defaults, c.sums = l.Defaults, l.Sums
	return as(c, root)
}

// A converter turns the parser's tree into an Expr, refusing what is not mathematics.
type converter struct {
	*source
	scope Scope
	done  map[ast.Node]*Expr // a chain of comparisons shares its middle terms
	depth int

	defaults Scope
	sums     *[]Sum
}

func newConverter(text string, scope Scope) (*converter, ast.Node, error) {
	s, root, err := parseSyntax(text)
	c := &converter{source: s, scope: maps.Clone(constants), done: map[ast.Node]*Expr{}}
	maps.Copy(c.scope, scope)
	return c, root, err
}

// number converts a node, counting a condition as 1 or 0.
func (c *converter) number(node ast.Node) (*Expr, error) {
	e, err := c.convert(node)
	if err == nil && e.op.isCondition() {
		e = Apply(Select, e, one, zero)
	}
	return e, err
}

func (c *converter) condition(node ast.Node) (*Expr, error) {
	e, err := c.convert(node)
	if err == nil && !e.op.isCondition() {
		return nil, c.errorIn(node, "want a comparison here, such as a <= b, not a number")
	}
	return e, err
}

func (c *converter) convert(node ast.Node) (*Expr, error) {
	if e, ok := c.done[node]; ok {
		return e, nil
	}
	if c.depth++; c.depth > MaxDepth {
		return nil, c.errorIn(node, "operations are nested more than %d deep", MaxDepth)
	}
	e, err := c.dispatch(node)
	c.depth--
	c.done[node] = e
	return e, err
}

func (c *converter) dispatch(node ast.Node) (*Expr, error) {
	if name, arguments, ok := asCall(node); ok {
		return c.call(node, name, arguments)
	}
	switch node := node.(type) {
	case *ast.IntegerNode:
		return c.literal(node, float64(node.Value))
	case *ast.FloatNode:
		return c.literal(node, node.Value)
	case *ast.IdentifierNode:
		return c.identifier(node)
	case *ast.UnaryNode:
		return c.unary(node)
	case *ast.BinaryNode:
		return c.binary(node)
	case *ast.ConditionalNode:
		return c.conditional(node)
	case *ast.VariableDeclaratorNode:
		return c.let(node)
	}
	return nil, c.errorIn(node, "this is not part of the formula language, which has numbers, names, operators, functions and ( )")
}

func (c *converter) literal(node ast.Node, value float64) (*Expr, error) {
	text := strings.ToLower(strings.ReplaceAll(c.textOf(node), "_", ""))
	if digits, _, _ := strings.Cut(text, "e"); value == 0 && strings.ContainsAny(digits, "123456789") {
		return nil, c.errorIn(node, "%s is too small to tell from 0", text)
	}
	return decimal(text, value), nil
}

func (c *converter) identifier(node *ast.IdentifierNode) (*Expr, error) {
	name := node.Value
	if e, ok := c.scope[name]; ok {
		return e, nil
	}
	if _, ok := functions[name]; ok {
		return nil, c.errorIn(node, "%s is a function; write %s(...)", name, name)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.scope)), func(known string) bool {
		return c.scope[known] == constants[known] && !strings.EqualFold(known, name)
	})
	return nil, c.errorIn(node, "unknown name %q%s", name, suggest(name, names))
}

func (c *converter) unary(node *ast.UnaryNode) (*Expr, error) {
	op, operand := Not, c.condition
	switch node.Operator {
	case "+":
		return c.number(node.Node)
	case "-":
		op, operand = Neg, c.number
	}
	a, err := operand(node.Node)
	if err != nil {
		return nil, err
	}
	return Apply(op, a), nil
}

var binaryOperators = map[string]Op{
	"+": Add, "-": Sub, "*": Mul, "/": Div, "%": Div, "^": Pow, "**": Pow,
	"<": Less, ">": Less, "<=": LessEq, ">=": LessEq, "==": Equal, "!=": Equal,
	"and": And, "&&": And, "or": Or, "||": Or,
}

func (c *converter) binary(node *ast.BinaryNode) (*Expr, error) {
	op, ok := binaryOperators[node.Operator]
	if !ok {
		return nil, c.errorIn(node, "%s is not an operator of the formula language", node.Operator)
	}
	operand := c.number
	if op == And || op == Or {
		operand = c.condition
	}
	a, err := operand(node.Left)
	if err != nil {
		return nil, err
	}
	b, err := operand(node.Right)
	if err != nil {
		return nil, err
	}
	switch node.Operator {
	case ">", ">=":
		return Apply(op, b, a), nil
	case "%": // with the sign of b, as mathematicians have it
		return Apply(Sub, a, Apply(Mul, b, Apply(Floor, Apply(op, a, b)))), nil
	case "!=":
		return Apply(Not, Apply(op, a, b)), nil
	}
	return Apply(op, a, b), nil
}

func (c *converter) conditional(node *ast.ConditionalNode) (*Expr, error) {
	condition, err := c.condition(node.Cond)
	if err != nil {
		return nil, err
	}
	pieces, err := c.numbers(node.Exp1, node.Exp2)
	if err != nil {
		return nil, err
	}
	return Apply(Select, condition, pieces[0], pieces[1]), nil
}

func (c *converter) let(node *ast.VariableDeclaratorNode) (*Expr, error) {
	value, err := c.convert(node.Value)
	if err != nil {
		return nil, err
	}
	return c.with(node, node.Name, value, func() (*Expr, error) { return c.convert(node.Expr) })
}

// with gives a name, declared at a node, its value while convert runs.
func (c *converter) with(node ast.Node, name string, value *Expr, convert func() (*Expr, error)) (*Expr, error) {
	if known, ok := c.scope[name]; ok && known != constants[name] && known != c.defaults[name] {
		return nil, c.errorIn(node, "%s already has a meaning", name)
	}
	outer := c.scope
	defer func() { c.scope = outer }()
	c.scope = maps.Clone(outer)
	c.scope[name] = value
	return convert()
}

func (c *converter) call(node ast.Node, name string, nodes []ast.Node) (*Expr, error) {
	f, ok := functions[name]
	switch {
	case name == sumName && c.scope[name] == nil:
		return c.sum(node, nodes)
	case !ok && c.scope[name] != nil:
		return nil, c.errorIn(node, "%s is not a function; write a product as %s*(...)", name, name)
	case !ok:
		return nil, c.errorIn(node, "unknown function %q%s", name, suggest(name, slices.Sorted(maps.Keys(functions))))
	}
	if err := c.checkArity(node, name, f.arity, len(nodes)); err != nil {
		return nil, err
	}
	arguments, err := c.numbers(nodes...)
	if err != nil {
		return nil, err
	}
	return f.build(arguments...), nil
}

func (c *converter) numbers(nodes ...ast.Node) ([]*Expr, error) {
	arguments := make([]*Expr, len(nodes))
	for i, node := range nodes {
		var err error
		if arguments[i], err = c.number(node); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// suggest ends a message with the nearest of the known names, or all of them if none is near.
func suggest(name string, known []string) string {
	if len(known) == 0 {
		return "; only numbers can be used here"
	}
	// One who types beta means gamma_beta, though eta is nearer.
	if i := slices.IndexFunc(known, func(k string) bool { return len(name) > 2 && slices.Contains(strings.Split(k, "_"), name) }); i >= 0 {
		return fmt.Sprintf("; did you mean %q?", known[i])
	}
	choices := "; the choices are " + strings.Join(known, ", ")
	sameLetters := func(k string) bool { return strings.EqualFold(k, name) }
	if utf8.RuneCountInString(name) <= 2 && !slices.ContainsFunc(known, sameLetters) {
		return choices // any short name is near any other
	}
	return cmp.Or(text.Suggest(name, known), choices)
}

var validName = regexp.MustCompile(`^\pL[\pL\p{Nd}_]*$`)

// CheckName returns an error unless a formula could refer to the name.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a name has letters, digits and _, and starts with a letter")
	}
	return nil
}

package formula

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
)

const sumName = "sum"

// A Sum is sum(k, first, last, term). A program has no loops, so the formula
// around it reads a variable instead, which the caller computes.
type Sum struct {
	Name  string // of that variable
	Index string // the variable that stands for k in the term

	First, Last, Term *Expr // these may read the sums that were collected before
}

func (c *converter) sum(node ast.Node, arguments []ast.Node) (*Expr, error) {
	if c.sums == nil {
		return nil, c.errorIn(node, "only the bound of a claim may have a sum")
	}
	const usage = "write a sum as sum(k, first, last, formula)"
	if len(arguments) != 4 {
		return nil, c.errorIn(node, usage)
	}
	index, ok := arguments[0].(*ast.IdentifierNode)
	if !ok {
		return nil, c.errorIn(arguments[0], usage)
	}
	limits, err := c.numbers(arguments[1:3]...)
	if err != nil {
		return nil, err
	}
	// No formula can spell these names, and no two sums begin at one place.
	s := Sum{Name: fmt.Sprint("sum@", node.Location().From), Index: fmt.Sprint("index@", node.Location().From), First: limits[0], Last: limits[1]}
	if s.Term, err = c.with(index, index.Value, Variable(s.Index), func() (*Expr, error) { return c.number(arguments[3]) }); err != nil {
		return nil, err
	}
	*c.sums = append(*c.sums, s)
	return Variable(s.Name), nil
}

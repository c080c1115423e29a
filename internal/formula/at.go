package formula

import "math"

// At evaluates e once, in floating point. A name without a value is NaN. To
// evaluate a formula often, [Compile] it.
func (e *Expr) At(values map[string]float64) float64 {
	return fold(func(node *Expr, operands []float64) float64 {
		if node.op == Const {
			return node.value
		} else if node.op != Var {
			operands = append(operands, 0, 0)
			return node.op.apply(operands[0], operands[1], operands[2], node.n)
		} else if value, ok := values[node.name]; ok {
			return value
		}
		return math.NaN()
	})(e)
}

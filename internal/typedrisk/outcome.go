package typedrisk

import (
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/random"
)

// parseOutcome reads the distribution, and tries its arguments across the domain.
func (m *Model) parseOutcome(text string, scope formula.Scope, domain [][2]float64) error {
	name, arguments, err := formula.ParseCall(text, scope, map[string]int{string(Bernoulli): 1, string(Normal): 2})
	if err != nil {
		return err
	}
	m.Family, m.Arguments = Family(name), arguments

	const rounding = 1e-12
	points := probes(domain, 256)
	for j, v := range evaluate(m.Y, arguments[len(arguments)-1:], points)[0] {
		if m.Family == Bernoulli && !(-rounding <= v && v <= 1+rounding) {
			return fmt.Errorf("the probability is %.6g at y = %.6g; keep it in [0, 1], for example with clamp(p, 0, 1)", v, column(points, j))
		}
		if m.Family == Normal && !(0 <= v && v <= math.MaxFloat64) {
			return fmt.Errorf("the standard deviation is %.6g at y = %.6g; want a number, 0 or more", v, column(points, j))
		}
	}
	return nil
}

func (m *Model) expectedLoss(domain [][2]float64) (*formula.Expr, error) {
	if m.Family == Normal {
		return m.integrate(domain)
	}
	failure, success := m.lossAt(formula.Number(0)), m.lossAt(formula.Number(1))
	return add(failure, mul(m.Arguments[0], sub(success, failure))), nil
}

func (m *Model) lossAt(z *formula.Expr) *formula.Expr { return m.Loss.Substitute(formula.Scope{Z: z}) }

func add(a, b *formula.Expr) *formula.Expr { return formula.Apply(formula.Add, a, b) }
func sub(a, b *formula.Expr) *formula.Expr { return formula.Apply(formula.Sub, a, b) }
func mul(a, b *formula.Expr) *formula.Expr { return formula.Apply(formula.Mul, a, b) }

// probes returns n fixed points of a box, one row to a coordinate. The first
// quarter are corners.
func probes(box [][2]float64, n int) [][]float64 {
	stream := random.New(0, 0)
	rows := make([][]float64, len(box))
	for i, r := range box {
		rows[i] = make([]float64, n)
		stream.Uniforms(rows[i])
		for j, u := range rows[i] {
			if j < n/4 {
				u = math.Round(u)
			}
			rows[i][j] = (1-u)*r[0] + u*r[1]
		}
	}
	return rows
}

func evaluate(inputs []string, formulas []*formula.Expr, points [][]float64) [][]float64 {
	values := make([][]float64, len(formulas))
	for i := range values {
		values[i] = make([]float64, len(points[0]))
	}
	formula.Compile(inputs, formulas...).NewEvaluator().Block(values, points)
	return values
}

func column(rows [][]float64, j int) []float64 {
	point := make([]float64, len(rows))
	for i, row := range rows {
		point[i] = row[j]
	}
	return point
}

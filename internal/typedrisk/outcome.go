package typedrisk

import (
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/internal/text"
)

// The distributions of an outcome.
const (
	bernoulli = "bernoulli" // (probability of 1)
	normal    = "normal"    // (mean, standard deviation)
	mixture   = "mixture"   // (probability of the first, first, second)
)

var distributions = map[string]formula.Signature{bernoulli: {Formulas: 1}, normal: {Formulas: 2}, mixture: {Formulas: 1, Calls: 2}}

const maxMixtures = 7

func (m *Model) parseOutcome(source string, scope formula.Scope, domain [][2]float64) (formula.Call, error) {
	outcome, err := formula.ParseCall(source, scope, distributions)
	if err != nil {
		return outcome, err
	}
	if n := countMixtures(outcome); n > maxMixtures {
		return outcome, fmt.Errorf("it has %d mixtures; the limit is %d", n, maxMixtures)
	}
	if outcome.Name == bernoulli {
		m.Probability = outcome.Formulas[0]
	}
	m.Noise = []string{"#normal"}
	m.Draw = m.draw(outcome)
	m.addRanges(outcome)
	return outcome, m.checkRanges(probes(domain, 256))
}

func countMixtures(d formula.Call) int {
	if d.Name != mixture {
		return 0
	}
	return 1 + countMixtures(d.Calls[0]) + countMixtures(d.Calls[1])
}

// A Range limits a parameter of the outcome's distribution, a formula of Y.
type Range struct {
	Of        *formula.Expr
	Low, High float64

	name, advice string
}

// rounding is how far outside [0, 1] a probability may be computed.
const rounding = 1e-12

func rangeOf(d formula.Call) Range {
	if d.Name == normal {
		return Range{d.Formulas[1], 0, math.MaxFloat64, "standard deviation", "want a number, 0 or more"}
	}
	return Range{d.Formulas[0], -rounding, 1 + rounding, "probability", "keep it in [0, 1], for example with clamp(p, 0, 1)"}
}

// Check returns an error unless the parameter may have the value v, which it has at y.
func (r Range) Check(v float64, y []float64) error {
	if r.Low <= v && v <= r.High {
		return nil
	}
	return fmt.Errorf("the %s is %.6g at y = %s; %s", r.name, v, text.Point(y), r.advice)
}

// guard returns e where the parameter is in range, and NaN elsewhere.
func (r Range) guard(e *formula.Expr) *formula.Expr {
	if len(r.Of.Variables()) == 0 {
		return e
	}
	within := formula.Apply(formula.And,
		formula.Apply(formula.LessEq, formula.Number(r.Low), r.Of), formula.Apply(formula.LessEq, r.Of, formula.Number(r.High)))
	return formula.Apply(formula.Select, within, e, formula.Apply(formula.Sqrt, formula.Number(-1)))
}

func (m *Model) addRanges(d formula.Call) {
	m.Ranges = append(m.Ranges, rangeOf(d))
	for _, part := range d.Calls {
		m.addRanges(part)
	}
}

func (m *Model) checkRanges(points [][]float64) error {
	for _, r := range m.Ranges {
		for j, v := range evaluate(m.Y, []*formula.Expr{r.Of}, points)[0] {
			if err := r.Check(v, column(points, j)); err != nil {
				return err
			}
		}
	}
	return nil
}

// draw writes a sample as a formula, adding to m.Noise the inputs that it needs.
func (m *Model) draw(d formula.Call) *formula.Expr {
	if d.Name == normal {
		return rangeOf(d).guard(add(d.Formulas[0], mul(d.Formulas[1], formula.Variable(m.Noise[0]))))
	}
	name := fmt.Sprint("#uniform", len(m.Noise))
	m.Noise = append(m.Noise, name)
	first, second := formula.Number(1), formula.Number(0)
	if d.Name == mixture {
		first, second = m.draw(d.Calls[0]), m.draw(d.Calls[1])
	}
	return rangeOf(d).guard(formula.Apply(formula.Select, formula.Apply(formula.Less, formula.Variable(name), d.Formulas[0]), first, second))
}

func (m *Model) expectedLoss(d formula.Call, domain [][2]float64) (*formula.Expr, error) {
	if d.Name == normal {
		m.Numeric = true
		return m.integrate(d.Formulas[0], d.Formulas[1], domain)
	}
	branches := []*formula.Expr{m.lossAt(formula.Number(1)), m.lossAt(formula.Number(0))}
	for i, part := range d.Calls {
		var err error
		if branches[i], err = m.expectedLoss(part, domain); err != nil {
			return nil, err
		}
	}
	return add(branches[1], mul(d.Formulas[0], sub(branches[0], branches[1]))), nil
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
			rows[i][j] = float64((1-u)*r[0]) + float64(u*r[1])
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

package certificate

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/linear"
)

// Coordinates name the axes of the unit cube over which a [Range] runs.
var Coordinates = [3]string{"u1", "u2", "u3"}

// Degrees has a number for each coordinate.
type Degrees [3]int

// Size returns the number of indices from zero up to d.
func (d Degrees) Size() int { return (d[0] + 1) * (d[1] + 1) * (d[2] + 1) }

// Index returns the i-th of those indices. The last axis runs fastest.
func (d Degrees) Index(i int) Degrees {
	return Degrees{i / (d[2] + 1) / (d[1] + 1), i / (d[2] + 1) % (d[1] + 1), i % (d[2] + 1)}
}

// Place is the inverse of Index.
func (d Degrees) Place(index Degrees) int { return (index[0]*(d[1]+1)+index[1])*(d[2]+1) + index[2] }

// Plus returns the degrees of a product.
func (d Degrees) Plus(e Degrees) Degrees { return Degrees{d[0] + e[0], d[1] + e[1], d[2] + e[2]} }

func (d Degrees) or(e Degrees) Degrees {
	return Degrees{max(d[0], e[0]), max(d[1], e[1]), max(d[2], e[2])}
}

// maxDegree limits a range's polynomials, in each coordinate.
const maxDegree = 8

// A Range states that a sum over one step is at most 0, from any start, for all
// constants that the points of the unit cube give.
type Range struct {
	// Values are polynomials in the [Coordinates]. They add to the setting's.
	Values map[string]string `json:"values"`
	Sum    []RangeMeasure    `json:"sum"`
}

// A RangeMeasure is a [Measure] whose weight is a polynomial.
type RangeMeasure struct {
	Weight   string   `json:"weight"`
	Quantity Quantity `json:"quantity"`
	Step     int      `json:"step"`
}

// A RangeProof gives each multiplier by its Bernstein coefficients. That basis is
// not negative on the cube. So if every Bernstein coefficient of the weighted sum
// passes the test of [Program.Bound], the sum does at every point.
type RangeProof struct {
	Range
	Degrees     Degrees       `json:"degrees"`
	Multipliers []Multipliers `json:"multipliers"`
}

// A Family is a compiled [Range].
type Family struct {
	// Degrees bounds those of the objective and of every row.
	Degrees Degrees

	setting Setting
	sum     []RangeMeasure
	values  map[string]*formula.Expr
	weights []*formula.Expr
}

// Compile checks that the range's programs are polynomial in the coordinates.
func (r Range) Compile(s Setting) (f *Family, err error) {
	f = &Family{setting: s, sum: r.Sum, values: map[string]*formula.Expr{}, weights: make([]*formula.Expr, len(r.Sum))}
	scope := formula.NewScope(Coordinates[:]...)
	known := map[string]Degrees{Coordinates[0]: {1, 0, 0}, Coordinates[1]: {0, 1, 0}, Coordinates[2]: {0, 0, 1}}
	named := map[string]Degrees{"t": {}}
	for name := range s.Values {
		named[name] = Degrees{}
	}
	for name, text := range r.Values {
		if f.values[name], err = formula.Parse(text, scope); err != nil {
			return nil, err
		}
		if named[name], err = degreesOf(f.values[name], known); err != nil {
			return nil, err
		}
	}
	m, err := f.model([3]*big.Rat{half, half, half})
	if err != nil {
		return nil, err
	}
	if r.Values["ridge"] != "" || m.Ridge.Sign() != 0 || s.Schedule != "" || s.Batch != "" || m.Form.Calls(linear.Retrain, linear.Leader) {
		return nil, notCovered("a range of constants needs a method of gradient and proximal steps, with no ridge, schedule or batch")
	}
	points, err := m.pointDegrees(named)
	if err != nil {
		return nil, err
	}
	square, loss := points.Plus(points), named["alpha"].or(named["L"])
	f.Degrees = square
	for i, measure := range r.Sum {
		if f.weights[i], err = formula.Parse(measure.Weight, scope); err != nil {
			return nil, err
		}
		degrees, err := degreesOf(f.weights[i], known)
		if err != nil || measure.Step > 1 {
			return nil, notCovered("a range of constants needs one step, and polynomial weights")
		}
		if measure.Step > 0 {
			degrees = degrees.Plus(square)
		}
		f.Degrees = f.Degrees.or(degrees.Plus(map[Quantity]Degrees{Gap: loss, Grad2: loss.Plus(loss)}[measure.Quantity]))
	}
	return f, nil
}

// degreesOf bounds the degrees of a polynomial, and refuses any other formula.
func degreesOf(e *formula.Expr, known map[string]Degrees) (Degrees, error) {
	program := formula.Compile(e.Variables(), e)
	degrees := make([]Degrees, len(program.Code))
	for i, in := range program.Code {
		var operands [3]Degrees
		for k := range in.Op.Arity() {
			operands[k] = degrees[in.Args[k]]
		}
		ok := true
		switch a, b := operands[0], operands[1]; {
		case in.Op == formula.Var:
			degrees[i], ok = known[program.Inputs[in.N]]
		case in.Op == formula.Add, in.Op == formula.Sub, in.Op == formula.Neg, in.Op == formula.Div && b == Degrees{}:
			degrees[i] = a.or(b)
		case in.Op == formula.Mul:
			degrees[i] = a.Plus(b)
		case in.Op == formula.PowInt && 0 <= in.N && in.N <= maxDegree:
			degrees[i] = Degrees{in.N * a[0], in.N * a[1], in.N * a[2]}
		default:
			ok = operands == [3]Degrees{}
		}
		if !ok || slices.Max(degrees[i][:]) > maxDegree {
			return Degrees{}, notCovered("over a range of constants, each coefficient must be a polynomial of low degree in eta, alpha, L and gamma_beta")
		}
	}
	return degrees[program.Outputs[0]], nil
}

// pointDegrees bounds the degrees of every vector of the first pass.
func (m *Model) pointDegrees(named map[string]Degrees) (all Degrees, err error) {
	formulas := m.Form.Resolved(func(name string) bool { return m.Named[name] != nil })
	coefficients := make([]Degrees, len(formulas))
	for i, e := range formulas {
		if coefficients[i], err = degreesOf(e, named); err != nil {
			return all, err
		}
	}
	constants := named["alpha"].or(named["L"]).or(named["gamma_beta"])
	vectors := make([]Degrees, len(m.Form.Registers))
	for _, in := range m.Form.Code {
		var d Degrees
		for _, term := range in.Terms {
			d = d.or(coefficients[term.Weight].Plus(vectors[term.Vector]))
		}
		switch in.Op {
		case linear.Gradient: // αx + (L − α)u − γβ·d + w
			d = vectors[in.At].Plus(constants)
		case linear.Prox: // v − e·s
			d = vectors[in.At].or(coefficients[in.Step])
		}
		vectors, all = append(vectors, d), all.or(d)
	}
	return all, nil
}

func exactlyAt(e *formula.Expr, u [3]*big.Rat) (*big.Rat, error) {
	value, exact, err := e.Rational(map[string]*big.Rat{Coordinates[0]: u[0], Coordinates[1]: u[1], Coordinates[2]: u[2]})
	if err == nil && !exact {
		err = notCovered("a range of constants needs rational coefficients")
	}
	return value, err
}

func (f *Family) model(u [3]*big.Rat) (*Model, error) {
	var err error
	s := f.setting
	s.Values = map[string]*big.Rat{}
	maps.Copy(s.Values, f.setting.Values)
	for name, e := range f.values {
		if s.Values[name], err = exactlyAt(e, u); err != nil {
			return nil, err
		}
	}
	m, err := s.Compile()
	if err == nil {
		m.penaltyScale = one // L may vanish at a corner, and leave a proof no room there
	}
	return m, err
}

// Searches returns the programs at the nodes for the given degrees. A polynomial
// of those degrees is known by its values there.
func (f *Family) Searches(d Degrees) ([]*Search, error) {
	if slices.Min(d[:]) < 0 || slices.Max(d[:]) > maxDegree {
		return nil, fmt.Errorf("%w: its polynomials have a degree above %d", ErrTooLarge, maxDegree)
	}
	searches := make([]*Search, d.Size())
	for i := range searches {
		u, h := d.node(i), Horizon{Level: Star}
		m, err := f.model(u)
		if err != nil {
			return nil, err
		}
		for k, measure := range f.sum {
			weight, err := exactlyAt(f.weights[k], u)
			if err != nil {
				return nil, err
			}
			h.Of = append(h.Of, Measure{weight, measure.Quantity, measure.Step})
		}
		if searches[i], err = m.Search(h); err != nil {
			return nil, err
		}
		// Jensen's row needs signs, which the nodes cannot vouch for between them.
		if s, first := searches[i], searches[0]; !m.Exact() || slices.ContainsFunc(s.Rows, func(r Row) bool { return r.kind == "jensen" }) ||
			!slices.Equal(s.coincidences, first.coincidences) || !slices.Equal(s.Vectors, first.Vectors) || !slices.Equal(s.Values, first.Values) {
			return nil, notCovered("the constraints do not keep one form over the range")
		}
	}
	return searches, nil
}

// Check checks the proof for a setting.
func (p *RangeProof) Check(s Setting) error {
	f, err := p.Compile(s)
	if err != nil {
		return err
	}
	if slices.Min(p.Degrees[:]) < 0 || slices.Max(p.Degrees[:]) > maxDegree || len(p.Multipliers) != p.Degrees.Size() {
		return invalid("the multipliers do not match their degrees")
	}
	degrees := f.Degrees.Plus(p.Degrees)
	searches, err := f.Searches(degrees)
	if err != nil {
		return err
	}
	coefficients := make([]*Vector, len(p.Multipliers))
	for i, multipliers := range p.Multipliers {
		weights, err := searches[0].weights(multipliers)
		if err == nil {
			_, _, err = searches[0].weigh(Form{}, weights) // for their signs
		}
		if err != nil {
			return err
		}
		coefficients[i] = VectorOf(weights)
	}
	sums := make([]*Vector, len(searches))
	for i, y := range p.Degrees.atNodes(coefficients, degrees) {
		weights := make([]*big.Rat, len(searches[i].Rows))
		for k := range weights {
			weights[k] = y.coordinate(k)
		}
		sum, _, err := searches[i].weigh(searches[i].Objective, weights)
		if err != nil {
			return err
		}
		sums[i] = reduced(slices.Concat(append(sum.matrix, sum.values)...), sum.denominator)
	}
	for _, c := range degrees.Bernstein(sums) {
		if err := searches[0].unpack(c).check(); err != nil {
			return err
		}
	}
	return nil
}

// unpack reads a vector as the rows of a lower triangle, followed by the values.
func (p *Program) unpack(v *Vector) (s slack) {
	n := len(p.Vectors)
	entries := make([]big.Int, n*(n+1)/2+len(p.Values))
	for i := range v.numerators {
		entries[i].Set(&v.numerators[i])
	}
	for i := range n {
		s.matrix, entries = append(s.matrix, entries[:i+1]), entries[i+1:]
	}
	s.values = entries
	return s
}

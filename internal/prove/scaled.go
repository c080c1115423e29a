package prove

import (
	"math/big"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/sdp"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A scaled program is one block of the solver's problem. Each unknown is measured
// in units of its expected size, so that a run which shrinks or grows by many
// orders of magnitude is solved as accurately as one that does not.
type scaled struct {
	*certificate.Program
	block, firstValue, firstRow int

	vectorSizes, valueSizes []float64
	floats                  map[*certificate.Vector][]float64
	space                   []float64 // from which differences are cut
}

// sizes are the expected sizes of a run's unknowns.
type sizes struct {
	points   []float64 // the length of a point after each pass; the last holds for later ones
	variance float64
	unit     float64
}

func (s sizes) of(u certificate.Unknown) float64 {
	last := len(s.points) - 1
	return max(s.points[min(max(u.Pass-1, 0), last)], s.points[min(u.Pass, last)])
}

// addProgram adds a program to p as its next block, with all its rows.
func addProgram(p *sdp.Problem, program *certificate.Program, expected sizes) *scaled {
	s := newBlock(p, program, expected)
	p.Rows = append(make([]sdp.Row, 0, len(p.Rows)+len(program.Rows)), p.Rows...)
	for _, row := range program.Rows {
		form := sdp.Form{Constant: float(row.Constant)}
		s.add(&form, 1, row.Form)
		p.Rows = append(p.Rows, sdp.Row{Form: form, Equality: row.Equality, Deferred: row.Distant})
	}
	return s
}

func newBlock(p *sdp.Problem, program *certificate.Program, expected sizes) *scaled {
	s := &scaled{Program: program, block: len(p.Blocks), firstValue: p.Scalars, firstRow: len(p.Rows), floats: map[*certificate.Vector][]float64{}}
	for _, u := range program.Vectors {
		size := expected.of(u)
		if u.Role == certificate.Noise {
			size = sqrt(expected.variance)
		}
		s.vectorSizes = append(s.vectorSizes, size)
	}
	for _, u := range program.Values {
		size := expected.of(u) * expected.of(u)
		switch u.Role {
		case certificate.Role(certificate.Variance):
			size = expected.variance
		case certificate.Role(certificate.Unit):
			size = expected.unit
		}
		s.valueSizes = append(s.valueSizes, size)
	}
	if len(s.vectorSizes) == 0 { // the solver has no empty block
		s.vectorSizes = []float64{1}
	}
	p.Blocks, p.Scalars = append(p.Blocks, len(s.vectorSizes)), p.Scalars+len(program.Values)
	return s
}

func (s *scaled) vector(v *certificate.Vector) []float64 {
	if s.floats[v] == nil {
		s.floats[v] = v.Floats(len(s.vectorSizes))
		floats.Mul(s.floats[v], s.vectorSizes)
	}
	return s.floats[v]
}

func (s *scaled) difference(weight float64, d certificate.Difference) []float64 {
	n := len(s.vectorSizes)
	if len(s.space) < n {
		s.space = make([]float64, n*min(2*len(s.Rows)+2, 256))
	}
	difference := s.space[:n:n]
	s.space = s.space[n:]
	vec.Combine(difference, weight, s.vector(d.Plus), -weight, s.vector(d.Minus))
	return difference
}

// add adds weight times f to dst.
func (s *scaled) add(dst *sdp.Form, weight float64, f certificate.Form) {
	for _, p := range f.Products {
		dst.Terms = append(dst.Terms, sdp.Term{Block: s.block, U: s.difference(weight*float(p.Weight), p.Left), V: s.difference(1, p.Right)})
	}
	for _, v := range f.Values {
		dst.Scalars = append(dst.Scalars, sdp.Entry{Index: s.firstValue + v.Index, Weight: weight * float(v.Weight) * s.valueSizes[v.Index]})
	}
}

// weights reads the program's multipliers, times a factor, as the rationals that they are.
func (s *scaled) weights(multipliers []float64, factor float64) []*big.Rat {
	weights := make([]*big.Rat, len(s.Rows))
	for i, row := range s.Rows {
		if y := factor * multipliers[s.firstRow+i]; numeric.Finite(y) && (y > 0 || y < 0 && row.Equality) {
			weights[i] = new(big.Rat).SetFloat64(y)
		}
	}
	return weights
}

func (s *scaled) named(weights []*big.Rat) certificate.Multipliers {
	named := certificate.Multipliers{}
	for i, y := range weights {
		if y != nil && y.Sign() != 0 {
			named[s.Rows[i].Name()] = y
		}
	}
	return named
}

// normalize divides a form by its length, which it returns.
func normalize(f *sdp.Form) float64 {
	length := f.Length()
	for _, term := range f.Terms {
		vec.Scale(term.U, 1/length, term.U)
	}
	for i := range f.Scalars {
		f.Scalars[i].Weight /= length
	}
	return length
}

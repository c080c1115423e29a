package certificate

import (
	"math"
	"math/big"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// Bound returns a number that the objective does not exceed wherever the rows hold.
//
// The objective plus the weighted rows must have no positive weight on a value,
// and a negative semidefinite matrix. It is then at most its constant term, and
// so is the objective, since no weighted row is negative.
func (p *Program) Bound(objective Form, multipliers Multipliers) (*big.Rat, error) {
	weights, err := p.weights(multipliers)
	if err != nil {
		return nil, err
	}
	return p.BoundBy(objective, weights)
}

// BoundBy is [Program.Bound] for one multiplier, or nil, for each row.
func (p *Program) BoundBy(objective Form, weights []*big.Rat) (*big.Rat, error) {
	sum, bound, err := p.weigh(objective, weights)
	if err != nil {
		return nil, err
	}
	return bound, sum.check()
}

// weigh returns minus the sum of the objective and the weighted rows, and the sum's constant term.
func (p *Program) weigh(objective Form, weights []*big.Rat) (slack, *big.Rat, error) {
	bound, summands := new(big.Rat), []summand{{one, objective}}
	for i, row := range p.Rows {
		y := weights[i]
		if y == nil || y.Sign() == 0 {
			continue
		}
		if y.Sign() < 0 && !row.Equality {
			return slack{}, nil, invalid("the multiplier of %q is negative", row.Name())
		}
		summands = append(summands, summand{y, row.Form})
		if row.Constant != nil {
			bound.Add(bound, times(y, row.Constant))
		}
	}
	return p.negated(summands), bound, nil
}

// Expand multiplies a form out, to a symmetric matrix and a weight for each value.
func (p *Program) Expand(f Form) (matrix [][]*big.Rat, values []*big.Rat) {
	sum := p.negated([]summand{{minusOne, f}})
	matrix = make([][]*big.Rat, len(sum.matrix))
	for i := range matrix {
		for j := range matrix {
			matrix[i] = append(matrix[i], new(big.Rat).SetFrac(&sum.matrix[max(i, j)][min(i, j)], sum.denominator))
		}
	}
	for i := range sum.values {
		values = append(values, new(big.Rat).SetFrac(&sum.values[i], sum.denominator))
	}
	return matrix, values
}

type summand struct {
	weight *big.Rat
	Form
}

// A slack is a form multiplied out, over one positive denominator.
type slack struct {
	matrix      [][]big.Int // the lower triangle of the symmetric matrix
	values      []big.Int
	denominator *big.Int
}

func (s slack) check() error {
	for i := range s.values {
		if s.values[i].Sign() < 0 {
			return invalid("the weighted constraints leave a function value unbounded")
		}
	}
	if !nearSquare(s.matrix) && !eliminate(s.matrix) {
		return invalid("the weighted constraints leave a matrix that is not semidefinite")
	}
	return nil
}

// negated returns minus the sum. It works in integers, since a rational takes a
// greatest common divisor at every operation.
func (p *Program) negated(summands []summand) slack {
	outer, inner, vectors := big.NewInt(1), big.NewInt(1), big.NewInt(1)
	scales := map[*Vector]*big.Int{}
	for _, s := range summands {
		include(outer, s.weight.Denom())
		for _, v := range s.Values {
			include(inner, v.Weight.Denom())
		}
		for _, q := range s.Products {
			include(inner, q.Weight.Denom())
			for _, v := range [...]*Vector{q.Left.Plus, q.Left.Minus, q.Right.Plus, q.Right.Minus} {
				if scales[v] == nil {
					scales[v] = new(big.Int)
					include(vectors, v.denominator)
				}
			}
		}
	}
	for v, scale := range scales {
		scale.Quo(vectors, v.denominator)
	}

	sum := slack{make([][]big.Int, len(p.Vectors)), make([]big.Int, len(p.Values)), new(big.Int)}
	for i := range sum.matrix {
		sum.matrix[i] = make([]big.Int, i+1)
	}
	var y, weight, scale big.Int
	over := func(dst *big.Int, r *big.Rat, denominator *big.Int) *big.Int {
		return dst.Mul(dst.Quo(denominator, r.Denom()), r.Num())
	}
	twiceSquare := new(big.Int).Mul(vectors, vectors)
	twiceSquare.Lsh(twiceSquare, 1)
	for _, s := range summands {
		over(&y, s.weight, outer).Neg(&y)
		for _, v := range s.Values {
			weight.Mul(over(&scale, v.Weight, inner), &y)
			sum.values[v.Index].Add(&sum.values[v.Index], scale.Mul(&weight, twiceSquare))
		}
		for _, q := range s.Products {
			weight.Mul(over(&scale, q.Weight, inner), &y)
			for i, a := range [...]*Vector{q.Left.Plus, q.Left.Minus} {
				for j, b := range [...]*Vector{q.Right.Plus, q.Right.Minus} {
					if a.isZero() || b.isZero() {
						continue
					}
					if scale.Mul(scale.Mul(&weight, scales[a]), scales[b]); i != j {
						scale.Neg(&scale)
					}
					sum.addOuter(&scale, a.numerators, b.numerators)
				}
			}
		}
	}
	sum.denominator.Mul(outer, inner).Mul(sum.denominator, twiceSquare)
	return sum
}

// addOuter adds c(abᵀ + baᵀ) to the matrix.
func (s slack) addOuter(c *big.Int, a, b []big.Int) {
	var row, term big.Int
	for i := range a {
		if a[i].Sign() == 0 {
			continue
		}
		row.Mul(c, &a[i])
		for j := range b {
			if b[j].Sign() == 0 {
				continue
			}
			entry := &s.matrix[max(i, j)][min(i, j)]
			if entry.Add(entry, term.Mul(&row, &b[j])); i == j {
				entry.Add(entry, &term)
			}
		}
	}
}

// nearSquare proves that z is semidefinite by writing it, exactly, as CCᵀ plus a
// diagonally dominant rest. Floating point only suggests C: a poor suggestion
// fails the test. The numbers stay short, where those of elimination do not.
func nearSquare(z [][]big.Int) bool {
	const precision = 61 // bits of C, whose entries are below 2
	n := len(z)
	// Dividing row and column i by 2^halves[i] brings the diagonal near 1.
	halves, largest := make([]int, n), precision
	for i := range z {
		halves[i] = (z[i][i].BitLen() + 1) / 2
		largest = max(largest, halves[i])
	}
	guess := dense.New(n, n)
	for i := range z {
		for j := range z[i] {
			guess.Row(i)[j] = approximately(&z[i][j], halves[i]+halves[j])
		}
		// This leaves room in the rest for the rounding errors of a whole row.
		if guess.Row(i)[i] -= float64(n+4) * 0x1p-51; z[i][i].Sign() == 0 {
			guess.Row(i)[i] = 0x1p-200
		}
	}
	if !guess.Cholesky() {
		return false
	}
	factor := make([][]big.Int, n)
	room := make([]big.Int, n)
	var square, rest, term big.Int
	for i := range z {
		factor[i] = make([]big.Int, i+1)
		for j := range z[i] {
			factor[i][j].SetInt64(int64(math.Ldexp(guess.Row(i)[j], precision)))
			square.SetInt64(0)
			for k := range factor[j] {
				square.Add(&square, term.Mul(&factor[i][k], &factor[j][k]))
			}
			rest.Lsh(&z[i][j], uint(2*largest-halves[i]-halves[j]))
			if rest.Sub(&rest, term.Lsh(&square, uint(2*(largest-precision)))); i == j {
				room[i].Add(&room[i], &rest)
			} else {
				room[i].Sub(&room[i], rest.Abs(&rest))
				room[j].Sub(&room[j], &rest)
			}
		}
	}
	for i := range room {
		if room[i].Sign() < 0 {
			return false
		}
	}
	return true
}

// maxEliminated is the most bits that the last pivot of an elimination may have.
const maxEliminated = 8000

// eliminate decides whether a small z is semidefinite, by Bareiss's symmetric
// elimination, and overwrites it. Unlike [nearSquare], it accepts a singular matrix.
func eliminate(z [][]big.Int) bool {
	bits := 0
	for i := range z {
		bits += z[i][i].BitLen()
	}
	if bits > maxEliminated {
		return false
	}
	previous := big.NewInt(1)
	var a, b big.Int
	for k := range z {
		pivot := &z[k][k]
		if pivot.Sign() < 0 {
			return false
		}
		for i := k + 1; i < len(z); i++ {
			if pivot.Sign() == 0 && z[i][k].Sign() != 0 {
				return false
			}
			for j := k + 1; j <= i && pivot.Sign() > 0; j++ {
				z[i][j].Quo(a.Sub(a.Mul(pivot, &z[i][j]), b.Mul(&z[i][k], &z[j][k])), previous)
			}
		}
		if pivot.Sign() > 0 {
			previous = pivot
		}
	}
	return true
}

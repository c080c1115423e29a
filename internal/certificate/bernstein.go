package certificate

import (
	"math/big"
	"slices"
)

// node returns the i-th point of an even grid inside the cube, with one more
// point along each axis than the degree.
func (d Degrees) node(i int) (u [3]*big.Rat) {
	for axis, k := range d.Index(i) {
		u[axis] = big.NewRat(int64(k+1), int64(d[axis]+2))
	}
	return u
}

// basisAtNodes returns, for each node of a finer degree, the values of the
// Bernstein polynomials C(n, k)·uᵏ(1 − u)ⁿ⁻ᵏ.
func basisAtNodes(n, finer int) []*Vector {
	power := func(base, exponent int) *big.Int {
		return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
	}
	rows := make([]*Vector, finer+1)
	for i := range rows {
		values := make([]big.Int, n+1)
		for k := range values {
			values[k].Binomial(int64(n), int64(k)).Mul(&values[k], power(i+1, k)).Mul(&values[k], power(finer+1-i, n-k))
		}
		rows[i] = reduced(values, power(finer+2, n))
	}
	return rows
}

// inverse inverts a totally positive matrix, which needs no pivoting.
func inverse(rows []*Vector) []*Vector {
	rows = slices.Clone(rows)
	result := make([]*Vector, len(rows))
	for i := range result {
		result[i] = unit(i)
	}
	for k := range rows {
		scale := new(big.Rat).Inv(rows[k].coordinate(k))
		rows[k], result[k] = combine(multiple{scale, rows[k]}), combine(multiple{scale, result[k]})
		for i := range rows {
			if c := negative(rows[i].coordinate(k)); i != k {
				rows[i], result[i] = combine(multiple{one, rows[i]}, multiple{c, rows[k]}), combine(multiple{one, result[i]}, multiple{c, result[k]})
			}
		}
	}
	return result
}

// transform applies a matrix along each axis of a table with the shape d.
func (d Degrees) transform(table []*Vector, matrix func(axis int) []*Vector) []*Vector {
	for axis := range d {
		rows, next := matrix(axis), d
		next[axis] = len(rows) - 1
		weights := make([][]*big.Rat, len(rows))
		for i, row := range rows {
			for k := range d[axis] + 1 {
				weights[i] = append(weights[i], row.coordinate(k))
			}
		}
		result := make([]*Vector, next.Size())
		for i := range result {
			index := next.Index(i)
			var multiples []multiple
			for k, weight := range weights[index[axis]] {
				index[axis] = k
				multiples = append(multiples, multiple{weight, table[d.Place(index)]})
			}
			result[i] = combine(multiples...)
		}
		table, d = result, next
	}
	return table
}

// Bernstein returns the coefficients of the polynomial with the given values at the nodes.
func (d Degrees) Bernstein(values []*Vector) []*Vector {
	return d.transform(values, func(axis int) []*Vector { return inverse(basisAtNodes(d[axis], d[axis])) })
}

// atNodes returns a polynomial's values at the nodes of finer degrees.
func (d Degrees) atNodes(coefficients []*Vector, finer Degrees) []*Vector {
	return d.transform(coefficients, func(axis int) []*Vector { return basisAtNodes(d[axis], finer[axis]) })
}

// VectorOf returns the vector with the given coordinates, of which nil is 0.
func VectorOf(coordinates []*big.Rat) *Vector {
	var multiples []multiple
	for i, c := range coordinates {
		if c != nil {
			multiples = append(multiples, multiple{c, unit(i)})
		}
	}
	return combine(multiples...)
}

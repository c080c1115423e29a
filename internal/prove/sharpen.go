package prove

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/spectrum"
)

// sharpen tries to certify that the value is at most 1 where it is exactly 1.
//
// Such a certificate has no room: its matrix must vanish along the worst case.
// Where the worst case has short rational coordinates, that is a system of linear
// equations, which a small exact change of the multipliers can meet.
func (b *bound) sharpen() {
	const mostVectors, mostRows = 12, 100
	if b.upper == nil || len(b.search.Vectors) > mostVectors || len(b.search.Rows) > mostRows {
		return
	}
	found := b.weights
	for _, within := range []float64{1e-2, 1e-4, 1e-6} {
		if b.upper.Cmp(one) > 0 {
			b.accept(b.onFace(found, b.worstDirections(within)))
		}
	}
}

// worstDirections returns a basis of the range of the solution's matrix, in
// reduced row echelon form, with short fractions for its entries.
func (b *bound) worstDirections(within float64) (directions [][]*big.Rat) {
	values, axes, _ := spectrum.Symmetric(b.solution.Matrices[0])
	var basis [][]float64
	for i, v := range values {
		if v > 1e-3*values[len(values)-1] {
			basis = append(basis, axes.Row(i))
		}
	}
	var pivots []int
	for k, row := range basis {
		pivot := slices.IndexFunc(row, func(v float64) bool { return math.Abs(v) > 0.1*floats.Norm(row, math.Inf(1)) })
		if pivot < 0 {
			return nil
		}
		floats.Scale(1/row[pivot], row)
		for i, other := range basis {
			if i != k {
				floats.AddScaled(other, -other[pivot], row)
			}
		}
		pivots = append(pivots, pivot)
	}
	for k, row := range basis {
		direction := make([]*big.Rat, len(b.search.Vectors))
		for i := range direction {
			if direction[i] = new(big.Rat); math.Abs(row[i]) > within {
				ratio := b.block.vectorSizes[i] / b.block.vectorSizes[pivots[k]]
				direction[i] = simplest(row[i]*ratio, within*ratio)
			}
		}
		directions = append(directions, direction)
	}
	return directions
}

// onFace returns multipliers near the given ones that prove the bound 1, if any do.
func (b *bound) onFace(near []*big.Rat, directions [][]*big.Rat) []*big.Rat {
	// Each form gives one column: what it adds to each thing that must vanish.
	column := func(f certificate.Form, constant *big.Rat) []*big.Rat {
		matrix, values := b.search.Expand(f)
		column := []*big.Rat{new(big.Rat)}
		if constant != nil {
			column[0].Set(constant)
		}
		for _, direction := range directions {
			for _, row := range matrix {
				column = append(column, dot(row, direction))
			}
		}
		for i, v := range values {
			if b.solution.Scalars[i] > 1e-3 {
				column = append(column, v)
			}
		}
		return column
	}
	weights, sizes := make([]*big.Rat, len(near)), make([]float64, len(near))
	columns, residual := make([][]*big.Rat, len(near)), column(b.search.Objective, big.NewRat(-1, 1))
	for i, y := range near {
		if sizes[i] = math.Abs(float(y)) * b.problem.Rows[i].Length(); sizes[i] > 1e-5*b.unit {
			weights[i], columns[i] = decimal(float(y), 7), column(b.search.Rows[i].Form, b.search.Rows[i].Constant)
			addMultiple(residual, weights[i], columns[i])
		}
	}
	// Eliminating one equation after another, each column stands for a change of the multipliers.
	changes := make([][]*big.Rat, len(near))
	for i := range changes {
		changes[i] = make([]*big.Rat, len(near))
		changes[i][i] = big.NewRat(1, 1)
	}
	for k := range residual {
		pivot, largest := -1, 0.0
		for i, c := range columns {
			if c != nil && math.Abs(float(c[k])*float(near[i])) > largest {
				pivot, largest = i, math.Abs(float(c[k])*float(near[i]))
			}
		}
		if pivot < 0 {
			continue
		}
		used := columns[pivot]
		columns[pivot] = nil
		eliminate := func(c, change []*big.Rat) {
			factor := new(big.Rat).Quo(c[k], used[k])
			addMultiple(c, factor.Neg(factor), used)
			addMultiple(change, factor, changes[pivot])
		}
		eliminate(residual, weights)
		for i, c := range columns {
			if c != nil {
				eliminate(c, changes[i])
			}
		}
	}
	return weights
}

func dot(a, b []*big.Rat) *big.Rat {
	sum := new(big.Rat)
	for i := range a {
		sum.Add(sum, times(a[i], b[i]))
	}
	return sum
}

// addMultiple adds c·x to dst. A nil entry is 0.
func addMultiple(dst []*big.Rat, c *big.Rat, x []*big.Rat) {
	for i, v := range x {
		if v == nil {
			continue
		}
		if sum := times(c, v); dst[i] == nil {
			dst[i] = sum
		} else {
			dst[i] = sum.Add(sum, dst[i])
		}
	}
}

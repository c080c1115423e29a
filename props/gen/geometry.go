package gen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/dense"
)

func filled(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }

// padded returns a copy of a vector that may have been left out.
func padded(v []float64, n int) []float64 {
	whole := make([]float64, n)
	copy(whole, v)
	return whole
}

func norm(v []float64) float64 { return floats.Norm(v, 2) }

func largest(v []float64) float64 { return floats.Norm(v, math.Inf(1)) }

// divided returns v/by. Dividing keeps exact what multiplying by 1/by would round.
func divided(v []float64, by float64) []float64 {
	quotient := make([]float64, len(v))
	for i := range v {
		quotient[i] = v[i] / by
	}
	return quotient
}

// along returns the vector of the given length in a direction, which is the
// first axis if it is zero or left out.
func along(direction []float64, n int, length float64) []float64 {
	if largest(direction) == 0 {
		return padded([]float64{length}, n)
	}
	v := divided(direction, largest(direction))
	floats.Scale(length/norm(v), v)
	return v
}

func probabilities(weights []float64) []float64 { return divided(weights, floats.Sum(weights)) }

func diagonal(entries []float64) dense.Matrix {
	m := dense.New(len(entries), len(entries))
	for i, v := range entries {
		m.Row(i)[i] = v
	}
	return m
}

// rotation returns the product of turns in the planes (1,2), (2,3) and so on.
func rotation(n int, degrees []float64) dense.Matrix {
	m := dense.Scalar(n, 1)
	for i, angle := range degrees {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		if math.Mod(angle, 90) == 0 {
			sin, cos = math.Round(sin), math.Round(cos)
		}
		upper, lower := m.Row(i), m.Row(i+1)
		for j := range n {
			upper[j], lower[j] = cos*upper[j]-sin*lower[j], sin*upper[j]+cos*lower[j]
		}
	}
	return m
}

// symmetric returns the matrix with the given eigenvalues, whose eigenvectors
// are the rows of axes.
func symmetric(axes dense.Matrix, eigenvalues []float64) dense.Matrix {
	m := dense.New(axes.Rows, axes.Rows)
	for i, value := range eigenvalues {
		m.AddOuter(value, axes.Row(i))
	}
	for i := range m.Rows { // rounding differs across the diagonal
		for j := range i {
			m.Row(j)[i] = m.Row(i)[j]
		}
	}
	return m
}

// Package simplex maximizes a concave quadratic over weights that sum to 1. Such
// a maximum is the Moreau envelope of a maximum of affine functions.
package simplex

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Mixture is a list of points with positive weights that sum to 1.
type Mixture struct {
	Points  []int
	Weights []float64
	Mean    []float64 // of the points
}

// Maximize returns the weights p that maximize Σ pⱼ·gains[j] − |Σ pⱼ·points[j]|²/2,
// by an active-set method. There must be a point.
func Maximize(points [][]float64, gains []float64) Mixture {
	first, best := 0, math.Inf(-1)
	for j, a := range points {
		if value := gains[j] - dense.Dot(a, a)/2; value > best {
			first, best = j, value
		}
	}
	m := Mixture{[]int{first}, []float64{1}, slices.Clone(points[first])}
	slopes, blocked := make([]float64, len(points)), false
	for range 50 + 10*len(points) {
		length := math.Sqrt(dense.Dot(m.Mean, m.Mean))
		rounding := func(j int) float64 {
			return 0x1p-51 * (math.Abs(gains[j]) + length*math.Sqrt(dense.Dot(points[j], points[j])))
		}
		steepest, flattest := first, m.Points[0]
		for j, a := range points {
			slopes[j] = gains[j] - dense.Dot(a, m.Mean)
		}
		for j := range points {
			if slopes[j] > slopes[steepest] {
				steepest = j
			}
			if slopes[j] < slopes[flattest] && slices.Contains(m.Points, j) {
				flattest = j
			}
		}
		if !(slopes[steepest]-slopes[flattest] > rounding(steepest)+rounding(flattest)) {
			break
		}
		if !blocked && !slices.Contains(m.Points, steepest) {
			m.Points, m.Weights = append(m.Points, steepest), append(m.Weights, 0)
		}
		blocked = m.climb(points, slopes)
	}
	return m
}

// climb takes a Newton step among the mixture's points, and reports whether a
// weight that reached 0 cut it short.
func (m *Mixture) climb(points [][]float64, slopes []float64) (blocked bool) {
	n := len(m.Points) - 1
	edges, change := m.Edges(points), make([]float64, n+1)
	curvature := edges.Times(edges.Transposed())
	for k, j := range m.Points[1:] {
		change[k+1] = slopes[j] - slopes[m.Points[0]]
		// Where the edges are dependent, the step is long, and ends at a face.
		curvature.Row(k)[k] = curvature.Row(k)[k]*(1+1e-13) + 1e-150
	}
	if curvature.Cholesky() {
		curvature.SolveCholesky(change[1:])
	} else { // hand the weight of the flattest point to the steepest
		clear(change)
		bySlope := func(i, j int) int { return int(math.Copysign(1, slopes[i]-slopes[j])) }
		change[slices.Index(m.Points, slices.MaxFunc(m.Points, bySlope))] += 0x1p-20
		change[slices.Index(m.Points, slices.MinFunc(m.Points, bySlope))] -= 0x1p-20
	}
	change[0] = -vec.Sum(change[1:])
	step, leaving := 1.0, -1
	for k, c := range change {
		if m.Weights[k]+float64(step*c) < 0 {
			step, leaving = -m.Weights[k]/c, k
		}
	}
	vec.AddScaled(m.Weights, m.Weights, step, change)
	if leaving >= 0 {
		m.Points, m.Weights = slices.Delete(m.Points, leaving, leaving+1), slices.Delete(m.Weights, leaving, leaving+1)
	}
	vec.Clip(m.Weights, m.Weights, 0, 1)
	vec.Scale(m.Weights, 1/vec.Sum(m.Weights), m.Weights)
	m.Mix(m.Mean, points)
	return leaving >= 0
}

// Edges returns the differences between the first of the mixture's points and the others.
func (m Mixture) Edges(points [][]float64) dense.Matrix {
	edges := dense.New(len(m.Points)-1, len(m.Mean))
	for k, j := range m.Points[1:] {
		vec.Sub(edges.Row(k), points[j], points[m.Points[0]])
	}
	return edges
}

// Mix sets dst to the mixture of the given vectors, one for each point.
func (m Mixture) Mix(dst []float64, vectors [][]float64) {
	clear(dst)
	for k, j := range m.Points {
		vec.AddScaled(dst, dst, m.Weights[k], vectors[j])
	}
}

// Package stiff follows flows whose fast directions would hold an explicit
// method to tiny steps. It uses the linearly implicit 2(3) pair of Shampine and
// Reichelt, The MATLAB ODE Suite (1997), with a Jacobian by differences.
package stiff

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/loopcheck/loopcheck/internal/dense"
)

const (
	tolerance   = 1e-4 // on a step's error, as a share of the scales
	maxAttempts = 300
)

// A Solver follows one trajectory at a time.
type Solver struct {
	field  func(dst, x []float64)
	scales []float64
	until  func(x []float64) bool

	w                            blas64.General // I − hγJ, factored
	pivots                       []int
	f0, f1, f2, k1, k2, k3, next []float64
}

// NewSolver returns a solver of x′ = field(x), given the typical size of each
// coordinate's range. A trajectory ends once until returns true.
func NewSolver(field func(dst, x []float64), scales []float64, until func(x []float64) bool) *Solver {
	n := len(scales)
	s := &Solver{
		field: field, scales: scales, until: until,
		w: blas64.General{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}, pivots: make([]int, n),
	}
	for _, v := range []*[]float64{&s.f0, &s.f1, &s.f2, &s.k1, &s.k2, &s.k3, &s.next} {
		*v = make([]float64, n)
	}
	return s
}

// Advance moves x on from a positive time until the horizon, the end of its
// trajectory or a few hundred steps, and returns the time reached.
func (s *Solver) Advance(x []float64, time, horizon float64) float64 {
	h := time / 100
	for attempt := 0; attempt < maxAttempts && time < horizon && !s.until(x); attempt++ {
		h = min(h, horizon-time)
		excess := s.step(x, h) / tolerance
		if excess <= 1 {
			copy(x, s.next)
			time += h
		}
		if factor := 0.8 / math.Cbrt(excess); factor > 0.2 { // false for NaN
			h *= min(factor, 5)
		} else {
			h *= 0.2
		}
	}
	return time
}

// step stores in next the point that x reaches after time h, and returns the
// estimated error, which is NaN if the step failed.
func (s *Solver) step(x []float64, h float64) (estimate float64) {
	const gamma, weight = 1 / (2 + math.Sqrt2), 6 + math.Sqrt2
	s.field(s.f0, x)
	if !s.factor(x, h*gamma) {
		return math.NaN()
	}
	copy(s.k1, s.f0)
	s.solve(s.k1)
	s.field(s.f1, floats.AddScaledTo(s.next, x, h/2, s.k1))
	s.solve(floats.SubTo(s.k2, s.f1, s.k1))
	floats.Add(s.k2, s.k1)
	s.field(s.f2, floats.AddScaledTo(s.next, x, h, s.k2))
	for i := range s.k3 {
		s.k3[i] = s.f2[i] - weight*(s.k2[i]-s.f1[i]) - 2*(s.k1[i]-s.f0[i])
	}
	s.solve(s.k3)
	for i, scale := range s.scales {
		estimate = max(estimate, h/6*math.Abs(s.k1[i]-2*s.k2[i]+s.k3[i])/scale)
	}
	return estimate
}

// factor factors I − cJ at x, and reports whether it is regular.
func (s *Solver) factor(x []float64, c float64) bool {
	n := len(x)
	w := dense.Matrix{Rows: n, Cols: n, Data: s.w.Data}
	w.SetJacobian(s.field, x, s.f0, func(j int) float64 { return max(1e-8*s.scales[j], 1e-12*math.Abs(x[j])) })
	floats.Scale(-c, w.Data)
	w.AddDiagonal(1)
	return lapack64.Getrf(s.w, s.pivots)
}

func (s *Solver) solve(v []float64) {
	lapack64.Getrs(blas.NoTrans, s.w, blas64.General{Rows: len(v), Cols: 1, Stride: 1, Data: v}, s.pivots)
}

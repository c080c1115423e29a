package basin

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin/internal/sphere"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// alignment returns a test of Theorem 2's condition, ⟨G, g⟩ ≤ 0, at a point.
func (s *System) alignment() func(x []float64) bool {
	gradient, perturbation := make([]float64, s.Dim()), make([]float64, s.Dim())
	var exact *enclose.Field
	return func(x []float64) bool {
		s.risk.Gradient(gradient, x)
		s.risk.Perturbation(perturbation, x)
		size := floats.Norm(perturbation, 2)
		if size < 1e-150 { // a g that has only underflowed must not pass for zero
			if exact == nil {
				exact = s.perturbation().NewField()
			}
			return exact.At(x).IsZero()
		}
		slack := attraction.Alignment(gradient, perturbation)
		floats.Add(gradient, perturbation)
		return slack >= -sliver*size*floats.Norm(gradient, 2)
	}
}

// boundary finds where a condition that holds at inside first fails, on the way to outside.
func boundary(inside, outside float64, holds func(float64) bool) float64 {
	inside, outside = numeric.Bisect(inside, outside, 32, holds)
	return interval.Point(inside).Hull(interval.Point(outside)).Simplest()
}

// alignedRadius tests spheres of increasing radii about a center.
func (s *System) alignedRadius(ctx context.Context, center, radii []float64) float64 {
	aligned, directions, x := s.alignment(), sphere.Directions(s.Dim(), 128), make([]float64, s.Dim())
	holds := func(radius float64) bool {
		for _, direction := range directions {
			if ctx.Err() != nil || !aligned(floats.AddScaledTo(x, center, radius, direction)) {
				return false
			}
		}
		return true
	}
	for i, radius := range radii {
		switch {
		case holds(radius):
		case i == 0:
			return 0
		default:
			return boundary(radii[i-1], radius, holds)
		}
	}
	return radii[len(radii)-1]
}

// alignedStretches estimates where on the line Theorem 2's condition holds.
func (s *System) alignedStretches(ctx context.Context) [][2]float64 {
	aligned := s.alignment()
	holds := func(x float64) bool { return ctx.Err() == nil && aligned([]float64{x}) }
	stretches, from := [][2]float64{}, math.NaN()
	samples := floats.Span(make([]float64, 1024), s.domain[0].Lo, s.domain[0].Hi)
	for i, x := range samples {
		before := samples[max(i-1, 0)]
		switch now := holds(x); {
		case now && math.IsNaN(from):
			from = boundary(x, before, holds)
		case !now && !math.IsNaN(from):
			stretches, from = append(stretches, [2]float64{from, boundary(before, x, holds)}), math.NaN()
		}
	}
	if !math.IsNaN(from) {
		stretches = append(stretches, [2]float64{from, s.domain[0].Hi})
	}
	return stretches
}

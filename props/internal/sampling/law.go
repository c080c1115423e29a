package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/sim"
)

// A law is the distribution of a projection of the outcome.
type law struct {
	mean, variance float64
	kurtosis       float64 // an upper bound on E w⁴/(E w²)², which may be +Inf
	floor          float64 // the rounding error of a squared deviation
}

// lawOf returns the law of ⟨u, z⟩ for z ~ D(y), without sampling.
func lawOf(m sim.Map, y, u []float64) law {
	var l law
	size := 0.0 // of the terms that make up an outcome
	if moments, ok := m.(sim.MomentMap); ok {
		mean, covariance := make([]float64, len(u)), dense.FromRows(moments.CovarianceAt(y))
		moments.MeanAt(mean, make([]float64, len(y)))
		size = floats.Norm(mean, 1)
		moments.MeanAt(mean, y)
		size += floats.Norm(mean, 1)
		l.mean = floats.Dot(u, mean)
		covariance.Apply(mean, u)
		l.variance, l.floor = max(floats.Dot(u, mean), 0), check.Rounding(floats.Dot(u, u)*covariance.Trace())
		l.kurtosis = kurtosisBound(m)
	} else {
		atoms := m.(sim.FiniteMap).Support(y)
		for _, atom := range atoms {
			l.mean += atom.Probability * floats.Dot(u, atom.Outcome)
			size = max(size, floats.Norm(atom.Outcome, 1))
		}
		for _, atom := range atoms {
			w := floats.Dot(u, atom.Outcome) - l.mean
			l.variance += atom.Probability * w * w
		}
	}
	if finite, ok := m.(sim.FiniteMap); ok {
		if atoms := finite.Support(y); atoms != nil {
			l.kurtosis = 1 / leastProbability(atoms)
		}
	}
	rounding := check.Rounding(size * floats.Norm(u, 1))
	l.floor += rounding * (4*math.Sqrt(l.variance) + rounding)
	return l
}

// leastProbability bounds the reciprocal of any projection's kurtosis, since no
// atom lies further than 1/√p deviations from the mean.
func leastProbability(atoms []sim.Atom) float64 {
	least := 1.0
	for _, atom := range atoms {
		if atom.Probability > 0 {
			least = min(least, atom.Probability)
		}
	}
	return least
}

// kurtosisBound bounds the kurtosis of every sum of independent projections of a
// map's noise. Adding independent terms moves the kurtosis toward 3.
func kurtosisBound(m sim.Map) float64 {
	location, _ := m.(sim.Location)
	switch noise := location.Noise.(type) {
	case sim.Laplace:
		return 6
	case sim.Student:
		return fromAboveOnly
	case sim.Discrete:
		return max(3, 1/slices.Min(noise.Weights))
	}
	return 3
}

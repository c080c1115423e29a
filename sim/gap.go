package sim

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// Gap returns the function gap(x) = φ(x) − φ(x̄), where φ = f_x̄ + r and x̄ is the
// given equilibrium. It is +Inf outside the regularizer's domain, and NaN for an
// x of the wrong length.
//
// It does not subtract the two values, so it keeps its relative accuracy as x
// nears x̄, whatever constant the loss contains. The function holds scratch
// memory: get one for each goroutine.
func (p Problem) Gap(equilibrium []float64) (func(x []float64) float64, error) {
	if err := p.validateAt("the equilibrium", equilibrium); err != nil {
		return nil, err
	}
	gaps, err := p.gaps(slices.Clone(equilibrium), 1)
	if err != nil {
		return nil, err
	}
	gap := make([]float64, 1)
	return func(x []float64) float64 {
		if len(x) != len(equilibrium) {
			return math.NaN()
		}
		gaps(gap, x)
		return gap[0]
	}, nil
}

// Difference returns the function φ_y(x) − φ_y(base), where φ_y = f_y + r and
// base lies in the regularizer's domain. Like [Problem.Gap], it does not subtract
// the two values, is NaN for a wrong length, and holds scratch memory.
func (p Problem) Difference() (func(x, base, y []float64) float64, error) {
	risk, err := p.Population()
	if err != nil {
		return nil, err
	}
	slope := make([]float64, p.Dim())
	return func(x, base, y []float64) float64 {
		if len(x) != len(slope) || len(base) != len(slope) || len(y) != len(slope) {
			return math.NaN()
		}
		return p.difference(risk, x, base, y, slope)
	}, nil
}

// difference returns (f + r)(x) − (f + r)(base) for a loss or risk f with second
// argument z. It overwrites slope.
func (p Problem) difference(f Loss, x, base, z, slope []float64) float64 {
	f.Gradient(slope, base, z)
	penalty, _ := p.Penalty()
	return bregman(f, x, base, z) + float64(penalty.Ridge*distance2(x, base)/2) + rise(p.regularizer(), x, base, slope)
}

// gaps returns the gap for blocks of the given width. The gap is the risk's
// Bregman divergence plus the rise ⟨∇f(x̄), x − x̄⟩ + r(x) − r(x̄).
func (p Problem) gaps(equilibrium []float64, width int) (func(gaps, x []float64), error) {
	risk, err := p.population()
	if err != nil {
		return nil, err
	}
	slope, xs := make([]float64, len(equilibrium)), newLane(len(equilibrium), width)
	risk.Gradient(slope, equilibrium, equilibrium)
	divergences := func(gaps, x []float64) {
		for k := range gaps {
			gaps[k] = bregman(risk, xs.read(x, k), equilibrium, equilibrium)
		}
	}
	if loss, ok := p.Loss.(Quadratic); ok && p.Risk == nil {
		values, center := Quadratic{Hessian: loss.Hessian}.Values(width), broadcast(equilibrium, width)
		divergences = func(gaps, x []float64) { values(gaps, x, center) }
	}
	penalty, isPenalty := p.Penalty()
	rises := make([]float64, width)
	return func(gaps, x []float64) {
		divergences(gaps, x)
		if isPenalty && penalty.Ridge > 0 {
			vec.ColumnDistances(rises, x, equilibrium)
			vec.AddScaled(gaps, gaps, penalty.Ridge/2, rises)
		}
		if isPenalty && penalty.Linear() {
			return // the slopes of risk and ridge cancel at an equilibrium
		}
		if isPenalty && penalty.surelyContains(x, rises) {
			penalty.rises(rises, x, equilibrium, slope)
		} else {
			for k := range rises {
				rises[k] = rise(p.Regularizer, xs.read(x, k), equilibrium, slope)
			}
		}
		// At an equilibrium the rise is negative only by rounding.
		vec.Clip(rises, rises, 0, math.Inf(1))
		vec.Add(gaps, gaps, rises)
	}, nil
}

// rise returns ⟨slope, x − base⟩ + r(x) − r(base), leaving out the term
// Ridge·|x − base|²/2 of a Penalty.
func rise(regularizer Regularizer, x, base, slope []float64) float64 {
	r, ok := regularizer.(Penalty)
	if !ok {
		return dotDifference(slope, x, base) + (regularizer.Value(x) - regularizer.Value(base))
	}
	if !r.Contains(x) {
		return math.Inf(1)
	}
	var sum [1]float64
	r.rises(sum[:], x, base, slope)
	return sum[0]
}

// rises sets dst to the rise of each replica of a block in the domain.
func (r Penalty) rises(dst, x, base, slope []float64) {
	clear(dst)
	for i, start := range base {
		origin := entry(r.Origin, i)
		side := math.Copysign(r.L1, start-origin)
		total := slope[i] + float64(r.Ridge*(start-origin)) + side
		for k, v := range row(x, len(dst), i) {
			// The l1 term leaves its tangent only on the far side of the origin.
			tangent := float64(side * (v - origin))
			dst[k] += float64(total*(v-start)) + (math.Abs(tangent) - tangent)
		}
	}
}

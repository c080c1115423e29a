package exact

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A transition is the random map s ↦ s + change·s + offset + w, where w is
// centered with covariance noise. An empty noise is zero. Keeping the identity
// out of the matrix preserves steps too small to show beside 1, which add up
// over a long stage.
//
// With no change it ignores s, and is simply a distribution: the state of a run
// is the composition of all its steps with the start.
type transition struct {
	change, offset, noise dense.Matrix
}

// carry returns base + (I + change)·m. An empty base is zero.
func (t transition) carry(m, base dense.Matrix) dense.Matrix {
	result := m.Clone()
	result.AddProduct(t.change, m)
	if base.Rows > 0 {
		vec.Add(result.Data, result.Data, base.Data)
	}
	return result
}

// then returns the transition that applies t and then next.
func (t transition) then(next transition) transition {
	result := transition{offset: next.carry(t.offset, next.offset), noise: next.noise}
	if t.change.Rows > 0 {
		result.change = next.carry(t.change, next.change)
	}
	if t.noise.Rows > 0 {
		// The covariance is symmetric, so T·Cov·Tᵀ = T·(T·Cov)ᵀ.
		result.noise = next.carry(next.carry(t.noise, dense.Matrix{}).Transposed(), next.noise)
	}
	return result
}

// squares holds a transition repeated 1, 2, 4, … times, as far as that has been needed.
type squares []transition

// thenRepeat returns the transition that applies t and then the first of next n times.
func (t transition) thenRepeat(ctx context.Context, next *squares, n int) (transition, error) {
	for k := 0; n > 0; k, n = k+1, n/2 {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		if k == len(*next) {
			*next = append(*next, (*next)[k-1].then((*next)[k-1]))
		}
		if n%2 == 1 {
			t = t.then((*next)[k])
		}
	}
	return t, nil
}

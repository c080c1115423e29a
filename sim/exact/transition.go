package exact

import (
	"context"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// A transition is the random map s ↦ matrix·s + offset + w, where w is centered
// with covariance noise. An empty noise is zero.
//
// With no matrix it ignores s, and is simply a distribution: the state of a run
// is the composition of all its steps with the start.
type transition struct {
	matrix, offset, noise dense.Matrix
}

// then returns the transition that applies t and then next.
func (t transition) then(next transition) transition {
	result := transition{offset: next.offset.Clone(), noise: next.noise}
	result.offset.AddProduct(next.matrix, t.offset)
	if t.matrix.Rows > 0 {
		result.matrix = next.matrix.Times(t.matrix)
	}
	if t.noise.Rows > 0 {
		// The covariance is symmetric, so T·Cov·Tᵀ = T·(T·Cov)ᵀ.
		result.noise = dense.New(t.noise.Rows, t.noise.Cols)
		copy(result.noise.Data, next.noise.Data)
		result.noise.AddProduct(next.matrix, next.matrix.Times(t.noise).Transposed())
	}
	return result
}

// thenRepeat returns the transition that applies t and then next n times, by
// repeated squaring.
func (t transition) thenRepeat(ctx context.Context, next transition, n int) (transition, error) {
	for n > 0 {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		if n%2 == 1 || n <= 2 {
			t, n = t.then(next), n-1
		} else {
			next, n = next.then(next), n/2
		}
	}
	return t, nil
}

package prove

import (
	"context"
	"math"

	"github.com/loopcheck/loopcheck/internal/sdp"
	"github.com/loopcheck/loopcheck/internal/vec"
)

const (
	// tolerance is how near the optimum the solver is asked to come.
	tolerance = 2e-8
	// allowance is the share of the optimum that a certificate may give up
	// before another solve is worth its time.
	allowance = 2.5e-7
	// feasible is the dual residual below which an iterate is worth an exact check.
	feasible = 1e-7
)

// certify solves p, and offers multipliers to check, the best first, until it
// accepts some. It returns the solution, and whether it did.
func certify(ctx context.Context, p *sdp.Problem, check func(multipliers []float64) bool) (sdp.Solution, bool, error) {
	solution, err := sdp.Solve(ctx, p, sdp.Options{Tolerance: tolerance})
	if err != nil {
		return solution, false, err
	}
	scale := max(math.Abs(solution.Dual), 1e-12)
	offer := func(s sdp.Solution, within float64) bool {
		for _, iterate := range append([]sdp.Iterate{s.Iterate}, s.Earlier...) {
			if iterate.DualResidual < feasible && iterate.Dual <= solution.Dual+within*scale && check(iterate.Multipliers) {
				return true
			}
		}
		return false
	}
	if offer(solution, allowance) {
		return solution, true, nil
	}
	// The multipliers lie too near the edge for rounding: ask for some with room.
	size := vec.Sum(solution.Scalars)
	for _, m := range solution.Matrices {
		size += m.Trace()
	}
	for share := allowance; share < 1e-3 && solution.Error < 1e-2; share *= 30 {
		roomy, err := sdp.Solve(ctx, p, sdp.Options{Tolerance: tolerance, Margin: share * scale / size})
		if err != nil || offer(roomy, 4*share) {
			return solution, err == nil, err
		}
	}
	return solution, offer(solution, math.Inf(1)), nil
}

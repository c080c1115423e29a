package audit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/internal/linear"
)

// A recovery gives the registers after a pass from what a trace shows of it. Its
// sources are the registers before the pass, the new iterate, and the point whose
// proximal point that is.
type recovery struct {
	// weights are those of the sources, for each register and then for the last
	// decision deployed. They are nil for one that the sources do not determine.
	weights [][]float64
	last    *linear.Call[float64] // the proximal call whose answer is the iterate, if there is one
}

// newRecovery eliminates the answers of the pass's calls, which are not logged.
func newRecovery(pass linear.Tableau[float64]) recovery {
	var rec recovery
	n, seen := len(pass.Next), [][]float64{pass.Next[0]}
	deployed := pass.Next[0]
	for j, call := range pass.Calls {
		if call.Deployed != nil {
			deployed = call.Deployed
		}
		if (call.Op == linear.Prox || call.Op == linear.Leader) && seen[0][n+j] == 1 && floats.Norm(seen[0], 1) == 1 {
			rec.last, seen = &pass.Calls[j], append(seen, call.At)
		}
	}
	for _, next := range append(slices.Clip(pass.Next), deployed) {
		row, shares := slices.Clone(next), make([]float64, 2)
		for k, observed := range seen {
			if j := slices.IndexFunc(observed[n:], isNonzero); j >= 0 {
				shares[k] = row[n+j] / observed[n+j]
				eliminate(row, shares[k], observed)
			}
		}
		if slices.ContainsFunc(row[n:], isNonzero) {
			rec.weights = append(rec.weights, nil)
		} else {
			rec.weights = append(rec.weights, append(row[:n], shares...))
		}
	}
	return rec
}

func isNonzero(v float64) bool { return v != 0 }

// eliminate subtracts a multiple of another row. What cancels up to rounding
// becomes zero, so that a hidden register with no weight hides nothing.
func eliminate(row []float64, multiple float64, other []float64) {
	for i, v := range row {
		if row[i] -= multiple * other[i]; math.Abs(row[i]) <= 1e-14*math.Abs(v) {
			row[i] = 0
		}
	}
}

// weigh returns the error in a combination of vectors with the given errors.
func weigh(weights, doubts []float64) (sum float64) {
	for i, doubt := range doubts[:min(len(doubts), len(weights))] {
		if weights[i] != 0 {
			sum += math.Abs(weights[i]) * doubt
		}
	}
	return sum
}

// undo sets v to the argument for which a proximal call gave x, and returns its
// error. That is +Inf at an edge or a corner, which forgets how hard it was hit.
func (a *auditor) undo(call linear.Call[float64], v, x []float64, doubt float64) float64 {
	r, margin := a.penalty, 2*doubt
	if !a.inside(x, margin) {
		return math.Inf(1)
	}
	keep, step := 1.0, call.Step
	if call.Op == linear.Leader {
		keep, step = 0, -1
	}
	for i, offset := range x {
		if r.Origin != nil {
			offset -= r.Origin[i]
		}
		if r.L1 > 0 && math.Abs(offset) <= margin {
			return math.Inf(1)
		}
		v[i] = keep*x[i] + step*(r.Ridge*offset+math.Copysign(r.L1, offset))
	}
	return doubt * (keep + math.Abs(step)*r.Ridge)
}

// inside reports whether x lies deeper than margin within the box and ball.
func (a *auditor) inside(x []float64, margin float64) bool {
	if !a.penalty.Constrained() {
		return true
	}
	margin *= math.Sqrt(float64(len(x))) // as the way out of a ball may follow no axis
	moved := slices.Clone(x)
	for i, v := range x {
		for _, end := range []float64{v - margin, v + margin} {
			if moved[i] = end; !slices.Equal(a.problem.Project(moved), moved) {
				return false
			}
		}
		moved[i] = v
	}
	return true
}

package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/loopcheck/loopcheck/internal/dense"
)

// inSequence regresses each deployment's mean on a constant, the time and its
// decision. Both are measured from the first, which keeps their digits.
func (l *Log) inSequence() regression {
	count := l.decisions.Rows
	r := regression{x: dense.New(count, 2+l.decisions.Cols), z: dense.New(count, l.means.Cols), nuisance: 2, weights: l.counts}
	for t := range count {
		x := r.x.Row(t)
		x[0], x[1] = 1, float64(t)/float64(count)
		floats.SubTo(x[2:], l.decisions.Row(t), l.decisions.Row(0))
		floats.SubTo(r.z.Row(t), l.means.Row(t), l.means.Row(0))
	}
	return r
}

// inPairs regresses each pair's difference of means on its difference of
// decisions. Drift that ignores the order is then centered noise.
func (l *Log) inPairs() regression {
	count := l.decisions.Rows / 2
	r := regression{x: dense.New(count, l.decisions.Cols), z: dense.New(count, l.means.Cols)}
	for k := range count {
		floats.SubTo(r.x.Row(k), l.decisions.Row(2*k+1), l.decisions.Row(2*k))
		floats.SubTo(r.z.Row(k), l.means.Row(2*k+1), l.means.Row(2*k))
	}
	return r
}

// products are the regressors that show curvature.
func (l *Log) products(paired bool) extension {
	n, first := l.decisions.Cols, l.decisions.Row(0)
	product := func(t, i, j int) float64 {
		y := l.decisions.Row(t)
		return (y[i] - first[i]) * (y[j] - first[j])
	}
	return extension{n * (n + 1) / 2, func(dst []float64, t int) {
		for i := range n {
			for j := range i + 1 {
				if paired {
					dst[j] = product(2*t+1, i, j) - product(2*t, i, j)
				} else {
					dst[j] = product(t, i, j)
				}
			}
			dst = dst[i+1:]
		}
	}}
}

// previous is the regressor that shows memory in a sequence.
func (l *Log) previous() extension {
	return extension{l.decisions.Cols, func(dst []float64, t int) {
		floats.SubTo(dst, l.decisions.Row(max(t-1, 0)), l.decisions.Row(0))
	}}
}

// memoryAcrossPairs tests for memory where it shows most: in the change from one
// pair's last deployment to the next pair's first. Without memory, the earlier
// pair's random difference adds nothing to the change of decision.
func (l *Log) memoryAcrossPairs(pairs regression, o outputs) float64 {
	n, count := l.decisions.Cols, pairs.x.Rows-1
	if count < 1 {
		return 1
	}
	r := regression{x: dense.New(count, 1+2*n), z: dense.New(count, l.means.Cols)}
	for k := range count {
		x := r.x.Row(k)
		x[0] = 1
		change, centers := x[1:1+n], x[1+n:] // the centers may follow the drift
		floats.SubTo(change, l.decisions.Row(2*k+2), l.decisions.Row(2*k+1))
		for j := range centers {
			at := func(t int) float64 { return l.decisions.Row(2*k + t)[j] }
			if move := at(2) + at(3) - at(0) - at(1); math.Abs(move) > 1e-12*(math.Abs(at(0))+math.Abs(at(1))) { // more than rounding
				centers[j] = move
			}
		}
		floats.SubTo(r.z.Row(k), l.means.Row(2*k+2), l.means.Row(2*k+1))
	}
	return r.test(extension{n, func(dst []float64, k int) { copy(dst, pairs.x.Row(k)) }}, o)
}

// randomOrder returns the p-value of the pairs' order being a coin's. A constant
// is then nearly orthogonal to their differences.
func randomOrder(pairs regression) float64 {
	ones := dense.Matrix{Rows: pairs.x.Rows, Cols: 1, Data: slices.Repeat([]float64{1}, pairs.x.Rows)}
	s := regression{x: pairs.x, z: ones}.reduce(extension{}, 1).solve(pairs.x.Cols)
	return distuv.ChiSquared{K: float64(max(s.rank, 1))}.Survival(float64(ones.Rows) - s.scatter().Trace())
}

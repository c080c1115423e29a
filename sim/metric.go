package sim

import (
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Metric is a number that a run records of each replica's output, and averages.
type Metric struct {
	// Block returns the function that measures a block of the given width, one
	// value a replica. One goroutine uses the result, so it may own scratch memory.
	Block func(width int) func(values, x []float64)

	// A metric that equals (x − Center)ᵀ·Weights·(x − Center) can say so, and
	// then also has exact moments.
	Weights [][]float64
	Center  []float64
}

// QuadraticMetric returns the metric (x − center)ᵀ·weights·(x − center), for
// symmetric weights.
func QuadraticMetric(weights [][]float64, center []float64) Metric {
	return Metric{Weights: weights, Center: center, Block: func(width int) func(values, x []float64) {
		halves, centers := Quadratic{Hessian: weights}.Values(width), broadcast(center, width)
		return func(values, x []float64) {
			halves(values, x, centers)
			vec.Scale(values, 2, values)
		}
	}}
}

// DistanceMetric returns the squared distance to a point.
func DistanceMetric(center []float64) Metric {
	return Metric{Weights: dense.Scalar(len(center), 1).ToRows(), Center: center, Block: func(int) func(values, x []float64) {
		return func(values, x []float64) { vec.ColumnDistances(values, x, center) }
	}}
}

// PointMetric returns the metric of a function of one decision. Each goroutine
// calls newFunction for its own.
func PointMetric(newFunction func() func(x []float64) float64) Metric {
	return Metric{Block: func(width int) func(values, x []float64) {
		f, xs := newFunction(), lane{width: width}
		return func(values, x []float64) {
			if xs.vector == nil {
				xs = newLane(len(x)/width, width)
			}
			for k := range values {
				values[k] = f(xs.read(x, k))
			}
		}
	}}
}

package sim

import (
	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A ballProx applies the proximal map of a penalty with a ball to blocks.
type ballProx struct {
	penalty Penalty
	width   int

	center, centers  []float64 // as a vector and, unless zero, as a block
	before           []float64
	distances, radii []float64
	xs               lane
}

func (b *ballProx) allocate(dim int) {
	b.center, b.centers = make([]float64, dim), broadcast(b.penalty.Center, b.width)
	copy(b.center, b.penalty.Center)
	b.before, b.xs = make([]float64, dim*b.width), newLane(dim, b.width)
	b.distances, b.radii = make([]float64, b.width), broadcast([]float64{b.penalty.Radius}, b.width)
}

func (b *ballProx) apply(x []float64, eta float64) {
	if b.before == nil {
		b.allocate(len(x) / b.width)
	}
	r := &b.penalty
	copy(b.before, x)
	r.separableProx(x, eta, b.width)
	vec.ColumnDistances(b.distances, x, b.center)

	// Without a box, or an l1 term about another point, the ball only pulls the
	// result straight toward its center.
	radial := !r.boxed() && (r.L1 == 0 || len(r.Origin) == 0 && len(r.Center) == 0)
	if radial && numeric.Finite(vec.Sum(b.distances)) {
		b.project(x)
		return
	}
	for k, distance2 := range b.distances {
		if distance2 > r.Radius*r.Radius {
			r.Prox(b.xs.read(b.before, k), eta)
			b.xs.write(x, k)
		}
	}
}

// project replaces each replica by s·x + (1 − s)·center, with
// s = min(radius/distance, 1). Those inside the ball do not change at all.
func (b *ballProx) project(x []float64) {
	shares := b.distances
	vec.Sqrt(shares, shares)
	vec.Max(shares, shares, b.radii)
	vec.Div(shares, b.radii, shares)
	vec.ScaleColumns(x, x, shares)
	if b.centers != nil {
		vec.Linear(shares, -1, shares, 1)
		vec.CombineColumns(x, shares, b.centers, 1, x)
	}
}

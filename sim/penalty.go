package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Penalty is the regularizer
//
//	r(x) = L1·|x − Origin|₁ + Ridge·|x − Origin|²/2,
//
// restricted to the box Lower ≤ x ≤ Upper and the ball |x − Center| ≤ Radius.
// Every part is optional, and any may be combined.
type Penalty struct {
	L1     float64   `json:"l1,omitempty"`
	Ridge  float64   `json:"ridge,omitempty"`
	Origin []float64 `json:"origin,omitempty"` // nil is zero
	Lower  []float64 `json:"lower,omitempty"`  // nil is unbounded; entries may be −Inf
	Upper  []float64 `json:"upper,omitempty"`  // nil is unbounded; entries may be +Inf
	Center []float64 `json:"center,omitempty"` // nil is zero
	Radius float64   `json:"radius,omitempty"` // 0 means no ball
}

// domainSlack is how far outside the domain, relative to its size, rounding may
// leave a projection or an average of feasible points.
const domainSlack = 1e-11

// Constrained reports whether r has a box or a ball.
func (r Penalty) Constrained() bool { return r.boxed() || r.Radius > 0 }

// Linear reports whether r is at most a ridge, so that its proximal map is
// affine.
func (r Penalty) Linear() bool { return r.L1 == 0 && !r.Constrained() }

func (r Penalty) boxed() bool { return len(r.Lower) > 0 || len(r.Upper) > 0 }

func (r Penalty) bounds(i int) (lower, upper float64) {
	lower, upper = math.Inf(-1), math.Inf(1)
	if len(r.Lower) > 0 {
		lower = r.Lower[i]
	}
	if len(r.Upper) > 0 {
		upper = r.Upper[i]
	}
	return lower, upper
}

func (r Penalty) clip(i int, v float64) float64 {
	lower, upper := r.bounds(i)
	return min(max(v, lower), upper)
}

func (r Penalty) shrink(eta float64) float64 { return 1 / (1 + float64(eta*r.Ridge)) }

// Contains reports whether x lies in the box and the ball, up to rounding.
func (r Penalty) Contains(x []float64) bool {
	distance2, size := 0.0, 0.0
	for i, v := range x {
		size = max(size, math.Abs(v))
		distance2 += square(v - entry(r.Center, i))
	}
	for i, v := range x {
		if math.Abs(r.clip(i, v)-v) > domainSlack*size {
			return false
		}
	}
	return r.Radius == 0 || !(math.Sqrt(distance2) > r.Radius+float64(domainSlack*(r.Radius+size)))
}

// surelyContains is a quick test that implies Contains for every replica of a
// block. It overwrites scratch, which has one value a replica.
func (r Penalty) surelyContains(x, scratch []float64) bool {
	width := len(scratch)
	dim := len(x) / width
	for i := 0; i < dim && r.boxed(); i++ {
		lower, upper := r.bounds(i)
		values := row(x, width, i)
		vec.Clip(scratch, values, lower, upper)
		if !slices.Equal(scratch, values) {
			return false
		}
	}
	if r.Radius == 0 {
		return true
	}
	clear(scratch)
	for i := range dim {
		center := entry(r.Center, i)
		for k, v := range row(x, width, i) {
			scratch[k] += square((v - center) / r.Radius)
		}
	}
	return slices.Max(scratch) <= 1+domainSlack
}

// Value implements [Regularizer].
func (r Penalty) Value(x []float64) float64 {
	if !r.Contains(x) {
		return math.Inf(1)
	}
	sum := 0.0
	for i, v := range x {
		size := math.Abs(v - entry(r.Origin, i))
		sum += float64(size * (r.L1 + float64(float64(r.Ridge*size)/2)))
	}
	return sum
}

// Prox implements [Regularizer]. It is exact to rounding for every combination.
func (r Penalty) Prox(x []float64, eta float64) {
	// With the ball replaced by ν|x − Center|²/2, the coordinates separate.
	threshold, curvature := eta*r.L1, 1+float64(eta*r.Ridge)
	coordinate := func(i int, nu float64) float64 {
		origin := entry(r.Origin, i)
		pulled := x[i] - origin + float64(nu*(entry(r.Center, i)-origin))
		return r.clip(i, origin+vec.SoftThresholdOf(pulled, threshold)/(curvature+nu))
	}
	nu := 0.0
	if r.Radius > 0 {
		distance := func(nu float64) float64 {
			sum := 0.0
			for i := range x {
				sum += square(coordinate(i, nu) - entry(r.Center, i))
			}
			return math.Sqrt(sum)
		}
		if outside := distance(0); outside > r.Radius {
			// The guess is the answer when shrinking is radial.
			nu = ballMultiplier(distance, outside, r.Radius, curvature*((outside-r.Radius)/r.Radius))
		}
	}
	for i := range x {
		x[i] = coordinate(i, nu)
	}
}

// Proxes implements [BlockRegularizer].
func (r Penalty) Proxes(width int) func(x []float64, eta float64) {
	switch {
	case r.Radius > 0:
		return (&ballProx{penalty: r, width: width}).apply
	case width == 1 && (r.boxed() || len(r.Origin) > 0):
		return r.Prox
	}
	return func(x []float64, eta float64) { r.separableProx(x, eta, width) }
}

// separableProx applies the proximal map without the ball to a block.
func (r Penalty) separableProx(x []float64, eta float64, width int) {
	if !r.boxed() && len(r.Origin) == 0 { // all rows are treated alike
		width = len(x)
	}
	for i := range len(x) / width {
		r.coordinateProx(i, row(x, width, i), eta)
	}
}

// coordinateProx applies the proximal map without the ball to values of
// coordinate i.
func (r Penalty) coordinateProx(i int, values []float64, eta float64) {
	if origin := entry(r.Origin, i); r.L1 > 0 || r.Ridge > 0 {
		if origin != 0 {
			vec.Linear(values, 1, values, -origin)
		}
		vec.SoftThreshold(values, values, eta*r.L1)
		vec.Linear(values, r.shrink(eta), values, origin)
	}
	if r.boxed() {
		lower, upper := r.bounds(i)
		vec.Clip(values, values, lower, upper)
	}
}

// MinimizeLinear replaces g by the minimizer over x of ⟨g, x⟩ + r(x). It needs
// Ridge > 0.
func (r Penalty) MinimizeLinear(g []float64) { r.linearMinimizers(1)(g) }

func (r Penalty) linearMinimizers(width int) func(g []float64) {
	prox, origin := r.withoutRidge().Proxes(width), broadcast(r.Origin, width)
	return func(g []float64) {
		vec.Scale(g, -1/r.Ridge, g)
		if origin != nil {
			vec.Add(g, g, origin)
		}
		prox(g, 1/r.Ridge)
	}
}

func (r Penalty) withoutRidge() Penalty {
	r.Ridge = 0
	return r
}

func (r Penalty) validate(decision, _ int) error {
	err := cmp.Or(
		checkNonnegative("l1", r.L1), checkNonnegative("ridge", r.Ridge), checkNonnegative("the ball's radius", r.Radius),
		checkOptional("the regularizer's origin", r.Origin, decision), checkOptional("the ball's center", r.Center, decision),
		checkLength("the box's lower corner", cmp.Or(len(r.Lower), decision), decision),
		checkLength("the box's upper corner", cmp.Or(len(r.Upper), decision), decision),
	)
	if err != nil {
		return err
	}
	distance2 := 0.0
	for i := range decision {
		nearest := r.clip(i, entry(r.Center, i))
		if lower, upper := r.bounds(i); !(lower <= upper && numeric.Finite(nearest)) {
			return fmt.Errorf("the box is empty: coordinate %d runs from %g to %g", i+1, lower, upper)
		}
		distance2 += square(nearest - entry(r.Center, i))
	}
	if distance := math.Sqrt(distance2); r.Radius > 0 && !(distance < r.Radius) {
		return fmt.Errorf("the box and the ball do not overlap: the box is %g from the center, and the radius is %g",
			distance, r.Radius)
	}
	return nil
}

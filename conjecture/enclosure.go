package conjecture

import (
	"math"
	"math/rand/v2"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// scrutinize sets the floor of an apparent violation from enclosures of its sides.
func (j *judge) scrutinize(c *course, r reading) reading {
	sides, defined := enclose.Outputs(c.sides, j.boxWithSums(c)), true
	if !sides.Defined() {
		sides, defined = j.encloseNearby(c, 1e-6)
	}
	if !defined {
		return r
	}
	// A side that overflowed on the way gives way to its enclosure.
	least, most := sides[0].Lo, sides[1].Hi
	if math.IsInf(r.left, 0) || math.IsInf(r.right, 0) {
		r.left, r.right = least, most
	}
	r.floor = max(r.left-least, 0) + max(most-r.right, 0)
	r.usable = r.floor <= math.MaxFloat64
	return r
}

// boxWithSums is box with the enclosures of a comparison's sums, which a bisection
// would otherwise compute at each of its steps.
func (j *judge) boxWithSums(c *course) interval.Box {
	if len(c.sums) > 0 && c.enclosures == nil {
		c.enclosures = j.box()
		j.adder.update(c.sums, c.enclosures)
	}
	box := j.box()
	for _, i := range c.sums {
		box[j.sums[i].value] = c.enclosures[j.sums[i].value]
	}
	return box
}

// box encloses the inputs, none of which can be negative.
func (j *judge) box() interval.Box {
	box := make(interval.Box, len(j.values))
	for i, value := range j.values {
		box[i] = interval.Around(value, j.errors[i])
		box[i].Lo = max(box[i].Lo, 0)
	}
	return box
}

// encloseNearby handles constants at the very edge of a formula's domain, as in
// sqrt(1 - eta*L) at eta = 1/L, where their box reaches outside it. It joins the
// enclosures at some of the box's corners, and reports whether any is defined.
// Inputs whose relative error is above the given one keep their whole range.
func (j *judge) encloseNearby(c *course, widest float64) (sides interval.Box, defined bool) {
	const corners = 24
	random := rand.NewPCG(1, 1)
	for range corners {
		box, bits := j.box(), random.Uint64()
		for i, side := range box {
			switch {
			case j.errors[i] > widest*j.values[i]:
			case bits>>i&1 == 0:
				box[i].Hi = side.Lo
			default:
				box[i].Lo = side.Hi
			}
		}
		j.adder.update(c.sums, box)
		corner := enclose.Outputs(c.sides, box)
		switch {
		case !corner.Defined():
		case defined:
			sides[0], sides[1] = sides[0].Hull(corner[0]), sides[1].Hull(corner[1])
		default:
			sides, defined = corner, true
		}
	}
	return sides, defined
}

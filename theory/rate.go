package theory

import (
	"cmp"

	"github.com/loopcheck/loopcheck/internal/vec"
)

// A Rate bounds a method's expected error after t deployments at a constant
// step by
//
//	(1 − c)ᵗ W₀ + F.
type Rate struct {
	Start       float64 // W₀, the potential at the start
	Contraction float64 // c, in (0, 1)
	Floor       float64 // F, the error that noise sustains
}

// At returns the bound after t ≥ 0 deployments.
func (r Rate) At(t int) float64 { return product(remaining(r.Contraction, t), r.Start) + r.Floor }

// provided returns r if every hypothesis is met and r is usable.
func (r Rate) provided(hypotheses ...error) (Rate, error) {
	// Round c down. Near 1, its rounding is all that is left of 1 − c, and would
	// otherwise turn a bound of 1e-25 into 0.
	r.Contraction = min(r.Contraction, 1) * (1 - 0x1p-50)
	return provided(r, cmp.Or(hypotheses...),
		RequirePositive("the contraction", r.Contraction), finite("the bound", r.Start+r.Floor))
}

// remaining returns (1−c)ᵗ, accurately even where 1−c rounds to 1.
func remaining(c float64, t int) float64 {
	if t == 0 {
		return 1
	}
	return vec.ExpOf(float64(t) * vec.Log1pOf(-c))
}

// covered returns 1 − (1−c)ᵗ for t ≥ 1, accurately even for tiny c.
func covered(c float64, t int) float64 {
	return -vec.Expm1Of(float64(t) * vec.Log1pOf(-min(c, 1)))
}

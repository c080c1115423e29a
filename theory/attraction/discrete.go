package attraction

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// Monotone holds the constants of F around an equilibrium xe. With s = |x − xe|,
//
//	⟨F, x − xe⟩ ≥ a s²  and  |F| ≤ L s.
//
// Its methods bound the noisy update of equation 3, x⁺ = x − h(F + η), for which
// the paper gives no bound.
type Monotone struct {
	Modulus   float64 // a
	Lipschitz float64 // L
}

// Contraction returns q = √(1 − 2ah + L²h²), which is below 1 when 0 < h < 2a/L².
func (m Monotone) Contraction(step float64) (float64, error) {
	a, l := m.Modulus, m.Lipschitz
	err := cmp.Or(
		theory.RequirePositive("a", a), theory.RequirePositive("L", l), theory.RequirePositive("h", step),
		theory.Require(a <= l, "a <= L", theory.Is("a", a), theory.Is("L", l)),
	)
	if err != nil {
		return 0, err
	}
	// As a sum of squares, the radicand does not cancel near h = 1/a.
	return math.Hypot(1-a*step, step*math.Sqrt((l-a)*(l+a))), nil
}

// Distance bounds s after one update with noise of length |η| by
//
//	q s + h|η|.
//
// A multiple of the identity plus a planar rotation attains it.
func (m Monotone) Distance(step, s, noise float64) (float64, error) {
	q, err := m.Contraction(step)
	if err = cmp.Or(err, theory.RequireNonnegative("s", s), theory.RequireNonnegative("|eta|", noise)); err != nil {
		return 0, err
	}
	return q*s + step*noise, nil
}

// MeanSquare bounds E s² after one update with zero-mean noise by
//
//	q²s² + h² E|η|².
//
// It is tight, like [Monotone.Distance].
func (m Monotone) MeanSquare(step, s, variance float64) (float64, error) {
	q, err := m.Contraction(step)
	if err = cmp.Or(err, theory.RequireNonnegative("s", s), theory.RequireNonnegative("E|eta|^2", variance)); err != nil {
		return 0, err
	}
	return q*q*s*s + step*step*variance, nil
}

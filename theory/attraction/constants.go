package attraction

import (
	"cmp"
	"math"

	"github.com/loopcheck/loopcheck/theory"
)

// Constants are those of Assumption 1 and of equation 12. On the ball,
//
//	c1 s² ≤ V ≤ c2 s²
//	c3 s − δ1 ≤ |G| ≤ c4 s + δ1
//	|g| ≤ ε s + δ2
//
// The paper has one δ for both δ1 and δ2. It asks for positive δ and ε but
// later uses zero, which is allowed here.
type Constants struct {
	C1, C2, C3, C4 float64
	Epsilon        float64
	Delta1, Delta2 float64
	Radius         float64 // r; infinite if the inequalities hold everywhere
}

// Validate reports whether the constants are in range.
func (c Constants) Validate() error {
	return cmp.Or(
		theory.RequirePositive("c1", c.C1), theory.RequirePositive("c2", c.C2),
		theory.RequirePositive("c3", c.C3), theory.RequirePositive("c4", c.C4),
		theory.Require(c.C1 <= c.C2, "c1 <= c2", theory.Is("c1", c.C1), theory.Is("c2", c.C2)),
		theory.RequireNonnegative("eps", c.Epsilon),
		theory.RequireNonnegative("delta1", c.Delta1), theory.RequireNonnegative("delta2", c.Delta2),
		theory.Require(c.Radius > 0, "r > 0", theory.Is("r", c.Radius)),
	)
}

// Delta returns the paper's single δ, max(δ1, δ2).
func (c Constants) Delta() float64 { return max(c.Delta1, c.Delta2) }

// Kappa returns κ = √(c2/c1), the most by which s can grow while V falls.
func (c Constants) Kappa() float64 { return math.Sqrt(c.C2 / c.C1) }

// AdmissibleStart returns r/κ, the largest s0 that [Theorem1] and
// [SharpTheorem1] cover.
func (c Constants) AdmissibleStart() float64 { return c.Radius / c.Kappa() }

// A Range holds a lower and an upper bound on one quantity.
type Range struct{ Lower, Upper float64 }

// RiskRange returns the bounds that Assumption 1 puts on V at distance s.
func (c Constants) RiskRange(s float64) (Range, error) {
	if err := cmp.Or(c.Validate(), inBall("s", s, c.Radius)); err != nil {
		return Range{}, err
	}
	return Range{c.C1 * s * s, c.C2 * s * s}, nil
}

// GradientRange returns the bounds that Assumption 1 puts on |G| at distance s.
// The lower one may be negative.
func (c Constants) GradientRange(s float64) (Range, error) {
	if err := cmp.Or(c.Validate(), inBall("s", s, c.Radius)); err != nil {
		return Range{}, err
	}
	return Range{c.C3*s - c.Delta1, c.C4*s + c.Delta1}, nil
}

// PerturbationBound returns the bound that equation 12 puts on |g| at distance s.
func (c Constants) PerturbationBound(s float64) (float64, error) {
	if err := cmp.Or(c.Validate(), inBall("s", s, c.Radius)); err != nil {
		return 0, err
	}
	return c.Epsilon*s + c.Delta2, nil
}

func inBall(name string, s, radius float64) error {
	if s <= radius {
		return theory.RequireNonnegative(name, s)
	}
	return theory.Require(false, name+" <= r", theory.Is(name, s), theory.Is("r", radius))
}

func admissible(s0, limit float64) error {
	return cmp.Or(
		theory.RequireNonnegative("s0", s0),
		theory.Require(s0 <= limit, "s0 <= r/kappa", theory.Is("s0", s0), theory.Is("r/kappa", limit)),
	)
}

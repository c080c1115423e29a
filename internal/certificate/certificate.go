// Package certificate checks, in exact rational arithmetic, bounds on a linear
// method that hold over a whole class of problems. It is the part of a proof that
// must be trusted, and it knows no solver.
//
// # The class
//
// Each f_y is α-strongly convex and L-smooth, |∇f_y(x) − ∇f_y′(x)| ≤ γβ|y − y′|, r
// is closed and λ-strongly convex, and x̄ is an equilibrium. A sampled gradient is
// unbiased, and its variance is at most σ² everywhere. The dimension is arbitrary.
//
// Moving x̄ to 0, and the slope g = ∇f_x̄(x̄) from every f_y into r, gives the normal form
//
//	f_y(x) = α|x|²/2 + (L − α)H_y(x) − γβ⟨d(y), x⟩,   r(x) = λ|x|²/2 + L·R(x),
//
// where H_y is convex and 1-smooth, R is convex, both have their minimum 0 at 0,
// and d is 1-Lipschitz with d(0) = 0. A method that can tell the two forms apart
// is refused.
//
// # A proof
//
// Running the method on unknowns makes every point a rational combination of
// basis vectors: the start, and the slopes, shifts and noises that its calls
// return. What the class says about them is a list of rows, each linear in their
// inner products and in function values. A proof is a multiplier for each row;
// see [Program.Bound].
package certificate

import (
	"math/big"
)

// A Certificate is a list of proofs about one setting.
type Certificate struct {
	Setting

	// Upper bounds each of the Horizons, the rate of Rate, and 1/Weight of each of the Envelopes.
	Upper     *big.Rat       `json:"upper"`
	Horizons  []HorizonProof `json:"horizons,omitempty"`
	Rate      *DescentProof  `json:"rate,omitempty"`
	Envelopes []DescentProof `json:"envelopes,omitempty"`

	// Range is about other values than the setting's, and Upper is then 0.
	Range *RangeProof `json:"range,omitempty"`

	// Floor bounds the floor of Settling, for σ² = 1.
	Floor    *big.Rat      `json:"floor,omitempty"`
	Settling *DescentProof `json:"settling,omitempty"`
}

// A HorizonProof bounds a [Horizon].
type HorizonProof struct {
	Horizon
	Multipliers Multipliers `json:"multipliers"`
}

// A DescentProof proves a [Descent].
type DescentProof struct {
	Descent
	Multipliers []Multipliers `json:"multipliers"`
}

// Check rebuilds the constraints from the method and the constants, and checks
// every proof. It reports whether the method's coefficients were exact, rather
// than rounded to rationals.
func (c *Certificate) Check() (exact bool, err error) {
	if c.Range != nil {
		if c.Upper == nil || c.Upper.Sign() < 0 || len(c.Horizons) > 0 || c.Rate != nil || len(c.Envelopes) > 0 || c.Floor != nil || c.Settling != nil {
			return false, invalid("a proof over a range stands alone, and bounds its sum by 0")
		}
		return true, c.Range.Check(c.Setting)
	}
	m, err := c.Compile()
	if err != nil {
		return false, err
	}
	if c.Upper == nil || len(c.Horizons) == 0 && c.Rate == nil && len(c.Envelopes) == 0 || (c.Floor == nil) != (c.Settling == nil) {
		return false, invalid("it lacks a bound, or a proof of one")
	}
	for _, proof := range c.Horizons {
		bound, err := proof.bound(m)
		if err = atMost(c.Upper, bound, err); err != nil {
			return false, err
		}
	}
	check := func(proof *DescentProof, stated *big.Rat, bound func(Descent) (*big.Rat, error)) {
		if proof == nil || err != nil {
			return
		}
		if err = proof.check(m); err == nil {
			proved, wrong := bound(proof.Descent)
			err = atMost(stated, proved, wrong)
		}
	}
	check(c.Rate, c.Upper, func(d Descent) (*big.Rat, error) { return d.Rate, nil })
	check(c.Settling, c.Floor, Descent.Floor)
	for _, envelope := range c.Envelopes {
		check(&envelope, c.Upper, func(d Descent) (*big.Rat, error) { return new(big.Rat).Inv(d.Weight), nil })
	}
	return m.Exact(), err
}

func atMost(stated, proved *big.Rat, err error) error {
	if err == nil && stated.Cmp(proved) < 0 {
		number := func(r *big.Rat) string { return new(big.Float).SetRat(r).Text('g', 12) }
		return invalid("it states %s, but proves only %s", number(stated), number(proved))
	}
	return err
}

func (p HorizonProof) bound(m *Model) (*big.Rat, error) {
	if p.Level == Additive {
		return nil, invalid("the additive level covers only a part of the class")
	}
	search, err := m.Search(p.Horizon)
	if err != nil {
		return nil, err
	}
	return search.Bound(search.Objective, p.Multipliers)
}

func (p DescentProof) check(m *Model) error {
	conditions, err := m.Conditions(p.Descent)
	if err != nil {
		return err
	}
	return conditions.Check(p.Descent, p.Multipliers)
}

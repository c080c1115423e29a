package theory

import "cmp"

// A Basis says how a figure was obtained.
type Basis string

// The bases, strongest first.
const (
	Exact    Basis = "exact"    // a closed form, up to rounding
	Bounded  Basis = "bound"    // proved, on the safe side
	Estimate Basis = "estimate" // measured at some points, and so no guarantee
)

// Facts are what is known of a problem, and how. The zero value knows nothing,
// and no [Guarantee] applies to it.
type Facts struct {
	Constants
	// Basis says how "alpha", "L", "gamma_beta" and "sigma2" are known. One that
	// is left out is an [Estimate].
	Basis map[string]Basis
	// Lacks may say what a proof of α, L and γβ would need, such as "a box or ball".
	Lacks string

	// Everywhere says that the constants hold for all decisions, not only in dom r.
	Everywhere bool
	// Nonnegative says that the loss is never below zero.
	Nonnegative bool
	// L1 is the weight of |x|₁ in the regularizer.
	L1 float64
	// Gradient, unless it is 0, is a G to use in place of [GradientBound].
	Gradient float64
	// Memory is w in [0, 1): the data responds to p ← wp + (1−w)x, from p = x₀.
	Memory float64
}

// ExactFacts returns the facts of a problem that is built to have the constants c.
func ExactFacts(c Constants) Facts {
	return Facts{Constants: c, Basis: map[string]Basis{"alpha": Exact, "L": Exact, "gamma_beta": Exact, "sigma2": Exact}}
}

// BasisOf returns the weakest basis of the named constants.
func (f Facts) BasisOf(names ...string) Basis {
	weakest := Exact
	for _, name := range names {
		switch f.Basis[name] {
		case Exact:
		case Bounded:
			weakest = Bounded
		default:
			return Estimate
		}
	}
	return weakest
}

// Noiseless returns the constants for a method that uses the whole
// distribution, with σ² = 0, or why they are not guaranteed.
func (f Facts) Noiseless() (Constants, error) {
	c := f.Constants
	c.Sigma2 = 0
	proved := f.BasisOf("alpha", "L", "gamma_beta") != Estimate
	return c, cmp.Or(Require(proved, cmp.Or(f.Lacks, "proved bounds on alpha > 0, L and gamma_beta, not estimates")), c.Validate())
}

// noisy is Noiseless for a method that samples.
func (f Facts) noisy() (Constants, error) {
	_, err := f.Noiseless()
	return f.Constants, cmp.Or(err, Require(f.BasisOf("sigma2") != Estimate, "a proved bound on sigma2, not an estimate"))
}

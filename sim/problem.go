package sim

import (
	"errors"
	"fmt"
)

// A Loss is the cost ℓ(x, z) of decision x when the outcome is z. It is smooth
// in x.
type Loss interface {
	Value(x, z []float64) float64
	// Gradient sets g to the gradient in x.
	Gradient(g, x, z []float64)
}

// A CurvedLoss knows its second derivative. Solvers estimate that of any other
// loss from differences of gradients.
type CurvedLoss interface {
	Loss
	// Hessian sets h, row by row, to the Hessian in x.
	Hessian(h, x, z []float64)
}

// A Map gives the distribution D(y) of outcomes while decision y is deployed.
type Map interface {
	// Dims returns the lengths of a decision and of an outcome.
	Dims() (decision, outcome int)
	// Sample sets z to a draw from D(y).
	Sample(z, y []float64, random *Stream)
}

// An Atom is an outcome and its probability.
type Atom struct {
	Probability float64
	Outcome     []float64
}

// A FiniteMap can list its outcomes, which makes expectations finite sums.
type FiniteMap interface {
	Map
	// Support returns the atoms of D(y), or nil if there are too many to list.
	Support(y []float64) []Atom
}

// A MomentMap knows its first two moments, which is all that [Quadratic] and
// [NonQuadratic] need for their population risk.
type MomentMap interface {
	Map
	// MeanAt sets mean to the mean of D(y).
	MeanAt(mean, y []float64)
	// CovarianceAt returns the covariance of D(y).
	CovarianceAt(y []float64) [][]float64
}

// A Regularizer is a closed convex function r.
type Regularizer interface {
	// Value returns r(x), which is +Inf outside the domain.
	Value(x []float64) float64
	// Prox replaces x by the minimizer over y of r(y) + |y − x|²/(2η).
	Prox(x []float64, eta float64)
}

// A Problem is a learning task whose data reacts to the deployed decision.
type Problem struct {
	Loss        Loss
	Map         Map
	Regularizer Regularizer // nil means zero

	// Memory, from 0 to below 1, makes the population slow: the data responds to
	// p ← Memory·p + (1 − Memory)·y at each deployment of y, from p = the start.
	Memory float64

	// Risk, if set, is the expectation of Loss under Map. It is needed only
	// where [Problem.Population] cannot derive it, and like the other parts is
	// called from several goroutines at once.
	Risk Risk
}

// ChasingTheMean returns the example of Drusvyatskiy and Xiao with loss
// |x − z|² and z ~ N(ρ·(x₂, x₁), I). The origin is an equilibrium, and it
// attracts for |ρ| < 1.
func ChasingTheMean(rho float64) Problem {
	return Problem{
		Loss: Quadratic{Hessian: [][]float64{{2, 0}, {0, 2}}},
		Map: Location{
			Mean:     []float64{0, 0},
			Feedback: [][]float64{{0, rho}, {rho, 0}},
			Scale:    [][]float64{{1, 0}, {0, 1}},
		},
	}
}

// Dim returns the length of a decision, or 0 if the problem has no map.
func (p Problem) Dim() int {
	if !p.hasMap() {
		return 0
	}
	decision, _ := p.Map.Dims()
	return decision
}

// hasMap is also false for the nil that a failed [NewStrategic] returns.
func (p Problem) hasMap() bool { return p.Map != nil && p.Map != (*Strategic)(nil) }

// Prox applies the regularizer's proximal map to x, if there is a regularizer.
func (p Problem) Prox(x []float64, eta float64) {
	if p.Regularizer != nil {
		p.Regularizer.Prox(x, eta)
	}
}

// Penalty returns the regularizer if it is a [Penalty] or absent.
func (p Problem) Penalty() (Penalty, bool) {
	switch r := p.Regularizer.(type) {
	case nil:
		return Penalty{}, true
	case Penalty:
		return r, true
	}
	return Penalty{}, false
}

// regularized reports whether the regularizer may be other than zero.
func (p Problem) regularized() bool {
	r, isPenalty := p.Penalty()
	return !isPenalty || !r.Linear() || r.Ridge != 0
}

func (p Problem) regularizer() Regularizer {
	if p.Regularizer == nil {
		return Penalty{}
	}
	return p.Regularizer
}

// A validator is a built-in part that can check itself against the problem's
// dimensions.
type validator interface {
	validate(decision, outcome int) error
}

// Validate reports a missing part, or a built-in one with a wrong shape or a
// number out of range.
func (p Problem) Validate() error {
	if p.Loss == nil || !p.hasMap() {
		return errors.New("a problem needs a loss and a distribution map")
	}
	decision, outcome := p.Map.Dims()
	if decision < 1 || outcome < 1 {
		return fmt.Errorf("the distribution map has decisions of length %d and outcomes of length %d, want at least 1",
			decision, outcome)
	}
	if !(0 <= p.Memory && p.Memory < 1) {
		return fmt.Errorf("the population's memory is %g, want at least 0 and below 1", p.Memory)
	}
	for _, part := range []any{p.Map, p.Loss, p.Regularizer} {
		if builtIn, ok := part.(validator); ok {
			if err := builtIn.validate(decision, outcome); err != nil {
				return err
			}
		}
	}
	return nil
}

// validateAt also checks a decision that the caller supplied.
func (p Problem) validateAt(name string, x []float64) error {
	if err := p.Validate(); err != nil {
		return err
	}
	return checkVector(name, x, p.Dim())
}

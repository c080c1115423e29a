package sim

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// A Risk is the expected loss f_y(x) of decision x while y is deployed, without
// the regularizer. It may also have the Hessian method of a [CurvedLoss].
type Risk interface {
	Value(x, y []float64) float64
	// Gradient sets g to the gradient in x.
	Gradient(g, x, y []float64)
}

// Population returns the risk of the problem under the whole distribution.
// That is p.Risk if set, a closed form for a [Quadratic] or [NonQuadratic] loss
// on a [MomentMap], and otherwise a sum over the support of a [FiniteMap].
//
// The result holds scratch memory: get one for each goroutine.
func (p Problem) Population() (Risk, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return p.population()
}

// population is Population for a problem that is known to be valid.
func (p Problem) population() (Risk, error) {
	if p.Risk != nil {
		return p.Risk, nil
	}
	decision, outcome := p.Map.Dims()
	switch m := p.Map.(type) {
	case Echo:
		return p.Loss, nil
	case *Strategic:
		if loss, ok := p.Loss.(Logistic); ok {
			return newStrategicRisk(loss, m), nil
		}
	case MomentMap:
		if loss, ok := asAffineLoss(p.Loss); ok {
			return &meanRisk{loss, m, make([]float64, outcome)}, nil
		}
	}
	if m, ok := p.Map.(FiniteMap); ok {
		if y := make([]float64, decision); m.Support(y) != nil {
			return &finiteRisk{loss: p.Loss, support: m.Support}, nil
		}
	}
	return nil, theory.Require(false, "a population risk: a closed form, a finite support, or Problem.Risk")
}

// An affineLoss has a gradient that is affine in z, so its risk is its value at
// the mean outcome plus a cost of noise that does not depend on x.
type affineLoss interface {
	Loss
	noiseCost(covariance [][]float64) float64
}

// asAffineLoss names the types, because one that embeds them may not be affine.
func asAffineLoss(l Loss) (affineLoss, bool) {
	switch l := l.(type) {
	case Quadratic:
		return l, true
	case NonQuadratic:
		return l, true
	case Scattered:
		return l, true
	}
	return nil, false
}

type meanRisk struct {
	loss    affineLoss
	moments MomentMap
	mean    []float64
}

func (r *meanRisk) meanAt(y []float64) []float64 {
	r.moments.MeanAt(r.mean, y)
	return r.mean
}

func (r *meanRisk) Value(x, y []float64) float64 {
	return r.loss.Value(x, r.meanAt(y)) + r.loss.noiseCost(r.moments.CovarianceAt(y))
}

func (r *meanRisk) Gradient(g, x, y []float64) { r.loss.Gradient(g, x, r.meanAt(y)) }

// Hessian ignores the outcome, on which that of an affine loss does not depend.
func (r *meanRisk) Hessian(h, x, _ []float64) { Hessian(h, r.loss, x, r.mean) }

func (r *meanRisk) bregman(x, base, _ []float64) float64 {
	return bregman(r.loss, x, base, r.mean)
}

type finiteRisk struct {
	loss    Loss
	support func(y []float64) []Atom

	deployed []float64 // the y that atoms belongs to
	atoms    []Atom
	term     []float64
}

func (r *finiteRisk) atomsAt(y []float64) []Atom {
	if r.atoms == nil || !slices.Equal(y, r.deployed) {
		r.deployed = append(r.deployed[:0], y...)
		// An impossible outcome may have an undefined loss.
		r.atoms = slices.DeleteFunc(slices.Clone(r.support(y)), func(a Atom) bool { return a.Probability == 0 })
	}
	return r.atoms
}

func (r *finiteRisk) expect(y []float64, f func(z []float64) float64) float64 {
	sum := 0.0
	for _, atom := range r.atomsAt(y) {
		sum += float64(atom.Probability * f(atom.Outcome))
	}
	return sum
}

func (r *finiteRisk) expectInto(sum, y []float64, f func(term, z []float64)) {
	r.term = slices.Grow(r.term[:0], len(sum))[:len(sum)]
	clear(sum)
	for _, atom := range r.atomsAt(y) {
		f(r.term, atom.Outcome)
		vec.AddScaled(sum, sum, atom.Probability, r.term)
	}
}

func (r *finiteRisk) Value(x, y []float64) float64 {
	return r.expect(y, func(z []float64) float64 { return r.loss.Value(x, z) })
}

func (r *finiteRisk) Gradient(g, x, y []float64) {
	r.expectInto(g, y, func(term, z []float64) { r.loss.Gradient(term, x, z) })
}

func (r *finiteRisk) Hessian(h, x, y []float64) {
	r.expectInto(h, y, func(term, z []float64) { Hessian(term, r.loss, x, z) })
}

func (r *finiteRisk) bregman(x, base, y []float64) float64 {
	return r.expect(y, func(z []float64) float64 { return bregman(r.loss, x, base, z) })
}

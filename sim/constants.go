package sim

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/spectrum"
	"github.com/loopcheck/loopcheck/internal/transport"
	"github.com/loopcheck/loopcheck/theory"
)

// Constants returns the constants that package theory needs, for the problems
// where they have a closed form:
//
//   - [Quadratic] or [NonQuadratic] on [Location]: exact.
//   - The same losses on [Reweighted] with a [Ramp]: α and L are exact, γβ and
//     σ² are upper bounds.
//   - [Logistic] on [Strategic]: bounds that hold on the domain of a [Penalty]
//     with a box or ball. See [Strategic.Constants].
//
// For any other problem the error matches [theory.ErrHypothesis]. The constants
// are not checked: α may be zero or negative, which theory then refuses.
func (p Problem) Constants() (theory.Constants, error) {
	if err := p.Validate(); err != nil {
		return theory.Constants{}, err
	}
	r, _ := p.Penalty()
	c, ok := p.constants(r)
	c.Lambda = r.Ridge
	if !ok {
		return c, theory.Require(false, "a loss and distribution map whose constants have a closed form")
	}
	return c, theory.Require(!math.IsInf(c.L, 1), "a box or ball, without which a strategic problem has no finite L, beta or sigma2")
}

func (p Problem) constants(r Penalty) (c theory.Constants, ok bool) {
	var coupling dense.Matrix // the gradient is a function of x, less coupling·z
	switch loss := p.Loss.(type) {
	case Quadratic:
		coupling = dense.FromRows(loss.coupling())
		c.Alpha, c.L = spectrum.Extremes(dense.FromRows(loss.Hessian))
	case NonQuadratic:
		coupling = dense.Scalar(p.Dim(), 1)
		c.Alpha, c.L = loss.Alpha, loss.L
		if stretch := spectrum.Norm(dense.FromRows(loss.Rotation)); stretch > 1+1e-12 {
			c.L = loss.Alpha + float64((loss.L-loss.Alpha)*stretch*stretch)
		}
	case Logistic:
		if m, ok := p.Map.(*Strategic); ok {
			return m.Constants(loss, r.Reach(p.Dim())), true
		}
		return c, false
	default:
		return c, false
	}

	// Outcomes are measured in the metric |coupling·(z − z′)|, where β = 1.
	switch m := p.Map.(type) {
	case Location:
		c.GammaBeta = spectrum.Norm(coupling.Times(dense.FromRows(m.Feedback)))
		c.Sigma2 = dense.Dot(coupling.Times(dense.FromRows(m.CovarianceAt(nil))).Data, coupling.Data)
		return c, true
	case Reweighted:
		ramp, ok := m.Share.(Ramp)
		atoms := dense.FromRows(m.Atoms).Times(coupling.Transposed()).ToRows()
		c.GammaBeta = norm(ramp.Slope) * transport.W1(atoms, m.From, m.To)
		for i, a := range atoms {
			for _, b := range atoms[:i] {
				c.Sigma2 = max(c.Sigma2, distance2(a, b)/2)
			}
		}
		return c, ok
	}
	return c, false
}

// Constants returns constants that hold while decisions, deployed ones included,
// have length at most radius. With s the largest shift and B = max|a| + s·radius
// a bound on the length of a moved row,
//
//	L = α + B²/4,  γβ = s(1 + radius·B/4),  σ² = B².
//
// If rows move by their score, γβ has the further factor 1 + radius·max|a|/4.
// α is the loss's ridge, or zero if the intercept is free. [ASG] samples outside
// its constraint, at up to three times the radius.
func (m *Strategic) Constants(loss Logistic, radius float64) theory.Constants {
	longest, shift := 0.0, max(slices.Max(m.shift), -slices.Min(m.shift))
	for i := range m.records.Rows {
		longest = max(longest, norm(m.records.Row(i)[:len(m.shift)]))
	}
	c := theory.Constants{Alpha: loss.Ridge}
	if shift > 0 {
		gamma := shift
		if m.side != 0 {
			gamma *= 1 + float64(product(radius, longest)/4)
		}
		longest += float64(shift * radius)
		c.GammaBeta = gamma * (1 + float64(product(radius, longest)/4))
	}
	c.L, c.Sigma2 = loss.Ridge+float64(square(longest)/4), square(longest)
	if loss.FreeIntercept {
		c.Alpha = 0
	}
	return c
}

// Reach returns a bound on the length of a decision in r's domain, which is +Inf
// if that is unbounded.
func (r Penalty) Reach(dim int) float64 {
	corner2 := 0.0
	for i := range dim {
		lower, upper := r.bounds(i)
		corner2 += max(square(lower), square(upper))
	}
	if r.Radius > 0 {
		return min(math.Sqrt(corner2), norm(r.Center)+r.Radius)
	}
	return math.Sqrt(corner2)
}

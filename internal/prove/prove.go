// Package prove finds the worst case of a linear method over a whole class of
// problems. An upper bound comes with a proof that package certificate has
// checked, and a lower bound with a problem that the simulator has run.
package prove

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/number"
)

// A Question asks for the worst value after some steps or, if Steps is 0, for
// the rate of dist2 over all steps.
type Question struct {
	certificate.Setting
	Steps int                  `json:"steps,omitempty"`
	Of    certificate.Quantity `json:"of"`
	From  certificate.Quantity `json:"from"`
	Start *big.Rat             `json:"start"` // the most that From may be at step 0
	// Rounded names the values that stand in for irrational ones.
	Rounded []string `json:"rounded,omitempty"`

	builtIn string // the name under which the catalog knows the method, if it does
	quick   bool   // do without the grid
}

// An Answer brackets the worst case.
type Answer struct {
	Upper number.Float `json:"upper"` // certified
	Lower number.Float `json:"lower"` // attained by the witness
	Tight bool         `json:"tight"`
	// With noise, the expected dist2 tends to at most Floor, at the rate FloorRate.
	Floor     number.Float `json:"floor"`
	FloorRate number.Float `json:"floor_rate"`
	// Catalog is the best that the catalog's guarantees say of the same question.
	Catalog   number.Float `json:"catalog"`
	CatalogID string       `json:"catalog_id,omitempty"`
	// Exact is false if the coefficients were rounded to rationals along the way.
	Exact bool `json:"exact"`

	Certificate *certificate.Certificate `json:"-"` // nil without an upper bound
	Witness     *Witness                 `json:"-"`
}

// tightness is how near the two bounds are where they count as one.
const tightness = 1e-5

// rateWitnessSteps is how long the witness of a rate is run, for the report.
const rateWitnessSteps = 60

func unanswered() *Answer {
	none := number.Undefined()
	return &Answer{Upper: none, Lower: none, Floor: none, FloorRate: none, Catalog: none}
}

// Ask answers a question.
func Ask(ctx context.Context, q Question) (*Answer, error) {
	m, err := q.Compile()
	if err != nil {
		return nil, err
	}
	a := unanswered()
	a.CatalogID, a.Catalog = q.catalogBound(m)
	scale := 1.0 // of the tolerances
	if q.Steps > 0 {
		err, scale = q.worstValue(ctx, m, a), 0
	} else {
		err = q.worstRate(ctx, m, a)
	}
	if err != nil {
		return nil, err
	}
	if a.Exact = m.Exact() && len(q.Rounded) == 0; a.Certificate == nil {
		return a, nil
	}
	upper, lower := float(a.Certificate.Upper), float64(a.Lower)
	if lower > upper+1e-6*max(upper, scale)+1e-25*float(q.Start) {
		return nil, fmt.Errorf("a fault in loopcheck: a witness attains %g, above the certified %g", lower, upper)
	}
	a.Upper, a.Lower = number.Float(upper), number.Float(min(lower, upper))
	a.Tight = upper-lower <= tightness*max(upper, scale*min(1, 100*math.Abs(1-upper)))
	return a, nil
}

// variance returns σ², or nil if the method meets no noise.
func (q Question) variance(m *certificate.Model) *big.Rat {
	if v := q.Values["sigma2"]; v != nil && v.Sign() > 0 && m.Form.Draws() > 0 {
		return v
	}
	return nil
}

func (q Question) horizon(m *certificate.Model) certificate.Horizon {
	h := certificate.Horizon{
		Of: []certificate.Measure{{Weight: one, Quantity: q.Of, Step: q.Steps}}, Given: []certificate.Limit{atMost(q.From, q.Start)}, Level: firstLevel(m),
	}
	if v := q.variance(m); v != nil {
		h.Given = append(h.Given, atMost(certificate.Variance, v))
	}
	return h
}

func (q Question) worstValue(ctx context.Context, m *certificate.Model, a *Answer) error {
	b, err := upperBound(ctx, m, q.horizon(m))
	if err != nil {
		return err
	}
	attains := func() bool { return b.upper != nil && a.Witness.Value() >= float(b.upper)*(1-1e-6) }
	if a.Witness, err = q.worstQuadratic(ctx, m); err == nil && !attains() {
		a.Witness, err = q.worstInterpolant(ctx, m, b, a.Witness)
	}
	if err == nil && !attains() && !q.quick {
		b, err = b.refined(ctx, m)
	}
	if err != nil {
		return err
	}
	if a.Witness != nil {
		a.Lower = number.Float(a.Witness.Value())
	}
	if b.upper != nil {
		a.Certificate = &certificate.Certificate{Setting: q.Setting, Upper: roundedUp(b.upper), Horizons: []certificate.HorizonProof{b.proof()}}
	}
	return nil
}

func (q Question) worstRate(ctx context.Context, m *certificate.Model, a *Answer) error {
	// The refusals come first, since a quadratic would run a method that they cover.
	if _, err := m.Conditions(certificate.Descent{Of: certificate.Dist2, Level: certificate.Star, Noise: q.variance(m)}); err != nil {
		if !m.Stationary {
			err = fmt.Errorf("%w; give --steps for the worst case after so many steps", err)
		}
		return err
	}
	p, err := newPlane(m, 1)
	if err != nil {
		return err
	}
	worst, attained := p.worst(p.rate)
	in := classInstance(m)
	in.Distance, in.Sigma2, a.Lower = 1, float(q.variance(m)), number.Float(attained)
	q.Steps, q.From, q.Start = rateWitnessSteps, certificate.Dist2, one
	if a.Witness, err = q.attained(ctx, m, worst.instance(in)); err != nil {
		return err
	}
	proof, err := bestRate(ctx, m, attained)
	if proof == nil {
		return err
	}
	a.Certificate = &certificate.Certificate{Setting: q.Setting, Upper: proof.Rate, Rate: proof}
	if q.variance(m) == nil || proof.Rate.Cmp(one) >= 0 {
		return nil
	}
	settling, err := leastFloor(ctx, m, proof.Descent)
	if settling == nil {
		return err
	}
	floor, err := settling.Floor()
	if err != nil {
		return err
	}
	a.Certificate.Settling, a.Certificate.Floor = settling, roundedUp(floor)
	a.Floor = number.Float(float(roundedUp(floor.Mul(floor, q.variance(m)))))
	a.FloorRate = number.Float(float(settling.Rate))
	return nil
}

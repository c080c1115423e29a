package prove

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/theory"
)

// catalogBound returns the least bound that a guarantee on the last iterate gives
// for the question, and that guarantee's id. It is undefined if none applies.
func (q Question) catalogBound(m *certificate.Model) (id string, least number.Float) {
	least = number.Undefined()
	if q.builtIn == "" || !m.Stationary {
		return "", least
	}
	pass, err := m.Pass(1)
	if err != nil {
		return "", least
	}
	c := theory.Constants{Alpha: float(m.Alpha), L: float(m.L), GammaBeta: float(m.GammaBeta), Lambda: float(m.Ridge)}
	// How much of one quantity the class allows for each unit of another.
	exchange := func(from, to certificate.Quantity) float64 {
		switch {
		case from == to:
			return 1
		case to == certificate.Dist2:
			return 2 / (c.Alpha + c.Lambda)
		case q.Regularized && q.Steps > 0:
			return math.Inf(1)
		}
		return (c.L + c.Lambda) / 2
	}
	if q.Steps > 0 {
		c.Sigma2 = float(q.variance(m))
	}
	setting := theory.Setting{Facts: theory.ExactFacts(c), Method: q.builtIn, Step: float(pass.Eta), Batch: int(float(pass.Batch))}
	setting.Everywhere = true
	setting.Start.Distance2, setting.Start.Gap = exchange(q.From, certificate.Dist2)*float(q.Start), exchange(q.From, certificate.Gap)*float(q.Start)
	for _, g := range setting.Guarantees() {
		if !g.HasCurve() || g.Reports(false) != nil {
			continue
		}
		curve, err := g.Curve(setting)
		if err != nil {
			continue
		}
		of := certificate.Dist2
		if g.Of == theory.Gap {
			of = certificate.Gap
		}
		bound := number.Float(exchange(of, q.Of) * curve(max(q.Steps, 1)))
		if q.Steps == 0 && bound > 0 { // without noise, each curve is geometric
			bound = number.Float(curve(2) / curve(1))
		}
		if bound.Defined() && !(least <= bound) {
			id, least = g.ID, bound
		}
	}
	return id, least
}

// Certify returns a certified bound on a quantity after some steps, given limits
// on the start and the variance.
func Certify(ctx context.Context, s certificate.Setting, of certificate.Quantity, steps int, limits map[certificate.Quantity]float64) (float64, error) {
	m, err := s.Compile()
	if err != nil {
		return 0, err
	}
	h := certificate.Horizon{Of: []certificate.Measure{{Weight: one, Quantity: of, Step: steps}}, Level: firstLevel(m)}
	for _, q := range slices.Sorted(maps.Keys(limits)) {
		if q != certificate.Variance || limits[q] > 0 {
			h.Given = append(h.Given, atMost(q, decimal(limits[q], -1)))
		}
	}
	b, err := upperBound(ctx, m, h)
	if err == nil && b.upper == nil {
		err = errors.New("no bound was certified")
	}
	return float(b.upper), err
}

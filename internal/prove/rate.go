package prove

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/certificate"
)

// rateDigits is how many digits a certified rate has.
const rateDigits = 12

// resolution returns how finely a rate near q is sought. What matters of a slow
// rate is its distance from 1.
func resolution(q float64) float64 { return max(min(2e-7*max(q, 1), 1e-4*math.Abs(1-q)), 1e-11) }

// histories returns those worth trying for a method, the cheapest first.
func histories(m *certificate.Model) []int {
	if len(m.Form.Registers) == 1 {
		return []int{0, 1}
	}
	return []int{1}
}

// bestRate returns the proof of the least rate that it finds for dist2, or nil.
// No rate is below the given one, which a problem attains.
func bestRate(ctx context.Context, m *certificate.Model, attained float64) (best *certificate.DescentProof, err error) {
	for _, history := range histories(m) {
		proof, err := leastRate(ctx, m, certificate.Descent{Of: certificate.Dist2, History: history, Level: firstLevel(m)}, attained)
		if errors.Is(err, certificate.ErrTooLarge) && history > 0 && best != nil {
			break
		} else if err != nil {
			return nil, err
		}
		if proof != nil && (best == nil || float(proof.Rate) < float(best.Rate)-2*resolution(float(best.Rate))) {
			best = proof
		}
		if best != nil && float(best.Rate) <= attained+2*resolution(attained) {
			break
		}
	}
	return best, nil
}

// leastRate bisects for the least rate at which a function of d's shape exists.
func leastRate(ctx context.Context, m *certificate.Model, d certificate.Descent, low float64) (*certificate.DescentProof, error) {
	l, err := quietSearch(m, d)
	if err != nil {
		return nil, err
	}
	type candidate struct {
		rate        *big.Rat
		multipliers []float64
	}
	var candidates []candidate
	high := math.Inf(1)
	try := func(q float64) error {
		rate := decimal(q, rateDigits)
		multipliers, err := l.withMargin(ctx, rate)
		if multipliers == nil {
			low = q
		} else {
			high, candidates = q, append(candidates, candidate{rate, multipliers})
		}
		return err
	}
	// The attained rate is often the answer, and otherwise near it.
	for step := resolution(low); err == nil && math.IsInf(high, 1) && step < 1e3*max(low, 1) && low < 1e12; step *= 30 {
		err = try(low + step)
	}
	for err == nil && !math.IsInf(high, 1) && high-low > 1.5*resolution(high) {
		err = try((low + high) / 2)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(candidates) {
		if proof := l.weighed(c.rate, c.multipliers); proof != nil {
			return proof, nil
		}
	}
	return nil, nil
}

func quietSearch(m *certificate.Model, d certificate.Descent) (*lyapunov, error) {
	return newLyapunov(m, d, sizes{points: []float64{1}})
}

// noisySearch returns the search for a function that bounds runs with noise.
func noisySearch(m *certificate.Model, d certificate.Descent) (*lyapunov, error) {
	p, err := newPlane(m, 1)
	if err != nil {
		return nil, err
	}
	// The unit of noise is the one that moves a point by about 1 in a pass.
	moved := p.lengths(1, 0, 1)[1]
	if d.Noise == nil {
		d.Noise = decimal(moved*moved, 3)
	}
	return newLyapunov(m, d, sizes{points: []float64{1}, variance: 1 / (moved * moved)})
}

// leastFloor returns the proof of the lowest floor that it finds, or nil. A
// slower rate than the best often has a lower floor.
func leastFloor(ctx context.Context, m *certificate.Model, rate certificate.Descent) (best *certificate.DescentProof, err error) {
	l, err := noisySearch(m, certificate.Descent{Of: rate.Of, History: rate.History, Level: rate.Level})
	if err != nil {
		return nil, err
	}
	lowest, fastest := math.Inf(1), float(rate.Rate)
	for _, share := range []float64{1e-6, 1e-4, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8} {
		proof, err := l.heaviest(ctx, decimal(fastest+share*(1-fastest), rateDigits))
		if err != nil {
			return nil, err
		} else if proof == nil {
			continue
		}
		floor, _ := proof.Floor() // which is nil if the rate was rounded up to 1
		if floor == nil || float(floor) > lowest {
			break
		}
		best, lowest = proof, float(floor)
	}
	return best, nil
}

// contracts returns the proof that a quantity falls at the given rate without
// noise, or nil if it finds none.
func contracts(ctx context.Context, m *certificate.Model, of certificate.Quantity, rate *big.Rat) (*certificate.DescentProof, error) {
	for _, history := range histories(m) {
		l, err := quietSearch(m, certificate.Descent{Of: of, History: history, Level: firstLevel(m)})
		if err != nil {
			return nil, err
		}
		multipliers, err := l.withMargin(ctx, rate)
		if err != nil {
			return nil, err
		} else if multipliers == nil {
			continue
		}
		if proof := l.weighed(rate, multipliers); proof != nil {
			return proof, nil
		}
	}
	return nil, nil
}

// worstQuadraticRate returns the slowest rate of dist2 over quadratics in the plane
// whose feedback is a rotation, or NaN with an error.
func worstQuadraticRate(m *certificate.Model) (float64, error) {
	p, err := newPlane(m, 1)
	if err != nil {
		return math.NaN(), err
	}
	_, rate := p.worst(p.rate)
	return rate, nil
}

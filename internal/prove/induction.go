package prove

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
)

// namesIn returns the names that a comparison may depend on.
func (a *attempt) namesIn(c Comparison) []string {
	names := slices.Concat(c.Left.Variables(), c.Right.Variables())
	for _, s := range a.Sums { // each is one name to the comparison
		names = slices.Concat(names, s.First.Variables(), s.Last.Variables(), s.Term.Variables())
	}
	return names
}

// isOneStep reports whether a comparison speaks only of a step and the one before.
func (a *attempt) isOneStep(c Comparison) bool {
	names := a.namesIn(c)
	return slices.ContainsFunc(names, isPrevious) &&
		!slices.ContainsFunc(names, func(name string) bool { return name == step || strings.HasSuffix(name, "_0") })
}

// errHiddenState is why the first step of such a method does not stand for the others.
var errHiddenState = errors.New("a bound on one step holds at every step only if the output is the method's whole state; " +
	"bound the error by that of the start, or select some steps")

// proveAllSteps proves a comparison at every step, by induction.
func (a *attempt) proveAllSteps(ctx context.Context, c Comparison) error {
	if !a.model.Stationary {
		return errors.New("the method changes with t, so only chosen steps can be proved; assume, say, t <= 20")
	}
	if !a.isOneStep(c) {
		return a.proveEnvelope(ctx, c)
	}
	if len(a.model.Form.Registers) > 1 {
		return errHiddenState
	}
	excess, err := a.excess(a.known, c)
	if err != nil {
		return err
	}
	sum, err := measuresOf(excess, 1)
	if err != nil {
		return err
	}
	// What is assumed of the start does not hold of later iterates.
	onNoise := slices.DeleteFunc(slices.Clone(a.limits), func(l certificate.Limit) bool {
		return slices.ContainsFunc(l.Sum, func(m certificate.Measure) bool {
			return m.Quantity != certificate.Variance && m.Quantity != certificate.Unit
		})
	})
	return a.proveSum(ctx, "for one step", sum, onNoise)
}

// An envelope says that a quantity at step t is at most
//
//	rate^t·(the sum of start) + (floor + rate^t·transient)·σ².
type envelope struct {
	of                     certificate.Quantity
	start                  []certificate.Measure
	rate, floor, transient *big.Rat
}

var errNoEnvelope = errors.New("for every step, the bound must be on one quantity, and be a sum of terms c*q^t*dist2_0, c*q^t*gap_0, c*sigma2 and c*q^t*sigma2; " +
	"or assume a last step")

// envelopeOf returns an envelope that implies a comparison.
func (a *attempt) envelopeOf(c Comparison) (e envelope, err error) {
	b := a.unfixed()
	if !a.noisy && a.known.value("sigma2") != nil {
		b["sigma2"] = a.known["sigma2"]
	}
	excess, err := a.excess(b, c)
	if errors.Is(err, errNotLinear) {
		return e, errNoEnvelope
	} else if err != nil {
		return e, err
	}
	i := slices.IndexFunc(excess, func(m monomial) bool { return slices.ContainsFunc(polynomial{m}.names(), isCurrent) })
	if i < 0 || len(excess[i].powers) != 1 || excess[i].coefficient.low.Sign() <= 0 {
		return e, errNoEnvelope
	}
	name := polynomial{excess[i]}.names()[0]
	divisor, err := polynomial{excess[i]}.times(symbol(name, -1)).power(-1)
	if err != nil || excess[i].powers[name] != 1 {
		return e, errNoEnvelope
	}
	bound := polynomial{}.minus(slices.Delete(excess, i, i+1)).times(divisor)
	for _, known := range []string{"sigma2", "dist2_0", "gap_0"} {
		// A constant is a multiple of what the assumptions fix: of the noise if it stays, else of the start.
		if v := a.known.value(known); v != nil && v.Sign() > 0 && (a.noisy || known != "sigma2") {
			for k, m := range bound {
				if len(m.powers) == 0 && (known != "sigma2" || m.base.isOne() || m.coefficient.low.Sign() < 0) {
					bound[k] = polynomial{m}.times(symbol(known, 1)).scaled(new(big.Rat).Inv(v))[0]
				}
			}
		}
	}
	return a.below(certificate.Quantity(name), bound)
}

// below returns an envelope that lies below a bound at every step.
func (a *attempt) below(of certificate.Quantity, bound polynomial) (envelope, error) {
	e := envelope{of: of, floor: new(big.Rat), transient: new(big.Rat)}
	measure := func(m monomial) (certificate.Measure, bool) {
		for name := range maps.Keys(m.powers) {
			measure, ok := quantityOf(name, 2)
			return measure, ok && measure.Step == 0 && len(m.powers) == 1 && m.powers[name] == 1
		}
		return certificate.Measure{}, false
	}
	for _, m := range bound {
		if q, ok := measure(m); ok && q.Quantity != certificate.Variance && (e.rate == nil || m.base.low.Cmp(e.rate) > 0) {
			e.rate = m.base.low
		}
	}
	if e.rate == nil || e.rate.Sign() < 0 {
		return e, errNoEnvelope
	}
	for _, m := range bound {
		q, ok := measure(m)
		weight, isNoise := m.coefficient.low, ok && q.Quantity == certificate.Variance
		switch positive := weight.Sign() >= 0; {
		case m.base.low.Sign() < 0:
			return e, errNoEnvelope
		case isNoise && (positive && m.base.low.Cmp(one) >= 0 || !positive && m.base.high.Cmp(e.rate) > 0 && m.base.high.Cmp(one) <= 0):
			e.floor.Add(e.floor, weight)
		case isNoise && (positive && m.base.low.Cmp(e.rate) >= 0 || !positive && m.base.high.Cmp(e.rate) <= 0):
			e.transient.Add(e.transient, weight)
		case !positive:
			return e, errNoEnvelope
		case ok && !isNoise && m.base.low.Cmp(e.rate) == 0:
			q.Weight = weight
			e.start = append(e.start, q)
		case !ok && slices.ContainsFunc(polynomial{m}.names(), func(name string) bool { return isCurrent(name) || isPrevious(name) }):
			return e, errNoEnvelope
		} // any other term is not negative, and is left out
	}
	return e, nil
}

// descent returns the conditions from which the envelope follows, from step history on.
func (a *attempt) descent(e envelope, history int) certificate.Descent {
	d := certificate.Descent{Of: e.of, History: history, Level: firstLevel(a.model), Rate: e.rate}
	ahead := one
	for range history {
		ahead = times(ahead, e.rate)
	}
	for _, m := range e.start {
		m.Weight = times(m.Weight, ahead)
		d.Start = append(d.Start, m)
	}
	if a.noisy {
		d.Noise = times(e.floor, new(big.Rat).Sub(one, e.rate))
	}
	if weight := new(big.Rat).Add(e.floor, times(ahead, e.transient)); weight.Sign() != 0 {
		d.Start = append(d.Start, certificate.Measure{Weight: weight, Quantity: certificate.Variance})
	}
	return d
}

func (a *attempt) proveEnvelope(ctx context.Context, c Comparison) error {
	e, err := a.envelopeOf(c)
	switch {
	case err != nil:
		return err
	case !a.noisy && (e.floor.Sign() < 0 || new(big.Rat).Add(e.floor, e.transient).Sign() < 0 || e.transient.Sign() < 0 && e.rate.Cmp(one) > 0):
		return errNoEnvelope
	case !a.noisy:
		e.floor, e.transient = new(big.Rat), new(big.Rat)
	case a.descent(e, 0).Noise.Sign() <= 0:
		return errNoNoiseTerm
	}
	if len(a.model.Form.Registers) == 1 && a.iterate(ctx, a.descent(e, 0)) {
		return nil
	}
	a.factor = unanswered().Upper
	best, err := a.bestDescent(ctx, e)
	switch {
	case err != nil:
		return err
	case best == nil || float(best.Weight) < 1e-6:
		return a.noDescent(ctx, e)
	case best.Weight.Cmp(one) < 0:
		return a.fallsShort("for every step", new(big.Rat).Inv(best.Weight))
	}
	a.certificate.Envelopes = append(a.certificate.Envelopes, *best)
	a.record(new(big.Rat).Inv(best.Weight))
	if best.History > 0 && a.selects(0) {
		return a.proveSteps(ctx, c, []int{0})
	}
	return nil
}

// bestDescent returns a proof of the envelope or, failing that, of its least multiple that it finds.
func (a *attempt) bestDescent(ctx context.Context, e envelope) (best *certificate.DescentProof, err error) {
	for _, e.rate = range a.ratesFor(e) {
		for _, history := range histories(a.model) {
			proof, err := a.descend(ctx, a.descent(e, history))
			if err != nil || proof != nil && proof.Weight.Cmp(one) >= 0 {
				return proof, err
			}
			if proof != nil && (best == nil || proof.Weight.Cmp(best.Weight) > 0) {
				best = proof
			}
		}
	}
	return best, nil
}

// ratesFor returns the envelope's rate, and faster ones that give an envelope below it.
// A step may add only (1 − rate)·floor, so a loose rate leaves the noise too little room.
func (a *attempt) ratesFor(e envelope) []*big.Rat {
	rates := []*big.Rat{e.rate}
	fastest, err := worstQuadraticRate(a.model)
	if !a.noisy || e.transient.Sign() < 0 || err != nil {
		return rates
	}
	for _, share := range []float64{0.5, 0.2, 0.05} {
		if rate := decimal(fastest+share*(float(e.rate)-fastest), rateDigits); rate != nil && rate.Cmp(e.rate) < 0 {
			rates = append(rates, rate)
		}
	}
	return rates
}

// iterate proves a descent whose function is the quantity itself, as a bound on
// the start and one on a step. That can succeed where the rate is attained.
func (a *attempt) iterate(ctx context.Context, d certificate.Descent) bool {
	name := func(m certificate.Measure) polynomial {
		if m.Quantity == certificate.Variance {
			return symbol("sigma2", 1)
		}
		return symbol(string(m.Quantity)+"_0", 1)
	}
	now := symbol(string(d.Of), 1)
	atStart, oneStep := now, now.minus(name(certificate.Measure{Quantity: d.Of}).scaled(d.Rate))
	for _, m := range d.Start {
		atStart = atStart.minus(name(m).scaled(m.Weight))
	}
	if d.Noise != nil {
		oneStep = oneStep.minus(symbol("sigma2", 1).scaled(d.Noise))
	}
	before := a.certificate
	for t, excess := range []polynomial{atStart, oneStep} {
		if sum, err := measuresOf(excess, t); err != nil || a.proveSum(ctx, "", sum, nil) != nil {
			a.certificate = before
			return false
		}
	}
	return true
}

func (a *attempt) descend(ctx context.Context, d certificate.Descent) (*certificate.DescentProof, error) {
	search := noisySearch
	if d.Noise == nil {
		search = quietSearch
	}
	l, err := search(a.model, d)
	if err != nil {
		return nil, err
	}
	return l.heaviest(ctx, d.Rate)
}

// noDescent says why an envelope has no Lyapunov function.
func (a *attempt) noDescent(ctx context.Context, e envelope) error {
	err := fmt.Errorf("no Lyapunov function was found for the rate %.10g", float(e.rate))
	attained, _ := worstQuadraticRate(a.model)
	if proof, _ := bestRate(ctx, a.model, attained); proof != nil {
		return fmt.Errorf("%w; the best that is certified for dist2 is %.10g", err, float(proof.Rate))
	}
	return err
}

package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/progress"
)

// quantityOf returns what a claim's name measures when the claim is read at step t.
func quantityOf(name string, t int) (certificate.Measure, bool) {
	if name == "sigma2" {
		return certificate.Measure{Quantity: certificate.Variance}, true
	}
	base, suffix, _ := strings.Cut(name, "_")
	at, ok := map[string]int{"": t, "prev": t - 1, "0": 0}[suffix]
	q := certificate.Quantity(base)
	return certificate.Measure{Quantity: q, Step: at}, ok && !strings.HasSuffix(name, "_") && (q == certificate.Dist2 || q == certificate.Gap || q == certificate.Grad2)
}

// isCurrent reports whether a name is a quantity at the step itself.
func isCurrent(name string) bool {
	m, ok := quantityOf(name, 2)
	return ok && m.Step == 2
}

func isPrevious(name string) bool {
	m, ok := quantityOf(name, 2)
	return ok && m.Step == 1
}

// measuresOf returns a sum of measures that is at least p at step t. The noise
// comes first, and the constant last.
func measuresOf(p polynomial, t int) (sum []certificate.Measure, err error) {
	for _, term := range p {
		m, ok := certificate.Measure{Quantity: certificate.Unit}, term.base.isOne()
		for name, power := range term.powers {
			var isQuantity bool
			if m, isQuantity = quantityOf(name, t); !isQuantity {
				return nil, fmt.Errorf("the bound has %s, which the assumptions do not fix to a rational", name)
			}
			ok = ok && power == 1 && len(term.powers) == 1
		}
		if !ok {
			return nil, errNotLinear
		}
		if i := slices.IndexFunc(sum, func(other certificate.Measure) bool { return other.Quantity == m.Quantity && other.Step == m.Step }); i >= 0 {
			sum[i].Weight = new(big.Rat).Add(sum[i].Weight, term.coefficient.high)
		} else {
			m.Weight = term.coefficient.high
			sum = append(sum, m)
		}
	}
	rank := map[certificate.Quantity]int{certificate.Variance: -1, certificate.Unit: 1}
	slices.SortStableFunc(sum, func(a, b certificate.Measure) int { return cmp.Compare(rank[a.Quantity], rank[b.Quantity]) })
	return slices.DeleteFunc(sum, func(m certificate.Measure) bool { return m.Weight.Sign() == 0 }), nil
}

var errNotLinear = errors.New("the bound is not a sum of multiples of dist2, gap, grad2 and sigma2, with weights that the assumptions fix")

// lastStep returns a step beyond which a condition is false, or +Inf.
func (b binding) lastStep(condition *formula.Expr) float64 {
	switch op, parts := condition.Op(), condition.Operands(); op {
	case formula.And:
		return min(b.lastStep(parts[0]), b.lastStep(parts[1]))
	case formula.Or:
		return max(b.lastStep(parts[0]), b.lastStep(parts[1]))
	case formula.Less, formula.LessEq, formula.Equal:
		p, err := b.difference(condition)
		slope, rest, affine := p.split(step)
		s, constantSlope := slope.number()
		r, constantRest := rest.number()
		if err == nil && affine && constantSlope && constantRest && (s.low.Sign() > 0 || op == formula.Equal && s.high.Sign() < 0) {
			if last, err := apply(formula.Div, r, s); err == nil {
				return math.Ceil(-float(last.low)) + 1
			}
		}
	}
	return math.Inf(1)
}

// maxListedSteps is the most steps that are tried one by one against the assumptions.
const maxListedSteps = 1000

// selectedSteps lists the steps that the claim may speak of, if they are few.
func (a *attempt) selectedSteps() (steps []int, finite bool, err error) {
	last := math.Inf(1)
	for _, e := range a.Assumptions {
		last = min(last, a.known.lastStep(e))
	}
	first := 0
	if end := a.known.value(length); a.AtEnd && (end == nil || !end.IsInt() || float(end) > maxListedSteps || end.Sign() < 0) {
		return nil, false, errors.New("the assumptions must fix T to a whole number of steps")
	} else if a.AtEnd {
		first, last = int(float(end)), float(end)
	}
	if last > maxListedSteps {
		return nil, false, nil
	}
	for t := first; t <= int(last); t++ {
		if a.selects(t) {
			steps = append(steps, t)
		}
	}
	if len(steps) == 0 {
		return nil, false, errors.New("no step meets the assumptions")
	}
	return steps, true, nil
}

func (a *attempt) at(t int) binding {
	b := maps.Clone(a.known)
	b[step] = constant(point(big.NewRat(int64(t), 1)))
	return b
}

func (a *attempt) selects(t int) bool {
	looksBack := func(c Comparison) bool {
		return slices.ContainsFunc(slices.Concat(c.Left.Variables(), c.Right.Variables()), isPrevious)
	}
	return !slices.ContainsFunc(a.Assumptions, a.at(t).refutes) && (t > 0 || !slices.ContainsFunc(a.Comparisons, looksBack))
}

// excess returns a comparison's left side, less its right side with the slack.
func (a *attempt) excess(b binding, c Comparison) (polynomial, error) {
	left, err := a.expandWithSums(b, c.Left)
	right, errRight := a.expandWithSums(b, c.Right)
	if err = cmp.Or(err, errRight); errors.Is(err, errNotPolynomial) {
		return nil, errNotLinear
	} else if err != nil {
		return nil, fmt.Errorf("the bound %w", err)
	}
	return left.minus(right.scaled(a.allowance)), nil
}

const maxSumTerms = 50_000

func (a *attempt) expandWithSums(b binding, e *formula.Expr) (polynomial, error) {
	for _, s := range a.Sums {
		if !slices.Contains(e.Variables(), s.Name) {
			continue
		}
		var ends [2]int64
		for i, end := range []*formula.Expr{s.First, s.Last} {
			p, err := a.expandWithSums(b, end)
			n, ok := p.number()
			if err != nil || !ok || !n.exact() || !n.low.IsInt() || math.Abs(float(n.low)) > maxSumTerms {
				return nil, errNotPolynomial
			}
			ends[i] = n.low.Num().Int64()
		}
		b = maps.Clone(b)
		var total polynomial
		for k := ends[0]; k <= ends[1]; k++ {
			b[s.Index] = constant(point(big.NewRat(k, 1)))
			term, err := a.expandWithSums(b, s.Term)
			if a.terms++; err != nil || a.terms > maxSumTerms {
				return nil, cmp.Or(err, errors.New("has sums of too many terms"))
			}
			total = total.plus(term)
		}
		b[s.Name] = total
	}
	return b.expand(e)
}

func (a *attempt) proveSteps(ctx context.Context, c Comparison, steps []int) error {
	sums := make([][]certificate.Measure, len(steps))
	for i, t := range slices.Backward(steps) { // so that a proof which is too large is refused at once
		if t > certificate.MaxSteps {
			return fmt.Errorf("%w: it has %d steps, and the limit is %d", certificate.ErrTooLarge, t, certificate.MaxSteps)
		}
		excess, err := a.excess(a.at(t), c)
		if err == nil {
			sums[i], err = measuresOf(excess, t)
		}
		if h, needed := a.horizon(sums[i], a.limits); err == nil && needed && i == len(steps)-1 {
			_, err = a.model.Search(h)
		}
		if err != nil {
			return err
		}
	}
	for i, t := range steps {
		progress.Report(ctx, "proving each step", float64(i)/float64(len(steps)))
		if err := a.proveSum(ctx, fmt.Sprint("at t = ", t), sums[i], a.limits); err != nil {
			return err
		}
	}
	return nil
}

// horizon asks how large the positive part of a sum can be while its negative part
// is at most 1. Since both scale with the problem, the sum is at most 0 wherever
// the answer is at most 1. There is no need to ask if it has no positive part.
func (a *attempt) horizon(sum []certificate.Measure, limits []certificate.Limit) (h certificate.Horizon, needed bool) {
	h = certificate.Horizon{Level: firstLevel(a.model), Given: []certificate.Limit{{AtMost: one}}}
	budget := &h.Given[0]
	for _, m := range sum {
		if m.Weight.Sign() > 0 {
			h.Of = append(h.Of, m)
		} else if m.Weight = new(big.Rat).Neg(m.Weight); a.noisy || m.Quantity != certificate.Variance {
			budget.Sum = append(budget.Sum, m)
		}
	}
	isUnit := func(m certificate.Measure) bool { return m.Quantity == certificate.Unit }
	hasUnit := slices.ContainsFunc(budget.Sum, isUnit)
	for _, limit := range limits {
		if hasUnit || !slices.ContainsFunc(limit.Sum, isUnit) {
			h.Given = append(h.Given, limit)
		}
	}
	return h, len(h.Of) > 0
}

// proveSum proves that a sum is at most 0 within some limits.
func (a *attempt) proveSum(ctx context.Context, where string, sum []certificate.Measure, limits []certificate.Limit) error {
	h, needed := a.horizon(sum, limits)
	if !needed {
		return nil
	}
	if a.noisy && h.Steps() > 0 && !h.Noisy() {
		return errNoNoiseTerm
	}
	b, err := upperBound(ctx, a.model, h)
	exceeds := func() bool { return err == nil && (b.upper == nil || b.upper.Cmp(one) > 0) }
	if exceeds() && float(b.upper) < 1+1e-6 {
		b.sharpen()
	}
	if exceeds() && float(b.upper) > 1+1e-6 {
		b, err = b.refined(ctx, a.model)
	}
	if exceeds() {
		return a.fallsShort(where, b.upper)
	} else if err != nil {
		return err
	}
	a.certificate.Horizons = append(a.certificate.Horizons, b.proof())
	a.record(b.upper)
	return nil
}

var errNoNoiseTerm = errors.New("the bound has no term for the noise, and the assumptions do not set sigma2 to 0")

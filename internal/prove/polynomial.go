package prove

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A span encloses a real number. Its ends are equal if the number is known to be rational.
type span struct{ low, high *big.Rat }

func point(r *big.Rat) span { return span{r, r} }

func (s span) exact() bool  { return s.low.Cmp(s.high) == 0 }
func (s span) isOne() bool  { return s.exact() && s.low.Cmp(one) == 0 }
func (s span) isZero() bool { return s.exact() && s.low.Sign() == 0 }

func (s span) plus(t span) span {
	return span{new(big.Rat).Add(s.low, t.low), new(big.Rat).Add(s.high, t.high)}
}

func (s span) times(t span) span {
	products := []*big.Rat{times(s.low, t.low), times(s.low, t.high), times(s.high, t.low), times(s.high, t.high)}
	return span{slices.MinFunc(products, (*big.Rat).Cmp), slices.MaxFunc(products, (*big.Rat).Cmp)}
}

func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

var errUndefined = errors.New("has no finite value")

// enclosed returns the value of a formula in the operands "0", "1", ….
func enclosed(e *formula.Expr, operands ...span) (span, error) {
	names, box, values, exact := []string{}, interval.Box{}, map[string]*big.Rat{}, true
	for i, s := range operands {
		low, _ := s.low.Float64()
		high, _ := s.high.Float64()
		if r := new(big.Rat).SetFloat64(low); r == nil || r.Cmp(s.low) > 0 {
			low = math.Nextafter(low, math.Inf(-1))
		}
		if r := new(big.Rat).SetFloat64(high); r == nil || r.Cmp(s.high) < 0 {
			high = math.Nextafter(high, math.Inf(1))
		}
		names, box = append(names, fmt.Sprint(i)), append(box, interval.Interval{Lo: low, Hi: high})
		values[names[i]], exact = s.low, exact && s.exact()
	}
	if value, rational, err := e.Rational(values); exact && rational && err == nil {
		return point(value), nil
	}
	result := enclose.Outputs(formula.Compile(names, e), box)
	s := span{new(big.Rat).SetFloat64(result[0].Lo), new(big.Rat).SetFloat64(result[0].Hi)}
	if !result.Defined() || s.low == nil || s.high == nil {
		return span{}, errUndefined
	}
	return s, nil
}

func apply(op formula.Op, operands ...span) (span, error) {
	variables := make([]*formula.Expr, len(operands))
	for i := range operands {
		variables[i] = formula.Variable(fmt.Sprint(i))
	}
	return enclosed(formula.Apply(op, variables...), operands...)
}

// A monomial is a coefficient, times whole powers of some names, times base^t.
type monomial struct {
	coefficient span
	powers      map[string]int // none is 0
	base        span
}

func (m monomial) key() string { return fmt.Sprint(m.powers, m.base.low, m.base.high) }

// A polynomial is a sum of monomials, none of which is 0.
type polynomial []monomial

func constant(s span) polynomial { return polynomial{{s, nil, point(one)}}.plus(nil) }

func symbol(name string, power int) polynomial {
	return polynomial{{point(one), map[string]int{name: power}, point(one)}}
}

func (p polynomial) plus(q polynomial) (sum polynomial) {
	places := map[string]int{}
	for _, m := range slices.Concat(p, q) {
		// Two bases with one enclosure may still differ.
		if i, seen := places[m.key()]; seen && m.base.exact() {
			sum[i].coefficient = sum[i].coefficient.plus(m.coefficient)
		} else {
			places[m.key()], sum = len(sum), append(sum, m)
		}
	}
	return slices.DeleteFunc(sum, func(m monomial) bool { return m.coefficient.isZero() })
}

func (p polynomial) times(q polynomial) (product polynomial) {
	for _, a := range p {
		for _, b := range q {
			powers := map[string]int{}
			maps.Copy(powers, a.powers)
			for name, n := range b.powers {
				if powers[name] += n; powers[name] == 0 {
					delete(powers, name)
				}
			}
			product = append(product, monomial{a.coefficient.times(b.coefficient), powers, a.base.times(b.base)})
		}
	}
	return product.plus(nil)
}

func (p polynomial) scaled(r *big.Rat) polynomial  { return p.times(constant(point(r))) }
func (p polynomial) minus(q polynomial) polynomial { return p.plus(q.scaled(big.NewRat(-1, 1))) }

// number returns the value of a polynomial that is a constant.
func (p polynomial) number() (span, bool) {
	if len(p) == 0 {
		return point(new(big.Rat)), true
	}
	return p[0].coefficient, len(p) == 1 && len(p[0].powers) == 0 && p[0].base.isOne()
}

// plain reports whether p has rational coefficients and no exponential.
func (p polynomial) plain() bool {
	return !slices.ContainsFunc(p, func(m monomial) bool { return !m.coefficient.exact() || !m.base.isOne() })
}

// names returns those that occur in p, sorted.
func (p polynomial) names() (names []string) {
	for _, m := range p {
		names = slices.AppendSeq(names, maps.Keys(m.powers))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// split returns p as slope·name + rest, and reports whether it has that form.
func (p polynomial) split(name string) (slope, rest polynomial, ok bool) {
	for _, m := range p {
		switch m.powers[name] {
		case 0:
			rest = append(rest, m)
		case 1:
			slope = append(slope, m)
		default:
			return nil, nil, false
		}
	}
	return slope.times(symbol(name, -1)), rest, true
}

// lowest returns p times the powers of some names that bring their least powers to 0.
func (p polynomial) lowest(names ...string) polynomial {
	for _, name := range names {
		if len(p) > 0 {
			p = p.times(symbol(name, -slices.MinFunc(p, func(a, b monomial) int { return a.powers[name] - b.powers[name] }).powers[name]))
		}
	}
	return p
}

// String returns the formula of a plain polynomial.
func (p polynomial) String() string {
	terms := []string{}
	for _, m := range p {
		factors := []string{m.coefficient.low.RatString()}
		for _, name := range slices.Sorted(maps.Keys(m.powers)) {
			factors = append(factors, strings.TrimSuffix(fmt.Sprint(name, "^", m.powers[name]), "^1"))
		}
		terms = append(terms, strings.TrimPrefix(strings.Join(factors, "*"), "1*"))
	}
	if len(terms) == 0 {
		return "0"
	}
	return strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
}

// A binding gives polynomials to names. Any other name stands for itself.
type binding map[string]polynomial

const (
	maxMonomials = 200
	maxPower     = 12 // of a sum
)

var errNotPolynomial = errors.New("is not a sum of products")

// expand multiplies a formula out.
func (b binding) expand(e *formula.Expr) (polynomial, error) {
	type result struct {
		polynomial
		err error
	}
	done := map[*formula.Expr]result{}
	var expand func(*formula.Expr) (polynomial, error)
	expand = func(e *formula.Expr) (polynomial, error) {
		r, ok := done[e]
		if !ok {
			if r.polynomial, r.err = b.expandNode(e, expand); len(r.polynomial) > maxMonomials {
				r = result{nil, errNotPolynomial}
			}
			done[e] = r
		}
		return r.polynomial, r.err
	}
	return expand(e)
}

func (b binding) expandNode(e *formula.Expr, expand func(*formula.Expr) (polynomial, error)) (polynomial, error) {
	var operands []polynomial
	var numbers []span
	for i, operand := range e.Operands() {
		p, err := expand(operand)
		if err != nil {
			return nil, err
		}
		operands = append(operands, p)
		if s, ok := p.number(); ok && e.Op() == formula.Select && i == 0 && s.exact() { // the other piece may be undefined
			return expand(e.Operands()[2-s.low.Sign()])
		} else if ok {
			numbers = append(numbers, s)
		}
	}
	constantOf := func(s span, err error) (polynomial, error) {
		if err != nil {
			return nil, err
		}
		return constant(s), nil
	}
	switch op := e.Op(); {
	case op == formula.Var:
		if p, bound := b[e.Variables()[0]]; bound {
			return p, nil
		}
		return symbol(e.Variables()[0], 1), nil
	case op == formula.Const:
		return constantOf(enclosed(e))
	case op == formula.Add:
		return operands[0].plus(operands[1]), nil
	case op == formula.Sub:
		return operands[0].minus(operands[1]), nil
	case op == formula.Neg:
		return polynomial{}.minus(operands[0]), nil
	case op == formula.Mul:
		return operands[0].times(operands[1]), nil
	case op == formula.Div:
		reciprocal, err := operands[1].power(-1)
		return operands[0].times(reciprocal), err
	case op == formula.PowInt:
		return operands[0].power(e.Exponent())
	case len(numbers) == len(operands):
		return constantOf(apply(op, numbers...))
	case op == formula.Exp:
		return exponential(operands[0], func(s span) (span, error) { return apply(formula.Exp, s) })
	case op == formula.Pow:
		if base, ok := operands[0].number(); ok && base.low.Sign() >= 0 {
			return exponential(operands[1], func(s span) (span, error) { return apply(formula.Pow, base, s) })
		}
	}
	return nil, errNotPolynomial
}

func (p polynomial) power(n int) (polynomial, error) {
	switch {
	case len(p) == 1:
		exponent := point(big.NewRat(int64(n), 1))
		coefficient, err := apply(formula.Pow, p[0].coefficient, exponent)
		base, errBase := apply(formula.Pow, p[0].base, exponent)
		if err != nil || errBase != nil {
			return nil, errUndefined
		}
		powers := map[string]int{}
		for name, k := range p[0].powers {
			powers[name] = k * n
		}
		return constant(point(one)).times(polynomial{{coefficient, powers, base}}), nil
	case len(p) == 0 && n < 0:
		return nil, errUndefined
	case len(p) == 0 && n > 0:
		return nil, nil
	case n < 0 || n > maxPower:
		return nil, errNotPolynomial
	}
	result := constant(point(one))
	for range n {
		if result = result.times(p); len(result) > maxMonomials {
			return nil, errNotPolynomial
		}
	}
	return result, nil
}

// exponential returns raise(a·t + b) as raise(b)·raise(a)^t.
func exponential(exponent polynomial, raise func(span) (span, error)) (polynomial, error) {
	slope, rest, affine := exponent.split(step)
	a, constantSlope := slope.number()
	b, constantRest := rest.number()
	if !affine || !constantSlope || !constantRest {
		return nil, errNotPolynomial
	}
	base, err := raise(a)
	coefficient, errCoefficient := raise(b)
	if err != nil || errCoefficient != nil {
		return nil, errUndefined
	}
	return polynomial{{coefficient, nil, base}}.plus(nil), nil
}

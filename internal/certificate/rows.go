package certificate

import (
	"fmt"
	"math/big"
	"slices"
)

// Limits on the rows of one program.
const (
	maxRows       = 25_000
	maxEqualities = 1_500
)

// finish adds the rows that hold between the samples.
func (r *run) finish() error {
	if r.level == Grid {
		r.fillGrid()
	}
	if r.err != nil {
		return r.err
	}
	for k, y := range r.deployed {
		samples := slices.Clone(r.losses[y].samples)
		for i, s := range samples {
			samples[i].At = combine(multiple{one, s.At}, multiple{minusOne, s.Slope})
		}
		r.convex("smooth", k, samples)
	}
	r.convex("convex", 0, r.penalty.samples)
	r.lipschitz()
	r.uncorrelated()
	if len(r.Rows) > maxRows {
		r.fail(fmt.Errorf("%w: it has more than %d constraints", ErrTooLarge, maxRows))
	}
	return r.err
}

// fillGrid samples every H_y at every point.
func (r *run) fillGrid() {
	for _, y := range r.deployed {
		for _, sample := range r.losses[y].samples {
			for _, other := range r.deployed {
				if r.loss(other, sample.At); r.err != nil {
					return
				}
			}
		}
	}
}

// convex adds fᵢ − fⱼ − ⟨slopeⱼ, xᵢ − xⱼ⟩ ≥ 0 for all pairs. At the points x − u,
// with the values H − |u|²/2, that says that H is convex and 1-smooth. The rows
// in which j is the equilibrium say only that a value is not negative.
func (r *run) convex(kind string, k int, samples []Sample) {
	pairs := len(samples) * (len(samples) - 1)
	r.Rows = slices.Grow(r.Rows, pairs)
	products, values := make([]Product, 0, pairs), make([]Value, 0, 2*pairs)
	for i, a := range samples {
		for j, b := range samples {
			if i == j || j == 0 || b.Slope == nil {
				continue
			}
			products = append(products, Product{one, Difference{b.Slope, origin}, Difference{b.At, a.At}})
			if values = append(values, Value{minusOne, b.Value}); i > 0 {
				values = append(values, Value{one, a.Value})
			}
			r.Rows = append(r.Rows, Row{Form: Form{slices.Clip(products), slices.Clip(values)}, Distant: distant(i, j), kind: kind, i: i, j: j, k: k})
			products, values = products[len(products):], values[len(values):]
		}
	}
}

func distant(i, j int) bool { return min(i, j) > 0 && max(i-j, j-i) > 1 }

// lipschitz adds |e − e′| ≤ |y − y′|, where γβ·e is how far deploying y moves the gradient.
func (r *run) lipschitz() {
	points := r.losses[origin].samples
	if r.level != Grid || r.GammaBeta.Sign() == 0 {
		points = points[:1]
	}
	for k, x := range points {
		var minus, plus []*Vector // y ∓ e
		for i, shift := range r.shifts.samples {
			y, e := shift.At, shift.Slope
			if k > 0 {
				weight := new(big.Rat).Quo(r.Spread, r.GammaBeta)
				e = combine(multiple{one, e}, multiple{weight.Neg(weight), r.loss(y, x.At).Slope})
			}
			minus = append(minus, combine(multiple{one, y}, multiple{minusOne, e}))
			plus = append(plus, combine(multiple{one, y}, multiple{one, e}))
			for j := range i {
				if j == 0 || r.level != Star {
					p := Product{one, Difference{minus[i], minus[j]}, Difference{plus[i], plus[j]}}
					r.Rows = append(r.Rows, Row{Form: Form{Products: []Product{p}}, Distant: distant(i, j), kind: "lipschitz", i: i, j: j, k: k})
				}
			}
		}
	}
}

// uncorrelated adds that each noise is orthogonal to whatever was known before it.
func (r *run) uncorrelated() {
	first := len(r.Rows)
	for i, unknown := range r.Vectors {
		if unknown.Role != Noise {
			continue
		}
		w := unit(i)
		for j, age := range r.ages {
			if age < r.ages[i] {
				r.Rows = append(r.Rows, Row{Form: Form{Products: []Product{product(one, w, unit(j))}}, Equality: true, kind: "unbiased", i: i, j: j})
			}
		}
		if len(r.Rows)-first > maxEqualities {
			r.fail(fmt.Errorf("%w: its noise needs more than %d equations, which is about 30 noisy gradients", ErrTooLarge, maxEqualities))
			return
		}
	}
}

// limitVariance adds batch·|w|² ≤ σ².
func (r *run) limitVariance(w *Vector, batch *big.Rat) {
	form := Form{[]Product{product(negative(batch), w, w)}, r.constant(Variance).Values}
	r.Rows = append(r.Rows, Row{Form: form, kind: "variance", i: r.noises})
}

// jensen adds that R at a weighted mean of points is at most the mean of its
// values there, and reports whether p is such a mean.
func (r *run) jensen(p point, value int) bool {
	form, total := Form{Values: []Value{{minusOne, value}}}, new(big.Rat)
	for i := range p.mix.numerators {
		weight := p.mix.coordinate(i)
		if weight.Sign() == 0 {
			continue
		}
		if weight.Sign() < 0 || r.answers[i] == nil {
			return false
		}
		total.Add(total, weight)
		if sample := r.valued(r.answers[i]); sample.Value >= 0 {
			form.Values = append(form.Values, Value{weight, sample.Value})
		}
	}
	if total.Cmp(one) != 0 {
		return false
	}
	r.Rows = append(r.Rows, Row{Form: form, kind: "jensen", i: value})
	return true
}

// valued samples the value of R at a start or at the answer to a call.
func (r *run) valued(x *Vector) Sample {
	if sample, ok := r.penalty.at(x); ok {
		return sample
	}
	return r.penalty.add(Sample{x, nil, r.newValue(Penalty)})
}

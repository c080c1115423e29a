package prove

import (
	"context"
	"math/big"
	"slices"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/sdp"
)

// A lyapunov search looks for a function that meets the conditions of a descent.
// Each coefficient of the function is the multiplier of an equation, whose form
// is what that coefficient adds to the conditions.
type lyapunov struct {
	certificate.Descent
	conditions *certificate.Conditions
	blocks     []*scaled
	base       sdp.Problem // with the rows of the conditions' programs
}

func newLyapunov(m *certificate.Model, d certificate.Descent, expected sizes) (*lyapunov, error) {
	conditions, err := m.Conditions(d)
	if err != nil {
		return nil, err
	}
	l := &lyapunov{Descent: d, conditions: conditions}
	for _, program := range conditions.Programs {
		l.blocks = append(l.blocks, addProgram(&l.base, program, expected))
	}
	for i := range l.base.Rows {
		l.base.Rows[i].Deferred = false
	}
	return l, nil
}

// form returns the excesses of d in all conditions together.
func (l *lyapunov) form(d certificate.Descent, withConstants bool) (form sdp.Form) {
	for i, excess := range l.conditions.Excesses(d, withConstants) {
		l.blocks[i].add(&form, 1, excess)
	}
	return form
}

// problem returns the rows for a rate, with the equation of each coefficient last.
func (l *lyapunov) problem(rate *big.Rat) *sdp.Problem {
	p := l.base
	p.Rows = append([]sdp.Row(nil), p.Rows...)
	d := l.Descent
	d.Rate, d.Weight = rate, new(big.Rat)
	for _, term := range l.conditions.Terms {
		d.Function = map[string]*big.Rat{term: one}
		p.Rows = append(p.Rows, sdp.Row{Form: l.form(d, false), Equality: true})
	}
	return &p
}

// proof reads the multipliers of a problem, times a factor, as a proof without a weight.
func (l *lyapunov) proof(rate *big.Rat, multipliers []float64, factor float64) *certificate.DescentProof {
	proof := &certificate.DescentProof{Descent: l.Descent}
	proof.Rate, proof.Function = rate, map[string]*big.Rat{}
	for i, term := range l.conditions.Terms {
		if v := new(big.Rat).SetFloat64(factor * multipliers[len(l.base.Rows)+i]); v != nil && v.Sign() != 0 {
			proof.Function[term] = v
		}
	}
	for _, block := range l.blocks {
		proof.Multipliers = append(proof.Multipliers, block.named(block.weights(multipliers, factor)))
	}
	return proof
}

func (l *lyapunov) holds(proof *certificate.DescentProof) bool {
	return proof.Weight != nil && l.conditions.Check(proof.Descent, proof.Multipliers) == nil
}

// withMargin returns multipliers with which a function has the given rate, with
// room to spare in every condition, or nil if it finds none. The conditions have
// no scale, so it maximizes the room while the slacks add up to at most 1.
func (l *lyapunov) withMargin(ctx context.Context, rate *big.Rat) ([]float64, error) {
	p := l.problem(rate)
	total := p.Scalars
	for i, row := range p.Rows {
		slack := 0.0
		if !row.Equality {
			slack = row.Length()
		}
		for _, term := range row.Terms {
			slack -= dense.Dot(term.U, term.V)
		}
		for _, e := range row.Scalars {
			slack -= e.Weight
		}
		p.Rows[i].Scalars = slices.Concat(row.Scalars, []sdp.Entry{{Index: total, Weight: slack}})
	}
	p.Rows = append(p.Rows, marginRow(p))
	p.Scalars, p.Objective = total+1, sdp.Form{Scalars: []sdp.Entry{{Index: total, Weight: -1}}}
	roomy := func(i sdp.Iterate) bool { return -i.Dual > max(1e-14, 100*i.DualResidual) }
	solution, err := sdp.Solve(ctx, p, sdp.Options{Tolerance: 1e-7, Enough: roomy})
	if err != nil || !roomy(solution.Iterate) {
		return nil, err
	}
	return solution.Multipliers, nil
}

// marginRow returns the equation whose multiplier is the least slack of p's dual.
func marginRow(p *sdp.Problem) sdp.Row {
	row := sdp.Row{Form: sdp.Form{Constant: -1}, Equality: true}
	for b, n := range p.Blocks {
		for _, axis := range dense.Scalar(n, 1).ToRows() {
			row.Terms = append(row.Terms, sdp.Term{Block: b, U: axis, V: axis})
		}
	}
	for i := range p.Scalars {
		row.Scalars = append(row.Scalars, sdp.Entry{Index: i, Weight: 1})
	}
	return row
}

// weighed returns the proof that multipliers with a margin make, or nil. Its
// weight is within a factor 2 of the best for them.
func (l *lyapunov) weighed(rate *big.Rat, multipliers []float64) *certificate.DescentProof {
	proof := l.proof(rate, multipliers, 1)
	for proof.Weight = big.NewRat(1, 1); proof.Weight.Denom().BitLen() < 64; proof.Weight.Quo(proof.Weight, big.NewRat(2, 1)) {
		if _, err := l.blocks[0].Bound(l.conditions.Excesses(proof.Descent, true)[0], proof.Multipliers[0]); err == nil {
			break
		}
	}
	if !l.holds(proof) {
		return nil
	}
	return proof
}

// heaviest returns the proof with the greatest weight at a rate, for the
// descent's noise and start, or nil if it certifies none.
func (l *lyapunov) heaviest(ctx context.Context, rate *big.Rat) (proof *certificate.DescentProof, err error) {
	p, d := l.problem(rate), l.Descent
	d.Rate, d.Weight = rate, new(big.Rat)
	p.Objective = l.form(d, true)
	unit := normalize(&p.Objective)
	d.Weight = one
	weight := sdp.Row{Form: l.form(d, false), Equality: true}
	weight.Constant = -weight.Length()
	p.Rows = append(p.Rows, weight)
	_, found, err := certify(ctx, p, func(y []float64) bool {
		proof = l.proof(rate, y, unit)
		proof.Weight = new(big.Rat).SetFloat64(unit * y[len(y)-1])
		return l.holds(proof)
	})
	if !found {
		return nil, err
	}
	return proof, nil
}

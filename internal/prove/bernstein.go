package prove

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/loopcheck/loopcheck/internal/certificate"
	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/progress"
	"github.com/loopcheck/loopcheck/internal/sdp"
)

// Limits on the search for polynomial multipliers.
const (
	maxMultiplierDegree = 4
	maxCoefficients     = 500
)

var errNoMultipliers = errors.New("no proof was found for the whole range; if the bound is attained there, --slack 1e-6 allows for that, " +
	"and a narrower range, away from where the bound is 0, is easier")

// A cube holds the Bernstein coefficients of a range's objective and rows.
type cube struct {
	*certificate.Search // at one node
	degrees             certificate.Degrees
	objective           [][]float64 // each coefficient is a matrix, then the values
	rows                [][][]float64
}

// proveOnCube looks for polynomial multipliers of rising degree.
func proveOnCube(ctx context.Context, s certificate.Setting, r certificate.Range) (*certificate.RangeProof, error) {
	family, err := r.Compile(s)
	if err != nil {
		return nil, err
	}
	searches, err := family.Searches(family.Degrees)
	if err != nil {
		return nil, err
	}
	c := cube{Search: searches[0], degrees: family.Degrees}
	coefficients := func(form func(*certificate.Search) certificate.Form) (all [][]float64) {
		values := make([]*certificate.Vector, len(searches))
		for i, search := range searches {
			matrix, weights := search.Expand(form(search))
			values[i] = certificate.VectorOf(slices.Concat(append(matrix, weights)...))
		}
		for _, v := range c.degrees.Bernstein(values) {
			all = append(all, v.Floats(len(c.Vectors)*len(c.Vectors)+len(c.Values)))
		}
		return all
	}
	c.objective = coefficients(func(s *certificate.Search) certificate.Form { return s.Objective })
	for i := range c.Rows {
		c.rows = append(c.rows, coefficients(func(s *certificate.Search) certificate.Form { return s.Rows[i].Form }))
	}
	for degree := 1; degree <= maxMultiplierDegree; degree++ {
		proof := &certificate.RangeProof{Range: r}
		for axis, d := range c.degrees {
			proof.Degrees[axis] = degree * min(d, 1)
		}
		if proof.Degrees.Size()*len(c.Rows) > maxCoefficients {
			break
		}
		progress.Report(ctx, "proving the range", float64(degree-1)/maxMultiplierDegree)
		if proof.Multipliers, err = c.solve(ctx, proof.Degrees); err != nil {
			return nil, err
		}
		if proof.Multipliers != nil && proof.Check(s) == nil {
			return proof, nil
		}
	}
	return nil, errNoMultipliers
}

// solve returns multipliers of the given degrees with which every coefficient of
// the weighted sum has room to spare, or nil.
func (c cube) solve(ctx context.Context, degrees certificate.Degrees) ([]certificate.Multipliers, error) {
	total, n := c.degrees.Plus(degrees), len(c.Vectors)
	p := &sdp.Problem{Blocks: slices.Repeat([]int{n}, total.Size()), Scalars: total.Size() * len(c.Values)}
	axes := dense.Scalar(n, 1)
	// add adds the product of a polynomial and one of the multipliers' basis.
	add := func(dst *sdp.Form, polynomial [][]float64, basis certificate.Degrees) {
		for k, coefficient := range polynomial {
			index, share := c.degrees.Index(k), 1.0
			for axis := range index {
				share *= float64(combin.Binomial(degrees[axis], basis[axis])*combin.Binomial(c.degrees[axis], index[axis])) /
					float64(combin.Binomial(total[axis], basis[axis]+index[axis]))
			}
			block := total.Place(index.Plus(basis))
			for i := range n {
				row := make([]float64, n)
				floats.ScaleTo(row[:i+1], 2*share, coefficient[i*n:][:i+1])
				if row[i] /= 2; floats.Norm(row, 1) > 0 {
					dst.Terms = append(dst.Terms, sdp.Term{Block: block, U: axes.Row(i), V: row})
				}
			}
			for i, weight := range coefficient[n*n:] {
				if weight != 0 {
					dst.Scalars = append(dst.Scalars, sdp.Entry{Index: block*len(c.Values) + i, Weight: share * weight})
				}
			}
		}
	}
	for k := range degrees.Size() {
		add(&p.Objective, c.objective, degrees.Index(k)) // the basis adds up to 1
		for i, row := range c.Rows {
			p.Rows = append(p.Rows, sdp.Row{Equality: row.Equality})
			add(&p.Rows[len(p.Rows)-1].Form, c.rows[i], degrees.Index(k))
		}
	}
	p.Rows = append(p.Rows, marginRow(p))
	roomy := func(i sdp.Iterate) bool { return -i.Dual > max(1e-12, 100*i.DualResidual) }
	hopeless := func(i sdp.Iterate) bool { return i.Primal > 0 && i.PrimalResidual < min(1e-9, i.Primal/1000) }
	solution, err := sdp.Solve(ctx, p, sdp.Options{Tolerance: 1e-7, Enough: func(i sdp.Iterate) bool { return roomy(i) || hopeless(i) }})
	if err != nil || !roomy(solution.Iterate) {
		return nil, err
	}
	multipliers := make([]certificate.Multipliers, degrees.Size())
	for k := range multipliers {
		multipliers[k] = certificate.Multipliers{}
		for i, row := range c.Rows {
			if y := solution.Multipliers[k*len(c.Rows)+i]; y > 0 || row.Equality {
				multipliers[k][row.Name()] = new(big.Rat).SetFloat64(y)
			}
		}
	}
	return multipliers, nil
}

package sim

import (
	"iter"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// strategicRisk is the mean logistic loss over a strategic data set. Every row
// makes a share of the same move, which only adds a term to its margin, so the
// moved data is never stored.
type strategicRisk struct {
	loss Logistic
	data *Strategic

	deployed []float64 // the y that move and shares belong to
	move     []float64
	shares   [][]float64 // by batch

	sums           []float64 // one entry a feature
	margins, other []float64 // one entry an example of a batch
}

func newStrategicRisk(loss Logistic, data *Strategic) *strategicRisk {
	dim, width := len(data.shift), len(data.batches[0].labels)
	return &strategicRisk{
		loss: loss, data: data,
		move: make([]float64, dim), sums: make([]float64, dim),
		margins: make([]float64, width), other: make([]float64, width),
	}
}

func (r *strategicRisk) count() float64 { return float64(r.data.records.Rows) }

// deploy finds how the rows respond to y. A solver asks about one y many times.
func (r *strategicRisk) deploy(y []float64) {
	if slices.Equal(y, r.deployed) {
		return
	}
	r.deployed = append(r.deployed[:0], y...)
	vec.Mul(r.move, r.data.shift, y)
	if r.data.side == 0 {
		if r.shares == nil {
			r.shares = slices.Repeat([][]float64{broadcast([]float64{1}, len(r.margins))}, len(r.data.batches))
		}
		return
	}
	if r.shares == nil {
		r.shares = slices.Collect(slices.Chunk(make([]float64, r.data.records.Rows), batchWidth))
	}
	for k, b := range r.data.batches {
		clear(r.shares[k])
		vec.Product(r.shares[k], r.shares[k], y, b.features, len(b.labels))
		r.data.toShares(r.shares[k])
	}
}

// batches yields each batch with its rows' shares of the move, while y is deployed.
func (r *strategicRisk) batches(y []float64) iter.Seq2[batch, []float64] {
	return func(yield func(batch, []float64) bool) {
		r.deploy(y)
		for k, b := range r.data.batches {
			if !yield(b, r.shares[k][:len(b.labels)]) {
				return
			}
		}
	}
}

// marginsOf returns ⟨a − share·move, x⟩ for each example a of the batch, in scratch.
func (r *strategicRisk) marginsOf(scratch []float64, b batch, shares, x []float64) []float64 {
	margins := scratch[:len(b.labels)]
	vec.Scale(margins, -dense.Dot(r.move, x), shares)
	vec.Product(margins, margins, x, b.features, len(margins))
	return margins
}

// residualsOf returns each example's prediction less its label.
func (r *strategicRisk) residualsOf(scratch []float64, b batch, shares, x []float64) []float64 {
	residuals := r.marginsOf(scratch, b, shares, x)
	vec.Sigmoid(residuals, residuals)
	vec.Sub(residuals, residuals, b.labels)
	return residuals
}

// curvaturesOf returns each example's σ(m)σ(−m), which is accurate when taken from
// the smaller factor. It overwrites r.other.
func (r *strategicRisk) curvaturesOf(b batch, shares, x []float64) []float64 {
	curvatures, complement := r.marginsOf(r.margins, b, shares, x), r.other[:len(shares)]
	vec.Abs(curvatures, curvatures)
	vec.Scale(curvatures, -1, curvatures)
	vec.Sigmoid(curvatures, curvatures)
	vec.Linear(complement, -1, curvatures, 1)
	vec.Mul(curvatures, curvatures, complement)
	return curvatures
}

// addWeighted adds the sum of weight·a over the examples of a batch.
func (r *strategicRisk) addWeighted(sum []float64, b batch, weights []float64) {
	vec.RowDots(r.sums, b.features, weights)
	vec.Add(sum, sum, r.sums)
}

func (r *strategicRisk) Value(x, y []float64) float64 {
	sum := 0.0
	for b, shares := range r.batches(y) {
		losses, signs := r.marginsOf(r.margins, b, shares, x), r.other[:len(b.labels)]
		vec.Linear(signs, -2, b.labels, 1)
		vec.Mul(losses, losses, signs)
		vec.Softplus(losses, losses)
		sum += vec.Sum(losses)
	}
	return sum/r.count() + r.loss.ridgeValue(x)
}

func (r *strategicRisk) Gradient(g, x, y []float64) {
	clear(g)
	total := 0.0
	for b, shares := range r.batches(y) {
		residuals := r.residualsOf(r.margins, b, shares, x)
		r.addWeighted(g, b, residuals)
		total += vec.Dot(residuals, shares)
	}
	vec.Combine(g, 1/r.count(), g, -total/r.count(), r.move)
	r.loss.addRidgeGradient(g, x)
}

func (r *strategicRisk) Hessian(h, x, y []float64) {
	dim := len(x)
	sum, scratch := newGram(dim), make([]float64, dim*len(r.margins))
	for b, shares := range r.batches(y) {
		width := len(b.labels)
		for j, move := range r.move {
			vec.AddScaled(row(scratch, width, j), row(b.features, width, j), -move, shares)
		}
		sum.add(scratch[:dim*width], r.curvaturesOf(b, shares, x))
	}
	hessian := sum.mean(r.count())
	r.loss.addRidgeHessian(hessian)
	copy(h, hessian.Data)
}

// A gram sums weight·a·aᵀ over examples a.
type gram struct {
	lower          dense.Matrix
	dots, weighted []float64
}

func newGram(dim int) gram {
	return gram{dense.New(dim, dim), make([]float64, dim), make([]float64, batchWidth)}
}

func (g gram) add(block, weights []float64) {
	width := len(weights)
	for i := range g.lower.Rows {
		weighted, lower, dots := g.weighted[:width], g.lower.Row(i)[:i+1], g.dots[:i+1]
		vec.Mul(weighted, weights, row(block, width, i))
		vec.RowDots(dots, block[:(i+1)*width], weighted)
		vec.Add(lower, lower, dots)
	}
}

func (g gram) mean(count float64) dense.Matrix {
	mean := dense.New(g.lower.Rows, g.lower.Cols)
	for i := range mean.Rows {
		for j := range mean.Cols {
			mean.Row(i)[j] = g.lower.Row(max(i, j))[min(i, j)] / count
		}
	}
	return mean
}

func (r *strategicRisk) bregman(x, base, y []float64) float64 {
	var slopeBuffer, endBuffer [batchWidth]float64
	difference := r.sums
	vec.Sub(difference, x, base)
	sum := 0.0
	for b, shares := range r.batches(y) {
		margins, changes := r.marginsOf(r.margins, b, shares, base), r.marginsOf(r.other, b, shares, difference)
		slopes, ends := slopeBuffer[:len(margins)], endBuffer[:len(margins)]
		for k := range margins {
			margins[k], changes[k] = reflected(margins[k], changes[k])
		}
		vec.Sigmoid(slopes, margins)
		vec.Add(ends, margins, changes)
		vec.Softplus(ends, ends)
		vec.Softplus(margins, margins)
		for k, h := range changes {
			if math.Abs(h) > nearChange {
				sum += ends[k] - margins[k] - float64(slopes[k]*h)
			} else {
				sum += nearSoftplusBregman(h, slopes[k])
			}
		}
	}
	return sum/r.count() + r.loss.ridgeBregman(x, base)
}

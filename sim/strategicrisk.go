package sim

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// strategicRisk is the mean logistic loss over a strategic data set. All rows
// make the same move, which only adds a constant to every margin, so the moved
// data is never formed.
type strategicRisk struct {
	loss Logistic
	data *Strategic

	move, sums     []float64 // one entry a feature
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

// marginsOf returns ⟨a − move, x⟩ for each example a of the batch, in scratch.
func (r *strategicRisk) marginsOf(scratch []float64, b batch, x []float64) []float64 {
	margins := scratch[:len(b.labels)]
	vec.Fill(margins, -dense.Dot(r.move, x))
	vec.Product(margins, margins, x, b.features, len(margins))
	return margins
}

func (r *strategicRisk) Value(x, y []float64) float64 {
	vec.Mul(r.move, r.data.shift, y)
	sum := 0.0
	for _, b := range r.data.batches {
		losses, signs := r.marginsOf(r.margins, b, x), r.other[:len(b.labels)]
		vec.Linear(signs, -2, b.labels, 1)
		vec.Mul(losses, losses, signs)
		vec.Softplus(losses, losses)
		sum += vec.Sum(losses)
	}
	return sum/r.count() + r.loss.ridgeValue(x)
}

func (r *strategicRisk) Gradient(g, x, y []float64) {
	vec.Mul(r.move, r.data.shift, y)
	clear(g)
	total := 0.0
	for _, b := range r.data.batches {
		residuals := r.marginsOf(r.margins, b, x)
		vec.Sigmoid(residuals, residuals)
		vec.Sub(residuals, residuals, b.labels)
		vec.RowDots(r.sums, b.features, residuals)
		vec.Add(g, g, r.sums)
		total += vec.Sum(residuals)
	}
	vec.Combine(g, 1/r.count(), g, -total/r.count(), r.move)
	r.loss.addRidgeGradient(g, x)
}

func (r *strategicRisk) Hessian(h, x, y []float64) {
	vec.Mul(r.move, r.data.shift, y)
	dim := len(x)
	sum, scratch := dense.New(dim, dim), make([]float64, dim*len(r.margins))
	for _, b := range r.data.batches {
		width := len(b.labels)
		weights, complement, moved := r.marginsOf(r.margins, b, x), r.other[:width], scratch[:dim*width]
		// The weight σ(m)σ(−m) is accurate when taken from the smaller factor.
		vec.Abs(weights, weights)
		vec.Scale(weights, -1, weights)
		vec.Sigmoid(weights, weights)
		vec.Linear(complement, -1, weights, 1)
		vec.Mul(weights, weights, complement)
		vec.SubVector(moved, b.features, r.move)
		for i := range dim {
			weighted, lower := complement, sum.Row(i)[:i+1]
			vec.Mul(weighted, weights, row(moved, width, i))
			vec.RowDots(r.sums[:i+1], moved[:(i+1)*width], weighted)
			vec.Add(lower, lower, r.sums[:i+1])
		}
	}
	for i := range dim {
		for j := range dim {
			h[i*dim+j] = sum.Row(max(i, j))[min(i, j)] / r.count()
		}
	}
	r.loss.addRidgeHessian(dense.Matrix{Rows: dim, Cols: dim, Data: h})
}

func (r *strategicRisk) bregman(x, base, y []float64) float64 {
	vec.Mul(r.move, r.data.shift, y)
	var slopeBuffer, endBuffer [batchWidth]float64
	difference := r.sums
	vec.Sub(difference, x, base)
	sum := 0.0
	for _, b := range r.data.batches {
		margins, changes := r.marginsOf(r.margins, b, base), r.marginsOf(r.other, b, difference)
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

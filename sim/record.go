package sim

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/dense"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// A record holds sums over the replicas of one or more blocks.
type record struct {
	run      *Run
	width    int
	points   []Point // Mean, Dist2, Gap and Values are sums
	means    []float64
	diverged bool
	replicas []Replica

	reference []float64 // the equilibrium, or failing that the start
	gaps      func(gaps, x []float64)
	values    []float64 // one a replica
	metrics   []func(values, x []float64)
	measured  []float64 // a block of the metrics' last values
}

func newRecord(run *Run, width, steps int) (*record, error) {
	points := min(run.recordedSteps(), steps) + 2
	r := &record{
		run: run, width: width, reference: run.Start,
		points: make([]Point, 0, points), values: make([]float64, width),
	}
	if run.Mean {
		r.means = make([]float64, points*len(run.Start))
	}
	if run.Finals || run.Paths {
		r.replicas = make([]Replica, width)
	}
	r.measured = make([]float64, len(run.Metrics)*width)
	for _, metric := range run.Metrics {
		r.metrics = append(r.metrics, metric.Block(width))
	}
	if len(run.Equilibrium) == 0 {
		return r, nil
	}
	r.reference = run.Equilibrium
	var err error
	if run.Gap {
		r.gaps, err = run.Problem.gaps(run.Equilibrium, width)
	}
	return r, err
}

// note records the block x after t steps, unless it has diverged.
func (r *record) note(t, samples int, x []float64) {
	distance2 := vec.SquaredDistance(x, r.reference)
	if r.diverged = beyondLimit(distance2); r.diverged && t > 0 {
		return
	}
	r.points = slices.Grow(r.points, 1)[:len(r.points)+1]
	point := &r.points[len(r.points)-1]
	point.T, point.Samples, point.Deployments, point.Dist2, point.Gap = t, samples, t, distance2, math.NaN()
	if len(r.run.Equilibrium) == 0 {
		point.Dist2 = math.NaN()
	}
	if dim := len(r.reference); r.run.Mean {
		point.Mean, r.means = r.means[:dim:dim], r.means[dim:]
		vec.RowSums(point.Mean, x)
	}
	if r.gaps != nil {
		r.gaps(r.values, x)
		point.Gap = vec.Sum(r.values)
	}
	for i, measure := range r.metrics {
		measure(row(r.measured, r.width, i), x)
		point.Values = append(point.Values, vec.Sum(row(r.measured, r.width, i)))
	}
	if r.run.Paths {
		for k := range r.replicas {
			r.replicas[k].Path = append(r.replicas[k].Path, column(x, r.width, k))
		}
	}
}

// finish records how each replica ended. The last note left their gaps behind.
func (r *record) finish(x []float64) {
	if r.replicas == nil {
		return
	}
	finals := dense.Matrix{Rows: len(r.reference), Cols: r.width, Data: x}.Transposed()
	for k := range r.replicas {
		replica := &r.replicas[k]
		replica.X, replica.Dist2, replica.Gap = slices.Clip(finals.Row(k)), math.NaN(), math.NaN()
		if len(r.run.Equilibrium) > 0 {
			replica.Dist2 = distance2(replica.X, r.reference)
		}
		if r.gaps != nil {
			replica.Gap = r.values[k]
		}
		if r.metrics != nil {
			replica.Values = column(r.measured, r.width, k)
		}
	}
}

// add merges the next block, keeping the steps that both reached.
func (r *record) add(block *record) {
	r.diverged = r.diverged || block.diverged
	r.points = r.points[:min(len(r.points), len(block.points))]
	for i := range r.points {
		sum, term := &r.points[i], &block.points[i]
		sum.Dist2 += term.Dist2
		sum.Gap += term.Gap
		for j, value := range term.Values {
			sum.Values[j] += value
		}
		if r.run.Mean {
			vec.Add(sum.Mean, sum.Mean, term.Mean)
		}
	}
	if r.replicas != nil {
		r.replicas = append(slices.Grow(r.replicas, r.run.Replicas-len(r.replicas)), block.replicas...)
	}
}

// result turns the sums into means.
func (r *record) result() *Result {
	n := float64(r.run.Replicas)
	for i := range r.points {
		point := &r.points[i]
		point.Dist2 /= n
		point.Gap /= n
		for j := range point.Values {
			point.Values[j] /= n
		}
		for j := range point.Mean {
			point.Mean[j] /= n
		}
	}
	if r.diverged {
		for k, replica := range r.replicas {
			r.replicas[k] = Replica{Dist2: math.NaN(), Gap: math.NaN(), Path: replica.Path[:min(len(replica.Path), len(r.points))]}
		}
	}
	return &Result{Points: r.points, Diverged: r.diverged, Replicas: r.replicas}
}

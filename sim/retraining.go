package sim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/globalmin"
	"github.com/loopcheck/loopcheck/internal/interval"
	"github.com/loopcheck/loopcheck/internal/text"
	"github.com/loopcheck/loopcheck/internal/typedrisk"
	"github.com/loopcheck/loopcheck/internal/vec"
)

// Retrain returns S(y), the best decision for the distribution that y induces.
// A risk typed as a formula is searched for its global minimizer. For any other
// that is not convex, the result is the local minimizer downhill from y.
func (p Problem) Retrain(ctx context.Context, y []float64) ([]float64, error) {
	x, _, err := p.Best(ctx, y)
	return x, err
}

// Best is [Problem.Retrain], and also reports whether a search left it open that
// some other decision is better.
func (p Problem) Best(ctx context.Context, y []float64) (x []float64, doubt bool, err error) {
	if err := p.validateAt("the deployed decision", y); err != nil {
		return nil, false, err
	}
	risk, err := p.population()
	if err != nil {
		return nil, false, err
	}
	r, x := newRetrainer(p, risk), slices.Clone(y)
	if err := r.minimize(ctx, x, y, math.Inf(1)); err != nil {
		return nil, false, err
	}
	return x, r.doubt, nil
}

// A searchableRisk can be bounded over boxes of decisions.
type searchableRisk interface {
	// Landscape returns nil if the risk is convex wherever it is deployed.
	Landscape() *typedrisk.Landscape
}

// A retrainer finds the global minimizer of
//
//	f_y(x) + r(x) + |x − anchor|²/(2η),
//
// where f_y is the mean risk over one or more deployed decisions.
type retrainer struct {
	problem   Problem
	single    *minimizer
	pooled    *minimizer // for a window; made when first needed
	risks     *pooledRisk
	landscape *typedrisk.Landscape // nil if descent suffices, or is all there is

	doubt  bool        // whether the last result may be only a local minimizer
	recent [2]searched // a run that has settled, or alternates, repeats its searches
}

// searched is a search's result, with the anchor, deployed decisions and η it was for.
type searched struct {
	key, x []float64
	doubt  bool
}

// newRetrainer takes the problem's population risk.
func newRetrainer(p Problem, risk Risk) *retrainer {
	r := &retrainer{problem: p, single: newMinimizer(risk, p.Regularizer, p.Dim())}
	_, isPenalty := p.Penalty()
	if searchable, ok := risk.(searchableRisk); ok && isPenalty {
		r.landscape = searchable.Landscape()
	}
	return r
}

// overBlocks retrains each replica of s.X, given one or more blocks of deployed decisions.
func (r *retrainer) overBlocks(s *State) blockUpdate {
	var each blockUpdate
	length := 0
	return func(ctx context.Context, deployed []float64, eta float64) error {
		if len(deployed) != length {
			each, length = eachReplica(s, len(deployed)/s.Width, r.minimize), len(deployed)
		}
		return each(ctx, deployed, eta)
	}
}

// solver returns the local solver for a number of deployments. Each has a risk
// of its own, since a risk may cache what it knows of one.
func (r *retrainer) solver(deployments int) *minimizer {
	if deployments == 1 {
		return r.single
	}
	if dim := r.problem.Dim(); r.pooled == nil {
		r.risks = &pooledRisk{term: make([]float64, dim*dim)}
		r.pooled = newMinimizer(r.risks, r.problem.Regularizer, dim)
		r.pooled.flat, r.pooled.keepHessian = r.single.flat, r.single.keepHessian
	}
	for len(r.risks.each) < deployments {
		risk, _ := r.problem.population() // as it was found before
		r.risks.each = append(r.risks.each, risk)
	}
	return r.pooled
}

// minimize replaces x, which is the anchor, by the minimizer. The deployed
// decisions stand end to end in y, and an η of +Inf drops the anchor.
func (r *retrainer) minimize(ctx context.Context, x, y []float64, eta float64) error {
	local := r.solver(len(y) / len(x))
	if r.landscape == nil {
		local.pose(x, y, eta)
		return local.descend(ctx, x, r.single.rows != nil)
	}
	key := slices.Concat(x, y, []float64{eta})
	if i := slices.IndexFunc(r.recent[:], func(s searched) bool { return slices.Equal(s.key, key) }); i >= 0 {
		copy(x, r.recent[i].x)
		r.doubt = r.recent[i].doubt
		return nil
	}
	err := r.search(ctx, local, x, y, eta)
	if err == nil {
		r.recent = [2]searched{{key, slices.Clone(x), r.doubt}, r.recent[0]}
	}
	return err
}

// search is minimize for a risk that may have several wells.
func (r *retrainer) search(ctx context.Context, local *minimizer, x, y []float64, eta float64) error {
	penalty, _ := r.problem.Penalty()
	o := &objective{r.landscape, local.f, penalty, y, slices.Clone(x), 1 / eta, nil}
	o.descend = func(x []float64) bool {
		local.pose(o.anchor, y, eta)
		return local.descend(ctx, x, false) == nil
	}
	search := globalmin.Search{Bounds: penalty.enclosure(len(x)), Focus: r.landscape.Domain, Boxes: r.landscape.Boxes}
	result := search.Minimize(o, x)
	if r.doubt = result != globalmin.Global; result == globalmin.None && ctx.Err() == nil {
		if math.IsNaN(o.Value(x)) {
			return fmt.Errorf("%w: the formula has no value at %s", ErrNoConvergence, text.Point(x))
		}
		return fmt.Errorf("%w: found no minimizer of the risk while %s is deployed", ErrNoConvergence, text.Point(y[:len(x)]))
	}
	return ctx.Err()
}

// pooledRisk is the mean of a risk over deployed decisions that stand end to end.
type pooledRisk struct {
	each []Risk
	term []float64
}

func (r *pooledRisk) Value(x, ys []float64) (mean float64) {
	n := len(ys) / len(x)
	for k, risk := range r.each[:n] {
		mean += risk.Value(x, ys[k*len(x):][:len(x)]) / float64(n)
	}
	return mean
}

func (r *pooledRisk) Gradient(g, x, ys []float64) { r.average(g, x, ys, Risk.Gradient) }

func (r *pooledRisk) Hessian(h, x, ys []float64) {
	r.average(h, x, ys, func(risk Risk, h, x, y []float64) { Hessian(h, risk, x, y) })
}

func (r *pooledRisk) average(mean, x, ys []float64, f func(risk Risk, term, x, y []float64)) {
	n, term := len(ys)/len(x), r.term[:len(mean)]
	clear(mean)
	for k, risk := range r.each[:n] {
		f(risk, term, x, ys[k*len(x):][:len(x)])
		vec.AddScaled(mean, mean, 1/float64(n), term)
	}
}

// An objective is what one retraining minimizes. It implements [globalmin.Objective].
type objective struct {
	landscape        *typedrisk.Landscape
	risk             Risk
	penalty          Penalty
	deployed, anchor []float64
	pull             float64 // 1/η
	descend          func(x []float64) bool
}

func (o *objective) Descend(x []float64) bool { return o.descend(x) }

func (o *objective) Value(x []float64) float64 {
	return o.risk.Value(x, o.deployed) + o.penalty.Value(x) + product(o.pull/2, distance2(x, o.anchor))
}

func (o *objective) Convex(box interval.Box) bool {
	return o.landscape.Convex(box, o.deployed, o.penalty.Ridge+o.pull)
}

func (o *objective) Enclose(box interval.Box) (interval.Interval, interval.Box) {
	value, slopes := o.landscape.Enclose(box, o.deployed)
	r := o.penalty
	var fromCenter interval.Interval // squared
	for i, side := range box {
		offset, pulled := side.Sub(interval.Point(entry(r.Origin, i))), side.Sub(interval.Point(o.anchor[i]))
		value = value.Add(offset.Abs().Scale(r.L1)).Add(offset.Square().Scale(r.Ridge / 2)).Add(pulled.Square().Scale(o.pull / 2))
		corner := interval.Around(0, r.L1)
		if sign := offset.Sign(); sign != 0 {
			corner = interval.Point(float64(sign) * r.L1)
		}
		slopes[i] = slopes[i].Add(corner).Add(offset.Scale(r.Ridge)).Add(pulled.Scale(o.pull))
		fromCenter = fromCenter.Add(side.Sub(interval.Point(entry(r.Center, i))).Square())
	}
	switch {
	case r.Radius == 0 || len(box) == 1: // on the line, the bounds are the ball
	case fromCenter.Lo > square(r.Radius*(1+domainSlack)):
		value = interval.Interval{Lo: math.Inf(1), Hi: math.Inf(1)}
	case fromCenter.Hi >= square(r.Radius):
		slopes = slices.Repeat(interval.Box{interval.Entire()}, len(box))
	}
	return value, slopes
}

// enclosure returns a box that holds the penalty's box and ball.
func (r Penalty) enclosure(dim int) interval.Box {
	box := make(interval.Box, dim)
	for i := range box {
		if box[i].Lo, box[i].Hi = r.bounds(i); r.Radius > 0 {
			box[i] = box[i].Tighten(interval.Around(entry(r.Center, i), r.Radius))
		}
	}
	return box
}

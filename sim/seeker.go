package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/numeric"
	"github.com/loopcheck/loopcheck/internal/random"
	"github.com/loopcheck/loopcheck/internal/vec"
	"github.com/loopcheck/loopcheck/theory"
)

// A Seeker is a method that seeks the performative optimum rather than an
// equilibrium. Each of its steps is one deployment, of State.Batch rows.
type Seeker interface {
	Method
	// Steps returns its usual step sizes, where the curvature of the performative
	// risk lies between least and most.
	Steps(least, most float64) Schedule
	// Probe returns how far it deploys from its iterate or its start.
	Probe() float64
}

// A ResponsiveLoss knows its gradient in the outcome, as [PerfGD] and [TwoStage] need.
type ResponsiveLoss interface {
	Loss
	// OutcomeGradients returns the gradient in z, for blocks of any width. One
	// goroutine uses the result, so it may own scratch memory.
	OutcomeGradients() func(g, x, z []float64)
}

// A boundedRisk names the range of each coordinate that its author had in mind.
type boundedRisk interface {
	Domain() [][2]float64
}

// probing holds the fields of each [Seeker].
type probing struct {
	Delta float64 // the length of a probe
	// Inside keeps the probes within the box and ball, for a problem that is not
	// defined outside them. The methods' bounds assume that it is not set.
	Inside bool
}

// probing tunes a [Seeker]. By default a probe is a fifth of the narrowest side
// of the box, ball and domain, or 1 if there is none.
func (t tuner) probing() (probing, error) {
	p := t.problem
	if _, echo := p.Map.(Echo); echo || t.inexact {
		return probing{}, cmp.Or(
			theory.Require(!echo, "a loss and an outcome, not only a risk"),
			theory.Require(false, "an inner method that fits the data at hand; this one deploys at every step"))
	}
	r, _ := p.Penalty()
	sides, width := p.extent(), math.Inf(1)
	for _, side := range sides {
		if side[1] > side[0] {
			width = min(width, side[1]-side[0])
		}
	}
	delta, set := t.Set["delta"]
	if !set {
		if delta = width / 5; math.IsInf(width, 1) {
			delta = 1
		}
	}
	return probing{delta, r.Constrained() && !p.definedNear(sides, delta)}, theory.RequirePositive("delta", delta)
}

// extent returns the range of each coordinate within the box, the ball and the risk's domain.
func (p Problem) extent() [][2]float64 {
	r, _ := p.Penalty()
	sides := make([][2]float64, p.Dim())
	for i, side := range r.enclosure(len(sides)) {
		sides[i] = [2]float64{side.Lo, side.Hi}
		if risk, ok := p.Risk.(boundedRisk); ok {
			if domain := risk.Domain()[i]; max(side.Lo, domain[0]) < min(side.Hi, domain[1]) {
				sides[i] = [2]float64{max(side.Lo, domain[0]), min(side.Hi, domain[1])}
			}
		}
	}
	return sides
}

// definedNear tries whether a typed risk has a value up to delta beyond the given sides.
func (p Problem) definedNear(sides [][2]float64, delta float64) bool {
	if _, typed := p.Risk.(boundedRisk); !typed {
		return true
	}
	_, outcome := p.Map.Dims()
	z, stream := make([]float64, outcome), NewStream(0, 0)
	for _, x := range random.Spread(sides, 16) {
		for i, side := range sides {
			y := slices.Clone(x)
			for _, y[i] = range []float64{side[0] - delta, side[0] - float64(delta/2), side[1] + float64(delta/2), side[1] + delta} {
				if p.Map.Sample(z, y, stream); !numeric.AllFinite(p.Risk.Value(y, y), p.Loss.Value(y, z)) {
					return false
				}
			}
		}
	}
	return true
}

// confinement returns the box and ball alone, drawn in by a margin as far as they allow.
func (p Problem) confinement(margin float64) Penalty {
	r, _ := p.Penalty()
	inner := Penalty{Center: r.Center}
	if r.Radius > 0 {
		inner.Radius = max(r.Radius-margin, r.Radius/1024)
	}
	for i := 0; i < p.Dim() && r.boxed(); i++ {
		lower, upper := r.bounds(i)
		step := min(margin, (upper-lower)/2)
		inner.Lower, inner.Upper = append(inner.Lower, lower+step), append(inner.Upper, max(upper-step, lower+step))
	}
	return inner
}

// A deployment counts the rows of the batch in progress.
type deployment struct {
	state *State
	rows  int
}

// add counts a row, and returns the number of rows once the batch is whole, or else 0.
func (b *deployment) add() (whole float64) {
	b.rows++
	if b.state.Midway = b.rows < b.state.Batch; !b.state.Midway {
		whole, b.rows = float64(b.rows), 0
	}
	return whole
}

// accumulate adds f of the next row to a sum over the batch.
func (b *deployment) accumulate(sum, scratch []float64, f func(dst, x, z []float64), x, z []float64) {
	if b.rows == 0 {
		f(sum, x, z)
		return
	}
	f(scratch[:len(sum)], x, z)
	vec.Add(sum, sum, scratch[:len(sum)])
}

// modelGradients returns the gradients in x and in z with which a [Seeker] models
// the risk as a function of the mean outcome. The history behind that model is
// not part of the state, so the method cannot resume.
func (p Problem) modelGradients(s *State, width int) (inX, inZ func(g, x, z []float64), err error) {
	if s.Steps > 0 {
		return nil, nil, theory.Require(false, "a run from its start, since the method remembers every deployment")
	}
	if _, binary := p.Map.(Bernoulli); binary {
		inX, inZ = p.chordGradients(width)
		return inX, inZ, nil
	}
	loss, ok := p.Loss.(ResponsiveLoss)
	if !ok {
		return nil, nil, theory.Require(false, "a loss with a gradient in the outcome, such as a quadratic or a formula")
	}
	return p.gradients(width), loss.OutcomeGradients(), nil
}

// chordGradients returns those of (1 − z)ℓ(x, 0) + zℓ(x, 1). On outcomes of 0 and
// 1 that is the loss, and at their mean it is the risk, whatever ℓ does between.
func (p Problem) chordGradients(width int) (inX, inZ func(g, x, z []float64)) {
	gradients, values := p.gradients(width), p.values(width)
	zeros, ones, atZero := make([]float64, width), slices.Repeat([]float64{1}, width), make([]float64, p.Dim()*width)
	return func(g, x, z []float64) {
			gradients(atZero, x, zeros)
			gradients(g, x, ones)
			vec.Sub(g, g, atZero)
			vec.CombineColumns(g, z, g, 1, atZero)
		}, func(g, x, _ []float64) {
			values(atZero[:width], x, zeros)
			values(g, x, ones)
			vec.Sub(g, g, atZero[:width])
		}
}

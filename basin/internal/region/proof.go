package region

import (
	"container/heap"
	"context"
	"slices"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A proof raises the level of an ellipsoid about an equilibrium. It works in
// the coordinates u in which the ellipsoid is a ball, and the field is v(u).
//
// In a core, the flow contracts distances, so all starts there converge. In a
// shell around the core, u·v < 0, so all starts there reach the core.
type proof struct {
	*Ellipsoid
	field *enclose.Field
	root  interval.Box

	// Scratch space.
	box, velocity, middle, offset interval.Box
	product, jacobian             interval.Matrix
}

func newProof(field *enclose.Field, root interval.Box, e *Ellipsoid) *proof {
	dim := len(root)
	return &proof{
		Ellipsoid: e, field: field, root: root,
		box: make(interval.Box, dim), velocity: make(interval.Box, dim),
		middle: make(interval.Box, dim), offset: make(interval.Box, dim),
		product: interval.NewMatrix(dim), jacobian: interval.NewMatrix(dim),
	}
}

// linearize encloses the Jacobian of v on the field's last box.
func (p *proof) linearize(center []float64) bool {
	dim := len(center)
	p.field.Work += 3*dim*dim*dim + 10*dim*dim
	if !p.field.Linearize(center) {
		return false
	}
	p.jacobian.SetProduct(p.inverse, p.product.SetProduct(p.field.Jacobian, p.axes))
	return true
}

// contracts reports whether the flow brings every point of a box that holds
// the root nearer to it. Across a seam, every piece must vanish at the center.
func (p *proof) contracts(box interval.Box) bool {
	p.field.Over(box)
	return p.linearize(p.Center) && (!p.field.Rough() || p.field.Anchor.IsZero()) && p.jacobian.NegativeDefinite()
}

// core sets the level to one, at most ceiling, up to which the flow contracts.
// The equilibrium is within slip of the center, so the ball about it of radius
// level + slip is invariant, and lies in the ball of radius level + 2 slip.
func (p *proof) core(ceiling float64) bool {
	slip := p.levelOf(p.root)
	for level := ceiling; level > max(4*slip, 1e-30*ceiling); level *= 0.6 {
		if p.contracts(p.bounds(interval.Around(level, 2*slip).Hi)) {
			p.Level = level
			return true
		}
	}
	return false
}

// shell raises the level from the core's toward ceiling. It takes boxes nearest
// first, so whenever it stops, all below the nearest one left is proved.
func (p *proof) shell(ctx context.Context, ceiling, tolerance float64, budget int) error {
	inner, goal := p.Level, ceiling
	queue := boxQueue{{slices.Repeat(interval.Box{interval.Around(0, ceiling)}, len(p.Center)), inner}}
	for limit := p.field.Work + budget; len(queue) > 0 && queue[0].nearest < goal; {
		if p.field.Work >= limit || len(queue) >= roots.MaxOpen {
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		next := heap.Pop(&queue).(queued)
		proved, axis, doomed := p.descends(next.u, tolerance*next.nearest)
		if proved {
			continue
		}
		// Come within the tolerance of a doomed box, and no closer.
		if distance := p.middle.Norm().Lo; doomed && distance > 0.99*inner {
			goal = min(goal, (1-tolerance)*distance)
		}
		lower, upper := next.u.Split(axis, next.u[axis].Mid())
		for _, half := range []interval.Box{lower, upper} {
			if norm := half.Norm(); norm.Hi >= inner && norm.Lo < goal {
				heap.Push(&queue, queued{half, max(norm.Lo, inner)})
			}
		}
	}
	if len(queue) > 0 {
		goal = min(goal, queue[0].nearest)
	}
	p.Level = max(inner, goal*(1-margin))
	return nil
}

// descends tries to prove u·v < 0 on a box. Failing that, it names the side to
// split, and says whether the box is doomed: if the inequality seems false at
// its middle, or the box is narrower than finest and still has no bounds.
func (p *proof) descends(u interval.Box, finest float64) (proved bool, axis int, doomed bool) {
	p.field.Work += 10 * len(u) * len(u)
	value := p.field.Over(p.place(p.box, u))
	if u.Dot(p.inverse.Apply(p.velocity, value)).Hi < 0 {
		return true, 0, false
	}
	for i, side := range u {
		p.middle[i] = interval.Point(side.Mid())
		p.offset[i] = side.Sub(p.middle[i])
		if side.Width() > u[axis].Width() {
			axis = i
		}
	}
	exact := p.place(p.box, p.middle)
	center := exact.Mid()
	if !p.linearize(center) || !p.jacobian.Bounded() {
		return false, axis, u[axis].Width() < finest/4
	}
	// The center is the image of the middle only up to rounding.
	for i := range exact {
		exact[i] = exact[i].Sub(interval.Point(center[i]))
	}
	for i, row := range p.field.Jacobian {
		p.product[0][i] = p.field.Anchor[i].Add(row.Dot(exact))
	}
	atMiddle := p.middle.Dot(p.inverse.Apply(p.velocity, p.product[0]))
	variation, steepest := p.variation()
	if atMiddle.Add(variation).Hi < 0 {
		return true, 0, false
	}
	if p.field.Rough() { // the anchor covers pieces that may not apply at the middle
		return false, axis, u[axis].Width() < finest/4
	}
	if 64*u[steepest].Width() > u[axis].Width() {
		axis = steepest
	}
	return false, axis, !(atMiddle.Hi < 0)
}

// variation bounds the change of u·v from the middle m to m + δ,
//
//	(v(m) + Aᵀm)·δ + δᵀAδ,
//
// in which a rotation cancels. It also returns the side that adds most.
func (p *proof) variation() (total interval.Interval, steepest int) {
	largest := 0.0
	for j, delta := range p.offset {
		slope := p.velocity[j]
		for i, row := range p.jacobian {
			slope = slope.Add(row[j].Mul(p.middle[i]))
		}
		term := slope.Mul(delta).Add(p.jacobian[j][j].Mul(delta.Square()))
		for i := range p.offset {
			if i != j {
				cross := p.jacobian[i][j].Add(p.jacobian[j][i]).Mul(delta).Mul(p.offset[i]).Scale(0.5)
				term = term.Add(cross)
			}
		}
		if total = total.Add(term); term.Hi > largest {
			largest, steepest = term.Hi, j
		}
	}
	return total, steepest
}

// A queued box has no unproved point nearer to the origin than nearest.
type queued struct {
	u       interval.Box
	nearest float64
}

// A boxQueue is a heap with the nearest box on top.
type boxQueue []queued

func (q *boxQueue) Len() int           { return len(*q) }
func (q *boxQueue) Less(i, j int) bool { return (*q)[i].nearest < (*q)[j].nearest }
func (q *boxQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *boxQueue) Push(box any)       { *q = append(*q, box.(queued)) }

func (q *boxQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

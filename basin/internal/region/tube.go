package region

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A tube follows all trajectories from a cell of the plane at once. At any one
// time they lie in the zonotope center + Σ [−1, 1]·generator, which unlike a
// box does not swell when the flow turns or shears it.
type tube struct {
	field *enclose.Field
	units [2]float64 // the domain's widths

	center     []float64
	generators [][2]float64
	box        interval.Box // holds the zonotope
	velocity   interval.Box // on the last step
	sweep      interval.Box // holds the trajectories during a step
	stiffness  float64      // the Jacobian's norm on the last step
}

// Generators are summed and multiplied in floating point. With fewer than a
// thousand, this factor and term cover the rounding and any underflow.
const (
	rounding  = 0x1p-40
	underflow = 0x1p-1000
)

func newTube(field *enclose.Field, domain interval.Box) *tube {
	return &tube{
		field: field, units: [2]float64{domain[0].Width(), domain[1].Width()},
		center: make([]float64, 2), box: make(interval.Box, 2), velocity: make(interval.Box, 2), sweep: make(interval.Box, 2),
	}
}

// start puts the tube on a cell, and reports whether the field has bounds there.
func (t *tube) start(cell interval.Box) bool {
	t.generators = t.generators[:0]
	t.settle([2]interval.Interval(cell))
	return t.bound(t.box)
}

// settle moves the center into a box, and adds generators that cover the box.
func (t *tube) settle(box [2]interval.Interval) {
	for i, side := range box {
		var generator [2]float64
		t.center[i] = side.Mid()
		generator[i] = side.Sub(interval.Point(t.center[i])).Mag()
		t.generators = append(t.generators, generator)
	}
	var x, y float64
	for _, g := range t.generators {
		x, y = x+math.Abs(g[0]), y+math.Abs(g[1])
	}
	t.box[0], t.box[1] = interval.Around(t.center[0], x*(1+rounding)), interval.Around(t.center[1], y*(1+rounding))
}

// bound encloses the field and its Jacobian on a box that holds the center.
func (t *tube) bound(box interval.Box) bool {
	t.field.Over(box)
	if !t.field.Linearize(t.center) || !t.field.Jacobian.Bounded() {
		return false
	}
	copy(t.velocity, t.field.Tighten(t.center))
	t.stiffness = 0
	for i, row := range t.field.Jacobian {
		t.stiffness = max(t.stiffness, (row[0].Mag()*t.units[0]+row[1].Mag()*t.units[1])/t.units[i])
	}
	return t.velocity.Bounded()
}

// advance moves on by about the given share of the domain, or reports that it cannot.
func (t *tube) advance(stride float64) bool {
	speed := max(t.velocity[0].Mag()/t.units[0], t.velocity[1].Mag()/t.units[1])
	h := min(stride/speed, 0.3/t.stiffness)
	for range 3 {
		if t.confine(h) {
			t.step(h)
			return t.box.Bounded()
		}
		h /= 2
	}
	return false
}

// confine finds a box that no trajectory leaves within time h: one whose
// interior holds box + [0, h]·f(itself).
func (t *tube) confine(h float64) bool {
	t.field.Work += 60
	during := interval.Interval{Hi: h}
	for i, side := range t.box {
		move := during.Mul(t.velocity[i])
		t.sweep[i] = side.Add(move).Add(interval.Around(0, 0.3*move.Width()+0.05*side.Width()))
	}
	if !t.sweep.Bounded() || !t.bound(t.sweep) {
		return false
	}
	for i, side := range t.box {
		if !side.Add(during.Mul(t.velocity[i])).Inside(t.sweep[i]) {
			return false
		}
	}
	return true
}

// step applies, with J and f enclosed on the confining box and c the center,
//
//	x(h) ∈ c + h f(c) + (h²/2) J f + (I + hJ)(x(0) − c).
//
// The middle of I + hJ maps the generators, and all the rest becomes new ones.
func (t *tube) step(h float64) {
	t.field.Work += 30 + len(t.generators)/4
	var m [2][2]float64
	var rest [2]interval.Interval
	for i, row := range t.field.Jacobian {
		drift := t.field.Anchor[i].Add(row.Dot(t.velocity).Scale(h).Scale(0.5)).Scale(h)
		for j, entry := range row {
			entry = entry.Scale(h)
			if i == j {
				entry = entry.Add(interval.Point(1))
			}
			m[i][j] = entry.Mid()
			spread := entry.Sub(interval.Around(m[i][j], rounding*math.Abs(m[i][j])))
			drift = drift.Add(spread.Mul(t.box[j].Sub(interval.Point(t.center[j]))))
		}
		rest[i] = drift.Add(interval.Around(t.center[i], underflow))
	}
	for k, g := range t.generators {
		t.generators[k] = [2]float64{math.FMA(m[0][0], g[0], m[0][1]*g[1]), math.FMA(m[1][0], g[0], m[1][1]*g[1])}
	}
	t.settle(rest)
}

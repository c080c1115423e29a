// Package roots finds all equilibria of a field in a box, by bisection and
// Krawczyk's test, and proves their stability.
package roots

import (
	"context"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A Root is a box that holds an equilibrium.
type Root struct {
	Box interval.Box
	// Doubt is empty if the box holds exactly one. Otherwise the box is a short
	// interval across which a field on the line changes sign, and this says why
	// no more is known.
	Doubt     Reason
	Stability Stability
	Growth    float64 // the largest real part of the Jacobian's eigenvalues, or NaN
}

// A Part is a box that may or may not hold equilibria.
type Part struct {
	Box    interval.Box
	Reason Reason
}

// A Reason says why a box could not be decided.
type Reason string

// The reasons.
const (
	Degenerate Reason = "the field is flat, or too close to zero to tell its sign"
	Jump       Reason = "the field may jump, as it does at a kink of the risk"
	Undefined  Reason = "the formula may have a pole or no value"
	Exhausted  Reason = "the search ran out of budget, as it does on a curve of equilibria"
)

// A Result accounts for a whole domain: no equilibrium lies outside its roots
// and undecided parts. Both are sorted by their coordinates.
type Result struct {
	Roots     []Root
	Undecided []Part
}

// MaxOpen is the most boxes that a search may hold at once, which bounds its memory.
const MaxOpen = 1 << 20

// Find searches the domain until it is decided or the field has done the given
// amount of further work.
func Find(ctx context.Context, field *enclose.Field, domain interval.Box, budget int) (Result, error) {
	s := &search{field: field, domain: domain}
	// Breadth first, so that one hard spot cannot starve the rest.
	queue := []interval.Box{slices.Clone(domain)}
	for limit := field.Work + budget; 0 < len(queue) && len(queue) < MaxOpen && field.Work < limit; {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		queue = s.examine(queue[0], queue[1:])
	}
	// What is left may hold equilibria that are easy to reach, if hard to count.
	const guesses = 100
	for i, box := range queue {
		if i%(len(queue)/guesses+1) == 0 && ctx.Err() == nil {
			s.guess(box.Mid())
		}
		s.Undecided = append(s.Undecided, Part{box, Exhausted})
	}
	s.Undecided = merge(coarsen(s.Undecided, domain))
	for i := range s.Roots {
		s.Roots[i].Stability, s.Roots[i].Growth = stability(field, s.Roots[i].Box, domain)
	}
	if len(domain) == 1 {
		s.bracket()
	}
	slices.SortFunc(s.Roots, func(a, b Root) int { return slices.CompareFunc(a.Box, b.Box, order) })
	return s.Result, ctx.Err()
}

// order leaves coordinates that may be equal tied, so that rounding does not rank them.
func order(a, b interval.Interval) int { return a.Sub(b).Sign() }

type search struct {
	Result
	field  *enclose.Field
	domain interval.Box
}

// examine decides a box, or adds to the queue the parts of it that remain.
func (s *search) examine(box interval.Box, queue []interval.Box) []interval.Box {
	s.field.Work += 20 * len(box)
	value := s.field.Over(box)
	if excludesZero(value) {
		return queue
	}
	center := box.Mid()
	linear := s.field.Linearize(center) && s.field.Jacobian.Bounded()
	if linear && excludesZero(s.field.Tighten(center)) {
		return queue
	}
	reason, axis := s.obstacle(value), s.axis(box, linear)
	if s.drowned(value, linear) {
		axis = -1
	}
	if !value.Defined() && s.hopeless(box) {
		axis = -1
	}
	if linear {
		if image := s.krawczyk(box, center); image != nil {
			if image.Disjoint(box) {
				return queue
			}
			contracts := true
			for i, side := range box {
				box[i] = side.Tighten(image[i])
				contracts = contracts && image[i].Width() <= side.Width()/2+s.finest(side, i)
			}
			if (contracts || axis < 0) && s.isolate(box) {
				return queue
			}
		}
	}
	if axis < 0 {
		s.Undecided = append(s.Undecided, Part{box, reason})
		return queue
	}
	if box[axis].Width() <= s.finest(box[axis], axis) { // it has just been contracted
		return append(queue, box)
	}
	lower, upper := box.Split(axis, box[axis].Mid())
	return append(queue, lower, upper)
}

func excludesZero(value interval.Box) bool {
	return slices.ContainsFunc(value, func(x interval.Interval) bool { return x.Sign() != 0 })
}

// obstacle names what would be to blame if the last box stayed undecided.
func (s *search) obstacle(value interval.Box) Reason {
	switch {
	case !value.Bounded():
		return Undefined
	case s.field.Rough():
		return Jump
	}
	return Degenerate
}

// drowned reports whether the field over the last box is as small as the
// rounding error at one point of it, so that smaller boxes would show no more.
func (s *search) drowned(value interval.Box, linear bool) bool {
	const underflow = 1e-280
	for i, component := range value {
		noise := underflow
		if linear && s.field.Anchor[i].Contains(0) && !s.field.Rough() {
			noise += 4 * s.field.Anchor[i].Width()
		}
		if !(component.Width() <= noise) {
			return false
		}
	}
	return true
}

// hopeless reports whether to give up a box on which the field may be
// undefined. Following a curve of poles, or covering a stretch without values,
// would take the whole budget.
func (s *search) hopeless(box interval.Box) bool {
	size := 0.0
	low, high := make([]float64, len(box)), make([]float64, len(box))
	for i, side := range box {
		size, low[i], high[i] = max(size, side.Width()/s.domain[i].Width()), side.Lo, side.Hi
	}
	if len(box) > 1 && size < 0x1p-10 {
		return true
	}
	return size < 0x1p-6 && !s.field.At(low).Defined() && !s.field.At(high).Defined() && !s.field.At(box.Mid()).Defined()
}

// finest returns the width at which a side is no longer split.
func (s *search) finest(side interval.Interval, axis int) float64 {
	return max(0x1p-48*side.Mag(), 0x1p-70*min(s.domain[axis].Width(), 1))
}

// axis picks the side to split, or −1 if all are too short. It favors the side
// that accounts for most of the field's variation, which suits any scaling.
func (s *search) axis(box interval.Box, linear bool) int {
	best, highest := -1, 0.0
	for j, side := range box {
		if side.Width() <= s.finest(side, j) {
			continue
		}
		score := side.Width() / s.domain[j].Width()
		for _, row := range s.field.Jacobian {
			total := math.SmallestNonzeroFloat64
			for k, entry := range row {
				total += entry.Mag() * box[k].Width()
			}
			if share := row[j].Mag() * side.Width() / total; linear && share <= 1 {
				score += share
			}
		}
		if score > highest {
			best, highest = j, score
		}
	}
	return best
}

package roots

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/loopcheck/loopcheck/internal/interval"
)

// krawczyk returns, for the box that the field was just linearized on,
//
//	K = c − Y f(c) + (I − Y J)(box − c),
//
// or nil if that is unbounded. For any matrix Y, K holds every equilibrium in
// the box; and if the field is continuous and K lies in the box's interior,
// there is exactly one. See Neumaier, Interval Methods for Systems of
// Equations, section 5.1.
func (s *search) krawczyk(box interval.Box, center []float64) interval.Box {
	dim := len(box)
	s.field.Work += 100 + 3*dim*dim*dim
	if !s.field.Jacobian.Bounded() {
		return nil
	}
	// A poorly conditioned inverse, as bad scaling gives, is still a valid Y.
	inverse := s.field.Jacobian.Mid()
	if err := inverse.Inverse(inverse); errors.Is(err, mat.Condition(math.Inf(1))) {
		return nil
	}
	y, offset := interval.Exactly(inverse), make(interval.Box, dim)
	for i, side := range box {
		offset[i] = interval.Point(center[i]).Sub(side)
	}
	image := make(interval.Box, dim)
	for i, row := range interval.NewMatrix(dim).SetProduct(y, s.field.Jacobian) {
		row[i] = row[i].Sub(interval.Point(1))
		image[i] = interval.Point(center[i]).Add(row.Dot(offset).Sub(y[i].Dot(s.field.Anchor)))
	}
	if !image.Bounded() {
		return nil
	}
	return image
}

// step linearizes the field on a box and returns its Krawczyk image, or nil.
func (s *search) step(box interval.Box, center []float64) interval.Box {
	if s.field.Over(box); !s.field.Linearize(center) {
		return nil
	}
	return s.krawczyk(box, center)
}

// isolate tries to prove that a slightly larger box holds exactly one
// equilibrium, and records it. Enlarging finds those on a face, too.
func (s *search) isolate(box interval.Box) bool {
	for range 3 {
		wider := make(interval.Box, len(box))
		for i, side := range box {
			wider[i] = side.Add(interval.Around(0, side.Width()/4+s.finest(side, i)))
		}
		image := s.step(wider, wider.Mid())
		if image == nil {
			return false
		}
		if s.field.Rough() {
			return s.isolateOnSeam(wider, image.Simplest())
		}
		if image.Inside(wider) {
			s.record(s.refine(image))
			return true
		}
		box = image
	}
	return false
}

// isolateOnSeam handles a box in which pieces of the field meet. If all vanish
// at one point, and each passes the test, that point is the only equilibrium.
func (s *search) isolateOnSeam(box interval.Box, point []float64) bool {
	if !interval.Points(point).Within(box) {
		return false
	}
	image := s.step(box, point)
	if image == nil || !s.field.Anchor.IsZero() || !image.Inside(box) {
		return false
	}
	s.record(interval.Points(point))
	return true
}

// refine shrinks a box around its one equilibrium until rounding stops it.
func (s *search) refine(box interval.Box) interval.Box {
	for shrank := true; shrank; {
		image := s.step(box, box.Mid())
		shrank = false
		for i, side := range image {
			side = box[i].Tighten(side)
			shrank = shrank || box[i].Width() > s.finest(side, i) && side.Width() < 0.9*box[i].Width()
			box[i] = side
		}
		shrank = shrank || s.shave(box)
	}
	return box
}

// shave cuts from a box an outer quarter on which the field cannot vanish, and
// reports whether there was one. That goes on where a loose Jacobian stalls.
func (s *search) shave(box interval.Box) bool {
	for i, side := range box {
		if side.Width() <= 0x1p20*s.finest(side, i) {
			continue
		}
		low, rest := box.Split(i, side.Lo+side.Width()/4)
		if !excludesZero(s.field.Over(low)) {
			var high interval.Box
			if rest, high = box.Split(i, side.Hi-side.Width()/4); !excludesZero(s.field.Over(high)) {
				continue
			}
		}
		copy(box, rest)
		return true
	}
	return false
}

// record keeps an equilibrium, unless it lies outside the domain or was
// already reached from another box.
func (s *search) record(box interval.Box) {
	known := slices.ContainsFunc(s.Roots, func(r Root) bool { return !r.Box.Disjoint(box) })
	s.field.Work += len(s.Roots) / 4
	if !known && !box.Disjoint(s.domain) {
		s.Roots = append(s.Roots, Root{Box: box})
	}
}

// guess follows Newton's method from x, which is what Krawczyk's operator does
// to a point, and records the equilibrium that it reaches.
func (s *search) guess(x []float64) {
	for range 30 {
		image := s.step(interval.Points(x), x)
		if image == nil {
			return
		}
		settled := true
		for i, side := range image {
			settled = settled && math.Abs(side.Mid()-x[i]) <= side.Width()+s.finest(side, i)
		}
		if settled {
			s.isolate(image)
			return
		}
		x = image.Mid()
	}
}

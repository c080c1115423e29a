package roots

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/internal/interval"
)

// merge replaces neighboring parts by their hulls, so that a reader gets a few
// boxes in place of thousands.
func merge(parts []Part) []Part {
	for {
		slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.Box[0].Lo, b.Box[0].Lo) })
		var merged []Part
		for _, part := range parts {
			recent := merged
			if len(part.Box) == 1 { // in sorted order, only the last can adjoin
				recent = merged[max(len(merged)-1, 0):]
			}
			if k := slices.IndexFunc(recent, part.adjoins); k >= 0 {
				recent[k].absorb(part)
			} else {
				merged = append(merged, part)
			}
		}
		if len(merged) == len(parts) {
			return merged
		}
		parts = merged
	}
}

// coarsen joins the parts that share a cell of a grid, on the finest grid that
// leaves few enough for [merge], which above one dimension compares every pair.
func coarsen(parts []Part, domain interval.Box) []Part {
	const few = 1024
	for cells := 64.0; len(parts) > few && len(domain) > 1; cells /= 2 {
		var joined []Part
		index, key := map[string]int{}, make([]byte, len(domain))
		for _, part := range parts {
			for i, side := range part.Box {
				key[i] = byte(cells * (side.Mid() - domain[i].Lo) / domain[i].Width())
			}
			if k, seen := index[string(key)]; seen {
				joined[k].absorb(part)
			} else {
				index[string(key)], joined = len(joined), append(joined, part)
			}
		}
		parts = joined
	}
	return parts
}

// adjoins allows a small gap, since rounding frays the edge of a flat stretch.
func (p Part) adjoins(other Part) bool {
	return slices.EqualFunc(p.Box, other.Box, func(a, b interval.Interval) bool {
		gap := 0.0
		if p.Reason == Degenerate && other.Reason == Degenerate {
			gap = min(max(a.Width(), b.Width())/8, 16*min(a.Width(), b.Width()))
		}
		return !a.Add(interval.Around(0, gap)).Disjoint(b)
	})
}

// absorb makes p cover another part too, under the graver reason.
func (p *Part) absorb(other Part) {
	for i, side := range other.Box {
		p.Box[i] = p.Box[i].Hull(side)
	}
	gravity := []Reason{Degenerate, Jump, Exhausted, Undefined}
	if slices.Index(gravity, other.Reason) > slices.Index(gravity, p.Reason) {
		p.Reason = other.Reason
	}
}

// Gap returns the open stretch around a box on the line that holds no other
// root or undecided part, as far as the ends of the domain.
func (r Result) Gap(box, domain interval.Box) interval.Interval {
	own, gap := box[0], domain[0].Hull(box[0])
	limit := func(other interval.Interval) {
		if other.Lo < own.Lo {
			gap.Lo = max(gap.Lo, min(other.Hi, own.Lo))
		}
		if other.Hi > own.Hi {
			gap.Hi = min(gap.Hi, max(other.Lo, own.Hi))
		}
	}
	for _, root := range r.Roots {
		limit(root.Box[0])
	}
	for _, part := range r.Undecided {
		limit(part.Box[0])
	}
	return gap
}

// bracket turns into roots the short undecided parts of the line across which
// the field stays finite and changes sign, such as the flat bottom of x⁴.
// Trajectories cannot leave such a part if it attracts, whatever is inside.
func (s *search) bracket() {
	var undecided []Part
	var brackets []Root
	for _, part := range s.Undecided {
		if root, ok := s.reversal(part); ok {
			brackets = append(brackets, root)
		} else {
			undecided = append(undecided, part)
		}
	}
	s.Roots = slices.DeleteFunc(s.Roots, func(r Root) bool {
		return slices.ContainsFunc(brackets, func(b Root) bool { return r.Box.Within(b.Box) })
	})
	s.Roots, s.Undecided = append(s.Roots, brackets...), undecided
}

// reversal returns a part as a root, if the field changes sign across it.
func (s *search) reversal(part Part) (_ Root, ok bool) {
	const short = 1e-3
	own, domain := part.Box[0], s.domain[0]
	if part.Reason != Degenerate && part.Reason != Jump || own.Width() > short*domain.Width() {
		return Root{}, false
	}
	gap := s.Gap(part.Box, s.domain)
	left, right := s.sign(gap.Lo, own.Lo), s.sign(own.Hi, gap.Hi)
	// On the domain's edge, one side has not been searched: take in a little of it.
	switch wider := own.Add(interval.Around(0, 2*own.Width())); {
	case own.Lo <= domain.Lo:
		own.Lo, left = wider.Lo, s.field.Over(interval.Box{interval.Rounded(wider.Lo)})[0].Sign()
	case own.Hi >= domain.Hi:
		own.Hi, right = wider.Hi, s.field.Over(interval.Box{interval.Rounded(wider.Hi)})[0].Sign()
	}
	root := Root{Box: interval.Box{own}, Doubt: part.Reason, Stability: Attracting, Growth: math.NaN()}
	if left < 0 {
		root.Stability = Unstable
	}
	// A jump that repels is no equilibrium: the field is not zero on either side.
	reverses := left*right < 0 && (left > 0 || part.Reason != Jump)
	return root, reverses && (own == part.Box[0] || s.field.Over(root.Box).Bounded())
}

// sign returns the sign of the field on an open stretch without equilibria,
// where it cannot change, or 0 if the stretch is empty.
func (s *search) sign(from, to float64) int {
	if middle := (interval.Interval{Lo: from, Hi: to}).Mid(); from < middle && middle < to {
		return s.field.At([]float64{middle})[0].Sign()
	}
	return 0
}

package region

import (
	"context"

	"github.com/loopcheck/loopcheck/basin/internal/roots"
	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// margin is the share of a certified length that is given up, so that its
// ends survive being printed and simulated.
const margin = 1e-7

// A Stretch is a certified part of the line.
type Stretch struct {
	Interval interval.Interval // within the domain
	Radius   float64           // of a certified ball about the attractor, which may reach past the domain
}

// OnLine certifies the basin of an attracting root on the line. The search has
// proved that the field has no zero or pole up to the next root or undecided
// part, so it points toward the attractor all the way from there. The budget
// is for a search past the ends of the domain.
func OnLine(ctx context.Context, field *enclose.Field, found roots.Result, root roots.Root, domain interval.Box, budget int) (Stretch, error) {
	center := interval.Point(root.Box[0].Simplest())
	gap := found.Gap(root.Box, domain)
	open := func(end float64) bool {
		return (end <= domain[0].Lo || end >= domain[0].Hi) && !blocked(found, root, end)
	}
	ends := [2]float64{gap.Lo, gap.Hi}
	var lengths [2]float64
	for k, end := range ends {
		if !open(end) {
			ends[k] = stepBack(end, center.Lo)
		}
		lengths[k] = interval.Point(ends[k]).Sub(center).Mig()
	}
	stretch := Stretch{interval.Interval{Lo: ends[0], Hi: ends[1]}.Tighten(domain[0]), min(lengths[0], lengths[1])}

	// The domain only says where to look. If it is what limits the ball, look further.
	longer := max(lengths[0], lengths[1])
	if budget > 0 && (open(gap.Lo) && lengths[0] < longer || open(gap.Hi) && lengths[1] < longer) {
		window := interval.Box{interval.Around(center.Lo, longer)}
		beyond, err := roots.Find(ctx, field, window, budget)
		if err != nil {
			return Stretch{}, err
		}
		stretch.Radius = max(stretch.Radius, clearance(beyond, root, window))
	}
	return stretch, nil
}

// blocked reports whether x belongs to an undecided part or to another root.
func blocked(found roots.Result, own roots.Root, x float64) bool {
	for _, root := range found.Roots {
		if root.Box[0] != own.Box[0] && root.Box[0].Contains(x) {
			return true
		}
	}
	for _, part := range found.Undecided {
		if part.Box[0].Contains(x) {
			return true
		}
	}
	return false
}

// clearance returns the radius of a ball about a root that a second search has
// shown to hold nothing else. That search finds the root again, in a box that
// may differ; whatever else it finds, or finds out of place, limits the ball.
func clearance(found roots.Result, own roots.Root, window interval.Box) float64 {
	center, matches := own.Box[0].Simplest(), 0
	gap := interval.Point(center)
	for _, root := range found.Roots {
		if !root.Box.Disjoint(own.Box) {
			matches++
			if root.Stability == roots.Attracting && (root.Doubt == "" || own.Doubt != "") {
				gap = found.Gap(root.Box, window)
			}
		}
	}
	if matches != 1 || !gap.Contains(center) {
		return 0
	}
	around := interval.Interval{Lo: stepBack(gap.Lo, center), Hi: stepBack(gap.Hi, center)}.Sub(interval.Point(center))
	return min(-around.Lo, around.Hi) * (1 - margin/100)
}

// stepBack moves an end toward the center, by at least one float64.
func stepBack(end, center float64) float64 {
	if end < center {
		return min(interval.Rounded(end+margin*(center-end)).Hi, center)
	}
	return max(interval.Rounded(end-margin*(end-center)).Lo, center)
}

package curvature

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/loopcheck/loopcheck/basin/internal/sphere"
	"github.com/loopcheck/loopcheck/theory/attraction"
)

// A Profile gives the constants about one minimizer for any radius up to its
// reach. Only one goroutine may use it.
type Profile struct {
	probe      *probe
	directions [][]float64
	records    [quantities][]record // by distance, each beating those before
	critical   float64              // the distance to the nearest other critical point
}

// A record is a sample that is the most extreme up to its distance.
type record struct {
	sample
	peak *sample // a local maximum near it, once one has been found
}

// Landmarks are points that samples might miss and that bear on the constants.
type Landmarks struct {
	Points [][]float64 // to be sampled, such as the equilibria of the RGD flow
	// Critical is the distance to the nearest other point where G may vanish.
	Critical float64
}

// NewProfile samples the ball of the given reach about center.
func NewProfile(ctx context.Context, l *Landscape, center []float64, reach float64, landmarks Landmarks) (*Profile, error) {
	p := &Profile{probe: newProbe(l, center, reach), directions: sphere.Directions(l.dim, 48), critical: landmarks.Critical}
	count := 64
	if l.dim == 1 {
		count = 256
	}
	distances := slices.Concat(
		floats.Span(make([]float64, count), 0, reach),
		floats.LogSpan(make([]float64, count/2), 2*p.probe.nearest, reach/4),
	)
	var samples []sample
	for _, distance := range distances {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, direction := range p.directions {
			samples = append(samples, p.probe.at(distance, direction))
		}
	}
	for _, x := range landmarks.Points {
		direction := floats.SubTo(make([]float64, l.dim), x, center)
		if distance := floats.Norm(direction, 2); p.probe.nearest < distance && distance <= reach {
			floats.Scale(1/distance, direction)
			samples = append(samples, p.probe.at(distance, direction))
		}
	}
	for q := range p.records {
		p.records[q] = records(samples, q)
	}
	return p, nil
}

// records keeps the samples that beat all nearer ones in one quantity.
func records(samples []sample, q int) []record {
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.distance, b.distance) })
	list := []record{{sample: samples[0]}}
	for _, s := range samples {
		last := &list[len(list)-1]
		switch {
		case s.values[q] <= last.values[q]:
		case s.distance == last.distance:
			last.sample = s
		default:
			list = append(list, record{sample: s})
		}
	}
	return list
}

// Constants returns the tightest constants on the ball of the given radius,
// with δ1 = 0. They may be out of the range that the paper assumes.
func (p *Profile) Constants(radius float64) attraction.Constants {
	rim := make([]sample, len(p.directions))
	for k, direction := range p.directions {
		rim[k] = p.probe.at(radius, direction)
	}
	var extremes [quantities]float64
	for q := range extremes {
		edge := slices.MaxFunc(rim, func(a, b sample) int { return cmp.Compare(a.values[q], b.values[q]) })
		extremes[q] = p.extreme(q, radius, edge)
	}
	if radius >= p.critical {
		extremes[c3] = 0
	}
	return attraction.Constants{
		C1: -extremes[c1], C2: extremes[c2], C3: max(-extremes[c3], 0), C4: extremes[c4],
		Epsilon: max(extremes[epsilon], 0), Delta2: p.probe.delta, Radius: radius,
	}
}

// extreme polishes the better of the record within the radius and a sample on its edge.
func (p *Profile) extreme(q int, radius float64, edge sample) float64 {
	list := p.records[q]
	r := &list[sort.Search(len(list), func(i int) bool { return list[i].distance > radius })-1]
	if r.peak != nil && r.peak.distance <= radius && r.peak.values[q] >= edge.values[q] {
		return r.peak.values[q]
	}
	if edge.values[q] > r.values[q] {
		return p.probe.polish(edge, q, radius).values[q]
	}
	peak := p.probe.polish(r.sample, q, radius)
	if peak.distance < radius {
		r.peak = &peak
	}
	return peak.values[q]
}

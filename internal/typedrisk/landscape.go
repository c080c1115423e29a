package typedrisk

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/formula"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A Landscape bounds a risk over boxes of decisions, as a search for its global
// minimizer needs. Each goroutine needs its own.
type Landscape struct {
	Domain [][2]float64
	Boxes  int // how many one search can afford

	slopes, curvatures func(interval.Box) interval.Box
	inputs, mean       interval.Box
}

// Landscapes returns a function that makes landscapes of the risk, or nil if
// the risk is convex whatever is deployed.
func (m *Model) Landscapes(domain [][2]float64) func() *Landscape {
	dim, inputs := len(m.X), slices.Concat(m.X, m.Y)
	curvatures := formula.Compile(inputs, append(Hessian(m.Risk, m.X, m.X), m.Risk)...)
	if convex(enclose.Outputs(curvatures, slices.Repeat(interval.Box{interval.Entire()}, 2*dim)), dim, 0) {
		return func() *Landscape { return nil }
	}
	slopes := formula.Compile(inputs, append(Gradient(m.Risk, m.X), m.Risk)...)
	const work = 100_000 // a few milliseconds
	boxes := min(max(work/enclose.Cost(slopes), 16), 1000/dim)
	return func() *Landscape {
		return &Landscape{Domain: domain, Boxes: boxes, slopes: enclose.Function(slopes), curvatures: enclose.Function(curvatures)}
	}
}

// Enclose bounds the mean risk over some deployed decisions, which stand end to
// end, and its gradient. The next call overwrites that.
func (l *Landscape) Enclose(box interval.Box, deployed []float64) (value interval.Interval, gradient interval.Box) {
	mean := l.average(l.slopes, box, deployed)
	return mean[len(box)], mean[:len(box)]
}

// Convex reports whether that mean, with a ridge, is proved convex on a box.
func (l *Landscape) Convex(box interval.Box, deployed []float64, ridge float64) bool {
	return convex(l.average(l.curvatures, box, deployed), len(box), ridge)
}

func (l *Landscape) average(f func(interval.Box) interval.Box, box interval.Box, deployed []float64) interval.Box {
	dim := len(box)
	l.inputs, l.mean = append(append(l.inputs[:0], box...), box...), l.mean[:0]
	for y := range slices.Chunk(deployed, dim) {
		l.inputs[dim:].SetPoint(y)
		for i, term := range f(l.inputs) {
			if i == len(l.mean) {
				l.mean = append(l.mean, term)
			} else {
				l.mean[i] = l.mean[i].Add(term)
			}
		}
	}
	for i := 0; i < len(l.mean) && len(deployed) > dim; i++ {
		l.mean[i] = l.mean[i].Div(interval.Point(float64(len(deployed) / dim)))
	}
	return l.mean
}

// convex judges enclosures of a Hessian, row by row, and then of the function.
func convex(enclosed interval.Box, dim int, ridge float64) bool {
	negated, dominant := interval.NewMatrix(dim), true
	for i, row := range negated {
		disc := interval.Point(ridge) // Gershgorin's
		for j, entry := range enclosed[i*dim:][:dim] {
			if row[j] = entry.Neg(); j == i {
				row[j], disc = row[j].Sub(interval.Point(ridge)), disc.Add(entry)
			} else {
				disc = disc.Add(interval.Around(0, entry.Mag()))
			}
		}
		dominant = dominant && disc.Lo >= 0
	}
	return enclosed.Defined() && (dominant || negated.NegativeDefinite())
}

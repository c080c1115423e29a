package figures

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// A frame is the data area of a panel, on which layers draw.
type frame struct {
	draw.Canvas
	x, y scale
}

// point places (x, y) on the canvas, and reports whether it can be drawn.
func (f frame) point(x, y float64) (vg.Point, bool) {
	u, v := f.x.position(x), f.y.position(y)
	// Clipping loses all precision on a point that is very far outside.
	const far = 1e9
	if excess := max(math.Abs(u), math.Abs(v)) / far; excess > 1 {
		u, v = u/excess, v/excess
	}
	return vg.Point{X: f.X(u), Y: f.Y(v)}, numeric.Finite(u) && numeric.Finite(v)
}

// runs returns the unbroken, thinned stretches of a series. Without xs, the
// series is drawn against 0, 1, 2, ….
func (f frame) runs(xs, ys []float64) [][]vg.Point {
	var (
		runs [][]vg.Point
		run  []vg.Point
	)
	xs = orIndices(xs, len(ys))
	n := min(len(xs), len(ys))
	for i := range n {
		p, ok := f.point(xs[i], ys[i])
		if ok {
			run = append(run, p)
		}
		if len(run) > 0 && (!ok || i == n-1) {
			runs, run = append(runs, thin(run)), nil
		}
	}
	return runs
}

func orIndices(xs []float64, n int) []float64 {
	if xs == nil {
		xs = make([]float64, n)
		for i := range xs {
			xs[i] = float64(i)
		}
	}
	return xs
}

// grain is the finest detail that a plot keeps.
const grain vg.Length = 0.5

// thin drops the points of a path that the eye would not miss. Of successive
// points in one column of width grain it keeps the first, the lowest, the
// highest and the last, so no spike is lost; then it straightens the result.
func thin(path []vg.Point) []vg.Point {
	if len(path) <= int(panelWidth/grain) {
		return straighten(path)
	}
	var kept []vg.Point
	for first := 0; first < len(path); {
		low, high, last := first, first, first
		for last+1 < len(path) && math.Abs(float64(path[last+1].X-path[first].X)) < float64(grain) {
			last++
			if path[last].Y < path[low].Y {
				low = last
			}
			if path[last].Y > path[high].Y {
				high = last
			}
		}
		previous := -1
		for _, i := range [...]int{first, min(low, high), max(low, high), last} {
			if i != previous {
				kept, previous = append(kept, path[i]), i
			}
		}
		first = last + 1
	}
	return straighten(kept)
}

// straighten replaces stretches that are straight to within a fraction of the
// grain by their chords.
func straighten(path []vg.Point) []vg.Point {
	const longest = 32 // bounds the work for each point
	kept := []vg.Point{path[0]}
	anchor := 0
	for end := 2; end < len(path); end++ {
		if end-anchor > longest || !straight(path[anchor:end+1]) {
			anchor = end - 1
			kept = append(kept, path[anchor])
		}
	}
	if len(path) > 1 {
		kept = append(kept, path[len(path)-1])
	}
	return kept
}

func straight(path []vg.Point) bool {
	chord := path[len(path)-1].Sub(path[0])
	for _, p := range path[1 : len(path)-1] {
		offset := p.Sub(path[0])
		along := min(max(offset.Dot(chord)/chord.Dot(chord), 0), 1)
		miss := offset.Sub(chord.Scale(along))
		if !(miss.Dot(miss) < grain*grain/16) { // a chord of no length gives NaN
			return false
		}
	}
	return true
}

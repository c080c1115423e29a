package region

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/loopcheck/loopcheck/internal/enclose"
	"github.com/loopcheck/loopcheck/internal/interval"
)

// A Hint tells which ellipsoid a simulated trajectory reached, and when. Hints
// choose which cells to try and in what order, and prove nothing.
type Hint struct {
	Ellipsoid int // an index, or negative for none
	Time      float64
}

func (h Hint) compare(other Hint) int { return cmp.Compare(h.Time, other.Time) }

// A Grid divides a planar domain into cells, and knows for some which
// ellipsoid all their trajectories enter.
type Grid struct {
	ellipsoids []*Ellipsoid
	edges      [2][]float64
	owners     [gridSize][gridSize]int32 // by row and column: an index plus one, or 0
}

const (
	gridSize    = 256
	coarsest    = 16  // the side, in cells, of the first squares tried
	longestTube = 400 // steps
	wave        = 64  // squares whose corners are simulated together
)

// A square is a block of cells, by its lowest column and row.
type square struct{ column, row, side int }

func (s square) corners() [4][2]int {
	return [4][2]int{{s.column, s.row}, {s.column + s.side, s.row}, {s.column, s.row + s.side}, {s.column + s.side, s.row + s.side}}
}

// quarters divides a square, unless it is a single cell.
func (s square) quarters() (parts []square) {
	if s.side /= 2; s.side > 0 {
		for _, corner := range s.corners() {
			parts = append(parts, square{corner[0], corner[1], s.side})
		}
	}
	return parts
}

// Grow extends certified ellipsoids, of which some may be nil, by squares whose
// flow provably enters one of them or squares already added. It works from the
// attractors outward, so that each square has only a short way to go, and divides
// those that fail.
func Grow(ctx context.Context, field *enclose.Field, ellipsoids []*Ellipsoid, domain interval.Box,
	simulate func(starts [][]float64) ([]Hint, error), budget int,
) (*Grid, error) {
	g := &Grid{ellipsoids: ellipsoids}
	for axis, side := range domain {
		for k := range gridSize {
			g.edges[axis] = append(g.edges[axis], min(side.Lo+side.Width()*float64(k)/gridSize, side.Hi))
		}
		g.edges[axis] = append(g.edges[axis], side.Hi)
	}
	var squares []square
	for k := range gridSize * gridSize / (coarsest * coarsest) {
		squares = append(squares, square{k * coarsest % gridSize, k * coarsest / gridSize * coarsest, coarsest})
	}
	var queue []candidate
	tube, hints := newTube(field, domain), map[[2]int]Hint{}
	for limit := field.Work + budget; field.Work < limit && len(squares)+len(queue) > 0; {
		if err := cmp.Or(ctx.Err(), g.survey(squares, hints, simulate)); err != nil {
			return nil, err
		}
		queue, squares = append(queue, candidates(squares, hints)...), nil
		slices.SortStableFunc(queue, func(a, b candidate) int { return a.compare(b.Hint) })
		for ; len(queue) > 0 && len(squares) < wave && field.Work < limit; queue = queue[1:] {
			if c := queue[0]; !c.agreed || !g.add(tube, c) {
				squares = append(squares, c.quarters()...)
			}
		}
	}
	return g, nil
}

// survey adds hints for the corners that lack them.
func (g *Grid) survey(squares []square, hints map[[2]int]Hint, simulate func([][]float64) ([]Hint, error)) error {
	var corners [][2]int
	var starts [][]float64
	for _, s := range squares {
		for _, corner := range s.corners() {
			if _, known := hints[corner]; !known {
				hints[corner] = Hint{}
				corners, starts = append(corners, corner), append(starts, []float64{g.edges[0][corner[0]], g.edges[1][corner[1]]})
			}
		}
	}
	found, err := simulate(starts)
	for k, hint := range found {
		hints[corners[k]] = hint
	}
	return err
}

// A candidate is a square of which some corner seems to reach an ellipsoid.
type candidate struct {
	square
	Hint        // its Time is the square's turn
	agreed bool // all corners reach the same one
}

// candidates gives a square the turn of its first corner to arrive, so that its
// quarters are not late for theirs. A cell has one try, and waits for its last.
func candidates(squares []square, hints map[[2]int]Hint) (list []candidate) {
	for _, s := range squares {
		var arrivals []Hint
		for _, corner := range s.corners() {
			if hint := hints[corner]; hint.Ellipsoid >= 0 {
				arrivals = append(arrivals, hint)
			}
		}
		if len(arrivals) == 0 {
			continue
		}
		turn := slices.MinFunc(arrivals, Hint.compare)
		if s.side == 1 {
			turn = slices.MaxFunc(arrivals, Hint.compare)
		}
		elsewhere := func(h Hint) bool { return h.Ellipsoid != turn.Ellipsoid }
		list = append(list, candidate{s, turn, len(arrivals) == 4 && !slices.ContainsFunc(arrivals, elsewhere)})
	}
	return list
}

// add tries to prove that a square flows into what its ellipsoid already owns.
func (g *Grid) add(t *tube, c candidate) bool {
	size := float64(c.side) / gridSize
	if !t.start(g.box(c.square)) {
		return false
	}
	for steps := 0; !g.owns(c.Ellipsoid, t.box); steps++ {
		swollen := max(t.box[0].Width()/t.units[0], t.box[1].Width()/t.units[1]) > 4*size+0.05
		if steps == longestTube || swollen || !t.advance(size/2+0.002) {
			return false
		}
	}
	for row := range c.side {
		for column := range c.side {
			g.owners[c.row+row][c.column+column] = int32(c.Ellipsoid + 1)
		}
	}
	return true
}

func (g *Grid) box(s square) interval.Box {
	return interval.Box{
		{Lo: g.edges[0][s.column], Hi: g.edges[0][s.column+s.side]},
		{Lo: g.edges[1][s.row], Hi: g.edges[1][s.row+s.side]},
	}
}

// owns reports whether a box lies in the k-th ellipsoid, or in its cells.
func (g *Grid) owns(k int, box interval.Box) bool {
	if g.ellipsoids[k].holds(box) {
		return true
	}
	var first, end [2]int
	for axis, edges := range g.edges {
		first[axis] = sort.Search(len(edges), func(i int) bool { return edges[i] > box[axis].Lo }) - 1
		end[axis] = max(sort.SearchFloat64s(edges, box[axis].Hi), first[axis]+1)
		if first[axis] < 0 || end[axis] > gridSize {
			return false
		}
	}
	for row := first[1]; row < end[1]; row++ {
		for _, owner := range g.owners[row][first[0]:end[0]] {
			if int(owner) != k+1 {
				return false
			}
		}
	}
	return true
}

// Cells returns each ellipsoid's cells, joined into runs along the first axis.
func (g *Grid) Cells() [][]interval.Box {
	all := make([][]interval.Box, len(g.ellipsoids))
	for row := range g.owners {
		for column, owner := range &g.owners[row] {
			if owner == 0 {
				continue
			}
			if runs := all[owner-1]; column > 0 && g.owners[row][column-1] == owner {
				runs[len(runs)-1][0].Hi = g.edges[0][column+1]
			} else {
				all[owner-1] = append(runs, g.box(square{column, row, 1}))
			}
		}
	}
	return all
}

// Radius returns the radius of a ball about the k-th ellipsoid's center that
// lies in the union of that ellipsoid and its cells.
func (g *Grid) Radius(k int) float64 {
	e := g.ellipsoids[k]
	var offsets [2][gridSize]interval.Interval
	radius := interval.Entire().Hi
	for axis, edges := range g.edges {
		center := interval.Point(e.Center[axis])
		radius = min(radius, center.Sub(interval.Point(edges[0])).Lo, interval.Point(edges[gridSize]).Sub(center).Lo)
		for i := range gridSize {
			offsets[axis][i] = interval.Interval{Lo: edges[i], Hi: edges[i+1]}.Sub(center)
		}
	}
	for row := range g.owners {
		for column, owner := range &g.owners[row] {
			x, y := offsets[0][column], offsets[1][row]
			if int(owner) == k+1 || x.Mig() >= radius || y.Mig() >= radius {
				continue
			}
			if distance := (interval.Box{x, y}).Norm().Lo; distance < radius && !e.holds(g.box(square{column, row, 1})) {
				radius = distance
			}
		}
	}
	return radius * (1 - margin)
}

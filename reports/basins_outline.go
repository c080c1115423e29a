package reports

import (
	"math"
	"slices"

	"github.com/loopcheck/loopcheck/basin"
)

// outlineCells is the side of the grid on which a region's edge is traced.
const outlineCells = 256

// A raster marks the cells of a region by row and column, inside an empty border.
type raster [outlineCells + 2][outlineCells + 2]bool

// A corner is a point of the grid: its column and row.
type corner [2]int

// edge traces the edge of a region, as curves separated by NaN.
func (inside *raster) edge(domain basin.Box) (xs, ys []float64) {
	place := func(at corner, axis int) float64 {
		side := domain[axis]
		return side[0] + (side[1]-side[0])*float64(at[axis])/outlineCells
	}
	for _, loop := range inside.loops() {
		for _, at := range loop {
			xs, ys = append(xs, place(at, 0)), append(ys, place(at, 1))
		}
		xs, ys = append(xs, math.NaN()), append(ys, math.NaN())
	}
	return xs, ys
}

// rasterize marks a certified region in the observed slice.
func rasterize(r *basin.Result, a basin.Attractor) *raster {
	grid, cells := basin.Map{Columns: outlineCells, Rows: outlineCells, Through: r.Observed.Through}, a.Cells
	var inside raster
	for row := range outlineCells {
		// Contains tries every certified cell, so leave it only those of this row.
		y := grid.Start(r.Domain, row*outlineCells)[1]
		a.Cells = slices.DeleteFunc(slices.Clone(cells), func(c basin.Box) bool { return y < c[1][0] || y > c[1][1] })
		for column := range outlineCells {
			inside[row+1][column+1] = a.Contains(grid.Start(r.Domain, row*outlineCells+column))
		}
	}
	return &inside
}

// loops joins the sides of the region into closed paths.
func (inside *raster) loops() (loops [][]corner) {
	starts, ends := inside.sides()
	for _, at := range starts {
		loop := []corner{at}
		for len(ends[at]) > 0 {
			next := ends[at][0]
			ends[at] = ends[at][1:]
			at, loop = next, append(loop, next)
		}
		if len(loop) > 1 {
			loops = append(loops, loop)
		}
	}
	return loops
}

// sides returns where each side between a marked cell and an unmarked one starts,
// and where those from a corner end. Each runs with the marked cell on its left.
func (inside *raster) sides() (starts []corner, ends map[corner][]corner) {
	ends = map[corner][]corner{}
	for row := range outlineCells {
		for column := range outlineCells {
			around := [5]corner{{column, row}, {column + 1, row}, {column + 1, row + 1}, {column, row + 1}, {column, row}}
			neighbors := [4]bool{inside[row][column+1], inside[row+1][column+2], inside[row+2][column+1], inside[row+1][column]}
			for k, marked := range neighbors {
				if inside[row+1][column+1] && !marked {
					starts, ends[around[k]] = append(starts, around[k]), append(ends[around[k]], around[k+1])
				}
			}
		}
	}
	return starts, ends
}

package basin

import (
	"slices"

	"github.com/loopcheck/loopcheck/internal/interval"
)

// A Box has a lower and an upper end for each coordinate, both included.
type Box [][2]float64

func boxOf(box interval.Box) Box {
	b := make(Box, len(box))
	for i, side := range box {
		b[i] = [2]float64{side.Lo + 0, side.Hi + 0} // adding zero turns −0 into 0
	}
	return b
}

// Contains reports whether the box holds x.
func (b Box) Contains(x []float64) bool {
	return slices.EqualFunc(b, x, func(side [2]float64, v float64) bool { return side[0] <= v && v <= side[1] })
}

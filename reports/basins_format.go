package reports

import (
	"math"
	"slices"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/internal/doc"
	"github.com/loopcheck/loopcheck/internal/number"
	"github.com/loopcheck/loopcheck/internal/numeric"
)

func orNone(radius number.Float) string {
	if !radius.Defined() {
		return "none"
	}
	return doc.Digits(radius, 4)
}

func boxText(box basin.Box) string {
	sides := make([]string, len(box))
	for i, side := range box {
		width := side[1] - side[0]
		sides[i] = "[" + pointText(side[:1], width) + ", " + pointText(side[1:], width) + "]"
	}
	if len(sides) > 2 && len(slices.Compact(slices.Clone(sides))) == 1 {
		return sides[0] + " in each of " + doc.Plural(len(sides), "coordinate")
	}
	return strings.Join(sides, " × ")
}

// digitsFor returns enough digits of v to resolve a small part of a length, and at least six.
func digitsFor(v, length float64) int {
	if extra := math.Log10(math.Abs(v / length)); extra > 2 {
		return 4 + int(min(math.Ceil(extra), 13))
	}
	return 6
}

// pointText formats a point finely enough for a region of the given size about it.
func pointText(x []float64, size float64) string {
	return doc.Tuple(x, func(v float64) string { return doc.Digits(v, digitsFor(v, size)) })
}

// roundedToward formats the end of a certified length, rounding toward the other
// end so that the printed figure claims no more than was proved.
func roundedToward(end, other float64) string {
	if end == 0 || !number.Float(end).Defined() {
		return doc.Number(end)
	}
	digits := digitsFor(end, end-other)
	nearest := numeric.Round(end, digits)
	if nearest == end || (nearest < end) == (other < end) {
		return doc.Digits(nearest, digits)
	}
	unit := math.Pow10(int(math.Floor(math.Log10(math.Abs(end)))) + 1 - digits)
	return doc.Digits(nearest+math.Copysign(unit, other-end), digits)
}

package reports

import (
	"math"
	"strconv"
	"strings"

	"github.com/loopcheck/loopcheck/basin"
	"github.com/loopcheck/loopcheck/number"
)

func orNone(radius number.Float) string {
	if !radius.Defined() {
		return "none"
	}
	return Digits(radius, 4)
}

func boxText(box basin.Box) string {
	sides := make([]string, len(box))
	for i, side := range box {
		sides[i] = "[" + Number(side[0]) + ", " + Number(side[1]) + "]"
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
	parts := make([]string, len(x))
	for i, v := range x {
		parts[i] = Digits(v, digitsFor(v, size))
	}
	if len(x) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// roundedToward formats the end of a certified length, rounding toward the other
// end so that the printed figure claims no more than was proved.
func roundedToward(end, other float64) string {
	if end == 0 || !number.Float(end).Defined() {
		return Number(end)
	}
	digits := digitsFor(end, end-other)
	nearest, _ := strconv.ParseFloat(strconv.FormatFloat(end, 'e', digits-1, 64), 64) // it parses what it formatted
	if nearest == end || nearest < end == (other < end) {
		return Digits(nearest, digits)
	}
	unit := math.Pow10(int(math.Floor(math.Log10(math.Abs(end)))) + 1 - digits)
	return Digits(nearest+math.Copysign(unit, other-end), digits)
}

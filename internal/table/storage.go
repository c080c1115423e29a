package table

import (
	"math"
	"strconv"
)

// A Format is a binary floating-point format narrower than float32.
type Format struct {
	Name                string
	bits, leastExponent int // of the significand; of its last bit, among subnormal numbers
}

var narrowFormats = []Format{{"bfloat16", 8, -133}, {"float16", 11, -24}}

// Spacing returns the distance between the format's numbers near a value.
func (f Format) Spacing(value float64) float64 {
	if value == 0 {
		return math.Ldexp(1, f.leastExponent)
	}
	_, exponent := math.Frexp(value)
	return math.Ldexp(1, max(exponent-f.bits, f.leastExponent))
}

// StoredAs returns the narrow format that the values were kept in before they
// were printed. Each must be one of its numbers, to the digits that it shows,
// and that must be too much of a coincidence.
func StoredAs(columns ...[]float64) (Format, bool) {
	for _, format := range narrowFormats {
		if format.holds(columns) {
			return format, true
		}
	}
	return Format{}, false
}

func (f Format) holds(columns [][]float64) bool {
	const coincidence = 1e-6
	var digits Precision
	chance, witnesses := 1.0, map[float64]bool{}
	for _, values := range columns {
		for _, value := range values {
			spacing, unit := f.Spacing(value), math.Pow10(digits.observeValue(value))
			if math.Abs(math.Remainder(value, spacing)) > unit/2+1e-15*math.Abs(value) {
				return false
			}
			// A number that a person typed, such as 2.5, is no witness.
			if unit < spacing && chance > coincidence && !witnesses[value] {
				witnesses[value], chance = true, chance*max(unit/spacing, 0.1)
			}
		}
	}
	return chance <= coincidence
}

// observeValue takes a finite number as its shortest spelling, and returns the
// power of ten of its last digit.
func (p *Precision) observeValue(value float64) (lastPlace int) {
	_, lastPlace = p.observe(strconv.FormatFloat(value, 'e', -1, 64))
	return lastPlace
}

// SettingRounding is [Precision.Rounding] for a column of settings, such as step
// sizes, that has a format of its own. If it takes few values, they were typed,
// and are exact unless they are long.
func SettingRounding(values []float64) func(float64) float64 {
	const few, enough, typedDigits = 8, 1000, 3
	var own Precision
	seen, long := map[float64]bool{}, false
	for _, value := range values {
		if value > 0 && !math.IsInf(value, 0) && !seen[value] && len(seen) < enough {
			seen[value] = true
			long = value >= math.Pow10(own.observeValue(value)+typedDigits) || long
		}
	}
	if len(seen) <= few && !long {
		return func(float64) float64 { return 0 }
	}
	return own.rounding()
}

// SameName reports whether two names of columns differ at most in letter case and spacing.
func SameName(a, b string) bool { return fold(a) == fold(b) }

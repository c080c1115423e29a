package doc

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/loopcheck/loopcheck/internal/numeric"
)

// Undefined stands for a number that has no value.
const Undefined = "–"

// Number formats v to six significant digits, and NaN as a dash.
func Number[F ~float64](v F) string { return Digits(v, 6) }

// Digits formats v to the given number of significant digits, and NaN as a dash.
func Digits[F ~float64](v F, digits int) string {
	switch x := float64(v); {
	case math.IsNaN(x):
		return Undefined
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case x == 0:
		return "0" // never "-0"
	default:
		return shortExponent.Replace(strconv.FormatFloat(x, 'g', digits, 64))
	}
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Vector formats a point as "(1, -2)", or as "1" in one dimension.
func Vector[F ~float64](v []F) string { return Tuple(v, Number) }

// Tuple is [Vector] with another format for each number.
func Tuple[F ~float64](v []F, format func(F) string) string {
	parts := make([]string, len(v))
	for i, x := range v {
		parts[i] = format(x)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Count formats n with commas between thousands.
func Count(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Plural returns "1 claim" or "2 claims", for a noun whose plural ends in s.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// visible spells out, as Go would, the characters that could move a terminal's
// cursor or reorder the text around them. Line breaks stay.
func visible(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\t':
			b.WriteString("    ")
		case r != '\n' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine is visible for text that must not start a line of its own.
func oneLine(text string) string { return strings.ReplaceAll(visible(text), "\n", " ") }

// Roughly keeps three digits, and writes 3950 rather than 3.95e3.
func Roughly[F ~float64](v F) string { return Number(numeric.Round(float64(v), 3)) }

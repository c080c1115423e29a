package table

import (
	"math"
	"slices"
	"strconv"
)

// The powers of ten that a float64 can lead with.
const (
	lowestDecade  = -324
	highestDecade = 308
	decades       = highestDecade - lowestDecade + 1
)

// A Precision records how many digits the numbers of a file were printed with.
//
// One cell does not tell, since 0.5 may be 0.500000 with its zeros dropped. But
// under fixed, scientific and spreadsheet formats alike, a larger number has no
// fewer significant digits and a smaller one no fewer decimals, so each cell
// says something about all the others.
type Precision struct {
	digits       [decades]int // the most significant digits seen in each decade
	zeroDecimals int          // the most decimals seen in a zero
}

// observe takes a valid number in Go's notation. It returns its significant
// digits, and the power of ten of the last.
func (p *Precision) observe(number string) (digits, lastPlace int) {
	decimals, exponent, pastPoint := 0, 0, false
scan:
	for i := range len(number) {
		switch c := number[i]; {
		case '0' <= c && c <= '9':
			if digits > 0 || c != '0' {
				digits++
			}
			if pastPoint {
				decimals++
			}
		case c == '.':
			pastPoint = true
		case c == 'e' || c == 'E':
			exponent, _ = strconv.Atoi(number[i+1:]) // out of range, it saturates
			break scan
		}
	}
	if digits == 0 {
		if exponent == 0 {
			p.zeroDecimals = max(p.zeroDecimals, decimals)
		}
	} else if index := digits - 1 - decimals + exponent - lowestDecade; 0 <= index && index < decades {
		p.digits[index] = max(p.digits[index], digits)
	}
	return digits, exponent - decimals
}

// rounding returns a function that bounds how far printing may have moved a
// number of the file: half a unit in its last place.
func (p *Precision) rounding() func(float64) float64 {
	var lastPlace [decades]int
	digits := 1
	for i := range lastPlace {
		digits = max(digits, p.digits[i])
		lastPlace[i] = i + lowestDecade - digits + 1
	}
	var halfUnit [decades]float64
	finest := highestDecade
	for i := decades - 1; i >= 0; i-- {
		if p.digits[i] > 0 {
			finest = min(finest, lastPlace[i])
		}
		halfUnit[i] = math.Pow10(min(finest, lastPlace[i])) / 2
	}
	atZero := math.Pow10(min(finest, -p.zeroDecimals)) / 2
	return func(value float64) float64 {
		if value == 0 {
			return atZero
		}
		// The nudge keeps a power of ten in its own decade.
		decade := math.Floor(math.Log10(math.Abs(value)) + 1e-13)
		if !(decade <= highestDecade) {
			return math.Inf(1)
		}
		return halfUnit[max(int(decade), lowestDecade)-lowestDecade]
	}
}

// Rounding returns a function that bounds how far rounding may have moved a
// number in the column with the given values.
//
// A column may hold fewer digits than the file prints, because it has a format
// of its own or was rounded first: NumPy saves 3.516 as 3.516000000000000014.
// Its values show that, if several of them have decimals and none needs them all.
func (p *Precision) Rounding(values []float64) func(float64) float64 {
	const (
		enough    = 10 // digits in all, of different values with two decimals or more
		allDigits = 15 // of a float64
	)
	printed := p.rounding()
	var own Precision
	var witnesses []float64
	var spelling []byte
	evidence := 0
	for _, value := range values {
		if value == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
			continue
		}
		bits := 64
		if float64(float32(value)) == value {
			bits = 32
		}
		spelling = strconv.AppendFloat(spelling[:0], value, 'e', -1, bits)
		digits, lastPlace := own.observe(string(spelling))
		if digits >= allDigits || math.Pow10(lastPlace)/2 <= printed(value) {
			return printed
		}
		if lastPlace <= -2 && evidence < enough && !slices.Contains(witnesses, value) {
			witnesses, evidence = append(witnesses, value), evidence+digits
		}
	}
	if evidence < enough {
		return printed
	}
	rounded := own.rounding()
	return func(value float64) float64 { return max(printed(value), rounded(value)) }
}

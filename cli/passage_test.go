package cli_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A passage is output without its layout: the wording, and the numbers taken out of it.
type passage struct {
	wording string
	numbers []string
}

const gap = "\x00" // where a number stood

var numeral = regexp.MustCompile(`-?\d+(,\d{3})*(\.\d+)?(e[-+]?\d+)?`)

func newPassage(text string) passage {
	return passage{strings.Join(strings.Fields(numeral.ReplaceAllString(text, gap)), " "), numeral.FindAllString(text, -1)}
}

// contains reports whether part's wording occurs in p, and if asked, with the same numbers.
func (p passage) contains(part passage, withNumbers bool) bool {
	for i := range len(p.wording) + 1 {
		if strings.HasPrefix(p.wording[i:], part.wording) {
			numbers := p.numbers[strings.Count(p.wording[:i], gap):][:len(part.numbers)]
			if !withNumbers || slices.EqualFunc(numbers, part.numbers, agree) {
				return true
			}
		}
	}
	return false
}

// agree allows what depends on the processor: a fraction's last digits, and the size of a rounding error.
func agree(a, b string) bool {
	x, _ := strconv.ParseFloat(strings.ReplaceAll(a, ",", ""), 64)
	y, _ := strconv.ParseFloat(strings.ReplaceAll(b, ",", ""), 64)
	if !strings.ContainsAny(a+b, ".e") {
		return x == y
	}
	size := max(math.Abs(x), math.Abs(y))
	return math.Abs(x-y) <= 1e-4*size || size < 1e-12
}

func TestStaleNumbersAreNoticed(t *testing.T) {
	printed := newPassage("t  dist2\n1  6.61\n2  0.289001\nafter 20,000\nsteps, residual 2e-16")
	for shown, want := range map[string]bool{
		"2 0.289002": true, "after 20,000 steps": true, "residual 0": true, "": true,
		"2 0.291": false, "1 0.289001": false, "after 20,001 steps": false, "residual 2e-6": false, "before 20,000": false,
	} {
		assert.Equal(t, want, printed.contains(newPassage(shown), true), shown)
	}
	assert.True(t, printed.contains(newPassage("after 3 steps"), false))
}

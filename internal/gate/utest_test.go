package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"
)

// enumerate finds the p-value from the rank sum of every way to deal the values.
func enumerate(a, b []float64) float64 {
	all := slices.Concat(a, b)
	rankSum := func(indices []int) (sum float64) {
		for _, i := range indices {
			for _, v := range all {
				if v < all[i] {
					sum++
				} else if v == all[i] {
					sum += 0.5
				}
			}
		}
		return sum
	}
	deals := combin.Combinations(len(all), len(a))
	observed := rankSum(deals[0]) // the first deal is a itself
	var lower, upper float64
	for _, deal := range deals {
		sum := rankSum(deal)
		if sum <= observed {
			lower++
		}
		if sum >= observed {
			upper++
		}
	}
	return min(1, 2*min(lower, upper)/float64(len(deals)))
}

func lines(values []float64, unit string) string {
	var text strings.Builder
	for _, v := range values {
		fmt.Fprintf(&text, "BenchmarkA 1 %g %s\n", v, unit)
	}
	return text.String()
}

func TestCompareAgreesWithEnumeration(t *testing.T) {
	median := func(v []float64) float64 {
		v = slices.Sorted(slices.Values(v))
		return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
	}
	rapid.Check(t, func(r *rapid.T) {
		levels := rapid.IntRange(1, 12).Draw(r, "levels")
		series := func(name string) []float64 {
			least := rapid.IntRange(20, 30).Draw(r, "least "+name)
			value := rapid.Map(rapid.IntRange(least, least+levels-1), func(i int) float64 { return float64(i) })
			return rapid.SliceOfN(value, 5, 8).Draw(r, name)
		}
		before, after := series("old"), series("new")
		c := compare(t, lines(before, "B/op"), lines(after, "B/op"))
		p := enumerate(before, after)
		assert.InEpsilon(r, p, float64(c.Rows[0].P), 1e-12)
		worse := 10*median(after) > 11*median(before)
		assert.Equal(r, p <= DefaultLimits.Alpha && worse, c.Verdict == Fail)
	})
}

func TestTiesWithUnequalCounts(t *testing.T) {
	c := compare(t, lines([]float64{3, 3, 3, 4, 4}, "ops/s"), lines([]float64{2, 2, 2, 2, 2, 3, 3, 3}, "ops/s"))
	assert.InEpsilon(t, 40.0/1287, float64(c.Rows[0].P), 1e-12)
}

// Without ties benchmath is exact too, and reaches sizes that enumeration cannot.
func TestLongSeriesAgreeWithBenchmath(t *testing.T) {
	var a, b []float64
	for i := range 50 {
		a, b = append(a, float64(i)), append(b, float64(i)+9.5)
	}
	assert.InEpsilon(t, benchmath.AssumeNothing.Compare(sample(a), sample(b)).P, mannWhitney(a, b), 1e-9)
}

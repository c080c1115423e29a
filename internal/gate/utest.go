package gate

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// maxExactPairs limits the exact test, whose time grows as the square of the
// pairs of runs. Past it, benchmath uses the normal approximation.
const maxExactPairs = 50 * 50

// mannWhitney returns the two-sided p-value of the U test: twice the smaller
// tail of U over all the ways to deal the values into samples of these sizes.
// benchmath's exact test is wrong with ties and unequal sizes.
func mannWhitney(a, b []float64) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	m, n := len(a), len(b)
	if m*n > maxExactPairs {
		return benchmath.AssumeNothing.Compare(sample(a), sample(b)).P
	}
	observed := 0 // 2U: a pair counts 2 if a's value is the greater, and 1 if they tie
	for _, x := range a {
		for _, y := range b {
			observed += 1 + cmp.Compare(x, y)
		}
	}
	deals := countDeals(slices.Sorted(slices.Values(slices.Concat(a, b))), m)
	return min(1, 2*min(floats.Sum(deals[:observed+1]), floats.Sum(deals[observed:]))/floats.Sum(deals))
}

// countDeals returns, for each value of 2U, the number of ways to choose the m
// values of the first sample.
func countDeals(sorted []float64, m int) []float64 {
	n := len(sorted) - m
	ways := make([][]float64, m+1) // by how many have been chosen so far
	for k := range ways {
		ways[k] = make([]float64, 2*k*n+1)
	}
	ways[0][0] = 1
	for below := 0; below < len(sorted); {
		tied := 1
		for below+tied < len(sorted) && sorted[below+tied] == sorted[below] {
			tied++
		}
		// Going down, each row is read before this group adds to it.
		for k := min(m-1, below); k >= 0; k-- {
			for chosen := 1; chosen <= min(tied, m-k); chosen++ {
				passed, left := below-k, tied-chosen // of the second sample: lower, and tied
				if passed+left <= n {
					reach, gain := 2*k*passed+1, chosen*(2*passed+left)
					floats.AddScaled(ways[k+chosen][gain:gain+reach], binomial(tied, chosen), ways[k][:reach])
				}
			}
		}
		below += tied
	}
	return ways[m]
}

// leastP returns the smallest p-value that the U test can give at these sample sizes.
func leastP(m, n int) float64 { return 2 / binomial(m+n, m) }

func binomial(n, k int) float64 {
	return math.Round(combin.GeneralizedBinomial(float64(n), float64(k)))
}

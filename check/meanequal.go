package check

import (
	"math"

	"github.com/loopcheck/loopcheck/internal/betting"
)

// MeanEqual records E X = mean by testing independent samples of X ≥ 0 from
// above, as [Bound.MeanAtMost] does, and from below, as [Bound.MeanAtLeast] does.
// A spread of +Inf, for an X with no known second moment, skips the second test.
//
// Like [Bound.Equal] it has no ratio and is not tightened: the estimate's ratio
// to the mean would show sampling error alone, and the climb would chase that.
func (b *Bound) MeanEqual(t float64, samples []float64, mean, spread float64) {
	estimate, note := b.estimate(samples)
	test := betting.NewUpperTest(mean+slack(mean, b.pass.tolerance, b.floor), b.pass.nextLevel())
	if b.admit(t, estimate, mean) && test.Add(samples...) {
		b.violate(t, estimate, "exceeds", mean, note)
	}
	if !math.IsInf(spread, 1) {
		b.MeanAtLeast(t, samples, mean, spread)
	}
}

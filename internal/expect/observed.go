package expect

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/betting"
)

// An Observation is what one run of another program showed at one step.
type Observation struct {
	Value, Floor float64 // the quantity, and how far off it may be
	Limit        float64 // the bound on it, or on its expectation, from that run's start
}

// Judge compares a run that has no noise. The ratio is NaN where it would
// measure only the floor.
func (o Observation) Judge() (ratio float64, exceeds bool) {
	return check.Ratio(o.Value, o.Limit, o.Floor), check.Exceeds(o.Value, o.Limit, check.Exact.Tolerance(), o.Floor)
}

// Observed bets, at the given false-alarm rate, that independent noisy runs
// exceed their limits in expectation. It gives each the benefit of its floor.
func Observed(runs []Observation, level float64) (meanRatio float64, exceeds bool) {
	least := make([]float64, len(runs))
	for i, o := range runs {
		meanRatio += o.Value / o.Limit / float64(len(runs))
		if excess := math.Max(o.Value-o.Floor, 0); excess != 0 {
			least[i] = excess / o.Limit
		}
	}
	// A bet on samples whose mean is below the bound cannot have gained.
	return meanRatio, !(stat.Mean(least, nil) <= 1) && betting.NewUpperTest(1, level).Add(least...)
}

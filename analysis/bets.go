package analysis

import (
	"fmt"
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/problem"
)

// A pair of bets watches one statistic of the steps for being too high and too
// low. Its samples need not be independent: the tests remain valid as long as
// each has the right mean given the steps before it.
type pair struct {
	high, low     interface{ Add(...float64) bool }
	ifHigh, ifLow string // what an alarm means
}

// A panel is the pairs behind one check, which share its false-alarm rate.
type panel struct {
	Check

	pairs []pair
}

// newPanel returns a panel with a pair for each two meanings, high and then low.
func newPanel(id, why string, meanings [][2]string) *panel {
	p := &panel{Check: newCheck(id, check.Sampled, why)}
	level := testLevel / float64(2*len(meanings))
	for _, meaning := range meanings {
		p.pairs = append(p.pairs, pair{high: check.NewUpperTest(1, level), low: check.NewUpperTest(1, level), ifHigh: meaning[0], ifLow: meaning[1]})
	}
	return p
}

// bet gives pair i its samples from step t of a run.
func (p *panel) bet(run problem.TraceRun, t, i int, high, low float64) {
	switch pair := &p.pairs[i]; {
	case p.violated():
	case pair.high.Add(high):
		p.violate(run, t, "%s", pair.ifHigh)
	case pair.low.Add(low):
		p.violate(run, t, "%s", pair.ifLow)
	}
}

// resolution is about how many standard errors a fault must reach to be caught.
const resolution = 10

// conclude returns the check, given how many steps had digits enough to count.
func (p *panel) conclude(steps, discerning int) Check {
	switch {
	case p.violated():
	case steps < EnoughSteps:
		p.Status, p.Why = Inconclusive, fmt.Sprintf("too few runs to tell: a noisy method takes %d steps in all, and the trace has %d", EnoughSteps, steps)
	case discerning < min(EnoughSteps, steps/2):
		p.Status, p.Why = Inconclusive, noiseBlurred
	case p.Status == Held:
		p.Why += fmt.Sprintf(", to within about %.2g of a step's deviation", resolution/math.Sqrt(float64(steps)))
	}
	return p.Check
}

// The directions along which both kinds of noisy check look for a drift. They
// are followed by the axes.
const (
	alongStep = iota
	alongLastMove
	alongStaleGradient
	alongStaleSample
	leadingDirections
)

func newMeanPanel(dim int) *panel {
	meanings := [][2]string{
		alongStep:          {"the steps are longer, on average, than the method's; is the step size right?", "the steps are shorter, on average, than the method's; is the step size right?"},
		alongLastMove:      {"the steps follow the move before them more than the method's do, as with a stale gradient or extra momentum", "the steps turn against the move before them more than the method's do, as with a stale sample or missing momentum"},
		alongStaleGradient: {"the steps lean toward the gradient at the iterate before, as with a stale gradient", "the steps lean away from the gradient at the iterate before"},
		alongStaleSample:   {"the steps lean toward the distribution of the iterate before, as with a stale sample", "the steps lean away from the distribution of the iterate before, as with a stale gradient"},
	}
	for i := range dim {
		meanings = append(meanings, [2]string{fmt.Sprintf("the steps are biased upward in x%d", i+1), fmt.Sprintf("the steps are biased downward in x%d", i+1)})
	}
	return newPanel("step-mean", "the steps have the method's mean", meanings)
}

// newNoisePanel watches the noise as a whole, and then along each of some directions.
func newNoisePanel(directions int) *panel {
	meanings := [][2]string{{"the steps scatter more than the problem's noise explains", "the steps scatter less than the problem's noise would make them"}}
	for range directions {
		meanings = append(meanings, [2]string{"along one direction, " + meanings[0][0], "along one direction, " + meanings[0][1]})
	}
	return newPanel("step-noise", "the steps have the method's noise", meanings)
}

package audit

import (
	"math"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/betting"
)

// Each logged step is set among this many, the others drawn from the same state.
const (
	rivals = 15
	field  = rivals + 1
)

// A pair of bets watches one measure of the steps for being too high and too
// low. Its samples need not be independent: the tests remain valid as long as
// each has the right mean given the steps before it.
type pair struct {
	high, low     *betting.UpperTest
	ifHigh, ifLow string // what an alarm means
}

// A panel is the pairs behind one check, which share its false-alarm rate.
type panel struct {
	Check

	pairs []pair
}

// newPanel returns a panel with a pair for each two meanings, high and then low.
func newPanel(id, why string, level float64, meanings [][2]string) *panel {
	p := &panel{Check: newCheck(id, check.Sampled, why)}
	level /= float64(4 * len(meanings)) // two bets each, and as much again to renew them
	for _, meaning := range meanings {
		p.pairs = append(p.pairs, pair{betting.NewUpperTest(1, level), betting.NewUpperTest(1, level), meaning[0], meaning[1]})
	}
	return p
}

// renew lets the bets start afresh with a share of their stakes, so that a long
// run of good steps does not bury a fault that begins late.
func (p *panel) renew(share float64) {
	for _, pair := range p.pairs {
		pair.high.Renew(share)
		pair.low.Renew(share)
	}
}

// bet gives pair i a measure of n rivals and, last, of the logged step, which is
// known to within doubt. If the trace is right, they are interchangeable, so the
// logged one's standard score among them has mean 0 and is at most √n.
//
// Rounding gets the benefit of the doubt on either side. Lest that ruin the bets,
// the score fades where the measures spread by less than floor, which must not
// depend on which of them was logged.
func (p *panel) bet(r *run, t, i int, measures []float64, doubt, floor float64) {
	// Sums about the first rival take one pass, and keep their digits.
	first, sum, squares := measures[0], 0.0, 0.0
	for _, v := range measures[1 : len(measures)-1] {
		sum, squares = sum+(v-first), squares+(v-first)*(v-first)
	}
	n := float64(len(measures) - 1)
	mean, share := sum/n, 1/(n+1)
	lead, scatter := measures[len(measures)-1]-first-mean, max(squares-sum*mean, 0)
	score := func(lead float64) float64 {
		variance := (scatter + lead*lead*n*share) * share
		return lead * share * math.Sqrt(variance*n) / (variance + floor*floor)
	}
	low, high := score(lead-doubt), score(lead+doubt)
	switch pair := &p.pairs[i]; {
	case p.violated():
	case pair.high.Add(1 + low):
		p.violate(r, t, "%s", pair.ifHigh)
	case pair.low.Add(1 - high):
		p.violate(r, t, "%s", pair.ifLow)
	}
}

// The measures of the mean. Those along the axes follow them.
const (
	alongStep = iota
	alongLastMove
	alongPredicted
	alongLastDeparture
	meanAxes
)

func newMeanPanel(names []string, level float64) *panel {
	meanings := [][2]string{
		alongStep: {
			"the steps are longer, on average, than the method's; is the step size right?",
			"the steps are shorter, on average, than the method's; is the step size right?",
		},
		alongLastMove: {
			"the steps follow the move before them more than the method's do, as with a stale gradient or extra momentum",
			"the steps turn against the move before them more than the method's do, as with a stale sample or missing momentum",
		},
		alongPredicted: {
			"the steps depart from the method's in a way that the last two iterates predict, as with a stale gradient or sample, or a wrong step size or momentum",
			"the steps depart from the method's in a way that changes during the run",
		},
		alongLastDeparture: {
			"the steps depart from the method's mean as the step before them did, as with a bias or a sample that is used twice",
			"the steps depart from the method's mean against the step before them; are the samples drawn afresh, with replacement?",
		},
	}
	for _, name := range names {
		meanings = append(meanings, [2]string{"the steps are biased upward in the column " + name, "the steps are biased downward in the column " + name})
	}
	return newPanel("step-mean", "the steps have the method's mean", level, meanings)
}

// The measures of the noise. Those along the axes follow them.
const (
	asAWhole = iota
	whereWidest
	whereNarrowest
	noiseAxes
)

func newNoisePanel(names []string, level float64) *panel {
	meaning := func(where, why string) [2]string {
		return [2]string{where + "the steps scatter more than the problem's noise explains" + why, where + "the steps scatter less than the problem's noise would make them" + why}
	}
	slanted := meaning("along one direction, ", "; are the coordinates correlated as they should be?")
	meanings := [][2]string{asAWhole: meaning("", ""), whereWidest: slanted, whereNarrowest: slanted}
	for _, name := range names {
		meanings = append(meanings, meaning("in the column "+name+", ", ""))
	}
	return newPanel("step-noise", "the steps have the method's noise", level, meanings)
}

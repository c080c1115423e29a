// Package betting holds sequential tests of a mean, whose false-alarm rate
// holds however long they run.
package betting

import "math"

const stakes = 8 // each test averages bets of 1/2, 1/4, … 1/256 of its wealth

// An UpperTest is a sequential test of E X ≤ mean for independent X ≥ 0, which
// needs no bound on X or its variance. It bets against the hypothesis and
// alarms when its wealth
//
//	(1/8) Σ_j Π_i (1 + 2⁻ʲ (X_i/mean − 1)),  j = 1, …, 8,
//
// reaches 1/level. Under the hypothesis the wealth is a nonnegative
// supermartingale, so by Ville's inequality it ever does so with probability at
// most level. Silence means that no violation was found, not that there is none.
type UpperTest struct {
	mean, goal float64
	wealth     [stakes]float64
	alarmed    bool
}

// NewUpperTest returns a test of E X ≤ mean with the given false-alarm rate.
func NewUpperTest(mean, level float64) *UpperTest {
	t := &UpperTest{mean: mean, goal: stakes / level}
	for j := range t.wealth {
		t.wealth[j] = 1
	}
	return t
}

// Add takes more samples and reports whether the test has alarmed. NaN alarms.
func (t *UpperTest) Add(samples ...float64) bool {
	const ruined = 1e-200 // giving up a lost bet is safe, and avoids slow subnormals
	for _, x := range samples {
		if t.alarmed {
			break
		}
		if t.mean <= 0 { // any sample above it is a proof
			t.alarmed = !(x <= t.mean)
			continue
		}
		gain, total := max(x, 0)/t.mean-1, 0.0
		for j, w := range &t.wealth {
			gain *= 0.5
			if w *= 1 + gain; w < ruined {
				w = 0
			}
			t.wealth[j] = w
			total += w
		}
		t.alarmed = !(total < t.goal)
	}
	return t.alarmed
}

// Renew adds a share of the first wealth to each bet, so that the test can find a
// mean that rises only late. The false-alarm rate grows by the same share.
func (t *UpperTest) Renew(share float64) {
	for j := range t.wealth {
		t.wealth[j] += share
	}
}

// A LowerTest is a sequential test of E X ≥ mean for independent X ≥ 0. This
// direction needs a moment bound, E X² ≤ spread (E X)²; the spread is 3 for
// squared distances under Gaussian noise. Its wealth is
//
//	(1/8) Σ_j Π_i exp(λ_j (1 − X_i/mean) − spread λ_j²/2),  λ_j = 2⁻ʲ.
type LowerTest struct {
	mean, spread, goal float64
	shortfall, count   float64
	alarmed            bool
}

// NewLowerTest returns a test of E X ≥ mean with the given false-alarm rate.
func NewLowerTest(mean, spread, level float64) *LowerTest {
	return &LowerTest{mean: mean, spread: spread, goal: stakes / level}
}

// Add takes more samples and reports whether the test has alarmed. It looks at
// the wealth once for each call. NaN alarms.
func (t *LowerTest) Add(samples ...float64) bool {
	if t.alarmed || t.mean <= 0 {
		return t.alarmed
	}
	for _, x := range samples {
		t.shortfall += 1 - x/t.mean
	}
	t.count += float64(len(samples))
	stake, total := 1.0, 0.0
	for range stakes {
		stake *= 0.5
		total += math.Exp(stake*t.shortfall - t.count*t.spread*stake*stake/2)
	}
	t.alarmed = !(total < t.goal)
	return t.alarmed
}

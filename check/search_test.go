package check_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/theory"
)

func TestTrueClaimHolds(t *testing.T) {
	r := verify(t, check.Config{Cases: 600}, decayClaim("true", 1)).Claims[0]
	assert.Equal(t, check.Held, r.Status)
	assert.Equal(t, 600, r.Cases)
	assert.InDelta(t, 1, float64(r.WorstRatio), 1e-9)
	assert.Len(t, r.Worst.Trace, 20)
}

func TestTrajectoryIsKeptBesideAWorseSingleComparison(t *testing.T) {
	r := verify(t, check.Config{}, scalarClaim("two bounds", func(p *check.Pass, x float64) error {
		p.Bound("once", 0).AtMost(check.NoStep, x, 1)
		for step := range 10 {
			p.Bound("course", 0).AtMost(float64(step), x, 2)
		}
		return nil
	})).Claims[0]
	assert.Equal(t, "once", r.Worst.Bound)
	assert.Equal(t, "course", r.Trajectory.Bound)
	assert.EqualValues(t, 0.5, r.Trajectory.Ratio)
	assert.Len(t, r.Trajectory.Trace, 10)
}

func TestViolationShowsNoRatioUnderOne(t *testing.T) {
	r := verify(t, check.Config{}, scalarClaim("zero", func(p *check.Pass, x float64) error {
		p.Bound("slack", 0).AtMost(check.NoStep, 1, 10)
		p.Bound("zero", 0).AtMost(check.NoStep, x, 0)
		return nil
	})).Claims[0]
	assert.Equal(t, check.Violated, r.Status)
	assert.False(t, r.WorstRatio.Defined())
}

func TestFailureIsSimplified(t *testing.T) {
	for seed := range uint64(20) {
		r := verify(t, check.Config{Seed: seed}, decayClaim("false", 0.99)).Claims[0]
		require.Equal(t, check.Violated, r.Status)
		assert.Regexp(t, `^\{"rate":0\.01,"start":\[-?\d+(\.\d+)?\]\}$`, string(r.Failure.Instance))
		assert.LessOrEqual(t, len(r.Failure.Instance), len(`{"rate":0.01,"start":[-0.003]}`))
	}
}

func TestSimplifyingStaysInsideTheRanges(t *testing.T) {
	claim := scalarClaim("narrow", func(p *check.Pass, _ float64) error { p.Holds("never", false, ""); return nil })
	for want, family := range map[string]check.Family[float64]{
		"0.334":  func(d *check.Draw) float64 { return d.Range("x", 1.0/3, 0.3349) },
		"0.0002": func(d *check.Draw) float64 { return d.Log("x", 1e-3/7, 1.0/7) },
		"0":      func(d *check.Draw) float64 { return d.Range("x", -3, 5) },
		"1":      func(d *check.Draw) float64 { return d.Log("x", 0.1, 10) },
		"7":      func(d *check.Draw) float64 { return check.Pick(d, "x", 7.0, 8, 9) },
	} {
		claim.Family = family
		assert.Equal(t, want, string(verify(t, check.Config{}, claim).Claims[0].Failure.Instance))
	}
}

// The claim fails on a ball that holds about a billionth of the cube.
func TestClimbFindsWhatRandomCasesMiss(t *testing.T) {
	claim := &check.Claim[[]float64]{
		Info:   check.Info{ID: "needle", Evidence: check.Exact},
		Family: func(d *check.Draw) []float64 { return d.Vector("x", 5, 0, 1) },
		Run: func(p *check.Pass, x []float64) error {
			distance := 0.0
			for i, v := range x {
				distance = math.Hypot(distance, v-0.23-0.11*float64(i))
			}
			p.Bound("peak", 0).AtMost(check.NoStep, 1.012/(1+distance), 1)
			return nil
		},
	}
	for seed := range uint64(10) {
		assert.Equal(t, check.Violated, verify(t, check.Config{Seed: seed, Cases: 10_000}, claim).Claims[0].Status)
	}
}

// The bound is attained throughout one regime, which would hold a single climb.
func TestEachRegimeIsClimbed(t *testing.T) {
	claim := &check.Claim[[]float64]{
		Info:   check.Info{ID: "plateau", Evidence: check.Exact},
		Family: func(d *check.Draw) []float64 { return d.Vector("x", 3, 0, 1) },
		Run: func(p *check.Pass, x []float64) error {
			height := 1.0
			if x[0] > 0.5 {
				p.Regime("peak")
				height = 1.004 - math.Hypot(x[1]-0.37, x[2]-0.62)
			}
			p.Bound("height", 0).AtMost(check.NoStep, height, 1)
			return nil
		},
	}
	for seed := range uint64(10) {
		r := verify(t, check.Config{Seed: seed, Cases: 2000}, claim).Claims[0]
		assert.Equal(t, check.Violated, r.Status)
		assert.Len(t, r.Bounds, 1)
	}
}

func TestStatuses(t *testing.T) {
	validAbove := func(least float64) func(*check.Pass, float64) error {
		return func(p *check.Pass, x float64) error {
			p.Bound("b", 0).AtMost(0, x, 1)
			return theory.Require(x > least && x < least+0.4, "x in range")
		}
	}
	expectFalse := func(c *check.Claim[decay]) check.Checker { c.False = true; return c }
	badFamily := scalarClaim("c", validAbove(0))
	badFamily.Family = func(*check.Draw) float64 { panic("no instance") }
	tests := []struct {
		name    string
		claim   check.Checker
		status  check.Status
		verdict check.Verdict
		why     string
	}{
		{"some discarded", scalarClaim("c", validAbove(0.5)), check.Held, check.AllWell, ""},
		{"all discarded", scalarClaim("c", validAbove(1)), check.Inconclusive, check.NoVerdict, "need x in range"},
		{"refuted", expectFalse(decayClaim("c", 0.9)), check.Refuted, check.AllWell, ""},
		{"not refuted", expectFalse(decayClaim("c", 1)), check.Inconclusive, check.NoVerdict, "1000 cases did not refute it"},
		{"violated", decayClaim("c", 0.9), check.Violated, check.Finding, ""},
		{"solver fails", scalarClaim("c", func(*check.Pass, float64) error { return errors.New("no convergence") }), check.Errored, check.NoVerdict, ""},
		{"generator panics", badFamily, check.Errored, check.NoVerdict, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			result := verify(t, check.Config{}, tt.claim)
			assert.Equal(t, tt.status, result.Claims[0].Status)
			assert.Equal(t, tt.verdict, result.Verdict())
			assert.Contains(t, result.Claims[0].WhyInconclusive(), tt.why)
		})
	}
}

func TestSampledEvidenceIsReported(t *testing.T) {
	r := verify(t, check.Config{}, noisyClaim("noisy", 1)).Claims[0]
	assert.Equal(t, check.Held, r.Status)
	assert.Equal(t, check.Sampled, r.Evidence)
}

func TestPlainRapidGenerator(t *testing.T) {
	claim := &check.Claim[int]{
		Info: check.Info{ID: "plain", Evidence: check.Exact},
		Gen:  rapid.IntRange(0, 1e6).Filter(func(n int) bool { return n%3 == 0 }),
		Run: func(p *check.Pass, n int) error {
			p.Bound("size", 0).AtMost(check.NoStep, float64(n), 1e6)
			return nil
		},
	}
	r := verify(t, check.Config{}, claim).Claims[0]
	assert.Equal(t, check.Held, r.Status)
	assert.Positive(t, r.Discarded)

	claim.Gen = rapid.IntRange(0, 1e6)
	r = verify(t, check.Config{Tighten: 0.001}, claim).Claims[0]
	assert.Equal(t, "1001", string(r.Failure.Instance))
}

func TestFamilyAsGenerator(t *testing.T) {
	family := check.Family[decay](decays)
	assert.Equal(t, family.Example(3), family.Example(3))
	middle := 0
	for seed := range 1000 {
		if rate := family.Generator().Example(seed).Rate; rate > 0.3 && rate < 0.7 {
			middle++
		}
	}
	assert.Greater(t, middle, 200, "rapid's own floats almost never reach the middle of a range")
}

func TestFaults(t *testing.T) {
	claim := decayClaim("c", 1)
	claim.Tight = []string{"distance", "no such bound"}
	claim.Faults = []check.Fault[decay]{
		{Name: "faster", Kind: check.BoundFault, Run: decayRun(0.99)},
		{Name: "harmless", Kind: check.BoundFault, Run: decayRun(1.01)},
		{Name: "crash", Kind: check.AlgorithmFault, Run: func(*check.Pass, decay) error { panic("not a catch") }},
	}
	result := verify(t, check.Config{Faults: true, Cases: 1}, claim)
	caught := map[string]check.Optional{}
	for _, f := range result.Faults {
		caught[f.ID] = f.CaughtBy
	}
	assert.Equal(t, map[string]check.Optional{
		"c:stronger-distance": "c", "c:faster": "c", "c:stronger-no-such-bound": "", "c:harmless": "", "c:crash": "",
	}, caught)
	assert.Equal(t, check.Finding, result.Verdict())
}

package check_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/theory"
)

// A decay is the sequence x_t = Rate^t Start.
type decay struct {
	Rate  float64   `json:"rate"`
	Start []float64 `json:"start"`
}

func decays(d *check.Draw) decay {
	return decay{Rate: d.Range("rate", 0.01, 0.99), Start: d.Vector("start", d.Int("dimension", 1, 8), -10, 10)}
}

// decayRun checks |x_t| <= (factor Rate)^t |x_0|.
func decayRun(factor float64) func(*check.Pass, decay) error {
	return func(p *check.Pass, in decay) error {
		if err := theory.Require(in.Rate < 1, "rate < 1", theory.Is("rate", in.Rate)); err != nil {
			return err
		}
		start := 0.0
		for _, x := range in.Start {
			start = math.Hypot(start, x)
		}
		bound, distance := p.Decaying("distance", check.Rounding(start), start, 0), start
		for t := range 20 {
			bound.AtMost(float64(t), distance, math.Pow(factor*in.Rate, float64(t))*start)
			distance *= in.Rate
		}
		return nil
	}
}

func decayClaim(id string, factor float64) *check.Claim[decay] {
	return &check.Claim[decay]{Info: check.Info{ID: id, Evidence: check.Exact}, Family: decays, Run: decayRun(factor)}
}

// scalarClaim runs a function of one number drawn from [0, 1].
func scalarClaim(id string, run func(*check.Pass, float64) error) *check.Claim[float64] {
	return &check.Claim[float64]{
		Info:   check.Info{ID: id, Evidence: check.Exact},
		Family: func(d *check.Draw) float64 { return d.Range("x", 0, 1) },
		Run:    run,
	}
}

// noisyClaim says that an exponential variable of mean 1 + x has mean at most factor (1 + x).
func noisyClaim(id string, factor float64) *check.Claim[float64] {
	return scalarClaim(id, func(p *check.Pass, x float64) error {
		random := rand.New(rand.NewPCG(p.Seed(), 0))
		samples := make([]float64, 300)
		for i := range samples {
			samples[i] = (1 + x) * random.ExpFloat64()
		}
		p.Bound("mean", 0).MeanAtMost(check.NoStep, samples, factor*(1+x))
		return nil
	})
}

// rareClaim fails on about one case in a thousand, so in a late batch.
func rareClaim() *check.Claim[float64] {
	return scalarClaim("rare", func(p *check.Pass, _ float64) error {
		p.Holds("luck", p.Seed()%1000 != 0, "ran out")
		return nil
	})
}

func verify(t *testing.T, config check.Config, claims ...check.Checker) *check.Result {
	t.Helper()
	result, err := check.Verify(t.Context(), claims, config)
	require.NoError(t, err)
	return result
}

// once runs a function as the only case of a claim.
func once(t *testing.T, tighten float64, run func(*check.Pass)) check.ClaimResult {
	t.Helper()
	return verify(t, check.Config{Tighten: tighten}, &check.Claim[int]{
		Info:   check.Info{ID: "once", Evidence: check.Exact},
		Worked: []int{0},
		Run:    func(p *check.Pass, _ int) error { run(p); return nil },
	}).Claims[0]
}

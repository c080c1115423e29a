package theory

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	sample      = Constants{Alpha: 2, L: 4, GammaBeta: 0.5, Sigma2: 8, Lambda: 1}
	sampleStart = Start{Distance2: 10, Gap: 20}
	round       = Constants{Alpha: 1, L: 1, GammaBeta: 0.25, Sigma2: 2}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestWorkedValues(t *testing.T) {
	reflected := Constants{Alpha: 1, L: 1, GammaBeta: 0.48}
	atThreshold := Constants{Alpha: 1, L: 1, GammaBeta: ReflectionThreshold}
	tests := []struct {
		name      string
		got, want float64
	}{
		{"retraining", must(RetrainingDistance(sample, 72, 2)), 2},
		{"mean shift", must(MeanShiftDistance(2, 3, 4)), 48},
		{"proximal point", must(ProxPointDistance(sample, 2, 49, 2)), 4},
		{"proximal point as printed", must(ProxPointFactor(round, 3)), 1 - (1-0.25)/(1+1.0/3)},
		{"gradient deviation", must(GradientDeviation(sample, 3)), 1.5},
		{"gap deviation", must(GapDeviation(sample, 4, 3)), 6},
		{"regret", must(Regret(2, 4, 1, 3)), 4*11.0/6 + 1},
		{"dual averaging", must(DualAveragingRegret(2, 4, 1)), 8},
		{"reduction", must(OnlineReduction(sample, 10, 4)), 5},
		{"online samples", float64(must(OnlineSamples(sample, 1, 0.2))), 80},
		{"lower bound", must(SGLowerBound(round, 1, 32)), 0.1},
		{"chasing the mean", must(ChasingTheMeanLimit(0.25, 0.1)), 0.23557271557271567},
		{"chasing the mean, rho", ChasingTheMean(0.25).Rho(), 0.25},
		{"averaging weight", must(AveragingWeight(sample, GradientModel(sample), 0.125)), 4.0 / 17},
		{"no step", must(SGDistance2(round, 1, 16, 0)), 16},
		{"two steps", must(SGDistance2(round, 1, 16, 2)), (1+2)/16.0 + 2},
		{"steps too small to change 1", must(SGDistance2(round, 1e-20, 0, 1000)), 2e-37},
		{"rate at the start", Rate{8, 1, 1}.At(0), 9},
		{"rate", Rate{8, 0.5, 1}.At(3), 2},
		{"slow rate", Rate{1, 1e-17, 0}.At(1e9), math.Exp(-1e-8)},
		{"unstable acceleration", math.Round(1e4 * must(AcceleratedRadius(reflected, 1, 1.48))), 10928},
		{"threshold", must(AcceleratedRadius(atThreshold, 1, 1+ReflectionThreshold)), 1},
	}
	for _, test := range tests {
		assert.InEpsilon(t, test.want, test.got, 1e-12, test.name)
	}
}

func TestCoefficients(t *testing.T) {
	const step = 0.125 // ν = 0.25
	gradient, proxPoint, clipped := GradientModel(sample), ProxPointModel(sample), ClippedModel(sample)
	assert.Equal(t, Progress{0.25, 1.125, 0.75, 0, 0.25}, must(ModelOneStep(sample, gradient, step)))
	assert.Equal(t, Progress{0.25, 1.3125, 1.0625, 0, 0.25}, must(ModelOneStepEquilibrium(sample, proxPoint, step)))
	assert.Equal(t, Progress{0, 1.1875, 1.0625, 0, 0.25}, must(ModelDistanceStep(sample, clipped, step)))
	assert.Equal(t, Progress{0.25, 1.0625, 0.75, 0.0625, 0.25}, must(InexactOneStep(sample, gradient, step)))
	assert.Equal(t, Progress{0, 1.265625, 0.66015625, 0, 0.125}, must(SGContraction(sample, step)))
	assert.Equal(t, Progress{0.25, 1, 0.875, 0, 0.2578125}, must(SGOneStep(sample, step)))

	assert.Equal(t, PotentialProgress{1, 0.875, 0.5, 0, 2}, must(AcceleratedOneStep(sample, 0.25)))
	assert.Equal(t, PotentialProgress{2, 0.75, 0.5, 0.0625, 1}, must(InexactAcceleratedOneStep(sample, step)))
	assert.Equal(t, PotentialProgress{2, 1, 1 - 4.0/17, 0, 4.0 / 17}, must(ModelGapStep(sample, gradient, step)))
}

func TestRates(t *testing.T) {
	const step = 0.125
	gradient := GradientModel(sample)
	tests := map[string]struct{ got, want Rate }{
		"distance":            {must(ModelDistanceRate(sample, gradient, step, sampleStart)), Rate{10, 10.0 / 23, 0.4}},
		"gap":                 {must(ModelGapRate(sample, gradient, step, sampleStart)), Rate{30, 4.0 / 17, 1}},
		"accelerated":         {must(AcceleratedRate(sample, 0.25, sampleStart)), Rate{25, 0.375, 16.0 / 3}},
		"one inner step":      {must(InexactDistanceRate(sample, gradient, step, 1, sampleStart)), Rate{10, 10.0 / 23, 0.4}},
		"many inner steps":    {must(InexactDistanceRate(sample, gradient, step, 1000, sampleStart)), Rate{10, 10.0 / 11, 0.4}},
		"inexact accelerated": {must(InexactAcceleratedRate(sample, step, 2, sampleStart)), Rate{30, 0.875 * 5 / 9, 32.0 / 7}},
	}
	for name, test := range tests {
		assert.InEpsilonSlice(t, []float64{test.want.Start, test.want.Contraction, test.want.Floor},
			[]float64{test.got.Start, test.got.Contraction, test.got.Floor}, 1e-12, name)
	}
}

func TestNegativeTermsChangeSides(t *testing.T) {
	lhs, rhs := Progress{Gap: 2, Next: -1, Current: 3, Deployed: 1, Noise: 5}.Sides(Transition{-1, 7, 10, 100})
	assert.Equal(t, []float64{0, 144}, []float64{lhs, rhs})

	p := PotentialProgress{Modulus: 4, Next: 2, Current: -1, Deployed: 3, Noise: 5}
	lhs, rhs = p.Sides(p.Potential(1, 3), 1, 10)
	assert.Equal(t, []float64{15, 35}, []float64{lhs, rhs})

	lhs, rhs, err := InnerProduct(sample, -3, 4, 1)
	require.NoError(t, err)
	assert.Equal(t, []float64{2, 4}, []float64{lhs, rhs})

	lhs, rhs = Progress{Next: 1}.Sides(Transition{Next: math.NaN()})
	assert.True(t, math.IsNaN(lhs) && math.IsNaN(rhs))
}

func TestProxPointConverges(t *testing.T) {
	c := Constants{Alpha: 1, L: 1, GammaBeta: 3}
	tests := []struct {
		step, cosine float64
		want         bool
	}{{1e-6, 1, false}, {0.99, -1, true}, {1.01, -1, false}, {0.24, 0, true}, {0.26, 0, false}}
	for _, test := range tests {
		assert.Equal(t, test.want, must(ProxPointConverges(c, test.step, test.cosine)), "%+v", test)
	}
}

func TestHarmonicSeriesAgreesWithTheSum(t *testing.T) {
	sum := 0.0
	for n := 1; n <= 1000; n++ {
		sum += 1 / float64(n)
		require.InEpsilon(t, sum, harmonic(n), 1e-14, "n = %d", n)
	}
}

func TestOnlineSamplesSuffice(t *testing.T) {
	for target := 100.0; target > 1e-10; target /= 3 {
		n := must(OnlineSamples(sample, 7, target))
		assert.LessOrEqual(t, must(OnlineReduction(sample, 7*(1+math.Log(float64(n))), n)), target)
	}
}

// Each of the 15 inner steps divides the distance by exactly 1 + 0.99·6.
func TestAVeryFastRateIsNotRoundedToZero(t *testing.T) {
	c := Constants{Alpha: 1, L: 1, Lambda: 5}
	rate, err := InexactDistanceRate(c, ProxPointModel(c), 0.99, 15, Start{Distance2: 1, Gap: 3})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, rate.At(1), math.Pow(1+0.99*6, -30))
}

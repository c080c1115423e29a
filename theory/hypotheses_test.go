package theory

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func refusal[T any](_ T, err error) error { return err }

// verdicts asks every statement that takes constants about c.
func verdicts(c Constants, step float64) []error {
	m := GradientModel(c)
	_, _, innerProduct := InnerProduct(c, 1, 1, 1)
	errs := []error{
		innerProduct, UniqueEquilibrium(c), ClippedInactive(c, step),
		refusal(RetrainingFactor(c)), refusal(RetrainingDistance(c, 1, 1)),
		refusal(ProxPointFactor(c, step)), refusal(ProxPointDistance(c, step, 1, 1)), refusal(ProxPointConverges(c, step, 0)),
		refusal(GradientDeviation(c, 1)), refusal(GapDeviation(c, 1, 1)),
		refusal(OnlineReduction(c, 1, 1)), refusal(OnlineSamples(c, 1, 1)),
		refusal(ModelOneStep(c, m, step)), refusal(ModelOneStepEquilibrium(c, m, step)),
		refusal(ModelDistanceStep(c, m, step)), refusal(ModelDistanceRate(c, m, step, sampleStart)),
		refusal(ModelGapStep(c, m, step)), refusal(ModelGapRate(c, m, step, sampleStart)),
		refusal(SGContraction(c, step)), refusal(SGDistance2(c, step, 1, 1)), refusal(SGOneStep(c, step)), refusal(SGLowerBound(c, 1, 1)),
		refusal(AcceleratedOneStep(c, step)), refusal(AcceleratedRate(c, step, sampleStart)), refusal(AcceleratedRadius(c, step, 1)),
		refusal(InexactOneStep(c, m, step)), refusal(InexactDistanceRate(c, m, step, 2, sampleStart)),
		refusal(InexactAcceleratedOneStep(c, step)), refusal(InexactAcceleratedRate(c, step, 2, sampleStart)),
	}
	for _, plan := range planners {
		errs = append(errs, refusal(plan(c, sampleStart, 0.1)))
	}
	return errs
}

func TestEveryStatementRefusesInvalidConstants(t *testing.T) {
	for i, err := range verdicts(round, 0.25) {
		require.NoError(t, err, "statement %d", i)
	}
	nan, inf := math.NaN(), math.Inf(1)
	tests := []struct {
		c    Constants
		want string
	}{
		{Constants{L: 1}, "alpha > 0"},
		{Constants{Alpha: nan, L: 1}, "alpha > 0"},
		{Constants{Alpha: inf, L: inf}, "alpha to be finite"},
		{Constants{Alpha: 2, L: 1}, "L >= alpha"},
		{Constants{Alpha: 1, L: nan}, "L >= alpha"},
		{Constants{Alpha: 1, L: inf}, "L to be finite"},
		{Constants{Alpha: 1, L: 1, GammaBeta: -1}, "gamma_beta >= 0"},
		{Constants{Alpha: 1, L: 1, Sigma2: nan}, "sigma2 >= 0"},
		{Constants{Alpha: 1, L: 1, Sigma2: inf}, "sigma2 to be finite"},
		{Constants{Alpha: 1, L: 1, Lambda: -1}, "lambda >= 0"},
		{Constants{Alpha: 5e-324, L: 1, GammaBeta: 1}, "rho to be finite"},
		{Constants{Alpha: 5e-324, L: 1}, "kappa to be finite"},
	}
	for _, test := range tests {
		for i, err := range verdicts(test.c, 0.25) {
			require.ErrorIs(t, err, ErrHypothesis, "statement %d on %+v", i, test.c)
			assert.ErrorContains(t, err, test.want, "statement %d", i)
		}
	}
}

func TestEachHypothesisIsNamed(t *testing.T) {
	at := func(rho float64) Constants { return Constants{Alpha: 1, L: 1, GammaBeta: rho, Sigma2: 1} }
	gradient := GradientModel(round)
	tests := []struct {
		err  error
		want string
	}{
		{refusal(RetrainingDistance(at(1), 1, 1)), "gamma_beta < alpha + lambda"},
		{refusal(RetrainingDistance(round, 1, -1)), "t >= 0"},
		{refusal(ProxPointDistance(at(1), 1, 1, 1)), "gamma_beta < alpha + lambda"},
		{refusal(ProxPointFactor(round, 0)), "eta > 0"},
		{refusal(ProxPointFactor(sample, 1e308)), "to be finite"},
		{refusal(MeanShiftDistance(1, 1, 1)), "rho != 1"},
		{refusal(MeanShiftDistance(2, 1, 2000)), "the bound to be finite"},
		{refusal(Regret(0, 1, 0, 1)), "alpha > 0"},
		{refusal(Regret(1, 1e200, 0, 1)), "the bound to be finite"},
		{refusal(Regret(1, 1, 0, 0)), "t >= 1"},
		{refusal(DualAveragingRegret(0, 1, 1)), "lambda > 0"},
		{refusal(OnlineReduction(at(0.5), 1, 1)), "rho < 1/2"},
		{refusal(OnlineSamples(round, 1, 1e-300)), "at most 2^53 samples"},
		{refusal(ModelOneStep(round, gradient, 1)), "eta < 1/L"},
		{refusal(ModelOneStep(round, gradient, math.NaN())), "eta > 0"},
		{refusal(ModelOneStep(round, Model{Alpha2: 2}, 0.5)), "alpha2 <= L"},
		{refusal(ModelDistanceRate(round, ClippedModel(round), 0.5, sampleStart)), "gamma_beta < alpha1 + alpha2"},
		{refusal(ModelGapRate(at(0.5), gradient, 0.5, sampleStart)), "gamma_beta < (alpha1 + alpha2)/2"},
		{refusal(ModelGapRate(round, gradient, 0.5, Start{Gap: -1})), "gap_0 >= 0"},
		{ClippedInactive(round, 0.51), "eta <= 1/(2L)"},
		{ClippedInactive(sample, 0.1), "lambda = 0"},
		{refusal(SGContraction(round, 1.01)), "eta <= 2/(alpha + L)"},
		{refusal(SGOneStep(at(1.01), 0.5)), "rho <= 1"},
		{refusal(SGLowerBound(sample, 1, 1)), "L = alpha"},
		{refusal(SGLowerBound(Constants{Alpha: 1, L: 1}, 1, 1)), "sigma2 > 0"},
		{refusal(ChasingTheMeanLimit(1, 0.1)), "rho < 1"},
		{refusal(ChasingTheMeanLimit(0.25, 0.8)), "eta (1 + rho) < 1"},
		{refusal(AcceleratedModulus(at(0.5))), "rho < 1/2"},
		{refusal(AcceleratedOneStep(at(0.4), 1)), "rho < 2/5"},
		{refusal(AcceleratedOneStep(round, 1.01)), "eta <= 1/L"},
		{refusal(InexactAcceleratedOneStep(at(0.71), 1)), "rho < 1/sqrt(2)"},
		{refusal(InexactDistanceRate(round, gradient, 0.5, 0, sampleStart)), "at least 1 inner step"},
	}
	for _, test := range tests {
		require.ErrorIs(t, test.err, ErrHypothesis, test.want)
		assert.ErrorContains(t, test.err, test.want)
	}
}

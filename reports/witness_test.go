package reports

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc/doctest"
	"github.com/loopcheck/loopcheck/props"
	"github.com/loopcheck/loopcheck/reports/figures"
)

func verified(t *testing.T, claims ...check.Checker) *check.Result {
	t.Helper()
	result, err := check.Verify(t.Context(), claims, check.Config{Seed: 1, Cases: 100})
	require.NoError(t, err)
	return result
}

func builtIn(t *testing.T, patterns ...string) *check.Result {
	t.Helper()
	claims, err := check.Select(props.All(), patterns...)
	require.NoError(t, err)
	return verified(t, claims...)
}

func TestLowerBoundIsNotLabeledObserved(t *testing.T) {
	result := verified(t, &check.Claim[float64]{
		Info: check.Info{ID: "lower", Evidence: check.Exact}, Worked: []float64{0.5},
		Run: func(p *check.Pass, rate float64) error {
			for t := range 3 {
				p.Bound("size", 0).Lower().AtMost(float64(t), math.Pow(0.75, float64(t)), math.Pow(rate, float64(t)))
			}
			return nil
		},
	}).Claims[0]
	assert.Equal(t, "size at t = 1: 0.5 is below 0.75", result.Failure.Message)
	var numbers strings.Builder
	require.NoError(t, WorstCase(result).Write(&numbers, figures.CSV))
	for _, row := range []string{"observed,2,0.25", "lower bound,2,0.5625", "first violation,1,0.5"} {
		assert.Contains(t, numbers.String(), row)
	}
}

func TestRateIsPlottedAgainstTime(t *testing.T) {
	for _, c := range builtIn(t, "sg-distance-rate", "sg-gap-rate").Claims {
		panel := WorstCase(c).Panels[0]
		assert.Equal(t, "t", panel.X.Label, c.ID)
		assert.GreaterOrEqual(t, len(panel.Layers[0].(figures.Line).Y), 12, c.ID)
	}
}

func TestFitErrorsAreNoLooseBounds(t *testing.T) {
	page := doctest.Reading(doctest.HTML(t, Verify(builtIn(t, "scaling-sg-kappa", "irm-gap-rate"), loopcheckProgram)))
	_, loosest, _ := strings.Cut(page, "The loosest bounds")
	loosest, _, _ = strings.Cut(loosest, "Claims")
	assert.Contains(t, loosest, "final error")
	assert.NotContains(t, loosest, "scaling")
}

func TestTypedFormulaPastesBack(t *testing.T) {
	const bound = "dist2 <= 0.5^floor(t/2)*dist2_0 + t^1e-3*rho^2^3 + rho^k_max"
	claim := decayClaim(check.Info{ID: "typed", Statement: bound, Hypotheses: []string{"eta^2 < c_1"}, Origin: check.Conjectured, Definition: "[claim]"}, 1)
	page := doctest.Reading(doctest.HTML(t, Verify(verified(t, claim), loopcheckProgram)))
	assert.Contains(t, page, bound)
	assert.Contains(t, page, "eta^2 < c_1")
}

func TestWorstCaseIsNotRoundedOntoALimit(t *testing.T) {
	assert.Equal(t, "rho = 0.99999999, eta = 0.123457, l1 = 0.5, kappa = 1000",
		roundedInstanceText(json.RawMessage(`{"rho":0.9999999912,"eta":0.123456789,"l1":0.5,"kappa":1000}`)))
}
